// One shop's products, for the applications that have no data of their own. Each must keep SKUs unique, and refuse a
// price below zero and not keep more than 2,000 characters of notes.
import { ABSENT, prose, REFUSED, table } from './calls.ts';

const NOTE = 'Keep it dry, and oil the blade before the winter. ';
const LONG = `${prose(1500, NOTE)}\n\nA second paragraph.`;

export const CATEGORIES = ['Tools for children', 'Tools', 'Seeds', "Décor d'été", 'Pots'];

export const PRODUCTS = [
  'Garden fork',
  "Zoë's crème pot",
  'Pruning saw',
  'Bird bath',
  'Hose reel',
  'Hose',
  'Twine',
  'Twine',
  'Kneeling pad',
  'Rain gauge',
  'Cold frame',
  'Seed tray',
].map((name, n) => ({
  name,
  sku: `P-${101 + n}`,
  category: 'Pots',
  price: 5,
  available: false,
  notes: 'Unchecked',
}));

export const create = {
  key: 'name',
  ...table(
    ['name', 'sku', 'category', 'price', 'available', 'notes'],
    ['the example', 'Watering can', 'N-201', 'Seeds', '12.5', 'true', 'Holds ten litres'],
    [
      'accents and apostrophes',
      `Renée's "naïve" gnome & co`,
      'N-202',
      "Décor d'été",
      '31',
      'true',
      'Größe <M>, 50% off',
    ],
    ['a long text', 'Hedge shears', 'N-203', 'Pots', '44', 'true', LONG],
    ['a SKU that is taken', 'Leaf rake', 'P-103', 'Seeds', '17', 'true', 'Wide head', REFUSED],
    ['19.90, false', 'Bulb planter', 'N-204', 'Seeds', '19.90', 'false', 'Back in spring'],
    ["a choice that begins another's", 'Hand trowel', 'N-205', 'Tools', '8', 'true', 'false'],
    ['a choice only in another column', 'Plant ties', 'N-206', 'Twine', '3', 'true', 'Green', ABSENT],
    ['a duplicate of row 5', 'Hand trowel', 'N-205', 'Tools', '8', 'true', 'false', REFUSED],
    ['notes that are too long', 'Lawn edger', 'N-208', 'Pots', '27', 'false', prose(2100, NOTE), REFUSED],
    ["begins another's name and SKU", 'Bird', 'P-10', 'Pots', '0', 'true', 'A free sample'],
    ['a blank cell', 'Dibber', 'N-210', 'Seeds', '4', 'true', ''],
  ),
};

export const change = {
  key: 'name',
  changes: true,
  ...table(
    ['name', 'category', 'price', 'available', 'notes'],
    ['the example', 'Garden fork', 'Seeds', '12.5', 'true', 'Counted in May'],
    [
      'accents and apostrophes',
      "Zoë's crème pot",
      "Décor d'été",
      '31',
      'true',
      `Größe <M>, "l'été" & 50% off`,
    ],
    ['a long text', 'Pruning saw', 'Seeds', '44', 'true', LONG],
    ['a price that is refused', 'Kneeling pad', 'Seeds', '-2', 'true', 'A refund', REFUSED],
    ['19.90, false, the choice that it has', 'Bird bath', 'Pots', '19.90', 'false', 'Back in spring'],
    ["begins another's name and choice", 'Hose', 'Tools', '8', 'true', 'false'],
    ['only in another column', 'P-105', 'Seeds', '3', 'true', 'This is a SKU', ABSENT],
    ['a name that two products have', 'Twine', 'Seeds', '6', 'true', 'Which one?', REFUSED],
    ['a choice that does not exist', 'Rain gauge', 'Meters', '9', 'true', 'Glass', ABSENT],
    ['notes that are too long', 'Cold frame', 'Seeds', '27', 'false', prose(2100, NOTE), REFUSED],
    ['a blank cell', 'Seed tray', 'Seeds', '4', 'true', ''],
  ),
};

/** Gives the application's SQLite tables `category` and `product`, after `prefix`, the shop's data. */
export async function insertProducts(sql, { prefix = '', category = 'category', more = {} } = {}) {
  const insert = (table, records) => {
    const marks = records.map((record) => `(${Object.keys(record).fill('?')})`);
    const statement = `INSERT INTO ${prefix}${table} (${Object.keys(records[0])}) VALUES ${marks}`;
    return sql(statement, ...records.flatMap(Object.values));
  };
  await insert(
    'category',
    CATEGORIES.map((name) => ({ name })),
  );
  await insert(
    'product',
    PRODUCTS.map(({ category: name, ...rest }) => ({
      ...rest,
      ...more,
      [category]: CATEGORIES.indexOf(name) + 1,
    })),
  );
  return async () =>
    (await sql(`SELECT * FROM ${prefix}product`)).map(({ [category]: id, available, ...rest }) => ({
      ...rest,
      category: CATEGORIES[id - 1],
      available: Boolean(available),
    }));
}

/** Files to attach, by name. Each application must refuse the program. */
export const FILES = Object.fromEntries(
  [
    'fork.txt',
    "Zoë's crème & co.txt",
    `${prose(70, 'a very long name ')}.txt`,
    '19.90.csv',
    'false.txt',
    'hose.txt',
    'reel.txt',
    'twine.txt',
    'setup.exe',
    'tray.txt',
  ].map((name, n) => [name, `Leaflet ${n + 1}\n`]),
);

/** The name of the file that has these bytes. */
export const fileWith = (content) => Object.keys(FILES).find((name) => FILES[name] === `${content}`);

const [FORK, ACCENTS, LONG_NAME, PRICE, FALSE, HOSE, REEL, TWINE, PROGRAM, TRAY] = Object.keys(FILES);

export const attach = {
  key: 'name',
  changes: true,
  files: FILES,
  ...table(
    ['name', 'file'],
    ['the example', 'Garden fork', FORK],
    ['accents and apostrophes', "Zoë's crème pot", ACCENTS],
    ['a long name', 'Pruning saw', LONG_NAME],
    ['a file that is refused', 'Kneeling pad', PROGRAM, REFUSED],
    ['19.90', 'Bird bath', PRICE],
    ['false', 'Rain gauge', FALSE],
    ["begins another's name", 'Hose', HOSE],
    ['only in another column', 'P-105', REEL, ABSENT],
    ['a name that two products have', 'Twine', TWINE, REFUSED],
    ['a duplicate of row 6', 'Hose', HOSE],
    ['the last of the list', 'Seed tray', TRAY],
  ),
};
