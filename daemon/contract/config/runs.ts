import { z } from 'zod';

export const RunsConfig = z.strictObject({
  /** 0 keeps the records for as long as their Computer. */
  retention_days: z.number().min(0).max(36_500).default(30),
  trace_mb: z.number().min(0).default(512),
  pictures: z.boolean().default(true),
});
export type RunsConfig = z.output<typeof RunsConfig>;
