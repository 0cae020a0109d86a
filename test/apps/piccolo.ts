import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi, sqlite } from './python.ts';

/** Piccolo Admin on loopback, over a shop's products. */
export async function startPiccolo({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const python = fromPyPi('piccolo').bin('python');
  const { dir, port, app, start } = await prepareServer('piccolo');
  await start([python, join(import.meta.dirname, 'piccolo-site/shop.py'), `${port}`, user, password], '/');
  return { ...app, user, password, sql: sqlite(join(dir, 'data.sqlite')) };
}
