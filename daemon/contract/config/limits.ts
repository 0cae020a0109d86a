import { z } from 'zod';

const count = (fallback: number) => z.int().min(1).default(fallback);
/** For what becomes one string, of which V8 allows 512 MiB. Escaped as JSON, output grows up to sixfold. */
const textMb = (fallback: number, most: number) => z.int().min(1).max(most).default(fallback);

export const LimitsConfig = z.strictObject({
  json_body_mb: textMb(8, 500),
  file_mb: count(16_384),
  artifact_mb: count(100),
  command_output_mb: textMb(4, 80),
  cdp_message_mb: textMb(256, 500),
  sessions: count(256),
  connections: count(2048),
  event_history: count(10_000),
  turn_history: count(1000),
  min_free_memory_mb: z.int().min(0).default(256),
  min_free_disk_mb: z.int().min(0).default(256),
});
export type LimitsConfig = z.output<typeof LimitsConfig>;

export const MIB = 1024 * 1024;
