import {
  appendFileSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandOf, sandboxedUnder } from '../runtime/processes.ts';
import { programs } from '../support/computer-processes.ts';
import { cdpOn, playwrightOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { useComputer } from './computer.ts';

/** Restarts are slow, so by default this tries twice. */
const ROUNDS = Number(process.env.CONIFER_TEST_ROUNDS ?? 2);

const world = useComputer(
  {
    '/': '<title>Home</title>',
    '/old': '<title>Old</title>',
    '/set': (_request, response, url) => {
      response.setHeader('set-cookie', url.searchParams.getAll('cookie'));
      return '<title>Set</title>';
    },
  },
  { desktop: { windows: 1 } },
);

const setting = (...cookies) =>
  world.site.url(`/set?${new URLSearchParams(cookies.map((cookie) => ['cookie', cookie]))}`);
const inComputer = (path) => join(world.daemon.home, 'computers', world.computer.info.id, path);
const journal = () => readFileSync(inComputer('identity/cookies.jsonl'), 'utf8');
const chromiums = () => sandboxedUnder(world.daemon).filter((pid) => programs.chromium.test(commandOf(pid)));
const tabAt = async (url) => (await cdpOn(await onlySession({ url }))).attach();

/** With one window at a time, Chromium is left with none between two sessions. */
async function onlySession(options) {
  for (const { name } of await world.computer.sessions.list()) await world.computer.session(name).destroy();
  return world.session(options);
}

async function restart() {
  await world.computer.stop();
  await world.computer.start();
}

/** The cookies on a new session's first request. */
async function sentCookies() {
  await onlySession({ url: world.site.url() });
  return world.site.requests.findLast(({ path }) => path === '/').headers.cookie?.split('; ') ?? [];
}

test('cookies of every kind survive restarts, and a sign-out stays', async () => {
  await onlySession({ url: setting('s=1; HttpOnly', 'p=1; Max-Age=86400') });
  const jarOf = async (session) =>
    (await (await playwrightOn(session)).context.cookies())
      .filter(({ secure }) => secure)
      .map((cookie) => ({ ...cookie, expires: Math.round(cookie.expires) }))
      .sort((a, b) => a.value.localeCompare(b.value));
  const keeper = await onlySession({ cookie_access: true });
  const common = { name: 'n', path: '/', secure: true };
  await (await playwrightOn(keeper)).context.addCookies([
    { ...common, value: 'a', domain: 'example.test', sameSite: 'Strict' },
    { ...common, value: 'b', domain: '.example.test', expires: Math.round(Date.now() / 1000) + 86_400 },
    { ...common, value: 'c', domain: 'example.test', sameSite: 'None', partitionKey: 'https://one.test' },
    { ...common, value: 'd', domain: 'example.test', sameSite: 'None', partitionKey: 'https://two.test' },
    { ...common, value: 'e', domain: 'example.test', name: '__Host-n', httpOnly: true },
    { ...common, value: 'f', domain: 'example.test', path: '/deep/path' },
  ]);
  const before = await jarOf(keeper);
  expect(before).toHaveLength(6);

  for (const _ of [1, 2]) {
    await restart();
    expect((await sentCookies()).sort()).toEqual(['p=1', 's=1']);
  }
  expect(await jarOf(await onlySession({ cookie_access: true }))).toEqual(before);
  await onlySession({ url: setting('s=; Max-Age=0') });
  await restart();
  expect(await sentCookies()).toEqual(['p=1']);
  expect(statSync(inComputer('identity/cookies.jsonl')).mode & 0o077).toBe(0);
});

test('cookies without an expiry outlast the last window, and its tabs do not', async () => {
  const session = await onlySession({ url: setting('brief=1') });
  await session.tabs.open(world.site.url('/old'));
  await session.destroy();
  world.site.requests.length = 0;
  expect(await sentCookies()).toContain('brief=1');
  expect(world.site.requests.map(({ path }) => path)).not.toContain('/old');
});

test('what a page wrote just before a stop is there after it', { timeout: ROUNDS * 60_000 }, async () => {
  const store = (mode, use) => `new Promise((resolve) => {
    const opening = indexedDB.open('notes');
    opening.onupgradeneeded = () => opening.result.createObjectStore('notes');
    opening.onsuccess = () => {
      const transaction = opening.result.transaction('notes', '${mode}');
      const request = transaction.objectStore('notes').${use};
      transaction.oncomplete = () => resolve(request.result);
    };
  })`;
  let tab = await tabAt(world.site.url());
  for (let round = 1; round <= ROUNDS; round++) {
    await tab.evaluate(`${store('readwrite', `put(${round}, 'round')`)}.then(() => {
      localStorage.round = ${round};
      document.cookie = 'round=${round}; max-age=86400';
    })`);
    await restart();
    tab = await tabAt(world.site.url());
    expect(await tab.evaluate('document.cookie')).toContain(`round=${round}`);
    expect(await tab.evaluate('localStorage.round')).toBe(String(round));
    expect(await tab.evaluate(store('readonly', `get('round')`))).toBe(round);
  }
});

test('after Chromium is killed, sign-ins and sign-outs stand and no old page comes back', async () => {
  // This one is in Chromium's own store since the last stop.
  await onlySession({ url: setting('out=1; Max-Age=86400') });
  await restart();
  const session = await onlySession({ url: setting('out=; Max-Age=0', 'in=1; HttpOnly') });
  for (const _ of [1, 2]) await session.tabs.open(world.site.url('/old'));
  const client = await cdpOn(session);
  const { epoch } = await session.tabs.epoch();
  await expect.poll(journal).toContain('"name":"in"');
  world.site.requests.length = 0;

  process.kill(chromiums()[0], 'SIGKILL');
  expect(String((await client.closed)[1])).toBe('browser-crashed');
  await expect
    .poll(() =>
      session.tabs.epoch().then(
        (now) => now.epoch,
        () => 0,
      ),
    )
    .toBeGreaterThan(epoch);
  expect(await session.tabs.list()).toMatchObject([{ url: 'about:blank' }]);
  // A prompt to restore would lie over the page.
  await (await (await cdpOn(session)).attach()).evaluate('document.body.bgColor = "#00ff00"');
  const screen = await vncOn(session);
  await expect.poll(() => screen.count(0x00ff00)).toBe(screen.width * screen.height);
  const cookies = await sentCookies();
  expect([cookies.includes('in=1'), cookies.includes('out=1')]).toEqual([true, false]);
  expect(world.site.requests.map(({ path }) => path)).not.toContain('/old');
  expect((await world.daemon.request('GET', '/computers/work/orphans')).json.orphans).toEqual([]);
});

test("after the daemon is killed, neither another host's lock nor a torn journal keeps the Computer down", async () => {
  await onlySession({ url: setting('killed=1') });
  await expect.poll(journal).toContain('"name":"killed"');
  const lock = inComputer('profile/SingletonLock');
  const held = readlinkSync(lock);
  await world.computer.start().catch(() => {});
  expect([readlinkSync(lock), chromiums().length]).toEqual([held, 1]);

  await world.daemon.stop('SIGKILL');
  rmSync(lock);
  symlinkSync('another-host-4242', lock);
  appendFileSync(inComputer('identity/cookies.jsonl'), '{"cookie":{"name":"to');
  await world.daemon.start();
  await expect.poll(async () => (await world.computer.get()).state).toBe('running');
  expect(await sentCookies()).toContain('killed=1');
});

test('a profile from a newer Chromium is refused, untouched', async () => {
  await world.computer.stop();
  const marker = inComputer('profile/Last Version');
  const version = readFileSync(marker, 'utf8');
  writeFileSync(marker, '9999.0.1.2');
  const contents = () =>
    readdirSync(inComputer('profile'), { recursive: true }).map((path) => [
      path,
      statSync(join(inComputer('profile'), path)).mtimeMs,
    ]);
  const before = contents();
  await expect(world.computer.start()).rejects.toMatchObject({
    slug: 'profile-too-new',
    message: expect.stringContaining('9999'),
  });
  expect(contents()).toEqual(before);

  // The profile alone has lasting cookies too: their key comes from no keyring.
  writeFileSync(marker, version);
  await world.computer.start();
  await onlySession({ url: setting('lasting=1; Max-Age=86400') });
  await world.computer.stop();
  rmSync(inComputer('identity/cookies.jsonl'));
  await world.computer.start();
  expect(await sentCookies()).toContain('lasting=1');
});
