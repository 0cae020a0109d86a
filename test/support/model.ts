// A scripted model behind the providers' wire formats, on loopback. Like the real services, it
// refuses a history that is malformed or too long.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { formats, type Heard } from './model-formats.ts';

export interface Call {
  name: string;
  input: unknown;
}

/** What the model says next. A string is a final answer. */
export type Reply =
  | string
  // With `breaks`, the stream ends before its last two events. `finish` is the provider's own word for why it ended.
  | { text?: string; thinking?: string; calls?: Call[]; cutOff?: boolean; breaks?: boolean; finish?: string }
  | { status: number; message?: string; retryAfter?: number }
  | { tooLong: true };

export interface ModelRequest extends Heard {
  /** The body as it was sent. */
  raw: string;
  path: string;
  headers: Record<string, unknown>;
  at: number;
  /** The results of the calls in the model's latest message. */
  results: Heard['messages'];
  /** The text of everything after the model's latest message. */
  news: string;
}

export type Line = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);
export type Provider = 'anthropic' | 'openai' | 'openai-compatible' | 'google';

export const MODEL_KEY = 'sk-scripted-4f1c9a';
const IMAGE_TOKENS = 1500;

/** A reply that calls one tool. */
export const call = (name: string, input: unknown = {}) => ({ calls: [{ name, input }] });

/**
 * @example
 * const model = await startModel();
 * const daemon = await startDaemon({ config: { agent: model.config('anthropic') } });
 * const heard = model.script('Say hi', [call('shell', { command: 'echo hi' }), ({ news }) => `It said ${news}`]);
 * await session.agent.run({ goal: 'Say hi' });
 */
