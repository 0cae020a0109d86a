import { buffer } from 'node:stream/consumers';
import { spawn } from 'node-pty';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { overHttp } from '../mcp/client.ts';
import { folderOf } from '../skills/stage.ts';
import { CLI } from '../support/daemon.ts';
import { call } from '../support/model.ts';
import { cdpOn } from '../support/playwright.ts';
import { byAddress, startSite } from '../support/site.ts';
import { eventsOf, heldLine, startRig } from './rig.ts';

let rig;
let other;
const frames = [];
const writes = (site) =>
  site.requests.filter(({ method }) => method !== 'GET').map(({ path, body }) => `${path} ${body}`);
const form = (
  to,
) => `<title>Trees</title><form method="post" action="${to}"><label>Title <input name="title"></label>
  <label>Due <input name="due" type="date"></label><input type="hidden" name="csrf_token" value="k3y"><button>Create</button></form>`;
const byScript = (to) =>
  `<button onclick="fetch('${to}', { method: 'POST', body: '{}' }).then(() => this.after('Saved'))">Create</button>`;
const CREATE = { action: 'click', role: 'button', name: 'Create' };
const fill = (text) => ({ action: 'fill', label: 'Title', text });
const act = (...steps) => call('act', { steps });
const open = (site, path = '/') => ({ action: 'navigate', url: site.url(path) });

const pages = () => ({
  '/': form('/trees'),
  '/trees': (_, response) => void response.writeHead(303, { location: '/made' }).end(),
  '/made': '<h1>Made</h1>',
  '/script': byScript('/trees'),
  '/by': (_, __, url) => (url.searchParams.has('form') ? form : byScript)(url.searchParams.get('to')),
  '/422': (_, response) => void response.writeHead(422).end('The code is in use'),
  '/flag': (_, response) =>
    response.setHeader('content-type', 'application/json') && '{"ok":false,"message":"The code is in use"}',
  '/drop': (request) => void request.socket.destroy(),
  '/again': form('/again'),
  '/drafts': `${form('/trees')}<script>onsubmit = () => { const call = new XMLHttpRequest(); call.open('POST', '/never'); call.send() }</script>`,
  '/leaving': `${form('/trees')}<script>onpagehide = () => { const call = new XMLHttpRequest(); call.open('POST', '/never'); call.send() }</script>`,
  '/never': () => new Promise(() => {}),
});

beforeAll(async () => {
  other = await startSite(pages());
  new WebSocketServer({ server: other.server }).on('connection', (socket) =>
    socket.on('message', (data) => frames.push(`${data}`)),
  );
  rig = await startRig({ pages: pages(), ports: [other.port], agent: { frames: false } });
});
afterEach(() => {
  for (const site of [rig.site, other]) site.requests.length = 0;
});
afterAll(async () => {
  await rig?.close();
  other.close();
});

async function newSession(request = {}) {
  const session = await rig.computer.sessions.create({ url: rig.site.url(), ...request });
  onTestFinished(() => session.destroy({ clean: true }).catch(() => {}));
  return session;
}

async function nextApproval() {
  await expect.poll(() => rig.computer.approvals.list()).toHaveLength(1);
  return (await rig.computer.approvals.list())[0];
}
const decide = async (decision) => rig.computer.approvals.decide((await nextApproval()).id, decision);

