import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

const BINARY = join(TOOLS, 'pocketbase/pocketbase');

/** PocketBase on loopback, with one superuser. Its dashboard is at /_/. It is built without the updater. */
export async function startPocketBase({
  user = 'ada@example.com',
  password = 'correct-Horse-battery-7',
} = {}) {
  if (!existsSync(BINARY)) throw new Error('PocketBase is missing. Run scripts/apps --install pocketbase.');
  const { dir, port, env, app, seed, start, request } = await prepareServer('pocketbase');
  await seed([statSync(BINARY).mtimeMs, user, password], () =>
    promisify(execFile)(BINARY, ['superuser', 'create', user, password, '--dir', dir], { env }),
  );
  await start([BINARY, 'serve', '--dir', dir, '--http', `127.0.0.1:${port}`], '/api/health');

  const signIn = '/api/collections/_superusers/auth-with-password';
  const { token } = await request('POST', signIn, {}, { identity: user, password });
  /** Calls the API as the superuser. `path` follows /api. */
  const api = (method, path, body = undefined) =>
    request(method, `/api${path}`, { authorization: token }, body);
  return { ...app, user, password, token, api };
}
