import { StringDecoder } from 'node:string_decoder';
import { MIB } from '../contract/config/limits.ts';

/** Even as escaped JSON this fits the 16 MiB that clients allow a frame. */
const MAX_LINE = MIB;

/** The first and the last half of `limit` bytes, cut between characters, with a note where the rest was. */
export async function headAndTail(
  chunks: AsyncIterable<Buffer>,
  limit: number,
): Promise<{ text: string; dropped: number }> {
  const half = Math.floor(limit / 2);
  const head: Buffer[] = [];
  // A ring, so that a flood allocates nothing.
  let ring: Buffer | undefined;
  let total = 0;
  for await (const chunk of chunks) {
    let used = Math.min(chunk.length, Math.max(0, half - total));
    if (used) head.push(chunk.subarray(0, used));
    while (used < chunk.length) {
      ring ??= Buffer.allocUnsafe(half);
      used += chunk.copy(ring, (total + used) % half, used);
    }
    total += chunk.length;
  }
  if (!ring || total <= 2 * half)
    return { text: Buffer.concat(ring ? [...head, ring] : head, total).toString(), dropped: 0 };

  const start = Buffer.concat(head);
  const end = Buffer.concat([ring.subarray(total % half), ring.subarray(0, total % half)]);
  const continues = (byte = 0) => (byte & 0xc0) === 0x80;
  let [to, from] = [half - 1, 0];
  while (to > half - 4 && continues(start[to])) to--;
  while (from < 3 && continues(end[from])) from++;
  const dropped = total - to - (half - from);
  const text = `${start.toString('utf8', 0, to)}\n[${dropped} bytes left out]\n${end.toString('utf8', from)}`;
  return { text, dropped };
}

export async function* textOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  for await (const chunk of chunks) {
    const text = decoder.write(chunk);
    if (text) yield text;
  }
  const rest = decoder.end();
  if (rest) yield rest;
}

/** Lines without their ends. One that outgrows a frame comes in pieces. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let line = '';
  for await (const text of textOf(chunks)) {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index || (piece && line.length >= MAX_LINE)) {
        yield line;
        line = '';
      }
      line += piece;
    }
  }
  if (line) yield line;
}