describe("a turn's changes", () => {
  test('a form on the open page takes one call, on a short prompt, and the result lists it', async () => {
    const { result, heard } = await rig.run(await newSession(), [act(fill('Cedar'), CREATE), 'Made.']);
    expect(heard[0].news).toContain('textbox "Title"');
    const { system, tools } = JSON.parse(heard[0].raw);
    expect(JSON.stringify({ system, tools }).length).toBeLessThanOrEqual(12_000);
    expect(writes(rig.site)).toEqual(['/trees title=Cedar&due=&csrf_token=k3y']);
    const change = { method: 'POST', url: rig.site.url('/trees'), outcome: 'answered', status: 303 };
    expect(result).toMatchObject({ terminal_reason: 'completed', changes: [change] });
    const [run] = await rig.computer.runs.list();
    expect((await rig.computer.runs.trace(run.id)).at(-1)).toMatchObject({ changes: [change] });
  });

  test('calls after a failure are not run, and the feed says why it failed', async () => {
    const session = await newSession();
    const calls = [fill('Cedar'), { action: 'fill', label: 'Due', text: '2031-02-31' }, CREATE].map(
      ({ action, ...input }) => ({ name: action, input }),
    );
    const { heard } = await rig.run(session, [
      { calls },
      call('select', { label: 'Size', values: ['Tall'], timeout_ms: 100 }),
      'No.',
    ]);
    expect(heard[1].results[2].text).toMatch(/^Not run/);
    expect(writes(rig.site)).toEqual([]);
    const failures = (await eventsOf(session, 'activity')).filter(({ state }) => state === 'failed');
    expect(failures.map(({ reason }) => reason)).toEqual([
      expect.not.stringContaining('2031'),
      expect.stringContaining('Size'),
    ]);
  });

  test.each([
    ['/by?to=/422', [], { outcome: 'refused', status: 422, detail: 'It said "The code is in use"' }],
    ['/by?to=/flag', [], { outcome: 'refused', status: 200, detail: 'It said "The code is in use"' }],
    ['/by?to=/drop', [], { outcome: 'unknown' }],
    ['/by?to=/again&form', [fill('Cedar')], { outcome: 'unknown', status: 200 }],
  ])('a save at %s is no success, whatever the model says', async (path, steps, change) => {
    const session = await newSession({ url: rig.site.url(path) });
    rig.model.script(path, [act(...steps, CREATE), 'It is saved.']);
    const { code, stdout } = await rig.daemon.cli(['agent', 'run', `work/${session.name}`, `Save ${path}`]);
    expect([code, stdout]).toEqual([4, expect.stringContaining('may not have been made')]);
    expect((await session.agent.task()).turn).toMatchObject({
      state: 'failed',
      result: { terminal_reason: 'unconfirmed', changes: [change] },
    });
  });

  test("a form's refusal is seen though its page never finishes loading", async () => {
    rig.site.pages['/taken'] = '<input aria-label="Title" aria-invalid="true"><img src="/never">';
    const session = await newSession({ url: rig.site.url('/by?to=/taken&form') });
    const { result } = await rig.run(session, [act(fill('Cedar'), CREATE), 'Made.']);
    expect(result).toMatchObject({ terminal_reason: 'unconfirmed', changes: [{ outcome: 'refused' }] });
  });

  test.each(['the same site', 'another site'])("a form's refusal is seen in a frame of %s", async (kind) => {
    const site = kind === 'the same site' ? rig.site : other;
    site.pages['/framed'] = form('/framed');
    site.pages['/thanks'] = 'Thank you';
    const reportOn = async (to) => {
      site.pages['/inner'] = form(to);
      const url = site === other ? await byAddress(await rig.shellSession(), site.url('/inner')) : '/inner';
      rig.site.pages['/outer'] = `<iframe src="${url}"></iframe>`;
      const session = await newSession({ url: rig.site.url('/outer'), changes: 'allow' });
      return (await rig.run(session, [act(fill('Cedar'), CREATE), 'Made.'])).result;
    };
    expect(await reportOn('/thanks')).toMatchObject({
      terminal_reason: 'completed',
      changes: [{ outcome: 'answered' }],
    });
    expect(await reportOn('/framed')).toMatchObject({
      terminal_reason: 'unconfirmed',
      changes: [{ outcome: 'unknown', detail: expect.stringContaining('form again') }],
    });
  });

  test("a skill's save that its read-back did not find is no success, whatever its answer", async () => {
    const steps = `format: 3
start: ${rig.site.url()}
steps:
  - { action: fill, target: { label: Title }, value: Cedar }
  - action: click
    target: { name: Create }
    commit: { request: POST /trees, status: 3xx, verify: { from: landing, in: page, fields: { field title: Cedar } } }`;
    const { name, version } = await rig.computer.skills.import(folderOf('dropped', steps));
    await rig.computer.skills.activate(name, version);
    onTestFinished(() => {
      rig.site.pages['/made'] = pages()['/made'];
      return rig.computer.skills.deactivate(name);
    });
    const ending = async (title) => {
      rig.site.pages['/made'] = `<input name="title" value="${title}">`;
      return (await rig.run(await newSession(), [call('run_skill', { name }), 'Made.'])).result
        .terminal_reason;
    };
    expect([await ending('Cedar'), await ending('Older')]).toEqual(['completed', 'unconfirmed']);
  });

  test('the run of a turn that is canceled after a change is unknown', async () => {
    const session = await newSession();
    const { id } = await rig.begin(session, [
      act(fill('Cedar'), CREATE),
      act({ action: 'wait', text: 'Never', timeout_ms: 60_000 }),
    ]);
    await expect
      .poll(async () => (await eventsOf(session, 'activity')).some(({ state }) => state === 'completed'))
      .toBe(true);
    await session.agent.cancel(id);
    await expect
      .poll(async () => (await rig.computer.runs.list()).find(({ turn_id }) => turn_id === id)?.state)
      .toBe('unknown');
  });

  test('a save that Chromium repeats by itself, as its connection breaks, is no success', async () => {
    const used = new WeakSet();
    const noteUse = ({ method, socket }) => method === 'GET' && used.add(socket);
    rig.site.server.on('request', noteUse);
    onTestFinished(() => void rig.site.server.off('request', noteUse));
    // The worker dies once it has saved. Chromium repeats a request only if its connection had been used.
    let isRepeated = false;
    rig.site.pages['/dying'] = ({ socket }) => {
      if (isRepeated || !used.has(socket)) return '';
      isRepeated = true;
      socket.destroy();
    };
    const session = await newSession({ url: rig.site.url('/by?to=/dying') });
    for (;;) {
      rig.site.requests.length = 0;
      const { result } = await rig.run(session, [act({ action: 'reload' }, CREATE), 'Made one.']);
      if (!isRepeated) continue;
      expect([writes(rig.site).length, result]).toMatchObject([
        2,
        { terminal_reason: 'unconfirmed', changes: [{ outcome: 'unknown' }] },
      ]);
      return;
    }
  });

  test('a request that a page gives up as it sends its form leaves no doubt', async () => {
    const session = await newSession({ url: rig.site.url('/drafts') });
    const { result, heard } = await rig.run(session, [
      act(fill('Cedar'), CREATE, { action: 'wait', text: 'Made' }),
      'Made.',
    ]);
    expect(heard[1].results[0].text).not.toContain('failed');
    expect(result.terminal_reason).toBe('completed');
    expect(result.changes.map(({ outcome }) => outcome).sort()).toEqual(['answered', 'sent']);
  });

  test('nor does one that it begins only as it goes', async () => {
    const session = await newSession({ url: rig.site.url('/leaving') });
    const { result } = await rig.run(session, [act(fill('Cedar'), CREATE), 'Made.']);
    expect(result.terminal_reason).toBe('completed');
    expect(result.changes[0].outcome).toBe('answered');
  });

  test('a change to a site that was not named waits for a person, who sees what it is', async () => {
    const hook = await startSite({ '/': '' });
    onTestFinished(hook.close);
    const webhook = await rig.computer.webhooks.add({ url: hook.hostUrl(), events: ['approval.needed'] });
    onTestFinished(() => rig.computer.webhooks.delete(webhook.id));
    const session = await newSession();
    const create = (title) => act(open(other), fill(title), CREATE);
    const { id, heard } = await rig.begin(session, [
      create('Ash'),
      create('Elm'),
      create('Yew'),
      'Made three.',
    ]);

    const approval = await nextApproval();
    expect(approval).toMatchObject({
      summary: expect.stringMatching(/^Send a form to host.internal.*button "Create"/),
      page: { title: 'Trees' },
      fields: [{ name: 'title', value: 'Ash' }, { name: 'due' }, { name: 'csrf_token', value: '[hidden]' }],
    });
    expect((await buffer(await rig.computer.approvals.picture(approval.id))).toString('hex', 0, 2)).toBe(
      'ffd8',
    );
    expect((await rig.daemon.cli(['approval', 'list', 'work'])).stdout).toContain('title: Ash');
    await expect.poll(() => hook.requests[0]?.body).toContain('"Ash"');
    const byItself = { token: session.info.token, json: { decision: 'allow' } };
    expect(
      (await rig.daemon.request('POST', `/computers/work/v1/approvals/${approval.id}`, byItself)).status,
    ).toBe(403);
    expect(writes(other)).toEqual([]);

    await rig.daemon.cli(['approval', 'allow', 'work', approval.id]);
    await decide('allow_kind');
    expect((await rig.end(session, id)).result).toMatchObject({
      terminal_reason: 'completed',
      changes: [{ count: 3 }],
    });
    expect(heard[1].news).toContain('heading "Made"');
    expect(writes(other)).toHaveLength(3);
  });

  test('a person at the terminal sees the fields, and decides by a key', async () => {
    const session = await newSession();
    rig.model.script('At the terminal', [act(open(other), fill('Ash'), CREATE), 'Made.']);
    const args = [CLI, '--home', rig.daemon.home, 'agent', 'run', `work/${session.name}`, 'At the terminal'];
    const terminal = spawn(process.execPath, args, {});
    let shown = '';
    terminal.onData((data) => (shown += data));
    const exited = new Promise((resolve) => terminal.onExit(resolve));
    await expect.poll(() => shown).toMatch(/title: Ash.*Type y/s);
    terminal.write('y\r');
    expect(await exited).toMatchObject({ exitCode: 0 });
    expect(writes(other)).toHaveLength(1);
  });

  test('a site that the goal names, or with no site the first that is opened, needs no approval', async () => {
    const lines = [act(open(other), CREATE), 'Made.'];
    await rig.run(await newSession(), lines, { goal: `Use host.internal:${other.port}.` });
    await rig.run(await newSession({ url: undefined }), lines);
    expect(writes(other)).toHaveLength(2);
  });

  test("reading another site asks nothing for its queries, its own statistics or a third party's", async () => {
    other.pages['/api'] = '{"data":"Larch"}';
    other.pages['/news'] =
      `<script>const post = (to, body) => fetch(to, { method: 'POST', body }); post('/seen', 'a')</script>
      <button onclick="navigator.sendBeacon('/clicked'); post('http://localhost:45999/collect', 'a');
        post('/api', JSON.stringify({ query: '{ more }' })).then((answer) => answer.text()).then((text) => this.after(text))">Create</button>`;
    const { result, heard } = await rig.run(await newSession(), [act(open(other, '/news'), CREATE), 'Read.']);
    expect(heard[1].news).toContain('Larch');
    expect(result.terminal_reason).toBe('completed');
    expect(result.changes).toMatchObject(Array(3).fill({ outcome: 'blocked', background: true }));
    expect(writes(other)).toEqual([expect.stringMatching(/^\/api/)]);
  });

  test('what a page sends after the turn is still held, until somebody else drives', async () => {
    const session = await newSession();
    let release;
    other.pages['/undo-period'] = () => new Promise((resolve) => (release = () => resolve('')));
    other.pages['/late'] =
      `<button onclick="Object.assign(new Image(), { onerror: () => fetch('/trees', { method: 'POST' }) }).src = '/undo-period'">Create</button>`;
    await rig.run(session, [act(open(other, '/late'), CREATE), 'Read.']);
    release();
    await decide('refuse');
    expect(writes(other)).toEqual([]);
    await session.page.act([open(other), CREATE]);
    expect(writes(other)).toHaveLength(1);
  });

  test('a cross-site frame that is arriving as the turn begins still loads', async () => {
    rig.site.pages['/host'] = '<title>Host</title>';
    rig.site.pages['/guest'] = '<p>Arrived</p>';
    const session = await newSession({ url: rig.site.url('/host') });
    await session.page.snapshot();
    // This client keeps the frame between its answer and its document.
    const client = await cdpOn(session);
    const tab = await client.attach();
    await tab.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    await tab.evaluate(`document.body.innerHTML = '<iframe sandbox src="/guest"></iframe>'`);
    await expect.poll(() => client.events('Target.attachedToTarget')).toHaveLength(2);
    const pause = heldLine();
    const { id, heard } = await rig.begin(session, [pause.line]);
    await expect.poll(() => heard.length).toBe(1);
    const frame = client.events('Target.attachedToTarget')[1];
    expect(frame.waitingForDebugger).toBe(true);
    await client.send('Runtime.runIfWaitingForDebugger', {}, frame.sessionId);
    pause.say('Done.');
    await rig.end(session, id);
    await session.page.act([{ action: 'wait', text: 'Arrived' }]);
  });

  test('a document that is arriving as the turn begins is held too', async () => {
    const far = await byAddress(await rig.shellSession(), other.url('/'));
    // The first frame keeps its site's process busy, so that the second can't finish arriving.
    const [busy, pause] = [heldLine(), heldLine()];
    other.pages['/busy'] = busy.line;
    other.pages['/first'] =
      `<script>onmessage = () => { const call = new XMLHttpRequest(); call.open('GET', '/busy', false); call.send() }</script>Ready`;
    rig.site.pages['/hosts'] = `<iframe src="${far}first"></iframe>`;
    const session = await newSession({ url: rig.site.url('/hosts') });
    await session.page.act([{ action: 'wait', text: 'Ready' }]);
    const client = await cdpOn(session);
    const tab = await client.attach();
    await tab.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: false,
      flatten: true,
    });
    await tab.evaluate('frames[0].postMessage(1, "*")');
    await expect.poll(() => other.requests.map(({ path }) => path)).toContain('/busy');
    await tab.evaluate(
      `document.body.insertAdjacentHTML('beforeend', '<iframe src="${far}script"></iframe>')`,
    );
    await expect.poll(() => client.events('Target.attachedToTarget')).toHaveLength(3);
    const { id, heard, turn } = await rig.begin(session, [pause.line, 'Done.']);
    await expect.poll(() => heard.length).toBe(1);
    busy.say('');
    pause.say(act(CREATE));
    for await (const { payload } of session.agent.follow(turn))
      if (payload.approval) await rig.computer.approvals.decide(payload.approval, 'refuse').catch(() => {});
    const { result } = await rig.end(session, id);
    expect([result.changes, writes(other)]).toMatchObject([[{ outcome: 'blocked' }], []]);
  });

  test('a worker that ran before the turn has its WebSocket held too', async () => {
    const source = `const socket = new WebSocket('ws://host.internal:${other.port}/'); socket.onopen = () => postMessage(1); onmessage = ({ data }) => socket.send(data)`;
    rig.site.pages['/worker'] =
      `<button onclick="worker.postMessage(++count)">Create</button><script>let count = 0;
      const worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(source)}]))); worker.onmessage = () => document.body.append('Ready')</script>`;
    const session = await newSession({ url: rig.site.url('/worker') });
    await session.page.act([{ action: 'wait', text: 'Ready' }, CREATE]);
    await expect.poll(() => frames).toEqual(['1']);
    const { result } = await rig.run(session, [act(CREATE), call('snapshot'), 'Done.']);
    expect([result.changes, frames]).toMatchObject([[{ method: 'WS', outcome: 'blocked' }], ['1']]);
  });
});

