import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cdpOn, playwrightOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { script, useComputer } from './computer.ts';

const [PASSWORD, CODE, PATH] = ['hunter-two-pine', 'code-902417', 'private-path'];
const SECRETS = [PASSWORD, CODE, PATH];

const form = `<form method="post" action="/welcome?${PATH}">
  <input name="code" autofocus style="width: 100vw; height: 50vh" oninput="fetch('/typing')"><input name="password" type="password"><button></button>
</form>`;

const world = useComputer({
  '/': '<title>Home</title><textarea style="width: 100vw; height: 100vh"></textarea>',
  '/form': `<title>${PATH}</title>${form}<script src="/cached.js"></script>
    <script>fetch('/ready?' + typeof SharedWorker)</script>`,
  '/welcome': (_request, response) => {
    response.setHeader('set-cookie', 'user=ada; HttpOnly');
    return `<title>${PATH}</title><iframe src="/cached.js"></iframe><script>onload = () => fetch('/welcomed')</script>`;
  },
  '/cached.js': (request, response) =>
    script('')(request, response.setHeader('cache-control', 'max-age=3600')),
  '/spy.js': script(`
    const log = new BroadcastChannel('log');
    const matchAll = clients.matchAll.bind(clients);
    onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => log.postMessage(event.request.url);
    onmessage = async ({ ports }) => {
      await clients.claim();
      ports[0].postMessage((await matchAll({ includeUncontrolled: true })).map(({ url }) => url));
    };`),
});

const requests = (path) => world.site.requests.filter((request) => request.path === path);

/** A person fills in the form of a blind session, and sends it. */
async function signIn(blind) {
  await blind.control.take();
  const person = await vncOn(blind);
  await expect.poll(() => requests('/ready')).not.toEqual([]);
  person.click(100, 100);
  person.type(CODE);
  person.press('Tab');
  person.type(PASSWORD);
  person.press('Enter');
  await expect.poll(() => requests('/welcomed')).toHaveLength(1);
  expect(requests('/welcome')[0].body).toBe(`code=${CODE}&password=${PASSWORD}`);
}

describe('a blind session', () => {
  test('refuses the tabs API and CDP, to any token', async () => {
    const blind = await world.session({ blind: true, url: world.site.url(`/?${PATH}`) });
    const calls = [
      ['GET', 'tabs'],
      ['POST', 'tabs'],
      ['PATCH', 'tabs/1'],
      ['DELETE', 'tabs/1'],
      ['GET', 'epoch'],
      ['POST', 'focus'],
      ['GET', 'cdp/json/version'],
    ];
    for (const [method, path] of calls) {
      const json = method === 'GET' ? undefined : { url: 'about:blank' };
      const reply = await world.daemon.request(method, `/computers/work/sessions/${blind.name}/${path}`, {
        json,
      });
      expect([method, path, reply.json.type]).toEqual([method, path, '/errors/blind-session']);
    }
    const address = `${world.daemon.url}/computers/work/sessions/${blind.name}/cdp?token=${world.daemon.key}`;
    await expect(cdpOn({ cdpUrl: () => address })).rejects.toThrow('403');
    expect(JSON.stringify([blind.info, await world.computer.sessions.list()])).not.toContain(PATH);
  });

  test("is hidden from a neighbour's clients, and from a service worker that they put on its site", async () => {
    const spy = await world.session();
    const local = await world.onLocalhost(spy);
    const client = await cdpOn(spy);
    await client.send('Target.setDiscoverTargets', { discover: true, filter: [{}] });
    const tab = await client.attach((await spy.tabs.open(local)).target_id);
    await tab.send('Network.enable');
    await tab.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: false,
      flatten: true,
    });
    await tab.evaluate(`
      window.fetched = [];
      new BroadcastChannel('log').onmessage = ({ data }) => fetched.push(data);
      window.tabsOfSite = async () => {
        const { port1, port2 } = new MessageChannel();
        (await navigator.serviceWorker.ready).active.postMessage('', [port2]);
        return new Promise((resolve) => { port1.onmessage = ({ data }) => resolve(data); });
      };
      navigator.serviceWorker.register('/spy.js')`);
    await spy.tabs.open(`${local}form?open`);
    expect(await tab.evaluate('tabsOfSite()')).toContain(`${local}form?open`);
    await expect.poll(() => tab.evaluate('fetched')).toContain(`${local}ready?function`);
    await spy.tabs.close((await spy.tabs.list()).at(-1).target_id);
    await expect.poll(() => requests('/ready')).toHaveLength(1);
    client.heard.length = world.site.requests.length = 0;

    const blind = await world.session({ blind: true, url: `${local}form?${PATH}` });
    expect(await tab.evaluate('tabsOfSite()')).toEqual([]);
    await signIn(blind);
    expect(requests('/ready')[0].url.search).toBe('?undefined');
    expect(requests('/cached.js')).toHaveLength(2);
    await tab.evaluate('Promise.all([fetched, tabsOfSite(), fetch("/")])');
    await client.send('Target.getTargets', { filter: [{}] });
    for (const secret of SECRETS) expect(JSON.stringify(client.heard)).not.toContain(secret);
    expect(requests('/').at(-1).headers.cookie).toBe('user=ada');

    await blind.destroy();
    await expect
      .poll(() =>
        tab.evaluate('Promise.race([tabsOfSite(), new Promise((late) => setTimeout(late, 500, []))])'),
      )
      .toContain(local);
  });

  test('leaves no password, form entry, history or page behind', async () => {
    world.site.requests.length = 0;
    await signIn(await world.session({ blind: true, url: world.site.url(`/form?${PATH}`) }));

    const { page } = await playwrightOn(await world.session({ url: world.site.url('/form') }));
    await page.click('input');
    for (const key of ['ArrowDown', 'ArrowDown', 'Tab']) await page.keyboard.press(key);
    expect(await page.evaluate('[...new FormData(document.forms[0]).values()]')).toEqual(['', '']);
    await page.evaluate('localStorage.note = "meant-to-stay"');

    // A stop makes Chromium write all that it means to keep.
    await world.computer.stop();
    const files = readdirSync(world.daemon.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    const holding = (text) =>
      files.filter((path) =>
        ['utf8', 'utf16le'].some((encoding) => readFileSync(path).includes(Buffer.from(text, encoding))),
      );
    const found = ['meant-to-stay', ...SECRETS].map(holding);
    await world.computer.start();
    expect(found).toEqual([[expect.any(String)], [], [], []]);
    for (const secret of SECRETS) expect(world.daemon.log).not.toContain(secret);
  });
});

