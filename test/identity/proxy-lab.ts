// A site with a private CA, and the proxies that alone can reach it. All listen on loopback.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { makeCertificates } from '../support/certificates.ts';
import { startSite } from '../support/site.ts';

export const HOST = 'intranet.test';
export const PROXY_PASSWORD = 'pr0xy-pass_word';

const listen = async (server) =>
  (await once(server.listen(0, '127.0.0.1'), 'listening')) && server.address().port;
const couple = (a, b) =>
  a
    .on('error', () => {})
    .pipe(b.on('error', () => {}))
    .pipe(a);

export async function startProxyLab() {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const { ca, ...identity } = makeCertificates(HOST, 'host.internal');
  writeFileSync(join(dir, 'ca.pem'), ca);

  const site = await startSite({ '/': '<title>Intranet</title>inside' });
  const tls = createHttpsServer(identity, (...call) => site.server.emit('request', ...call));
  const tlsPort = await listen(tls);
  const portFor = (asked) => (Number(asked) === 443 ? tlsPort : site.port);
  // No resolver knows the site's name, so tinyproxy hands it on to the site's own server.
  site.server.on('connect', (request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    couple(socket, connect(portFor(request.url.split(':')[1]), '127.0.0.1'));
  });

  /** SOCKS 5 with a password (RFC 1928 and 1929), for names only. */
  const socks = createServer(async (socket) => {
    const next = async () => (await once(socket, 'data'))[0];
    await next();
    socket.write(Buffer.of(5, 2));
    const accepted = (await next()).toString().endsWith(PROXY_PASSWORD);
    socket.write(Buffer.of(1, accepted ? 0 : 1));
    const request = accepted && (await next());
    if (!request || request.subarray(5, -2).toString() !== HOST) return socket.destroy();
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    couple(socket, connect(portFor(request.readUInt16BE(request.length - 2)), '127.0.0.1'));
  });

  const spare = createServer();
  const proxyPort = await listen(spare);
  await once(spare.close(), 'close');
  const settings = [
    `Port ${proxyPort}`,
    'Listen 127.0.0.1',
    `BasicAuth ada ${PROXY_PASSWORD}`,
    `Upstream http 127.0.0.1:${site.port}`,
  ];
  writeFileSync(join(dir, 'tinyproxy.conf'), `${settings.join('\n')}\n`);
  let tinyproxy;
  const lab = {
    site,
    tlsPort,
    proxyPort,
    socksPort: await listen(socks),
    caFile: join(dir, 'ca.pem'),
    async startProxy() {
      tinyproxy = spawn('tinyproxy', ['-d', '-c', join(dir, 'tinyproxy.conf')], { stdio: 'ignore' });
      await vi.waitFor(() => once(connect(proxyPort, '127.0.0.1').end().resume(), 'close'), {
        timeout: 30_000,
      });
    },
    async stopProxy() {
      if (tinyproxy.kill('SIGKILL')) await once(tinyproxy, 'exit');
    },
    async close() {
      await lab.stopProxy();
      for (const server of [site, tls, socks]) server.close();
      rmSync(dir, { recursive: true });
    },
  };
  await lab.startProxy();
  return lab;
}
