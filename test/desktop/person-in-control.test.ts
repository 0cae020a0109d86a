import { expect, test } from 'vitest';
import { cdpOn, playwrightOn, puppeteerOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { at, useStage } from './stage.ts';

const stage = useStage({ embedder: true });

const teller = (name) =>
  `<input ${at(0, 0)} oninput="fetch('/tell/${name}', { method: 'POST', body: value })">`;

test("no script's action moves the focus, scrolls or changes the page, and reading goes on", async () => {
  const session = await stage.open(`<input id="b" autofocus><div style="height:3000px"></div>
    <input id="a"><select><option>One<option>Two</select><input type="file" id="f"><button>Go</button>`);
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
    () => puppeteer.page.type('#a', 'x'),
    () => puppeteer.page.click('button'),
    () => puppeteer.page.select('select', 'Two'),
  ])
    await expect(act(), String(act)).rejects.toThrow('control-not-held');
  await page.locator('button').waitFor();
  expect(
    await page.evaluate(
      "[document.activeElement.id, scrollY, a.value, document.querySelector('select').value, f.files.length]",
    ),
  ).toEqual(['b', 0, '', 'One', 0]);

  await session.control.release();
  await page.fill('#a', 'x');
  expect(await page.inputValue('#a')).toBe('x');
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

test('the person at the live view approves a passkey', async () => {
  const session = await stage.open();
  await session.files.write(
    'index.html',
    `<button ${at(0, 0)} onclick="navigator.credentials.create({ publicKey: {
    challenge: new Uint8Array(16), rp: { name: 'Shop' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }],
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
});
