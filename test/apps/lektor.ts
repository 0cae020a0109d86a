import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi } from './python.ts';

const TITLE = '[fields.title]\nlabel = Titolo\ntype = string\n';
const SITE = {
  'vivaio.lektorproject': '[project]\nname = Vivaio\n',
  'content/contents.lr': '_model: catalogo\n---\ntitle: Catalogo\n',
  'models/catalogo.ini': `[model]\nlabel = {{ this.title }}\n[children]\nmodel = pianta\norder_by = title\n${TITLE}`,
  'models/avviso.ini': `[model]\nlabel = {{ this.title }}\n[attachments]\nenabled = no\n${TITLE}`,
  'models/pianta.ini': `[model]\nlabel = {{ this.title }}\n${TITLE}
[fields.price]\nlabel = Prezzo\ntype = float
[fields.section]\nlabel = Reparto\ntype = select\nchoices = Frutteto, Orto urbano, Orto, Serra, Novità d'estate
[fields.available]\nlabel = Disponibile\ntype = boolean\ncheckbox_label = In vendita
[fields.body]\nlabel = Descrizione\ntype = markdown\n`,
  'templates/catalogo.html': '<h1>{{ this.title }}</h1>',
  'templates/avviso.html': '<h1>{{ this.title }}</h1>',
  'templates/pianta.html':
    '<h1>{{ this.title }}</h1><p>{{ this.section }}, {{ this.price }}</p>{{ this.body }}',
};

/** Lektor in Italian on loopback, over a nursery's catalogue with these `pages`. Its editor is at /admin/. */
export async function startLektor({ pages = {} } = {}) {
  const { bin } = fromPyPi('lektor');
  const { dir, port, app, start, request } = await prepareServer('lektor');
  const contents = Object.entries(pages).map(([id, fields]) => [
    `content/${id}/contents.lr`,
    Object.entries(fields)
      .map(([name, value]) => `${name}: ${value}\n`)
      .join('---\n'),
  ]);
  for (const [path, text] of [...Object.entries(SITE), ...contents]) {
    mkdirSync(dirname(join(dir, 'site', path)), { recursive: true });
    writeFileSync(join(dir, 'site', path), text);
  }
  const server = `--project site --language it server --host 127.0.0.1 --port ${port}`;
  await start([bin('lektor'), ...server.split(' ')], '/admin/api/ping');
  /** Reads from the editor's API. */
  const api = (path) => request('GET', `/admin/api${path}`);
  return { ...app, api, files: join(dir, 'site/content') };
}
