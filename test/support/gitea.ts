import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';

const BINARY = process.env.CONIFER_TEST_GITEA ?? 'gitea';
const NOBODY = 65534;

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const settings = (dir, port) => `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://host.internal:${port}/
LOCAL_ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/**
 * A real Gitea on loopback, with one administrator. Its binary is CONIFER_TEST_GITEA, or `gitea` on PATH.
 * @example
 * const gitea = await startGitea();
 * const daemon = await startDaemon({ config: { network: { host_ports: [gitea.port] } } });
 * await gitea.api('POST', '/user/repos', { name: 'notes', auto_init: true });
 */
export async function startGitea({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-gitea-'));
  const port = await freePort();
  const config = join(dir, 'app.ini');
  writeFileSync(config, settings(dir, port));
  // Gitea refuses to run as root.
  const ids = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (ids.uid) for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
  const options = { ...ids, cwd: dir, env: { PATH: process.env.PATH, HOME: dir, GITEA_WORK_DIR: dir } };
  const run = (...args) => promisify(execFile)(BINARY, ['--config', config, ...args], options);

  await run('migrate').catch((cause) => {
    const advice = 'Gitea did not run. Put gitea on PATH, or set CONIFER_TEST_GITEA to its binary.';
    throw new Error(advice, { cause });
  });
  const account = ['--username', user, '--password', password, '--email', `${user}@example.com`];
  const created = await run('admin', 'user', 'create', ...account, '--admin', '--access-token');
  const [token] = /[\da-f]{40}/.exec(created.stdout);

  const server = spawn(BINARY, ['--config', config, 'web'], { ...options, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const hostUrl = (path = '/') => `http://127.0.0.1:${port}${path}`;
  while (!(await fetch(hostUrl('/api/healthz')).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea ended with status ${server.exitCode}.`);
    await delay(50);
  }

  return {
    port,
    user,
    password,
    /** An API token of the user's. */
    token,
    /** The address inside a Computer. */
    url: (path = '/') => `http://host.internal:${port}${path}`,
    /** The address on the host. */
    hostUrl,
    /** Calls Gitea's API as the user. `path` follows /api/v1. */
    async api(method, path, body = undefined) {
      const headers = { authorization: `token ${token}`, 'content-type': 'application/json' };
      const response = await fetch(hostUrl(`/api/v1${path}`), {
        method,
        headers,
        body: JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`Gitea answered ${response.status}: ${text}`);
      return text ? JSON.parse(text) : undefined;
    },
    async close() {
      server.kill('SIGKILL');
      await exited;
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
