import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { startRelay } from '../../daemon/sdk/index.ts';
import { useStage } from '../desktop/stage.ts';
import { playwrightOn, puppeteerOn } from '../support/playwright.ts';

const stage = useStage();
const cookieIn = (page) => page.evaluate('document.cookie');

test("a new context is signed in, has its own tabs and options, and leaves the Computer's cookies", async () => {
  const url = stage.serve(`<a href="" target="_blank">More</a>`);
  const session = await stage.open(`<script>document.cookie = 'who=ada'</script>`, { cookie_access: true });
  const { browser, context: first, page: neighbour } = await playwrightOn(session);
  const context = await browser.newContext({
    viewport: { width: 500, height: 400 },
    locale: 'de-DE',
    userAgent: 'Forester',
    timezoneId: 'Asia/Tokyo',
  });
  const [page, alone] = await Promise.all([context.newPage(), browser.newPage()]);
  await page.goto(url);
  expect(
    await page.evaluate('[document.cookie, innerWidth, navigator.userAgent, new Date(0).getHours()]'),
  ).toEqual(['who=ada', 500, 'Forester', 9]);
  await Promise.all([context.waitForEvent('page'), page.getByText('More').click()]);
  expect([first, context, alone.context()].map((each) => each.pages().length)).toEqual([1, 2, 1]);
  expect((await context.request.get(url.replace('host.internal', '127.0.0.1'))).ok()).toBe(true);

  await expect(context.clearCookies()).rejects.toThrow('sign every session out');
  await expect(browser.newContext({ proxy: { server: 'http://127.0.0.1:1' } })).rejects.toThrow(
    "Computer's settings",
  );
  await context.close();
  await alone.close();
  await expect.poll(() => session.tabs.list()).toHaveLength(1);
  expect(await cookieIn(neighbour)).toBe('who=ada');
});

test("a tab that a click with Ctrl opens belongs to its link's context", async () => {
  const { browser } = await playwrightOn(await stage.open('Home'));
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(stage.serve('<a href="?more">More</a>'));
  await Promise.all([context.waitForEvent('page'), page.getByText('More').click({ modifiers: ['Control'] })]);
  expect(browser.contexts().map((each) => each.pages().length)).toEqual([1, 2]);
});

test("Puppeteer's contexts work alike", async () => {
  const session = await stage.open('Home');
  const { browser } = await puppeteerOn(session);
  const context = await browser.createBrowserContext();
  await (await context.newPage()).goto(stage.serve('<title>Second</title>'));
  expect(await Promise.all((await context.pages()).map((page) => page.title()))).toEqual(['Second']);
  await context.close();
  await expect.poll(() => session.tabs.list()).toHaveLength(1);
});

test('through the relay, a download is saved and a folder is uploaded', async () => {
  stage.site.pages['/report'] = (_request, response) =>
    void response.writeHead(200, { 'content-disposition': 'attachment; filename=a.txt' }).end('cedar');
  const relay = await startRelay(
    await stage.open('<a href="/report">Report</a><input type="file" webkitdirectory>'),
  );
  const browser = await chromium.connectOverCDP(relay.url, { isLocal: true });
  onTestFinished(() => browser.close().finally(relay.close));
  const [page] = browser.contexts()[0].pages();
  const dir = mkdtempSync(join(tmpdir(), 'conifer-relay-'));

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Report').click()]);
  await download.saveAs(join(dir, 'saved.txt'));
  expect(readFileSync(join(dir, 'saved.txt'), 'utf8')).toBe('cedar');

  mkdirSync(join(dir, 'trees/tall'), { recursive: true });
  writeFileSync(join(dir, 'trees/tall/fir.txt'), 'fir');
  await page.setInputFiles('input', join(dir, 'trees'));
  const chosen = `Promise.all([...document.querySelector('input').files].map(async (file) => [file.webkitRelativePath, await file.text()]))`;
  expect(await page.evaluate(chosen)).toEqual([['trees/tall/fir.txt', 'fir']]);
});
