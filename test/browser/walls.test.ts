import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { SANDBOX_PATHS } from '../../daemon/browser/chromium.ts';
import { cdpOn, playwrightOn } from '../support/playwright.ts';
import { script, useComputer } from './computer.ts';

// Chromium derives it from the extension's path.
const EXTENSION_ID = [...createHash('sha256').update(SANDBOX_PATHS.extension).digest('hex').slice(0, 32)]
  .map((digit) => 'abcdefghijklmnop'[Number.parseInt(digit, 16)])
  .join('');

const world = useComputer(
  {
    '/': '<title>Home</title><input>',
    '/other': '<title>Other</title>',
    '/sign-in': (_request, response) => {
      response.setHeader('set-cookie', 'user=ada; HttpOnly');
      return '<title>Signed in</title>';
    },
    '/redirect': (_request, response, url) =>
      void response.writeHead(302, { location: url.searchParams.get('to') }).end(),
    '/paper.pdf': (_request, response) =>
      void response.setHeader('content-type', 'application/pdf').end('%PDF-1.4'),
    '/service.js': script(
      'onfetch = (event) => event.respondWith(new Response("<title>From the worker</title>", { headers: { "content-type": "text/html" } }))',
    ),
    '/shared.js': script('onconnect = ({ ports }) => ports[0].postMessage("shared")'),
  },
  { limits: { cdp_message_mb: 1 } },
);

const redirectingTo = (to) => world.site.url(`/redirect?${new URLSearchParams({ to })}`);

