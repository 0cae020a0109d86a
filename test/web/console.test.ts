import { readFile } from 'node:fs/promises';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { playwrightOn } from '../support/playwright.ts';
import { startSite } from '../support/site.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { BLUE, bluePage, colourOf, newTab, openConsole, press, reachIntoWindow, sees } from './person.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const site = await startSite({
  '/': bluePage('/found'),
  '/found': '<title>Found</title>',
  '/red': `<title>${MARKUP}</title><body style="background:#f00">`,
});
const [daemon, browser] = await Promise.all([
  startDaemon({ config: { network: { host_ports: [site.port] } } }),
  launchOwnBrowser(),
]);
const computer = await daemon.conifer.computers.create({ name: 'work' });
afterAll(async () => {
  await browser.close();
  await daemon.close();
  site.close();
});

async function newSession(request = {}) {
  const session = await computer.sessions.create(request);
  onTestFinished(() => session.destroy({ clean: true }));
  return session;
}

const consoleAt = (session, options = {}) =>
  openConsole(browser, daemon, `work/sessions/${session.name}`, options);
const storedKey = (page) => page.evaluate(() => JSON.parse(localStorage.getItem('conifer-key /')));

describe('signing in', () => {
  test("the command's link works once, also after a previewer fetched it, and signing out revokes its key", async () => {
    const { stdout, stderr } = await daemon.cli(['console']);
    const link = stdout.trim();
    const { port } = new URL(daemon.url);
    expect(stderr).toContain(`ssh -N -L ${port}:127.0.0.1:${port} `);
    expect((await fetch(link)).status).toBe(200);

    const page = await newTab(browser);
    await page.goto(link);
    await page
      .getByRole('region', { name: 'Host load' })
      .getByText(/% of \d+ cores/)
      .waitFor();
    expect(page.url()).toBe(`${daemon.url}/`);
    expect(await page.context().cookies()).toEqual([]);
    await page.reload();
    await page.getByRole('region', { name: 'work' }).waitFor();

    const other = await newTab(browser);
    await other.goto(link);
    await sees(other, 'This link was already used');
    expect(await storedKey(other)).toBeNull();

    const { token, expires_at } = await storedKey(page);
    expect(Date.parse(expires_at) - Date.now()).toBeLessThanOrEqual(24 * 3_600_000);
    expect((await daemon.request('GET', '/computers', { token })).status).toBe(200);
    await press(page, 'Sign out');
    await sees(page, 'Sign in to Conifer');
    expect((await daemon.request('GET', '/computers', { token })).status).toBe(401);
  });

  test('a revoked key signs the console out, and voids the links that it made', async () => {
    const page = await openConsole(browser, daemon);
    const { id, token } = await storedKey(page);
    const { link } = (await daemon.request('POST', '/console/links', { token })).json;
    await daemon.conifer.keys.revoke(id);
    await sees(page, 'Your sign-in has ended');
    await page.goto(link);
    await sees(page, 'This link was already used');
  });

  test('pages run only their own scripts, are never framed, and no other file is served', async () => {
    for (const path of ['/', '/login']) {
      const policy = (await daemon.request('GET', path, { token: null })).headers.get(
        'content-security-policy',
      );
      expect(policy.split('; ')).toEqual(
        expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
      );
    }
    const { status, headers } = await daemon.request('GET', '/assets/console.js');
    expect(status).toBe(200);
    const again = { headers: { 'if-none-match': headers.get('etag') } };
    expect((await daemon.request('GET', '/assets/console.js', again)).status).toBe(304);
    expect((await daemon.request('GET', '/assets/..%2Fmain.js')).status).toBe(404);
  });
});

test('a Computer is created, paused, resumed, stopped, started and deleted', async () => {
  const page = await openConsole(browser, daemon);
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')];
  const state = async () => (await daemon.conifer.computer('second').get()).state;
  await press(page, 'New Computer');
  await page.getByLabel('Name').fill('work');
  await page.keyboard.press('Enter');
  await dialog.getByRole('alert').waitFor();
  await page.getByLabel('Name').fill('second');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'second', level: 1 }).waitFor();

  for (const [button, shown] of [
    ['Pause', 'Paused'],
    ['Resume', 'Running'],
    ['Stop', 'Stopped'],
    ['Start', 'Running'],
  ]) {
    await main.locator(`button[aria-busy=false]:text-is("${button}")`).click();
    await main.getByText(shown, { exact: true }).waitFor();
    expect(await state()).toBe(shown.toLowerCase());
  }
  await press(page, 'Delete Computer');
  await press(dialog, 'Delete');
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  await expect(state()).rejects.toMatchObject({ slug: 'computer-not-found' });
});

