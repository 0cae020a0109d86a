// Opens a connection to a site through a proxy, with the proxy's credentials.
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { rootCertificates } from 'node:tls';
import { SocksClient } from 'socks';
import { messageOf } from '../../contract/errors.ts';

const CONNECT_TIMEOUT_MS = 30_000;

/** Its message names the proxy, and holds no password. */
export class ProxyError extends Error {}

export class Upstream {
  readonly speaksHttp: boolean;
  private readonly url: URL;
  private readonly host: string;

  constructor(
    address: string,
    private readonly certificates: string[] = [],
  ) {
    this.url = new URL(address);
    this.speaksHttp = this.url.protocol.startsWith('http');
    // The relay runs on the host, which a Computer knows by this name.
    this.host =
      this.url.hostname === 'host.internal' ? '127.0.0.1' : this.url.hostname.replace(/^\[|\]$/g, '');
  }

  /** A request to an HTTP proxy. `path` is a whole address, or a host and port for CONNECT. */
  request(method: string | undefined, path: string | undefined, headers: string[]): http.ClientRequest {
    const { protocol, port, username, password } = this.url;
    const basic = Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`).toString('base64');
    const authorization = username || password ? ['Proxy-Authorization', `Basic ${basic}`] : [];
    const options = {
      host: this.host,
      port,
      method,
      path,
      headers: [...headers, ...authorization],
      agent: false,
    };
    if (protocol === 'http:') return http.request(options);
    const ca = this.certificates.length ? [...rootCertificates, ...this.certificates] : undefined;
    return https.request({ ...options, servername: isIP(this.host) ? '' : this.host, ca });
  }

  async tunnel(host: string, port: number): Promise<Socket> {
    try {
      return await (this.speaksHttp ? this.connect(`${host}:${port}`) : this.socks(host, port));
    } catch (error) {
      throw this.failure(error);
    }
  }

  failure(cause: unknown): ProxyError {
    return new ProxyError(`The proxy ${this.url.host} failed: ${messageOf(cause) || 'it does not answer'}.`);
  }

  refusal({ statusCode }: http.IncomingMessage): Error {
    const wants = this.url.username ? 'it refused its name and password' : 'it asks for a name and password';
    return new Error(statusCode === 407 ? `${wants} (407)` : `it answered ${statusCode}`);
  }

  private async connect(authority: string): Promise<Socket> {
    const request = this.request('CONNECT', authority, ['Host', authority]);
    const timer = setTimeout(() => request.destroy(new Error('it does not answer')), CONNECT_TIMEOUT_MS);
    const [response, socket, head] = await once(request.end(), 'connect').finally(() => clearTimeout(timer));
    // Any 2xx opens the tunnel (RFC 9110, 9.3.6).
    if (Math.floor(response.statusCode / 100) !== 2) {
      socket.destroy();
      throw this.refusal(response);
    }
    socket.unshift(head);
    return socket;
  }

  private async socks(host: string, port: number): Promise<Socket> {
    const { protocol, username, password } = this.url;
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      timeout: CONNECT_TIMEOUT_MS,
      // The proxy looks the name up, so the host's resolver never hears it.
      destination: { host: host.replace(/^\[|\]$/g, ''), port },
      proxy: {
        host: this.host,
        port: Number(this.url.port || 1080),
        type: protocol.startsWith('socks4') ? 4 : 5,
        userId: percentDecode(username) || undefined,
        password: percentDecode(password) || undefined,
      },
    });
    return socket;
  }
}
