// format-2/ is a home that the second release left when it was killed in the third row of a batch. Never edit it.
import { cpSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../runs/shop.ts';
import { resultsOf } from '../runs/stage.ts';
import { startDaemon } from '../support/daemon.ts';
import { configFor } from './format-1/shop.ts';
import { asIfInPlace } from './in-place.ts';

const fixture = join(import.meta.dirname, 'format-2');
const answers = JSON.parse(readFileSync(join(fixture, 'answers.json'), 'utf8'));

async function opened(prepare = undefined) {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  cpSync(join(fixture, 'home'), home, { recursive: true });
  prepare?.(home);
  const shop = await startShop();
  const daemon = await startDaemon({
    home,
    config: { ...configFor(shop.site), runs: { retention_days: 0 } },
  });
  onTestFinished(() => daemon.close().finally(() => shop.site.close()));
  return { daemon, shop, computer: daemon.conifer.computer('work') };
}

test('a copy of it waits for a person', async () => {
  const { computer, shop } = await opened();
  const held = { reason: expect.stringContaining('restored') };
  expect(await computer.batches.wait(answers.batch.id)).toMatchObject({ state: 'paused', ...held });
  expect(await computer.schedules.list()).toMatchObject([{ paused: true, ...held }]);
  expect(shop.orders).toEqual([]);
});

test('its batch goes on, its rows count as done, and its schedule repeats as it did', async () => {
  const { daemon, shop, computer } = await opened(asIfInPlace);
  const { batches, schedules, runs } = computer;
  // Its time will have come one day.
  expect(await schedules.list()).toMatchObject(
    answers.schedules.map(({ next_at: _, ...schedule }) => schedule),
  );
  const { id } = answers.batch;
  await batches.wait(id);
  await batches.resume(id, { retry: true });
  await batches.wait(id);
  const results = await resultsOf(computer, id);
  expect(results.map(({ values, state }) => `${values.Who} ${state}`)).toEqual([
    'Ada completed',
    'Bo stopped',
    'Cy unknown',
    'Di completed',
  ]);
  expect(shop.orders.map(({ tree }) => tree).filter((tree) => tree !== 'Ash')).toEqual(['Yew']);

  const again = async () =>
    (await batches.wait((await batches.start({ skill: 'order', content: 'tree\nAsh\nElm' })).id)).counts;
  expect(await again()).toEqual({ skipped: 1, stopped: 1 });
  await runs.resolve(results[2].run_id, 'not_sent');
  expect(await again()).toEqual({ skipped: 1, completed: 1 });
  expect((await batches.wait((await schedules.runNow('leap')).last.batch_id)).counts).toEqual({
    completed: 1,
  });
  expect((await daemon.conifer.status()).damage).toEqual([]);
});
