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
