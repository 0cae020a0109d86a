import { z } from 'zod';

export const DesktopConfig = z.strictObject({
  width: z.int().min(640).max(3840).default(1280),
  height: z.int().min(480).max(2160).default(800),
  /** How many sessions of a Computer can have a window at once. */
  windows: z.int().min(1).max(32).default(32),
  /** How long a person can do nothing before control returns to automation. */
  control_idle_seconds: z.int().min(1).max(86_400).default(900),
});
export type DesktopConfig = z.output<typeof DesktopConfig>;
