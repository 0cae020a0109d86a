import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cdpOn, playwrightOn, puppeteerOn } from '../support/playwright.ts';
import { useComputer } from './computer.ts';

const attachment = (response, name) =>
  response
    .setHeader('content-type', 'text/csv')
    .setHeader('content-disposition', `attachment; filename="${name}"`);
const unfinished = [];

const world = useComputer(
  {
    '/': `<title>Home</title><input type="file" multiple><script>
      ondragover = (event) => event.preventDefault();
      ondrop = (event) => { event.preventDefault(); window.dropped = event.dataTransfer.files[0]; };
    </script>`,
    '/framed': () => `<iframe src="${world.elsewhere()}"></iframe>`,
    '/report': (_request, response, url) => void attachment(response, 'report.csv').end(url.search),
    '/slow': (_request, response, url) => {
      attachment(response, 'report.csv').write(url.search.repeat(2000));
      unfinished.push(response);
    },
    '/huge': (_request, response) => void attachment(response, 'huge.bin').end(Buffer.alloc(3 * 2 ** 20)),
  },
  { limits: { file_mb: 1 } },
);

const downloadsOf = (session) =>
  session.files.list({ path: 'downloads' }).then(
    ({ entries }) => entries.map(({ name }) => name).sort(),
    () => [],
  );
const staged = (kind) =>
  readdirSync(join(world.daemon.home, 'computers', world.computer.info.id, 'run/browser', kind));

describe('downloads', () => {
  test('land whole with their own session, whatever folder a client asks for', async () => {
    const sessions = await Promise.all([1, 2].map(() => world.session({ url: world.site.url() })));
    const pages = await Promise.all(sessions.map(async (session) => (await playwrightOn(session)).page));
    const bystander = await cdpOn(await world.session());
    await bystander.send('Browser.setDownloadBehavior', {
      behavior: 'allow',
      downloadPath: '/profile',
      eventsEnabled: true,
    });

    const start = async (page, path) =>
      (await Promise.all([page.waitForEvent('download'), page.evaluate(`location = '${path}'`)]))[0];
    const downloads = await Promise.all(pages.map((page, index) => start(page, `/slow?${index}`)));
    const meddler = await cdpOn(sessions[0]);
    await meddler.send('Browser.setDownloadBehavior', { behavior: 'deny' });
    meddler.socket.close();
    await meddler.closed;
    for (const response of unfinished.splice(0)) response.end('end');

    for (const [index, download] of downloads.entries()) {
      expect([download.suggestedFilename(), await download.failure()]).toEqual(['report.csv', null]);
      expect(await sessions[index].files.readText('downloads/report.csv')).toBe(
        `${`?${index}`.repeat(2000)}end`,
      );
    }
    await (await start(pages[0], '/report?again')).failure();
    expect(await downloadsOf(sessions[0])).toHaveLength(2);
    expect(await sessions[0].files.readText('downloads/report.csv')).toMatch(/end$/);
    expect(await downloadsOf(sessions[1])).toEqual(['report.csv']);
    expect(JSON.stringify(bystander.heard)).not.toContain('report.csv');
    await expect.poll(() => staged('downloads')).toEqual([]);
  });

  test('find their session from a cross-site frame, a new tab, a script and the tabs API', async () => {
    const session = await world.session({ url: world.site.url('/framed') });
    const { page } = await playwrightOn(session);
    await page
      .frameLocator('iframe')
      .locator('input')
      .evaluate(() => location.assign('/report?frame'));
    await page.evaluate('void open("/report?tab", "", "noopener")');
    await page.evaluate(() => {
      for (const download of ['one.txt', 'two.txt'])
        Object.assign(document.createElement('a'), {
          download,
          href: URL.createObjectURL(new Blob([download])),
        }).click();
    });
    await session.tabs.open(world.site.url('/report?api'));
    await expect.poll(() => downloadsOf(session)).toHaveLength(5);
  });

  test("are told of on whichever of Puppeteer's CDP sessions asked", async () => {
    const { browser, page } = await puppeteerOn(await world.session({ url: world.site.url() }));
    const paths = [];
    for (const target of [browser.target(), page]) {
      const cdp = await target.createCDPSession();
      cdp.on('Browser.downloadProgress', ({ filePath }) => filePath && paths.push(filePath));
      await cdp.send('Browser.setDownloadBehavior', { behavior: 'default', eventsEnabled: true });
    }
    await page.evaluate('location = "/report"');
    await expect.poll(() => paths).toEqual(Array(2).fill('/work/downloads/report.csv'));
  });

  test('are cancelled past limits.file_mb, and when their session ends', async () => {
    const session = await world.session({ url: world.site.url() });
    const { page } = await playwrightOn(session);
    const [huge] = await Promise.all([page.waitForEvent('download'), page.evaluate('location = "/huge"')]);
    expect([await huge.failure(), await downloadsOf(session)]).toEqual(['canceled', []]);

    await Promise.all([page.waitForEvent('download'), page.evaluate('location = "/slow?never"')]);
    await session.destroy();
    await expect.poll(() => unfinished[0].closed).toBe(true);
    await expect.poll(() => staged('downloads')).toEqual([]);
  });
});

describe('uploads', () => {
  const chosen =
    'Promise.all([...document.querySelector("input").files].map(async (file) => [file.name, await file.text()]))';

  test("come from the session's directory, or from the client's own memory", async () => {
    const session = await world.session({ url: world.site.url() });
    await session.files.write('notes/plan é.txt', 'first');
    const { page } = await puppeteerOn(session);
    await (await page.$('input')).uploadFile('/work/notes/plan é.txt');
    expect(await page.evaluate(chosen)).toEqual([['plan é.txt', 'first']]);

    const other = (await playwrightOn(session)).page;
    const [chooser] = await Promise.all([other.waitForEvent('filechooser'), other.click('input')]);
    await chooser.setFiles({ name: 'mine.txt', mimeType: 'text/plain', buffer: Buffer.from('second') });
    expect(await page.evaluate(chosen)).toEqual([['mine.txt', 'second']]);
    await other.setInputFiles('input', join(world.daemon.home, 'conifer.yaml'));
    expect(await page.evaluate(chosen)).toEqual([['conifer.yaml', expect.stringContaining('host_ports')]]);
    await session.destroy();
    expect(staged('uploads')).toEqual([]);
  });

  test('come from nowhere else, in an input or in a drag', async () => {
    const session = await world.session({ url: world.site.url() });
    await session.shell.exec('echo mine > mine.txt; ln -s /etc/passwd link');
    const tab = await (await cdpOn(session)).attach();
    const { objectId } = (
      await tab.send('Runtime.evaluate', { expression: 'document.querySelector("input")' })
    ).result;
    const drag = (type, path) =>
      tab.send('Input.dispatchDragEvent', {
        type,
        x: 600,
        y: 600,
        data: { items: [], files: [path], dragOperationsMask: 1 },
      });

    for (const path of [
      '/etc/passwd',
      '/profile/Default/Cookies',
      '../state',
      '/work/../etc/passwd',
      'link',
      '/work',
      join(world.daemon.home, 'conifer.db'),
    ]) {
      await expect(tab.send('DOM.setFileInputFiles', { objectId, files: [path] })).rejects.toThrow();
      await expect(drag('dragEnter', path)).rejects.toThrow();
    }
    expect(await tab.evaluate(chosen)).toEqual([]);

    await Promise.all(['dragEnter', 'dragOver', 'drop'].map((type) => drag(type, 'mine.txt')));
    await expect.poll(() => tab.evaluate('window.dropped?.text()')).toBe('mine\n');
  });
});