describe('the gateway', () => {
  test('refuses what would reach past the session, on every kind of CDP session', async () => {
    const client = await cdpOn(await world.session());
    const tab = await client.attach();
    const browser = await client.send('Target.attachToBrowserTarget');
    const refused = `Tracing.start Extensions.loadUnpacked Extensions.getExtensions Target.exposeDevToolsProtocol
      Target.sendMessageToTarget Target.autoAttachRelated Target.setRemoteLocations Target.openDevTools
      ServiceWorker.enable Browser.crash Browser.grantPermissions Browser.setPermission
      Browser.executeBrowserCommand Browser.getHistograms SystemInfo.getProcessInfo Network.loadNetworkResource
      HeapProfiler.takeHeapSnapshot Page.handleFileChooser Page.startScreenRecording Cast.enable
      Autofill.trigger Tethering.bind PWA.launchFilesInApp Some.futureMethod constructor __proto__`;
    for (const sessionId of [undefined, browser.sessionId, tab.sessionId]) {
      expect((await client.send('Browser.getVersion', {}, sessionId)).product).toContain('Chrome');
      for (const method of refused.split(/\s+/))
        await expect(client.send(method, {}, sessionId)).rejects.toThrow(`'${method}' is not allowed`);
    }
    for (const sessionId of [undefined, browser.sessionId])
      await expect(client.send('Fetch.enable', {}, sessionId)).rejects.toThrow('not allowed outside a tab');
  });

  test('shows no service worker, shared worker or extension, nor what a neighbour fetches', async () => {
    const [mine, theirs] = [await world.session(), await world.session()];
    const local = await world.onLocalhost(mine);
    const client = await cdpOn(mine);
    const tab = await client.attach((await mine.tabs.open(local)).target_id);
    const everything = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{}] };
    await client.send('Target.setDiscoverTargets', { discover: true, filter: [{}] });
    await tab.send('Target.setAutoAttach', everything);
    await tab.send('Network.enable');
    const shared =
      'new Promise((heard) => { new SharedWorker("/shared.js").port.onmessage = ({ data }) => heard(data) })';
    expect(await tab.evaluate(shared)).toBe('shared');
    await tab.evaluate(
      'navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready)',
    );
    expect(await theirs.tabs.open(`${local}private`)).toMatchObject({ title: 'From the worker' });

    await tab.send('Target.getTargets', { filter: [{}] });
    expect(JSON.stringify(client.heard)).toContain(local);
    expect(JSON.stringify(client.heard)).not.toMatch(/"(service|shared)_worker"|chrome-extension|\/private/);

    // Nor may the worker answer for a site that is off a session's list.
    const listed = await world.session({ allowed_sites: ['host.internal'], url: world.site.url() });
    const listedTab = await (await cdpOn(listed)).attach();
    await listedTab.evaluate(`location = "${local}"`);
    await expect.poll(() => listedTab.evaluate('location.protocol').catch(String)).toBe('chrome-error:');
  });

  test('opens nothing but the web', async () => {
    const session = await world.session({ url: world.site.url() });
    const client = await cdpOn(session);
    const tab = await client.attach();
    const addresses = [
      'file:///etc/passwd',
      ' FILE:/profile',
      'chrome://history',
      'about:history',
      'devtools://devtools/bundled/inspector.html',
      `chrome-extension://${EXTENSION_ID}/manifest.json`,
      'view-source:file:///etc/passwd',
      'blob:file:///a',
      'filesystem:file:///a',
    ];
    for (const url of addresses.filter((address) => !address.startsWith('blob'))) {
      await expect(tab.send('Page.navigate', { url })).rejects.toThrow('Only http:');
      await expect(client.send('Target.createTarget', { url })).rejects.toThrow('Only http:');
      await expect(tab.send('Fetch.continueRequest', { requestId: '1', url })).rejects.toThrow('Only http:');
    }
    for (const url of addresses) await tab.evaluate(`try { open(${JSON.stringify(url)}) } catch {}; 0`);
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      const data = {
        items: [{ mimeType: 'text/uri-list', data: 'file:///etc/passwd' }],
        dragOperationsMask: 1,
      };
      await tab.send('Input.dispatchDragEvent', { type, x: 600, y: 600, data });
    }
    for (const url of addresses)
      expect([url, (await tab.send('Page.navigate', { url: redirectingTo(url) })).errorText]).toEqual([
        url,
        expect.stringContaining('ERR'),
      ]);
    for (const { target_id } of await session.tabs.list()) {
      const opened = await client.attach(target_id);
      expect(await opened.evaluate('location.protocol')).toMatch(/^(about|chrome-error|http):$/);
    }
  });

  test("downloads a PDF, since Chromium's viewer has an extension's powers", async () => {
    const session = await world.session();
    const client = await cdpOn(session);
    await client.send('Target.createTarget', { url: 'data:text/html,<title>Mine</title>' });
    await expect.poll(async () => (await session.tabs.list()).at(-1).title).toBe('Mine');
    await session.tabs.open(world.site.url('/paper.pdf'));
    await expect.poll(() => session.files.readText('downloads/paper.pdf').catch(String)).toBe('%PDF-1.4');
  });

  test('keeps the whole cookie jar for sessions with cookie_access', async () => {
    const plain = await cdpOn(await world.session({ url: world.site.url('/sign-in') }));
    const tab = await plain.attach();
    for (const method of [
      'Storage.getCookies',
      'Storage.clearCookies',
      'Network.getAllCookies',
      'Network.clearBrowserCookies',
    ]) {
      await expect(plain.send(method)).rejects.toThrow('cookie_access');
      await expect(tab.send(method)).rejects.toThrow('cookie_access');
    }
    for (const origin of ['*', '', 'http://localhost:undefined', 'https://a b'])
      await expect(tab.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' })).rejects.toThrow(
        'one site',
      );
    await tab.send('Storage.clearDataForOrigin', { origin: 'https://example.test', storageTypes: 'all' });
    expect((await tab.send('Network.getCookies')).cookies).toMatchObject([{ name: 'user' }]);

    const { context } = await playwrightOn(await world.session({ cookie_access: true }));
    expect(await context.cookies()).toMatchObject([{ name: 'user', value: 'ada' }]);
    await context.clearCookies();
    expect((await tab.send('Network.getCookies')).cookies).toEqual([]);
  });

  test('keeps a window in its tile', async () => {
    const client = await cdpOn(await world.session());
    const tab = await client.attach();
    const before = await tab.evaluate('[screenX, screenY, innerWidth]');
    const { windowId } = await tab.send('Browser.getWindowForTarget');
    await client.send('Browser.setWindowBounds', { windowId, bounds: { left: 0, top: 0, width: 500 } });
    await tab.evaluate('moveTo(0, 0), resizeTo(500, 500)');
    await tab.send('Page.captureScreenshot');
    await expect.poll(() => tab.evaluate('[screenX, screenY, innerWidth]')).toEqual(before);
    await expect(client.send('Browser.getWindowBounds', { windowId: windowId + 1 })).rejects.toThrow(
      'not found',
    );
  });

  test('answers malformed messages with errors, and goes on', async () => {
    const client = await cdpOn(await world.session());
    const tab = await client.attach();
    const malformed = [
      '',
      '{',
      'null',
      '[]',
      '{"id":-1,"method":"Browser.getVersion"}',
      '{"id":1e12,"method":"a"}',
      '{"id":900,"method":7}',
    ];
    for (const text of malformed) client.socket.send(text);
    // Chromium might read the first of two equal keys, where JSON.parse reads the last.
    client.socket.send(
      `{"id":901,"method":"Browser.crash","method":"Runtime.enable","sessionId":"${tab.sessionId}"}`,
    );
    await expect(client.send('Target.attachToTarget', { targetId: 7 })).rejects.toThrow('Invalid parameters');
    expect(await tab.evaluate('"\0".length')).toBe(1);
    expect(client.heard.filter(({ error }) => error?.code === -32600)).toHaveLength(malformed.length);
  });

  test('holds messages to limits.cdp_message_mb, both ways', async () => {
    const client = await cdpOn(await world.session());
    const tab = await client.attach();
    expect(await tab.evaluate('"x".repeat(1e6)')).toHaveLength(1e6);
    await expect(tab.evaluate('"x".repeat(3e6)')).rejects.toThrow('limits.cdp_message_mb');
    expect(await tab.evaluate('6 * 7')).toBe(42);
    void tab.evaluate(`"${'x'.repeat(2e6)}"`);
    expect((await client.closed)[0]).toBe(1009);
  });

  test('drops a client that stops reading, and serves the others', async () => {
    const session = await world.session();
    const [deaf, other] = [await cdpOn(session), await cdpOn(session)];
    const [tab, otherTab] = [await deaf.attach(), await other.attach()];
    await tab.send('Runtime.addBinding', { name: 'flood' });
    deaf.socket.pause();
    await otherTab.evaluate('for (let i = 0; i < 90; i++) flood("x".repeat(1e6))');
    deaf.socket.resume();
    expect((await deaf.closed)[0]).toBe(1006);
    expect(await otherTab.evaluate('6 * 7')).toBe(42);
  });

  test('closes its clients when the session ends', async () => {
    const session = await world.session();
    const { socket } = await cdpOn(session);
    const [[code]] = await Promise.all([once(socket, 'close'), session.destroy()]);
    expect(code).toBe(1001);
  });
});