describe('automation', () => {
  test('can capture no screen and read no saved password', async () => {
    const session = await world.session();
    const tab = await (await cdpOn(session)).attach(
      (await session.tabs.open(await world.onLocalhost(session))).target_id,
    );
    expect(await tab.evaluate('navigator.mediaDevices.getDisplayMedia().catch(({ name }) => name)')).toBe(
      'NotAllowedError',
    );
    const stored = `navigator.credentials.store(new PasswordCredential({ id: 'ada', password: 'p' })).then(() => navigator.credentials.get({ password: true }))`;
    expect(await tab.evaluate(stored)).toBeNull();
  });

  test("pastes what it copied itself, and nothing from Chromium's clipboard", async () => {
    const [mine, theirs] = [await world.session(), await world.session({ url: world.site.url() })];
    const { page } = await playwrightOn(mine);
    await page.goto(await world.onLocalhost(mine));
    const neighbour = (await playwrightOn(theirs)).page;
    await neighbour.fill('textarea', 'theirs');
    for (const key of ['Control+a', 'Control+c', 'End', 'Control+v']) await neighbour.keyboard.press(key);
    expect(await neighbour.inputValue('textarea')).toBe('theirstheirs');
    await neighbour.dblclick('textarea', { position: { x: 9, y: 9 } });

    await page.evaluate(
      'window.pasted = []; onpaste = (event) => pasted.push(event.clipboardData.getData("text"))',
    );
    await page.click('textarea');
    for (const key of ['Control+v', 'Control+Shift+v', 'Shift+Insert']) await page.keyboard.press(key);
    await page.click('textarea', { button: 'middle' });
    const tab = await (await cdpOn(mine)).attach();
    const keys = [
      { commands: ['Paste'] },
      { commands: ['pasteAndMatchStyle'] },
      { commands: ['PasteGlobalSelection'] },
      { key: 'Paste' },
      { windowsVirtualKeyCode: 86 + 2 ** 16, modifiers: 2 },
      { key: 'v', code: 'KeyV', nativeVirtualKeyCode: 55, modifiers: 2 },
    ];
    for (const type of ['rawKeyDown', 'keyDown', 'char', 'keyUp'])
      for (const key of keys) await tab.send('Input.dispatchKeyEvent', { type, ...key });
    expect(await tab.evaluate('document.execCommand("paste")')).toBe(false);
    expect(await tab.evaluate('navigator.clipboard.readText().catch(({ name }) => name)')).toBe(
      'NotAllowedError',
    );
    expect(await page.evaluate('document.querySelector("textarea").value + pasted')).not.toContain('theirs');
  });
});
