import { expect, test } from 'vitest';
import { bluePage, openConsole, press, reachIntoWindow, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer, consoleAt } = await startSetting({
  '/': bluePage('/found'),
  '/found': 'Found',
});
const stateOf = (page) => page.evaluate(() => document.querySelector('conifer-desktop')?.state);

test('a daemon that hangs is noticed by the console and its live view, which then go on', async () => {
  const page = await consoleAt(await computer.sessions.create({ url: site.url() }));
  await press(page, 'Take control');
  await reachIntoWindow(page);
  daemon.process.kill('SIGSTOP');
  try {
    await sees(page.getByRole('alert'), 'The daemon is not answering');
    await expect.poll(() => stateOf(page)).toBe('reconnecting');
  } finally {
    daemon.process.kill('SIGCONT');
  }
  await page.getByText('The daemon is not answering').waitFor({ state: 'detached' });
  await reachIntoWindow(page);
  await page.keyboard.type('fir\n');
  await expect.poll(() => site.requests.map(({ body }) => body)).toContain('word=fir');
});

test('signing out forgets the key, also while the daemon is out of reach', async () => {
  const page = await openConsole(browser, daemon);
  await page.route('**/keys/**', (route) => route.abort());
  await press(page, 'Sign out');
  await sees(page, 'Sign in to Conifer');
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('pk_');
});

test("a terminal's program runs on through a pause", async () => {
  const session = await computer.sessions.create({ browser: false });
  const page = await consoleAt(session);
  await page.locator('.terminal').click();
  await page.keyboard.type('echo before$((1+1)); until [ -e go ]; do sleep 0.1; done; echo after$((2+2))\n');
  await sees(page, 'before2');
  await computer.pause();
  await sees(page, 'work is paused');
  await press(page, 'Resume');
  await sees(page, 'before2');
  await session.files.write('go', '');
  await sees(page, 'after4');
});