describe("a session's changes", () => {
  test('hold for an MCP client, by site, and each call lists its own', async () => {
    const session = await newSession({
      changes: { '*': 'refuse', [`host.internal:${rig.site.port}`]: 'allow' },
    });
    const { client } = await overHttp(rig.daemon, session.name, session.info.token);
    const create = (site) => client.callTool({ name: 'act', arguments: { steps: [open(site), CREATE] } });
    expect((await create(rig.site))._meta).toMatchObject({ 'conifer/changes': [{ outcome: 'answered' }] });
    expect(await create(other)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('/trees: not sent') }],
    });
    expect([writes(rig.site).length, writes(other)]).toEqual([1, []]);
  });

  test("that wait for a person keep none of an MCP client's other calls waiting", async () => {
    const session = await newSession({ changes: 'ask', url: rig.site.url('/script') });
    const { client, call: use } = await overHttp(rig.daemon, session.name);
    const stop = new AbortController();
    const clicking = client.callTool({ name: 'click', arguments: { name: 'Create' } }, undefined, {
      signal: stop.signal,
    });
    await nextApproval();
    stop.abort();
    await expect(clicking).rejects.toThrow();
    expect((await use('snapshot')).text).toMatch(/button "Create".*waits for a person/s);
    const waiting = use('wait', { text: 'Saved' });
    await decide('allow');
    expect((await waiting).text).toContain('the site answered 303');
  });

  test('hold for a CDP client, which cannot turn a GET into a write', async () => {
    const browser = await chromium.connectOverCDP(await (await newSession({ changes: 'ask' })).cdpUrl());
    onTestFinished(() => browser.close());
    const [page] = browser.contexts()[0].pages();
    const send = (body) =>
      page.evaluate(
        (body) =>
          fetch('/trees', { method: 'POST', body }).then(
            ({ ok }) => ok,
            () => false,
          ),
        body,
      );
    expect((await Promise.all([send('ash'), decide('allow')]))[0]).toBe(true);
    expect((await Promise.all([send('elm'), decide('refuse')]))[0]).toBe(false);
    const cdp = await page.context().newCDPSession(page);
    await cdp.send('Fetch.enable');
    const paused = new Promise((resolve) => cdp.once('Fetch.requestPaused', resolve));
    await page.evaluate(() => void fetch('/trees'));
    await expect(
      cdp.send('Fetch.continueRequest', { requestId: (await paused).requestId, method: 'POST' }),
    ).rejects.toThrow("can't be changed");
    expect(writes(rig.site)).toEqual(['/trees ash']);
  });

  test.each(['tab', 'session', 'page'])('hold as the %s of a held request goes', async (what) => {
    rig.site.pages['/leaving'] = `<script>onpagehide = () => navigator.sendBeacon('/trees', 'left')</script>
      <button onclick="fetch('/trees', { method: 'POST', keepalive: true })">Create</button>`;
    const session = await newSession({ changes: 'ask', url: rig.site.url('/leaving') });
    await session.page.click({ name: 'Create' }, { timeout_ms: 300 });
    await nextApproval();
    if (what === 'tab')
      await session.page.run({ action: 'tabs', close: (await session.tabs.list())[0].target_id });
    else await (what === 'page' ? session.page.navigate(other.url()) : session.destroy());
    await expect.poll(() => rig.computer.approvals.list()).toEqual([]);
    // By the time that a later request has arrived, these would have.
    await (await newSession()).page.click({ name: 'Create' });
    expect(writes(rig.site)).toEqual([expect.stringContaining('title=')]);
  });

  test('hold from the first page on, and a bad one is refused', async () => {
    rig.site.pages['/eager'] =
      `<body><script>fetch('/trees', { method: 'POST' }).catch(() => document.body.append('Kept'))</script>`;
    await (await newSession({ changes: 'refuse', url: rig.site.url('/eager') })).page.wait({ text: 'Kept' });
    expect(writes(rig.site)).toEqual([]);
    for (const changes of ['never', { 'a b': 'ask' }])
      await expect(newSession({ changes })).rejects.toThrow('changes');
  });
});

