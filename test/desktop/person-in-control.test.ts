import { expect, test } from 'vitest';
import { cdpOn, playwrightOn, puppeteerOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { at, useStage } from './stage.ts';

const stage = useStage({ embedder: true });

const teller = (name) =>
  `<input ${at(0, 0)} oninput="fetch('/tell/${name}', { method: 'POST', body: value })">`;

test("no script's action moves the focus, scrolls or changes the page, and reading goes on", async () => {
  const session = await stage.open(`<input id="b" autofocus><div style="height:3000px"></div>
    <input id="a"><select><option>One<option>Two</select><input type="file" id="f"><button>Go</button>
    <script>wipe = () => document.body.remove(); count = () => document.querySelectorAll('input').length</script>`);
  const [{ page }, puppeteer] = [await playwrightOn(session), await puppeteerOn(session)];
  await page.focus('#b');
  await session.control.take();
  const file = { name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') };
  for (const act of [
    () => page.fill('#a', 'x'),
    () => page.click('button'),
    () => page.press('#a', 'x'),
    () => page.selectOption('select', 'Two'),
    () => page.setInputFiles('#f', file),
    () => page.dispatchEvent('button', 'click'),
    () => page.evaluate(() => document.body.replaceChildren()),
    () => page.evaluate('window.wipe()'),
    () => page.evaluate(() => setTimeout(() => scrollTo(0, 500))),
    () => page.evaluate(async () => Object.assign(await a, { value: 'x' })),
    () => page.locator('#a').evaluate((field) => field.remove()),
    () => page.waitForFunction(() => (a.value = 'x')),
    () => page.addStyleTag({ content: 'body { display: none }' }),
    () => page.screenshot({ fullPage: true }),
    () => puppeteer.page.evaluate(() => history.back()),
    () => puppeteer.page.evaluate(async () => (await a).remove()),
    () => puppeteer.page.$eval('#a', (field) => field.replaceWith('')),
    () => puppeteer.page.screenshot({ fullPage: true }),
    () => puppeteer.page.type('#a', 'x'),
    () => puppeteer.page.click('button'),
    () => puppeteer.page.select('select', 'Two'),
  ])
    await expect(act(), String(act)).rejects.toThrow('control-not-held');
  await page.locator('button').waitFor();
  for (const client of [page, puppeteer.page]) {
    expect(await client.evaluate(() => count())).toBe(3);
    expect(await client.$$eval('option', (all) => all.map(({ text }) => text))).toEqual(['One', 'Two']);
    expect(await client.content()).toContain('<button>Go');
    expect((await client.screenshot()).length).toBeGreaterThan(1000);
  }
  expect(await page.locator('button').innerText()).toBe('Go');
  expect(await page.locator('option').allTextContents()).toEqual(['One', 'Two']);
  expect(await page.locator('body').ariaSnapshot()).toContain('button "Go"');
  expect(await page.locator('#a').evaluate((field, name) => field[name] + count(), 'id')).toBe('a3');
  expect(
    await page.evaluate(
      "[document.activeElement.id, scrollY, a.value, document.querySelector('select').value, f.files.length]",
    ),
  ).toEqual(['b', 0, '', 'One', 0]);

  await session.control.release();
  await page.fill('#a', 'x');
  expect(await page.inputValue('#a')).toBe('x');
});

test("a script hears none of the person's events, waits for them, and goes on afterwards", async () => {
  stage.site.pages['/file'] = (_request, response) =>
    void response.setHeader('content-disposition', 'attachment').end('x');
  const last = stage.serve(
    `<h1>Through</h1><script>fetch('/tell/width', { method: 'POST', body: innerWidth })</script>`,
  );
  const session =
    await stage.open(`<input type="file" ${at(0, 0)} onclick="fetch('/tell/chooser', { method: 'POST' })">
    <a href="/file" download ${at(0, 50)}>File</a>
    <button ${at(0, 100)} onclick="window.open('${stage.serve(`<script>fetch('/tell/opened', { method: 'POST' }).then(() => close())</script>`)}')"></button>
    <a href="${last}" ${at(0, 150)}>On</a>`);
  const [{ page, context }, puppeteer] = [await playwrightOn(session), await puppeteerOn(session)];
  const heard = [];
  for (const client of [page, puppeteer.page])
    for (const event of ['filechooser', 'download', 'popup']) client.on(event, () => heard.push(event));
  await context.route('**/*', (route) => route.abort());
  await session.control.take();
  await page.setViewportSize({ width: 500, height: 400 });
  const [late, latePuppeteer] = [await playwrightOn(session), await puppeteerOn(session)];
  const waits = [
    page.waitForURL(last),
    page.getByText('Through').waitFor(),
    late.page.waitForFunction(() => document.querySelector('h1')),
    latePuppeteer.page.waitForSelector('h1'),
    puppeteer.page.waitForFunction(() => document.querySelector('h1')),
  ];
  const clicked = page.evaluate(
    () => new Promise((resolve) => addEventListener('click', ({ y }) => resolve(y))),
  );
  await page.title();

  const person = await vncOn(session);
  person.click(20, 20);
  expect(await clicked).toBe(20);
  await expect.poll(() => stage.told('chooser')).toHaveLength(1);
  person.click(20, 60);
  await expect.poll(async () => (await session.files.list({ path: 'downloads' })).entries).toHaveLength(1);
  person.click(20, 110);
  await expect.poll(() => stage.told('opened')).toHaveLength(1);
  await expect.poll(() => session.tabs.list()).toHaveLength(1);
  await expect
    .poll(() => stage.told('width')[0] ?? void person.click(20, 160), { interval: 1000 })
    .toBe('1280');
  await Promise.all(waits);
  expect(heard).toEqual([]);

  await session.control.release();
  await page.waitForFunction(() => innerWidth === 500);
  await page.evaluate(() => document.body.replaceChildren('Mine'));
});

test.each([
  ['alert', "alert('Hello')"],
  ['leave-page', 'onbeforeunload = (event) => event.preventDefault(); location.reload()'],
])('input works while another session has an open %s dialog', async (name, script) => {
  const cdp = await cdpOn(await stage.open('Other'));
  const other = await cdp.attach();
  await other.send('Page.enable');
  other.evaluate(script).catch(() => {});
  await expect.poll(() => cdp.events('Page.javascriptDialogOpening')).toHaveLength(1);

  const session = await stage.open(teller(name));
  await session.control.take();
  const person = await vncOn(session);
  const type = () => {
    person.click(20, 20);
    person.type('x');
    return stage.told(name);
  };
  await expect.poll(type, { interval: 500 }).toContain('x');
});

test('Done waits for a sign-in that is still under way', async () => {
  let answer;
  stage.site.pages['/slow'] = async (_request, response) => {
    await new Promise((resolve) => (answer = resolve));
    response.setHeader('set-cookie', 'slow=yes');
    return 'Welcome';
  };
  const url = stage.serve(
    `<button ${at(0, 0)} onclick="fetch('/slow', { method: 'POST' })">Sign in</button>`,
  );
  const session = stage.computer.session((await stage.computer.signIns.begin({ url })).session);
  await session.control.take();
  const person = await vncOn(session);
  await expect.poll(() => answer ?? void person.click(20, 20), { interval: 1000 }).toBeDefined();

  const done = stage.computer.signIns.done(session.name);
  const { sign_in } = (
    await stage.daemon.request('GET', `/computers/desk/sign-ins/${session.name}?wait_seconds=1`)
  ).json;
  expect(sign_in.ended_at).toBeNull();
  answer();
  expect((await done).state).toBe('done');
  expect(
    (await (await stage.open('<body onload="document.body.append(document.cookie)">')).page.read()).text,
  ).toContain('slow=yes');
});

test('the person at the live view approves a passkey, which its site can revoke and restore', async () => {
  const session = await stage.open();
  await session.files.write(
    'index.html',
    `<button ${at(0, 0)} onclick="navigator.credentials.create({ publicKey: {
    challenge: new Uint8Array(16), rp: { name: 'Shop' }, authenticatorSelection: { residentKey: 'required' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }],
    user: { id: new Uint8Array(4), name: 'ada', displayName: 'Ada' } } })">Add</button>`,
  );
  await session.shell.exec(
    'python3 -m http.server 8123 &>/dev/null & until curl -s localhost:8123; do sleep 0.1; done',
  );
  await session.page.navigate('http://localhost:8123/');
  await session.page.click({ name: 'Add' });
  await session.control.take();
  const { page } = await stage.embedder.open(session);
  await page.getByRole('button', { name: 'Create passkey' }).click();
  await expect
    .poll(() => stage.computer.passkeys.list())
    .toMatchObject([{ rp_id: 'localhost', approved_by: 'person' }]);

  await session.control.release();
  const tab = await (await cdpOn(session)).attach();
  const [{ id, user_handle: userId }] = await stage.computer.passkeys.list();
  const signal = (name, about) =>
    tab.evaluate(`PublicKeyCredential.${name}(${JSON.stringify({ rpId: 'localhost', ...about })})`);
  const offered = () =>
    tab.evaluate(
      'navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).then(({ id }) => id, ({ name }) => name)',
    );
  expect(await offered()).toBe(id);
  await signal('signalUnknownCredential', { credentialId: id });
  expect(await offered()).toBe('NotAllowedError');
  await signal('signalAllAcceptedCredentials', { userId, allAcceptedCredentialIds: [id] });
  expect(await offered()).toBe(id);
  expect(await tab.evaluate('PublicKeyCredential.getClientCapabilities()')).toMatchObject({
    'extension:largeBlob': false,
  });
});
