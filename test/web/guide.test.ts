// docs/skills.md, followed on the demo's site. Each test goes on from the one before.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { takeOver } from '../skills/stage.ts';
import { saying } from '../skills/teacher.ts';
import { startDaemon } from '../support/daemon.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { openConsole, press, sees } from './person.ts';

const PICTURES = process.env.CONIFER_TEST_PICTURES;
const DEMO_SESSIONS = ['site', 'first', 'second'];
let daemon, browser, demo;

beforeAll(async () => {
  [daemon, browser] = await Promise.all([startDaemon(), launchOwnBrowser()]);
  const env = { ...process.env, CONIFER_HOME: daemon.home };
  await promisify(execFile)(process.execPath, ['scripts/demo/run.mjs'], { env });
  demo = daemon.conifer.computer('demo');
});
afterAll(async () => {
  await browser?.close();
  await daemon?.close();
});

const consoleAt = (route) =>
  openConsole(browser, daemon, `demo/${route}`, { viewport: { width: 1280, height: 800 } });
const inSite = async (command) => (await demo.session('site').shell.exec(command)).output;
const sessionNames = async () => (await demo.sessions.list()).map(({ name }) => name);
const redesign = () => inSite('curl -s -X POST localhost:8080/redesign');
const problems = async () =>
  [...(await inSite('curl -s -b user=Ada localhost:8080')).matchAll(/\/reports\/\d+">(.*?)</g)]
    .map(([, text]) => text)
    .slice(2);

async function picture(scope, name) {
  if (!PICTURES) return;
  // The live view and the steps' pictures come a moment later, and nothing says when.
  await new Promise((done) => setTimeout(done, 1500));
  await scope.screenshot({ path: join(PICTURES, `${name}.png`), animations: 'disabled' });
}

async function run(page, button, problem) {
  await press(page, button);
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('trail', { exact: true }).fill('Lakeside');
  await dialog.getByLabel('problem', { exact: true }).fill(problem);
  await press(dialog, 'Run');
  return dialog;
}

test('a job that is shown once becomes a draft, which is tried dry and activated', async () => {
  const page = await consoleAt('sessions/first');
  const person = await takeOver(demo.session('first'));
  await person.click(saying('a', 'New report'));
  for (const [field, value] of [
    ['trail', 'Cedar Loop'],
    ['problem', 'Fallen tree'],
  ]) {
    await person.click(`[name=${field}]`);
    person.type(value);
    await person.until(`document.forms[0].${field}.value === '${value}'`);
  }
  await person.click('button');
  await person.until(`document.querySelector('dl')`);
  await sees(page.getByRole('complementary', { name: 'Teaching' }), 'Save');
  await picture(page, 'teach');

  await press(page, 'Release control');
  await press(page, 'Teach a skill');
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('What does it do?').fill('Report a problem on a trail');
  await dialog.getByLabel('Skill name').fill('report');
  await picture(dialog, 'name-values');
  await press(dialog, 'Make a draft');
  await sees(page.locator('article'), 'Draft v1');
  await page.setViewportSize({ width: 1280, height: 1400 });
  await picture(page.locator('article'), 'review');

  await run(page, 'Dry run with other values', 'Nettles');
  await sees(dialog, 'The dry run of report ended');
  expect(await problems()).toEqual(['Fallen tree']);
  await press(dialog, 'Close');
  await press(page, 'Activate');
  await sees(page.locator('article'), 'Active v1');
  expect(await sessionNames()).toEqual(DEMO_SESSIONS);
});

test('a batch confirms its rows, and the one that the site refuses is corrected', async () => {
  const batch = (...flags) =>
    daemon.cli(['skill', 'batch', 'demo', 'report', 'scripts/demo/rows.csv', ...flags]);
  expect((await batch('--dry-run')).code).toBe(0);
  expect(await problems()).toEqual(['Fallen tree']);
  const { code, stdout, stderr } = await batch();
  expect(stdout).toBe('The batch is ended: 3 completed, 1 stopped.\n');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Line 4, run \S+: .*There is no such trail/)]);
  const [{ id }] = await demo.batches.list();
  const page = await consoleAt(`runs/batch-${id}`);
  await sees(page, 'There is no such trail');
  await page.setViewportSize({ width: 1280, height: 520 });
  await picture(page, 'batch');

  const [, row] = /Line 4, run (\S+):/.exec(stderr);
  const retried = await daemon.cli(['run', 'retry', 'demo', row, 'trail=Ridge Path']);
  expect(retried.stdout).toContain('completed. Its record was read back');
  expect((await demo.runs.list({ batch: id })).map(({ confirmed }) => confirmed)).toEqual([
    true,
    true,
    true,
    true,
  ]);
  expect(await problems()).toEqual([
    'Fallen tree',
    'Broken bench',
    'Wasps at the café',
    'Mud, knee-deep',
    'Missing sign',
  ]);
});

test('a condition narrows the rows that are pointed out', async () => {
  const session = demo.session('second');
  await session.page.navigate('http://localhost:8080/');
  const page = await consoleAt('sessions/second');
  const person = await takeOver(session);
  const panel = page.getByRole('complementary', { name: 'Teaching' });
  await press(panel, 'For each of these');
  const [x, y] = await person.see(
    `(({ x, y }) => [x + 20, y + 20])(${saying('td', 'Lakeside')}.getBoundingClientRect())`,
  );
  const layer = page.locator('.pointer-layer');
  const { width } = await layer.boundingBox();
  await layer.click({ position: { x: (x * width) / 1280, y: (y * width) / 1280 } });
  await panel.getByLabel('Value', { exact: true }).fill('Lakeside');
  await sees(panel, '2 of 7 rows');
  await picture(page, 'point');
  await session.control.release();
});

test('a renamed button is looked for, with nothing sent', async () => {
  await redesign();
  const before = await problems();
  const page = await consoleAt('skills/report');
  const dialog = await run(page, 'Run', 'Litter');
  await sees(dialog, 'report stopped at step');
  await picture(dialog, 'mend');
  await press(dialog, 'Look for the button that took its place');
  await sees(page.locator('article'), 'Draft v2');
  await sees(page.locator('article'), 'Click the button "Send report"');
  expect(await problems()).toEqual(before);
  await expect.poll(sessionNames).toEqual(DEMO_SESSIONS);
});

test('the step that stopped is shown by hand, and the draft keeps its checks', async () => {
  const page = await consoleAt('skills/report');
  await page.getByLabel('Version', { exact: true }).selectOption('1');
  const dialog = await run(page, 'Run', 'Ice');
  await press(dialog, 'Show it this step');
  await sees(page, 'Do this step by hand');
  const person = await takeOver(demo.session((await sessionNames()).at(-1)));
  await person.click('button');
  await person.until(`document.querySelector('dl')`);
  await press(page, 'Release control');
  await press(page, 'Teach a skill');
  await press(dialog, 'Make a draft');
  await sees(page.locator('article'), 'Draft v3');
  await run(page, 'Trial run', 'Snow');
  await sees(dialog, 'Its record was read back from the site');
  expect((await problems()).slice(-2)).toEqual(['Ice', 'Snow']);
});

test('the command line mends it too', async () => {
  const values = ['trail=Lakeside', 'problem=Hail'];
  expect(
    (await daemon.cli(['skill', 'run', 'demo/second', 'report', ...values, '--timeout', '2'])).code,
  ).toBe(1);
  const { stdout } = await daemon.cli(['skill', 'mend', 'demo/second']);
  expect(stdout).toContain('4. Click the button "Send report" [commits]');
  expect(await problems()).not.toContain('Hail');
});
