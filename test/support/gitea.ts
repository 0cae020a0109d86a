import { execFile } from 'node:child_process';
import { chownSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { prepareServer } from './server-process.ts';
import { TOOLS } from './tools.ts';

const INSTALLED = join(TOOLS, 'gitea/bin/gitea');
const BINARY = process.env.CONIFER_TEST_GITEA ?? (existsSync(INSTALLED) ? INSTALLED : 'gitea');
const NOBODY = 65534;

const settings = (dir, port, rootUrl = `http://host.internal:${port}/`) => `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${rootUrl}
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
 * A real Gitea on loopback, with one administrator. Its binary is CONIFER_TEST_GITEA, the one that
 * `scripts/apps` installed, or `gitea` on PATH.
 * @example
 * const gitea = await startGitea();
 * const daemon = await startDaemon({ config: { network: { host_ports: [gitea.port] } } });
 * await gitea.api('POST', '/user/repos', { name: 'notes', auto_init: true });
 */
export async function startGitea({
  user = 'ada',
  password = 'correct-Horse-battery-7',
  rootUrl = undefined,
} = {}) {
  const { dir, port, env, app, seed, start, request } = await prepareServer('gitea');
  const config = join(dir, 'app.ini');
  // Gitea refuses to run as root.
  const ids = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const options = { ...ids, cwd: dir, env: { ...env, GITEA_WORK_DIR: dir } };
  const run = (...args) => promisify(execFile)(BINARY, ['--config', config, ...args], options);
  function configure() {
    writeFileSync(config, settings(dir, port, rootUrl));
    if (ids.uid)
      for (const path of ['', ...readdirSync(dir, { recursive: true })])
        chownSync(join(dir, path), NOBODY, NOBODY);
  }

  configure();
  const { stdout: version } = await run('--version').catch((cause) => {
    const advice =
      cause.code === 'EACCES' && ids.uid
        ? 'Gitea runs as the user nobody, who may not reach its binary. Move that out of closed folders.'
        : 'Gitea did not run. Install it with: scripts/apps --install gitea';
    throw new Error(advice, { cause });
  });
  await seed([version, user, password], async () => {
    await run('migrate');
    const account = ['--username', user, '--password', password, '--email', `${user}@example.com`];
    const created = await run('admin', 'user', 'create', ...account, '--admin', '--access-token');
    writeFileSync(join(dir, 'token'), /[\da-f]{40}/.exec(created.stdout)[0]);
  });
  configure();
  const token = readFileSync(join(dir, 'token'), 'utf8');

  await start([BINARY, '--config', config, 'web'], '/api/healthz', options);

  return {
    ...app,
    user,
    password,
    /** An API token of the user's. */
    token,
    /** Calls Gitea's API as the user. `path` follows /api/v1. */
    api: (method, path, body = undefined) =>
      request(method, `/api/v1${path}`, { authorization: `token ${token}` }, body),
  };
}
