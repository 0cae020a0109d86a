import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi, sqlite } from './python.ts';
import { run } from './unpacked.ts';

const SETUP = `
import os
from trac.env import Environment
from trac.perm import PermissionSystem
env = Environment(os.path.abspath('jardin'), create=True, options=[
    ('project', 'name', 'Jardin'), ('trac', 'default_language', 'fr'), ('ticket', 'max_summary_size', '200'),
    ('ticket', 'max_description_size', '2000'), ('attachment', 'max_size', '4096'),
    ('ticket-custom', 'facturable', 'checkbox'), ('ticket-custom', 'facturable.label', 'Facturable'),
    ('ticket-custom', 'devis', 'text'), ('ticket-custom', 'devis.label', 'Devis')])
for action in ['TICKET_CREATE', 'TICKET_MODIFY', 'TICKET_EDIT_DESCRIPTION']:
    PermissionSystem(env).grant_permission('anonymous', action)
`;

/** Trac in French on loopback, with two fields of its own. Anyone may write tickets. */
export async function startTrac() {
  const { bin, version } = fromPyPi('trac');
  const { dir, port, env, app, seed, start } = await prepareServer('trac');
  const python = (code) => run([bin('python'), '-c', code], { cwd: dir, env });
  await seed([version, SETUP], () => python(SETUP));
  await start(
    [bin('tracd'), '--single-env', '--hostname', '127.0.0.1', '--port', `${port}`, 'jardin'],
    '/search',
  );
  return { ...app, python, files: join(dir, 'jardin/files'), sql: sqlite(join(dir, 'jardin/db/trac.db')) };
}
