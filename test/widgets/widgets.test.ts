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

test.each([
  ['monaco', 'documents', { text: 'function old() {\n  return 1;\n}\n' }],
  ['codemirror', 'documents', { text: 'function old() {\n  return 1;\n}\n' }],
  ['quill', 'documents', { text: 'An old draft.' }],
  ['tiptap', 'documents', { text: 'An old draft.' }],
  ['masks', 'contacts', { phone: '', card: '' }],
])("the %s page saves its library's own model", async (name, collection, record) => {
  widgets.reset();
  await open(name, 'Save');
  await stage.run('click', { role: 'button', name: 'Save' });
  await expect.poll(() => widgets.data[collection]).toMatchObject([record]);
});

test('the Ant Design page creates an invoice', async () => {
  await open('antd', 'INV-0001');
  await stage.run('click', { role: 'button', name: 'New invoice' });
  await stage.run('fill', { role: 'textbox', name: 'Number', text: 'INV-9000' });
  await stage.run('click', { role: 'button', name: 'Create' });
  await expect.poll(() => widgets.data.invoices.at(-1)).toMatchObject({ id: 46, number: 'INV-9000' });
});

test('the AG Grid page saves an edited cell', async () => {
  await open('ag-grid', 'SKU-0002');
  await stage.run('click', { name: 'Zinc Washer 2' });
  for (const key of ['X', 'Enter']) await stage.run('press', { key });
  await expect.poll(() => widgets.data.products[1].name).toBe('X');
});
