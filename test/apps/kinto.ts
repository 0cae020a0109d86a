import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi } from './python.ts';

/** Kinto on loopback, which keeps its records in memory. Kinto Admin is at /v1/admin/. */
export async function startKinto({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const { bin } = fromPyPi('kinto');
  const { dir, port, app, start, request } = await prepareServer('kinto');
  const files = join(dir, 'files');
  mkdirSync(files);
  writeFileSync(
    join(dir, 'kinto.ini'),
    `[server:main]
use = egg:waitress#main
host = 127.0.0.1
port = ${port}

[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.admin kinto_attachment
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = ${randomUUID()}
kinto.experimental_collection_schema_validation = true
kinto.experimental_permissions_endpoint = true
kinto.attachment.base_path = ${files}
kinto.attachment.base_url = /files/
multiauth.policies = basicauth
`,
  );
  await start([bin('pserve'), 'kinto.ini'], '/v1/');
  const authorization = `Basic ${btoa(`${user}:${password}`)}`;
  /** Calls the REST API. `path` follows /v1. */
  const api = async (method, path, data = undefined) =>
    (await request(method, `/v1${path}`, { authorization }, data && { data })).data;
  return { ...app, user, password, files, api };
}
