import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { overHttp } from '../mcp/client.ts';
import { folderOf } from '../skills/stage.ts';
import { call, startModel } from '../support/model.ts';
import { startSite } from '../support/site.ts';
import { twoOrderSteps } from './shop.ts';
import { never, resultsOf, rowsOf, useShop } from './stage.ts';

const model = await startModel();
afterAll(() => model.close());
const stage = useShop(async () => ({ agent: model.config() }));
beforeEach(() => void Object.assign(stage.shop, { orders: [], hold: async () => {}, token: '', signIns: 0 }));

const trees = () => stage.shop.orders.map(({ tree }) => tree).sort();
const order = (tree, options = undefined) =>
  stage.computer.runs.start({ skill: 'order', params: { tree } }, options);
const finished = async (started) => stage.computer.runs.wait((await started).id);
const batch = async (request) =>
  stage.computer.batches.wait(
    (await stage.computer.batches.start({ skill: 'order', again: true, ...request })).id,
  );

/** An address that checks each message's signature. */
async function listen(answer = () => 200) {
  const heard = [];
  const site = await startSite({
    '/hook': ({ body, headers }, response) => {
      const status = answer();
      if (status === 200) heard.push(new Webhook(secret).verify(body, headers));
      response.writeHead(status).end();
    },
  });
  const { id, secret } = await stage.computer.webhooks.add({ url: site.hostUrl('/hook') });
  onTestFinished(() => stage.computer.webhooks.delete(id).finally(() => site.close()));
  return (type) => heard.filter((event) => event.type === type).map(({ data }) => data);
}

async function restart(signal) {
  await stage.daemon.stop(signal);
  await stage.daemon.start();
  await stage.computer.start();
}

describe('a run', () => {
  test('is a record with outputs and a trace, and its key starts it only once', async () => {
    const { runs, sessions } = stage.computer;
    const run = await finished(order('Ash', { idempotencyKey: 'one' }));
    expect(run).toMatchObject({ state: 'completed', confirmed: false, outputs: { receipt: 'Order of Ash' } });
    expect((await order('Ash', { idempotencyKey: 'one' })).id).toBe(run.id);
    await expect(order('Elm', { idempotencyKey: 'one' })).rejects.toMatchObject({ slug: 'run-conflict' });
    expect(trees()).toEqual(['Ash']);

    const steps = await runs.trace(run.id);
    expect(steps.map(({ summary }) => summary.split(' ')[0])).toEqual([
      'Open',
      'Fill',
      'Fill',
      'Click',
      'Read',
    ]);
    expect(steps[1].summary).toContain('"Ash"');
    expect(steps.filter(({ picture }) => !picture)).toEqual([]);
    expect((await buffer(await runs.picture(run.id, 5))).toString('hex', 0, 2)).toBe('ffd8');
    expect((await buffer(await runs.export(run.id))).includes('5.jpg')).toBe(true);
    await expect.poll(() => sessions.list()).toEqual([]);
  });

  test('in a session leaves a record too, with the failed request and no secret', async () => {
    const { runs, skills } = stage.computer;
    const steps = `secrets: { pin: {} }\nstart: ${stage.shop.site.url()}\nsteps:
      - { action: fill, target: { label: Tree }, value: 'Weed {{pin}}' }
      - { action: click, target: { name: Order } }`;
    await skills.import(folderOf('weed', steps));
    const session = await stage.computer.sessions.create();
    const { run_id } = await session.skills.run('weed', { pin: 'sesame-77' }, { trial: true });
    await session.destroy();
    const [run, trace] = [await runs.get(run_id), await runs.trace(run_id)];
    expect(run).toMatchObject({ state: 'stopped', stop_reason: 'refused', session: session.name });
    expect(trace.at(-1)).toMatchObject({
      failed: true,
      problems: [expect.stringMatching(/POST .*orders 422/)],
    });
    expect(JSON.stringify([run, trace])).not.toContain('sesame');
  });

  test('that is canceled during its commit is unknown, until a person says what they found', async () => {
    stage.shop.hold = never;
    const { id } = await order('Yew');
    await expect.poll(trees).toEqual(['Yew']);
    expect((await stage.computer.runs.cancel(id)).state).toBe('unknown');
    expect((await stage.computer.runs.resolve(id, 'completed')).state).toBe('completed');
  });

  test("of a goal has the agent's steps, and its question is announced", async () => {
    const heard = await listen();
    model.script('Look round', [
      call('navigate', { url: stage.shop.site.url() }),
      call('ask_user', { question: 'Which tree?' }),
    ]);
    const run = await finished(stage.computer.runs.start({ goal: 'Look round' }));
    expect(run).toMatchObject({ kind: 'agent', state: 'needs_input', reason: 'Which tree?' });
    expect((await stage.computer.runs.trace(run.id))[0]).toMatchObject({ failed: false, picture: true });
    await expect.poll(() => heard('run.question')).toMatchObject([{ run: { id: run.id } }]);
    await stage.computer.session(run.session).destroy();
    expect((await stage.computer.runs.get(run.id)).state).toBe('ended');
  });

  test('of a skill that an MCP client starts has a record of its own', async () => {
    await (await overHttp(stage.daemon, 'orderer')).call('run_skill', {
      name: 'order',
      params: { tree: 'Box' },
    });
    await stage.computer.session('orderer').destroy();
    expect(await stage.computer.runs.list({ skill: 'order', limit: 1 })).toMatchObject([
      { state: 'completed', session: 'orderer', params: { tree: 'Box' }, sent: { state: 'committed' } },
    ]);
  });

  test('is kept of what an MCP client does', async () => {
    const client = await overHttp(stage.daemon, 'client');
    await client.call('shell', { command: 'echo fir' });
    await stage.computer.session('client').destroy();
    const [run] = await stage.computer.runs.list({ limit: 1 });
    expect(run).toMatchObject({ kind: 'mcp', state: 'ended' });
    expect(await stage.computer.runs.trace(run.id)).toMatchObject([
      { target: 'echo fir', result: expect.stringContaining('fir') },
    ]);
  });
});

