import { expect, test } from 'vitest';
import { orderSteps, startShop } from '../runs/shop.ts';
import { folderOf } from '../skills/stage.ts';
import { newTab, openConsole, press, sees } from './person.ts';
import { startSetting } from './setting.ts';

const shop = await startShop();
const { daemon, browser, computer, consoleAt } = await startSetting(shop.site);
await computer.skills.import(folderOf('order', orderSteps(shop.site)));
await computer.skills.activate('order', 1);

const shot = (page, name) =>
  process.env.CONIFER_TEST_SHOTS &&
  page.screenshot({ path: `${process.env.CONIFER_TEST_SHOTS}/${name}.png` });

test('a batch is started, followed and looked into, and a schedule is set', async () => {
  const page = await openConsole(browser, daemon, 'work/runs');
  const dialog = page.getByRole('dialog');
  await press(page, 'New batch');
  await dialog
    .getByLabel('Rows', { exact: true })
    .setInputFiles({ name: 'spring.csv', mimeType: 'text/csv', buffer: Buffer.from('Tree\nAsh\nWeed\nElm') });
  await sees(dialog, '3 rows.');
  await shot(page, 'new-batch');
  await press(dialog, 'Start');
  await sees(page, 'Ended: 2 completed (2 not confirmed), 1 stopped');
  await page.getByRole('link', { name: /order, line 3/ }).click();
  await sees(page, 'No weeds');
  await page.getByRole('img', { name: /The page after step/ }).waitFor();
  await shot(page, 'trace');
  await press(page, 'Previous step');
  await page
    .getByRole('button', { name: /^3 Fill/ })
    .and(page.locator('[aria-current=true]'))
    .waitFor();

  await computer.runs.wait((await computer.runs.start({ skill: 'order', params: { tree: 'Yew' } })).id);
  await page.getByRole('tab', { name: 'Runs' }).click();
  await press(page, 'New schedule');
  await dialog.getByLabel('Name').fill('yearly');
  await dialog.getByLabel('When').fill('the 28th of each month at 2:00');
  await dialog.getByLabel('tree').fill('Fir');
  await press(dialog, 'Save');
  await sees(page, 'At 02:00, on day 28 of the month');
  await press(page, 'Change yearly');
  await dialog.getByLabel('count').fill('2');
  await press(dialog, 'Save');
  await press(page, 'Run yearly now');
  await sees(page, 'Last time: completed');
  expect(await computer.schedules.list()).toMatchObject([
    { cron: '0 2 28 * *', run: { skill: 'order', params: { tree: 'Fir', count: '2' } } },
  ]);
  await shot(page, 'runs');
});

test('the first screen shows a refused row, which is corrected in place', async () => {
  const { batches } = computer;
  await batches.wait(
    (await batches.start({ skill: 'order', content: 'tree\nPear\nWeed 2', filename: 'autumn.csv' })).id,
  );
  const page = await openConsole(browser, daemon, '');
  const need = page.getByRole('listitem').filter({ hasText: 'autumn.csv' });
  await sees(need, 'No weeds');
  await shot(page, 'needs-you');
  await need.getByRole('link', { name: 'Open' }).click();
  await press(page, 'Correct line 3');
  await page.getByRole('dialog').getByLabel('tree').fill('Plum');
  await shot(page, 'correct');
  await press(page.getByRole('dialog'), 'Run it');
  await sees(page, 'Ended: 2 completed');
});

test('a column is chosen before the start, and a dry run is then run for real', async () => {
  const page = await openConsole(browser, daemon, 'work/runs');
  const dialog = page.getByRole('dialog');
  await press(page, 'New batch');
  await dialog
    .getByLabel('Rows', { exact: true })
    .setInputFiles({ name: 'baum.csv', mimeType: 'text/csv', buffer: Buffer.from('Baum;Count\nEiche;2') });
  await sees(dialog, 'no column for tree');
  await dialog.getByLabel('tree', { exact: true }).selectOption('Baum');
  await sees(dialog, 'Eiche');
  await dialog.getByLabel('Rows at once').fill('20');
  await dialog.getByLabel(/Dry run/).check();
  await press(dialog, 'Start');
  await sees(dialog, 'From 1 to 16 rows');
  await dialog.getByLabel('Rows at once').fill('1');
  await press(dialog, 'Start');
  await press(page, 'Run for real');
  await sees(page, 'Ended: 1 completed');
  expect(shop.orders.filter(({ tree }) => tree === 'Eiche')).toEqual([{ tree: 'Eiche', count: '2' }]);
});

