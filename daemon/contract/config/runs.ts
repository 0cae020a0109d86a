import { z } from 'zod';

export const RunsConfig = z.strictObject({
  /** 0 keeps the records for as long as their Computer. */
  retention_days: z.number().min(0).max(36_500).default(30),
  trace_mb: z.number().min(0).default(512),
  /** Folders of this host from which batches may read rows and files. */
  folders: z.array(z.string().startsWith('/', 'expected an absolute path')).default([]),
  pictures: z.boolean().default(true),
});
export type RunsConfig = z.output<typeof RunsConfig>;