describe('thumbnails', () => {
  test('follow the page, leave a blind session out, and keep labels and titles as text', async () => {
    const seen = await newSession({ url: site.url() });
    const blind = await newSession({ url: site.url(), blind: true, label: `label ${MARKUP}` });
    const page = await openConsole(browser, daemon);
    const card = (session) => page.locator('.card', { hasText: session.name });
    await expect.poll(() => colourOf(card(seen).locator('canvas'))).toEqual(BLUE);
    await seen.page.navigate(site.url('/red'));
    await expect.poll(() => colourOf(card(seen).locator('canvas'))).toEqual([1, 0, 0]);
    await sees(card(seen), MARKUP);
    await sees(card(blind), `label ${MARKUP}`);

    expect(await card(blind).locator('canvas').count()).toBe(0);
    const refused = await daemon.request('GET', `/computers/work/v1/sessions/${blind.name}/thumbnail`);
    expect(refused.json.type).toBe('/errors/blind-session');
    const { sessions } = (await daemon.request('GET', '/console/overview')).json.computers[0];
    expect(sessions.map(({ page }) => page?.url)).toEqual([site.url('/red'), undefined]);
  });

  test('leave the emulation and the screenshots of a CDP client as they are', async () => {
    const session = await newSession({ url: site.url() });
    const { page } = await playwrightOn(session);
    await page.setViewportSize({ width: 500, height: 400 });
    await page.emulateMedia({ colorScheme: 'dark', media: 'print' });
    await page.evaluate(() => document.body.style.setProperty('height', '3000px'));
    const thumbnail = async () =>
      (await daemon.request('GET', `/computers/work/v1/sessions/${session.name}/thumbnail`)).status;
    const alone = await page.screenshot({ fullPage: true, caret: 'initial' });
    expect(await thumbnail()).toBe(200);
    for (let round = 0; round < 3; round++) {
      const [, meanwhile] = await Promise.all([
        thumbnail(),
        page.screenshot({ fullPage: true, caret: 'initial' }),
      ]);
      expect(meanwhile.equals(alone)).toBe(true);
    }
    const seen = () => [
      innerWidth,
      document.hasFocus(),
      matchMedia('print').matches,
      matchMedia('(prefers-color-scheme: dark)').matches,
    ];
    expect(await page.evaluate(seen)).toEqual([500, true, true, true]);
  });

  test('a hidden console asks the daemon for nothing until it is shown again', async () => {
    await newSession({ url: site.url() });
    const page = await newTab(browser);
    await page.clock.install();
    await page.addInitScript(() => {
      const send = fetch;
      window.asked = [];
      window.fetch = (url, options) => asked.push(url) && send(url, options);
    });
    await page.goto((await daemon.request('POST', '/console/links')).json.link);
    await expect.poll(() => colourOf(page.locator('.card canvas'))).toEqual(BLUE);
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, value);
    const askedInAMinute = async () => {
      await page.clock.runFor(60_000);
      return page.evaluate(() => asked.splice(0).join());
    };
    await setHidden(true);
    await askedInAMinute();
    expect(await askedInAMinute()).toBe('');
    await setHidden(false);
    await expect.poll(askedInAMinute).toMatch(/thumbnail/);
  });
});