describe('a batch', () => {
  test('from the command line writes each row with its outcome, as text', async () => {
    const dir = mkdtempSync(join(tmpdir(), 'conifer-rows-'));
    writeFileSync(
      join(dir, 'rows.csv'),
      '\uFEFFSpring\r\nTree;Count;Who\r\nAsh;1,5;=Ada\r\n\r\nWeed;2;Bo\r\nElm;;Cy\r\n',
    );
    const { code, stdout } = await stage.daemon.cli(
      ['skill', 'batch', 'work', 'order', 'rows.csv', '--again', '--sessions', '2', '--out', 'out.csv'],
      { cwd: dir },
    );
    expect([code, stdout.trim()]).toEqual([
      1,
      'The batch is ended: 2 completed (2 not confirmed), 1 stopped.',
    ]);
    expect(stage.shop.orders.map(({ tree, count }) => tree + count).sort()).toEqual(['Ash1.5', 'Elm1']);
    const [header, ash, weed] = readFileSync(join(dir, 'out.csv'), 'utf8').split('\r\n');
    expect(header).toBe('\uFEFFTree;Count;Who;state;reason;receipt;run_id;sent;confirmed;url;files');
    expect(ash).toMatch(
      /^Ash;1,5;'=Ada;completed;;Order of Ash;[\w-]+;committed;(true|false);http.*\/orders;$/,
    );
    expect(weed).toMatch(/^Weed;2;Bo;stopped;.*No weeds/);
  });

  test('checks every row first, and sends nothing in a dry run', async () => {
    await expect(batch({ content: 'tree,count\nAsh,1\nElm,some' })).rejects.toThrow('Line 3: count');
    expect((await batch({ content: rowsOf('Ash', 'Elm'), dry_run: true })).counts).toEqual({ dry_run: 2 });
    expect(trees()).toEqual([]);
  });

  test('pauses when rows keep failing, and retries only those that sent nothing', async () => {
    const heard = await listen();
    const { batches } = stage.computer;
    const paused = await batch({ content: rowsOf('Ash', 'Weed 1', 'Weed 2', 'Elm'), pause_after: 2 });
    expect(paused).toMatchObject({ state: 'paused', counts: { completed: 1, stopped: 2, queued: 1 } });
    await batches.resume(paused.id);
    expect(await batches.wait(paused.id)).toMatchObject({
      state: 'ended',
      counts: { completed: 2, stopped: 2 },
    });
    const posts = () => stage.shop.site.requests.filter(({ body }) => body.includes('Weed+2')).length;
    await batches.resume(paused.id, { retry: true });
    await batches.wait(paused.id);
    expect([posts(), trees()]).toEqual([2, ['Ash', 'Elm']]);
    await expect.poll(() => [heard('batch.paused').length, heard('batch.ended').length]).toEqual([1, 2]);
  });

  test('goes on after a kill, and never repeats the row that was being sent', async () => {
    stage.shop.hold = (each) => (each.tree === 'Elm' ? never() : undefined);
    const { id } = await stage.computer.batches.start({
      skill: 'order',
      content: rowsOf('Ash', 'Elm', 'Yew'),
      again: true,
    });
    await expect.poll(trees).toEqual(['Ash', 'Elm']);
    await restart('SIGKILL');
    await stage.computer.batches.wait(id);
    await stage.computer.batches.resume(id, { retry: true });
    await stage.computer.batches.wait(id);
    expect((await resultsOf(stage.computer, id)).map(({ state }) => state)).toEqual([
      'completed',
      'unknown',
      'completed',
    ]);
    expect(trees()).toEqual(['Ash', 'Elm', 'Yew']);
  });
});

