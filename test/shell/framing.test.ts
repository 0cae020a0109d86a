import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TerminalReader } from '../../daemon/shell/framing.ts';
import { headAndTail, linesOf } from '../../daemon/shell/output.ts';

const cuts = fc.array(fc.nat(200));
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 60, size: 'max' });

async function* pieces(text, at) {
  const bytes = Buffer.from(text);
  const edges = [0, ...at.toSorted((a, b) => a - b), Number.POSITIVE_INFINITY];
  for (let index = 1; index < edges.length; index++) yield bytes.subarray(edges[index - 1], edges[index]);
}

test('output and marks come out the same wherever the bytes are cut', async () => {
  const outputs = textOf('a', '\r', '\n', '\x1e', '\x1e12', 'é');
  const property = fc.asyncProperty(outputs, cuts, async (output, at) => {
    const seen = [];
    const reader = new TerminalReader(
      '1234',
      (bytes) => seen.push(bytes),
      (mark) => seen.push(Buffer.from(`<${mark}>`)),
    );
    for await (const piece of pieces(`\x1e1234B${output.replaceAll('\n', '\r\n')}\x1e1234E`, at))
      reader.feed(piece);
    expect(Buffer.concat(seen).toString()).toBe(`<B>${output}<E>`);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('capped output is a whole head and tail, and counts the rest', async () => {
  const property = fc.asyncProperty(
    textOf('a', 'b', 'é', '😀'),
    cuts,
    fc.integer({ min: 16, max: 99 }),
    async (output, at, limit) => {
      const { text, dropped } = await headAndTail(pieces(output, at), limit);
      const [head, tail = ''] = text.split(`\n[${dropped} bytes left out]\n`);
      expect([output.startsWith(head), output.endsWith(tail)]).toEqual([true, true]);
      expect(Buffer.byteLength(head + tail) + dropped).toBe(Buffer.byteLength(output));
      expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(limit);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a line too long for a frame comes in pieces', async () => {
  const lengths = [];
  const at = Array.from({ length: 5 }, (_, index) => index * 2 ** 19);
  for await (const line of linesOf(pieces(`${'x'.repeat(2 ** 21 + 5)}\nend`, at))) lengths.push(line.length);
  expect(lengths).toEqual([2 ** 20, 2 ** 20, 5, 3]);
});
