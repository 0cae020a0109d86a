// Made this folder's home with the release 40144c9: npx tsx test/daemon/format-2/record.ts PATH/TO/ITS/dist/cli.cjs
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { orderSteps, startShop } from '../../runs/shop.ts';
import { startDaemon } from '../../support/daemon.ts';
import { configFor, SHOP } from '../format-1/shop.ts';

const shop = await startShop();
const daemon = await startDaemon({ bin: process.argv[2], config: configFor(shop.site) });
const computer = await daemon.conifer.computers.create({ name: 'work' });
const files = [
  { path: 'SKILL.md', content: '---\nname: order\ndescription: Orders a tree.\n---\n' },
  { path: 'steps.yaml', content: orderSteps({ url: () => `${SHOP}/` }) },
];
await computer.skills.import({ files });
await computer.skills.activate('order', 1);
await computer.schedules.set('leap', { cron: '0 2 29 2 *', batch: { skill: 'order', content: 'tree\nAsh' } });
shop.hold = ({ tree }) => (tree === 'Elm' ? new Promise(() => {}) : undefined);
const batch = await computer.batches.start({
  skill: 'order',
  content: 'Tree;Who\nAsh;Ada\nWeed;Bo\nElm;Cy\nYew;Di',
});
while (shop.orders.length < 2) await delay(50);
const { id } = await computer.get();
writeFileSync(
  join(import.meta.dirname, 'answers.json'),
  JSON.stringify({ batch, schedules: await computer.schedules.list() }),
);
await daemon.stop('SIGKILL');

const own = `computers/${id}`;
for (const file of ['conifer.db', `${own}/runs/runs.db`])
  new Database(join(daemon.home, file)).exec('VACUUM').close();
for (const path of ['conifer.db', 'home.json', `${own}/conifer.json`, `${own}/skills`, `${own}/runs/runs.db`])
  cpSync(join(daemon.home, path), join(import.meta.dirname, 'home', path), {
    recursive: true,
    filter: (from) => !/\/skills\/active/.test(from),
  });
await daemon.close();
shop.site.close();
