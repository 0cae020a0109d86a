import { writeXlsx } from 'hucre/xlsx';
import { expect, test } from 'vitest';
import { Plan } from '../../daemon/contract/skill-steps.ts';
import { readBatchFile } from '../../daemon/runs/rows/batch-file.ts';

const plan = Plan.parse({
  params: { tree_name: {}, price: { type: 'number' }, note: { optional: true } },
  secrets: { pin: {} },
  steps: [{ action: 'back' }],
});
const planOf = (params, steps = [{ action: 'back' }]) => Plan.parse({ params, steps });

async function fileOf(content, options = {}, of = plan) {
  const file = await readBatchFile(Buffer.from(content), of, options);
  if (file.problems.length) throw new Error(file.problems.join(' '));
  return file;
}
const read = async (content, options = {}, of = plan) =>
  (await fileOf(content, options, of)).rows.map(({ params }) => params);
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
    'blanks after quotes': 'tree_name,price\n"Ash, tall" ,"1.50" \n "Élm" ,1200',
    'a header that is repeated': 'tree_name,price\n"Ash, tall",1.50\ntree_name,price\nÉlm,1200',
    'the results of an earlier batch':
      'tree_name,price,state,reason,run_id,sent\n"Ash, tall",1.50,completed,,a,committed\nÉlm,1200,stopped,No,b,nothing',
    'results as JSON lines':
      '{"values":{"tree_name":"Ash, tall","price":"1.50"},"run_id":"a"}\n{"values":{"tree_name":"Élm","price":"1200"},"run_id":"b"}',
    'JSON lines':
      '{"tree_name":"Ash, tall","price":"1.50","note":null}\n\n{"Tree name":"Élm","tree_name":"Élm","price":"1200"}\n',
  }),
)('reads a file with %s', async (_name, content) => {
  expect(await read(content)).toEqual(ROWS);
});

test.each([
  ['tree_name\nAsh', 'no column for price'],
  ['tree_name,price\nAsh,1\n,2\nElm,many', /Line 3: tree_name is empty.* Line 4: price must be a number/],
  ['tree_name,price\nAsh, tall,1', 'Line 2: It has more cells'],
  ['tree_name;price\nAsh;1,200', 'Line 2: price could be'],
  ['tree_name;price\nAsh;1.200', 'Line 2: price could be'],
  ['tree_name,price,PIN\nAsh,1,1234', 'pin is a secret'],
  ['tree_name,PRICE,Price\nAsh,1,2', 'Several columns'],
  ['tree_name,price\n"Ash,1\nElm,2', 'not valid CSV'],
  ['', 'no rows'],
  ['price,tree_name\n1,"oak\n2,elm\n3,"pine"\n', 'On line 2, a cell begins with a quote'],
  ['price,tree_name\n\n1,"a\nb"\n2,"the "old" oak"\n', 'On line 5, a cell begins with a quote'],
  ['tree_name,price\n#N/A,1', 'Line 2: tree_name is #N/A'],
  ['tree_name,price\n4.00638E+12,1', 'Line 2: tree_name is 4.00638E+12'],
  ['tree_name,price,Noet\nAsh,1,tall', '"Noet" is no parameter, and note has no column'],
  [`tree_name,price${',x'.repeat(2000)}\nAsh,1`, 'at most 1000 columns'],
  ['tree_name,price\nAsh,1\nElm,1\n'.repeat(30_000), 'at most 50000 rows'],
  ['[{"tree_name":"Ash"}]', 'Line 1 is no JSON object'],
  [`tree_name,price\n${'Ash,1\n'.repeat(50_001)}`, 'at most 50000 rows'],
])('refuses file %# with its cause', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a cell may have several lines, and its row keeps its place in the file', async () => {
  const { rows } = await fileOf('tree_name,price,note\r\nAsh,1,"one\r\ntwo"\r\n\r\nElm,2,');
  expect(rows.map(({ line, params }) => [line, params.note])).toEqual([
    [2, 'one\ntwo'],
    [5, undefined],
  ]);
});

test.each([
  ['tree_name,price\n5" pot,1', '5" pot'],
  ['tree_name,price\n"Big" pot,1', '"Big" pot'],
  ['tree_name,price\n"a, ""b"" , c",1', 'a, "b" , c'],
  ['tree_name,price\n"=""00417""",1', '00417'],
  ['tree_name,price\n="00417",1', '00417'],
  ['{"tree_name":1234567890123456789,"price":1}', '1234567890123456789'],
  ['{"tree_name":1.10,"price":1}', '1.10'],
  ["tree_name,price\n'+1 555,1", "'+1 555"],
  ["tree_name,price,state,reason,run_id\n'+1 555,1,stopped,,a", '+1 555'],
  ["tree_name,price,state,reason,run_id\n''+1 555,1,stopped,,a", "'+1 555"],
])('takes the value that was meant from %j', async (content, tree_name) => {
  expect(await read(content)).toMatchObject([{ tree_name }]);
});

test("a sheet's total is not taken for a record", async () => {
  await expect(read('tree_name,price\nAsh,2\nTotal,2\n')).rejects.toThrow(
    "Line 3: It looks like a sheet's total",
  );
  expect(await read('tree_name,price\nTotal,2\nAsh,2\n')).toHaveLength(2);
});

test('columns can be chosen, ignored and left empty, and those that go unused are named', async () => {
  const options = { columns: { tree_name: 'Baum' }, ignore: ['Noet'], allow_empty: ['tree_name'] };
  const { rows, notes } = await fileOf('Baum,price,Noet\n,1,x\n,1,y', options);
  expect(rows[0].params).toEqual({ tree_name: '', price: '1' });
  expect(notes).toEqual([expect.stringContaining('anywhere: Noet'), expect.stringContaining('line 3')]);
});

