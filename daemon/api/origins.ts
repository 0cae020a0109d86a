import type { FastifyReply, FastifyRequest } from 'fastify';
import { ConiferError } from '../contract/errors.ts';
import type { Daemon } from './daemon.ts';

/** Lets a web page call only from the daemon's own origin, or from one that the config names. */
export function checkOrigin(daemon: Daemon, request: FastifyRequest, reply: FastifyReply): void {
  const { origin, host } = request.headers;
  if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return;
  if (origin !== new URL(daemon.publicUrl).origin && !daemon.config.allowed_origins.includes(origin)) {
    throw new ConiferError(
      'forbidden',
      `Pages of ${origin} may not call. Add it to allowed_origins in the config.`,
    );
  }
  void reply.headers({
    'access-control-allow-origin': origin,
    'access-control-expose-headers': 'ETag, Retry-After, X-Request-Id',
    vary: 'Origin',
  });
  if (request.method !== 'OPTIONS') return;
  void reply
    .headers({
      'access-control-allow-methods': 'GET, POST, PUT, PATCH, DELETE',
      'access-control-allow-headers': request.headers['access-control-request-headers'] ?? '',
      'access-control-max-age': '600',
    })
    .code(204)
    .send();
}