describe('from one example to a batch', () => {
  test('takes one approval and no model call for a row, and leaves a typed tool', async () => {
    const session = await newSession();
    const name = 'add-tree';
    const { id, heard } = await rig.begin(session, [
      {
        calls: [
          call('start_recording'),
          act(open(rig.site), fill('Cedar'), CREATE),
          call('finish_recording', { name, params: { title: 'Cedar' } }),
        ].flatMap(({ calls }) => calls),
      },
      call('run_skill', { name, params: { title: 'Oak' } }),
      call('run_skill', { name, params: { title: 'Oak' }, dry_run: true }),
      call('request_activation', { name }),
      call('write_file', { path: 'trees.csv', content: 'title\nAsh\nElm\n' }),
      call('run_batch', { name, file: 'trees.csv' }),
      'Added.',
    ]);
    expect(await nextApproval()).toMatchObject({ kind: 'activation', skill: { name, version: 1 } });
    await decide('allow');
    const { result } = await rig.end(session, id);
    expect([heard[2].news, heard[3].news, heard[6].news]).toEqual(
      [/skill-not-active/, /reached its save/, /2 completed/].map((text) => expect.stringMatching(text)),
    );
    expect(result).toMatchObject({
      terminal_reason: 'completed',
      changes: [{ method: 'POST' }, { method: 'SKILL', operation: name }],
    });
    expect(writes(rig.site).map((write) => /title=(\w+)/.exec(write)[1])).toEqual(['Cedar', 'Ash', 'Elm']);

    const { client, call: use } = await overHttp(rig.daemon, session.name);
    const tool = (await client.listTools()).tools.find((each) => each.name === 'skill_add_tree');
    expect(tool.inputSchema).toMatchObject({
      properties: { title: { type: 'string' } },
      required: ['title'],
    });
    await use('skill_add_tree', { title: 'Yew' });
    expect(writes(rig.site).at(-1)).toContain('Yew');
  });

  test.each([
    [{ changes: 'refuse' }, 'change-not-made'],
    [{ allowed_sites: ['example.com'], url: undefined }, 'site-not-allowed'],
  ])('is no way round %j', async (limits, error) => {
    const { client, call: use } = await overHttp(rig.daemon, (await newSession(limits)).name);
    await use('write_file', { path: 'trees.csv', content: 'title\nFir\n' });
    const { content } = await client.callTool({
      name: 'run_batch',
      arguments: { name: 'add-tree', file: 'trees.csv' },
    });
    expect(content[0].text).toContain(error);
    expect(await rig.computer.batches.list()).toHaveLength(1);
  });

  test('leaves the run of a turn unknown that is canceled after some of its rows', async () => {
    const session = await newSession();
    const skill_md = '---\nname: plant\ndescription: Adds a tree\n---\nAdds a tree.';
    const steps_yaml = `format: 3
start: ${rig.site.url('/by?to=/slow&form')}
params: { title: { type: string } }
steps:
  - { action: fill, target: { label: Title }, value: "{{title}}" }
  - { action: click, target: { name: Create }, commit: { request: POST /slow } }`;
    await session.skills.register({ name: 'plant', skill_md, steps_yaml });
    await rig.computer.skills.activate('plant', 1);
    const slow = heldLine();
    onTestFinished(() => slow.say('Made'));
    rig.site.pages['/slow'] = () => (writes(rig.site).length > 1 ? slow.line() : 'Made');
    const { id } = await rig.begin(session, [
      call('write_file', { path: 'trees.csv', content: 'title\nAsh\nElm\n' }),
      call('run_batch', { name: 'plant', file: 'trees.csv' }),
    ]);
    await expect.poll(() => writes(rig.site)).toHaveLength(2);
    await session.agent.cancel(id);
    const { result } = await rig.end(session, id);
    const run = (await rig.computer.runs.list()).find(({ turn_id }) => turn_id === id);
    expect([run.state, result.changes]).toMatchObject(['unknown', [{ method: 'SKILL', outcome: 'unknown' }]]);
  });
});

