import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MessageSplitter } from '../../daemon/browser/cdp/messages.ts';

test('messages come out whole however the pipe cuts them, and a long one as an error', () => {
  const limit = 300;
  const property = fc.property(fc.array(fc.nat(600)), fc.integer({ min: 1, max: 700 }), (sizes, step) => {
    const sent = sizes.map((size, id) => ({ id, result: 'é'.repeat(size), sessionId: 'AB'.repeat(16) }));
    const bytes = Buffer.from(sent.map((message) => `${JSON.stringify(message)}\0`).join(''));
    const received = [];
    const splitter = new MessageSplitter(limit, (message) => received.push(JSON.parse(message.toString())));
    for (let at = 0; at < bytes.length; at += step) splitter.push(bytes.subarray(at, at + step));
    const fits = (message) => Buffer.byteLength(JSON.stringify(message)) <= limit;
    const refused = ({ id, sessionId }) => ({ id, sessionId, error: expect.anything() });
    expect(received).toEqual(sent.map((message) => (fits(message) ? message : refused(message))));
  });
  fc.assert(property, { seed: 1 });
});
