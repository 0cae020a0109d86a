import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { startSite } from '../support/site.ts';
import { bundle } from './bundle.ts';
import { seed, UNIQUE } from './data.ts';

const PAGES = join(import.meta.dirname, 'pages');

const html = (name) => `<!doctype html><html lang="en"><title>${name}</title>
  <link rel="icon" href="data:,"><link rel="stylesheet" href="/widgets/${name}.css">
  <body style="font-family: sans-serif"><main id="app"></main>
  <script type="module" src="/widgets/${name}.js"></script>`;

/**
 * Adds small applications on real widget libraries to a site, each at /widgets/NAME, with the API that they save to.
 * To add one, put NAME.js or NAME.jsx in pages/. It may import client.js and what packages/package.json lists.
 * @example
 * const widgets = addWidgets(stage.site);
 * await stage.session.page.navigate(widgets.url('antd'));
 * await expect.poll(() => widgets.data.invoices.at(-1)).toMatchObject({ terms: 'Net 30' });
 */
export function addWidgets(site) {
  const names = readdirSync(PAGES).map((file) => addPage(site, file));
  const widgets = {
    names,
    /** What the applications have saved, by collection. */
    data: seed(),
    url: (name) => site.url(`/widgets/${name}`),
    hostUrl: (name) => site.hostUrl(`/widgets/${name}`),
    reset() {
      widgets.data = seed();
    },
  };

  /** GET lists a collection and POST adds to it. PATCH and DELETE take the record's id as a last segment. */
  function serve(collection, id = undefined) {
    site.pages[id ? `/api/${collection}/${id}` : `/api/${collection}`] = ({ method, body }, response) => {
      const reply = (status, json) =>
        void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
      const records = widgets.data[collection];
      const record = records.find((each) => each.id === id);
      if (id && !record) return reply(404, { error: 'No such record' });
      if (method === 'GET') return reply(200, record ?? records);
      if (method === 'DELETE' && record) return reply(200, records.splice(records.indexOf(record), 1)[0]);

      const fields = JSON.parse(body);
      const key = UNIQUE[collection];
      if (key && records.some((each) => each !== record && each[key] === fields[key]))
        return reply(409, { error: `Duplicate ${key}` });
      if (record) return reply(200, Object.assign(record, fields));
      const added = { ...fields, id: (records.at(-1)?.id ?? 0) + 1 };
      records.push(added);
      serve(collection, added.id);
      return reply(201, added);
    };
  }
  for (const [collection, records] of Object.entries(widgets.data))
    for (const id of [undefined, ...records.map((record) => record.id)]) serve(collection, id);
  return widgets;
}

function addPage(site, file) {
  const { name } = parse(file);
  let folder;
  site.pages[`/widgets/${name}`] = async (_request, response) => {
    try {
      folder ??= await bundle(join(PAGES, file));
      return html(name);
    } catch (error) {
      response.writeHead(500, { 'content-type': 'text/plain' }).end(error.message);
    }
  };
  for (const [extension, type] of Object.entries({ js: 'text/javascript', css: 'text/css' }))
    site.pages[`/widgets/${name}.${extension}`] = (_request, response) => {
      const path = `${folder}/main.${extension}`;
      response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'max-age=3600' });
      response.end(existsSync(path) ? readFileSync(path) : '');
    };
  return name;
}

/** The same on a site of its own. */
export async function startWidgets() {
  const site = await startSite();
  return Object.assign(addWidgets(site), { site, port: site.port, close: site.close });
}
