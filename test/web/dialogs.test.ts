// What a person started is finished, undone or told of, in a person's words.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderOf } from '../skills/stage.ts';
import { hold, openConsole, press, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer, consoleAt } = await startSetting(
  { '/': '<title>Quarterly figures</title><input aria-label="Note"><input aria-label="Tree">' },
  { limits: { file_mb: 1 } },
);
const names = async (list) => (await list).map(({ name }) => name);
const file = (name, size = 3) => ({ name, mimeType: 'text/plain', buffer: Buffer.alloc(size) });

async function atFiles() {
  const session = await computer.sessions.create({ browser: false });
  const page = await consoleAt(session);
  await page.getByRole('tab', { name: 'Files' }).click();
  const upload = (...files) => page.locator('.files input[multiple]').setInputFiles(files);
  return { session, page, upload, listed: async () => names((await session.files.list()).entries) };
}

test('Cancel in a busy dialog undoes its work, and the console stays where it is', async () => {
  const page = await openConsole(browser, daemon);
  const { reached, release } = await hold(page, 'POST', '**/computers');
  await page.getByRole('button', { name: 'New Computer' }).first().click();
  await page.getByLabel('Name').fill('unwanted');
  await press(page, 'Create');
  await reached;
  await press(page, 'Cancel');
  const deleted = page.waitForResponse((response) => response.request().method() === 'DELETE');
  release();
  await deleted;
  expect(await names(daemon.conifer.computers.list())).toEqual(['work']);
  expect(page.url()).not.toContain('unwanted');
});

test('an upload stays in sight on another page, and can be canceled', async () => {
  const { page, upload, listed } = await atFiles();
  const { reached } = await hold(page, 'PUT', '**/first.txt');
  await upload(file('first.txt'), file('second.txt'));
  await reached;
  await page.getByRole('link', { name: 'Conifer' }).click();
  const uploads = page.getByRole('region', { name: 'Uploads' });
  await sees(uploads, 'Uploading first.txt, then 1 more');
  await press(uploads, 'Cancel the upload');
  await sees(uploads, 'first.txt: Canceled');
  await sees(uploads, '1 further file: Canceled');
  expect(await listed()).toEqual([]);
});

test('a file that is too large is named, and the rest arrive', async () => {
  const { page, upload, listed } = await atFiles();
  await upload(file('a.txt'), file('huge.bin', 2 ** 21), file('z.txt'));
  await sees(page.getByRole('region', { name: 'Uploads' }), 'huge.bin: ');
  await sees(page, 'Uploaded 2 files');
  expect(await listed()).toEqual(['a.txt', 'z.txt']);
});

test('a dropped folder keeps its empty folders, and one that misses the panel leaves the console open', async () => {
  const { session, page } = await atFiles();
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, 'plots/empty'), { recursive: true });
  writeFileSync(join(dir, 'plots/a.txt'), 'a');
  const device = await page.context().newCDPSession(page);
  const dropOn = async (place, path) => {
    const { x, y, width, height } = await place.boundingBox();
    const drag = {
      x: x + width / 2,
      y: y + height / 2,
      data: { items: [], files: [join(dir, path)], dragOperationsMask: 1 },
    };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await device.send('Input.dispatchDragEvent', { type, ...drag });
  };
  await page.getByRole('tab', { name: 'Terminal' }).click();
  await dropOn(page.getByRole('region', { name: 'Terminal' }), 'plots/a.txt');
  await page.getByRole('tab', { name: 'Files' }).click();
  await sees(page, 'Nothing here yet');
  await dropOn(page.getByRole('region', { name: 'Files' }), 'plots');
  await sees(page, 'Uploaded');
  expect(await names((await session.files.list({ path: 'plots' })).entries)).toEqual(['a.txt', 'empty']);
  expect(page.context().pages()).toHaveLength(1);
});

test('a double click opens a folder once, and a link to a folder opens too', async () => {
  const { session, page } = await atFiles();
  await session.shell.exec('mkdir -p outer/outer && touch outer/outer/deep.txt && ln -s outer/outer short');
  await page.getByRole('button', { name: 'outer', exact: true }).dblclick({ delay: 100 });
  const path = page.getByRole('navigation', { name: 'Folder' });
  await press(page, 'outer');
  await sees(page, 'deep.txt');
  expect(await path.textContent()).toBe('/work/outer/outer');
  await press(path, '/work');
  await press(page, 'short');
  await sees(page, 'deep.txt');
});

