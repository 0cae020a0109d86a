// One request to a model, and its answer read to the end.
import type { LanguageModelUsage, ModelMessage, StepResult, ToolSet } from 'ai';
import { z } from 'zod';
import { messageOf } from '../contract/errors.ts';
import { asNote, type Part } from './history.ts';
import type { ModelSettings } from './model-settings.ts';
import { loadProvider, patientFetch, providerOptionsOf, writesNotesAsThinking } from './providers.ts';

export interface ToolSpec {
  name: string;
  description: string;
  schema: object;
}

export interface Prompt {
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  signal: AbortSignal;
}

export interface ModelReply {
  parts: Part[];
  finish: string;
  usage: LanguageModelUsage;
}

export const CACHE_HERE = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** The answer began, and then failed or ended early. What came of it is not used. */
export class BrokenAnswer extends Error {}

/** Providers refuse a history in which a call's input is anything but an object. */
const Input = z.record(z.string(), z.unknown()).catch({});
const ErrorEvent = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error),
  z.object({ message: z.string() }),
]);

export async function request(
  settings: ModelSettings,
  { system, messages, tools, signal }: Prompt,
  { maxOutputTokens, stream }: { maxOutputTokens: number; stream: boolean },
): Promise<ModelReply> {
  const { APICallError, generateText, jsonSchema, streamText } = await import('ai');
  const specs = tools.map(({ name, description, schema }) => [
    name,
    // OpenAI's strict mode would have the model fill in every optional field.
    { description, inputSchema: jsonSchema(schema), strict: false },
  ]);
  const callThrough = async (fetch: typeof patientFetch) => ({
    model: await loadProvider(settings, fetch),
    system: { role: 'system', content: system, providerOptions: CACHE_HERE } as const,
    messages,
    tools: Object.fromEntries(specs),
    maxOutputTokens,
    maxRetries: 0,
    abortSignal: signal,
    providerOptions: providerOptionsOf(settings),
  });
  const inOnePiece = async (fetch: typeof patientFetch) => {
    const step = await generateText(await callThrough(fetch));
    // A whole body has not broken off, whether or not it says so.
    return replyOf(settings, step, step.rawFinishReason ?? 'stop');
  };
  if (!stream) return inOnePiece(patientFetch);

  // Some servers and gateways ignore the wish for a stream.
  let whole: Response | undefined;
  let hasBegun = false;
  const streamOnly: typeof patientFetch = async (url, init) => {
    const response = await patientFetch(url, init);
    hasBegun = response.ok;
    if (!response.ok || !response.headers.get('content-type')?.includes('application/json')) return response;
    whole = response;
    throw new Error('The answer is no stream.');
  };
  const result = streamText({ ...(await callThrough(streamOnly)), onError() {} });
  try {
    for await (const part of result.fullStream) if (part.type === 'error') throw part.error;
  } catch (error) {
    const answer = whole;
    if (answer) return inOnePiece(async () => answer);
    if (!hasBegun || (APICallError.isInstance(error) && (error.statusCode ?? 0) >= 400)) throw error;
    throw new BrokenAnswer(ErrorEvent.safeParse(error).data?.message ?? messageOf(error));
  }
  signal.throwIfAborted();
  const step = (await result.steps)[0] as Step;
  return replyOf(settings, step, step.rawFinishReason);
}

type Step = Pick<
  StepResult<ToolSet>,
  'response' | 'finishReason' | 'rawFinishReason' | 'usage' | 'toolCalls'
>;

/** What compatible servers say, besides the usual, of an answer that is whole. */
const WHOLE = /^(stop|eos|eos_token|end|end_turn|stop_sequence)$/i;

/** Half an answer would pass for a report, and half a call for one without fields. */
function replyOf(settings: ModelSettings, step: Step, said = ''): ModelReply {
  const { response, finishReason: finish, toolCalls, usage } = step;
  if ((finish === 'other' || finish === 'error') && !WHOLE.test(said))
    throw new BrokenAnswer(`The answer broke off${said && ` (${said})`}`);
  const isGarbled = toolCalls.some(({ input }) => typeof input === 'string' && input.trim());
  if (finish !== 'length' && (isGarbled || (finish === 'tool-calls' && !toolCalls.length)))
    throw new BrokenAnswer('The answer had a call that could not be read');
  const parts = partsOf(settings, response.messages);
  // What the provider stopped is not acted on.
  return {
    parts: finish === 'content-filter' ? parts.filter(({ type }) => type === 'text') : parts,
    finish,
    usage,
  };
}

function partsOf(settings: ModelSettings, messages: ModelMessage[]): Part[] {
  const content = messages.find((message) => message.role === 'assistant')?.content ?? [];
  return [...content].flatMap((part): Part[] => {
    if (typeof part === 'string') return [];
    if (part.type === 'text') return part.text.trim() ? [part] : [];
    if (part.type === 'tool-call') {
      // The SDK keeps Gemini's thought signature under the provider's name, and looks for it under Google's.
      const google = part.providerOptions?.compatible;
      return [{ ...part, input: Input.parse(part.input), ...(google && { providerOptions: { google } }) }];
    }
    if (part.type !== 'reasoning') return [];
    return [writesNotesAsThinking(settings) && part.text.trim() ? asNote(part) : part];
  });
}
