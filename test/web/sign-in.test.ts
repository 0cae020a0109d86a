import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/daemon.ts';
import { vncOn } from '../support/viewer.ts';
import { bluePage, newTab, openConsole, press, reachIntoWindow, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer } = await startSetting({
  '/login': bluePage('/session', 'password'),
  '/session': (request, response) => {
    if (request.body) response.setHeader('set-cookie', `knew=${request.body.length}; HttpOnly`);
    if (request.body || request.headers.cookie) return '<title>Welcome</title>Hello';
    response.writeHead(302, { location: '/login' }).end();
  },
  '/me': (request) => `<title>${request.headers.cookie ?? 'nobody'}</title>`,
});
const { signIns } = computer;
const url = site.url('/login');

const asPerson = (path, json) => daemon.request('POST', `/login/${path}`, { token: null, json });
const open = (link) => asPerson('open', { code: link.split('#code=')[1] });

async function startLogin(...flags) {
  const child = spawn(process.execPath, [CLI, '--home', daemon.home, 'login', 'work', url, ...flags]);
  onTestFinished(() => void child.kill());
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]).then(([[code], stderr]) => ({
    code,
    stderr,
  }));
  const [link] = await once(createInterface({ input: child.stdout }), 'line');
  return { child, link, ended };
}

async function typePassword(page, password) {
  await reachIntoWindow(page);
  await page.keyboard.type(`${password}\n`);
  await expect.poll(() => site.requests.map(({ body }) => body)).toContain(`word=${password}`);
  await page.waitForFunction(() => document.querySelector('conifer-desktop').tabs[0]?.title === 'Welcome');
}

describe('conifer login', () => {
  test('signs the whole Computer in, through a link that survives a preview and a reload and opens once', async () => {
    const { link, ended } = await startLogin('--reason', 'For the <b>reports</b>');
    expect((await fetch(link)).status).toBe(200);
    const page = await newTab(browser);
    await page.goto(link);
    await sees(page, 'For the <b>reports</b>');
    await reachIntoWindow(page);
    await page.reload();

    const latecomer = await newTab(browser);
    await latecomer.goto(link);
    await sees(latecomer, 'This link no longer works');

    await typePassword(page, 'Larch-and-Yew');
    await press(page, 'Done');
    await sees(page, 'All done');
    expect(await ended).toEqual({ code: 0, stderr: expect.stringContaining('ssh -N -L') });
    expect(await computer.sessions.list()).toEqual([]);
    const session = await computer.sessions.create({ url: site.url('/me') });
    await expect.poll(async () => (await session.tabs.list())[0].title).toBe('knew=18');

    const logs = daemon.log + (await readFile(join(daemon.home, 'audit.log'), 'utf8'));
    expect(logs).toContain('sign-in link opened');
    for (const secret of ['Larch-and-Yew', link.split('=')[1], url]) expect(logs).not.toContain(secret);
  });

  test("destroys the session on Ctrl-C, and the person's page says so", async () => {
    const { child, link, ended } = await startLogin();
    const page = await newTab(browser);
    await page.goto(link);
    await reachIntoWindow(page);
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
    expect(await computer.sessions.list()).toEqual([]);
    await sees(page, 'This link no longer works');
  });

  test('fails when the person cancels, or nobody comes', async () => {
    const declined = await startLogin();
    const page = await newTab(browser);
    await page.goto(declined.link);
    await press(page, 'Cancel');
    expect(await declined.ended).toEqual({ code: 1, stderr: expect.stringContaining('Canceled') });

    const unheard = await startLogin('--expires', '1');
    expect(await unheard.ended).toEqual({ code: 1, stderr: expect.stringContaining('Time ran out') });
    expect((await open(unheard.link)).json.type).toBe('/errors/link-expired');
    expect(await computer.sessions.list()).toEqual([]);
  });
});

