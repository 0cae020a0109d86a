import { startPocketBase } from '../apps/pocketbase.ts';
import { button, check, click, fill, select } from './calls.ts';
import { CATEGORIES, change, create, PRODUCTS } from './products.ts';

export async function start(front) {
  const app = await startPocketBase();
  const { api } = app;
  await api('POST', '/collections', {
    name: 'products',
    fields: [
      { name: 'name', type: 'text', required: true },
      { name: 'sku', type: 'text' },
      { name: 'category', type: 'select', maxSelect: 1, values: CATEGORIES },
      { name: 'price', type: 'number', min: 0 },
      { name: 'available', type: 'bool' },
      { name: 'notes', type: 'text', max: 2000 },
    ],
    indexes: ['CREATE UNIQUE INDEX one_sku ON products (sku)'],
  });
  for (const product of PRODUCTS) await api('POST', '/collections/products/records', product);

  const records = async () => (await api('GET', '/collections/products/records?perPage=100')).items;
  const path = '/_/#/collections?collection=products';
  const details = (values) => [
    select('category', values.category),
    fill('price', values.price),
    check('available', values.available === 'true'),
    fill('notes', values.notes),
  ];
  const jobs = {
    create: {
      ...create,
      path,
      records,
      calls: (values) => [
        button('New record'),
        fill('name', values.name),
        fill('sku', values.sku),
        ...details(values),
        button('Create'),
      ],
    },
    change: {
      ...change,
      path,
      records,
      calls: (values) => [
        fill({ selector: '.searchbar .cm-content' }, values.name, { submit: true }),
        click({ row: values.name, column: 'name' }),
        ...details(values),
        button('Save changes'),
      ],
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/_/') }],
    fill({ selector: '[type=email]' }, app.user),
    fill({ selector: '[type=password]' }, app.password, { submit: true }),
    ['wait', { text: 'New record' }],
  ];
  return { app, signIn, jobs };
}
