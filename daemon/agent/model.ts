import { setTimeout as sleep } from 'node:timers/promises';
import type { APICallError } from 'ai';
import { z } from 'zod';
import type { AgentConfig } from '../contract/config/agent.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { BrokenAnswer, type ModelReply, type Prompt, request, type ToolSpec } from './model-request.ts';
import { chooseModel, type ModelSettings } from './model-settings.ts';
import { usualOutputTokens } from './providers.ts';
import type { Tool } from './tools/tool.ts';

export interface ModelRequest extends Prompt {
  /** Called before each pause between attempts. */
  onWait?(why: string, ms: number): void;
}

/** The provider refused, or could not be reached, and trying again will not help. */
export class ModelError extends Error {
  constructor(
    message: string,
    readonly kind: 'too-long' | 'bad-image' | 'reasoning' | 'role-order' | 'stream' | 'other' = 'other',
  ) {
    super(message);
  }
}

const TOO_LONG =
  /(prompt|input|request|message)s?\W+(is\W+)?too.(long|large)|context.(length|window|size|limit)|(too many|maximum number of) tokens/i;

const LONGEST_PAUSE_MS = 15 * 60_000;

/** The configured model. The AI SDK is loaded at the first request, to keep the daemon's start short. */
export class Model {
  readonly label: string;
  readonly maxOutputTokens: number;
  /** How many tokens a request may hold. */
  readonly inputTokens: number;
  private streams = true;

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
    const wanted = config.max_output_tokens ?? usualOutputTokens(settings);
    this.maxOutputTokens = Math.min(wanted, Math.floor(config.context_tokens / 4));
    this.inputTokens = config.context_tokens - this.maxOutputTokens;
  }

  async complete({ onWait, ...prompt }: ModelRequest): Promise<ModelReply> {
    const { APICallError } = await import('ai');
    const { settings, maxOutputTokens } = this;
    for (let attempt = 0; ; attempt++) {
      try {
        return await request(settings, prompt, { maxOutputTokens, stream: this.streams });
      } catch (error) {
        prompt.signal.throwIfAborted();
        const failure = APICallError.isInstance(error)
          ? error
          : error instanceof BrokenAnswer && asFailure(error);
        if (!failure) throw new ModelError(this.explain(error));
        if (this.streams && kindOf(failure) === 'stream') {
          this.streams = false;
          continue;
        }
        const [why, pause] = [this.explain(error, failure.statusCode), pauseAfter(failure, attempt)];
        if (pause === undefined) throw new ModelError(why, kindOf(failure));
        onWait?.(why, pause);
        await sleep(pause, undefined, { signal: prompt.signal });
      }
    }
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

export function specOf(tool: Pick<Tool, 'name' | 'description' | 'input' | 'schema'>): ToolSpec {
  const { name, description, input } = tool;
  if (tool.schema) return { name, description, schema: tool.schema };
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

type Failure = Pick<
  APICallError,
  'message' | 'isRetryable' | 'statusCode' | 'responseBody' | 'responseHeaders'
>;

/** Within a stream, a refusal has no status of its own. */
const asFailure = ({ message }: BrokenAnswer): Failure => ({
  message,
  isRetryable: true,
  statusCode: TOO_LONG.test(message) ? 400 : undefined,
});

function kindOf({ statusCode, message, responseBody = '' }: Failure): ModelError['kind'] {
  // Local servers answer 500 where the hosted ones answer 400.
  if (![400, 413, 422, 500].includes(statusCode ?? 0)) return 'other';
  if (statusCode === 413 || TOO_LONG.test(message + responseBody)) return 'too-long';
  if (statusCode !== 500 && /reasoning_content/.test(message + responseBody)) return 'reasoning';
  if (/role\W+user\W+after role\W+tool/i.test(message + responseBody)) return 'role-order';
  if (/\bstream(ing|_options)?\b/i.test(message + responseBody)) return 'stream';
  if (/image|multimodal|\bvision/i.test(message)) return 'bad-image';
  return /too long/i.test(message) && statusCode !== 500 ? 'too-long' : 'other';
}

/** How long to wait before another attempt, if there should be one. */
function pauseAfter(error: Failure, attempt: number): number | undefined {
  const hopeless =
    !['other', 'stream'].includes(kindOf(error)) || error.responseBody?.includes('insufficient_quota');
  // A server that is not there at all is more often misconfigured than busy.
  if (!error.isRetryable || hopeless || attempt >= (error.statusCode ? 10 : 3)) return undefined;
  const header = error.responseHeaders?.['retry-after'] ?? '';
  const asked = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  if (asked >= 0) return asked <= LONGEST_PAUSE_MS ? asked : undefined;
  // Sessions that failed together should not all come back together.
  return Math.min(1000 * 2 ** attempt, 30_000) * (1 + Math.random() / 4);
}
