// What differs between the model providers.
import type { LanguageModel } from 'ai';
import type { Dispatcher } from 'undici';
import type { ModelSettings } from './model-settings.ts';

const LONGEST_SILENCE_MS = 3_600_000;
/** These write their notes between calls as thinking blocks, which are empty unless they are asked for. */
const NOTES_AS_THINKING = /claude-((sonnet|opus)-5-5|fable-5-[12])/;

let dispatcher: Dispatcher | undefined;

/** Node's own gives up after five minutes, and a model on a CPU can read a prompt for longer. */
export const patientFetch = (async (url: string, init: object) => {
  const undici = await import('undici');
  dispatcher ??= new undici.Agent({ headersTimeout: LONGEST_SILENCE_MS, bodyTimeout: LONGEST_SILENCE_MS });
  return undici.fetch(url, { ...init, dispatcher });
}) as unknown as typeof fetch;

export async function loadProvider(
  { provider, name, baseURL, apiKey }: ModelSettings,
  fetch: typeof patientFetch,
): Promise<LanguageModel> {
  // The SDK would print its warnings among the log's JSON lines.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const options = { baseURL, apiKey, fetch };
  if (provider === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(name);
  if (provider === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(options)(name);
  if (provider === 'google') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(name);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const compatible = { ...options, name: 'compatible', baseURL: baseURL ?? '', includeUsage: true };
  return createOpenAICompatible(compatible)(name);
}

export const writesNotesAsThinking = ({ provider, name }: ModelSettings): boolean =>
  provider === 'anthropic' && NOTES_AS_THINKING.test(name);

export const providerOptionsOf = (settings: ModelSettings) => ({
  openai: { store: false },
  ...(writesNotesAsThinking(settings) && {
    anthropic: { thinking: { type: 'adaptive', display: 'updates' } },
  }),
});

export const takesImagesInResults = ({ provider }: ModelSettings): boolean =>
  provider === 'anthropic' || provider === 'openai';

/** Thinking counts as output. Many compatible servers refuse more than the lower figure. */
export const usualOutputTokens = ({ provider }: ModelSettings): number =>
  provider === 'openai-compatible' ? 8192 : 16_384;
