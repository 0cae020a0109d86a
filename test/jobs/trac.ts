import { startTrac } from '../apps/trac.ts';
import { ABSENT, at, check, click, fill, prose, REFUSED, select, table } from './calls.ts';

const NOTE = "Arroser le matin, puis rentrer les pots à l'abri. ";
const LONG = `${prose(1500, NOTE)}\n\nUn second paragraphe.`;
const COMPONENTS = ['Atelier', 'Potager', 'Serre chaude', 'Serre', "Jardin d'été"];
const SUMMARIES = [
  'Portail rouillé',
  "L'allée de Zoë & cie",
  'Haie à tailler',
  'Facture 19.90',
  'Fuite du bassin',
  'Fuite',
  'Semis',
  'Semis',
  'Banc cassé',
  'Vitre fendue',
  'Compost plein',
];
// Each has another size, which tells them apart.
const FILES = Object.fromEntries(
  [
    'portail.txt',
    "devis d'été & cie.txt",
    `${prose(70, 'un nom sans fin ')}.txt`,
    '19.90.csv',
    'false.txt',
    'atelier.txt',
    'semis.txt',
    'compost.txt',
    'plan.txt',
  ].map((name, n) => [name, 'Devis\n'.repeat(name === 'plan.txt' ? 1000 : n + 1)]),
);
const [GATE, ACCENTS, LONG_NAME, PRICE, FALSE, SHOP, SEEDS, COMPOST, LARGE] = Object.keys(FILES);

export async function start() {
  const app = await startTrac();
  await app.python(`
from trac.env import Environment
from trac.ticket.model import Ticket
env = Environment('jardin')
env.db_transaction('DELETE FROM component')
for name in ${JSON.stringify(COMPONENTS)}:
    env.db_transaction('INSERT INTO component (name) VALUES (%s)', (name,))
for summary in ${JSON.stringify(SUMMARIES)}:
    ticket = Ticket(env)
    ticket.populate(dict(summary=summary, reporter='ada', status='new', component='Atelier', description='À voir', facturable='0', devis='5', milestone='', version=''))
    ticket.insert()`);
  async function records() {
    const custom = (name) => `(SELECT value FROM ticket_custom WHERE ticket = t.id AND name = '${name}')`;
    const attached = (what) =>
      `(SELECT group_concat(DISTINCT ${what}) FROM attachment WHERE id = CAST(t.id AS text))`;
    const tickets = await app.sql(`SELECT id, summary, description, component, status,
      ${custom('devis')} quote, ${custom('facturable')} billable,
      ${attached('size')} size, ${attached('description')} caption FROM ticket t`);
    return tickets.map(({ billable, size, ...ticket }) => ({
      ...ticket,
      billable: billable === '1',
      file: Object.keys(FILES).find((name) => `${FILES[name].length}` === size) ?? size,
    }));
  }
  const details = (values) => [
    fill(at('#field-description'), values.description),
    select(at('#field-component'), values.component),
    fill(at('#field-devis'), values.quote),
    check(at('#field-facturable'), values.billable === 'true'),
    click(at('#propertyform [name=submit]')),
  ];
  const columns = ['summary', 'description', 'component', 'quote', 'billable'];
  const jobs = {
    create: {
      byHand: true,
      path: '/',
      key: 'summary',
      records,
      calls: (values) => [
        click(at('#mainnav a[href="/newticket"]')),
        fill(at('#field-summary'), values.summary),
        ...details(values),
      ],
      ...table(
        columns,
        ['the example', 'Pompe en panne', 'Elle ne tourne plus.', 'Potager', '120', 'true'],
        [
          'accents and apostrophes',
          `Le "nain" d'Éloïse & cie`,
          'Taille <M>, à 50 %',
          COMPONENTS[4],
          '31',
          'true',
        ],
        ['a long text', 'Gazon jauni', LONG, 'Potager', '44', 'true'],
        ['a summary that is too long', prose(260, NOTE), 'Trop long', 'Potager', '17', 'true', REFUSED],
        ['19.90, false', 'Bulbes en retard', 'Pour le printemps', 'Atelier', '19.90', 'false'],
        ["begins another's summary and choice", 'Portail', 'false', 'Serre', '8', 'true'],
        ['a choice only in another column', 'Tuteurs', 'En bambou', 'Semis', '3', 'true', ABSENT],
        ['a duplicate of row 5', 'Portail', 'false', 'Serre', '8', 'true'],
        ['a blank cell', 'Plantoir perdu', '', 'Serre chaude', '4', 'false'],
      ),
    },
    change: {
      path: '/report/1',
      key: 'summary',
      changes: true,
      records,
      calls: (values) => [
        click({ role: 'link', name: values.summary }),
        click('Modifier le ticket'),
        ...details(values),
      ],
      ...table(
        columns,
        ['the example', SUMMARIES[0], 'À poncer en mai.', 'Potager', '120', 'true'],
        ['accents and apostrophes', SUMMARIES[1], `Taille <M>, "l'été" & 50 %`, COMPONENTS[4], '31', 'true'],
        ['a long text', SUMMARIES[2], LONG, 'Potager', '44', 'true'],
        ['a text that is too long', 'Banc cassé', prose(2100, NOTE), 'Potager', '17', 'true', REFUSED],
        ['19.90, false, the choice that it has', 'Facture 19.90', 'À payer', 'Atelier', '19.90', 'false'],
        ["begins another's summary and choice", 'Fuite', 'false', 'Serre', '8', 'true'],
        ['only in another column', 'Atelier', 'Un composant', 'Potager', '3', 'true', ABSENT],
        ['a summary that two tickets have', 'Semis', 'Lequel ?', 'Potager', '6', 'true', REFUSED],
        ['a duplicate of row 5', 'Fuite', 'false', 'Serre', '8', 'true'],
        ['a blank cell', 'Compost plein', 'À retourner', 'Serre chaude', '', 'true'],
      ),
    },
    attach: {
      path: '/report/1',
      key: 'summary',
      changes: true,
      files: FILES,
      records,
      calls: (values) => [
        click({ role: 'link', name: values.summary }),
        click({ selector: '#attachments h3 a' }),
        click({ selector: '#attachfilebutton' }),
        ['upload', { selector: '[name=attachment]', paths: [values.file] }],
        fill({ selector: '[name=description]' }, values.caption),
        click({ role: 'button', name: 'Joindre un fichier' }),
      ],
      ...table(
        ['summary', 'file', 'caption'],
        ['the example', SUMMARIES[0], GATE, 'Offre du forgeron'],
        ['accents and apostrophes', SUMMARIES[1], ACCENTS, "Reçu d'Éloïse & cie"],
        ['a long name and text', SUMMARIES[2], LONG_NAME, prose(400, NOTE)],
        ['a file that is too large', 'Banc cassé', LARGE, 'Le plan', REFUSED],
        ['19.90', 'Facture 19.90', PRICE, '19.90'],
        ["begins another's summary, false", 'Fuite', FALSE, 'false'],
        ['only in another column', 'Atelier', SHOP, 'Un composant', ABSENT],
        ['a summary that two tickets have', 'Semis', SEEDS, 'Lequel ?', REFUSED],
        ['a duplicate of row 5', 'Fuite', FALSE, 'false'],
        ['a blank cell', 'Compost plein', COMPOST, ''],
      ),
    },
  };
  return { app, signIn: [], jobs };
}
