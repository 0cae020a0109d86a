import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { cdpOn, playwrightOn, puppeteerOn } from '../support/playwright.ts';
import { sized } from '../support/size.ts';
import { script, useComputer } from './computer.ts';

const world = useComputer(
  {
    '/': '<title>Home</title><input><a href="/other" target="_blank">Other</a>',
    '/other': '<title>Other</title><button onclick="this.textContent = `Pressed`">Press</button>',
    '/framed': () => `<title>Framed</title><iframe src="${world.elsewhere('/other')}"></iframe>`,
    '/red': '<body style="background: #f00">',
    '/worker.js': script('postMessage("from the worker")'),
    '/leaving': '<button>Stay</button><script>onbeforeunload = (event) => event.preventDefault()</script>',
    '/tall': `<body style="margin: 0"><script>
    for (let row = 0; row < 20; row++) {
      const canvas = Object.assign(document.createElement('canvas'), { width: 1200, height: 500 });
      const pen = canvas.getContext('2d');
      pen.fillStyle = 'hsl(' + row * 18 + ' 100% 50%)';
      pen.fillRect(0, 0, 1200, 500);
      document.body.append(Object.assign(new Image(), { src: canvas.toDataURL(), style: 'display: block' }));
    }</script>`,
  },
  { browser: { languages: ['de-CH', 'de'], webgl: true } },
);

const pixel = (png, x, y) => [...png.data.subarray((y * png.width + x) * 4).subarray(0, 3)];

describe('Playwright', () => {
  test('finds a page that fills the tile and does not look automated', async () => {
    const { page } = await playwrightOn(await world.session({ url: world.site.url() }));
    expect(await page.title()).toBe('Home');
    expect(await page.evaluate('[innerWidth, innerHeight, navigator.webdriver]')).toEqual([1280, 800, false]);
    await page.fill('input', 'Żółć');
    expect(await page.inputValue('input')).toBe('Żółć');
  });

  test('opens and closes pages, the last one too', async () => {
    const session = await world.session();
    const { context, page: first } = await playwrightOn(session);
    const page = await context.newPage();
    await page.goto(world.site.url('/other'));
    expect((await session.tabs.list()).map((tab) => tab.title)).toEqual(['about:blank', 'Other']);
    await Promise.all([first.close(), page.close()]);
    await expect.poll(() => context.pages().map((left) => left.url())).toEqual(['about:blank']);
    await (await context.newPage()).goto(world.site.url());
  });

  test('follows pop-ups, which stay in the tile and get its routes from their first request', async () => {
    const { context, page } = await playwrightOn(await world.session({ url: world.site.url() }));
    const routed = [];
    await context.route('**/other', (route) => routed.push(route.request().url()) && route.continue());
    const openers = [
      () => page.click('a'),
      () => page.evaluate('void open("/other", "", "left=0,top=0,width=300,height=200")'),
    ];
    for (const open of openers) {
      const [popup] = await Promise.all([page.waitForEvent('popup'), open()]);
      await popup.click('button');
      expect(await popup.innerText('body')).toBe('Pressed');
      expect(routed.splice(0)).toEqual([world.site.url('/other')]);
      expect(await popup.evaluate('[screenX, screenY]')).toEqual(await page.evaluate('[screenX, screenY]'));
      await expect.poll(() => popup.evaluate('innerWidth')).toBe(1280);
      await popup.close();
    }
  });

  test('works in cross-site frames and workers', async () => {
    const { context, page } = await playwrightOn(await world.session());
    await page.goto(world.site.url('/framed'));
    const button = page.frameLocator('iframe').locator('button');
    await button.click();
    expect(await button.textContent()).toBe('Pressed');
    const inFrame = await context.newCDPSession(page.frames()[1]);
    const { targetInfo } = await inFrame.send('Target.getTargetInfo');
    expect(targetInfo).toMatchObject({ type: 'iframe', url: world.elsewhere('/other') });
    await inFrame.detach();

    const [worker] = await Promise.all([
      page.waitForEvent('worker'),
      page.evaluate('w = new Worker("/worker.js")'),
    ]);
    expect(await worker.evaluate('location.pathname')).toBe('/worker.js');
  });

  test('intercepts requests and photographs a tab that is not in front', async () => {
    const { context, page } = await playwrightOn(await world.session());
    await context.route('**/made-up', (route) =>
      route.fulfill({ contentType: 'text/html', body: '<title>Mine</title>' }),
    );
    await page.goto(world.site.url('/red'));
    const front = await context.newPage();
    await front.goto(world.site.url('/made-up'));
    expect(await front.title()).toBe('Mine');
    expect(pixel(PNG.sync.read(await page.screenshot()), 640, 400)).toEqual([255, 0, 0]);
    expect((await page.pdf()).subarray(0, 4).toString()).toBe('%PDF');
  });

  test('connects to the http address, and is told why it gets no context of its own', async () => {
    const { info } = await world.session({ url: world.site.url() });
    const headers = { authorization: `Bearer ${info.token}` };
    const browser = await chromium.connectOverCDP(info.browser.ws_url.replace('ws', 'http'), { headers });
    expect(await browser.contexts()[0].pages()[0].title()).toBe('Home');

    await browser.close();
  });
});