test("a reviewer's edit makes a draft, and a mistake in the YAML is shown at its line", async () => {
  const page = await openConsole(browser, daemon, 'work/skills/order');
  await page.getByRole('button', { name: 'Drop this step' }).last().click();
  await sees(page, 'Draft v2');
  expect((await computer.skills.get('order', 2)).steps).toHaveLength(3);
  await sees(page, 'Commits');
  await shot(page, 'review');
  await page.getByRole('tab', { name: 'Source' }).click();
  await press(page, 'Edit');
  const area = page.getByLabel('steps.yaml');
  await area.fill('format: 2\nsteps:\n  - action: jump\n');
  await press(page, 'Save as a draft');
  await sees(page.getByRole('alert'), 'steps.yaml:3');
  expect(
    await area.evaluate(({ value, selectionStart, selectionEnd }) =>
      value.slice(selectionStart, selectionEnd),
    ),
  ).toBe('  - action: jump');
});

test("a terminal's program runs on when its page is left, and a kept session is offered and guarded", async () => {
  const session = await computer.sessions.create({ name: 'build', browser: false });
  const page = await consoleAt(session);
  await page.locator('.terminal').click();
  await page.keyboard.type('echo before$((1+1)); until [ -e go ]; do sleep 0.1; done; echo after$((2+2))\n');
  await sees(page, 'before2');
  await page.reload();
  await sees(page, 'before2');
  await session.files.write('go', '');
  await sees(page, 'after4');

  await session.destroy();
  await page.goto(`${daemon.url}/#/work`);
  await page.getByRole('button', { name: 'Reopen build' }).waitFor();
  await press(page, 'Stop');
  await sees(page.getByRole('dialog'), 'kept files and history of build');
  await press(page.getByRole('dialog'), 'Cancel');
  await press(page, 'Reopen build');
  await expect.poll(async () => (await session.files.list()).entries.map(({ name }) => name)).toContain('go');
});

test('the vault and the settings are kept from the console', async () => {
  await computer.vault.set('shop', {
    type: 'password',
    username: 'ada',
    value: 'hunter22',
    origins: [shop.site.url()],
  });
  const page = await openConsole(browser, daemon, 'work/identity');
  await sees(page.getByRole('region', { name: 'Vault' }), 'ada');
  expect(await page.content()).not.toContain('hunter22');
  await shot(page, 'identity');
  await page.getByRole('tab', { name: 'Settings' }).click();
  await sees(page, 'Time zone');
  await shot(page, 'settings');
});

test("on a phone, the sign-in window has the phone's size, and a tap on a field opens the keyboard", async () => {
  shop.site.pages['/phone'] = `<h1 style="margin:0;height:100px">Sign in</h1>
    <input style="width:90%;height:60px" oninput="fetch('/typed?' + value + '-' + innerWidth)">`;
  const { link } = await computer.signIns.begin({ url: shop.site.url('/phone') });
  const page = await newTab(browser, {
    viewport: { width: 390, height: 720 },
    hasTouch: true,
    isMobile: true,
  });
  await page.goto(link);
  const screen = page.locator('conifer-desktop .fitted .screen');
  const { x, y, width } = await screen.boundingBox();
  const tap = () =>
    page.touchscreen
      .tap(x + 50, y + 130)
      .then(() => page.locator('conifer-desktop textarea').getAttribute('inputmode'));
  await expect.poll(tap, { interval: 500 }).toBe('text');
  await page.keyboard.type('a');
  await expect
    .poll(() => shop.site.requests.map(({ url }) => url.search))
    .toContain(`?a-${Math.round(width)}`);
  await shot(page, 'phone');
  await press(page, 'Cancel');
  await press(page, 'Sign out and cancel');
  await sees(page, 'The Computer is signed out');
});
