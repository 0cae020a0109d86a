import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeHTML } from 'entities';
import { startWagtail } from '../apps/wagtail.ts';
import { ABSENT, at, button, check, click, fill, link, press, prose, REFUSED, table } from './calls.ts';
import { FILES, fileWith } from './products.ts';

const LONG = prose(1500, 'Geef de planten ’s ochtends water en zet ze daarna in de schaduw. ');
const TITLES = [
  'Tulpen planten',
  "Zoë's crème & co",
  'Dahlia',
  'Vijver',
  'Haag snoeien',
  'Haag',
  'Zaaien',
  'Zaaien',
  'Gazon',
  'Kas',
  'Compost',
];

export async function start(front) {
  const app = await startWagtail();
  await app.python(`from home.models import *
for n, title in enumerate(${JSON.stringify(TITLES)}):
  page = Artikel(title=title, slug=f"artikel-{n}", datum="2027-01-05", prijs=5, tekst="<p>Nog leeg</p>")
  HomePage.objects.get().add_child(instance=page).save_revision().publish()`);
  // The editor saves drafts by itself. A new page's is a record, and a live page's is not.
  const pages = async () =>
    (
      await app.sql(`SELECT id, live, title, datum AS date, prijs AS price, uitgelicht AS featured, tekst AS text
        FROM wagtailcore_page JOIN home_artikel ON id = page_ptr_id`)
    ).map((page) => ({
      ...page,
      featured: Boolean(page.featured),
      text: decodeHTML(page.text.replace(/<.*?>/g, '')),
    }));
  const documents = async () =>
    (await app.sql('SELECT id, title, file FROM wagtaildocs_document')).map((each) => ({
      ...each,
      file: fileWith(readFileSync(join(app.media, each.file))),
    }));
  const TEXT = '.public-DraftEditor-content';
  const columns = ['title', 'date', 'price', 'featured', 'text'];
  const files = Object.keys(FILES);
  const jobs = {
    create: {
      byHand: true,
      always: { live: '1' },
      path: '/admin/pages/3/',
      key: 'title',
      records: pages,
      calls: (values) => [
        click(at('a.w-header-button')),
        click(at('a', 'Artikel')),
        fill(at('#id_title'), values.title),
        fill(at('#id_datum'), values.date),
        // The calendar lies over the next field.
        press('Tab'),
        fill(at('#id_prijs'), values.price),
        check(at('#id_uitgelicht'), values.featured === 'true'),
        fill(at(TEXT), values.text),
        click(at('.w-dropdown-button .w-dropdown__toggle')),
        click(at('[name=action-publish]')),
      ],
      ...table(
        columns,
        ['the example', 'Tomaten kweken', '2027-04-25', '12.5', 'true', 'Twee keer per week dieven.'],
        [
          'accents and apostrophes',
          `Renée's "naïeve" tuin & zo`,
          '2027-05-01',
          '31',
          'true',
          "Één <M>, 's zomers 50%",
        ],
        ['a long text', 'Pompoenen', '2028-02-29', '44', 'true', LONG],
        ['a price that is refused', 'Harken', '2027-06-07', '1.234', 'true', 'Te precies.', REFUSED],
        ['19.90, false', 'Bollen', '2027-10-11', '19.90', 'false', 'Terug in het voorjaar.'],
        ["begins another's title, false as a text", 'Vij', '2026-12-31', '8', 'true', 'false'],
        ["another's title as the text", 'Moestuin', '2027-03-04', '3', 'false', 'Dahlia'],
        ['a title that is taken', 'Kas', '2027-07-08', '9', 'true', 'Een tweede kas.'],
        [
          'a title that is cut',
          prose(300, 'Een titel zonder einde. '),
          '2027-08-09',
          '27',
          'false',
          'Te lang.',
          REFUSED,
        ],
        ['a blank cell', 'Radijs', '2027-09-10', '4', 'true', ''],
      ),
    },
    change: {
      drafts: true,
      path: '/admin/pages/3/',
      key: 'title',
      changes: true,
      records: pages,
      calls: (values) => [
        link(values.title),
        fill({ selector: '#id_prijs' }, values.price),
        check({ selector: '#id_uitgelicht' }, values.featured === 'true'),
        fill({ selector: TEXT }, values.text),
        fill({ selector: '#id_datum' }, values.date),
        button('Meer acties'),
        button('Publiceren'),
      ],
      ...table(
        columns,
        ['the example', 'Tulpen planten', '2027-04-25', '12.5', 'true', 'In oktober de grond in.'],
        ['accents and apostrophes', TITLES[1], '2027-05-01', '31', 'true', `Één <M>, "'s zomers" & 50%`],
        ['a long text', 'Dahlia', '2028-02-29', '44', 'true', LONG],
        ['a price that is refused', 'Gazon', '2027-06-07', '1.234', 'true', 'Te precies.', REFUSED],
        ['19.90, false', 'Vijver', '2027-10-11', '19.90', 'false', 'Terug in het voorjaar.'],
        ["begins another's title", 'Haag', '2026-12-31', '8', 'true', 'false'],
        ['only in another column', 'Artikel', '2027-03-04', '3', 'true', 'Dit is een type.', ABSENT],
        ['a title that two pages have', 'Zaaien', '2027-07-08', '6', 'true', 'Welke?', REFUSED],
        ['a duplicate of row 5', 'Haag', '2026-12-31', '8', 'true', 'false'],
        ['a blank cell', 'Compost', '2027-09-10', '4', 'true', ''],
      ),
    },
    attach: {
      path: '/admin/documents/multiple/add/',
      key: 'title',
      files: FILES,
      records: documents,
      calls: (values) => [
        ['upload', { selector: '#fileupload', paths: [values.file] }],
        fill('Titel', values.title),
        button('Bijwerken'),
      ],
      ...table(
        ['title', 'file'],
        ['the example', 'Handleiding riek', files[0]],
        ['accents and apostrophes', `Zoë's "recept" & zo`, files[1]],
        ['a long name', prose(200, 'Een lange titel. '), files[2]],
        ['a file that is refused', 'Installatie', files[8], REFUSED],
        ['19.90', '19.90', files[3]],
        ['false', 'false', files[4]],
        ["begins another's title", 'Handleiding', files[5]],
        ['a duplicate of row 6', 'Handleiding', files[5]],
        ['a blank cell', '', files[9], { stored: { title: 'tray' } }],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/admin/') }],
    fill({ selector: '#id_username' }, app.user),
    fill({ selector: '#id_password' }, app.password, { submit: true }),
    ['wait', { text: 'Documenten' }],
  ];
  return { app, signIn, jobs };
}