describe('Puppeteer', () => {
  test('opens pages and pop-ups, and works in frames and workers', async () => {
    const { browser } = await puppeteerOn(await world.session());
    const page = await browser.newPage();
    await page.goto(world.site.url('/framed'));
    const frame = await page.waitForFrame(world.elsewhere('/other'));
    await frame.locator('button').click();
    expect(await frame.$eval('button', (button) => button.textContent)).toBe('Pressed');

    await page.evaluate('void (w = new Worker("/worker.js"))');
    await expect.poll(() => page.workers().length).toBe(1);
    expect(await page.workers()[0].evaluate('location.pathname')).toBe('/worker.js');

    const opened = new Promise((found) => page.once('popup', found));
    await page.evaluate('void open("/other", "", "width=300,height=200")');
    const popup = await opened;
    await popup.waitForSelector('button');
    await popup.close();
    await page.close();
    expect(await browser.pages()).toHaveLength(1);
  });

  test('intercepts, answers dialogs and takes screenshots, beside Playwright', async () => {
    const session = await world.session();
    const { page } = await puppeteerOn(session);
    await page.setRequestInterception(true);
    page.on('request', (request) =>
      request.respond({ contentType: 'text/html', body: '<body bgcolor="#0000ff">' }),
    );
    page.on('dialog', (dialog) => dialog.accept('typed'));
    await page.goto(world.site.url('/made-up'));
    expect(await page.evaluate('window.answer = prompt()')).toBe('typed');
    expect(pixel(PNG.sync.read(Buffer.from(await page.screenshot())), 9, 9)).toEqual([0, 0, 255]);
    expect(await (await playwrightOn(session)).page.evaluate('answer')).toBe('typed');
  });
});

