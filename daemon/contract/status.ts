import { z } from 'zod';
import { ComputerState } from './computers.ts';
import { Damage } from './damage.ts';

export const HostLoad = z.object({
  cores: z.int(),
  cpu_percent: z.number().describe('Of all cores, since the last reading'),
  memory_total_bytes: z.int(),
  memory_available_bytes: z.int(),
  disk_total_bytes: z.int().describe("Of the home's file system"),
  disk_available_bytes: z.int(),
});
export type HostLoad = z.infer<typeof HostLoad>;

export const ComputerLoad = z.object({
  id: z.string(),
  name: z.string(),
  state: ComputerState,
  sessions: z.int(),
  processes: z.int(),
  cpu_percent: z.number().describe('Of one core, since the last reading'),
  memory_bytes: z.int().describe('Proportional set size: shared pages count once'),
  disk_bytes: z.int(),
});
export type ComputerLoad = z.infer<typeof ComputerLoad>;

export const Status = z.object({
  version: z.string(),
  url: z.string().describe('The TCP address'),
  public_url: z.string().nullable(),
  runtime: z.string(),
  pid: z.int(),
  agent: z.object({ model: z.string().nullable().describe('Null while none is set') }),
  host: HostLoad,
  computers: z.array(ComputerLoad),
  damage: z.array(Damage).describe('Files that were found damaged, until `conifer doctor --dismiss`'),
});
export type Status = z.infer<typeof Status>;
