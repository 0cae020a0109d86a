import { ConiferError } from '../contract/errors.ts';
import type { Bytes, Socket, Transport, WireResponse } from './transport.ts';

export interface CallOptions {
  signal?: AbortSignal;
}

export interface RequestOptions extends CallOptions {
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  json?: unknown;
  bytes?: Bytes;
}

export interface ServerEvent<Data> {
  id?: string;
  event?: string;
  data: Data;
}

export async function readText(body: AsyncIterable<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of body) text += decoder.decode(chunk, { stream: true });
  return text + decoder.decode();
}

export async function errorOf(response: WireResponse): Promise<ConiferError> {
  const text = await readText(response.body);
  if (response.header('content-type')?.includes('problem+json'))
    return ConiferError.fromProblem(JSON.parse(text));
  const message = `The answer (HTTP ${response.status}) is not Conifer's. Check the URL and any proxy before the daemon.`;
  return Object.assign(new ConiferError('internal', message), { status: response.status });
}

async function* eventsIn<Data>(response: WireResponse): AsyncGenerator<ServerEvent<Data>> {
  const { createParser } = await import('eventsource-parser');
  const ready: ServerEvent<Data>[] = [];
  const parser = createParser({
    onEvent: (frame) => ready.push({ ...frame, data: JSON.parse(frame.data) }),
  });
  const decoder = new TextDecoder();
  for await (const chunk of response.body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield* ready.splice(0);
  }
}

/** The routes below one path. Every call throws a `ConiferError` for an error response. */
export class Endpoint {
  constructor(
    private readonly transport: Transport,
    private readonly prefix = '',
  ) {}

  /** The token that its calls carry. */
  get token(): string | undefined {
    return this.transport.token;
  }

  below(path: string): Endpoint {
    return new Endpoint(this.transport, this.prefix + path);
  }

  async request(method: string, path: string, options: RequestOptions = {}): Promise<WireResponse> {
    const response = await this.send(method, path, options);
    if (response.status >= 400) throw await errorOf(response);
    return response;
  }

  /** Posts a JSON-RPC message, and gives those that come back: in one body, which may be an error, or as events. */
  async *messages<Message>(options: RequestOptions): AsyncGenerator<Message> {
    const response = await this.send('POST', '', options);
    const type = response.header('content-type') ?? '';
    if (type.startsWith('text/event-stream'))
      for await (const { data } of eventsIn<Message>(response)) yield data;
    else if (response.status >= 400 && !type.startsWith('application/json')) throw await errorOf(response);
    else {
      const text = await readText(response.body);
      if (text) yield JSON.parse(text);
    }
  }

  private send(method: string, path: string, options: RequestOptions): Promise<WireResponse> {
    const { json, bytes, signal } = options;
    const headers = { ...options.headers };
    if (json !== undefined) headers['content-type'] = 'application/json';
    else if (bytes !== undefined) headers['content-type'] ??= 'application/octet-stream';
    const body = json === undefined ? bytes : JSON.stringify(json);
    return this.transport.send({
      method,
      path: this.url(path, options),
      headers,
      body,
      signal,
    });
  }

  async call<Reply = void>(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
    const headers = { accept: 'application/json', ...options.headers };
    const text = await readText((await this.request(method, path, { ...options, headers })).body);
    return (text ? JSON.parse(text) : undefined) as Reply;
  }

  async *events<Data>(
    method: string,
    path: string,
    options: RequestOptions = {},
  ): AsyncGenerator<ServerEvent<Data>> {
    const headers = { accept: 'text/event-stream', ...options.headers };
    yield* eventsIn<Data>(await this.request(method, path, { ...options, headers }));
  }

  socket(path: string, options: Pick<RequestOptions, 'query'> = {}): Promise<Socket> {
    return this.transport.openSocket(this.url(path, options));
  }

  private url(path: string, { query = {} }: Pick<RequestOptions, 'query'>): string {
    const given = Object.entries(query).flatMap(([key, value]): [string, string][] =>
      value === undefined ? [] : [[key, String(value)]],
    );
    return this.prefix + path + (given.length ? `?${new URLSearchParams(given)}` : '');
  }
}