test('a run with two commits that is killed in the second goes on after the first, once a person has looked', async () => {
  const { runs, skills } = stage.computer;
  const ordering = (tree) => `
    - { action: open, url: '${stage.shop.site.url()}' }
    - { action: fill, target: { label: Tree }, value: ${tree} }
    - { action: click, target: { role: button, name: Order }, commit: { request: POST /orders } }`;
  await skills.import(folderOf('pair', `format: 2\nsteps:${ordering('Pine')}${ordering('Spruce')}`));
  await skills.activate('pair', 1);
  stage.shop.hold = ({ tree }) => (tree === 'Spruce' ? never() : undefined);
  const { id } = await runs.start({ skill: 'pair' });
  await expect.poll(trees).toEqual(['Pine', 'Spruce']);
  await restart('SIGKILL');
  expect(await runs.wait(id)).toMatchObject({ state: 'unknown', sent: { state: 'unknown', commits: 1 } });
  Object.assign(stage.shop, { orders: [{ tree: 'Pine' }], hold: async () => {} });
  expect(await runs.resolve(id, 'not_sent')).toMatchObject({
    state: 'stopped',
    sent: { state: 'committed', commits: 1 },
  });
  expect(await finished(runs.retry(id))).toMatchObject({ state: 'completed', sent: { commits: 2 } });
  expect(trees()).toEqual(['Pine', 'Spruce']);
});

test('a row whose first commit a person has found is not done while its second was never sent', async () => {
  const { runs, skills } = stage.computer;
  const steps = twoOrderSteps(stage.shop.site);
  await skills.import(folderOf('bed', steps));
  await skills.activate('bed', 1);
  stage.shop.hold = never;
  const request = { skill: 'bed', content: 'tree,bush\nPine,Box', again: false };
  const { id } = await stage.computer.batches.start(request);
  await expect.poll(trees).toEqual(['Pine']);
  const [row] = await runs.list({ batch: id });
  expect((await runs.cancel(row.id)).state).toBe('unknown');
  const { state, sent } = await runs.resolve(row.id, 'completed');
  expect([state, sent.commits, (await batch(request)).counts, trees()]).toEqual([
    'stopped',
    1,
    { stopped: 1 },
    ['Pine'],
  ]);
  expect((await runs.resolve(row.id, 'completed')).state).toBe('completed');
  expect([(await batch(request)).counts, trees()]).toEqual([{ skipped: 1 }, ['Pine']]);
});

describe('an expired sign-in', () => {
  test('is asked of a person once for all rows, which then go on', async () => {
    const heard = await listen();
    stage.shop.token = 'second';
    const { batches, signIns } = stage.computer;
    const { id } = await batches.start({
      skill: 'order',
      content: rowsOf('Ash', 'Elm', 'Yew'),
      again: true,
      sessions: 3,
      timeout_ms: 2000,
    });
    await expect.poll(async () => (await batches.get(id)).counts).toEqual({ waiting_for_sign_in: 3 });
    await expect
      .poll(() => heard('sign_in.needed'))
      .toEqual([expect.objectContaining({ link: expect.stringContaining('/login#code=') })]);
    stage.shop.token = '';
    await signIns.done(heard('sign_in.needed')[0].sign_in.session);
    expect((await batches.wait(id)).counts).toEqual({ completed: 3 });
  });

  test('holds up no other run, and a batch that nobody signed in for keeps its row', async () => {
    const { batches, runs, signIns, skills } = stage.computer;
    await skills.import(
      folderOf(
        'look',
        `start: ${stage.shop.site.url('/stock')}\nsteps: [{ action: read, target: { role: link }, as: link }]`,
      ),
    );
    await skills.activate('look', 1);
    stage.shop.token = 'other';
    const request = { skill: 'order', timeout_ms: 1000 };
    const waiting = await Promise.all(
      ['A', 'B', 'C', 'D'].map((tree) => runs.start({ ...request, params: { tree } })),
    );
    expect((await finished(runs.start({ skill: 'look' }))).state).toBe('completed');
    await Promise.all(waiting.map(({ id }) => runs.cancel(id)));

    const { id } = await batches.start({ ...request, content: rowsOf('Cork') });
    await expect.poll(async () => (await runs.list({ batch: id }))[0].sign_in).toBeDefined();
    await signIns.cancel((await runs.attention()).find(({ sign_in }) => sign_in).sign_in);
    expect(await batches.wait(id)).toMatchObject({ state: 'paused', counts: { queued: 1 } });
    stage.shop.token = '';
    await batches.resume(id);
    expect([(await batches.wait(id)).counts, trees()]).toEqual([{ completed: 1 }, ['Cork']]);
  });

  test('is renewed from the vault, once', async () => {
    const { vault } = stage.computer;
    await vault.set('shop', {
      type: 'password',
      username: 'ada',
      value: 'hunter22',
      origins: [stage.shop.site.url()],
    });
    onTestFinished(() => vault.delete('shop'));
    stage.shop.token = 'third';
    expect((await batch({ content: rowsOf('Ash', 'Elm'), sessions: 2, timeout_ms: 2000 })).counts).toEqual({
      completed: 2,
    });
    expect(stage.shop.signIns).toBe(1);
  });
});