describe('a session', () => {
  test('is created, taken over, typed into, handed back and ended', async () => {
    const page = await openConsole(browser, daemon, 'work');
    await press(page, 'New session');
    await page.getByLabel('Name').fill('by-hand');
    await page.getByLabel('First page').fill(`host.internal:${site.port}`);
    await page.keyboard.press('Enter');
    await press(page, 'Take control');
    await reachIntoWindow(page);
    const session = computer.session('by-hand');
    await expect(session.page.navigate(site.url())).rejects.toMatchObject({ slug: 'control-not-held' });
    await page.keyboard.type('Cedar 7\n');
    await expect.poll(() => site.requests.find(({ path }) => path === '/found')?.body).toBe('word=Cedar+7');

    await press(page, 'Release control');
    await expect.poll(async () => (await session.control.get()).controller).toBe('agent');
    await sees(page, 'No model is set');
    await press(page, 'End session');
    await press(page.getByRole('dialog'), 'End session');
    await expect.poll(() => computer.sessions.list()).toEqual([]);
  });

  test('is taken from a person in another session only after asking', async () => {
    const [theirs, mine] = [await newSession(), await newSession()];
    await theirs.control.take();
    const page = await consoleAt(mine);
    await press(page, 'Take control');
    await sees(page, `A person has control of ${theirs.name}`);
    expect((await theirs.control.get()).controller).toBe('human');
    await press(page, 'Take control here');
    await expect.poll(async () => (await mine.control.get()).controller).toBe('human');
  });

  test('has a terminal that takes its size from the page, and starts again after an exit', async () => {
    const session = await newSession({ browser: false });
    const page = await consoleAt(session);
    const terminal = page.getByRole('region', { name: 'Terminal' });
    await terminal.locator('.xterm').click();
    await page.keyboard.type('echo "rows-$(stty size | cut -d" " -f1)."; exit 3\n');
    await sees(terminal, 'exited with status 3');
    await sees(terminal, `rows-${await terminal.locator('.xterm-rows > div').count()}.`);
    await press(page, 'New terminal');
    await terminal.locator('.xterm').click();
    await page.keyboard.type('echo $((6 * 7))!\n');
    await sees(terminal, '42!');
  });

  test('has files that upload into the open folder, download byte for byte and keep their names as text', async () => {
    const session = await newSession({ browser: false });
    await session.files.write('reports #1/old.txt', 'old');
    const name = `${MARKUP} 100% é.bin`;
    const buffer = Buffer.from(Array.from({ length: 70_000 }, (_, index) => index % 256));
    const page = await consoleAt(session);
    const upload = async (file) => {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Upload')]);
      await chooser.setFiles({ mimeType: 'text/html', ...file });
    };
    await page.getByRole('tab', { name: 'Files' }).click();
    await press(page, 'reports #1');
    await sees(page, 'old.txt');
    await upload({ name, buffer });
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, `Download ${name}`)]);
    expect((await readFile(await download.path())).equals(buffer)).toBe(true);
    expect((await session.files.read(`reports #1/${name}`)).length).toBe(buffer.length);

    await upload({ name: 'old.txt', buffer: Buffer.from('new') });
    await sees(page, 'This folder already has old.txt');
    expect(await session.files.readText('reports #1/old.txt')).toBe('old');
    await press(page, 'Replace');
    await expect.poll(() => session.files.readText('reports #1/old.txt')).toBe('new');
    await press(page, 'Delete old.txt');
    await press(page.getByRole('dialog'), 'Delete');
    await expect.poll(async () => (await session.files.list({ path: 'reports #1' })).entries.length).toBe(1);
  });

  test('leaves artifacts that the Computer lists after its end', async () => {
    const session = await computer.sessions.create({ browser: false });
    await session.artifacts.upload('totals.csv', 'a,1\n');
    await session.destroy();
    const page = await openConsole(browser, daemon, 'work/artifacts');
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download totals.csv')]);
    expect([download.suggestedFilename(), await readFile(await download.path(), 'utf8')]).toEqual([
      'totals.csv',
      'a,1\n',
    ]);
    await press(page, 'Delete totals.csv');
    await press(page.getByRole('dialog'), 'Delete');
    await sees(page, 'No artifacts yet');
  });

  test('is reached by keyboard alone, and fits a phone whatever its name and label', async () => {
    const session = await newSession({ name: 'n'.repeat(64), label: `Invoices ${'x'.repeat(300)}` });
    const page = await openConsole(browser, daemon, '', { viewport: { width: 360, height: 740 } });
    const overflow = () =>
      page.evaluate(
        () =>
          Math.max(...[...document.querySelectorAll('html, main')].map((box) => box.scrollWidth)) -
          innerWidth,
      );
    await page.locator('.card', { hasText: session.name }).waitFor();
    expect(await overflow()).toBe(0);
    await page.keyboard.press('Control+k');
    await page.keyboard.type('invoices\n');
    await page.getByRole('heading', { name: session.name }).waitFor();
    expect(await overflow()).toBe(0);
  });
});

test("the theme follows the system's until it is switched, and the choice is kept", async () => {
  const page = await openConsole(browser, daemon, '', { colorScheme: 'dark' });
  const isDark = () =>
    page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  expect(await isDark()).toBe(true);
  await press(page, 'Switch theme');
  await page.reload();
  await expect.poll(isDark).toBe(false);
});

test('the console says when the daemon is away', async () => {
  const page = await openConsole(browser, daemon);
  await page.context().setOffline(true);
  await sees(page, "can't be reached");
  await page.context().setOffline(false);
  await page.getByText("can't be reached").waitFor({ state: 'detached' });
  expect(await page.getByRole('region', { name: 'work' }).isVisible()).toBe(true);
});
