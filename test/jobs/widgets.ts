import { startWidgets } from '../widgets/index.ts';
import { button, click, count, fill, press, select, words } from './calls.ts';

export async function start() {
  const app = await startWidgets();
  const sku = (n) =>
    `SKU-${String([2, 5, 45, 7, 310, 9, 120, 11, 499, 13, 64, 3, 4, 6, 8][n]).padStart(4, '0')}`;
  const product = (values) => app.data.products.find((each) => each.sku === values.sku);
  const jobs = {
    'create-invoice': {
      path: '/widgets/antd',
      values: (n) => ({
        number: `NEW-${900 + n}`,
        customer: `Customer ${String(150 - n * 9).padStart(3, '0')}`,
        terms: ['Net 30', 'Net 15', 'Net 60'][n % 3],
        due: `2027-0${1 + (n % 9)}-1${n % 10}`,
        amount: `${125 + n * 70}`,
      }),
      calls: ({ number, customer, terms, due, amount }) => [
        button('New invoice'),
        fill('Number', number),
        select('Customer', customer),
        select('Terms', terms),
        fill('Due date', due),
        fill('Amount', amount),
        button('Create'),
      ],
      found: (values) =>
        count(app.data.invoices, (each) =>
          Object.entries(values).every(([key, value]) => `${each[key]}` === value),
        ),
      awkward: { amount: '99999' },
    },
    'delete-invoice': {
      path: '/widgets/antd',
      values: (n) => ({ number: `INV-${String(n + 2).padStart(4, '0')}` }),
      calls: ({ number }) => [button('Delete', { row: number }), button('OK')],
      found: ({ number }) => Number(!app.data.invoices.some((each) => each.number === number)),
    },
    'rename-product': {
      path: '/widgets/ag-grid',
      values: (n) => ({ sku: sku(n), name: words(n, 'bolt') }),
      calls: ({ sku, name }) => [
        click({ row: sku, column: 'Name' }, { count: 2 }),
        fill({ role: 'textbox', selector: '.ag-cell input' }, name),
        press('Enter'),
      ],
      found: (values) => Number(product(values)?.name === values.name),
      awkward: { sku: 'SKU-9999' },
    },
    'set-stock': {
      path: '/widgets/ag-grid',
      values: (n) => ({ sku: sku(n), stock: `${7001 + n}` }),
      calls: ({ sku, stock }) => [
        click({ row: sku, column: 'Stock' }, { count: 2 }),
        fill({ selector: '.ag-cell input' }, stock),
        press('Enter'),
      ],
      found: (values) => Number(`${product(values)?.stock}` === values.stock),
      awkward: { stock: 'many' },
    },
  };
  return { app, signIn: [], jobs };
}
