import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ConiferError } from '../contract/errors.ts';

export interface ServerSentEvent {
  id?: number;
  event?: string;
  data: unknown;
}

// Clients reopen a feed that is silent for 60 s.
const KEEP_ALIVE_MS = 15_000;

/** The last event that a reconnecting client has seen. */
export function lastEventId({ headers }: FastifyRequest): number | undefined {
  const id = headers['last-event-id'];
  if (!id) return undefined;
  if (/^\d{1,15}$/.test(String(id))) return Number(id);
  throw new ConiferError('invalid-field', "Last-Event-ID is no number. Send an event's id, or leave it out.");
}

/**
 * Sends server-sent events. It pulls the next event only when the reader has room,
 * so a reader that never reads costs no memory.
 */
export async function sendEvents(
  { reply, signal }: { reply: FastifyReply; signal: AbortSignal },
  events: AsyncIterable<ServerSentEvent>,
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
    for await (const { id, event, data } of events) {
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
