import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';

export interface Frame {
  id?: number;
  event?: string;
  data: unknown;
}

// Clients reopen a feed that is silent for 60 s.
const KEEP_ALIVE_MS = 15_000;

/**
 * Sends frames as server-sent events. It pulls the next frame only when the reader has room,
 * so a reader that never reads costs no memory.
 */
export async function sendEvents(
  { reply, signal }: { reply: FastifyReply; signal: AbortSignal },
  frames: AsyncIterable<Frame>,
): Promise<FastifyReply> {
  const response = reply.hijack().raw;
  response.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'content-type': 'text/event-stream',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();
  const keepAlive = setInterval(
    () => response.writableNeedDrain || response.write(': ka\n\n'),
    KEEP_ALIVE_MS,
  );
  try {
    for await (const { id, event, data } of frames) {
      const head = (id === undefined ? '' : `id: ${id}\n`) + (event ? `event: ${event}\n` : '');
      if (!response.write(`${head}data: ${JSON.stringify(data)}\n\n`))
        await once(response, 'drain', { signal });
    }
  } catch (error) {
    if (!signal.aborted) reply.log.warn({ err: error }, 'an event stream broke off');
  } finally {
    clearInterval(keepAlive);
    response.end();
  }
  return reply;
}
