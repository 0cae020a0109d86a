import { startTiddlyWiki } from '../apps/tiddlywiki.ts';
import { ABSENT, at, button, click, fill, prose, REFUSED, table } from './calls.ts';

const LONG = `${prose(1500, 'Im Frühjahr zurückschneiden und regelmäßig gießen. ')}\n\nEin zweiter Absatz.`;
const TITLES = [
  'Tulpen',
  "Zoë's Kräuter & Gewürze",
  'Dahlien',
  'Preis 19.90',
  'Rosenkohl',
  'Rosen',
  'Lauch',
  'Mangold',
];

export async function start() {
  const app = await startTiddlyWiki();
  for (const title of TITLES) await app.put({ title, text: 'Steht neben dem Flieder.' });
  await app.put({ title: 'Beetplan', text: 'Noch leer.', tags: 'Gemüsebeet [[Im Schatten]]' });
  // The page saves a draft of whatever is being edited.
  const records = async () =>
    (await app.tiddlers())
      .filter(({ fields }) => !fields?.['draft.of'])
      .map(({ title, text, tags = '' }) => ({ id: title, title, text, tag: tags.replace(/\[\[|]]/g, '') }));
  const open = (title) => [
    fill({ selector: '.tc-search input' }, title),
    click({ line: `link ${JSON.stringify(title)}` }),
  ];
  const control = (title, name) =>
    click({ selector: `[data-tiddler-title="${title}"] [aria-label="${name}"]` });
  const DONE = 'Änderungen für diesen Tiddler bestätigen';
  const path = '/';
  const jobs = {
    create: {
      byHand: true,
      path,
      key: 'title',
      drafts: true,
      records,
      calls: (values) => [
        click(at('[aria-label="Neuer Tiddler"]')),
        fill(at('input.tc-titlebar'), values.title),
        fill(at('[placeholder="Neuer Tag"]'), values.tag, { submit: true }),
        fill(at('iframe.tc-edit-texteditor'), values.text),
        click(at(`[aria-label="${DONE}"]`)),
      ],
      ...table(
        ['title', 'tag', 'text'],
        ['the example', 'Tomaten', 'Gewächshaus', 'Zweimal pro Woche ausgeizen.'],
        ['accents and apostrophes', `Renée's "süße" Möhren & Co`, "Potager d'été", 'Größe <M>, 50% Rabatt'],
        ['a long text', 'Kürbis', 'Kompost', LONG],
        ['a title that is taken', 'Lauch', 'Winter', 'Den gibt es schon.', REFUSED],
        ['19.90, false', 'Saatgut', 'false', '19.90'],
        ["begins another's title and tag", 'Mango', 'Gemüse', 'Nur im Kübel.'],
        ["another's title as the tag", 'Zwiebeln', 'Dahlien', 'Im Herbst stecken.'],
        ['a duplicate of row 5', 'Mango', 'Gemüse', 'Nur im Kübel.', REFUSED],
        ['a tag that exists', 'Farn', 'Im Schatten', 'Feucht halten.'],
        ['a blank cell', 'Radieschen', '', 'Nach drei Wochen ernten.'],
      ),
    },
    change: {
      path,
      key: 'title',
      drafts: true,
      changes: true,
      records,
      calls: (values) => [
        ...open(values.title),
        control(values.title, 'Bearbeite diesen Tiddler'),
        fill('Neuer Tag', values.tag, { submit: true }),
        fill({ selector: 'body > textarea' }, values.text),
        button(DONE),
      ],
      ...table(
        ['title', 'tag', 'text'],
        ['the example', 'Tulpen', 'Vorgarten', 'Im Oktober setzen.'],
        ['accents and apostrophes', TITLES[1], "Potager d'été", `Größe <M>, "l'été" & 50%`],
        ['a long text', 'Dahlien', 'Knollen', LONG],
        ["only in others' texts", 'Flieder', 'Strauch', 'Den gibt es nicht.', ABSENT],
        ['19.90, false', 'Preis 19.90', 'false', '19.90'],
        ["begins another's title and tag", 'Rosen', 'Gemüse', 'Im März schneiden.'],
        ["only the start of another's title", 'Mang', 'Blatt', 'Den auch nicht.', ABSENT],
        ['a duplicate of row 5', 'Rosen', 'Gemüse', 'Im März schneiden.'],
        ['a tag that exists', 'Mangold', 'Im Schatten', 'Außen ernten.'],
        ['a blank cell', 'Lauch', '', 'Anhäufeln.'],
      ),
    },
    export: {
      path,
      records,
      exported: ({ title }, file) => `${JSON.parse(file).map((each) => each.title)}` === title,
      calls: ({ title }) => [
        ...open(title),
        control(title, 'mehr'),
        button('Exportieren'),
        button('JSON - Format'),
      ],
      ...table(
        ['title'],
        ['the example', 'Tulpen'],
        ['accents and apostrophes', TITLES[1]],
        ["only in others' texts", 'Flieder', ABSENT],
        ['19.90', 'Preis 19.90'],
        ["begins another's title", 'Rosen'],
        ["only the start of another's title", 'Mang', ABSENT],
        ['a duplicate of row 4', 'Rosen'],
        ['one with tags', 'Beetplan'],
      ),
    },
  };
  return { app, signIn: [], jobs };
}
