import { startIHateMoney } from '../apps/ihatemoney.ts';
import { ABSENT, at, check, click, fill, prose, REFUSED, select, table } from './calls.ts';

const LONG = prose(600, 'Ziemia, doniczki i żwir na północną grządkę. ');
const MEMBERS = ['Bogdan', 'Janina', 'Jan', "Łucja d'Arc", 'Marek', 'Gość'];
const BILLS = [
  'Łopata',
  "Donice Zoë's & spółka",
  'Nawóz',
  'Paragon 19.90',
  'Wąż ogrodowy',
  'Wąż',
  'Nasiona',
  'Nasiona',
  'Drabina',
  'Konewka',
  'Kaucja za przyczepę',
  'Prąd maj',
  'Prąd czerwiec',
  'Prąd lipiec',
  'Stara taczka',
  'Stara kosa',
];

export async function start(front) {
  const app = await startIHateMoney();
  const { api } = app;
  const ids = [];
  for (const name of MEMBERS) ids.push(await api('POST', '/members', { name }));
  for (const [n, what] of BILLS.entries())
    await api('POST', '/bills', {
      what,
      date: `2026-03-${10 + n}`,
      payer: ids[0],
      payed_for: ids,
      amount: '5',
      bill_type: 'Expense',
    });
  const records = async () =>
    (await api('GET', '/bills')).map(({ id, date, what, payer_id, amount, owers, external_link }) => ({
      id,
      date,
      what,
      payer: MEMBERS[ids.indexOf(payer_id)],
      amount,
      guest: owers.some(({ name }) => name === 'Gość'),
      others: owers.filter(({ name }) => name !== 'Gość').length,
      link: external_link ?? '',
    }));
  const details = (values) => [
    select({ selector: 'form #payer' }, values.payer),
    fill({ selector: '#amount' }, values.amount),
    check({ role: 'checkbox', name: 'Gość' }, values.guest === 'true'),
    click({ selector: 'details summary' }),
    fill({ selector: '#external_link' }, values.link),
    click({ selector: '.actions #submit' }),
  ];
  const receipt = (name) => `https://example.com/paragony/${name}`;
  const path = `/${app.user}/`;
  const jobs = {
    create: {
      path,
      key: 'what',
      always: { others: MEMBERS.length - 1 },
      records,
      calls: (values) => [
        click({ selector: '#new-bill a' }),
        fill({ selector: '#date' }, values.date),
        fill({ selector: '#what' }, values.what),
        ...details(values),
      ],
      ...table(
        ['date', 'what', 'payer', 'amount', 'guest', 'link'],
        ['the example', '2026-04-02', 'Sekator', 'Marek', '42.75', 'false', receipt('a71')],
        [
          'accents and apostrophes',
          '2026-04-03',
          `"Żółć" O'Neilla <M> & syn`,
          MEMBERS[3],
          '31',
          'true',
          receipt('b?x=1&y=2'),
        ],
        ['a long text', '2026-04-04', LONG, 'Marek', '44', 'true', receipt('c')],
        [
          'an amount that is refused',
          '2026-04-05',
          'Sznurek',
          'Marek',
          '12 zł',
          'true',
          receipt('d'),
          REFUSED,
        ],
        ['19.90, false', '2026-04-06', 'false', 'Janina', '19.90', 'false', receipt('e')],
        ["begins another's name and choice", '2026-04-07', 'Drab', 'Jan', '8', 'true', receipt('f')],
        [
          'a choice only in another column',
          '2026-04-08',
          'Drut',
          'Konewka',
          '3',
          'true',
          receipt('g'),
          ABSENT,
        ],
        ['a duplicate of row 5', '2026-04-07', 'Drab', 'Jan', '8', 'true', receipt('f')],
        [
          'a decimal comma',
          '2025-12-01',
          'Kora',
          'Bogdan',
          '7,25',
          'false',
          receipt('h'),
          { stored: { amount: '7.25' } },
        ],
        ['a blank cell', '2026-04-10', 'Rękawice', 'Janina', '4', 'true', ''],
      ),
    },
    change: {
      path,
      key: 'what',
      changes: true,
      records,
      calls: (values) => [click({ selector: 'a.edit', row: values.what }), ...details(values)],
      ...table(
        ['what', 'payer', 'amount', 'guest', 'link'],
        ['the example', BILLS[0], 'Marek', '62.35', 'false', receipt('k19')],
        ['accents and apostrophes', BILLS[1], MEMBERS[3], '31', 'true', receipt("l'été")],
        ['a long text', 'Nawóz', 'Marek', '44', 'true', receipt(prose(400, 'bardzo-dlugi-adres/'))],
        ['a link that is refused', 'Drabina', 'Marek', '17', 'true', 'w segregatorze', REFUSED],
        ['19.90, false, the choice that it has', 'Paragon 19.90', 'Bogdan', '19.90', 'false', receipt('m')],
        ["begins another's name and choice", 'Wąż', 'Jan', '8', 'true', receipt('n')],
        ['only in another column', 'Marek', 'Janina', '3', 'true', receipt('o'), ABSENT],
        ['a name that two bills have', 'Nasiona', 'Janina', '6', 'true', receipt('p'), REFUSED],
        ['a duplicate of row 5', 'Wąż', 'Jan', '8', 'true', receipt('n')],
        ['a blank cell', 'Konewka', 'Janina', '4', 'false', ''],
      ),
    },
    each: {
      byHand: true,
      path,
      records,
      each: {
        fits: ({ word }, { what }) => what.toLowerCase().includes(word.toLowerCase()),
        becomes: () => undefined,
      },
      calls: ({ word }) => [
        [
          'point',
          {
            ...at('td', BILLS[10]),
            as: 'rows',
            where: [{ column: 'Za co?', test: 'contains', value: word, name: 'word' }],
          },
        ],
        click(at('.delete-bill button', undefined, BILLS[10])),
        click(at('.delete-bill button.confirm')),
      ],
      ...table(
        ['word'],
        ['the example', 'Kaucja'],
        ['three in a row', 'Prąd'],
        ['two in a row', 'Stara'],
        ['only in another column', 'Bogdan'],
        ["begins another's name", 'Wąż'],
        ['accents and apostrophes', "Zoë's"],
        ['a name that two bills have', 'Nasiona'],
        ['a duplicate of row 1', 'Prąd'],
        ['19.90', '19.90'],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/lang/pl') }],
    ['navigate', { url: front.url(`/authenticate?project_id=${app.user}`) }],
    fill({ selector: '#id' }, app.user),
    fill({ selector: '#password' }, app.password, { submit: true }),
    ['wait', { selector: '#bill_table' }],
  ];
  return { app, signIn, jobs };
}
