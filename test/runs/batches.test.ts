import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { readXlsx, writeXlsx } from 'hucre/xlsx';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { rowsContent } from '../../daemon/sdk/index.ts';
import { folderOf } from '../skills/stage.ts';
import { orderSteps, twoOrderSteps } from './shop.ts';
import { resultsOf, rowsOf, useShop } from './stage.ts';

const dir = mkdtempSync(join(tmpdir(), 'conifer-rows-'));
const inbox = join(dir, 'inbox');
mkdirSync(inbox);
afterAll(() => rmSync(dir, { recursive: true }));
const stage = useShop(async () => ({ runs: { folders: [inbox] } }));
beforeEach(() => void Object.assign(stage.shop, { orders: [], hold: async () => {} }));

const trees = () => stage.shop.orders.map(({ tree }) => tree);
const start = (request) => stage.computer.batches.start({ skill: 'order', ...request });
const batch = async (request) => stage.computer.batches.wait((await start(request)).id);
const cli = (...args) => stage.daemon.cli(args, { cwd: dir });

async function activate(name, steps) {
  const { version } = await stage.computer.skills.import(folderOf(name, steps));
  await stage.computer.skills.activate(name, version);
}

/** Keeps the next order's answer back, and gives the function that lets it go. */
function holdNext() {
  let release = () => {};
  const held = new Promise((resolve) => (release = resolve));
  stage.shop.hold = () => held;
  return release;
}

test('the results are corrected and run, and only the corrected row is sent, with its value as first given', async () => {
  writeFileSync(join(dir, 'rows.csv'), 'tree\nAlder\n+1 Weed\nWeed\n');
  expect((await cli('skill', 'batch', 'work', 'order', 'rows.csv', '--out', 'out.csv')).code).toBe(1);
  writeFileSync(
    join(dir, 'out.csv'),
    readFileSync(join(dir, 'out.csv'), 'utf8').replace('\nWeed', '\nAspen'),
  );
  const { code, stdout, stderr } = await cli('skill', 'batch', 'work', 'order', 'out.csv');
  expect([code, stdout.trim()]).toEqual([
    0,
    'The batch is ended: 1 completed (1 not confirmed), 2 skipped as done before.',
  ]);
  expect(stderr).toContain('2 of 3 rows were done before');
  expect(trees()).toEqual(['Alder', '+1 Weed', 'Aspen']);
  await batch({ content: rowsOf('Alder'), again: true });
  expect(trees()).toHaveLength(4);
});

test('one file that is started twice at once sends each row once', async () => {
  await Promise.all([1, 2].map(() => batch({ content: rowsOf('Bay', 'Beech') })));
  expect(trees().sort()).toEqual(['Bay', 'Beech']);
});

test('a workbook goes in and comes out, with a row that is corrected in place', async () => {
  const { batches, runs } = stage.computer;
  const rows = [
    ['Tree', 'Count'],
    ['Cedar', 2],
    ['Cherry', 'many'],
  ];
  const { id } = await batch({
    ...rowsContent(await writeXlsx({ sheets: [{ name: 'A', rows }] })),
    skip_invalid: true,
  });
  expect(await runs.attention()).toContainEqual(
    expect.objectContaining({ batch_id: id, text: expect.stringContaining('Line 3: count') }),
  );
  const [stopped] = await runs.list({ batch: id, state: 'stopped' });
  await runs.retry(stopped.id, { params: { count: '3' } });
  expect((await batches.wait(id)).counts).toEqual({ completed: 2 });
  const { sheets } = await readXlsx(await buffer(await batches.results(id, 'xlsx')));
  expect(sheets[0].rows.map((row) => row.slice(0, 3).join())).toEqual([
    'Tree,Count,state',
    'Cedar,2,completed',
    'Cherry,3,completed',
  ]);
  expect((await runs.attention()).map(({ batch_id }) => batch_id)).not.toContain(id);
  expect((await batch({ content: 'tree,count\nCedar,2.0\nCherry,3' })).counts).toEqual({ skipped: 2 });
});

