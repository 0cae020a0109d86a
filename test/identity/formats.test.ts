import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Upstream } from '../../daemon/runtime/proxy/upstream.ts';
import { parseSeed } from '../../daemon/vault/totp.ts';

const SEED = 'JBSWY3DPEHPK3PXP';

test.each([
  `otpauth://totp/?secret=${SEED}&digits=8`,
  `otpauth://totp?digits=8&issuer=&secret=${SEED}`,
  'otpauth://totp/100% Ada?secret=jbsw%20y3dp+ehpk-3pxp&digits=8&image=https://x.example/a.png?b=c',
])('%s gives the codes of its seed', (address) => {
  const timestamp = 1_600_000_000_000;
  const plain = parseSeed(`otpauth://totp/Ada?secret=${SEED}&digits=8`);
  expect(parseSeed(address).generate({ timestamp })).toBe(plain.generate({ timestamp }));
});

test("any success of a proxy's CONNECT opens the tunnel", async () => {
  const proxy = createServer((socket) =>
    socket.once('data', () => socket.end('HTTP/1.1 204 OK\r\n\r\nthrough')),
  );
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const upstream = new Upstream(`http://127.0.0.1:${proxy.address().port}`);
  expect(await text(await upstream.tunnel('site.example', 443))).toBe('through');
});
