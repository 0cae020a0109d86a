import { z } from 'zod';

const Price = z.number().min(0);

export const AgentConfig = z.strictObject({
  provider: z
    .preprocess(
      (name) => (typeof name === 'string' ? name.toLowerCase() : name),
      z.enum(['anthropic', 'openai', 'openai-compatible', 'google']),
    )
    .optional(),
  model: z.string().min(1).optional(),
  base_url: z
    .url({ protocol: /^https?$/, error: 'expected a URL such as http://127.0.0.1:11434/v1' })
    .optional(),
  api_key: z.string().trim().min(1).optional(),
  context_tokens: z.int().min(4000).default(128_000),
  max_output_tokens: z.int().min(256).optional(),
  max_steps: z.int().min(1).default(200),
  /** Whether the model takes images. */
  vision: z.boolean().default(true),
  /** Whether the feed carries a picture of the page after each change. */
  frames: z.boolean().default(true),
  /** Added to the prompt of every session. */
  instructions: z.string().optional(),
  /** US dollars for a million tokens. */
  prices: z
    .strictObject({
      input: Price,
      output: Price,
      cache_read: Price.optional(),
      cache_write: Price.optional(),
    })
    .optional(),
});
export type AgentConfig = z.output<typeof AgentConfig>;
