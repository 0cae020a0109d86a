import type { IncomingMessage } from 'node:http';
import type { Daemon } from '../daemon.ts';
import { pineOf } from './adapter.ts';

/** What a sandbox's host serves before its bind, at the same paths as the daemon's own host. */
const BEFORE_BIND = /^\/(health|v1\/coord\/bind(-pubkey)?)\/?(\?|$)/;

/** The sandbox that a request's `Host`, `<sandbox>.computer.<zone>`, names. */
export function sandboxOf(daemon: Daemon, { headers }: IncomingMessage): string | undefined {
  const host = headers.host?.toLowerCase() ?? '';
  const id = /^([a-z0-9-]+)\.computer\./.exec(host)?.[1];
  return id && host !== new URL(daemon.publicUrl).host ? id : undefined;
}

/** Leads a sandbox's host to its Computer's routes. The host grants nothing: tokens are checked as ever. */
export function rewriteUrl(daemon: Daemon, request: IncomingMessage): string {
  // A client without wildcard DNS can name the daemon as its HTTP proxy, and then sends whole URLs.
  const url = request.url?.replace(/^http:\/\/[^/]+/, '') || '/';
  const id = sandboxOf(daemon, request);
  // A session's ws_url is a whole path already.
  if (!id || BEFORE_BIND.test(url) || url.startsWith('/computers/')) return url;
  const computer = pineOf(daemon).sandboxes.computerOf(id);
  return computer ? `/computers/${computer.id}${url}` : url;
}

/** Refuses a sandbox's host that leads to no Computer. This is how a client learns that its sandbox is gone. */
export function checkSandboxHost(daemon: Daemon, request: IncomingMessage): void {
  const id = sandboxOf(daemon, request);
  if (!id || request.url?.startsWith('/computers/')) return;
  const { sandboxes } = pineOf(daemon);
  if (BEFORE_BIND.test(request.url ?? '')) sandboxes.describe(id);
  else sandboxes.boundComputer(id);
}
