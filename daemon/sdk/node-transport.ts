import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import { errorOf } from './endpoint.ts';
import {
  DaemonUnreachable,
  type Socket,
  type Transport,
  type WireRequest,
  type WireResponse,
} from './transport.ts';

export type Address = { socketPath: string } | { url: URL };

/** Reaches a daemon with `node:http`, which takes unix sockets and loads far faster than `fetch`. */
export class NodeTransport implements Transport {
  private readonly headers: Record<string, string>;

  constructor(
    private readonly address: Address,
    readonly token: string | undefined,
  ) {
    this.headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  async send({ method, path, headers, body, signal }: WireRequest): Promise<WireResponse> {
    const { address } = this;
    const options = { method, headers: { ...this.headers, ...headers }, signal };
    let request: ClientRequest;
    // Given a name as the host, Node spends milliseconds compiling its pattern for IPv6 addresses.
    if ('socketPath' in address) request = http.request({ ...options, ...address, host: '127.0.0.1', path });
    else {
      const client = address.url.protocol === 'https:' ? await import('node:https') : http;
      request = client.request(address.url, {
        ...options,
        path: address.url.pathname.replace(/\/$/, '') + path,
      });
    }
    // After the response has begun, its body reports what goes wrong.
    request.on('error', () => {});
    let bodyError: unknown;
    if (body === undefined || typeof body === 'string' || body instanceof Uint8Array) request.end(body);
    else {
      pipeline('stream' in body ? body.stream() : body, request, (error) => {
        bodyError = error;
      });
    }
    try {
      const [response] = await once(request, 'response');
      return this.wrap(response, signal);
    } catch (error) {
      throw signal?.aborted ? signal.reason : this.diagnose(bodyError ?? error);
    }
  }

  async openSocket(path: string): Promise<Socket> {
    const { WebSocket } = await import('ws');
    const { address, headers } = this;
    const socket =
      'socketPath' in address
        ? new WebSocket(`ws://conifer${path}`, {
            headers,
            createConnection: () => connect(address.socketPath),
          })
        : new WebSocket(address.url.href.replace(/\/$/, '') + path, { headers });
    socket.binaryType = 'arraybuffer';
    return new Promise((resolve, reject) => {
      socket.on('error', (error) => reject(this.diagnose(error)));
      socket.once('unexpected-response', (_request, response) =>
        errorOf(this.wrap(response)).then(reject, reject),
      );
      socket.once('open', () => {
        // The first messages may come with the handshake: hold them until the caller listens.
        socket.pause();
        setImmediate(() => socket.resume());
        resolve(socket);
      });
    });
  }

  private wrap(response: IncomingMessage, signal?: AbortSignal): WireResponse {
    return {
      status: response.statusCode ?? 0,
      header: (name) => response.headers[name.toLowerCase()]?.toString(),
      body: this.chunksOf(response, signal),
    };
  }

  private async *chunksOf(response: IncomingMessage, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    try {
      yield* response;
    } catch (cause) {
      signal?.throwIfAborted();
      const why = 'its session or token ended, its file changed, or the daemon stopped';
      throw new DaemonUnreachable(`The daemon's answer broke off: ${why}. Try again.`, { cause });
    }
  }

  private diagnose(error: unknown): unknown {
    if (error instanceof ConiferError || !(error instanceof Error) || 'path' in error) return error;
    const where = 'url' in this.address ? this.address.url.href : this.address.socketPath;
    const advice = hasCode(error, 'EACCES')
      ? "Run this as the daemon's user, or pass --url with a token in CONIFER_TOKEN."
      : hasCode(error, 'ENOENT', 'ECONNREFUSED')
        ? 'Start it with `conifer serve`, or point --home or --url at the one that runs.'
        : 'Check that it still runs, and read its log.';
    return new DaemonUnreachable(
      `Can't reach the Conifer daemon at ${where} (${messageOf(error)}). ${advice}`,
      {
        cause: error,
      },
    );
  }
}
