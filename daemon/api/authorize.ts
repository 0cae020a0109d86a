import type { Socket } from 'node:net';
import type { FastifyRequest } from 'fastify';
import type { Grant } from '../access/tokens.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Rank } from '../contract/routes/route.ts';
import type { Daemon } from './daemon.ts';
import type { Route } from './handlers.ts';

/** Connections that came through the unix socket, whose file mode is its guard. */
export const localConnections = new WeakSet<Socket>();

const level: Record<Rank, number> = { ps: 0, ct: 1, pk: 2 };

/** The token that a request carries. Only a WebSocket may put it in the URL: browsers give it no headers. */
export function tokenOf(request: FastifyRequest): string | undefined {
  const { authorization, 'x-pine-auth': pine } = request.headers;
  const { token } = request.query as { token?: unknown };
  const inUrl = request.ws && typeof token === 'string' ? token : undefined;
  return authorization?.replace(/^Bearer +/i, '') ?? pine?.toString() ?? inUrl;
}

/** Finds who is calling. On the unix socket a token is optional, and one that is given sets the rights. */
export function authenticate(daemon: Daemon, request: FastifyRequest): Grant {
  const token = tokenOf(request);
  if (token === undefined) {
    const { socket } = request.raw;
    if (localConnections.has(socket))
      return { rank: 'pk', id: 'socket', ended: new AbortController().signal };
    throw new ConiferError(
      'unauthorized',
      'Send a token as "Authorization: Bearer …", or put it in CONIFER_TOKEN. `conifer key create` makes one.',
    );
  }
  const grant = daemon.tokens.resolve(token);
  if (grant) return grant;
  throw new ConiferError(
    'unauthorized',
    'This token is unknown or has ended: a ps_ ends with its session, a ct_ with a stop. Get a new one.',
  );
}

/** Refuses before anything is looked up, so that a token learns nothing of what is not its own. */
export function authorize(
  daemon: Daemon,
  grant: Grant,
  needs: Rank,
  route: Route,
  request: FastifyRequest,
): void {
  if (level[grant.rank] < level[needs]) {
    const enough = needs === 'pk' ? 'a pk_' : 'a ct_ or pk_';
    throw new ConiferError('forbidden', `This route needs ${enough} token, and a ${grant.rank}_ was sent.`);
  }
  if (grant.rank === 'pk' || route.scope === 'daemon') return;

  const { computer: computerName = '', session = '' } = request.params as Record<string, string | undefined>;
  const computer = daemon.computers.find(computerName);
  if (!computer || computer.id !== grant.computerId) {
    throw new ConiferError('forbidden', "This token is another Computer's. Use this one's ct_, or a pk_.");
  }
  if (
    grant.rank === 'ps' &&
    route.scope === 'session' &&
    computer.sessions.find(session)?.id !== grant.sessionId
  ) {
    throw new ConiferError('forbidden', "This token is another session's. Use this one's ps_, or a ct_.");
  }
}
