// The main paths of the console, the sign-in page and the element, over TLS and in another browser than Chromium.
import { firefox } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { call, startModel } from '../support/model.ts';
import { startSite } from '../support/site.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { bluePage, newTab, press, reachIntoWindow, sees } from './person.ts';
import { freePort, startTlsProxy } from './tls-proxies.ts';

/** Over WebDriver BiDi, which an unpatched Firefox speaks. */
async function launchFirefox() {
  // Loopback passes by a proxy, so with a dead one Firefox reaches nothing else.
  const proxy = { server: 'http://127.0.0.1:1', bypass: 'localhost,127.0.0.1' };
  const browser = await firefox.launch({
    channel: 'moz-firefox',
    executablePath: '/usr/bin/firefox-esr',
    proxy,
  });
  // Playwright sends every new context a command that Firefox ESR lacks.
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (method, ...rest) =>
    method === 'emulation.setMediaFeaturesOverride' ? {} : send(method, ...rest);
  return browser;
}

const BROWSERS = { Chromium: launchOwnBrowser, Firefox: launchFirefox };

describe.each([
  ['Firefox', 'caddy'],
  ['Chromium', 'nginx'],
])('in %s, behind %s', (browserName, proxyName) => {
  let site, model, daemon, proxy, browser, computer, origin;
  const sent = () => site.requests.map(({ body }) => body);
  const tab = () => newTab(browser, { ignoreHTTPSErrors: true });

  beforeAll(async () => {
    [site, model] = [
      await startSite({ '/': bluePage('/found'), '/found': '<title>Found</title>' }),
      await startModel(),
    ];
    const port = await freePort();
    origin = `https://localhost:${port}`;
    const config = {
      public_url: origin,
      allowed_origins: [site.hostUrl('')],
      agent: model.config(),
      network: { host_ports: [site.port] },
    };
    [daemon, browser] = await Promise.all([startDaemon({ config }), BROWSERS[browserName]()]);
    proxy = await startTlsProxy(proxyName, port, daemon.url);
    computer = await daemon.conifer.computers.create({ name: 'work' });
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), proxy?.close(), daemon?.close(), model.close()]);
    site.close();
  });

  test('the console takes control, runs a terminal, uploads a file and follows an agent', async () => {
    const session = await computer.sessions.create({ name: 'desk', url: site.url() });
    const page = await tab();
    await page.goto((await daemon.request('POST', '/console/links')).json.link);
    await page.locator('.card', { hasText: 'desk' }).click();
    expect(page.url()).toContain(origin);
    await press(page, 'Take control');
    await reachIntoWindow(page);
    await page.keyboard.type('Cedar 7');
    await page.keyboard.press('Enter');
    await expect.poll(sent).toContain('word=Cedar+7');
    await press(page, 'Release control');

    await page.getByRole('tab', { name: 'Files' }).click();
    await page.locator('.files input[multiple]').evaluate((input) => {
      const chosen = new DataTransfer();
      chosen.items.add(new File([new Uint8Array(3_000_000)], 'big.bin'));
      input.files = chosen.files;
      input.dispatchEvent(new Event('change'));
    });
    await sees(page, 'Uploaded big.bin');
    await page.getByRole('tab', { name: 'Terminal' }).click();
    await page.locator('.terminal').click();
    await page.keyboard.type('wc -c big.bin');
    await page.keyboard.press('Enter');
    await sees(page, '3000000 big.bin');

    // The sentence shows while the turn is under way, so the proxy does not hold the feed back.
    model.script('Count', [
      { text: 'Counting now.', ...call('shell', { command: 'until [ -e go ]; do sleep 0.1; done' }) },
      'Twelve.',
    ]);
    await page.getByPlaceholder('Give the agent a goal').fill('Count');
    await page.keyboard.press('Enter');
    await sees(page, 'Counting now.');
    await session.files.write('go', '');
    await sees(page, 'Twelve.');
  });

  test('a sign-in link takes a password', async () => {
    const { link, session } = await computer.signIns.begin({ url: site.url() });
    const page = await tab();
    await page.goto(link);
    await reachIntoWindow(page);
    await page.keyboard.type('Larch&');
    await page.locator('conifer-desktop').evaluate((desktop) => desktop.paste('Żółć'));
    await page.keyboard.press('Enter');
    await expect.poll(sent).toContain(`word=${encodeURIComponent('Larch&Żółć')}`);
    await press(page, 'Done');
    // This site has no account to show.
    await sees(page, 'Done, but not confirmed');
    expect((await computer.signIns.wait(session)).state).toBe('done');
  });

  test('the element drives a window from another origin', async () => {
    const { control } = await computer.sessions.create({ url: site.url() });
    site.pages['/token'] = async () => JSON.stringify(await control.desktopToken());
    site.pages['/app'] =
      `<conifer-desktop mode="drive" style="height:800px"></conifer-desktop><script type="module">
      import '${origin}/desktop.js';
      document.querySelector('conifer-desktop').getToken = () => fetch('/token').then((reply) => reply.json());</script>`;
    await control.take();
    const page = await tab();
    await page.goto(site.hostUrl('/app'));
    await reachIntoWindow(page);
    await page.keyboard.type('Pine');
    await page.keyboard.press('Enter');
    await expect.poll(sent).toContain('word=Pine');
  });
});
