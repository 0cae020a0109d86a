import { startReactAdmin } from '../apps/react-admin.ts';
import { button, check, click, fill, link, see, select } from './calls.ts';
import { CATEGORIES, change, create, PRODUCTS } from './products.ts';

export async function start() {
  const app = await startReactAdmin();
  const { api } = app;
  for (const name of CATEGORIES) await api('POST', '/categories', { name });
  for (const { category, ...product } of PRODUCTS)
    await api('POST', '/products', { ...product, category_id: CATEGORIES.indexOf(category) + 1 });

  const records = async () =>
    (await api('GET', '/products')).map(({ id, name, sku, category_id, price, available, notes }) => {
      return { id, name, sku, category: CATEGORIES[category_id - 1], price, available, notes };
    });
  const details = (values) => [
    select('Category', values.category),
    fill('Price', values.price),
    check('Available', values.available === 'true'),
    fill('Notes', values.notes),
    button('Save'),
  ];
  const path = '/#/products';
  const jobs = {
    create: {
      ...create,
      path,
      records,
      calls: (values) => [
        link('Create'),
        fill('Name', values.name),
        fill('Sku', values.sku),
        ...details(values),
      ],
    },
    // The page says "Element updated" at once, and sends the change only when its offer to undo has gone.
    change: {
      ...change,
      path,
      records,
      calls: (values) => [
        fill('Search', values.name),
        see('1-1 of 1'),
        click({ row: values.name, column: 'Name' }),
        ...details(values),
      ],
    },
  };
  return { app, signIn: [], jobs };
}
