import { beforeAll, expect, test } from 'vitest';
import { useStage } from '../page/stage.ts';
import { addWidgets } from './index.ts';

const stage = useStage();
let widgets;
beforeAll(() => {
  widgets = addWidgets(stage.site);
});
async function open(name, text) {
  await stage.session.page.navigate(widgets.url(name));
  await stage.run('wait', { text });
}

const CODE = 'function next(a) {\n  if (a) { return "x"; }\n}';
const PROSE = 'First line\nSecond (and last) line';

test.each([
  ['monaco', CODE],
  ['monaco?textarea', CODE],
  ['codemirror', CODE],
  ['codemirror', Array.from({ length: 300 }, (_, line) => `let a${line};`).join('\n')],
  ['quill', PROSE],
  ['tiptap', PROSE],
])("fill replaces the text in %s's own model", async (name, text) => {
  widgets.reset();
  await open(name, 'old');
  const { matches } = await stage.run('find', { role: 'textbox' });
  await stage.run('fill', { ref: matches[0].ref, text });
  await stage.run('click', { role: 'button', name: 'Save' });
  expect(widgets.data.documents).toMatchObject([{ text }]);
});

test('masked fields get their values, and one that does not fit is an error', async () => {
  await open('masks', 'Save');
  const fields = {
    Phone: '5550142000',
    'Credit limit': '12345.5',
    Card: '4111111111111111',
    Birthday: '25/04/1990',
  };
  for (const round of [1, 2])
    for (const [label, text] of Object.entries(fields))
      await stage.run('fill', { label, text, report: round === 1 });
  expect(await stage.evaluate('model()')).toEqual({
    phone: '5550142000',
    limit: '12345.5',
    card: '4111111111111111',
    birthday: '25041990',
  });
  expect((await stage.refused('fill', { label: 'Phone', text: 'call me' })).slug).toBe('value-not-accepted');
});

test('the Ant Design page creates an invoice', async () => {
  await open('antd', 'INV-0001');
  await stage.run('click', { role: 'button', name: 'New invoice' });
  await stage.run('fill', { label: 'Number', text: 'INV-9000' });
  const { text } = await stage.run('snapshot');
  expect(text).toMatch(/A dialog covers the page.*switch "Reminders"/s);
  expect(text).not.toMatch(/INV-0001|clickable \[/);

  const choices = {
    Customer: ['Customer 150'],
    Region: ['Region 47'],
    Tags: ['Export', 'Priority'],
    Terms: ['Net 30'],
  };
  for (const [label, values] of Object.entries(choices)) await stage.run('select', { label, values });
  await stage.run('fill', { label: 'Due date', text: '2027-03-09' });
  await stage.run('fill', { label: 'Amount', text: '125' });
  expect((await stage.refused('select', { label: 'Terms', values: ['Net 45'] })).message).toContain(
    '"Net 60"',
  );
  await stage.run('click', { role: 'button', name: 'Create' });
  await expect
    .poll(() => widgets.data.invoices.at(-1))
    .toMatchObject({
      number: 'INV-9000',
      customer: 'Customer 150',
      region: 'Region 47',
      tags: ['Export', 'Priority'],
      terms: 'Net 30',
      due: '2027-03-09',
      amount: 125,
    });
});

test("Ant Design's table is extracted through its pages", async () => {
  widgets.reset();
  await open('antd', 'INV-0001');
  const { rows, complete } = await stage.session.page.extract({}, { pages: 10 });
  expect([rows.map((row) => row.Number), complete]).toEqual([
    widgets.data.invoices.map(({ number }) => number),
    true,
  ]);
});

test.each(['ag-grid', 'ag-grid?pinned'])(
  '%s says how many rows show, and gives all of them',
  async (name) => {
    widgets.reset();
    await open(name, 'SKU-0002');
    expect((await stage.run('snapshot')).text).toMatch(
      /\d+ of 500 rows are shown.*gridcell "Zinc Washer 2" \[ref=/s,
    );
    const { rows, complete } = await stage.session.page.extract();
    expect(rows.map(({ SKU, Stock }) => [SKU, Number(Stock)])).toEqual(
      widgets.data.products.map(({ sku, stock }) => [sku, stock]),
    );
    expect(complete).toBe(true);
  },
);

test('the AG Grid page saves an edited cell', async () => {
  await open('ag-grid', 'SKU-0002');
  await stage.run('click', { name: 'Zinc Washer 2' });
  for (const key of ['X', 'Enter']) await stage.run('press', { key });
  await expect.poll(() => widgets.data.products[1].name).toBe('X');
  await stage.run('click', { row: 'SKU-0003', column: 'Finish', count: 2 });
  await stage.run('select', { role: 'combobox', values: ['Copper'] });
  await expect.poll(() => widgets.data.products[2].finish).toBe('Copper');
});
