import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RfbError, RfbReader } from '../../daemon/desktop/rfb-reader.ts';

const HELLO = Buffer.from('RFB 003.008\n\x01\x00', 'latin1');
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const readAll = (...chunks) => {
  const reader = new RfbReader();
  return chunks.flatMap((chunk) => [...reader.read(chunk)]);
};

test('messages are the same however the bytes are split', () => {
  const bytes = Buffer.concat([
    HELLO,
    hex('04 01 0000 0100 4f60  05 01 0010 0020  06 000000 00000002 68e9  03 01 0000 0000 0500 0320'),
  ]);
  const whole = readAll(bytes);
  expect(whole.slice(3)).toMatchObject([
    { type: 'key', down: true, keysym: 0x01004f60 },
    { type: 'pointer', buttons: 1, x: 16, y: 32 },
    { type: 'cut-text', text: 'hé' },
    { type: 'update-request', incremental: true },
  ]);
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      expect(readAll(...ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end)))).toEqual(whole);
    }),
    { seed: 1 },
  );
});

test('a client always shares the server, and can switch on no extension', () => {
  const [, , shared, encodings] = readAll(HELLO, hex('02 00 0004 00000007 c0a1e5ce fffffefe ffffffe6'));
  expect(shared.bytes).toEqual(hex('01'));
  expect(encodings.bytes).toEqual(hex('02 00 0002 00000007 ffffffe6'));
});

test('version 3.3 has no choice of security', () => {
  expect(readAll(Buffer.from('RFB 003.003\n\x00'), hex('05 00 0001 0002')).at(-1)).toMatchObject({
    x: 1,
    y: 2,
  });
});

test.each([
  ['another protocol', Buffer.from('GET / HTTP/1.1\r\n')],
  ['a file transfer', Buffer.concat([HELLO, hex('07')])],
  ['an endless text', Buffer.concat([HELLO, hex('06 000000 7fffffff')])],
])('%s is refused', (_name, bytes) => {
  expect(() => readAll(bytes)).toThrow(RfbError);
});
