import { ConiferError } from '../contract/errors.ts';
import { Conifer } from './conifer.ts';
import {
  type Bytes,
  DaemonUnreachable,
  type Socket,
  type Transport,
  type WireRequest,
  type WireResponse,
} from './transport.ts';

export * from './exports.ts';

/**
 * Makes a client in a web page. A page of another origin must be in the daemon's `allowed_origins`.
 * Give a page the least token that will do: whoever uses the page can read it.
 * @example
 * const conifer = connect({ url: 'https://conifer.example.com', token: 'ps_…' });
 */
export function connect({ url, token }: { url: string; token?: string }): Conifer {
  return new Conifer(new BrowserTransport(url.replace(/\/+$/, ''), token));
}

class BrowserTransport implements Transport {
  constructor(
    private readonly url: string,
    readonly token: string | undefined,
  ) {}

  async send({ method, path, headers, body, signal }: WireRequest): Promise<WireResponse> {
    const authorization = this.token ? { authorization: `Bearer ${this.token}` } : undefined;
    const request = { method, signal, body: bodyOf(body), headers: { ...headers, ...authorization } };
    const response = await fetch(this.url + path, request).catch((cause: unknown) => {
      signal?.throwIfAborted();
      throw this.unreachable(cause);
    });
    return {
      status: response.status,
      header: (name) => response.headers.get(name) ?? undefined,
      body: chunksOf(response),
    };
  }

  openSocket(path: string): Promise<Socket> {
    const url = new URL(this.url.replace(/^http/, 'ws') + path);
    if (this.token) url.searchParams.set('token', this.token);
    const socket = new WebSocket(url);
    socket.binaryType = 'arraybuffer';
    return new Promise((resolve, reject) => {
      socket.addEventListener('open', () => resolve(socket as Socket));
      // A browser tells a page nothing about why an upgrade failed.
      socket.addEventListener('error', () => reject(this.unreachable()));
    });
  }

  private unreachable(cause?: unknown): Error {
    const advice = "Check that it runs, and that it allows this page's origin.";
    return new DaemonUnreachable(`The daemon at ${this.url} can't be reached. ${advice}`, { cause });
  }
}

function bodyOf(body: Bytes | undefined): RequestInit['body'] {
  if (typeof body !== 'object' || !(Symbol.asyncIterator in body)) return body as RequestInit['body'];
  throw new ConiferError('malformed-request', 'A browser cannot send a stream. Pass a Blob or a File.');
}

/** Not every browser can iterate over a response's body. */
async function* chunksOf({ body }: Response): AsyncGenerator<Uint8Array> {
  if (!body) return;
  const reader = body.getReader();
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}
