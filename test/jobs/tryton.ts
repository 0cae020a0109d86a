import { startTryton } from '../apps/tryton.ts';
import { ABSENT, button, check, click, fill, prose, REFUSED, select, table } from './calls.ts';

const LONG = `${prose(600, 'Wjazd od podwórza, za żółtą bramą w lewo. ')}\nDrugie piętro`;

const PARTIES = [
  'Szkółka Jodła',
  "Żaneta O'Neill-Bąk",
  'Hurtownia Nasion',
  'Młyn Wodny',
  'Sad Wiśniowy',
  'Sad Wiśniowy i Syn',
  'Jan Kowalski',
  'Jan Kowalski',
  'Pasieka Lipowa',
  'Tartak Dębowy',
  'Kwiaciarnia Róża',
];

export async function start(front) {
  const app = await startTryton();
  const { api } = app;
  const addresses = [['create', [{ street: 'Polna 1', city: 'Radom' }]]];
  await api(
    'party.party.create',
    PARTIES.map((name, n) => ({ name, code: `K-${101 + n}`, addresses })),
  );

  async function records() {
    const fields = [
      'name',
      'code',
      'active',
      'lang.name',
      'addresses.street',
      'addresses.city',
      'addresses.sequence',
    ];
    const parties = await api('party.party.search_read', [], 0, null, null, fields);
    return parties.map(({ id, name, code, active, 'lang.': lang, 'addresses.': addresses }) => {
      const all = (field) => addresses.map((address) => address[field] ?? '').join(' | ');
      return {
        id,
        name,
        code,
        active: Boolean(active),
        language: lang?.name ?? '',
        street: all('street'),
        city: all('city'),
        sequence: all('sequence'),
      };
    });
  }
  const path = '/#tryton/model/party.party';
  const slow = { timeout_ms: 30_000 };
  // It comes first: leaving a field that has changed makes the page rebuild this list.
  const language = (values) => select({ label: 'Język', ...slow }, values.language);
  const jobs = {
    create: {
      path,
      key: 'code',
      records,
      calls: (values) => [
        button('Nowy', slow),
        language(values),
        fill('Nazwa', values.name),
        fill('Kod', values.code),
        fill('Ulica', values.street),
        fill('Miejscowość', values.city),
        // The address has a box with the same label.
        check({ selector: '[name=active]:not(.form-one2many *)' }, values.active === 'true'),
        button('Zapisz'),
      ],
      ...table(
        ['name', 'code', 'street', 'city', 'language', 'active'],
        ['the example', 'Ogrody Marii', 'N-201', 'Lipowa 7', 'Toruń', 'Niemiecki', 'false'],
        [
          'accents and apostrophes',
          `Łucja D'Arc & "Źdźbło"`,
          'N-202',
          'Świętojańska 3/5',
          'Łódź',
          'Francuski',
          'false',
        ],
        ['a long text, true', 'Skład Opału', 'N-203', LONG, 'Płock', 'Polski', 'true'],
        ['a code that is taken', 'Piekarnia Kłos', 'K-103', 'Zbożowa 2', 'Kielce', 'Czeski', 'true', REFUSED],
        ['19.90', 'Wszystko po 19.90', '19.90', 'Rynek 4', 'Opole', 'Polski', 'false'],
        [
          "a choice that begins another's",
          'Oliwki Pabla',
          'N-206',
          'Morska 9',
          'Gdynia',
          'Hiszpański',
          'true',
        ],
        [
          'a choice only in another column',
          'Browar Stary',
          'N-207',
          'Chmielna 8',
          'Tychy',
          'Radom',
          'true',
          ABSENT,
        ],
        [
          'a duplicate of row 5',
          'Oliwki Pabla',
          'N-206',
          'Morska 9',
          'Gdynia',
          'Hiszpański',
          'true',
          REFUSED,
        ],
        ["begins another's code, false as a text", 'false', 'K-10', 'Krótka 6', 'Sopot', 'Włoski', 'false'],
        ['a blank cell', 'Stawy Rybne', 'N-210', '', 'Milicz', 'Litewski', 'true'],
      ),
    },
    change: {
      path,
      key: 'name',
      changes: true,
      records,
      calls: (values) => [
        fill({ role: 'textbox', name: 'Szukaj' }, values.name, { submit: true, ...slow }),
        click(values.name, { count: 2 }),
        language(values),
        fill('Ulica', values.street),
        // A click swaps this field for another.
        click({ label: 'Sekwencja' }),
        fill({ role: 'spinbutton', label: 'Sekwencja' }, values.sequence),
        button('Zapisz'),
      ],
      ...table(
        ['name', 'street', 'sequence', 'language'],
        ['the example', 'Szkółka Jodła', 'Leśna 12', '20', 'Niemiecki'],
        ['accents and apostrophes', "Żaneta O'Neill-Bąk", `Plac "Trzech Krzyży" & róg`, '21', 'Francuski'],
        ['a long text', 'Hurtownia Nasion', LONG, '22', 'Polski'],
        ['19.90 where only whole numbers go', 'Pasieka Lipowa', 'Miodowa 5', '19.90', 'Czeski', REFUSED],
        ['false as a text', 'Młyn Wodny', 'false', '24', 'Włoski'],
        ["begins another's name and choice", 'Sad Wiśniowy', 'Owocowa 3', '25', 'Hiszpański'],
        ['only in another column', 'K-106', 'Boczna 4', '26', 'Polski', ABSENT],
        ['a name that two parties have', 'Jan Kowalski', 'Długa 8', '27', 'Polski', REFUSED],
        ['a choice that does not exist', 'Tartak Dębowy', 'Drzewna 2', '28', 'Śląski', ABSENT],
        ['a blank cell', 'Kwiaciarnia Róża', '', '29', 'Litewski'],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/') }],
    ['wait', { selector: 'input[readonly]', ...slow }],
    fill('User name', app.user, { submit: true }),
    fill('Password for admin', app.password, { submit: true, ...slow }),
    ['wait', { text: 'Administracja', ...slow }],
  ];
  return { app, signIn, jobs };
}
