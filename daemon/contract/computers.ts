import { z } from 'zod';

export const Name = z
  .string()
  .regex(/^[A-Za-z0-9_-]{1,64}$/, 'a name is 1 to 64 of A-Z, a-z, 0-9, "-" and "_"');

export const Time = z.string().describe('RFC 3339');

export const ComputerState = z.enum(['starting', 'running', 'recovering', 'paused', 'stopping', 'stopped']);
export type ComputerState = z.infer<typeof ComputerState>;

export const ComputerInfo = z.object({
  id: z.string(),
  name: z.string(),
  state: ComputerState.describe('`running` means that a window can be opened'),
  persistent: z.boolean(),
  sessions: z.int().describe('How many sessions it has'),
  idle_timeout_seconds: z.int().describe('It stops after this long without work; 0 for never'),
  created_at: Time,
  started_at: Time.nullable(),
  last_error: z.string().nullable().describe('Why it last crashed or failed to start'),
});
export type ComputerInfo = z.infer<typeof ComputerInfo>;

export const StartedComputer = ComputerInfo.extend({
  token: z.string().describe('A `ct_` token, shown once'),
});
export type StartedComputer = z.infer<typeof StartedComputer>;

export const CreateComputer = z.object({
  name: Name.nullish().describe('Picked if left out'),
  persistent: z.boolean().default(true).describe('An ephemeral Computer keeps nothing past a stop'),
  idle_timeout_seconds: z.int().min(0).max(31_536_000).optional().describe("By default the config's"),
});
export type CreateComputer = z.input<typeof CreateComputer>;

export const ImportQuery = z.object({ name: Name.optional().describe('By default the name that it had') });

export const ComputerReply = z.object({ computer: ComputerInfo });
export const StartedReply = z.object({ computer: StartedComputer });
export const ComputerList = z.object({ computers: z.array(ComputerInfo) });
