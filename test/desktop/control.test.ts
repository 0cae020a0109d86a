import { expect, onTestFinished, test } from 'vitest';
import { cdpOn, playwrightOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { at, painted, useStage } from './stage.ts';

const stage = useStage();
const TAKE = { actor_type: 'user_click', controller: 'human' };

function routesOf(session) {
  const call = (method, path, options) =>
    stage.daemon.request(method, `/computers/desk/v1/sessions/${session.name}/control${path}`, options);
  const etag = async () => (await call('GET', '')).headers.get('etag');
  const patch = async (json, headers = {}) =>
    call('PATCH', '', { json, headers: { 'if-match': await etag(), ...headers } });
  return { call, etag, patch };
}

function follow(session, after = 0) {
  const events = [];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  (async () => {
    for await (const event of session.control.events({ after, signal: stop.signal })) events.push(event);
  })().catch(() => {});
  return events;
}

test('a change of control needs the current ETag, unless it is forced', async () => {
  const { call, etag, patch } = routesOf(await stage.open());
  const first = await etag();
  expect((await call('PATCH', '', { json: TAKE })).json.type).toBe('/errors/precondition-required');

  const taken = await patch(TAKE);
  expect(taken.json).toMatchObject({ controller: 'human', idle_paused: false });
  expect(Date.parse(taken.json.idle_deadline) - Date.parse(taken.json.last_transition_at)).toBeGreaterThan(
    899_000,
  );
  expect(taken.headers.get('etag')).not.toBe(first);

  const stale = await patch({ ...TAKE, controller: 'agent' }, { 'if-match': first });
  expect(stale.json).toMatchObject({ status: 412, type: '/errors/precondition-failed' });
  const forced = await call('PATCH', '?force=true', {
    json: { actor_type: 'admin_override', controller: 'agent' },
  });
  expect(forced.json).toMatchObject({
    controller: 'agent',
    epoch: taken.json.epoch + 1,
    idle_deadline: null,
  });
});

test('of changes that race on one ETag, one wins', async () => {
  const { etag, patch } = routesOf(await stage.open());
  const headers = { 'if-match': await etag() };
  const replies = await Promise.all([1, 2, 3].map(() => patch(TAKE, headers)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 412, 412]);
});

test('a repeated Idempotency-Key gets the first answer and changes nothing', async () => {
  const session = await stage.open();
  const { etag, patch } = routesOf(session);
  const headers = { 'if-match': await etag(), 'idempotency-key': 'one' };
  const first = await patch(TAKE, headers);
  await session.control.release();

  expect((await patch(TAKE, headers)).json).toEqual(first.json);
  expect((await session.control.get()).controller).toBe('agent');
  expect((await patch({ ...TAKE, idle_paused: true }, headers)).status).toBe(400);
});

test('a bad patch is named, and leaves control alone', async () => {
  const session = await stage.open();
  const { patch } = routesOf(session);
  for (const [json, slug] of [
    [{ controller: 'human' }, 'actor-type-required'],
    [{ actor_type: 'user_click' }, 'empty-patch'],
    [{ ...TAKE, controller: 'locked' }, 'invalid-transition'],
    [{ actor_type: 'user_click', idle_paused: true }, 'invalid-transition'],
    [{ ...TAKE, controller: 'robot' }, 'invalid-field'],
    [{ ...TAKE, idle_deadline: 'soon' }, 'invalid-field'],
    [{ ...TAKE, idle_deadline: '2001-01-01T00:00:00Z' }, 'invalid-field'],
    [{ ...TAKE, idle_deadline: '+9999999h' }, 'invalid-field'],
  ])
    expect((await patch(json)).json.type, JSON.stringify(json)).toBe(`/errors/${slug}`);
  expect((await session.control.get()).controller).toBe('agent');
});

test('a shell-only session has nothing to control or to watch', async () => {
  const { control } = await stage.open(undefined, { browser: false });
  await expect(control.take()).rejects.toMatchObject({ slug: 'no-browser' });
  await expect(control.desktopToken()).rejects.toMatchObject({ slug: 'no-desktop-stream' });
});

test('a person holds one session of a Computer at a time', async () => {
  const [a, b] = await Promise.all([stage.open(), stage.open()]);
  const { epoch } = await a.control.take();
  await expect(b.control.take()).rejects.toMatchObject({
    slug: 'session-busy',
    extensions: { held_session: a.name },
  });

  expect(await b.control.take({ force: true })).toMatchObject({ controller: 'human', epoch: epoch + 2 });
  expect((await a.control.get()).controller).toBe('agent');
  await b.destroy();
  expect((await a.control.take()).controller).toBe('human');
});

test('while a person has a session, its automation is refused and its neighbour works on', async () => {
  const [a, b] = await Promise.all([stage.open(painted(0)), stage.open(painted(0))]);
  const tab = await (await cdpOn(a)).attach();
  const navigate = { action: 'navigate', url: stage.serve('<title>Next</title>') };
  await a.control.take();

  await expect(a.page.run(navigate)).rejects.toMatchObject({ slug: 'control-not-held' });
  await expect(tab.send('Input.insertText', { text: 'x' })).rejects.toThrow('control-not-held');
  await expect(tab.send('Page.navigate', { url: navigate.url })).rejects.toThrow('control-not-held');
  await b.page.run(navigate);
  await a.control.release();
  await a.page.run(navigate);
  expect(await tab.evaluate('document.title')).toBe('Next');
});

test('control returns at the idle deadline, which input moves on and a pause suspends', async () => {
  const session = await stage.open();
  const events = follow(session);
  const person = await vncOn(session);
  const { idle_deadline: first } = await session.control.take({ idleSeconds: 600 });
  await expect
    .poll(async () => {
      person.point(5, 5);
      return Date.parse((await session.control.get()).idle_deadline);
    })
    .toBeGreaterThan(Date.parse(first));

  const paused = await session.control.update({ idle_paused: true, idle_deadline: '+1s' });
  expect(paused).toMatchObject({ idle_paused: true, idle_deadline: null });
  await session.control.update({ idle_paused: false });
  await expect
    .poll(() => events.filter(({ type }) => !type.startsWith('handoff')))
    .toMatchObject([
      { type: 'controller_changed', controller: 'human', trigger: 'user_click', session_name: session.name },
      { type: 'idle_changed', idle_paused: true },
      { type: 'idle_changed', idle_paused: false },
      { type: 'controller_changed', controller: 'agent', trigger: 'idle_timeout' },
    ]);
});

test('a call for a person shows until one comes, and a feed resumes after an id', async () => {
  const session = await stage.open();
  const request = { reason: 'human_needed', detail: 'Solve the CAPTCHA.' };
  await session.control.notify(request);
  const { help_request, last_event_id } = await session.control.get();
  expect(help_request).toEqual(request);
  expect((await session.control.take()).help_request).toBeNull();

  const [all, later] = [follow(session), follow(session, last_event_id)];
  await expect.poll(() => all.map(({ type }) => type)).toEqual(['help_requested', 'controller_changed']);
  await expect.poll(() => later).toEqual([all[1]]);
});

test("during a takeover a dialog is the person's alone", async () => {
  // The button goes, so that a late Enter opens no second dialog.
  const button = `<button ${at(0, 700)} onclick="this.remove(); fetch('/tell/answer', {method: 'POST', body: confirm('Sure?')})">`;
  const session = await stage.open(
    painted(0xffffff, `${button}</button><script>onkeyup = ({ key }) => (window.heard = key)</script>`),
  );
  const clients = await Promise.all([playwrightOn(session), playwrightOn(session)]);
  const heard = [];
  // Without a handler, Playwright would dismiss it.
  clients[0].page.on('dialog', (dialog) => heard.push(dialog.message()));
  const person = await vncOn(session);
  await session.control.take();
  person.click(50, 720);

  // Chromium ignores keys for a moment after a dialog opens.
  await expect
    .poll(
      () => {
        if (person.pixel(640, 600) !== 0xffffff) person.press('Enter');
        return stage.told('answer')[0];
      },
      { interval: 300 },
    )
    .toBe('true');
  person.press('q');
  await expect.poll(() => clients[0].page.evaluate('window.heard')).toBe('q');
  expect(heard).toEqual([]);
});

test("a person answers a site's HTTP password prompt, and the sign-in holds in every session", async () => {
  const url = stage.serve(({ headers }, response) => {
    if (headers.authorization === `Basic ${btoa('ada:pine')}`) return painted(0x10f020, '<title>In</title>');
    response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end('Who are you?');
  });
  const blind = await stage.open(undefined, { blind: true, url });
  const person = await vncOn(blind);
  await blind.control.take();
  // The page is dimmed behind the prompt, which ignores keys for a moment.
  await expect.poll(() => person.pixel(640, 700)).not.toBe(0xffffff);
  await expect.poll(() => person.pixel(640, 20)).toBe(0xffffff);
  person.type('ada');
  person.press('Tab');
  person.type('pine');
  await expect
    .poll(
      () => {
        person.press('Enter');
        return person.pixel(640, 700);
      },
      { interval: 300 },
    )
    .toBe(0x10f020);
  expect(await (await stage.open(undefined, { url })).tabs.list()).toMatchObject([{ title: 'In' }]);
});
