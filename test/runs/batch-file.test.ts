import { expect, test } from 'vitest';
import { Plan } from '../../daemon/contract/skill-steps.ts';
import { readBatchFile } from '../../daemon/runs/batch-file.ts';
import { nextTime } from '../../daemon/runs/schedules.ts';

const plan = Plan.parse({
  params: { tree_name: {}, price: { type: 'number' }, note: { optional: true } },
  secrets: { pin: {} },
  steps: [{ action: 'back' }],
});
const read = (content) => readBatchFile(content, plan).rows.map(({ params }) => params);
const ROWS = [
  { tree_name: 'Ash, tall', price: '1.50' },
  { tree_name: 'Élm', price: '1200' },
];

test.each(
  Object.entries({
    plain: 'tree_name,price\n"Ash, tall",1.50\nÉlm,1200',
    'a BOM, CRLF and empty rows': '\uFEFFtree_name,price\r\n\r\n"Ash, tall",1.50\r\n,\r\nÉlm,1200\r\n',
    'lone CRs': 'tree_name,price\r"Ash, tall",1.50\rÉlm,1200\r',
    'semicolons and decimal commas': 'tree_name;price\nAsh, tall;1,50\nÉlm;1.200',
    'thousands with a comma': 'tree_name,price\n"Ash, tall",1.50\nÉlm,"1,200"',
    tabs: 'tree_name\tprice\nAsh, tall\t1.50\nÉlm\t1200',
    'a title, other headers and further columns':
      'Orders, spring\n\nId; Price ;Tree Name\n1;1,50;Ash, tall\n2;1200; Élm ',
    "Excel's line that names the delimiter": 'sep=;\ntree_name;price\nAsh, tall;1.50\nÉlm;1200',
    'blanks after commas': 'tree_name, price\n"Ash, tall", 1.50\nÉlm, 1200',
    'JSON lines':
      '{"tree_name":"Ash, tall","price":"1.50","note":null}\n\n{"Tree name":"Élm","tree_name":"Élm","price":"1200"}\n',
  }),
)('reads a file with %s', (_name, content) => {
  expect(read(content)).toEqual(ROWS);
});

test.each([
  ['tree_name\nAsh', 'no column for price'],
  ['tree_name,price\nAsh,1\n,2\nElm,many', 'Line 3: tree_name is empty. Line 4: price must be a number'],
  ['tree_name,price\nAsh, tall,1', 'Line 2 has more cells'],
  ['tree_name;price\nAsh;1,200', 'Line 2: price could be'],
  ['tree_name;price\nAsh;1.200', 'Line 2: price could be'],
  ['tree_name,price,PIN\nAsh,1,1234', 'pin is a secret'],
  ['tree_name,PRICE,Price\nAsh,1,2', 'Several columns'],
  ['tree_name,price\n"Ash,1\nElm,2', 'not valid CSV'],
  ['tree_name,price\n', 'no rows'],
  ['[{"tree_name":"Ash"}]', 'Line 1 is no JSON object'],
  [`tree_name,price\n${'Ash,1\n'.repeat(50_001)}`, 'at most 50000 rows'],
])('refuses file %# with its cause', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test('a cell may have several lines, and its row keeps its place in the file', () => {
  const { rows } = readBatchFile('tree_name,price,note\r\nAsh,1,"one\r\ntwo"\r\nElm,2,', plan);
  expect(rows.map(({ line, params }) => [line, params.note])).toEqual([
    [2, 'one\ntwo'],
    [4, undefined],
  ]);
});

test('across a change of summer time, a nightly time comes once each night', () => {
  const nights = (from) => {
    const times = [new Date(from)];
    while (times.length < 4)
      times.push(new Date(nextTime({ cron: '30 2 * * *', time_zone: 'Europe/Berlin' }, times.at(-1))));
    return times
      .slice(1)
      .map((time) => time.toLocaleString('sv', { timeZone: 'Europe/Berlin' }).slice(5, 16));
  };
  expect(nights('2027-03-26T12:00Z')).toEqual(['03-27 02:30', '03-28 03:00', '03-29 02:30']);
  expect(nights('2027-10-29T12:00Z')).toEqual(['10-30 02:30', '10-31 02:30', '11-01 02:30']);
});

test("a sheet's total is not taken for a record", () => {
  expect(() => read('tree_name,price\nAsh,2\nTotal,2\n')).toThrow("Line 3 looks like a sheet's total");
  expect(read('tree_name,price\nTotal,2\nAsh,2\n')).toHaveLength(2);
});
