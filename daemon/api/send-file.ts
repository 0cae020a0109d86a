import { addAbortListener } from 'node:events';
import { addAbortSignal, type Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { lookup } from 'mime-types';
import type { RequestContext } from './handlers.ts';

/** Types that a browser would run or render as a page. */
const ACTIVE = /html|xml|javascript|pdf|multipart/;

/** Sends a file that a session made, in a way that no browser runs on the daemon's origin. */
export function sendFile(
  { reply, signal }: Pick<RequestContext, 'reply' | 'signal'>,
  file: { name: string; size?: number; stream: Readable },
): FastifyReply {
  const type = lookup(file.name);
  const name = Buffer.from(file.name)
    .toString('latin1')
    .replace(/[^\w.-]/g, percentEncode);
  if (file.size !== undefined) void reply.header('content-length', file.size);
  return reply
    .headers({
      'content-type': type && !ACTIVE.test(type) ? type : 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${name}`,
      'content-security-policy': "sandbox; default-src 'none'",
      'cache-control': 'no-store',
    })
    .send(addAbortSignal(signal, file.stream));
}

function percentEncode(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** An upload's body, which breaks off when the session or the token ends. */
export function bodyOf({
  request,
  reply,
  signal,
}: Pick<RequestContext, 'request' | 'reply' | 'signal'>): Readable {
  addAbortListener(signal, () => reply.sent || request.raw.destroy(signal.reason));
  return request.raw;
}

export function announcedSize(request: FastifyRequest): number | undefined {
  const length = request.headers['content-length'];
  return length === undefined ? undefined : Number(length);
}
