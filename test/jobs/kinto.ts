import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { startKinto } from '../apps/kinto.ts';
import { at, button, check, click, fill, select } from './calls.ts';
import { attach, CATEGORIES, change, create, fileWith, PRODUCTS } from './products.ts';

const COLLECTION = '/buckets/shop/collections/products';
const SCHEMA = {
  type: 'object',
  required: ['name', 'sku'],
  properties: {
    name: { type: 'string', title: 'Name' },
    sku: { type: 'string', title: 'SKU' },
    category: { type: 'string', title: 'Category', enum: CATEGORIES },
    price: { type: 'number', title: 'Price', minimum: 0 },
    available: { type: 'boolean', title: 'Available', default: false },
    notes: { type: 'string', title: 'Notes', maxLength: 2000 },
  },
};

export async function start(front) {
  const app = await startKinto();
  const { api } = app;
  await api('PUT', '/buckets/shop', {});
  await api('PUT', COLLECTION, {
    schema: SCHEMA,
    uiSchema: { 'ui:order': Object.keys(SCHEMA.properties), notes: { 'ui:widget': 'textarea' } },
    displayFields: ['name', 'sku', 'category', 'price'],
    attachment: { enabled: true, required: false },
  });
  for (const product of PRODUCTS) await api('POST', `${COLLECTION}/records`, product);
  const records = async () =>
    (await api('GET', `${COLLECTION}/records`)).map(
      ({ id, name, sku, category, price, available, notes, attachment }) => {
        const file = attachment && fileWith(readFileSync(join(app.files, basename(attachment.location))));
        return { id, name, sku, category, price, available, notes, file };
      },
    );
  const path = `/v1/admin/#${COLLECTION}/records`;
  const open = (name) => click({ selector: '[title="Edit record"]', row: name });
  const jobs = {
    create: {
      ...create,
      // Kinto keeps no field unique.
      rows: create.rows.map((row) =>
        /SKU that is taken|duplicate/.test(row.about) ? { ...row, taken: true } : row,
      ),
      byHand: true,
      path,
      records,
      calls: (values) => [
        click(at('.btn-record-add')),
        fill(at('#root_name'), values.name),
        fill(at('#root_sku'), values.sku),
        select(at('#root_category'), values.category),
        fill(at('#root_price'), values.price),
        check(at('#root_available'), values.available === 'true'),
        fill(at('#root_notes'), values.notes),
        click(at('.rjsf [type=submit]', 'Create record')),
      ],
    },
    change: {
      ...change,
      path,
      records,
      calls: (values) => [
        open(values.name),
        select('Category', values.category),
        fill('Price', values.price),
        check('Available', values.available === 'true'),
        fill('Notes', values.notes),
        button('Update record'),
      ],
    },
    attach: {
      ...attach,
      path,
      records,
      calls: (values) => [
        open(values.name),
        ['upload', { selector: '[type=file]', paths: [values.file] }],
        button('Update record'),
      ],
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/v1/admin/') }],
    check({ role: 'radio', name: 'Basic Auth' }),
    fill({ selector: '#root_credentials_username' }, app.user),
    fill({ selector: '#root_credentials_password' }, app.password, { submit: true }),
    ['wait', { text: 'Create bucket' }],
  ];
  return { app, signIn, jobs };
}
