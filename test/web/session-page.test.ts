import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { bluePage, MARKUP, openConsole, press, reachIntoWindow, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer, consoleAt } = await startSetting({
  '/': bluePage('/found'),
  '/found': 'Found',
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
    const [theirs, mine] = [await computer.sessions.create(), await computer.sessions.create()];
    await theirs.control.take();
    const page = await consoleAt(mine);
    await press(page, 'Take control');
    await sees(page, `A person has control of ${theirs.name}`);
    expect((await theirs.control.get()).controller).toBe('human');
    await press(page, 'Take control here');
    await expect.poll(async () => (await mine.control.get()).controller).toBe('human');
  });

  test('has a terminal that takes its size from the page, and starts again after an exit', async () => {
    const session = await computer.sessions.create({ browser: false });
    const page = await consoleAt(session);
    const terminal = page.getByRole('region', { name: 'Terminal' });
    await terminal.locator('.xterm').click();
    await page.keyboard.type('echo "rows-$(stty size | cut -d" " -f1)."; exit 3\n');
    await sees(terminal, 'exited with status 3');
    await sees(terminal, `rows-${await terminal.locator('.xterm-rows > div').count()}.`);
    await press(page, 'New terminal');
    await terminal.locator('.xterm textarea:focus').waitFor({ state: 'attached' });
    await page.keyboard.type('echo $((6 * 7))!\n');
    await sees(terminal, '42!');
  });

  test('has files that upload into the open folder, download byte for byte and keep their names as text', async () => {
    const session = await computer.sessions.create({ browser: false });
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
    const session = await computer.sessions.create({
      name: 'n'.repeat(64),
      label: `Invoices ${'x'.repeat(300)}`,
    });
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
