import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { startFava } from '../apps/fava.ts';
import { ABSENT, at, button, click, fill, link, press, prose, REFUSED, see, table } from './calls.ts';

const NOTE = 'Für das Nordbeet und die Töpfe am Südfenster. ';
const [BANK, INBOX, SEEDS, TOOLS, RENTAL, PLANTS] = [
  'Assets:Bank',
  'Expenses:Eingang',
  'Expenses:Saatgut',
  'Expenses:Werkzeug',
  'Expenses:Werkzeugmiete',
  'Expenses:Grünpflanzen',
];
const PAYEES = [
  'Baumschule Lenz',
  "Zoë's Töpfe & Co",
  'Markt 19.90',
  'Hofladen',
  'Hofladen Nord',
  'Stadtwerke',
];
const BOOKED = PAYEES.flatMap((payee, n) => [1, 2].map((month) => ({ payee, date: `2026-0${month}-1${n}` })));
const DOCUMENTS = [
  'Spaten',
  "Zoë's Töpfe & Co",
  'Dünger',
  'Bon 19.90',
  'Schlauch.txt alt',
  'Schlauch',
  'Quittung',
  'Quittung',
  'Leiter',
  'Eimer',
  'Harke',
];

export async function start() {
  const entries = [
    ...[BANK, INBOX, SEEDS, TOOLS, RENTAL, PLANTS].map((account) => `2020-01-01 open ${account}\n`),
    ...BOOKED.map(({ date, payee }) => `${date} * "${payee}" "Einkauf"\n  ${INBOX} 5.00 EUR\n  ${BANK}\n`),
  ];
  const app = await startFava({ entries: entries.join('\n') });
  const inbox = join(app.files, ...INBOX.split(':'));
  mkdirSync(inbox, { recursive: true });
  for (const [n, name] of DOCUMENTS.entries())
    writeFileSync(join(inbox, `2026-03-${10 + n} ${name}.txt`), `${name}.txt\nBeleg ${n}\n`);

  async function transactions() {
    const counts = {};
    return (await app.api('/journal'))
      .filter(({ t }) => t === 'Transaction')
      .map(({ date, payee, narration, postings: [first, second] }) => {
        // Lines move when an entry is put before them.
        const key = `${date} ${payee}`;
        counts[key] = (counts[key] ?? 0) + 1;
        const amount = Number(first.amount.replace(' EUR', ''));
        return {
          id: `${key} ${counts[key]}`,
          date,
          payee,
          narration,
          account: first.account,
          amount,
          from: second?.account,
        };
      });
  }
  // A document's text has its first name.
  const documents = async () =>
    readdirSync(app.files, { recursive: true })
      .filter((path) => path.endsWith('.txt'))
      .map((path) => {
        const [name, id] = readFileSync(join(app.files, path), 'utf8').split('\n');
        return { id, name, account: dirname(path).replaceAll('/', ':'), renamed: basename(path) };
      });
  const posting = (n, placeholder) => ({
    selector: `dialog :nth-child(${n} of [role=group]) [placeholder=${placeholder}]`,
  });
  const jobs = {
    create: {
      path: '/garten/journal/',
      key: 'payee',
      always: { from: BANK },
      records: transactions,
      calls: (values) => [
        click({ selector: 'a.add-transaction' }),
        fill({ selector: 'dialog [type=date]' }, values.date),
        fill('Empfänger', values.payee),
        fill('Beschreibung', values.narration),
        fill(posting(1, 'Konto'), values.account),
        fill(posting(1, 'Betrag'), `${values.amount} EUR`),
        fill(posting(2, 'Konto'), BANK),
        button('Speichern'),
      ],
      ...table(
        ['date', 'payee', 'narration', 'account', 'amount'],
        ['the example', '2026-04-02', 'Samenhaus Ott', 'Tomaten und Bohnen', SEEDS, '12.75'],
        ['accents and apostrophes', '2026-04-03', "Renée's Grün & Co", "Größe <M>, l'été 50%", PLANTS, '31'],
        ['a long text', '2026-04-04', 'Gärtnerei Kolb', prose(1200, NOTE), SEEDS, '44.20'],
        ['an amount that is refused', '2026-04-05', 'Kiosk', 'Schnur', SEEDS, 'zwölf', REFUSED],
        ['19.90, false', '2026-04-06', 'Zwiebelhof', 'false', SEEDS, '19.90'],
        ["begins another's payee and account", '2026-04-07', 'Baumschule', 'Kelle', TOOLS, '8'],
        ['an account only in another column', '2026-04-08', 'Baumarkt', 'Draht', 'Stadtwerke', '3', ABSENT],
        ['a duplicate of row 5', '2026-04-07', 'Baumschule', 'Kelle', TOOLS, '8'],
        ['a known payee, a refund', '2026-12-01', 'Stadtwerke', 'Erstattung', RENTAL, '-1250.50'],
        ['a blank cell', '2026-04-10', 'Imkerei Sauer', '', PLANTS, '4'],
      ),
    },
    change: {
      byHand: true,
      path: '/garten/documents/',
      key: 'name',
      changes: true,
      records: documents,
      calls: (values) => [
        click(at('td', values.name)),
        press('F2'),
        fill(at('dialog [role=combobox]'), values.account),
        fill(at('dialog input[size="40"]'), values.renamed),
        click(at('dialog [type=submit]')),
      ],
      ...table(
        ['name', 'account', 'renamed'],
        ['the example', 'Spaten.txt', RENTAL, '2026-03-01 Rechnung 4711.txt'],
        ['accents and apostrophes', "Zoë's Töpfe & Co.txt", PLANTS, "2026-03-02 Größe M, l'été & Co.txt"],
        ['a long text', 'Dünger.txt', SEEDS, `2026-03-03 ${prose(150, NOTE)}.txt`],
        ['a name that is taken', 'Leiter.txt', RENTAL, '2026-03-01 Rechnung 4711.txt', REFUSED],
        ['19.90', 'Bon 19.90.txt', SEEDS, '2026-03-04 19.90.txt'],
        ["begins another's name and account, false", 'Schlauch.txt', TOOLS, '2026-03-05 false.txt'],
        ['only in another column', '2026-03-19', SEEDS, '2026-03-06 Datum.txt', ABSENT],
        ['a name that two documents have', 'Quittung.txt', SEEDS, '2026-03-07 Welche.txt', REFUSED],
        ['an account that does not exist', 'Eimer.txt', 'Expenses:Porto', '2026-03-08 Zink.txt', ABSENT],
        ['a blank cell', 'Harke.txt', SEEDS, ''],
      ),
    },
    export: {
      path: '/garten/journal/',
      records: transactions,
      // The filter takes each payee that holds the text, and may take none.
      exported({ payee }, file, records) {
        const found = [...file.matchAll(/^(\S+) \* "(.*?)"/gm)].map(([, date, name]) => `${date} ${name}`);
        const wanted = records.filter((each) => each.payee.toLowerCase().includes(payee.toLowerCase()));
        return `${found.sort()}` === `${wanted.map((each) => `${each.date} ${each.payee}`).sort()}`;
      },
      calls: ({ payee }) => [
        fill('Filtern nach Markierung, Empfänger, …', `payee:"${payee}"`, { submit: true }),
        see('filter='),
        click({ selector: 'a[href="#export"]' }),
        link('Die aktuell gefilterten Einträge als Beancount-Datei herunterladen'),
      ],
      ...table(
        ['payee'],
        ['the example', PAYEES[0]],
        ['accents and apostrophes', PAYEES[1]],
        ['19.90', PAYEES[2]],
        ["begins another's name", 'Hofladen'],
        ['only in another column', 'Einkauf'],
        ['a filter that is refused', 'Stadt"werke', REFUSED],
        ['a duplicate of row 3', 'Hofladen'],
        ['two words', 'Hofladen Nord'],
        ['the last of the list', 'Stadtwerke'],
      ),
    },
  };
  return { app, signIn: [], jobs };
}