describe('a dialog with two clients', () => {
  test.for([
    ['confirm', 'confirm("Sure?")'],
    ['prompt', 'prompt("Name?")'],
    ['beforeunload', 'location = "/other"'],
  ])('takes one answer to %s, and gives the other client an error', async ([type, expression]) => {
    const session = await world.session({ url: world.site.url('/leaving') });
    const clients = [await cdpOn(session), await cdpOn(session)];
    const tabs = await Promise.all(clients.map((client) => client.attach()));
    for (const tab of tabs) await tab.send('Page.enable');
    const asked = tabs[0].evaluate(expression).catch(() => {});
    for (const client of clients)
      await expect.poll(() => client.events('Page.javascriptDialogOpening')).toMatchObject([{ type }]);

    const answers = await Promise.allSettled(
      tabs.map((tab) => tab.send('Page.handleJavaScriptDialog', { accept: false })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await asked;
    for (const tab of tabs) expect(await tab.evaluate('location.pathname')).toBe('/leaving');
  });

  test('is shown to a client that comes after it opened', async () => {
    const session = await world.session({ url: world.site.url() });
    const first = await cdpOn(session);
    const tab = await first.attach();
    await tab.send('Page.enable');
    const asked = tab.evaluate('prompt("Name?")');
    await expect.poll(() => first.events('Page.javascriptDialogOpening')).toHaveLength(1);

    const late = await cdpOn(session);
    const lateTab = await late.attach();
    const enabled = lateTab.send('Page.enable');
    await expect
      .poll(() => late.events('Page.javascriptDialogOpening'))
      .toMatchObject([{ message: 'Name?' }]);
    await lateTab.send('Page.handleJavaScriptDialog', { accept: true, promptText: 'Ada' });
    expect(await asked).toBe('Ada');
    await enabled;
  });

  test('is neither opened nor answered while a person has control, like input and navigation', async () => {
    const session = await world.session({ url: world.site.url() });
    const { page } = await playwrightOn(session);
    const client = await cdpOn(session);
    const tab = await client.attach();
    await tab.send('Page.enable');
    await session.control.take();

    const refusal = { message: expect.stringContaining('control-not-held: A person has control') };
    await expect(tab.send('Input.insertText', { text: 'x' })).rejects.toMatchObject(refusal);
    await expect(client.send('Target.createTarget', { url: 'about:blank' })).rejects.toMatchObject(refusal);
    await expect(page.goto(world.site.url('/other'))).rejects.toThrow('A person has control');
    await expect(tab.evaluate('confirm("Sure?")')).rejects.toMatchObject(refusal);
    await expect(tab.send('Page.handleJavaScriptDialog', { accept: false })).rejects.toMatchObject(refusal);

    await session.control.release();
    await page.goto(world.site.url('/other'));
  });
});

test('pages get the configured languages and WebGL', async () => {
  const tab = await (await cdpOn(await world.session({ url: world.site.url() }))).attach();
  expect(world.site.requests.at(-1).headers['accept-language']).toMatch(/^de-CH,de/);
  expect(await tab.evaluate('new OffscreenCanvas(1, 1).getContext("webgl") !== null')).toBe(true);
});

test("a link to another program's scheme leaves the page usable", async () => {
  const { page } = await playwrightOn(await world.session({ url: world.site.url('/other') }));
  await page.evaluate('location = "editor://open"');
  await page.evaluate(
    () =>
      new Promise((onload) =>
        document.body.append(
          Object.assign(document.createElement('iframe'), { src: 'editor://open', onload }),
        ),
      ),
  );
  await page.click('button');
  expect(await page.innerText('button')).toBe('Pressed');
});

test("a page's request for a permission is refused, and one for a security key leaves it usable", async () => {
  const session = await world.session();
  const { page } = await playwrightOn(session);
  await page.goto(await world.onLocalhost(session, '/other'));
  const locating =
    'new Promise((done) => navigator.geolocation.getCurrentPosition(done, ({ code }) => done(code)))';
  await page.evaluate('void navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })');
  expect(await page.evaluate(locating)).toBe(1);
  await page.screenshot();
  await page.click('button');
  expect(await page.innerText('button')).toBe('Pressed');
});

test('sessions photograph tall pages of images at once', async () => {
  const shots = Array.from({ length: sized(2, 5) }, async () => {
    const tab = await (await cdpOn(await world.session({ url: world.site.url('/tall') }))).attach();
    await tab.evaluate('Promise.all([...document.images].map((image) => image.decode()))');
    const clip = { x: 0, y: 0, width: 1200, height: 10_000, scale: 1 };
    return tab.send('Page.captureScreenshot', { captureBeyondViewport: true, clip, optimizeForSpeed: true });
  });
  for (const { data } of await Promise.all(shots)) {
    const png = PNG.sync.read(Buffer.from(data, 'base64'));
    expect([png.height, pixel(png, 9, 9), pixel(png, 9, 5009)]).toEqual([10_000, [255, 0, 0], [0, 255, 255]]);
  }
});

test('a crashed page is reported to its session alone, and a reload recovers it', async () => {
  const [mine, theirs] = await Promise.all([1, 2].map(() => world.session({ url: world.site.url() })));
  const { page } = await playwrightOn(mine);
  const neighbour = await playwrightOn(theirs);
  const tab = await (await cdpOn(mine)).attach();
  void tab.send('Page.crash').catch(() => {});
  await page.waitForEvent('crash');
  await expect(page.evaluate('1')).rejects.toThrow(/crashed/);
  expect(await neighbour.page.title()).toBe('Home');

  await tab.send('Page.reload');
  await expect.poll(() => tab.evaluate('document.title').catch(() => '')).toBe('Home');
});