test('a row that a retry has corrected is not sent again as its file has it', async () => {
  const content = rowsOf('Weeding willow');
  const { id } = await batch({ content });
  const [stopped] = await stage.computer.runs.list({ batch: id, state: 'stopped' });
  await stage.computer.runs.retry(stopped.id, { params: { tree: 'Weeping willow' } });
  expect((await stage.computer.batches.wait(id)).counts).toEqual({ completed: 1 });
  expect((await batch({ content })).counts).toEqual({ skipped: 1 });
});

test('a retry corrects no value that the site has taken already', async () => {
  const { runs, batches } = stage.computer;
  await activate('bed', twoOrderSteps(stage.shop.site));
  const { id } = await batch({ skill: 'bed', content: 'tree,bush\nPnie,Weed' });
  const [row] = await runs.list({ batch: id });
  await expect(runs.retry(row.id, { params: { tree: 'Pine', bush: 'Box' } })).rejects.toThrow('old tree');
  await runs.retry(row.id, { params: { tree: 'Pnie', bush: 'Box' } });
  expect([(await batches.wait(id)).counts, trees()]).toEqual([{ completed: 1 }, ['Pnie', 'Box']]);
});

test('a partly sent row that was changed in its results stays stopped in theirs', async () => {
  await activate('pair', twoOrderSteps(stage.shop.site));
  const csvOf = async ({ id }) => text(await stage.computer.batches.results(id, 'csv'));
  const first = await csvOf(await batch({ skill: 'pair', content: 'tree,bush\nOak,Weed' }));
  const second = await batch({ skill: 'pair', content: first.replace('Oak,Weed', 'Oak,Box') });
  const third = await batch({ skill: 'pair', content: await csvOf(second) });
  expect([second.counts, third.counts, trees()]).toEqual([{ stopped: 1 }, { stopped: 1 }, ['Oak']]);
});

test('a version with another default sends no row again, and skips no new one', async () => {
  await activate('usual', orderSteps(stage.shop.site));
  await batch({ skill: 'usual', content: 'tree,count\nElm,1\nYew,1\nFir,' });
  await activate('usual', orderSteps(stage.shop.site).replace('default: 1', 'default: 5'));
  await batch({ skill: 'usual', content: 'tree,count\nElm,1\nYew,5\nFir,' });
  expect(stage.shop.orders.map(({ tree, count }) => tree + count)).toEqual(['Elm1', 'Yew1', 'Fir1', 'Yew5']);
});

test('a retry leaves no bad cell to its default', async () => {
  const { runs, batches } = stage.computer;
  const { id } = await batch({ content: 'tree,count\n#N/A,12 pcs', skip_invalid: true });
  const [row] = await runs.list({ batch: id });
  await expect(runs.retry(row.id, { params: { tree: 'Olive' } })).rejects.toThrow('Correct count too');
  await runs.retry(row.id, { params: { tree: 'Olive', count: '12' } });
  await batches.wait(id);
  expect(stage.shop.orders).toEqual([{ tree: 'Olive', count: '12' }]);
});

test('each row uploads its own file, from a folder that is given with the batch, and a changed file is not taken for done', async () => {
  await activate(
    'plan',
    `format: 2\nparams: { file: {} }\nstart: ${stage.shop.site.url('/plans/new')}\nsteps:
    - { action: upload, target: { label: Plan }, files: '{{file}}' }
    - { action: click, target: { role: button, name: Send }, commit: { request: POST /plans } }`,
  );
  mkdirSync(join(dir, 'plans/old'), { recursive: true });
  writeFileSync(join(dir, 'plans/bed.txt'), 'roses');
  writeFileSync(join(dir, 'plans/old/allée.txt'), 'limes');
  writeFileSync(join(dir, 'plans.csv'), 'file\nbed.txt\nallée.txt');
  expect((await cli('skill', 'batch', 'work', 'plan', 'plans.csv')).stderr).toContain('--files');
  expect(await cli('skill', 'batch', 'work', 'plan', 'plans.csv', '--files', 'plans')).toMatchObject({
    code: 0,
  });
  expect(trees()).toEqual(['bed.txt: roses', 'allée.txt: limes']);

  writeFileSync(join(dir, 'plans/bed.txt'), 'tulips');
  const { stdout, stderr } = await cli('skill', 'batch', 'work', 'plan', 'plans.csv', '--files', 'plans');
  expect(stdout).toContain('1 skipped as done before, 1 stopped');
  const [, row] = /run (\S+): .*its file has changed/.exec(stderr);
  await cli('run', 'retry', 'work', row, '--again');
  expect(trees().slice(2)).toEqual(['bed.txt: tulips']);
  expect((await cli('skill', 'batch', 'work', 'plan', 'plans.csv', '--files', 'plans')).stdout).toContain(
    '2 skipped',
  );
});

