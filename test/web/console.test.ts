import { describe, expect, test } from 'vitest';
import { playwrightOn } from '../support/playwright.ts';
import { BLUE, bluePage, colourOf, MARKUP, newTab, openConsole, press, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer } = await startSetting({
  '/': bluePage('/'),
  '/red': `<title>${MARKUP}</title><body style="background:#f00">`,
});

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
  test('go on after one that met a navigation', async () => {
    const session = await computer.sessions.create({ url: site.url() });
    const thumbnail = async () =>
      (await daemon.request('GET', `/computers/work/v1/sessions/${session.name}/thumbnail`)).status;
    for (let round = 0; round < 12; round++) {
      const arriving = session.page.navigate(site.url(`/?${round}`));
      await Promise.all([arriving, thumbnail().then(thumbnail)]);
    }
    await expect.poll(thumbnail).toBe(200);
  });

  test('follow the page, leave a blind session out, and keep labels and titles as text', async () => {
    const seen = await computer.sessions.create({ url: site.url() });
    const blind = await computer.sessions.create({ url: site.url(), blind: true, label: `label ${MARKUP}` });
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
    const session = await computer.sessions.create({ url: site.url() });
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
    await computer.sessions.create({ url: site.url() });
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
