import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

const MAIN = join(TOOLS, 'node-red/node_modules/node-red/red.js');

/** Node-RED on loopback, with one user. The password is random, since whoever has it can run programs. */
export async function startNodeRed({ user = 'ada', password = randomUUID() } = {}) {
  if (!existsSync(MAIN)) throw new Error('Node-RED is missing. Run scripts/apps --install node-red.');
  const { dir, port, app, start, request } = await prepareServer('node-red');
  const hash = createRequire(MAIN)('bcryptjs').hashSync(password, 4);
  const settings = {
    uiHost: '127.0.0.1',
    uiPort: port,
    flowFile: 'flows.json',
    adminAuth: { type: 'credentials', users: [{ username: user, password: hash, permissions: '*' }] },
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { palette: { allowInstall: false }, modules: { allowInstall: false } },
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  writeFileSync(join(dir, 'settings.js'), `module.exports = ${JSON.stringify(settings)};`);
  await start([process.execPath, MAIN, '--userDir', dir, '--no-telemetry'], '/auth/login');

  const grant = { client_id: 'node-red-admin', grant_type: 'password', scope: '*', username: user, password };
  const { access_token: token } = await request('POST', '/auth/token', {}, grant);
  /** Calls the admin API. `GET /flows` gives what is deployed. */
  const api = (method, path, body = undefined) =>
    request(method, path, { authorization: `Bearer ${token}` }, body);
  return { ...app, user, password, token, api };
}