test('a column for a field that the skill always fills alike is refused', async () => {
  const fixed = planOf({ title: {} }, [{ action: 'select', target: { label: 'Priority' }, value: 'Normal' }]);
  await expect(read('title,priority\nLeak,High', {}, fixed)).rejects.toThrow('always enters the same');
});

test('a column for a value of the example that no step enters is refused, unless it is ignored', async () => {
  const plan = { ...planOf({ title: {} }), unentered: ['text'] };
  await expect(read('title,Text\nLeak,A hose', {}, plan)).rejects.toThrow('no step of the skill enters it');
  expect(await read('title,Text\nLeak,A hose', { ignore: ['Text'] }, plan)).toHaveLength(1);
});

test('a bad cell can cost only its row', async () => {
  const { rows } = await fileOf('tree_name,price\nAsh,many\nElm,"1,50"', { skip_invalid: true });
  expect(rows).toMatchObject([
    { problem: expect.stringContaining('must be a number') },
    { params: { price: '1.50' }, problem: undefined },
  ]);
});

const dated = planOf({ due: { type: 'date' } });
const datesIn = async (cells, options = {}) =>
  (await read(`due\tnote\n${cells.join('\n')}`, options, dated)).map(({ due }) => due);

test.each([
  [['14.03.2027', '1.4.2027']],
  [['2027/03/14', '2027-04-01 00:00:00']],
  [['14 March 2027', 'Apr 1st, 2027']],
  [['14. März 2027', '01-Apr-2027']],
  [['03/14/2027', '4/1/2027']],
])('reads the dates %j', async (cells) => {
  expect(await datesIn(cells)).toEqual(['2027-03-14', '2027-04-01']);
});

test('asks for the order of dates that allow two', async () => {
  await expect(datesIn(['03/04/2027'])).rejects.toThrow('could be 2027-04-03 or 2027-03-04');
  await expect(datesIn(['14/03/2027', '03/14/2027'])).rejects.toThrow(
    'both the day first and the month first',
  );
  await expect(datesIn(['14/03/27'])).rejects.toThrow('whole year');
  expect(await datesIn(['03/04/2027'], { date_order: 'mdy' })).toEqual(['2027-03-04']);
});

test('a row names its files, by their path or by the end of it', async () => {
  const uploading = planOf({ file: {} }, [
    { action: 'upload', target: { label: 'File' }, files: '{{file}}' },
  ]);
  const fileNames = ['scans/a.pdf', 'scans/old/b.pdf', 'scans/new/b.pdf'];
  const tryWith = (cell, options = { fileNames }) => read(`file\n${cell}`, options, uploading);
  expect(await tryWith('A.pdf\nnew/b.pdf')).toHaveLength(2);
  await expect(tryWith('b.pdf')).rejects.toThrow('could be');
  await expect(tryWith('c.pdf')).rejects.toThrow("Line 2: The file c.pdf is not among the batch's files");
  await expect(tryWith('../a.pdf')).rejects.toThrow("not in the session's directory");
  await expect(tryWith('a.pdf', {})).rejects.toThrow('The skill uploads files');
});

/** A cell is a value, or a value with its format. */
const workbookOf = (sheets) =>
  writeXlsx({
    sheets: Object.entries(sheets).map(([name, rows]) => ({
      name,
      rows: rows.map((row) => row.map((cell) => (Array.isArray(cell) ? cell[0] : cell))),
      cells: new Map(
        rows.flatMap((row, y) =>
          row.flatMap((cell, x) =>
            Array.isArray(cell) ? [[`${y},${x}`, { value: cell[0], style: { numFmt: cell[1] } }]] : [],
          ),
        ),
      ),
    })),
  });

test("a workbook is read by each cell's type", async () => {
  const typed = planOf({ code: {}, due: { type: 'date' }, price: { type: 'number' }, at: { type: 'time' } });
  const rows = [
    ['Spring orders'],
    ['Code', 'Due', 'Price', 'At'],
    [[417, '00000'], [46460, 'mm/dd/yy'], 0.1 + 0.2, [0.375, 'h:mm']],
    [4006381333931, [46460, 'd-mmm'], [1.234, '0.000'], '9:30'],
    ['007', '14.03.2027', '1,50', '9:30'],
  ];
  const values = await read(await workbookOf({ Notes: [['Read me']], Orders: rows }), {}, typed);
  expect(values.map((row) => Object.values(row).join(' '))).toEqual([
    '00417 2027-03-14 0.3 09:00',
    '4006381333931 2027-03-14 1.234 9:30',
    '007 2027-03-14 1.50 9:30',
  ]);
});

test('a workbook is refused where digits are lost, or several sheets fit', async () => {
  const sheet = [
    ['tree_name', 'price'],
    ['Ash', 1],
  ];
  await expect(read(await workbookOf({ A: [sheet[0], [2 ** 60, 1]] }))).rejects.toThrow(
    'cut a long number short',
  );
  await expect(read(await workbookOf({ A: sheet, B: sheet }))).rejects.toThrow('Name the sheet');
  expect(await read(await workbookOf({ A: sheet, B: sheet }), { sheet: 'B' })).toHaveLength(1);
  await expect(read((await workbookOf({ A: sheet })).subarray(0, 500))).rejects.toThrow('no whole .xlsx');
});
