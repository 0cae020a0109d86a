import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { MAX_BATCH_ROWS } from '../../daemon/contract/runs.ts';
import { rowsContent } from '../../daemon/sdk/index.ts';
import { orderSteps, startShop } from '../../test/runs/shop.ts';
import { startDaemon } from '../../test/support/daemon.ts';
import { type Bench, timed } from './bench.ts';
import { times } from './stage.ts';

const LONGEST_WAIT_MS = 250;

/** The longest that a neighbour's command waits, while the largest batch is taken through its life. */
export default async function largeBatch(bench: Bench): Promise<void> {
  const { site } = await startShop();
  const daemon = await startDaemon({ config: { log_level: 'info', network: { host_ports: [site.port] } } });
  try {
    const neighbour = await (await daemon.conifer.computers.create({ name: 'other' })).sessions.create({
      browser: false,
    });
    const { batches, skills, runs } = await daemon.conifer.computers.create({ name: 'bench' });
    const files = [
      { path: 'SKILL.md', content: '---\nname: order\ndescription: Orders a tree.\n---\n' },
      { path: 'steps.yaml', content: orderSteps(site) },
    ];
    await skills.import({ files });
    await skills.activate('order', 1);
    await neighbour.shell.exec('true');

    const beside = async <Result>(what: string, work: () => Promise<Result>): Promise<Result> => {
      let [longest, busy] = [0, true];
      const probing = (async () => {
        for (; busy; await delay(10))
          longest = Math.max(longest, await timed(() => neighbour.shell.exec('true')));
      })();
      const result = await work().finally(() => (busy = false));
      await probing;
      bench.add(
        {
          work: `A neighbour's longest \`exec\`, while 50,000 rows are ${what}`,
          baseline: 'the limit',
          target: 1,
        },
        [longest],
        [LONGEST_WAIT_MS],
      );
      return result;
    };
    const content = [
      'tree,count,note',
      ...times(MAX_BATCH_ROWS, (n) => `Tree ${n},${n % 7},"By the gate, left"`),
    ].join('\n');
    // Its first row is all that starts.
    const request = { skill: 'order', interval_ms: 86_400_000 };
    const { id } = await beside('accepted', () => batches.start({ ...request, content }));
    await beside('listed', () =>
      Promise.all([batches.list(), runs.list({ batch: id, limit: 1000 }), runs.attention()]),
    );
    const { counts } = await beside('canceled', () => batches.cancel(id));
    assert.ok((counts.canceled ?? 0) >= MAX_BATCH_ROWS - 1);
    const [csv, workbook] = await beside('downloaded', async () => [
      await buffer(await batches.results(id)),
      await buffer(await batches.results(id, 'xlsx')),
    ]);
    assert.equal(csv?.toString().trim().split('\r\n').length, MAX_BATCH_ROWS + 1);
    await beside('queued again', () => batches.resume(id, { canceled: true }));
    await batches.pause(id);
    const again = { ...request, ...rowsContent(workbook ?? Buffer.alloc(0)) };
    assert.equal((await beside('read from a workbook', () => batches.preview(again))).rows, MAX_BATCH_ROWS);
  } finally {
    await daemon.close();
    site.close();
  }
}
