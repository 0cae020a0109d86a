import { addAbortListener, setMaxListeners } from 'node:events';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Grant } from '../access/tokens.ts';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { ConiferError } from '../contract/errors.ts';
import { authenticate, authorize } from './authorize.ts';
import type { Daemon } from './daemon.ts';
import type { Accept, Route } from './handlers.ts';
import { checkInput } from './input.ts';

declare module 'fastify' {
  interface FastifyRequest {
    grant: Grant | undefined;
    accept: Accept | undefined;
    /** For the audit log: what the call created, which its path could not name. */
    created: Subject | undefined;
  }
}

type Subject = { computer?: string; session?: string; id?: string };
type ScopedContext = Parameters<Route['handle']>[0] & { computer?: Computer; session?: Session };

/** Serves one route: the token first, before any body is read; then the input; then the handler. */
export function mountRoute(app: FastifyInstance, daemon: Daemon, route: Route): void {
  const { method, path: url, needs } = route;
  const onRequest = async (request: FastifyRequest, reply: FastifyReply) => {
    // The plugin would accept it, close it without a word, and log its URL with the token.
    if (request.ws && !route.websocket)
      throw new ConiferError('malformed-request', 'This route is no WebSocket. Check the path.');
    if (needs === 'none') return;
    reply.raw.once('close', () => request.accept || audit(daemon, route, request, reply.statusCode));
    if (needs === 'ticket') return;
    request.grant = authenticate(daemon, request);
    authorize(daemon, request.grant, needs, route, request);
  };

  const handler = async (request: FastifyRequest, reply: FastifyReply) => {
    if (route.websocket)
      throw new ConiferError('malformed-request', 'This route is a WebSocket. Send an upgrade.');
    if (route.before) {
      assertStillWanted(request);
      await route.before(daemon, request);
    }
    const call = prepare(daemon, route, request, reply);
    if (call.session && isWork(route)) reply.raw.once('close', call.session.work());
    const result = await route.handle(call);
    if (reply.sent || result === reply) return reply;
    if (route.produces && !reply.hasHeader('content-type')) void reply.type(route.produces);
    const chosen = reply.statusCode === 200 ? undefined : reply.statusCode;
    return reply.code(chosen ?? route.status ?? (result === undefined ? 204 : 200)).send(result);
  };

  if (!route.websocket) return void app.route({ method, url, onRequest, handler });
  app.route({
    method,
    url,
    onRequest,
    handler,
    async preHandler(request, reply) {
      if (!request.ws) return;
      const call = prepare(daemon, route, request, reply);
      const accept = (await route.handle(call)) as Accept;
      request.accept = (socket) => {
        audit(daemon, route, request, 101);
        addAbortListener(call.signal, () => socket.close(1001, 'The session or the token has ended.'));
        if (call.session && needs !== 'ticket') socket.on('message', () => call.session?.touch());
        accept(socket);
      };
    },
    wsHandler: (socket, request) => request.accept?.(socket),
  });
}

/** Whether a route only reads state: it changes nothing, and transfers no file or feed. */
function isReadOnly(route: Route): boolean {
  return (
    route.method === 'GET' &&
    !route.websocket &&
    Boolean(route.polled || route.returns || !(route.produces || route.events))
  );
}

/** Work renews a Computer's idle time-out; read-only requests and event feeds don't. */
function isWork(route: Route): boolean {
  return !isReadOnly(route) && !(route.method === 'GET' && route.events);
}

/** A body can take any time to arrive, and the token or the connection may have ended meanwhile. */
function assertStillWanted({ grant, raw }: FastifyRequest): void {
  grant?.ended.throwIfAborted();
  if (raw.socket.destroyed) throw callerLeft;
}

function prepare(daemon: Daemon, route: Route, request: FastifyRequest, reply: FastifyReply): ScopedContext {
  assertStillWanted(request);
  const params = request.params as Record<string, string>;
  const computer = route.scope === 'daemon' ? undefined : daemon.computers.get(params.computer ?? '');
  if (!route.anyState) computer?.assertRunning();
  const session = route.scope === 'session' ? computer?.sessions.get(params.session ?? '') : undefined;
  const query = checkInput(route.query, request.query, 'query');
  const body = checkInput(route.body, request.body ?? {}, 'body');

  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  // By hand: on Node 20 AbortSignal.any keeps every follower of a long-lived signal alive.
  const links = [session?.signal, request.grant?.ended].map(
    (signal) => signal && addAbortListener(signal, () => abort.abort(signal.reason)),
  );
  (request.ws ? request.raw.socket : reply.raw).once('close', () => {
    for (const link of links) link?.[Symbol.dispose]();
    abort.abort(callerLeft);
  });
  return {
    daemon,
    grant: request.grant,
    params,
    query,
    body,
    signal: abort.signal,
    request,
    reply,
    computer,
    session,
  };
}

const callerLeft = new ConiferError('malformed-request', 'The caller closed the connection.');

function audit(daemon: Daemon, route: Route, request: FastifyRequest, status: number): void {
  if (status < 400 && isReadOnly(route)) return;
  const { computer, session, id } = { ...(request.params as Subject), ...request.created };
  daemon.audit({
    action: `${route.method} ${route.path}`,
    token: request.grant?.id,
    computer: computer?.slice(0, 64),
    session: session?.slice(0, 64),
    id: id?.slice(0, 64),
    status,
    address: request.ip,
    request_id: request.id,
  });
}
