import { startConsul } from '../apps/consul.ts';
import { ABSENT, at, button, check, click, fill, link, prose, REFUSED, select, table } from './calls.ts';

const NOTE = 'Agreed with the shop team for the spring sale. ';
const SERVICES = [
  'billing',
  'cart',
  'cart-api',
  'ledger',
  'mailer',
  'orders',
  'orders-db',
  'search',
  'stock',
];
const SOURCES = [
  'kiosk',
  "zoë's-café",
  'reports',
  'price-19.90',
  'web-admin',
  'web',
  'backup',
  'scanner',
  'printer',
];
const KEYS = [
  'frost_alarm',
  'hose',
  'hose_reel',
  'old_rake_2019',
  'old_rake_2020',
  'price_19.90',
  'rain_limit',
  'sale_false',
  'trial_a',
  'trial_b',
  'trial_c',
  'water_plan',
  "zoë's plot",
];

export async function start() {
  const app = await startConsul();
  const { api } = app;
  for (const Service of SERVICES)
    await api('PUT', '/catalog/register', { Node: 'shop', Address: '127.0.0.1', Service: { Service } });
  for (const [SourceName, DestinationName] of [
    ...SOURCES.map((name) => [name, 'ledger']),
    ['backup', 'stock'],
  ])
    await api('POST', '/connect/intentions', {
      SourceName,
      DestinationName,
      SourceType: 'consul',
      Action: 'allow',
      Description: 'Unchecked',
    });
  for (const key of KEYS) await api('PUT', `/kv/${encodeURIComponent(key)}`, 'unchecked');
  const intentions = async () =>
    (await api('GET', '/connect/intentions')).map((each) => ({
      id: each.ID,
      source: each.SourceName,
      destination: each.DestinationName,
      action: { allow: 'Allow', deny: 'Deny' }[each.Action],
      description: each.Description,
    }));
  const details = (values) => [
    check({ role: 'radio', name: values.action }),
    fill('Description (Optional)', values.description),
    button('Save'),
  ];
  const service = (n) => ({ selector: `[role=group] fieldset:nth-child(${n}) .ember-power-select-trigger` });
  const path = '/ui/dc1/intentions';
  const jobs = {
    create: {
      path,
      key: 'source',
      records: intentions,
      calls: (values) => [
        link('Create'),
        select(service(1), values.source),
        select(service(2), values.destination),
        ...details(values),
      ],
      ...table(
        ['source', 'destination', 'action', 'description'],
        ['the example', 'billing', 'mailer', 'Allow', 'Sends the invoices'],
        ['accents and apostrophes', 'search', 'stock', 'Allow', `Renée's "naïve" <M> & co`],
        ['a long text', 'orders-db', 'billing', 'Deny', prose(480, NOTE)],
        ['a pair that is taken', 'billing', 'mailer', 'Deny', 'Once more', REFUSED],
        ['19.90', 'stock', 'search', 'Deny', '19.90'],
        ["begins another's name, false", 'cart', 'orders', 'Allow', 'false'],
        ['an action only in another column', 'mailer', 'cart', 'ledger', 'No such action', ABSENT],
        ['a duplicate of row 5', 'cart', 'orders', 'Allow', 'false', REFUSED],
        ['a text that is too long', 'orders', 'search', 'Allow', prose(600, NOTE), REFUSED],
        ['a blank cell', 'cart-api', 'orders-db', 'Deny', ''],
      ),
    },
    change: {
      path,
      key: 'source',
      changes: true,
      records: intentions,
      calls: (values) => [
        fill({ selector: '[type=search]' }, values.source),
        link(values.source),
        ...details(values),
      ],
      ...table(
        ['source', 'action', 'description'],
        ['the example', 'kiosk', 'Deny', 'Closed for the winter'],
        ['accents and apostrophes', SOURCES[1], 'Deny', `Größe <M>, "l'été" & 50% off`],
        ['a long text', 'reports', 'Deny', prose(480, NOTE)],
        ['a text that is too long', 'scanner', 'Deny', prose(600, NOTE), REFUSED],
        ['19.90, the action that it has', 'price-19.90', 'Allow', '19.90'],
        ["begins another's name, false", 'web', 'Deny', 'false'],
        ['only in another column', 'ledger', 'Deny', 'This is a destination', ABSENT],
        ['a source that two intentions have', 'backup', 'Deny', 'Which one?', REFUSED],
        ['a duplicate of row 5', 'web', 'Deny', 'false'],
        ['a blank cell', 'printer', 'Deny', ''],
      ),
    },
    each: {
      byHand: true,
      path: '/ui/dc1/kv',
      records: async () =>
        (await api('GET', '/kv/?recurse')).map(({ Key, Value }) => ({ id: Key, value: Value })),
      each: { fits: ({ word }, { id }) => id.includes(word), becomes: () => undefined },
      calls: ({ word }) => [
        [
          'point',
          {
            ...at('td a', KEYS[0]),
            as: 'rows',
            where: [{ column: 'Name', test: 'contains', value: word, name: 'word' }],
          },
        ],
        click(at('td a', KEYS[0])),
        click(at('form button.type-delete', 'Delete')),
        click(at('form button.type-delete', 'Confirm Delete')),
      ],
      ...table(
        ['word'],
        ['the example', 'frost'],
        ['three in a row', 'trial'],
        ['two in a row', 'old_rake'],
        ['only in the values', 'unchecked'],
        ["begins another's name", 'hose'],
        ['accents and apostrophes', "zoë's"],
        ['a duplicate of row 1', 'trial'],
        ['19.90', '19.90'],
        ['false', 'false'],
      ),
    },
  };
  return { app, signIn: [], jobs };
}
