import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, createServer as createTcpServer, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf } from '../../contract/errors.ts';
import { ProxyError, type Upstream } from './upstream.ts';

const REMEMBERED_FAILURES = 50;
const HOP_BY_HOP = /^(proxy-.*|connection|keep-alive)$/i;

export interface RelayOptions {
  upstream: Upstream;
  /** Whether the Computer may ask the proxy for this host. */
  allows(host: string): boolean;
  /** The host's users that may connect: the daemon's and the sandboxes'. */
  uids: number[];
}

/** An HTTP proxy on the host's loopback that passes all on to the real one. Its password never enters a Computer. */
export class ProxyRelay {
  private readonly sockets = new Set<Duplex>();
  private failures: { host: string; message: string; at: number }[] = [];
  private readonly http = createServer({ requestTimeout: 0, maxHeaderSize: 256 * 1024 })
    .on('request', (request, response) => void this.forward(request, response))
    .on('connect', (request, socket, head) => void this.tunnel(request, socket, head));
  private readonly server = createTcpServer(
    { pauseOnConnect: true, noDelay: true },
    (socket) => void this.admit(socket),
  );

  private constructor(private readonly options: RelayOptions) {}

  static async start(options: RelayOptions): Promise<ProxyRelay> {
    const relay = new ProxyRelay(options);
    await once(relay.server.listen(0, '127.0.0.1'), 'listening');
    return relay;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  failureFor(url: string, since: number): string | undefined {
    const host = URL.parse(url)?.hostname;
    return this.failures.findLast((failure) => failure.host === host && failure.at >= since)?.message;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  /** Other users of the host can reach its loopback, and must not get the use of the proxy's account. */
  private async admit(socket: Socket): Promise<void> {
    this.sockets.add(socket);
    socket.on('error', () => {}).once('close', () => this.sockets.delete(socket));
    const hex = (port = 0) => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
    const ends = ` ${hex(socket.remotePort)} ${hex(socket.localPort)} `;
    // The kernel's list can skip a line while sockets come and go.
    for (let look = 0; look < 3; look++) {
      const lines = (await readFile('/proc/self/net/tcp', 'latin1').catch(() => '')).split('\n');
      const uid = lines
        .find((line) => line.includes(ends))
        ?.trim()
        .split(/\s+/)[7];
      if (uid === undefined) continue;
      if (!this.options.uids.includes(Number(uid))) break;
      this.http.emit('connection', socket);
      socket.resume();
      return;
    }
    socket.destroy();
  }

  private async tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const url = URL.parse(`http://${request.url}`);
    try {
      const { hostname, port } = this.check(url);
      const server = await this.options.upstream.tunnel(hostname, Number(port || 80));
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      server.write(head);
      pipeline(client, server, client, () => server.destroy());
    } catch (error) {
      const text = this.note(url, error);
      client.end(`HTTP/1.1 502 Bad Gateway\r\nContent-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    }
  }

  private async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { upstream } = this.options;
    const url = URL.parse(request.url ?? '');
    try {
      const { hostname, port, pathname, search } = this.check(url);
      const { method } = request;
      const headers = [...endToEnd(request.rawHeaders), 'Connection', 'close'];
      const socket = upstream.speaksHttp ? undefined : await upstream.tunnel(hostname, Number(port || 80));
      const outgoing = socket
        ? httpRequest({ method, path: pathname + search, headers, createConnection: () => socket })
        : upstream.request(method, request.url, headers);
      response.once('close', () => outgoing.destroy());
      request.pipe(outgoing.on('error', () => {}));
      const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
      if (answer.statusCode === 407) throw upstream.refusal(answer);
      response.writeHead(answer.statusCode ?? 502, endToEnd(answer.rawHeaders));
      pipeline(answer, response, () => {});
    } catch (error) {
      const text = this.note(url, error instanceof ProxyError ? error : upstream.failure(error));
      if (response.headersSent) response.destroy();
      else response.writeHead(502, { 'content-type': 'text/plain', connection: 'close' }).end(text);
    }
  }

  private check(url: URL | null): URL {
    if (url?.protocol === 'http:' && this.options.allows(url.hostname)) return url;
    throw new ProxyError("The Computer's network.access does not let it ask its proxy for that address.");
  }

  private note(url: URL | null, error: unknown): string {
    const failure = { host: url?.hostname ?? '', message: messageOf(error), at: Date.now() };
    this.failures = [...this.failures, failure].slice(-REMEMBERED_FAILURES);
    return `${failure.message}\n`;
  }
}

function endToEnd(rawHeaders: string[]): string[] {
  return rawHeaders.filter((_, index) => !HOP_BY_HOP.test(rawHeaders[index - (index % 2)] ?? ''));
}
