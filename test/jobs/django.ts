import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDjango } from '../apps/django.ts';
import { at, button, check, click, fill, link, select } from './calls.ts';
import { attach, change, create, fileWith, insertProducts } from './products.ts';

export async function start(front) {
  const app = await startDjango();
  const products = await insertProducts(app.sql, {
    prefix: 'shop_',
    category: 'category_id',
    more: { leaflet: '' },
  });
  const records = async () =>
    (await products()).map(({ leaflet, ...product }) => ({
      ...product,
      file: leaflet && fileWith(readFileSync(join(app.media, leaflet))),
    }));
  const path = '/admin/shop/product/';
  const jobs = {
    create: {
      ...create,
      path,
      records,
      calls: (values) => [
        click({ selector: '.object-tools .addlink' }),
        fill('Nom', values.name),
        fill('Référence', values.sku),
        select({ selector: '.select2-selection' }, values.category),
        fill('Prix', values.price),
        check('Disponible', values.available === 'true'),
        fill('Remarques', values.notes),
        button('Enregistrer'),
      ],
    },
    change: {
      ...change,
      byHand: true,
      path,
      records,
      calls: (values) => [
        fill(at('#searchbar'), values.name, { submit: true }),
        click(at('#result_list a', values.name)),
        click(at('.select2-selection')),
        ['type', { text: values.category }],
        click(at('.select2-results__option', values.category)),
        fill(at('#id_price'), values.price),
        check(at('#id_available'), values.available === 'true'),
        fill(at('#id_notes'), values.notes),
        click(at('[name=_save]')),
      ],
    },
    attach: {
      ...attach,
      path,
      records,
      calls: (values) => [
        fill({ selector: '#searchbar' }, values.name, { submit: true }),
        link(values.name),
        ['upload', { label: 'Notice', paths: [values.file] }],
        button('Enregistrer'),
      ],
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/admin/') }],
    fill({ selector: '#id_username' }, app.user),
    fill({ selector: '#id_password' }, app.password, { submit: true }),
    ['wait', { text: 'Produits' }],
  ];
  return { app, signIn, jobs };
}
