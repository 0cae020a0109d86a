import { setTimeout as sleep } from 'node:timers/promises';
import type { APICallError, LanguageModel, LanguageModelUsage, ModelMessage } from 'ai';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import type { AgentConfig } from '../contract/config/agent.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { Part } from './history.ts';
import { chooseModel, type ModelSettings } from './model-settings.ts';
import type { Tool } from './tools/tool.ts';

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  signal: AbortSignal;
  /** Called before each pause between attempts. */
  onWait?(why: string, ms: number): void;
}

export interface ModelReply {
  parts: Part[];
  finish: string;
  usage: LanguageModelUsage;
}

export interface ToolSpec {
  name: string;
  description: string;
  schema: object;
}

/** The provider refused, or could not be reached, and trying again will not help. */
export class ModelError extends Error {
  constructor(
    message: string,
    readonly kind: 'too-long' | 'bad-image' | 'reasoning' | 'other' = 'other',
  ) {
    super(message);
  }
}

export const CACHE_HERE = { anthropic: { cacheControl: { type: 'ephemeral' } } };

const TOO_LONG =
  /(prompt|input|request|message)s?\W+(is\W+)?too.(long|large)|context.(length|window|size|limit)|(too many|maximum number of) tokens/i;
const LONGEST_ANSWER_MS = 3_600_000;
const LONGEST_PAUSE_MS = 15 * 60_000;

/** The configured model. The AI SDK is loaded at the first request, to keep the daemon's start short. */
export class Model {
  readonly label: string;
  readonly maxOutputTokens: number;
  /** How many tokens a request may hold. */
  readonly inputTokens: number;

  /** The model that the config or the environment names, if any. */
  static find(config: AgentConfig): Model | undefined {
    const settings = chooseModel(config, process.env);
    return typeof settings === 'string' ? undefined : new Model(settings, config);
  }

  /** Throws an error that says how to set a model, if none is. */
  static require(config: AgentConfig): Model {
    const settings = chooseModel(config, process.env);
    if (typeof settings === 'string') throw new ConiferError('action-not-implemented', settings);
    return new Model(settings, config);
  }

  private constructor(
    readonly settings: ModelSettings,
    config: AgentConfig,
  ) {
    this.label = `${settings.provider}/${settings.name}`;
    this.maxOutputTokens = Math.min(config.max_output_tokens, Math.floor(config.context_tokens / 4));
    this.inputTokens = config.context_tokens - this.maxOutputTokens;
  }

  async complete(request: ModelRequest): Promise<ModelReply> {
    const { APICallError } = await import('ai');
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.send(request);
      } catch (error) {
        request.signal.throwIfAborted();
        if (!APICallError.isInstance(error)) throw new ModelError(this.explain(error));
        const pause = pauseAfter(error, attempt);
        if (pause === undefined) throw new ModelError(this.explain(error, error.statusCode), kindOf(error));
        request.onWait?.(this.explain(error, error.statusCode), pause);
        await sleep(pause, undefined, { signal: request.signal });
      }
    }
  }

  private async send({ system, messages, tools, signal }: ModelRequest): Promise<ModelReply> {
    const { generateText, jsonSchema } = await import('ai');
    const specs = tools.map(({ name, description, schema }) => [
      name,
      // OpenAI's strict mode would have the model fill in every optional field.
      { description, inputSchema: jsonSchema(schema), strict: false },
    ]);
    const { response, finishReason, usage } = await generateText({
      model: await loadProvider(this.settings),
      system: { role: 'system', content: system, providerOptions: CACHE_HERE },
      messages,
      tools: Object.fromEntries(specs),
      maxOutputTokens: this.maxOutputTokens,
      maxRetries: 0,
      abortSignal: signal,
      providerOptions: { openai: { store: false } },
    });
    const content = response.messages.find(({ role }) => role === 'assistant')?.content ?? [];
    const parts = [...content].flatMap((part): Part[] => {
      if (typeof part === 'string') return [];
      if (part.type === 'text') return part.text.trim() ? [part] : [];
      if (part.type === 'tool-call') {
        // The SDK keeps Gemini's thought signature under the provider's name, and looks for it under Google's.
        const google = part.providerOptions?.compatible;
        return [{ ...part, input: Input.parse(part.input), ...(google && { providerOptions: { google } }) }];
      }
      return part.type === 'reasoning' ? [part] : [];
    });
    return { parts, finish: finishReason, usage };
  }

  /** The error's own fields hold the whole request, so only this text is passed on. */
  private explain(error: unknown, status?: number): string {
    const { apiKey } = this.settings;
    const said = apiKey ? messageOf(error).replaceAll(apiKey, '[key]') : messageOf(error);
    const advice = status === 401 || status === 403 ? " Check the model's API key." : '';
    const failed = status ? `answered ${status}` : 'failed';
    return `The model ${this.label} ${failed}: ${said.slice(0, 500).replace(/\.?\s*$/, '.')}${advice}`;
  }
}

