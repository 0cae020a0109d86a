import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import type { ComputerHandle } from '../../daemon/sdk/index.ts';
import { processesBelow } from '../../test/support/computer-processes.ts';
import { type Bench, quiet, timed } from './bench.ts';
import { attach } from './cdp-client.ts';
import { plainBrowsers } from './plain-browser.ts';
import { megabytes, onStage, times } from './stage.ts';

type Close = () => Promise<unknown>;
const baseline = 'Playwright launching a headed persistent Chromium';

/** Times `count` at once, each to its first result, on a quiet host; closing is not timed. */
async function opening(count: number, open: (index: number) => Promise<Close>): Promise<number> {
  // The host is also quiet in the moment before the spare window is replaced.
  await delay(500);
  await quiet();
  let opened: Close[] = [];
  const ms = await timed(async () => {
    opened = await Promise.all(times(count, open));
  });
  await Promise.all(opened.map((close) => close()));
  return ms;
}

async function session(computer: ComputerHandle, url?: string): Promise<Close> {
  const made = await computer.sessions.create();
  if (url) assert.equal((await made.page.run({ action: 'navigate', url })).title, 'Orders');
  else {
    const page = await attach(`${made.info.browser?.ws_url}?token=${made.info.token}`);
    assert.equal(await page.evaluate('6 * 7'), 42);
    page.close();
  }
  return () => made.destroy({ clean: true });
}

/** What each of four further ones adds, once a first is there. */
async function growth(
  open: (index: number) => Promise<Close>,
  memory: () => Promise<number> | number,
): Promise<number> {
  const opened = [await open(0)];
  await quiet();
  const before = await memory();
  for (let index = 1; index <= 4; index++) opened.push(await open(index));
  await quiet();
  const added = ((await memory()) - before) / 4;
  await Promise.all(opened.map((close) => close()));
  return added;
}

export default (bench: Bench) =>
  onStage(async ({ daemon, computer, site }) => {
    const plain = await plainBrowsers();
    const browser = async (index: number, url?: string): Promise<Close> => {
      const context = await plain.launch(`profile-${index}`);
      const page = context.pages()[0] ?? (await context.newPage());
      if (url) await page.goto(url);
      assert.equal(await page.evaluate(url ? 'document.title' : '6 * 7'), url ? 'Orders' : 42);
      return () => context.close();
    };
    try {
      for (const [count, work, target, rounds] of [
        [1, 'New browser session, to its first script result', 1 / 10, 15],
        [8, 'The same, 8 at once', 0.15, 4],
      ] as const) {
        await bench.compare({ work, baseline, target }, rounds, {
          conifer: () => opening(count, () => session(computer)),
          other: () => opening(count, browser),
        });
      }

      await bench.compare({ work: 'New browser session, with no spare window', baseline }, 10, {
        async conifer() {
          await delay(500);
          await quiet();
          // It takes the spare, which is replaced only after a pause.
          const first = await computer.sessions.create();
          let close: Close | undefined;
          const ms = await timed(async () => (close = await session(computer)));
          await Promise.all([close?.(), first.destroy({ clean: true })]);
          return ms;
        },
        other: () => opening(1, browser),
      });

      const memory = { work: 'Memory (PSS) of each further session', baseline: 'One such browser a session' };
      await bench.compare({ ...memory, target: 1 / 5, unit: 'MB' }, 3, {
        conifer: () =>
          growth(
            () => session(computer, site.url()),
            async () =>
              ((await daemon.conifer.status()).computers[0]?.memory_bytes ?? 0) / 2 ** 20 +
              megabytes(daemon.process.pid, 'smaps_rollup', 'Pss'),
          ),
        other: () =>
          growth(
            (index) => browser(index, site.hostUrl()),
            () => {
              const ours = new Set(
                [daemon.process, ...processesBelow(daemon.process.pid)].map(({ pid }) => pid),
              );
              const theirs = processesBelow(process.pid).filter(({ pid }) => !ours.has(pid));
              return theirs.reduce((total, { pid }) => total + megabytes(pid, 'smaps_rollup', 'Pss'), 0);
            },
          ),
      });

      await computer.stop();
      await bench.compare({ work: 'Computer start, to a first page', baseline, target: 1.2 }, 10, {
        conifer: () =>
          opening(1, async () => {
            await computer.start();
            await session(computer, site.url());
            return () => computer.stop();
          }),
        other: () => opening(1, (index) => browser(index, site.hostUrl())),
      });
    } finally {
      plain.close();
    }
  });
