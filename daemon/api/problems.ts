import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyReply } from 'fastify';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';

const LINGER_MS = 30_000;

function classify(error: unknown): ConiferError {
  if (error instanceof ConiferError) return error;
  // Node wraps the reason of an abort.
  if (error instanceof Error && error.cause instanceof ConiferError) return error.cause;
  if (hasCode(error, 'ENOSPC', 'EDQUOT', 'SQLITE_FULL')) {
    return new ConiferError('storage-exhausted', "The disk of the daemon's home is full. Free some space.");
  }
  if (hasCode(error, 'FST_ERR_CTP_BODY_TOO_LARGE')) {
    return new ConiferError(
      'body-too-large',
      'The body is over limits.json_body_mb. Send large data as a file.',
    );
  }
  if (error instanceof Error && 'statusCode' in error && hasCode(error, 'ECONNRESET', ...malformed)) {
    return new ConiferError('malformed-request', `${messageOf(error)}. Correct the request.`);
  }
  return new ConiferError('internal', "Conifer failed unexpectedly. The daemon's log has this request's id.");
}

const malformed = [
  'FST_ERR_BAD_URL',
  'FST_ERR_MAX_PARAM_LENGTH',
  'FST_ERR_CTP_INVALID_MEDIA_TYPE',
  'FST_ERR_CTP_INVALID_CONTENT_LENGTH',
];

/** Node closes both ways at once, and a client that is still sending then meets an error before it reads the answer. */
function closeInStages(request: IncomingMessage, socket: Socket): void {
  socket.destroySoon = () => {
    socket.end();
    request.resume();
    const timer = setTimeout(() => socket.destroy(), LINGER_MS).unref();
    socket.once('close', () => clearTimeout(timer));
  };
}

export function sendProblem(reply: FastifyReply, error: unknown): FastifyReply {
  const problem = classify(error);
  if (problem.slug === 'internal') reply.log.error({ err: error }, 'a request failed');
  if (problem.status === 401) void reply.header('www-authenticate', 'Bearer');
  // The rest of a refused upload is not worth waiting for.
  const { raw } = reply.request;
  if (problem.status === 413 || (raw.readableDidRead && !raw.complete))
    void reply.header('connection', 'close');
  if (!raw.complete && reply.raw.socket) closeInStages(raw, reply.raw.socket);
  return reply
    .code(problem.status)
    .removeHeader('content-length')
    .removeHeader('content-disposition')
    .header('x-request-id', reply.request.id)
    .type('application/problem+json')
    .send({ ...problem.toProblem(), request_id: reply.request.id });
}

/** Answers bytes that Node could not read as a request, such as headers over its limit. */
export function refuseUnreadable(error: Error, socket: Socket): void {
  const problem = new ConiferError('malformed-request', `${error.message}. Correct the request.`);
  const body = JSON.stringify({ ...problem.toProblem(), request_id: randomUUID() });
  const head = `Content-Type: application/problem+json\r\nContent-Length: ${Buffer.byteLength(body)}`;
  if (socket.writable)
    socket.write(`HTTP/1.1 400 Bad Request\r\nConnection: close\r\n${head}\r\n\r\n${body}`);
  socket.destroy();
}