test('a corrected row does not stand for a like row with another key', async () => {
  const { runs, batches } = stage.computer;
  const content = 'tree,order\nWeeding fig,1\nWeeding fig,2';
  const { id } = await batch({ content, key: 'order' });
  const [, first] = await runs.list({ batch: id });
  await runs.retry(first.id, { params: { tree: 'Weeping fig' } });
  await batches.wait(id);
  expect((await batch({ content, key: 'order' })).counts).toEqual({ skipped: 1, stopped: 1 });
});

test('a row whose bad cell was corrected does not stand for one with the default there', async () => {
  const { runs, batches } = stage.computer;
  const { id } = await batch({ content: 'tree,count\nQuince,five', skip_invalid: true });
  const [row] = await runs.list({ batch: id });
  await runs.retry(row.id, { params: { count: '5' } });
  await batches.wait(id);
  expect((await batch({ content: 'tree,count\nQuince,1' })).counts).toEqual({ completed: 1 });
});

test("a row's download is kept under its name, each time, and a sign-in page is not taken for it", async () => {
  const { batches, artifacts, runs } = stage.computer;
  await activate(
    'invoice',
    `format: 2\nparams: { tree: {} }\nstart: '${stage.shop.site.url('/stock')}?tree={{tree}}'\nsteps:
    - { action: click, target: { role: link }, download: invoice, commit: false }`,
  );
  const request = { skill: 'invoice', content: rowsOf('Elm', 'Yew') };
  const { id } = await batch(request);
  const results = await resultsOf(stage.computer, id);
  expect(results[1].outputs.invoice).toBe(`${results[1].artifacts[0]}/Yew-invoice.txt`);
  expect(Buffer.from(await artifacts.read(results[1].artifacts[0])).toString()).toBe('For Yew');
  expect((await buffer(await batches.results(id, 'zip'))).includes(results[1].outputs.invoice)).toBe(true);

  stage.shop.token = 'expired';
  const second = await start(request);
  await expect
    .poll(async () => (await runs.list({ batch: second.id })).map(({ state }) => state))
    .toEqual(['queued', 'waiting_for_sign_in']);
  stage.shop.token = '';
  expect((await batches.cancel(second.id)).counts).toEqual({ canceled: 2 });
});

test('a schedule reads its file anew, and is edited, paused and run now', async () => {
  const { schedules, batches } = stage.computer;
  const path = join(inbox, 'nightly.csv');
  const night = async () => (await batches.wait((await schedules.runNow('nightly')).last.batch_id)).counts;
  writeFileSync(path, rowsOf('Date'));
  await cli(
    'schedule',
    'set',
    'work',
    'nightly',
    'the 1st of each month at 2am',
    '--skill',
    'order',
    '--file',
    `host:${path}`,
  );
  expect(await night()).toEqual({ completed: 1 });
  writeFileSync(path, 'tree,count\nDate,\nDogwood,2\nDamson,some');
  expect(await night()).toEqual({ skipped: 1, completed: 1, stopped: 1 });
  await cli('schedule', 'pause', 'work', 'nightly');
  await cli('schedule', 'edit', 'work', 'nightly', '--sessions', '2');
  expect(await schedules.list()).toMatchObject([
    {
      cron: '0 2 1 * *',
      paused: true,
      next_at: null,
      batch: { sessions: 2, source: { path } },
      result: { ok: false },
    },
  ]);
  await schedules.delete('nightly');
  expect(trees()).toEqual(['Date', 'Dogwood']);
});

test('a file whose dates a spreadsheet has rewritten sends no row again, where they are its key', async () => {
  await activate('dated', orderSteps(stage.shop.site).replace('tree: {}', 'tree: { type: date }'));
  for (const day of ['2027-03-14', '14.03.2027'])
    await batch({ skill: 'dated', content: rowsOf(day), key: 'tree' });
  expect(trees()).toEqual(['2027-03-14']);
});

