import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { SessionHandle } from '../../daemon/sdk/index.ts';
import { type Bench, quiet, timed } from './bench.ts';
import { megabytes, onStage } from './stage.ts';

const IDLE_MS = 30_000;

/** One piece of a working session's work: a snapshot of the table, and a command. */
async function latencies(bench: Bench, session: SessionHandle): Promise<number[]> {
  await quiet();
  const step = async () => {
    await session.page.run({ action: 'snapshot' });
    await session.shell.exec('true');
  };
  return (await bench.interleave(60, { step: () => timed(step) })).step;
}

function cpuMs(pid: number): number {
  const [user = 0, kernel = 0] = (readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1] ?? '')
    .split(' ')
    .slice(11, 13)
    .map(Number);
  return (user + kernel) * 10;
}

export default (bench: Bench) =>
  onStage(async ({ daemon, computer, site }) => {
    const { conifer } = daemon;
    const { pid } = daemon.process;
    const working = await computer.sessions.create();
    await working.page.run({ action: 'navigate', url: site.url() });
    await latencies(bench, working);
    const memory = async () =>
      (await conifer.status()).computers.reduce((total, c) => total + c.memory_bytes, 0) / 2 ** 20;

    await delay(IDLE_MS);
    await conifer.status();
    const before = cpuMs(pid);
    await delay(IDLE_MS);
    const own = (100 * (cpuMs(pid) - before)) / IDLE_MS;
    const idle = ((await conifer.status()).computers[0]?.cpu_percent ?? Number.NaN) + own;
    bench.add(
      { work: 'CPU of an idle Computer and the daemon', baseline: 'One core', target: 0.01, unit: '%' },
      [idle],
      [100],
    );

    const alone = { latency: await latencies(bench, working), memory: await memory() };
    /** Adds idle neighbours up to each count in turn, and then takes them away. */
    const grow = async (what: string, counts: number[], add: () => Promise<() => Promise<void>>) => {
      const added: (() => Promise<void>)[] = [];
      for (const count of counts) {
        while (added.length + 1 < count) added.push(await add());
        const baseline = 'That session alone';
        bench.add(
          { work: `One session's latency among ${count} ${what}`, baseline, target: 2 },
          await latencies(bench, working),
          alone.latency,
        );
        bench.add(
          { work: `Memory with ${count} ${what}`, baseline, unit: 'MB' },
          [await memory()],
          [alone.memory],
        );
      }
      for (const remove of added) await remove();
    };
    await grow('browser sessions', [4, 16, 32], async () => {
      const session = await computer.sessions.create({ url: site.url() });
      return () => session.destroy({ clean: true });
    });
    await grow('shells', [100], async () => {
      const session = await computer.sessions.create({ browser: false });
      await session.shell.exec('true');
      return () => session.destroy({ clean: true });
    });
    await grow('Computers', [2, 5, 10], async () => {
      const neighbour = await conifer.computers.create({ persistent: false });
      await neighbour.sessions.create({ url: site.url() });
      return () => neighbour.delete();
    });

    const churn = async (count: number) => {
      for (let index = 0; index < count; index++) {
        const session = await computer.sessions.create({ browser: index % 4 === 0 });
        await (index % 4 ? session.shell.exec('true') : session.page.run({ action: 'snapshot' }));
        await session.destroy({ clean: true });
      }
      await quiet();
      return {
        own: megabytes(pid, 'status', 'VmRSS'),
        rest: await memory(),
        files: readdirSync(`/proc/${pid}/fd`).length,
      };
    };
    const count = bench.rounds(1000);
    const [first, last] = [await churn(100), await churn(count)];
    const after = (what: string, unit: string, target: number) => ({
      work: `${what} after ${count} sessions`,
      baseline: 'Before them',
      unit,
      target,
    });
    bench.add(after("Daemon's memory", 'MB', 1.1), [last.own], [first.own]);
    bench.add(after("Computer's memory", 'MB', 1.1), [last.rest], [first.rest]);
    bench.add(after("Daemon's descriptors", 'open', 1), [last.files], [first.files]);
  });