describe('Done', () => {
  /** Its sign-in page shows the form to everyone, and the sign-in ends a second after the password was sent. */
  function slowSite(name, between) {
    site.pages[`/${name}/login`] = bluePage(`/${name}/wait`, 'password');
    site.pages[`/${name}/wait`] = (_request, response) => between(response, `/${name}/end`);
    site.pages[`/${name}/end`] = (_request, response) =>
      void response.writeHead(303, { 'set-cookie': `${name}=in; Path=/`, location: `/${name}/home` }).end();
    site.pages[`/${name}/home`] = ({ headers }, response) =>
      headers.cookie?.includes(`${name}=in`)
        ? 'Hello'
        : void response.writeHead(302, { location: 'login' }).end();
    return site.url(`/${name}/login`);
  }

  async function sendPassword(address) {
    const { session, link } = await signIns.begin({ url: address });
    const page = await newTab(browser);
    await page.goto(link);
    await reachIntoWindow(page);
    await page.keyboard.type('Fir\n');
    await page.waitForFunction(() =>
      document.querySelector('conifer-desktop').tabs[0]?.url.endsWith('/wait'),
    );
    return { session, page };
  }

  test.each([
    [
      'refresh',
      (response, end) => void response.setHeader('refresh', `2; url=${end}`).end('Signing you in…'),
    ],
    [
      'script',
      (_, end) => `Signing you in…<script>setTimeout(() => location.assign('${end}'), 2000)</script>`,
    ],
    [
      'countdown',
      (_, end) => `Signing you in…<form method="post" action="${end}"></form>
        <script>let left = 3; setInterval(() => --left || document.forms[0].submit(), 700)</script>`,
    ],
  ])('waits for a page that goes on by a %s', async (name, between) => {
    const { session } = await sendPassword(slowSite(name, between));
    expect(await signIns.done(session)).toMatchObject({ state: 'done', check: { state: 'signed_in' } });
  });

  test('says so when a new tab is still asked to sign in, and the command fails', async () => {
    await computer.identity.signOut(url);
    const { link, ended } = await startLogin();
    const page = await newTab(browser);
    await page.goto(link);
    await reachIntoWindow(page);
    await press(page, 'Done');
    await sees(page, 'Finish signing in');
    await press(page, 'Finish anyway');
    await sees(page, 'Not signed in');
    expect(await ended).toEqual({ code: 1, stderr: expect.stringContaining('still asked to sign in') });
  });

  test.each([
    [
      'a token that only its own tab has',
      '<script>sessionStorage.token = 1</script>Hello',
      'form',
      'signed_out',
    ],
    ['a wait for a phone', 'Check your phone', 'Check your phone', 'signed_out'],
    ['a locked account', 'Locked', 'Your account is locked', 'unknown'],
  ])('does not take %s for a sign-in', async (_what, answer, afterwards, state) => {
    const folder = `/${site.requests.length}`;
    const form = bluePage(`${folder}/wait`, 'password');
    site.pages[`${folder}/start`] = form;
    site.pages[`${folder}/wait`] = ({ method }) => {
      if (afterwards !== 'form') site.pages[`${folder}/start`] = afterwards;
      return method === 'POST' ? answer : site.pages[`${folder}/start`];
    };
    const { session } = await sendPassword(site.url(`${folder}/start`));
    expect((await signIns.done(session)).check.state).toBe(state);
  });

  test('claims nothing of a page that never asked', async () => {
    site.pages['/news'] = 'The news';
    const { session } = await signIns.begin({ url: site.url('/news') });
    expect((await signIns.done(session)).check.state).toBe('unknown');
  });

  test('gives way to signing out, which is offered after a reload too and says what it will do', async () => {
    const between = (response, end) =>
      void response.setHeader('set-cookie', 'half=way').setHeader('refresh', `9; url=${end}`).end('Wait');
    const { session, page } = await sendPassword(slowSite('undone', between));
    await page.reload();
    await press(page, 'Done');
    await sees(page, 'Finishing…');
    await press(page, 'Cancel');
    await sees(page, /every account that it has at host.internal.*closes those tabs/);
    await press(page, 'Sign out and cancel');
    await sees(page, 'The Computer is signed out of host.internal');
    expect((await signIns.get(session)).state).toBe('canceled');
    expect(await computer.identity.sites()).toEqual([]);
  });
});