/** Providers refuse a history in which a call's input is anything but an object. */
const Input = z.record(z.string(), z.unknown()).catch({});

export function specOf({ name, description, input }: Pick<Tool, 'name' | 'description' | 'input'>): ToolSpec {
  const {
    $schema,
    description: _,
    ...schema
  } = z.toJSONSchema(input, {
    io: 'input',
    // The tools check these bounds themselves. Here they cost tokens, and local servers unroll them into grammars.
    override({ jsonSchema: field }) {
      for (const bound of ['minLength', 'maxLength', 'maximum', 'propertyNames', 'format'])
        delete field[bound];
    },
  });
  return { name, description, schema };
}

let dispatcher: Dispatcher | undefined;

/** Node's own gives up after five minutes, and a model on a CPU can take longer over one answer. */
async function patientFetch(): Promise<typeof fetch> {
  const undici = await import('undici');
  dispatcher ??= new undici.Agent({ headersTimeout: LONGEST_ANSWER_MS, bodyTimeout: LONGEST_ANSWER_MS });
  return ((url: string, init: object) =>
    undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

async function loadProvider({ provider, name, baseURL, apiKey }: ModelSettings): Promise<LanguageModel> {
  // The SDK would print its warnings among the log's JSON lines.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const options = { baseURL, apiKey, fetch: await patientFetch() };
  if (provider === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(name);
  if (provider === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(options)(name);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ ...options, name: 'compatible', baseURL: baseURL ?? '' })(name);
}

function kindOf({ statusCode, message, responseBody = '' }: APICallError): ModelError['kind'] {
  // Local servers answer 500 where the hosted ones answer 400.
  if (![400, 413, 422, 500].includes(statusCode ?? 0)) return 'other';
  if (statusCode === 413 || TOO_LONG.test(message + responseBody)) return 'too-long';
  if (statusCode !== 500 && /reasoning_content/.test(message + responseBody)) return 'reasoning';
  if (/image|multimodal|\bvision/i.test(message)) return 'bad-image';
  return /too long/i.test(message) && statusCode !== 500 ? 'too-long' : 'other';
}

/** How long to wait before another attempt, if there should be one. */
function pauseAfter(error: APICallError, attempt: number): number | undefined {
  const hopeless = kindOf(error) !== 'other' || error.responseBody?.includes('insufficient_quota');
  // A server that is not there at all is more often misconfigured than busy.
  if (!error.isRetryable || hopeless || attempt >= (error.statusCode ? 10 : 3)) return undefined;
  const header = error.responseHeaders?.['retry-after'] ?? '';
  const asked = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  if (asked >= 0) return asked <= LONGEST_PAUSE_MS ? asked : undefined;
  // Sessions that failed together should not all come back together.
  return Math.min(1000 * 2 ** attempt, 30_000) * (1 + Math.random() / 4);
}
