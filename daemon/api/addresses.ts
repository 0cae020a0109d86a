import type { FastifyRequest } from 'fastify';
import type { Session } from '../computer/session.ts';
import { localConnections } from './authorize.ts';
import type { Daemon } from './daemon.ts';
import type { ComputerContext } from './handlers.ts';

/** The daemon's WebSocket address, as this caller can reach it. */
export function socketBase(daemon: Daemon, request: FastifyRequest): string {
  const base = localConnections.has(request.raw.socket)
    ? daemon.url
    : (daemon.config.public_url ?? (request.host ? `http://${request.host}` : daemon.url));
  return base.replace(/^http/, 'ws');
}

export function cdpUrl({ daemon, computer, request }: ComputerContext, session: Session): string {
  return `${socketBase(daemon, request)}/computers/${computer.id}/sessions/${session.name}/cdp`;
}