describe('a sign-in', () => {
  test("gives a pass that is no API token, and that neither displaces nor names another session's person", async () => {
    const { pass } = (await open((await signIns.begin({ url })).link)).json;
    expect((await daemon.request('GET', '/computers/work/sessions', { token: pass })).status).toBe(401);
    const other = await computer.sessions.create();
    await other.control.take();
    const refused = await asPerson('control', { pass });
    expect(refused.json.type).toBe('/errors/session-busy');
    expect(refused.text).not.toContain(other.name);
    await other.control.release();
    expect((await asPerson('control', { pass })).status).toBe(204);
  });

  test('lends a blind session of the caller, and a new link or Done cuts the last person off', async () => {
    const session = await computer.sessions.create({ blind: true, url });
    const first = await newTab(browser);
    await first.goto((await signIns.begin({ session: session.name })).link);
    await reachIntoWindow(first);
    await expect(signIns.begin({ session: session.name })).rejects.toMatchObject({ slug: 'session-busy' });

    const { pass } = (await open((await signIns.link(session.name)).link)).json;
    await sees(first, 'This link no longer works');
    const waiting = signIns.wait(session.name);
    expect((await asPerson('view', { pass })).status).toBe(200);
    await asPerson('finish', { pass, state: 'done' });
    expect((await waiting).state).toBe('done');
    expect((await asPerson('view', { pass })).status).toBe(410);
    expect((await session.control.get()).controller).toBe('agent');
    expect((await signIns.cancel(session.name)).state).toBe('done');
  });

  test('ends as canceled with its session', async () => {
    const { session, link } = await signIns.begin({ url });
    const waiting = signIns.wait(session);
    await computer.session(session).destroy();
    expect((await waiting).state).toBe('canceled');
    expect((await open(link)).status).toBe(410);
    await expect(signIns.link(session)).rejects.toMatchObject({ slug: 'link-expired' });
  });

  test('can be canceled while its Computer is paused', async () => {
    const { session, link } = await signIns.begin({ url });
    await computer.pause();
    try {
      expect((await signIns.cancel(session)).state).toBe('canceled');
      expect((await open(link)).status).toBe(410);
    } finally {
      await computer.resume();
    }
    expect(await computer.sessions.list()).toEqual([]);
  });

  test('refuses what is not a web page or a blind session, and leaves nothing behind', async () => {
    const { name } = await computer.sessions.create({ browser: false });
    for (const request of [
      {},
      { url: 'example' },
      { url: 'file:///work' },
      { url, session: name },
      { session: name },
    ]) {
      await expect(signIns.begin(request)).rejects.toMatchObject({ slug: 'invalid-field' });
    }
    expect((await computer.sessions.list()).map((session) => session.name)).toEqual([name]);
  });

  test('that was begun in the console frees the keyboard when its viewer has gone, and can be canceled there', async () => {
    const page = await openConsole(browser, daemon, 'work');
    await press(page, 'Sign in to a site');
    await page.getByLabel('Sign-in page').fill(url);
    await page.keyboard.press('Enter');
    await reachIntoWindow(page);
    const { session, expires_at } = (await signIns.list()).at(-1);
    expect(Date.parse(expires_at) - Date.now()).toBeGreaterThan(600_000);
    await page.goto(`${daemon.url}/#/work/sessions/${session}`);
    await expect.poll(async () => (await computer.session(session).control.get()).controller).toBe('agent');
    await press(page, 'Cancel the sign-in');
    await sees(page, 'A sign-in that went through still holds');
  });

  test('does not expire under a person who is typing', async () => {
    const { session } = await signIns.begin({ url, expires_in_seconds: 8 });
    const { control } = computer.session(session);
    await control.take();
    const person = await vncOn(computer.session(session));
    const typed = async () => {
      person.type('x');
      const { state, expires_at } = (await signIns.list()).at(-1);
      return [state, Date.parse(expires_at) - Date.now() > 60_000];
    };
    await expect.poll(typed, { interval: 500 }).toEqual(['waiting', true]);
  });

  test('is done in the console, without a link', async () => {
    const page = await openConsole(browser, daemon, 'work');
    await press(page, 'Sign in to a site');
    await page.getByLabel('Sign-in page').fill(url);
    await page.keyboard.press('Enter');
    await typePassword(page, 'Spruce');
    await press(page, 'Done');
    await sees(page, 'shares this sign-in');
    expect((await signIns.list()).at(-1).state).toBe('done');
    expect(await computer.sessions.list()).toEqual([]);
  });
});

test('links use public_url, and then need no tunnel', async () => {
  await daemon.stop();
  await daemon.start({ public_url: 'https://conifer.example.com/desk/' });
  await computer.start();
  const { child, link, ended } = await startLogin();
  expect(link).toMatch(/^https:\/\/conifer\.example\.com\/desk\/login#code=/);
  child.kill('SIGTERM');
  expect((await ended).stderr).not.toContain('ssh');
  const { control } = await computer.sessions.create();
  expect((await control.desktopToken()).url).toMatch(/^wss:\/\/conifer\.example\.com\/desk\/computers\//);
  expect((await daemon.cli(['console'])).stdout).toMatch(/^https:\/\/conifer\.example\.com\/desk\/#code=/);
});

test('conifer login names the cause when the daemon shuts down', async () => {
  const { ended } = await startLogin();
  await daemon.stop();
  const { code, stderr } = await ended;
  await daemon.start();
  await computer.start();
  expect([code, stderr]).toEqual([1, expect.stringMatching(/daemon/i)]);
});
