import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import type { ComputerHandle } from '../../daemon/sdk/index.ts';
import { orderSteps, startShop } from '../../test/runs/shop.ts';
import { processesBelow } from '../../test/support/computer-processes.ts';
import { startDaemon } from '../../test/support/daemon.ts';
import { type Bench, quiet, timed } from './bench.ts';
import { withNoTool } from './job-floor.ts';
import { startLatency } from './latency.ts';
import { plainBrowsers } from './plain-browser.ts';
import { megabytes, times } from './stage.ts';

const WORKERS = 4;
const ROWS = 48;
const SKILL_MD = '---\nname: order\ndescription: Orders a tree.\n---\n';

// A row that was done before would be skipped.
let trees = 0;
const contentOf = (rows: number) => ['tree', ...times(rows, () => `Tree ${++trees}`)].join('\n');
const pss = (pids: number[]) => pids.reduce((total, pid) => total + megabytes(pid, 'smaps_rollup', 'Pss'), 0);
const below = (pid: number): number[] => processesBelow(pid).map((each) => each.pid);

export default async function batch(bench: Bench): Promise<void> {
  const shop = await startShop();
  const front = await startLatency(shop.site.port);
  // Rows run side by side only where the commit is seen to carry each of their values.
  const steps = orderSteps(front).replace(
    "sends: '{{tree}}'",
    "fields: { tree: '{{tree}}', count: '{{count}}' }",
  );
  const plain = await plainBrowsers();
  const open = async (runs: object) => {
    const daemon = await startDaemon({
      config: { log_level: 'info', network: { host_ports: [front.port] }, runs },
    });
    const computer: ComputerHandle = await daemon.conifer.computers.create({ name: 'bench' });
    const files = [
      { path: 'SKILL.md', content: SKILL_MD },
      { path: 'steps.yaml', content: steps },
    ];
    await computer.skills.import({ files });
    await computer.skills.activate('order', 1);
    return { daemon, computer, pid: daemon.process.pid as number };
  };
  const [traced, bare] = [await open({}), await open({ trace_mb: 0 })];
  const memory = { conifer: [] as number[], other: [] as number[] };

  /** The time for a row, and the memory halfway through. */
  const perRow = async (work: () => Promise<unknown>, halfway?: () => unknown) => {
    await quiet();
    shop.orders.length = 0;
    shop.hold = async () => void (shop.orders.length === ROWS / 2 && (await halfway?.()));
    const ms = await timed(work);
    assert.equal(shop.orders.length, ROWS);
    return ms / ROWS;
  };
  const batchOn =
    ({ batches }: ComputerHandle) =>
    async () =>
      batches.wait((await batches.start({ skill: 'order', content: contentOf(ROWS), sessions: WORKERS })).id);
  const workers = () =>
    Promise.all(
      times(WORKERS, async (worker) => {
        const context = await plain.launch(`worker-${worker}`);
        const page = context.pages()[0] ?? (await context.newPage());
        for (let row = worker; row < ROWS; row += WORKERS) {
          await page.goto(front.url());
          const values = { Tree: `Tree ${row}`, Count: '1' };
          for (const [label, value] of Object.entries(values)) await page.getByLabel(label).fill(value);
          for (const [label, value] of Object.entries(values))
            assert.equal(await page.getByLabel(label).inputValue(), value);
          const [answer] = await Promise.all([
            page.waitForResponse('**/orders'),
            page.getByRole('button', { name: 'Order' }).click(),
          ]);
          assert(answer.ok());
          assert.deepEqual(answer.request().postDataJSON(), { tree: values.Tree, count: values.Count });
          await page.getByRole('heading').textContent();
        }
        await context.close();
      }),
    );
  /** Its browsers are ready before the clock starts, and gone before the others' memory is taken. */
  const withNone = async () => {
    const browsers = await Promise.all(times(WORKERS, (worker) => withNoTool(plain, `floor-${worker}`)));
    const rowsOn = async ({ perform }: (typeof browsers)[number]) => {
      for (let row = 0; row < ROWS / WORKERS; row++)
        await perform(front.url(), {
          steps: [
            ['textbox', '', '[name=tree]', `Tree ${row}`],
            ['textbox', '', '[name=count]', '1'],
            ['button', '', 'button'],
          ],
          confirmation: 'Order of',
        });
    };
    return perRow(() => Promise.all(browsers.map(rowsOn))).finally(() =>
      Promise.all(browsers.map(({ close }) => close())),
    );
  };
  // A container's processes are not below the daemon's.
  const ours = async () =>
    ((await traced.daemon.conifer.status()).computers[0]?.memory_bytes ?? 0) / 2 ** 20 + pss([traced.pid]);
  const theirs = () => {
    const conifers = new Set([traced, bare].flatMap(({ pid }) => [pid, ...below(pid)]));
    return pss(below(process.pid).filter((pid) => !conifers.has(pid)));
  };

  try {
    const samples = await bench.interleave(3, {
      traced: () => perRow(batchOn(traced.computer), async () => memory.conifer.push(await ours())),
      bare: () => perRow(batchOn(bare.computer)),
      other: () => perRow(workers, () => memory.other.push(theirs())),
      floor: withNone,
    });
    const baseline = `${WORKERS} Playwright workers`;
    bench.add(
      { work: `A batch's row, on ${WORKERS} sessions`, baseline, target: 0.5 },
      samples.traced,
      samples.other,
    );
    bench.add({ work: 'Its floor', baseline: 'with no tool' }, samples.traced, samples.floor);
    bench.add(
      { work: 'Its memory, with the daemon', baseline, target: 0.6, unit: 'MB' },
      memory.conifer,
      memory.other,
    );
    bench.add(
      { work: 'A row with its trace', baseline: 'without', target: 1.1 },
      samples.traced,
      samples.bare,
    );

    /** The first rows of a long batch. */
    const within = async (rows: number) => {
      const { batches } = bare.computer;
      shop.orders.length = 0;
      const { id } = await batches.start({ skill: 'order', content: contentOf(rows), sessions: WORKERS });
      const ms = await timed(async () => {
        while (shop.orders.length < ROWS) await delay(20);
      });
      const size = pss([bare.pid]);
      await batches.cancel(id);
      return { ms: ms / ROWS, size };
    };
    const [short, long] = [await within(1000), await within(10_000)];
    bench.add(
      { work: 'A row early in a batch of 10,000', baseline: 'of 1,000', target: 1.1 },
      [long.ms],
      [short.ms],
    );
    bench.add(
      { work: "The daemon's memory then", baseline: 'of 1,000', target: 1.1, unit: 'MB' },
      [long.size],
      [short.size],
    );
  } finally {
    await Promise.all([traced.daemon.close(), bare.daemon.close()]);
    plain.close();
    front.close();
    shop.site.close();
  }
}