export async function startModel({ contextTokens = 200_000 } = {}) {
  const scripts: { cue: string; lines: Line[]; heard: ModelRequest[] }[] = [];
  const requests: ModelRequest[] = [];
  /** Why requests were refused that no script asked to refuse. A test expects this to stay empty. */
  const refusals: string[] = [];
  /** Requests for a summary of the history. They take no line of a script. */
  const summaries: ModelRequest[] = [];
  let ids = 0;

  async function answer(path: string, headers: ModelRequest['headers'], raw: string) {
    const format = formats[path];
    if (!format) return { status: 404, body: { error: { message: `No route ${path}` } } };
    const fail = (status: number, message: string, retryAfter?: number) => ({
      status,
      retryAfter,
      body: format.error(status, message),
    });
    const refuse = (message: string) => {
      refusals.push(message);
      return fail(400, message);
    };
    if (format.key(headers) !== MODEL_KEY) return fail(401, 'invalid api key');

    let heard: Heard;
    let signature: string;
    try {
      heard = format.read(JSON.parse(raw));
      checkHistory(heard);
      signature = checkThinking(heard);
    } catch (error) {
      return refuse(error.message);
    }
    const texts = [heard.system, JSON.stringify(heard.tools), ...heard.messages.map(spoken)];
    const images = heard.messages.flatMap((message) => message.images).length;
    const tokens = Math.ceil(Buffer.byteLength(texts.join('')) / 3.5) + images * IMAGE_TOKENS;
    if (tokens > contextTokens) return refuse(format.tooLong(tokens, contextTokens));

    const latest = heard.messages.slice(heard.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const results = latest.filter(({ role }) => role === 'tool');
    const news = latest.map(({ text }) => text).join('\n');
    const request = { ...heard, raw, path, headers, at: Date.now(), results, news };
    const say = (reply) => {
      const calls = (reply.calls ?? []).map((each) => ({ ...each, id: `call_${++ids}` }));
      const body = format.write({ ...reply, calls, id: ++ids, tokens, signature });
      const streams = JSON.parse(raw).stream || path.includes('stream');
      return {
        status: 200,
        body,
        events: streams && format.events(body).slice(0, reply.breaks ? -2 : undefined),
      };
    };
    if (heard.system.startsWith('You summarise')) return say({ text: `Summary ${summaries.push(request)}.` });
    requests.push(request);

    const said = [heard.system, ...heard.messages.filter(({ role }) => role === 'user').map(spoken)].join(
      '\n',
    );
    const script = scripts.findLast(({ cue }) => said.includes(cue));
    const line = script?.lines.shift();
    if (line === undefined) return refuse(`The script has no line for: ${news.slice(0, 500)}`);
    script.heard.push(request);

    let reply: Reply;
    try {
      reply = typeof line === 'function' ? await line(request) : line;
    } catch (error) {
      return refuse(`The script failed: ${error.message}`);
    }
    if (typeof reply === 'string') reply = { text: reply };
    if ('tooLong' in reply) return fail(400, format.tooLong(tokens, tokens - 1));
    if ('status' in reply) return fail(reply.status, reply.message ?? 'scripted failure', reply.retryAfter);
    return say(reply);
  }

  const server = createServer(async (request, response) => {
    const raw = await readBody(request).catch(() => undefined);
    if (raw === undefined) return;
    const { status, body, events, retryAfter } = await answer(request.url, request.headers, raw);
    if (events) {
      response.writeHead(status, { 'content-type': 'text/event-stream' });
      for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
      return void response.end();
    }
    if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;

  return {
    url,
    requests,
    summaries,
    refusals,
    /** The `agent` section of a config that uses this model. */
    config: (provider: Provider = 'anthropic') => ({
      provider,
      model: 'scripted',
      base_url: url,
      api_key: MODEL_KEY,
    }),
    /**
     * Answers, line by line, the requests whose system or user text holds `cue`; the latest such script wins.
     * Returns the list that those requests are added to.
     */
    script(cue: string, lines: Line[]) {
      const heard: ModelRequest[] = [];
      scripts.push({ cue, lines: [...lines], heard });
      return heard;
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

const spoken = ({ text, calls }: Heard['messages'][number]) =>
  text + calls.map(({ input }) => JSON.stringify(input)).join('');

/** Anthropic binds thinking to all that came before it. Returns the signature for the next. */
function checkThinking({ system, tools, messages }: Heard) {
  const hash = createHash('sha256').update(JSON.stringify([system, tools]));
  for (const message of messages) {
    if (message.signature && message.signature !== hash.copy().digest('hex'))
      throw new Error('The thinking block is bound to a different conversation');
    hash.update(JSON.stringify(message));
  }
  return hash.digest('hex');
}

function checkHistory({ system, tools, messages }: Heard) {
  if (messages[0]?.role !== 'user') throw new Error('The first message must be from the user');
  if (messages.at(-1).role === 'assistant')
    throw new Error('The last message must not be from the assistant');
  for (const { name, schema } of tools) {
    if (!/^[\w-]{1,64}$/.test(name)) throw new Error(`Invalid tool name ${name}`);
    if (schema.type !== 'object' || schema.anyOf || schema.oneOf || schema.allOf)
      throw new Error(`The schema of ${name} must be a plain object`);
  }
  if (new Set(tools.map(({ name }) => name)).size < tools.length)
    throw new Error('Tool names must be unique');
  const seen = new Set();
  const open = new Set();
  for (const { role, text, calls, callId } of messages) {
    if (!(system + text).isWellFormed()) throw new Error('Invalid JSON: a lone surrogate');
    if (role === 'tool') {
      if (!open.delete(callId)) throw new Error(`The result for ${callId} follows no such call`);
    } else if (open.size) throw new Error(`Calls without a result: ${[...open]}`);
    for (const { id, input } of calls) {
      if (seen.has(id)) throw new Error(`Call ids must be unique: ${id}`);
      if (!input || typeof input !== 'object' || Array.isArray(input))
        throw new Error(`The input of ${id} must be an object`);
      seen.add(id);
      open.add(id);
    }
  }
}