describe('a list of sites', () => {
  const visitsElsewhere = () => world.site.requests.filter(({ url }) => url.hostname === world.address);
  const listed = () => world.session({ allowed_sites: ['HOST.internal'], url: world.site.url() });

  test('stops navigations, redirects, pop-ups and frames before any request', async () => {
    const free = await world.session({ url: redirectingTo(world.elsewhere('/other')) });
    expect(await free.tabs.list()).toMatchObject([{ url: world.elsewhere('/other') }]);
    await free.destroy();
    world.site.requests.length = 0;

    const session = await listed();
    const off = world.elsewhere('/other');
    for (const url of [off, redirectingTo(world.elsewhere('/other'))])
      await expect(session.tabs.open(url)).rejects.toMatchObject({ slug: 'site-not-allowed' });
    const { context, page } = await playwrightOn(session);
    await expect(page.goto(off)).rejects.toThrow('site-not-allowed');

    const blocked = [];
    context.on('requestfailed', (request) => blocked.push(request.failure().errorText));
    const attempts = [
      `document.body.innerHTML = '<iframe src="${off}"></iframe>'`,
      `document.body.innerHTML = '<object data="${off}"></object>'`,
      `location = '${off}'`,
    ];
    for (const attempt of attempts) {
      await page.evaluate(attempt);
      await expect.poll(() => blocked.splice(0).join()).toContain('BLOCKED_BY_CLIENT');
    }
    await expect.poll(() => page.url()).toMatch(/^chrome-error:/);
    await page.goto(world.site.url());
    for (const features of ['', 'noopener', 'width=200']) {
      const [popup] = await Promise.all([
        context.waitForEvent('page'),
        page.evaluate(`void open('${off}', '', '${features}')`),
      ]);
      await expect.poll(() => popup.url()).toMatch(/^chrome-error:/);
    }
    expect(visitsElsewhere()).toEqual([]);
  });

  test("holds against a client's own interception", async () => {
    world.site.requests.length = 0;
    const client = await cdpOn(await listed());
    const tab = await client.attach();
    const off = world.elsewhere('/other');
    await tab.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
    const navigated = tab.send('Page.navigate', { url: world.site.url('/other') });
    await expect.poll(() => client.events('Fetch.requestPaused')).toHaveLength(1);
    const [{ requestId }] = client.events('Fetch.requestPaused');
    await expect(tab.send('Fetch.continueRequest', { requestId, url: off })).rejects.toThrow(
      'site-not-allowed',
    );
    await tab.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: 302,
      responseHeaders: [{ name: 'location', value: off }],
    });
    expect((await navigated).errorText).toBe('net::ERR_BLOCKED_BY_CLIENT');
    expect(client.events('Fetch.requestPaused')).toHaveLength(1);

    await tab.send('Fetch.disable');
    const { errorText } = await tab.send('Page.navigate', { url: redirectingTo(world.elsewhere('/other')) });
    expect([errorText, visitsElsewhere()]).toEqual(['net::ERR_BLOCKED_BY_CLIENT', []]);
  });

  test('is checked when the session is created', async () => {
    const wrong = world.session({ allowed_sites: ['example.com/path'] });
    await expect(wrong).rejects.toMatchObject({
      slug: 'invalid-field',
      message: expect.stringContaining('example.com/path'),
    });
    const off = world.session({ allowed_sites: [], url: world.site.url() });
    await expect(off).rejects.toMatchObject({ slug: 'site-not-allowed' });
  });
});
