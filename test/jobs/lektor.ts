import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startLektor } from '../apps/lektor.ts';
import { ABSENT, at, button, check, click, fill, link, prose, REFUSED, see, select, table } from './calls.ts';
import { FILES, fileWith } from './products.ts';

const LONG = `${prose(1500, "Va annaffiata all'alba, perché teme il caldo. ")}\n\nUn secondo paragrafo.`;
const SUMMER = "Novità d'estate";
const TITLES = [
  'Basilico',
  "Caffè d'Arabia & tè",
  'Lavanda',
  'Offerta 19.90',
  'Rosa canina',
  'Rosa',
  'Menta',
  'Menta',
  'Salvia',
  'Timo',
];
const [FIRST, ACCENTS, LONG_NAME, PRICE, FALSE, , OTHER, TWIN, , LAST] = Object.keys(FILES);

export async function start() {
  const plant = { price: '5.00', section: 'Serra', available: 'no', body: 'Da rivedere' };
  const pages = Object.fromEntries(
    TITLES.map((title, n) => [n ? `pianta-${n}` : 'basilico', { title, ...plant }]),
  );
  const app = await startLektor({ pages: { ...pages, orari: { _model: 'avviso', title: 'Orari' } } });
  async function record(id) {
    const { data } = await app.api(`/rawrecord?path=/${encodeURIComponent(id)}`);
    const attached = readdirSync(join(app.files, id)).filter((name) => !name.endsWith('.lr'));
    const file = `${[...new Set(attached.map((name) => fileWith(readFileSync(join(app.files, id, name)))))]}`;
    const { title, price, section, available, body } = data;
    return { id, title, price, section, available: available === 'yes', body: body?.trim(), file };
  }
  const records = () =>
    Promise.all(
      readdirSync(app.files)
        .filter((name) => name !== 'contents.lr')
        .map(record),
    );
  const path = '/admin/edit?path=/';
  const columns = ['title', 'price', 'section', 'available', 'body'];
  const jobs = {
    create: {
      path,
      key: 'title',
      records,
      calls: (values) => [
        link('Aggiungi pagina'),
        see('Aggiungi sottopagina'),
        fill('Titolo', values.title),
        button('Aggiungi sottopagina'),
        fill('Prezzo', values.price),
        select('Reparto', values.section),
        check('In vendita', values.available === 'true'),
        fill('Descrizione', values.body),
        button('Salva modifiche'),
      ],
      ...table(
        columns,
        ['the example', 'Limone nano', '24.50', 'Frutteto', 'true', 'Fiorisce due volte'],
        [
          'accents and apostrophes',
          `L'erba "più" verde & co`,
          '31.00',
          SUMMER,
          'true',
          "Taglia <M>, l'età al 50%",
        ],
        ['a long text', 'Glicine', '44.00', 'Serra', 'true', LONG],
        ['a title that is taken', 'Basilico', '17.00', 'Orto', 'true', 'Un altro', REFUSED],
        ['19.90, false', 'Tulipano', '19.90', 'Serra', 'false', 'Torna a marzo'],
        ["begins another's title and choice", 'Lava', '8.00', 'Orto', 'true', 'false'],
        ['a choice only in another column', 'Edera', '3.00', 'Salvia', 'true', 'Rampicante', ABSENT],
        ['a duplicate of row 5', 'Lava', '8.00', 'Orto', 'true', 'false', REFUSED],
        ['a price that is refused', 'Ortensia', '12,50', 'Serra', 'true', 'Blu', REFUSED],
        ['a blank cell', 'Origano', '4.00', 'Orto urbano', 'true', ''],
      ),
    },
    change: {
      byHand: true,
      path,
      key: 'title',
      changes: true,
      records,
      calls: (values) => [
        click(at('button[title="Trova i file"]')),
        fill(at('[placeholder^=Inserisci]'), values.title),
        click(at('.search-results strong', values.title)),
        fill(at('.field-row:nth-of-type(2) input'), values.price),
        select(at('.field select'), values.section),
        check(at('.field [type=checkbox]'), values.available === 'true'),
        fill(at('.field textarea'), values.body),
        click(at('.actions [type=submit]')),
      ],
      ...table(
        columns,
        ['the example', 'Basilico', '12.75', 'Frutteto', 'true', 'Contato a maggio'],
        ['accents and apostrophes', TITLES[1], '31.00', SUMMER, 'true', `Taglia <M>, "l'età" & 50%`],
        ['a long text', 'Lavanda', '44.00', 'Frutteto', 'true', LONG],
        ['a price that is refused', 'Salvia', 'gratis', 'Orto', 'true', 'In regalo', REFUSED],
        ['19.90, false, the choice that it has', 'Offerta 19.90', '19.90', 'Serra', 'false', 'Torna a marzo'],
        ["begins another's title and choice", 'Rosa', '8.00', 'Orto', 'true', 'false'],
        ['only in another column', 'Serra', '3.00', 'Orto', 'true', 'Un reparto', ABSENT],
        ['a title that two pages have', 'Menta', '6.00', 'Orto', 'true', 'Quale?', REFUSED],
        ['a duplicate of row 5', 'Rosa', '8.00', 'Orto', 'true', 'false'],
        ['a blank cell', 'Timo', '4.00', 'Orto urbano', 'true', ''],
      ),
    },
    attach: {
      path,
      key: 'title',
      changes: true,
      files: FILES,
      records,
      calls: (values) => [
        link(values.title),
        link('Aggiungi allegato'),
        ['upload', { role: 'button', name: 'Carica', paths: [values.file] }],
      ],
      ...table(
        ['title', 'file'],
        ['the example', 'Basilico', FIRST],
        ['accents and apostrophes', TITLES[1], ACCENTS],
        ['a long name', 'Lavanda', LONG_NAME],
        ['a page that takes no files', 'Orari', LAST, REFUSED],
        ['19.90', 'Offerta 19.90', PRICE],
        ["begins another's title, false", 'Rosa', FALSE],
        ['only in another column', 'Serra', OTHER, ABSENT],
        ['a title that two pages have', 'Menta', TWIN, REFUSED],
        ['a duplicate of row 5', 'Rosa', FALSE],
      ),
    },
  };
  return { app, signIn: [], jobs };
}
