import { text } from 'node:stream/consumers';
import { afterAll, beforeAll } from 'vitest';
import { folderOf } from '../skills/stage.ts';
import { startDaemon } from '../support/daemon.ts';
import { orderSteps, startShop } from './shop.ts';

/** A daemon whose Computer "work" has the active skill `order`. */
export function useShop(configure = async () => ({}), makeHome = () => undefined) {
  const stage = { shop: undefined, daemon: undefined, computer: undefined };
  beforeAll(async () => {
    stage.shop = await startShop();
    const { site } = stage.shop;
    stage.daemon = await startDaemon({
      home: makeHome(),
      config: { network: { host_ports: [site.port] }, ...(await configure()) },
    });
    stage.computer = await stage.daemon.conifer.computers.create({ name: 'work' });
    await stage.computer.skills.import(folderOf('order', orderSteps(site)));
    await stage.computer.skills.activate('order', 1);
  });
  afterAll(async () => {
    await stage.daemon?.close();
    stage.shop.site.close();
  });
  return stage;
}

export const resultsOf = async (computer, id) =>
  (await text(await computer.batches.results(id, 'jsonl')))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const rowsOf = (...trees) => ['tree', ...trees].join('\n');

export const never = () => new Promise(() => {});
