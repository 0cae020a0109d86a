import type { Readable } from 'node:stream';
import type { Exit } from './runtime.ts';

/** Drains a stream, and gives a way to read the last few kilobytes of it. */
export function keepTail(stream: Readable | null | undefined): () => string {
  let tail = '';
  stream?.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-4096);
  });
  return () => tail.trim();
}

/** Waits for a program's first output, its sign of readiness. Throws what it said if it ends instead. */
export function untilReady(sign: Readable, exited: Promise<Exit>, signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    sign.once('data', (chunk) => {
      signal?.removeEventListener('abort', abort);
      resolve(String(chunk));
    });
    void exited.then(({ code, stderr }) => reject(new Error(stderr || `it ended with status ${code}`)));
  });
}