test('rows are read only from the folders that the config allows', async () => {
  for (const folder of [dir, inbox]) writeFileSync(join(folder, 'own.csv'), rowsOf('Elder'));
  symlinkSync(join(dir, 'own.csv'), join(inbox, 'link.csv'));
  const preview = (path) => stage.computer.batches.preview({ skill: 'order', source: { path } });
  expect(await preview(join(inbox, 'own.csv'))).toMatchObject({
    rows: 1,
    first: [{ params: { tree: 'Elder' } }],
  });
  for (const path of [join(dir, 'own.csv'), `${inbox}/../own.csv`, join(inbox, 'link.csv')])
    await expect(preview(path)).rejects.toMatchObject({ slug: 'forbidden' });
});

test("rows come from the newest artifact of a name, or from another skill's table", async () => {
  for (const tree of ['Fig', 'Fir']) await stage.computer.batches.upload('rows.csv', rowsOf(tree));
  await batch({ source: { artifact: 'rows.csv' } });
  await activate(
    'stock',
    `format: 2\nstart: ${stage.shop.site.url('/stock')}\nsteps: [{ action: extract, as: trees }]`,
  );
  expect((await batch({ source: { skill: 'stock' } })).counts).toEqual({ completed: 2 });
  expect(stage.shop.orders.map(({ tree, count }) => tree + count)).toEqual(['Fir1', 'Larch3', 'Lime4']);
  expect(await batch({ source: { skill: 'stock', output: 'bushes' } })).toMatchObject({
    state: 'ended',
    reason: expect.stringContaining('no table'),
  });
});

test('a batch finishes on its version, and pauses while its skill is not active', async () => {
  const { batches, skills } = stage.computer;
  await activate('own', orderSteps(stage.shop.site));
  const release = holdNext();
  const { id } = await start({ skill: 'own', content: rowsOf('Gum', 'Ginkgo') });
  await expect.poll(trees).toEqual(['Gum']);
  await skills.deactivate('own');
  release();
  expect(await batches.wait(id)).toMatchObject({
    state: 'paused',
    reason: expect.stringContaining('deactivated'),
  });
  await activate('own', orderSteps(stage.shop.site).replace("value: '{{count}}'", "value: '9{{count}}'"));
  await batches.resume(id);
  await batches.wait(id);
  expect(stage.shop.orders).toEqual([
    { tree: 'Gum', count: '1' },
    { tree: 'Ginkgo', count: '1' },
  ]);
});

test('canceled rows run only when that is asked for, and a stopped Computer is named as the reason to wait', async () => {
  const { batches } = stage.computer;
  const { id } = await start({ content: rowsOf('Weed', 'Hazel'), interval_ms: 600_000 });
  await expect.poll(async () => (await batches.get(id)).counts.stopped).toBe(1);
  await stage.computer.stop();
  expect((await batches.get(id)).reason).toContain('work is stopped');
  await batches.cancel(id);
  await stage.computer.start();
  await expect(batches.resume(id, { retry: true })).rejects.toThrow('1 of its rows were canceled');
  expect(trees()).toEqual([]);
  await batches.resume(id, { canceled: true });
  expect((await batches.wait(id)).counts).toEqual({ stopped: 1, completed: 1 });
});

test('a site that asks for a pause gets it, and the batch goes on by itself', async () => {
  const posts = () => stage.shop.site.requests.filter(({ body }) => body.includes('Ilex')).length;
  stage.shop.busyUntil = Number.POSITIVE_INFINITY;
  const { id } = await start({ content: rowsOf('Ilex 1', 'Ilex 2') });
  await expect.poll(async () => (await stage.computer.batches.get(id)).waits_until).toBeDefined();
  stage.shop.busyUntil = 0;
  const refused = posts();
  const ended = await stage.computer.batches.wait(id);
  expect([ended.counts, ended.reason, trees(), posts() - refused]).toEqual([
    { completed: 2 },
    undefined,
    ['Ilex 1', 'Ilex 2'],
    2,
  ]);
});
