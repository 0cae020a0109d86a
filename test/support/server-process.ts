import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { TOOLS } from './tools.ts';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A folder and a loopback port for an application, and then its process. */
export async function prepareServer(name) {
  const dir = mkdtempSync(join(tmpdir(), `conifer-${name}-`));
  const port = await freePort();
  const hostUrl = (path = '/') => `http://127.0.0.1:${port}${path}`;
  const env = { PATH: process.env.PATH, HOME: dir, LANG: 'C.UTF-8' };
  let stop = async () => {};

  const app = {
    port,
    /** The address inside a Computer. */
    url: (path = '/') => `http://host.internal:${port}${path}`,
    /** The address on the host. */
    hostUrl,
    async close() {
      await stop();
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };

  /** Fills the folder with a copy of what `make` once left there. `inputs` lists all that this depends on. */
  async function seed(inputs, make) {
    const key = createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 16);
    const template = join(TOOLS, 'templates', `${name}-${key}`);
    if (existsSync(template)) return cp(template, dir, { recursive: true });
    await make();
    const staged = `${template}.${port}`;
    await cp(dir, staged, { recursive: true });
    // Another run may have been first.
    await rename(staged, template).catch(() => rm(staged, { recursive: true }));
  }

  /** Resolves once `readyPath` answers. `signal` must end the server's children too. */
  async function start([program, ...args], readyPath, { signal = 'SIGKILL', ...options } = {}) {
    const child = spawn(program, args, {
      ...options,
      cwd: dir,
      env: { ...env, ...options.env },
      stdio: ['ignore', 'ignore', 'pipe'],
      detached: true,
    });
    let said = '';
    child.stderr.on('data', (data) => {
      said = (said + data).slice(-2000);
    });
    await once(child, 'spawn').catch(async (cause) => {
      await app.close();
      throw new Error(`${program} did not run. Install it with: scripts/apps --install ${name}`, { cause });
    });
    const exited = once(child, 'exit');
    const running = () => child.exitCode === null && child.signalCode === null;
    const end = () => running() && process.kill(-child.pid, signal);
    process.once('exit', end);
    stop = async () => {
      process.off('exit', end);
      end();
      await exited;
    };
    while (!(await fetch(hostUrl(readyPath)).catch(() => undefined))?.ok) {
      if (!running()) {
        await app.close();
        throw new Error(`${name} ended with status ${child.exitCode}:\n${said}`);
      }
      await delay(50);
    }
  }

  /** One call of the application's API, in JSON. */
  async function request(method, path, headers, body = undefined) {
    const response = await fetch(hostUrl(path), {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${name} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  return { dir, port, env, app, seed, start, request };
}
