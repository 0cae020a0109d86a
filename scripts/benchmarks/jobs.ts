// Whole jobs, done as an agent does them that has not seen the page: it acts only on refs that it has been shown.

import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { startFront } from '../../test/jobs/front.ts';
import { startDaemon } from '../../test/support/daemon.ts';
import { type Bench, quiet, spread, timed } from './bench.ts';
import { APPLICATIONS, type Application, type Job, type Step } from './job-applications.ts';
import { withNoTool } from './job-floor.ts';
import { startLatency } from './latency.ts';
import { type Act, agentBrowser, type Batcher, coniferMcp, playwrightMcp, refIn } from './page-drivers.ts';
import { plainBrowsers } from './plain-browser.ts';
import { withOwned } from './stage.ts';

/** Resolves with how many characters it read. */
type Performer = (url: string, job: Job) => Promise<number>;

const PATIENCE_MS = 30_000;

const lineOf = ([role, name]: Step) =>
  new RegExp(name ? `\\b${role} "(\\* )?${name}.*ref=` : `\\b${role} \\[.*ref=`);

/** One call for each page: its fills and its click, and then a look at the controls or a wait for the confirmation. */
const inBatches =
  (tool: Batcher): Performer =>
  async (url, { steps, confirmation }) => {
    let [characters, known] = [0, ''];
    let acts: Act[] = [{ url }];
    for (const step of steps) {
      if (acts.at(-1)?.text === undefined) {
        known = await tool.batch(acts);
        acts = [];
      }
      // Only the look that has the line counts as read, so that a tool pays nothing for answering early.
      for (const end = Date.now() + PATIENCE_MS; !refIn(known, lineOf(step)); known = await tool.batch([])) {
        assert(Date.now() < end, `No ${lineOf(step)} in:\n${known}`);
        await delay(20);
      }
      acts.push({ ref: refIn(known, lineOf(step)), text: step[3] });
      if (step[3] === undefined) characters += known.length;
    }
    return characters + (await tool.batch(acts, confirmation)).length;
  };

async function measure(
  bench: Bench,
  performers: Record<string, Performer>,
  { name, signIn, job, holds }: Application,
  url: (path: string) => string,
) {
  const characters: Record<string, number[]> = {};
  const samplers: Record<string, () => Promise<number>> = {};
  let count = 0;
  for (const [side, perform] of Object.entries(performers)) {
    const run = (work: Job) => perform(url(work.path), work);
    if (signIn) await run(signIn);
    const sizes: number[] = [];
    if (side !== 'floor') characters[side] = sizes;
    const sample = async () => {
      const word = `Hose ${++count}`;
      await quiet();
      const ms = await timed(async () => sizes.push(await run(job(word))));
      assert(await holds(word), `${side} did not finish: ${name}`);
      return ms;
    };
    // A peer's click may miss on a page that still moves. That try costs it nothing.
    samplers[side] = side === 'conifer' ? sample : () => sample().catch(sample).catch(sample);
  }
  const { floor = [], ...times } = await bench.interleave(9, samplers);
  for (const [work, unit, target, { conifer: ours = [], ...others }] of [
    [name, 'ms', 1 / 2, times],
    [`${name}: text read`, 'characters', 1 / 3, characters],
  ] as const) {
    const [[baseline, theirs]] = Object.entries(others).sort(
      ([, a], [, b]) => spread(a).median - spread(b).median,
    );
    bench.add({ work, baseline, target, unit }, ours, theirs);
    if (unit !== 'ms') continue;
    const isBelowFloor = target * spread(theirs).median < spread(floor).median;
    const heading = { work: `${name}: its floor`, baseline: 'with no tool' };
    bench.add({ ...heading, target: isBelowFloor ? 1.2 : undefined }, ours, floor);
  }
}

export default (bench: Bench) =>
  withOwned(async (owned) => {
    const sites = [];
    for (const start of Object.values(APPLICATIONS)) {
      const proxy = owned(await startFront());
      sites.push({ start, proxy, front: owned(await startLatency(proxy.port)) });
    }
    const network = { host_ports: sites.map(({ front }) => front.port) };
    const daemon = owned(await startDaemon({ config: { log_level: 'info', network } }));
    const computer = await daemon.conifer.computers.create({ name: 'bench' });
    const plain = owned(await plainBrowsers());
    const { display, profile } = plain;
    const performers = {
      conifer: inBatches(owned(await coniferMcp(daemon, await computer.sessions.create()))),
      'agent-browser': inBatches(owned(agentBrowser(profile('agent-browser'), display))),
      'Playwright MCP': inBatches(owned(await playwrightMcp(profile('playwright-mcp'), display))),
      floor: owned(await withNoTool(plain)).perform,
    };
    for (const { start, proxy, front } of sites) {
      const application = await start(front.url());
      proxy.target = application.app.port;
      await measure(bench, performers, application, front.url).finally(() => application.app.close());
    }
  });
