// How the time of reading, choosing, drafting and listing grows with the input, and what the CLI and MCP add to it.
import assert from 'node:assert/strict';
import type { ComputerHandle } from '../../daemon/sdk/index.ts';
import { orderSteps } from '../../test/runs/shop.ts';
import { type Bench, timed } from './bench.ts';
import { coniferMcp } from './page-drivers.ts';
import { plainBrowsers } from './plain-browser.ts';
import { onStage, type Stage, times, withOwned } from './stage.ts';

const [SMALL, LARGE] = [100, 2000];

const pageOf = (
  size: number,
) => `<label>Tree <select>${times(size, (n) => `<option>Tree ${n}`).join('')}</select></label>
  <table><tr><th>Order<th>Weight<th>Action${times(size, (n) => `<tr><td>Order ${n}<td>${n * 7} kg<td><button>Ship</button>`).join('')}</table>`;

const PAGE_WORK = [
  [{ action: 'extract' }, [], /Order 99/],
  [{ action: 'find', text: '693 kg' }, ['693 kg'], /Order 99/],
  [{ action: 'select', label: 'Tree', values: ['Tree 99'] as string[] }, ['label=Tree', 'Tree 99'], /Chose/],
] as const;

const checked = (work: () => Promise<string>, wanted: RegExp) => () =>
  timed(async () => assert.match(await work(), wanted));

async function pageTools(bench: Bench, { daemon, computer, site }: Stage): Promise<void> {
  Object.assign(site.pages, { '/small': pageOf(SMALL), '/large': pageOf(LARGE) });
  const small = await computer.sessions.create({ url: site.url('/small') });
  const large = await computer.sessions.create({ url: site.url('/large') });
  const mcp = await coniferMcp(daemon, small);
  for (const [step, words, wanted] of PAGE_WORK) {
    const command = ['page', step.action, `bench/${small.info.name}`, ...words];
    const samples = await bench.interleave(9, {
      small: checked(async () => (await small.page.run(step)).text, wanted),
      large: checked(async () => (await large.page.run(step)).text, wanted),
      MCP: checked(() => mcp.act([step]), wanted),
      'the CLI': checked(async () => (await daemon.cli(command)).stdout, wanted),
    });
    bench.add(
      { work: `\`${step.action}\`, ${LARGE} rows`, baseline: `on ${SMALL}` },
      samples.large,
      samples.small,
    );
    for (const way of ['MCP', 'the CLI'] as const)
      bench.add(
        { work: `\`${step.action}\` through ${way}`, baseline: 'the SDK' },
        samples[way],
        samples.small,
      );
  }
  await Promise.all([mcp.close(), small.destroy(), large.destroy()]);
}

async function drafting(bench: Bench, { computer, site }: Stage): Promise<void> {
  site.pages['/saved'] = '<h1>Saved</h1>';
  const { page, skills } = await computer.sessions.create();
  let count = 0;
  const draft = (fields: number) => async () => {
    const inputs = times(fields, (n) => `<label>Field ${n} <input name="f${n}"></label>`);
    site.pages['/form'] =
      `<form method="post" action="/saved">${inputs.join('')}<button>Save</button></form>`;
    await skills.startRecording();
    await page.navigate(site.url('/form'));
    for (let n = 0; n < fields; n++)
      await page.fill({ label: `Field ${n}` }, `Cedar ${n}`, { report: false });
    await page.click({ name: 'Save' });
    const params = Object.fromEntries(times(fields, (n) => [`f${n}`, `Cedar ${n}`]));
    return timed(() => skills.finishRecording({ name: `form-${++count}`, params }));
  };
  await bench.compare({ work: 'Drafting, 30 fields', baseline: '3 fields' }, 3, {
    conifer: draft(30),
    other: draft(3),
  });
}

async function listingRuns(bench: Bench, { daemon, computer, site }: Stage): Promise<void> {
  const withRuns = async (holder: ComputerHandle, count: number) => {
    const files = [
      { path: 'SKILL.md', content: '---\nname: order\ndescription: Orders a tree.\n---\n' },
      { path: 'steps.yaml', content: orderSteps(site) },
    ];
    await holder.skills.import({ files });
    await holder.skills.activate('order', 1);
    const content = ['tree', ...times(count, (n) => `Tree ${n}`)].join('\n');
    const { id } = await holder.batches.start({ skill: 'order', content, interval_ms: 86_400_000 });
    await holder.batches.cancel(id);
    return checked(async () => JSON.stringify(await holder.runs.list({ batch: id, limit: 50 })), /order/);
  };
  const samples = await bench.interleave(15, {
    small: await withRuns(await daemon.conifer.computers.create({ name: 'few' }), SMALL),
    large: await withRuns(computer, 20_000),
    cli: () => timed(async () => assert.equal((await daemon.cli(['run', 'list', 'bench'])).code, 0)),
  });
  bench.add({ work: 'Listing 50 of 20,000 runs', baseline: `of ${SMALL}` }, samples.large, samples.small);
  bench.add({ work: 'Listing runs through the CLI', baseline: 'the SDK' }, samples.cli, samples.large);
}

const firstPaint = (bench: Bench, { daemon, site }: Stage) =>
  withOwned(async (owned) => {
    const context = owned(await owned(await plainBrowsers()).launch('console'));
    const page = context.pages()[0] ?? (await context.newPage());
    await page.goto((await daemon.request('POST', '/console/links')).json.link);
    await page.getByText('bench').first().waitFor();
    const load = (url: string, text: string) => async () => {
      await page.goto('about:blank');
      return timed(async () => {
        await page.goto(url, { waitUntil: 'commit' });
        await page.waitForFunction((wanted) => document.body?.textContent?.includes(wanted), text);
      });
    };
    await bench.compare(
      { work: 'The console, to its list of Computers', baseline: 'a plain 100-row table' },
      9,
      {
        conifer: load(daemon.url, 'bench'),
        other: load(site.hostUrl(), 'Order 99'),
      },
    );
  });

export default (bench: Bench) =>
  onStage(async (stage) => {
    for (const measure of [pageTools, drafting, listingRuns, firstPaint]) await measure(bench, stage);
  });
