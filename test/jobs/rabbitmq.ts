import { startRabbitMq } from '../apps/rabbitmq.ts';
import { ABSENT, at, button, click, fill, link, prose, REFUSED, select, table } from './calls.ts';

const HOSTS = ['orchard', 'shed roof', 'shed', "l'été & co", '19.90'];
const USERS = ['gardener', "Zoë O'Neill", 'beekeeper', 'cashier', 'bob', 'bo', 'false', 'intern', 'mason'];

export async function start(front) {
  const app = await startRabbitMq();
  const { api } = app;
  const of = (...names) => names.map(encodeURIComponent).join('/');
  for (const host of HOSTS) {
    await api('PUT', `/vhosts/${of(host)}`, {});
    await api('PUT', `/queues/${of(host, `orders of ${host}`)}`, { durable: true });
  }
  for (const user of USERS) await api('PUT', `/users/${of(user)}`, { password_hash: '', tags: 'monitoring' });

  const queues = async () =>
    (await api('GET', '/queues')).map(({ vhost, name, durable, arguments: more }) => ({
      id: of(vhost, name),
      host: vhost,
      name,
      durability: durable ? 'Durable' : 'Transient',
      note: more['x-note'] ?? '',
    }));
  async function users() {
    const all = await api('GET', '/permissions');
    return USERS.map((user) => {
      const own = (field) => `${all.filter((each) => each.user === user).map((each) => each[field])}`;
      return { id: user, user, host: own('vhost'), write: own('write'), read: own('read') };
    });
  }
  const field = (name) => ({ selector: `form[action="#/permissions"][method=put] [name=${name}]` });
  const jobs = {
    create: {
      byHand: true,
      path: '/#/queues',
      key: 'name',
      records: queues,
      calls: (values) => [
        click(at('h2', 'Add a new queue')),
        select(at('select[name=vhost]'), values.host),
        fill(at('[name=name]'), values.name),
        select(at('[name=durable]'), values.durability),
        fill(at('#arguments_1_mfkey'), 'x-note'),
        fill(at('#arguments_1_mfvalue'), values.note),
        click(at('[value="Add queue"]')),
      ],
      ...table(
        ['host', 'name', 'durability', 'note'],
        ['the example', 'orchard', 'harvest', 'Transient', 'Picked by hand'],
        ['accents and apostrophes', HOSTS[3], `Renée's "naïve" list & co`, 'Durable', 'Größe <M>, 50% off'],
        ['a long text', 'orchard', 'pruning', 'Durable', prose(1500, 'Thin the fruit in June. ')],
        ['a name that is refused', 'orchard', 'amq.mine', 'Durable', 'Reserved', REFUSED],
        ['19.90, false', '19.90', 'prices', 'Transient', 'false'],
        ["a choice that begins another's", 'shed', 'orders', 'Durable', 'A short name'],
        ['a choice only in another list', 'Quorum', 'votes', 'Durable', 'A type', ABSENT],
        ['a name that is taken', 'shed', 'orders of shed', 'Transient', 'Again', REFUSED],
        ['a blank cell', 'shed roof', 'gutters', 'Durable', ''],
      ),
    },
    change: {
      path: '/#/users',
      key: 'user',
      changes: true,
      records: users,
      calls: (values) => [
        link(values.user),
        select(field('vhost'), values.host),
        fill(field('write'), values.write),
        fill(field('read'), values.read),
        button('Set permission'),
      ],
      ...table(
        ['user', 'host', 'write', 'read'],
        ['the example', 'gardener', 'orchard', '^harvest$', '^orders.*'],
        ['accents and apostrophes', USERS[1], HOSTS[3], `^(crème|"l'été")$`, '<M>&50%'],
        ['a long text', 'beekeeper', 'orchard', `${prose(1200, 'hive|comb|honey|')}wax`, '^bees'],
        ['a pattern that is refused', 'intern', 'shed', '(unclosed', '^tea', REFUSED],
        ['19.90, false', 'false', '19.90', '19.90', 'false'],
        ["begins another's name and choice", 'bo', 'shed', '^tools', '^nails'],
        ['only in another column', 'monitoring', 'shed', '^tags', '^tag', ABSENT],
        ['a choice that does not exist', 'mason', 'cellar', '^walls', '^bricks', ABSENT],
        ['a duplicate of row 5', 'bo', 'shed', '^tools', '^nails'],
        ['a blank cell', 'cashier', 'shed roof', '', '^till', { stored: { write: '.*' } }],
      ),
    },
    export: {
      path: '/#/',
      records: queues,
      exported({ host }, file) {
        const names = JSON.parse(file).queues.map(({ name }) => name);
        return `${names.filter((name) => name.startsWith('orders of'))}` === `orders of ${host}`;
      },
      calls: ({ host }) => [
        click('Export definitions'),
        select({ selector: '[name=vhost-download]' }, host),
        button('Download broker definitions'),
      ],
      ...table(
        ['host'],
        ['the example', 'orchard'],
        ['accents and apostrophes', HOSTS[3]],
        ['only in another list', 'gardener', ABSENT],
        ['19.90', '19.90'],
        ["begins another's name", 'shed'],
        ['with a space', 'shed roof'],
        ['a duplicate of row 4', 'shed'],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/') }],
    fill({ selector: '[name=username]' }, app.user),
    fill({ selector: '[name=password]' }, app.password, { submit: true }),
    ['wait', { text: 'Export definitions' }],
  ];
  return { app, signIn, jobs };
}
