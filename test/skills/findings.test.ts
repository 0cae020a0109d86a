import { expect, test } from 'vitest';
import { effectOf, findingOf } from '../../daemon/skills/outcome/findings.ts';
import { hasStranger, markOf, mayBeFilteredOut } from '../../daemon/skills/outcome/hidden-records.ts';
import { namesNewRecord } from '../../daemon/skills/outcome/older-records.ts';
import { compare } from '../../daemon/skills/outcome/read-back.ts';
import { recordsIn } from '../../daemon/skills/outcome/records.ts';
import { sentOf } from '../../daemon/skills/outcome/sent.ts';

const look = { in: 'row', fields: { Name: '{{name}}' }, adds: true };
const down = (first, count = 10) => Array.from({ length: count }, (_, index) => first - index);

const afterAKill = (ids, newest) =>
  findingOf(
    look,
    { matches: 0, namesakes: 0, differences: [], isWhole: false, isRead: true, ids, listed: [] },
    undefined,
    {
      doubt: 'lost',
      before: newest && { matches: 0, namesakes: 0, newest },
    },
  );

test('one page of a list shows that a record is absent only if it has all that were added since', () => {
  expect(afterAKill(down(103), 100)).toBe('absent');
  expect(afterAKill([102, 103, ...down(101, 8)], 100)).toBe('absent');
  expect(afterAKill(down(110), 100)).toBe('unclear');
  expect(afterAKill(down(103), undefined)).toBe('unclear');
  expect(afterAKill(down(10).reverse(), 100)).toBe('unclear');
  expect(afterAKill([40, 7, 93, 12, 55, 3, 81, 20, 66, 9], 100)).toBe('unclear');
});

test.each([[['Ash']], [['Ash', 'Ash']], [['Ash', 'Elm', 'Yew']]])('boxes round %j add no record', (names) => {
  const fields = names.map((value) => ({ name: 'Name', value }));
  const records = [
    { isRow: false, depth: 0, fields },
    { isRow: true, depth: 1, list: 'div', fields },
    { isRow: true, depth: 2, list: 'div,div', fields },
    ...fields.map((field) => ({ isRow: true, depth: 3, list: 'li,ul,div,div', fields: [field] })),
  ];
  expect(recordsIn({ records }, look)).toEqual(fields.map((field) => [field]));
});

test("a record that came meanwhile may be the run's under another name, unless it has another run's", () => {
  const url = 'http://shop.test/trees';
  const known = { asEdited: (each) => each, isLeftOut: () => false, lookup: () => 'Ash', idsOf: () => [] };
  const listOf = (names, isLinked) => {
    const row = (depth, list, fields, links) => ({
      isRow: true,
      depth,
      list,
      fields,
      links: isLinked ? links : [],
    });
    const rows = names.flatMap((value, index) => [
      row(2, 'li', [{ name: 'Name', value }], [[value, `${url}/${index}`]]),
      row(3, 'li,li', [{ name: 'Name', value: 'Edit' }], [['Edit', `${url}/${index}/edit`]]),
    ]);
    const box = row(
      1,
      'div',
      rows.flatMap(({ fields }) => fields),
      rows.flatMap(({ links }) => links),
    );
    return compare({ url, records: [box, ...rows], entries: [] }, look, known);
  };
  const isStrange = (names, { others = [], isLinked = true } = {}) => {
    const marks = listOf(['Elm', 'Yew'], isLinked).listed.map((record) => markOf(record, look));
    return hasStranger(look, listOf(names, isLinked), { marks }, () => others.map((name) => ({ name })));
  };
  expect(isStrange(['Elm', 'Yew'])).toBe(false);
  expect(isStrange(['Elm', 'Yew', 'Oak'], { others: ['Oak'] })).toBe(false);
  expect(isStrange(['Elm', 'Yew', 'Fraxinus'], { others: ['Elm', 'Oak'] })).toBe(true);
  expect(isStrange(['Elm', 'Yew', 'Oak', 'Fraxinus'], { others: ['Oak'] })).toBe(true);
  expect(isStrange(['Yew', 'Oak'], { isLinked: false, others: ['Oak'] })).toBe(false);
  expect(isStrange(['Yew', 'Fraxinus'], { isLinked: false })).toBe(true);
  expect(isStrange(['Elm', 'Yew'], { isLinked: false })).toBe(false);
  expect(isStrange(['Elm', 'Yew', 'Fraxinus'], { isLinked: false })).toBe(true);
});

test.each([
  [{ options: ['Open', 'Closed'], example: 'Open' }, 'Open', false],
  [{ options: ['Open', 'Closed'], example: 'Open' }, 'Closed', true],
  [{ options: ['Open', 'Waiting'], example: 'Open' }, 'Waiting', false],
  [{ type: 'boolean', example: true }, 'true', false],
  [{ type: 'boolean', example: true }, 'false', true],
  [{ type: 'date', example: '2031-05-01' }, '2019-05-01', true],
  [{ example: 'Tall' }, 'Short', false],
  [{ type: 'number', example: 4 }, '12', false],
  [{ type: 'number', example: 4 }, '0', true],
])('that a list may leave out a record whose %j is %s is %s', (param, value, mayBeOut) => {
  const seen = { listed: [{ fields: ['Elm', 'Waiting', 'false'].map((value) => ({ name: '', value })) }] };
  expect(mayBeFilteredOut(look, seen, { params: { it: param }, steps: [] }, { lookup: () => value })).toBe(
    mayBeOut,
  );
});

