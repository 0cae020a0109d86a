import { likelyHome, socketPath } from '../contract/home.ts';
import { Conifer } from './conifer.ts';
import { NodeTransport } from './node-transport.ts';
import type { Relay } from './relay.ts';
import type { SessionHandle } from './session.ts';

export * from './exports.ts';
export { playwrightFixtures } from './playwright-fixtures.ts';
export type { Relay };

/**
 * A session's CDP endpoint on this machine, through which downloads and uploads work as with a local browser.
 * @example
 * const relay = await startRelay(session);
 * const browser = await chromium.connectOverCDP(relay.url, { isLocal: true });
 */
export async function startRelay(session: SessionHandle): Promise<Relay> {
  // Its modules would slow the start of every command.
  return (await import('./relay.ts')).startRelay(session);
}

export interface ConnectOptions {
  /** The daemon's home, for its unix socket. By default `CONIFER_HOME`, or `~/.conifer`. */
  home?: string;
  /** The daemon's TCP address, in place of the socket. By default `CONIFER_URL`. */
  url?: string;
  /** Needed over TCP. By default `CONIFER_TOKEN`. */
  token?: string;
}

/**
 * Makes a client. Nothing is sent until the first call.
 * @example
 * const conifer = connect(); // the daemon of this user
 * const remote = connect({ url: 'https://conifer.example.com', token: 'pk_…' });
 */
export function connect({ home, url, token = process.env.CONIFER_TOKEN }: ConnectOptions = {}): Conifer {
  const remote = url ?? (home ? undefined : process.env.CONIFER_URL);
  if (remote && !(/^https?:\/\//.test(remote) && URL.canParse(remote))) {
    throw new TypeError(`"${remote}" is not a daemon's URL. Write one like http://127.0.0.1:7420.`);
  }
  const address = remote ? { url: new URL(remote) } : { socketPath: socketPath(home ?? likelyHome()) };
  // A token from a file, or from an .env saved on Windows, ends in a line end.
  return new Conifer(new NodeTransport(address, token?.trim()));
}
