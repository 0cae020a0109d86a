import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

const MAIN = join(TOOLS, 'tiddlywiki/node_modules/tiddlywiki/tiddlywiki.js');

/** TiddlyWiki's server in German on loopback. It has no sign-in. */
export async function startTiddlyWiki() {
  if (!existsSync(MAIN)) throw new Error('TiddlyWiki is missing. Run scripts/apps --install tiddlywiki.');
  const { dir, port, app, start, request } = await prepareServer('tiddlywiki');
  const info = {
    plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'],
    themes: ['tiddlywiki/vanilla', 'tiddlywiki/snowwhite'],
    languages: ['de-DE'],
  };
  writeFileSync(join(dir, 'tiddlywiki.info'), JSON.stringify(info));
  await start([process.execPath, MAIN, dir, '--listen', 'host=127.0.0.1', `port=${port}`], '/status');
  const api = (method, title, body = undefined) =>
    request(method, `/recipes/default/tiddlers${title}`, { 'x-requested-with': 'TiddlyWiki' }, body);
  const named = (title) => `/${encodeURIComponent(title)}`;
  const put = (tiddler) => api('PUT', named(tiddler.title), tiddler);
  await put({ title: '$:/language', text: '$:/languages/de-DE' });
  const tiddlers = async () =>
    Promise.all((await api('GET', '.json')).map(({ title }) => api('GET', named(title))));
  return { ...app, put, tiddlers };
}
