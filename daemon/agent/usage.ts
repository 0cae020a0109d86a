import type { LanguageModelUsage } from 'ai';
import type { Usage } from '../contract/agent.ts';
import type { AgentConfig } from '../contract/config/agent.ts';

export type Tokens = Usage['llm'];

export const NO_TOKENS: Tokens = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  total_tokens: 0,
};

export function addTokens(sum: Tokens, usage: LanguageModelUsage): Tokens {
  const { inputTokens = 0, outputTokens = 0, inputTokenDetails } = usage;
  const { cacheReadTokens = 0, cacheWriteTokens = 0 } = inputTokenDetails;
  return {
    input_tokens: sum.input_tokens + inputTokens - cacheReadTokens - cacheWriteTokens,
    output_tokens: sum.output_tokens + outputTokens,
    cache_read_tokens: sum.cache_read_tokens + cacheReadTokens,
    cache_write_tokens: sum.cache_write_tokens + cacheWriteTokens,
    total_tokens: sum.total_tokens + inputTokens + outputTokens,
  };
}

export function describeUsage(llm: Tokens, steps: number, ms: number, prices?: AgentConfig['prices']): Usage {
  const cost = prices ? costOf(llm, prices) : null;
  return {
    llm,
    steps,
    duration: { total_ms: ms },
    cost: {
      currency: 'USD',
      total: cost,
      llm: cost,
      compute: null,
      additional: null,
      additional_details: [],
    },
  };
}

function costOf(tokens: Tokens, prices: NonNullable<AgentConfig['prices']>): number {
  const { input, output, cache_read = input, cache_write = input } = prices;
  const millionths =
    tokens.input_tokens * input +
    tokens.output_tokens * output +
    tokens.cache_read_tokens * cache_read +
    tokens.cache_write_tokens * cache_write;
  return Math.round(millionths) / 1e6;
}
