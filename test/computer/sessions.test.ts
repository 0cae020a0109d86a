import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';
import { startDaemon } from '../support/daemon.ts';

let daemon;
let computer;
beforeAll(async () => {
  daemon = await startDaemon({ config: { desktop: { windows: 3 }, limits: { sessions: 6 } } });
  computer = await daemon.conifer.computers.create({ name: 'work' });
});
afterEach(async () => {
  for (const { name } of await computer.sessions.list())
    await computer.session(name).destroy({ clean: true });
});
afterAll(() => daemon.close());

const create = (json) => daemon.request('POST', '/computers/work/sessions', { json });

test('each kind of session is described as such, with its token shown once', async () => {
  const [browser, shell, blind] = await Promise.all(
    [{}, { browser: false }, { blind: true }].map(async (kind) => (await create(kind)).json.session),
  );
  expect(browser).toMatchObject({ kind: 'browser', blind: false, token: expect.stringMatching(/^ps_/) });
  expect(browser.browser.owned_tab_ids).toEqual([browser.browser.primary_tab_id]);
  expect(browser.browser.ws_url).toMatch(/^ws:\/\/127\.0\.0\.1:/);
  expect(shell).toMatchObject({ kind: 'shell', browser: null });
  expect(blind).toMatchObject({ kind: 'blind', blind: true, browser: { owned_tab_ids: [], ws_url: '' } });
  expect(browser.name).toMatch(/^[a-z]+-[a-z]+-[0-9a-f]{6}$/);

  const driver = connect({ url: daemon.url, token: browser.token }).computer('work').session(browser.name);
  expect(await driver.cdpUrl()).toBe(`${browser.browser.ws_url}?token=${browser.token}`);

  const listed = await daemon.request('GET', '/computers/work/sessions');
  expect(listed.json.sessions).toHaveLength(3);
  expect(listed.text).not.toContain('ps_');
});

test('a name is taken exactly when it is 1 to 64 allowed characters', async () => {
  const nearly = fc.string({ unit: fc.constantFrom(...'aZ09-_./ é\n%'), maxLength: 4 });
  const examples = ['', 'a'.repeat(64), 'a'.repeat(65), '..', '-', 'ok\n', '__proto__', 'constructor'].map(
    (name) => [name],
  );
  await fc.assert(
    fc.asyncProperty(nearly, async (name) => {
      const { status, json } = await create({ name, browser: false });
      if (name.length > 64 || !name || /[^\w-]/.test(name))
        return void expect(json.type).toBe('/errors/invalid-field');
      expect([status, json.session.name]).toEqual([201, name]);
      await computer.session(name).destroy({ clean: true });
    }),
    { seed: 7, numRuns: 60, examples },
  );
});

test('of several that ask for one name at once, one gets it', async () => {
  const replies = await Promise.all(Array.from({ length: 8 }, () => create({ name: 'same' })));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, ...Array(7).fill(409)]);
  expect(replies.find(({ status }) => status === 409).json.type).toBe('/errors/session-name-taken');
  expect((await create({ name: 'Same', browser: false })).status).toBe(201);
});

test('a label is free text that need not be unique and finds nothing', async () => {
  const label = '<b>Żółć</b> 日本語 "quoted"\n$(id)';
  for (const name of ['a', 'b']) await create({ name, label, browser: false });
  await create({ name: 'c', label: 'plain', browser: false });
  const { json } = await daemon.request('GET', '/computers/work/sessions?label=plain');
  expect(json.sessions.map((session) => session.label)).toEqual([label, label, 'plain']);
  expect((await daemon.request('GET', '/computers/work/sessions/plain')).json.type).toBe(
    '/errors/session-not-found',
  );
});

test.each([
  [{ url: 'file:///etc/passwd' }],
  [{ url: 'not a url' }],
  [{ browser: false, blind: true }],
  [{ browser: false, url: 'http://localhost/' }],
  [{ browser: 'no' }],
  [{ allowedSites: ['example.com'] }],
  [{ allowed_sites: ['not a site'] }],
])('a refused session leaves nothing, not even its name: %j', async (request) => {
  const { status } = await create({ name: 'half', ...request });
  expect([400, 403]).toContain(status);
  expect(await computer.sessions.list()).toEqual([]);
  expect((await create({ name: 'half' })).status).toBe(201);
});

test('windows and sessions stop at their limits, and an ended one makes room', async () => {
  for (const name of ['a', 'b', 'c']) await computer.sessions.create({ name });
  expect((await create({})).json.type).toBe('/errors/session-limit');
  for (const name of ['d', 'e', 'f']) await computer.sessions.create({ name, browser: false });
  expect((await create({ browser: false })).json.type).toBe('/errors/session-limit');
  await computer.session('a').destroy();
  expect((await create({})).status).toBe(201);
});

test("a new session of a name gets the old one's files, unless it was cleaned, and never its token", async () => {
  const first = await computer.sessions.create({ name: 'notes', browser: false });
  await first.files.write('kept.txt', 'kept');
  const read = () => daemon.request('GET', '/computers/work/sessions/notes', { token: first.info.token });
  expect((await read()).status).toBe(200);
  await first.destroy();

  const second = await computer.sessions.create({ name: 'notes', browser: false });
  expect(await second.files.readText('kept.txt')).toBe('kept');
  expect((await read()).status).toBe(401);
  await second.destroy({ clean: true });

  const third = await computer.sessions.create({ name: 'notes', browser: false });
  expect((await third.files.list()).entries).toEqual([]);
});

test('a call in flight fails with a problem when its session ends', async () => {
  const session = await computer.sessions.create({ browser: false });
  const call = session.shell.exec('touch began; sleep 600').catch((error) => error);
  await expect.poll(async () => (await session.files.list()).entries).toHaveLength(1);
  await session.destroy();
  expect(await call).toMatchObject({ slug: 'session-not-found' });
});
