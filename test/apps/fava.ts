import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi } from './python.ts';

const OPTIONS = `option "title" "Garten"
option "operating_currency" "EUR"
option "documents" "belege"
2020-01-01 custom "fava-option" "language" "de"
`;

/** Fava in German on loopback, over a ledger with these `entries`. It has no sign-in. */
export async function startFava({ entries = '' } = {}) {
  const { bin } = fromPyPi('fava');
  const { dir, port, app, start, request } = await prepareServer('fava');
  const files = join(dir, 'belege');
  mkdirSync(files);
  writeFileSync(join(dir, 'garten.beancount'), OPTIONS + entries);
  await start(
    [bin('fava'), '--host', '127.0.0.1', '--port', `${port}`, 'garten.beancount'],
    '/garten/api/changed',
  );
  /** Reads from the JSON API, once Fava has looked at its files. */
  async function api(path) {
    await request('GET', '/garten/api/changed');
    return (await request('GET', `/garten/api${path}`)).data;
  }
  return { ...app, files, api };
}
