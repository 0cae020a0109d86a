import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { run, unpacked } from './unpacked.ts';

const HOME = '/usr/share/redmine';

const SETUP = `
ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('ja')
Setting.default_language = 'ja'
Setting.rest_api_enabled = '1'
Setting.notified_events = []
admin = User.find_by_login('admin')
admin.password = ENV['PASSWORD']
admin.update!(must_change_passwd: false, language: 'ja')
`;

/** Redmine in Japanese on loopback, with its default trackers and states. Sign in at /login. */
export async function startRedmine({ password = 'correct-Horse-battery-7' } = {}) {
  const { dir, port, env, app, seed, start, request } = await prepareServer('redmine');
  const { version, inside, put } = unpacked('redmine', dir);
  const user = 'admin';
  const settings = { RAILS_ENV: 'production', SECRET_KEY_BASE: password, RAILS_SERVE_STATIC_FILES: '1' };
  // Debian's Redmine writes below /var/lib/redmine.
  const state = join(dir, 'state');
  const script = `mount --bind "$0" /var/lib/redmine; cd ${HOME}; exec "$@"`;
  const ruby = (...args) => inside('sh', '-ec', script, state, 'ruby3.1', ...args);

  await seed([version, SETUP, password], async () => {
    const database = `production: { adapter: sqlite3, database: /var/lib/redmine/redmine.sqlite, timeout: 10000 }\n`;
    put('etc/redmine/default/database.yml', database);
    put(`${HOME}/Gemfile.local`, "gem 'webrick'\n");
    for (const folder of ['config', 'log', 'tmp', 'files'])
      mkdirSync(join(state, 'default', folder), { recursive: true });
    writeFileSync(join(state, 'default/config/database.yml'), database);
    const options = { env: { ...env, ...settings, PASSWORD: password } };
    await run(ruby('/usr/bin/bundle', 'install', '--local'), options);
    await run(ruby('bin/rails', 'runner', SETUP), options);
  });
  const listen = ['-E', 'production', '-s', 'webrick', '-o', '127.0.0.1', '-p', `${port}`];
  await start(ruby('/usr/bin/rackup', ...listen), '/login', { env: settings });

  const authorization = `Basic ${btoa(`${user}:${password}`)}`;
  /** Calls the REST API, as in `api('GET', '/issues.json')`. */
  const api = (method, path, body = undefined) => request(method, path, { authorization }, body);
  return { ...app, user, password, api, database: join(state, 'redmine.sqlite') };
}
