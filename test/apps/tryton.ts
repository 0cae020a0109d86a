import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';
import { run, unpacked } from './unpacked.ts';

// Polish for the user, no set-up wizards, and codes that are typed, not counted.
const SETUP = `
from trytond.pool import Pool
from trytond.transaction import Transaction
pool = Pool('tryton')
pool.init()
with Transaction().start('tryton', 0):
    Lang, User, Item = (pool.get(name) for name in ['ir.lang', 'res.user', 'ir.module.config_wizard.item'])
    User.write(User.search([('login', '=', 'admin')]), {'language': Lang.search([('code', '=', 'pl')])[0].id})
    Item.write(Item.search([]), {'state': 'done'})
    Configuration = pool.get('party.configuration')
    Configuration.write([Configuration(1)], {'party_sequence': None})
`;

/** Tryton with its web client and its module for parties, in Polish, on loopback. */
export async function startTryton({ password = 'correct-Horse-battery-7' } = {}) {
  const { dir, port, env, app, seed, start, request } = await prepareServer('tryton');
  const { version, inside } = unpacked('tryton', dir);
  const user = 'admin';
  const settings = {
    TRYTOND_DATABASE__URI: 'sqlite://',
    TRYTOND_DATABASE__PATH: dir,
    TRYTOND_WEB__LISTEN: `127.0.0.1:${port}`,
    TRYTOND_WEB__ROOT: '/usr/share/tryton-sao/www',
    // The packages are read-only, and compiling them at each start is slow.
    PYTHONPYCACHEPREFIX: join(TOOLS, 'templates/tryton-bytecode'),
  };
  await seed([version, SETUP, password], async () => {
    const options = { env: { ...env, ...settings, TRYTONPASSFILE: join(dir, 'password') } };
    writeFileSync(join(dir, 'password'), password);
    writeFileSync(join(dir, 'tryton.sqlite'), '');
    const modules = ['--all', '-l', 'pl', '-u', 'party', '--activate-dependencies'];
    await run(
      inside('/usr/bin/trytond-admin', '-d', 'tryton', '--email', 'ada@example.com', ...modules),
      options,
    );
    await run(inside('/usr/bin/python3', '-c', SETUP), options);
  });
  await start(inside('/usr/bin/trytond', '-d', 'tryton'), '/', { env: settings });

  async function call(method, params, headers = {}) {
    const { result, error } = await request('POST', '/tryton/', headers, { id: 1, method, params });
    if (error) throw new Error(`tryton refused ${method}: ${JSON.stringify(error)}`);
    return result;
  }
  const session = await call('common.db.login', [user, { password }]);
  const authorization = `Session ${btoa([user, ...session].join(':'))}`;
  return {
    ...app,
    user,
    password,
    /** Calls a model's method, such as `party.party.search_read`. It sees inactive records too. */
    api: (method, ...params) =>
      call(`model.${method}`, [...params, { language: 'pl', active_test: false }], { authorization }),
  };
}
