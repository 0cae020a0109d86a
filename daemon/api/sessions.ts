import type { FastifyRequest } from 'fastify';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import {
  CreatedReply,
  CreateSession,
  DestroyQuery,
  SessionList,
  SessionReply,
  SessionToken,
} from '../contract/sessions.ts';
import { localConnections } from './authorize.ts';
import type { Daemon } from './daemon.ts';
import { computerRoute, sessionRoute } from './route.ts';

interface Caller {
  daemon: Daemon;
  computer: Computer;
  request: FastifyRequest;
}

/** The daemon's WebSocket address, as this caller can reach it. */
export function socketBase(daemon: Daemon, request: FastifyRequest): string {
  const base = localConnections.has(request.raw.socket)
    ? daemon.url
    : (daemon.config.public_url ?? (request.host ? `http://${request.host}` : daemon.url));
  return base.replace(/^http/, 'ws');
}

export function cdpUrl({ daemon, computer, request }: Caller, session: Session): string {
  return `${socketBase(daemon, request)}/computers/${computer.id}/sessions/${session.name}/cdp`;
}

const describe = (caller: Caller, session: Session) => session.describe(cdpUrl(caller, session));

export const sessionsRoutes = [
  computerRoute({
    method: 'POST',
    path: '/sessions',
    needs: 'ct',
    summary: 'Create a session',
    body: CreateSession,
    returns: CreatedReply,
    status: 201,
    async handle(call) {
      const session = await call.computer.sessions.create(call.body);
      const token = session.issueToken();
      call.request.made = { session: session.name, id: call.daemon.tokens.resolve(token)?.id };
      return { session: { ...describe(call, session), token } };
    },
  }),
  computerRoute({
    method: 'GET',
    path: '/sessions',
    needs: 'ct',
    summary: 'List sessions',
    returns: SessionList,
    anyState: true,
    handle: (call) => ({ sessions: call.computer.sessions.list().map((session) => describe(call, session)) }),
  }),
  sessionRoute({
    method: 'GET',
    path: '/sessions/:session',
    needs: 'ps',
    summary: 'Describe a session',
    returns: SessionReply,
    anyState: true,
    handle: (call) => ({ session: describe(call, call.session) }),
  }),
  sessionRoute({
    method: 'DELETE',
    path: '/sessions/:session',
    needs: 'ct',
    summary: 'End a session with its window and processes',
    query: DestroyQuery,
    handle: ({ computer, session, query }) => computer.sessions.destroy(session, query),
  }),
  sessionRoute({
    method: 'POST',
    path: '/sessions/:session/token',
    needs: 'ct',
    summary: 'Get a further ps_ token for a session',
    returns: SessionToken,
    status: 201,
    handle({ daemon, request, session }) {
      const token = session.issueToken();
      request.made = { id: daemon.tokens.resolve(token)?.id };
      return { token };
    },
  }),
];
