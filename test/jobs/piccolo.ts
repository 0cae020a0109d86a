import { isDeepStrictEqual } from 'node:util';
import { parse } from 'csv-parse/sync';
import { startPiccolo } from '../apps/piccolo.ts';
import { at, button, click, fill, select, table } from './calls.ts';
import { change, create, insertProducts } from './products.ts';

export async function start(front) {
  const app = await startPiccolo();
  const records = await insertProducts(app.sql);
  const path = '/#/product/';
  const field = (name) => ({ selector: `[name=${name}]` });
  const details = (values, choice) => [
    fill({ selector: '.key_search input[type=text]' }, values.category),
    click(choice),
    fill(field('price'), values.price),
    select(field('available'), values.available === 'true' ? 'True' : 'False'),
    fill(field('notes'), values.notes),
  ];
  const jobs = {
    create: {
      ...create,
      byHand: true,
      path,
      records,
      calls: (values) => [
        click(at('a.button', 'ADD ROW')),
        fill(field('name'), values.name),
        fill(field('sku'), values.sku),
        ...details(values, at('.key_search li', values.category)),
        click(at('button', 'CREATE')),
      ],
    },
    change: {
      ...change,
      path,
      records,
      calls: (values) => [
        click({ row: values.name, column: 'id' }),
        ...details(values, values.category),
        button('Save'),
      ],
    },
    export: {
      path,
      records,
      exported: ({ word }, file, products) =>
        isDeepStrictEqual(
          parse(file, { columns: true }).map(({ sku }) => sku),
          products
            .filter(({ name }) => name.toLowerCase().includes(word.toLowerCase()))
            .map(({ sku }) => sku),
        ),
      calls: ({ word }) => [
        click('Show filters'),
        fill(field('name'), word),
        button('Apply'),
        click('Export CSV'),
        button('Download'),
        ['wait', { download: true }],
      ],
      ...table(
        ['word'],
        ['the example', 'Garden'],
        ['accents and apostrophes', "Zoë's crème"],
        ["begins another's name", 'Hose'],
        ['a name that two products have', 'Twine'],
        ['only in another column', 'P-105', { taken: false }],
        ['19.90', '19.90', { taken: false }],
        ['in many names', 'in'],
        ['a duplicate of row 2', 'Hose'],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/') }],
    fill(field('username'), app.user),
    fill(field('password'), app.password, { submit: true }),
    ['wait', { text: 'Welcome' }],
  ];
  return { app, signIn, jobs };
}