test('a schedule starts its stopped Computer, and skips a time while the run before is under way', async () => {
  const { schedules, runs } = stage.computer;
  stage.shop.hold = never;
  await stage.computer.stop();
  await schedules.set('often', { cron: '* * * * * *', run: { skill: 'order', params: { tree: 'Fir' } } });
  await expect.poll(trees).toEqual(['Fir']);
  await expect
    .poll(async () => (await runs.list({ limit: 1 }))[0])
    .toMatchObject({ schedule: 'often', state: 'canceled' });
  const [{ last }] = await schedules.list();
  await schedules.delete('often');
  await runs.cancel(last.run_id);
  expect(trees()).toEqual(['Fir']);
  await expect(
    schedules.set('bad', { cron: '61 * * * *', run: { skill: 'order', params: { tree: 'Fir' } } }),
  ).rejects.toThrow('cron');
});

test('a message that was refused is sent again after a restart', async () => {
  let status = 500;
  const heard = await listen(() => status);
  const { id } = await finished(order('Ash'));
  await expect
    .poll(() => stage.computer.webhooks.list())
    .toMatchObject([{ pending: 1, last_error: 'It answered 500.' }]);
  await stage.daemon.stop('SIGKILL');
  status = 200;
  await stage.daemon.start();
  await expect.poll(() => heard('run.ended')).toMatchObject([{ run: { id, state: 'completed' } }]);
  await stage.computer.start();
});

test('an address that is gone gets no more messages, and one that asks for a pause gets it', async () => {
  const site = await startSite({
    '/gone': (_request, response) => void response.writeHead(410).end(),
    '/busy': (_request, response) => void response.writeHead(429, { 'retry-after': '3600' }).end(),
  });
  const { webhooks } = stage.computer;
  const added = [];
  for (const path of ['/gone', '/busy']) added.push(await webhooks.add({ url: site.hostUrl(path) }));
  onTestFinished(() => Promise.all(added.map(({ id }) => webhooks.delete(id))).finally(() => site.close()));
  await finished(order('Ash'));
  await expect
    .poll(() => webhooks.list())
    .toMatchObject([{ disabled: true }, { last_error: 'It answered 429.' }]);
  const heard = await listen();
  await finished(order('Elm'));
  await expect.poll(() => heard('run.ended')).toHaveLength(1);
  expect((await webhooks.list()).map(({ pending }) => pending).slice(0, 2)).toEqual([0, 2]);
  expect(site.requests).toHaveLength(2);
});

test('a durable session comes back with its token, tabs, directory and exports, until it is destroyed', async () => {
  const { site } = stage.shop;
  const session = await stage.computer.sessions.create({
    name: 'lasting',
    durable: true,
    url: site.url('/login'),
  });
  await stage.computer.sessions.create({ name: 'passing', browser: false });
  await session.tabs.open(site.url('/?second'));
  await session.shell.exec('mkdir deep && cd deep && export TREE="Scots pine"');
  await restart('SIGTERM');
  await restart('SIGKILL');

  const asHolder = (path, json = undefined) =>
    stage.daemon.request(json ? 'POST' : 'GET', `/computers/work/sessions/lasting${path}`, {
      token: session.info.token,
      json,
    });
  expect((await stage.computer.sessions.list()).map(({ name }) => name)).toEqual(['lasting']);
  expect((await asHolder('/tabs')).json.tabs).toMatchObject([
    { url: site.url('/login'), active: false },
    { url: site.url('/?second'), active: true },
  ]);
  expect((await session.shell.exec('echo $PWD $TREE')).output.trim()).toBe('/work/deep Scots pine');
  await session.destroy();
  await restart('SIGKILL');
  expect([await stage.computer.sessions.list(), (await asHolder('/tabs')).status]).toEqual([[], 401]);
});