describe('a skill that stops', () => {
  async function activate(name, yaml) {
    const skill_md = `---\nname: ${name}\ndescription: Adds a tree\n---\nAdds a tree.`;
    await (await newSession()).skills.register({ name, skill_md, steps_yaml: `format: 3\n${yaml}` });
    await rig.computer.skills.activate(name, 1);
  }
  const clicking = (name, more = '') =>
    `steps: [{ action: click, target: { name: ${name} }, commit: { request: POST /trees }${more} }]`;

  test('is repaired with its own commit, once, and anything else waits for a person', async () => {
    await activate('renamed-button', `start: ${rig.site.url()}\n${clicking('Plant')}`);
    const session = await newSession();
    const again = act(open(rig.site), CREATE);
    rig.model.script('Finish the run of the skill', [
      act(CREATE),
      again,
      act(open(rig.site, '/by?to=/422'), CREATE),
      'Done.',
    ]);
    const { repair_turn_id } = await session.skills.run('renamed-button', {}, { timeout_ms: 300 });
    await decide('refuse');
    await decide('refuse');
    await rig.end(session, repair_turn_id);
    expect(writes(rig.site)).toEqual([expect.stringMatching(/^\/trees/)]);
  });

  test('on a page that has another address now is not to be resumed', async () => {
    await activate('renamed-page', `start: ${rig.site.url()}\n${clicking('Create', ', on: /old-name')}`);
    const { client } = await overHttp(rig.daemon, (await newSession()).name);
    const [{ text }] = (await client.callTool({ name: 'skill_renamed_page' })).content;
    expect(text).toMatch(/moved or renamed.*would stop too/s);
    expect(text).not.toMatch(/from_step|Page not found/);
  });

  test("still tells a session that refuses changes which of its site's POSTs only read", async () => {
    await activate(
      'reader',
      `start: ${other.url()}\n${clicking('Create')}\nrequests: { reads: [POST /made] }`,
    );
    for (const site of [rig.site, other]) {
      const session = await newSession({ changes: 'refuse', url: site.url('/by?to=/made') });
      await session.page.click({ name: 'Create' });
    }
    expect([writes(rig.site), writes(other)]).toEqual([[], ['/made {}']]);
  });
});

test("a daemon's death leaves a turn's run unknown if it had sent a change, and else stopped", async () => {
  const reading = await rig.begin(await newSession(), [call('snapshot'), heldLine().line]);
  const saving = await rig.begin(await newSession({ url: rig.site.url('/by?to=/never') }), [
    act(CREATE),
    heldLine().line,
  ]);
  await expect.poll(() => writes(rig.site)).toHaveLength(1);
  await rig.daemon.stop('SIGKILL');
  await rig.daemon.start();
  const stateOf = async ({ id }) =>
    (await rig.computer.runs.list()).find(({ turn_id }) => turn_id === id).state;
  await expect.poll(() => stateOf(reading)).toBe('stopped');
  expect(await stateOf(saving)).toBe('unknown');
});
