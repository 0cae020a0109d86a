// Reverse proxies before the daemon, each with the lines that docs/operations.md gives for it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { makeCertificates } from '../support/certificates.ts';

const docs = readFileSync(join(import.meta.dirname, '../../docs/operations.md'), 'utf8');
const blockWith = (words) => docs.split(/```\w*\n/).find((block) => block.includes(words));

const PROXIES = {
  caddy: (dir, port) => ({
    config: `{\n admin off\n auto_https off\n default_bind 127.0.0.1\n}\n${blockWith(
      'reverse_proxy 127',
    ).replace('conifer.example.com {', `https://localhost:${port} {\n tls ${dir}/cert ${dir}/key`)}`,
    argv: ['run', '--adapter', 'caddyfile', '--config', `${dir}/config`],
  }),
  nginx: (dir, port) => ({
    config: `daemon off; master_process off; pid ${dir}/pid; events {} http {
      ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${dir};`).join(' ')}
      access_log off;
      server { listen 127.0.0.1:${port} ssl; ssl_certificate ${dir}/cert; ssl_certificate_key ${dir}/key;
      ${blockWith('proxy_pass')} } }`,
    argv: ['-e', 'stderr', '-c', `${dir}/config`],
  }),
};

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Serves `upstream`, a daemon's address, at https://localhost:PORT. */
export async function startTlsProxy(name, port, upstream) {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const { config, argv } = PROXIES[name](dir, port);
  const files = {
    ...makeCertificates('localhost'),
    config: config.replace('127.0.0.1:7420', new URL(upstream).host),
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(dir, file), text);
  const child = spawn(name, argv, {
    env: { HOME: dir, PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const answers = () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect')
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  };
  await vi.waitUntil(answers, { timeout: 30_000 });
  return {
    async close() {
      child.kill('SIGKILL');
      await exited;
      rmSync(dir, { recursive: true });
    },
  };
}