test('Ctrl-C ends a flood in the terminal, and the prompt comes back', async () => {
  const page = await consoleAt(await computer.sessions.create({ browser: false }));
  await page.locator('.terminal').click();
  await page.keyboard.type('yes $((6 * 7))-flood\n');
  await sees(page, '42-flood');
  await page.keyboard.press('Control+c');
  await page.keyboard.type('echo back$((1+1))\n');
  await sees(page, 'back2');
});

test('Ctrl-K finds a labelled session by its title, and an exact name first', async () => {
  await computer.sessions.create({ name: 'report', label: 'Finance', url: site.url() });
  for (let count = 0; count < 10; count++)
    await computer.sessions.create({ name: `a${count}-job`, browser: false });
  await computer.sessions.create({ name: 'job', browser: false });
  await expect
    .poll(async () => (await daemon.request('GET', '/console/overview')).text)
    .toContain('Quarterly');
  const page = await openConsole(browser, daemon, 'work');
  await sees(page, 'Finance');
  for (const [typed, name] of [
    ['quarterly', 'report'],
    ['job', 'job'],
  ]) {
    await page.keyboard.press('Control+k');
    await page.keyboard.type(`${typed}\n`);
    await page.getByRole('heading', { name, exact: true }).waitFor();
  }
});

test('a dialog says what will be lost', async () => {
  await computer.skills.import(folderOf('lone'));
  const page = await consoleAt(await computer.sessions.create({ browser: false }));
  const asks = async (button, words) => {
    await press(page, button);
    await sees(page.getByRole('dialog'), words);
    await press(page.getByRole('dialog'), 'Cancel');
  };
  await asks('End session', "its agent's history go");
  await page.goto(`${daemon.url}/#/work/skills/lone`);
  await asks('Stop', "the agents' history");
  await asks('Delete this version', 'the whole skill goes');
  await computer.skills.import(folderOf('lone', undefined, 'Does another thing.'));
  await computer.skills.activate('lone', 2);
  await page.reload();
  await asks('Delete this version', 'will not run until you activate another');
});

test('after a rollback the active version shows, and its run takes optional values and leaves no session', async () => {
  const steps = `format: 2\nparams: { tree: {}, note: { optional: true } }\nstart: ${site.url()}\nsteps:
  - { action: fill, target: { label: Tree }, value: '{{tree}}' }
  - { action: fill, target: { label: Note }, value: '{{note}}' }\n`;
  for (const version of [1, 2]) {
    await computer.skills.import(folderOf('plant', steps, `Version ${version}.`));
    await computer.skills.activate('plant', version);
  }
  await computer.skills.activate('plant', 1);
  const page = await openConsole(browser, daemon, 'work/skills/plant');
  await sees(page.getByRole('article'), 'Active v1');
  await press(page, 'Run');
  const dialog = page.getByRole('dialog');
  expect(await dialog.getByLabel('let the agent go on').isChecked()).toBe(false);
  await dialog.getByLabel('tree').fill('Fir');
  await press(dialog, 'Run');
  await sees(page, 'plant is done');
  await expect.poll(() => computer.sessions.list()).toEqual([]);
});

test("a bad address is refused in a person's words", async () => {
  const page = await openConsole(browser, daemon, 'work');
  await press(page, 'Sign in to a site');
  await page.getByLabel('Sign-in page').fill('not an address');
  await page.keyboard.press('Enter');
  const problem = await page.getByRole('dialog').getByRole('alert').textContent();
  expect(problem).toMatch(/address/);
  expect(problem).not.toMatch(/request|body|url:/);
});

test('a folder is uploaded by its button, with what lies below it', async () => {
  const session = await computer.sessions.create({ browser: false });
  const page = await consoleAt(session);
  await page.getByRole('tab', { name: 'Files' }).click();
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Upload a folder')]);
  await chooser.setFiles('docs/examples/new-invoices');
  await sees(page, 'Uploaded 2 files');
  expect((await session.files.list({ path: 'new-invoices' })).entries).toHaveLength(2);
});

test('after a restart a blind session is reopened as one, with its label and limits, and can be deleted', async () => {
  const request = { label: 'The bank', blind: true, allowed_sites: ['bank.example'] };
  for (const name of ['private', 'spare']) await computer.sessions.create({ name, ...request });
  await daemon.stop();
  await daemon.start();
  await computer.start();
  const page = await openConsole(browser, daemon, 'work');
  await sees(page, 'Blind · The bank');
  await press(page, 'Delete spare');
  await press(page.getByRole('dialog'), 'Delete');
  await press(page, 'Reopen private');
  await sees(page, 'A private window');
  expect(await computer.sessions.list()).toMatchObject([{ name: 'private', ...request }]);
  expect(await computer.sessions.kept()).toEqual([]);
  await expect(computer.sessions.discard('private')).rejects.toMatchObject({ slug: 'session-not-found' });
});