test('values have replaced others only where the record is seen to hold no others', () => {
  const effect = (own, namesakes, before, was = '') =>
    effectOf(own, { namesakes }, { asEdited: (each) => each, replacedBy: () => was }, before);
  expect(effect(look, 1, { namesakes: 0 })).toBe('added');
  expect(effect(look, 2, { namesakes: 1 })).toBe('added');
  expect(effect(look, 1, { namesakes: 1 })).toBe('replaced');
  expect(effect(look, 1)).toBeUndefined();
  expect(effect({ ...look, adds: undefined }, 2)).toBeUndefined();
  const page = { in: 'page', fields: { Price: '{{price}}' } };
  expect([effect(page, 1, undefined, '12'), effect(page, 1)]).toEqual(['replaced', undefined]);
  expect(effect({ in: 'page', fields: { 'field price': '{{price}}' } }, 1)).toBe('replaced');
});

test('a row that stands in while its list is on its way is no reading of the list', () => {
  const url = 'http://shop.test/trees';
  const records = [{ isRow: true, depth: 1, fields: [{ name: 'Name', value: 'Loading…' }], links: [] }];
  const known = { asEdited: (each) => each, isLeftOut: () => false, lookup: () => 'Ash' };
  const isRead = (request) =>
    compare({ url, records, entries: [{ kind: 'request', type: 'XHR', url, ...request }] }, look, known)
      .isRead;
  expect([isRead({ status: 200, done: true }), isRead({})]).toEqual([true, false]);
});

test('two new records after a lost answer confirm neither', () => {
  const found = (matches) =>
    findingOf(
      look,
      { matches, namesakes: matches, differences: [], isWhole: true, isRead: true, ids: [], listed: [] },
      undefined,
      {
        doubt: 'lost',
        before: { matches: 1, namesakes: 1 },
      },
    );
  expect([1, 2, 3].map(found)).toEqual(['absent', 'there', 'unclear']);
});

test('an older entry of the same customer does not show that a refused one was taken in part', () => {
  const payments = { in: 'row', fields: { Customer: '{{customer}}', Date: '{{date}}', Sum: '{{sum}}' } };
  const known = {
    asEdited: (each) => each,
    isUntouched: () => false,
    replacedBy: () => '',
    isNew: () => true,
  };
  const seen = {
    matches: 0,
    namesakes: 1,
    differences: [{ name: 'Sum', wanted: '5', held: '7' }],
    isWhole: true,
    isRead: true,
    ids: [],
    listed: [],
  };
  expect(findingOf(payments, seen, known, { doubt: 'no' })).toBe('unclear');
  expect(findingOf(payments, seen, { ...known, replacedBy: () => '7' }, { doubt: 'no' })).toBe('altered');
});

test.each([
  ['Oak', 'Oak', 'lost', 'absent'],
  ['', '', 'lost', 'absent'],
  ['Oak', '', 'lost', 'unclear'],
  ['Oak', 'ULMUS-7', 'lost', 'unclear'],
  ['Oak', undefined, 'lost', 'unclear'],
  [undefined, '', 'lost', 'unclear'],
  [undefined, 'Oak', 'lost', 'absent'],
  ['Oak', '1', 'no', 'absent'],
])(
  'a change from %j, where the record then has %j and the answer was %s, is %s',
  (was, held, doubt, finding) => {
    const known = {
      asEdited: (each) => each,
      isUntouched: () => false,
      replacedBy: () => was,
      isNew: () => true,
    };
    const seen = {
      matches: 0,
      namesakes: 1,
      differences: [{ name: 'name', wanted: 'Elm', held }],
      isWhole: true,
      isRead: true,
      ids: [],
      listed: [],
    };
    expect(findingOf({ in: 'page', fields: { name: '{{name}}' } }, seen, known, { doubt })).toBe(finding);
  },
);

test("a page is a new record's only by a name that neither the form nor its request had", () => {
  const isNew = (landing, form, sent) =>
    namesNewRecord(
      `http://a${landing}`,
      `http://a${form}`,
      [{ url: 'http://a/save', body: Buffer.from(sent) }],
      ['Red Oak'],
    );
  expect(isNew('/orders/5', '/orders/new', 'customer_id=5')).toBe(true);
  expect(isNew('/trees/red-oak', '/trees/new', 'name=Red+Oak')).toBe(true);
  expect(isNew('/parks/1/trees/1', '/parks/1/trees/new', 'name=Red+Oak')).toBe(true);
  expect(isNew('/customers/5', '/notes/new', 'customer_id=5')).toBe(false);
  expect(isNew('/customers/5', '/notes/new?for=5', 'text=Red+Oak')).toBe(false);
  expect(isNew('/latest', '/notes/new', 'text=Red+Oak')).toBe(false);
});

test.each([
  [2, 'committed'],
  [3, 'unknown'],
])('a write on the way that has no answer, at step %i, leaves a save at step 2 %s', (step, state) => {
  const records = [
    { step, state: 'sending', repeatable: true },
    { step: 2, state: 'taken' },
  ];
  expect(sentOf(records).state).toBe(state);
});
