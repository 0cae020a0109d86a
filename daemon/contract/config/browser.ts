import { z } from 'zod';
import { Languages, TimeZone } from '../settings.ts';

export const BrowserConfig = z.strictObject({
  /** What sites are asked for, best first. */
  languages: Languages.default(['en-US', 'en']),
  time_zone: TimeZone.optional(),
  /** The HTTP cache, which is held in memory. */
  cache_mb: z.int().min(1).max(2047).default(64),
  /** WebGL drawn by the CPU, which Chromium deems less safe against hostile pages. */
  webgl: z.boolean().default(false),
  proxy: z
    .string()
    .regex(
      /^(https?|socks[45]):\/\/([^\s/]+@)?[^\s/@]+$/,
      'expected a proxy such as http://host.internal:3128',
    )
    .optional(),
});
export type BrowserConfig = z.output<typeof BrowserConfig>;
