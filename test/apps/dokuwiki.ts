import { createHash } from 'node:crypto';
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { run, unpacked } from './unpacked.ts';

const HOME = '/usr/share/dokuwiki';

/** DokuWiki in Turkish on loopback, with one administrator. It refuses a text with the word "kumarhane". */
export async function startDokuWiki({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const { dir, port, env, app, start } = await prepareServer('dokuwiki');
  const { root, inside, put } = unpacked('dokuwiki', dir);
  const data = join(dir, 'data');
  cpSync(join(root, 'var/lib/dokuwiki/data'), data, { recursive: true });
  const settings = {
    title: 'Bahçe',
    lang: 'tr',
    savedir: data,
    useacl: 1,
    superuser: user,
    updatecheck: 0,
    dnslookups: 0,
  };
  const lines = Object.entries(settings).map(([key, value]) => `$conf['${key}'] = ${JSON.stringify(value)};`);
  const hash = createHash('sha1').update(password).digest('hex');
  put('etc/dokuwiki/local.php', `<?php\n${lines.join('\n')}\n`);
  put('etc/dokuwiki/users.auth.php', `${user}:${hash}:Ada:${user}@example.com:admin,user\n`);
  put('etc/dokuwiki/acl.auth.php', '* @ALL 1\n* @user 8\n');
  put('etc/dokuwiki/wordblock.local.conf', 'kumarhane\n');
  const php = ['php', '-d', 'opcache.enable_cli=1', '-d', `session.save_path=${join(data, 'tmp')}`];
  await start(inside(...php, '-S', `127.0.0.1:${port}`, '-t', HOME), '/doku.php', {
    env: { PHP_CLI_SERVER_WORKERS: '4' },
  });

  function read(page) {
    const log = join(data, 'meta', `${page}.changes`);
    const changes = existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : [];
    const [, , type, , , summary = ''] = changes.at(-1)?.split('\t') ?? [];
    const text = readFileSync(join(data, 'pages', `${page}.txt`), 'utf8');
    return { page, text, summary, minor: type === 'e' };
  }
  return {
    ...app,
    user,
    password,
    /** The pages outside namespaces, each with its newest revision. */
    pages: () =>
      readdirSync(join(data, 'pages'))
        .filter((file) => file.endsWith('.txt'))
        .map((file) => read(file.slice(0, -4))),
    /** Adds pages, given as `{ name: text }`, and indexes them for the search. */
    async write(pages) {
      const time = Math.floor(Date.now() / 1000) - 86_400;
      for (const [page, text] of Object.entries(pages)) {
        const file = join(data, 'pages', `${page}.txt`);
        writeFileSync(file, text);
        utimesSync(file, time, time);
        const change = [time, '127.0.0.1', 'C', page, user, 'oluşturuldu', '', text.length];
        appendFileSync(join(data, 'meta', `${page}.changes`), `${change.join('\t')}\n`);
      }
      await run(inside('php', `${HOME}/bin/indexer.php`, '--quiet'), { env });
    },
  };
}
