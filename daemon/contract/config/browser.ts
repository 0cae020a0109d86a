import { z } from 'zod';

export const BrowserConfig = z.strictObject({
  /** What sites are asked for, best first. */
  languages: z
    .array(z.string().regex(/^[a-z]{2,3}(-[a-z\d]+)*$/i, 'expected a language tag such as en-US'))
    .min(1)
    .default(['en-US', 'en']),
  /** The HTTP cache, which is held in memory. */
  cache_mb: z.int().min(1).max(2047).default(64),
  /** WebGL drawn by the CPU, which Chromium deems less safe against hostile pages. */
  webgl: z.boolean().default(false),
  proxy: z
    .string()
    .regex(/^(https?|socks[45]):\/\/[^\s/@]+$/, 'expected a proxy such as http://host.internal:3128')
    .optional(),
});
export type BrowserConfig = z.output<typeof BrowserConfig>;
