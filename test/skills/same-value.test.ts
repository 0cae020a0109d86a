import { expect, test } from 'vitest';
import { fieldsOf, leavesOf } from '../../daemon/browser/wire/fields.ts';
import { differencesIn } from '../../daemon/skills/outcome/expected-fields.ts';
import { findFields } from '../../daemon/skills/outcome/find-fields.ts';
import { fitsWhole } from '../../daemon/skills/outcome/page-signs.ts';
import { holdsAs, isRenamed, sameValue } from '../../daemon/skills/outcome/same-value.ts';

test.each([
  ['19.90', '19.9', false],
  ['1001', '1,001', true],
  ['a,b', 'a, b', true],
  ['- milk', 'milk', true],
  ['one\ntwo', 'one\r\ntwo', false],
  ["it's", 'it’s', true],
  ['a & b', '<p>a &amp; b</p>', false],
  ['2027-03-14', '2027-03-14T00:00:00Z', false],
  ['9:37 PM', '21:37:00', false],
])('%j is still there as %j', (entered, held, isShown) => {
  expect(sameValue(entered, held, isShown)).toBe(true);
});

test.each([
  ['10.50', '-1050'],
  ['10.50', '1050'],
  ['10.50', '-10.50'],
  ['19.90', '20'],
  ['007', '7'],
  ['12345678901234567', '12345678901234568'],
  ['Ann Reed', 'Ann Reed-Cole'],
  ['Müller', 'M?ller'],
  ['2027-03-14', '2027-03-15'],
  ['text', ''],
])('%j is not %j', (entered, held) => {
  for (const isShown of [false, true]) expect(sameValue(entered, held, isShown)).toBe(false);
  expect(holdsAs('loosely', entered, held)).toBe(false);
});

test("a label's id is the one that the page pairs with it", () => {
  expect(['12', '13', 'High'].map((held) => holdsAs('id', 'High', held, { ids: ['12'] }))).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  ['application/x-www-form-urlencoded', 'name=M%C3%BCller+%26+Co'],
  ['application/x-www-form-urlencoded', 'name=M%FCller+%26+Co'],
  ['text/plain', '{"name":"M\\u00fcller & Co"}'],
  [
    'multipart/form-data; boundary=b',
    '--b\r\nContent-Disposition: form-data; name="name"\r\n\r\nMüller & Co\r\n--b--\r\n',
  ],
])('a value is found in its own field of %s: %j', (contentType, body) => {
  const request = { method: 'POST', url: 'https://shop.example/', contentType, body: Buffer.from(body) };
  expect(fieldsOf(request)).toEqual([{ name: 'name', value: 'Müller & Co' }]);
});

test('a name in an address may have plain letters for accented ones, and a text may not', () => {
  const isHeld = (held) => holdsAs('loosely', 'Şeker Pancarı Müller', held);
  expect(['seker_pancari_muller', 'seker-pancari-mueller'].map(isHeld)).toEqual([true, true]);
  expect(['Seker Pancari Muller', 'seker_pancari_miller'].map(isHeld)).toEqual([false, false]);
});

test('a file that the site renamed keeps its letters and its type', () => {
  const names = ['Zoes_creme.txt', 'Zoës_crème_riJq3oE.txt', 'Zoes.txt', 'Zoes_creme.pdf'];
  expect(names.map((held) => isRenamed("plans/Zoë's crème.txt", held))).toEqual([true, true, false, false]);
});

test('a record in a list that is saved whole may be at any place, but must have all its values there', () => {
  const known = {
    lookup: () => '',
    asEdited: (text) => text,
    isLeftOut: () => false,
    isUntouched: () => false,
  };
  const differences = (...folders) =>
    differencesIn(leavesOf({ folders }), { 'folders.0.label': 'Photos', 'folders.0.size': '5' }, known);
  expect(differences({ label: 'Music', size: 1 }, { label: 'Photos', size: 5 })).toEqual([]);
  expect(differences({ label: 'Music', size: 5 }, { label: 'Photos', size: 1 })).toHaveLength(1);
});

test('true and false are their own ids', () => {
  expect(['false', 'true'].map((held) => holdsAs('id', 'false', held, { ids: ['11'] }))).toEqual([
    true,
    false,
  ]);
});

test.each([
  ['* post moved to the bin.', '2 posts moved to the bin.', true],
  ['* entradas movidas a la papelera.', '1 entrada movida a la papelera.', true],
  ['Deleted * entries', 'Deleted 1 entry', true],
  ['* kayıt silindi', '3 kayıt silinmedi', false],
  ['* posts moved', '2 posts not moved', false],
  ['Saved *', 'Saves pending', false],
  ['Deleted * items', 'Delete 1 item?', false],
])('whether the confirmation "%s" is given by "%s" is %s', (pattern, text, fits) => {
  expect(fitsWhole(text, pattern, () => '')).toBe(fits);
});

test("a file's name may be percent-encoded, and is then still no other's", () => {
  expect(holdsAs('file', "in/Zoë's 50%.txt", "Zo%C3%AB's%2050%25.txt")).toBe(true);
  expect(holdsAs('file', '50%.txt', '50%.txt')).toBe(true);
  expect(holdsAs('file', 'a b.txt', 'a%20c.txt')).toBe(false);
});

test("of a list that is sent whole, the example's values are looked for in its own record", () => {
  const folders = [
    { label: 'Ash', order: 'name', free: 12.5 },
    { label: 'Birch', order: 'name', free: 12.5 },
  ];
  const values = [
    { kind: 'pick', text: 'Birch' },
    { kind: 'choice', text: 'By name' },
    { kind: 'text', text: '12.5' },
  ];
  const found = findFields(values, leavesOf({ folders }), (label) => (label === 'By name' ? ['name'] : []));
  expect(found.map(({ field }) => field)).toEqual(['folders.1.label', 'folders.1.order', 'folders.1.free']);
});
