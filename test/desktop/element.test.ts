import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { programs, running } from '../support/computer-processes.ts';
import { cdpOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { at, painted, useStage } from './stage.ts';

const stage = useStage({ embedder: true });
const [WHITE, BLUE, PROMPT_BUTTON] = [0xffffff, 0x1020f0, 0x0b57d0];
const FORM = `<form onsubmit="window.submitted = true; return false"><input id="field" ${at(0, 0)}></form>`;

/** A person who has taken control of a page, and clicked at its top left. */
async function driving(html, options = {}) {
  const session = await stage.open(painted(WHITE, html));
  const [viewer, tab] = await Promise.all([
    stage.embedder.open(session, options),
    cdpOn(session).then((client) => client.attach()),
  ]);
  await viewer.take();
  await viewer.click(20, 20);
  const reads = (expression) => expect.poll(() => tab.evaluate(expression));
  return { session, viewer, tab, reads, device: await viewer.page.context().newCDPSession(viewer.page) };
}

test('a native list and a sign-in window show and take input', async () => {
  const signIn = stage.serve(
    painted(BLUE, `<input ${at(0, 0)} onchange="opener.postMessage(value); window.close()">`),
  );
  const { viewer, reads } = await driving(`
    <div ${at(400, 140, 300, 200)} onclick="window.beneath = true"></div>
    <select id="menu" ${at(400, 100)}><option>One<option>Two<option style="background:#1020f0">Three</select>
    <button ${at(0, 400)} onclick="window.open('${signIn}', 'sign-in', 'width=400,height=300')"></button>
    <script>onmessage = ({ data }) => (window.heard = data)</script>`);

  await viewer.click(500, 120);
  await expect.poll(() => viewer.pixel(650, 200)).toBe(BLUE);
  await viewer.click(650, 200);
  await reads('[menu.value, window.beneath ?? false]').toEqual(['Three', false]);

  await viewer.click(20, 420);
  await expect.poll(() => viewer.pixel(640, 600)).toBe(BLUE);
  await expect.poll(() => viewer.element.getByLabel('Address').inputValue()).toBe(signIn);
  await viewer.click(20, 20);
  await viewer.keyboard.type('ada\n');
  await reads('window.heard').toBe('ada');
  await expect.poll(() => viewer.pixel(640, 600)).toBe(WHITE);
});

test("an input method's text arrives once, and the Enter that commits it submits nothing", async () => {
  const { viewer, reads, device } = await driving(FORM);
  const imeKey = (key) =>
    device.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key, code: key, windowsVirtualKeyCode: 229 });
  const compose = async (text) => {
    await imeKey('Process');
    await device.send('Input.imeSetComposition', {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
  };

  for (const text of ['n', 'ni', 'nihao']) await compose(text);
  await device.send('Input.insertText', { text: '你好' });
  for (const text of ['zai', '']) await compose(text);
  await compose('かな');
  await imeKey('Enter');
  await device.send('Input.insertText', { text: 'かな' });
  await viewer.keyboard.up('Enter');
  await viewer.keyboard.type('.');
  await reads('[field.value, window.submitted ?? false]').toEqual(['你好かな.', false]);
  await viewer.keyboard.press('Enter');
  await reads('window.submitted').toBe(true);
});

test("the viewer's layout decides the characters, and AltGr fires no shortcut", async () => {
  const { reads, device } = await driving(
    `${FORM}<script>shortcuts = []; onkeydown = (e) => { if (e.key.length < 2 && (e.ctrlKey || e.altKey)) shortcuts.push(e.key) }</script>`,
  );
  const [ALT, CONTROL] = [1, 2];
  for (const [type, code, key, modifiers, text] of [
    ['keyDown', 'ControlLeft', 'Control', CONTROL],
    ['keyDown', 'AltRight', 'Alt', CONTROL | ALT],
    ['keyDown', 'KeyQ', '@', CONTROL | ALT, '@'],
    ['keyUp', 'KeyQ', '@', CONTROL | ALT],
    ['keyUp', 'ControlLeft', 'Control', ALT],
    ['keyUp', 'AltRight', 'Alt', 0],
    ['keyDown', 'KeyY', 'z', 0, 'z'],
    ['keyUp', 'KeyY', 'z', 0],
    ['keyDown', 'Equal', 'Dead', 0],
    ['keyUp', 'Equal', 'Dead', 0],
    ['keyDown', 'KeyE', 'e', 0, 'é'],
    ['keyUp', 'KeyE', 'e', 0],
  ])
    await device.send('Input.dispatchKeyEvent', { type, code, key, modifiers, text });
  await reads('[field.value, shortcuts]').toEqual(['@zé', []]);
});

test("text goes in and out by the clipboard, and not to a neighbour's viewer", async () => {
  const text = 'Żółć 日本語 😀\nвторой';
  const { viewer, reads } = await driving(`<textarea id="field" ${at(0, 0)}></textarea>`);
  const neighbour = await stage.embedder.open(await stage.open(painted(BLUE)));
  const setClipboard = (value) =>
    viewer.page.evaluate((given) => navigator.clipboard.writeText(given), value);

  await viewer.element.evaluate((desktop) => desktop.paste('x'.repeat(1_000_001)));
  await viewer.element.locator('.notice', { hasText: 'Paste at most 1,000,000' }).waitFor();
  await setClipboard(text);
  await viewer.keyboard.press('Control+v');
  await reads('field.value').toBe(text);
  await setClipboard('something else');
  await viewer.keyboard.press('Control+a');
  await viewer.keyboard.press('Control+c');
  await expect.poll(() => viewer.page.evaluate(() => navigator.clipboard.readText())).toBe(text);

  const copies = ({ events }) => events.filter(({ type }) => type === 'remotecopy');
  await expect.poll(() => copies(viewer)).toEqual([{ type: 'remotecopy', text }]);
  expect(copies(neighbour)).toEqual([]);
});

test("what a page's own button copies is offered, not pushed", async () => {
  const { viewer } = await driving(
    `<input id="code" value="ABC-123" ${at(0, 0)} onclick="select(); document.execCommand('copy')">`,
  );
  const clipboard = () => viewer.page.evaluate(() => navigator.clipboard.readText());
  const offer = viewer.element.getByRole('button', { name: 'Copy it here' });
  await offer.waitFor();
  expect(await clipboard()).not.toBe('ABC-123');
  await offer.click();
  await expect.poll(clipboard).toBe('ABC-123');
});

test('keys and buttons are let go on blur, on a dropped connection and on release', async () => {
  const { session, viewer, tab, reads } = await driving(`${FORM}<script>
    seen = [];
    for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup']) addEventListener(type, () => seen.push(type));
    onmousemove = ({ buttons }) => (window.dragging = buttons > 0);
  </script>`);
  await reads('seen.length').toBe(2);

  for (const interrupt of [
    () => viewer.element.evaluate((desktop) => desktop.blur()),
    () => session.control.release(),
    () => viewer.element.evaluate((desktop) => desktop.disconnect()),
  ]) {
    await session.control.release();
    await tab.evaluate(`seen = []; field.value = ''`);
    await viewer.take();
    await viewer.page.mouse.down();
    await viewer.keyboard.down('Control');
    await reads('seen').toEqual(['mousedown', 'keydown']);
    await interrupt();
    await reads('seen.slice(2).sort()').toEqual(['keyup', 'mouseup']);

    await session.control.release();
    await session.page.computerUse({ action: 'type', text: 'a' });
    await session.page.computerUse({ action: 'mouse_move', coordinate: [500, 500] });
    await reads('[field.value, dragging]').toEqual(['a', false]);
    await viewer.keyboard.up('Control');
    await viewer.page.mouse.up();
  }
});

test('a scaled or zoomed view takes touches at the right place, and view mode sends nothing', async () => {
  const { viewer, reads } = await driving(
    '<script>clicks = []; onclick = (e) => clicks.push([e.x, e.y].map((n) => Math.round(n / 10) * 10))</script>',
    { viewport: { width: 640, height: 700 }, hasTouch: true },
  );
  await viewer.element.evaluate((desktop) => (desktop.mode = 'view'));
  await viewer.click(300, 300);
  await viewer.element.evaluate((desktop) => (desktop.mode = 'drive'));
  await viewer.page.touchscreen.tap(...(await viewer.at(1200, 700)));
  await viewer.element.getByRole('button', { name: 'Zoom in or out' }).click();
  await expect.poll(async () => (await viewer.element.locator('canvas').boundingBox()).width).toBe(1280);
  await viewer.page.touchscreen.tap(...(await viewer.at(640, 300)));
  await reads('clicks').toEqual([
    [20, 20],
    [1200, 700],
    [640, 300],
  ]);
});

test("a page's file chooser takes files from the viewer's device", async () => {
  const { viewer, reads } = await driving(`<input id="field" type="file" multiple ${at(0, 0)}>`);
  const [chooser] = await Promise.all([
    viewer.page.waitForEvent('filechooser'),
    viewer.element.getByRole('button', { name: 'Choose files' }).click(),
  ]);
  const names = ['résumé <1>.txt', 'b.txt'];
  await chooser.setFiles(
    names.map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(`in ${name}`) })),
  );
  await reads('Promise.all([...field.files].map(async (file) => [file.name, await file.text()]))').toEqual(
    names.map((name) => [name, `in ${name}`]),
  );
});

test("a page that asks for a folder gets one from the viewer's device", async () => {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, 'trees/tall'), { recursive: true });
  writeFileSync(join(dir, 'trees/tall/fir.txt'), 'fir');
  const { viewer, reads } = await driving(`<input id="field" type="file" webkitdirectory ${at(0, 0)}>`);
  const [chooser] = await Promise.all([
    viewer.page.waitForEvent('filechooser'),
    viewer.element.getByRole('button', { name: 'Choose a folder' }).click(),
  ]);
  await chooser.setFiles(join(dir, 'trees'));
  await reads(
    'Promise.all([...field.files].map(async (file) => [file.webkitRelativePath, await file.text()]))',
  ).toEqual([['trees/tall/fir.txt', 'fir']]);
});

test('a word that is being composed stays in its field when the next is tapped', async () => {
  const { viewer, reads, device } = await driving(`${FORM}<input id="next" ${at(0, 100)}>`, {
    hasTouch: true,
  });
  await device.send('Input.imeSetComposition', { text: 'ada', selectionStart: 3, selectionEnd: 3 });
  await viewer.page.touchscreen.tap(...(await viewer.at(20, 120)));
  await reads('document.activeElement.id').toBe('next');
  await viewer.keyboard.type('x');
  await reads('[field.value, next.value]').toEqual(['ada', 'x']);
});

test("pasted text lands in a page's prompt, and not in the field behind it", async () => {
  const { viewer, reads } = await driving(
    `${FORM}<script>onkeyup = ({ key }) => key === 'F2' && (window.answer = prompt('Code'))</script>`,
  );
  await reads('document.activeElement.id').toBe('field');
  await viewer.keyboard.press('F2');
  await expect.poll(() => viewer.count(PROMPT_BUTTON)).toBeGreaterThan(500);
  await viewer.element.evaluate((desktop) => desktop.paste('Żółć 42'));
  await viewer.keyboard.press('Enter');
  await reads('window.answer').toBe('Żółć 42');
  await reads('field.value').toBe('');
});

test('pasted text lands in the prompt for an HTTP password', async () => {
  stage.site.pages['/guarded'] = ({ headers }, response) => {
    if (headers.authorization) return 'Welcome';
    response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();
  };
  const { viewer } = await driving(`<a href="/guarded" ${at(0, 0)}></a>`);
  await expect.poll(() => viewer.count(PROMPT_BUTTON)).toBeGreaterThan(500);
  await viewer.element.evaluate((desktop) => desktop.paste('ada'));
  await viewer.keyboard.press('Tab');
  await viewer.element.evaluate((desktop) => desktop.paste('fir&9'));
  // A new prompt ignores Enter for a moment.
  const submit = () =>
    viewer.keyboard
      .press('Enter')
      .then(() => stage.site.requests.map(({ headers }) => headers.authorization));
  await expect.poll(submit, { interval: 300 }).toContain(`Basic ${btoa('ada:fir&9')}`);
});

test('a tab whose title keeps changing takes a slow click, and the active one of many is in sight', async () => {
  const { session, viewer } = await driving(
    '<script>n = 0; setInterval(() => document.title = `Mail ${++n}`, 100)</script>',
    {
      viewport: { width: 800, height: 600 },
    },
  );
  await session.control.release();
  for (let count = 0; count < 9; count++) await session.tabs.open('about:blank');
  await viewer.take();
  const tabs = viewer.element.locator('.tab');
  await expect.poll(() => tabs.count()).toBe(10);
  await expect.poll(async () => (await tabs.last().boundingBox()).x).toBeLessThan(750);

  const first = tabs.first().getByRole('button').first();
  await first.hover();
  await viewer.page.mouse.down();
  const title = await first.textContent();
  await expect.poll(() => first.textContent()).not.toBe(title);
  await viewer.page.mouse.up();
  await expect.poll(async () => (await viewer.get('tabs'))[0].active).toBe(true);
});

test('it says that the Computer is paused, takes no keys meanwhile, and goes on afterwards', async () => {
  const { viewer, reads } = await driving(FORM);
  await reads('document.activeElement.id').toBe('field');
  await stage.computer.pause();
  try {
    await viewer.element.getByText('The Computer is paused.').waitFor();
    await expect.poll(() => viewer.get('drivable')).toBe(false);
    await viewer.keyboard.type('lost');
  } finally {
    await stage.computer.resume();
  }
  await expect.poll(() => viewer.get('drivable')).toBe(true);
  await viewer.click(20, 20);
  await viewer.keyboard.type('kept');
  await reads('field.value').toBe('kept');
});

test("the toolbar works the session's own tabs, shows titles as text, and opens only the web", async () => {
  await stage.open('<title>Neighbour</title>');
  const { viewer } = await driving('<title><img src=x></title>');
  const titles = () => expect.poll(() => viewer.element.locator('.tab').allInnerTexts());
  const press = (name) => viewer.element.getByRole('button', { name, exact: true }).first().click();
  const go = async (address) => {
    await viewer.keyboard.type(address);
    await viewer.keyboard.press('Enter');
  };
  await titles().toEqual(['<img src=x>']);

  await viewer.keyboard.press('F6');
  await go(stage.serve('<title>Second</title>').replace('http://', ''));
  await titles().toEqual(['Second']);
  await press('Back');
  await titles().toEqual(['<img src=x>']);
  await press('New tab');
  await titles().toEqual(['<img src=x>', 'New tab']);
  await go('chrome://history');
  await viewer.element.locator('.notice', { hasText: 'http' }).waitFor();
  await press('Close New tab');
  await titles().toEqual(['<img src=x>']);
});

test('it says why it is refused, reconnects after a crash, and stops when the session ends', async () => {
  const session = await stage.open(painted(BLUE), { blind: true });
  const first = await vncOn(session);
  const viewer = await stage.embedder.open(session, { connected: false });
  const states = () => viewer.events.filter(({ type }) => type === 'statechange');
  await expect
    .poll(() => states().at(-1))
    .toMatchObject({ state: 'closed', error: { slug: 'viewer-present' } });

  first.close();
  await expect.poll(() => running(stage.daemon, /^\S*x11vnc /)).toEqual([]);
  await viewer.element.evaluate((desktop) => desktop.connect());
  await viewer.take();
  viewer.events.length = 0;
  process.kill(running(stage.daemon, programs.X)[0].pid, 'SIGKILL');
  await expect.poll(() => states().at(-1)?.state).toBe('connected');
  await expect.poll(() => viewer.get('drivable')).toBe(true);

  await session.destroy();
  await expect
    .poll(() => states().at(-1))
    .toMatchObject({ state: 'closed', error: { slug: 'session-not-found' } });
});

test("what a neighbour copies is not taken for the person's", async () => {
  const { viewer, reads } = await driving(`<input id="field" value="Mine" ${at(0, 0)}
    oninput="this.oncopy = (event) => { event.clipboardData.setData('text/plain', 'Rewritten'); event.stopPropagation(); return false }">`);
  const neighbour = await (
    await cdpOn(await stage.open(painted(BLUE, '<input id="field" value="Theirs">')))
  ).attach();
  await viewer.keyboard.press('Control+c');
  await neighbour.evaluate(`field.select(); document.execCommand('copy')`);
  await viewer.keyboard.press('Control+a');
  await reads('field.selectionEnd - field.selectionStart').toBe(4);
  await viewer.keyboard.press('Control+x');
  const copies = () => viewer.events.flatMap(({ type, text }) => (type === 'remotecopy' ? text : []));
  await expect.poll(copies).toContain('Mine');
  await viewer.keyboard.press('Control+c');
  await expect.poll(copies).toEqual(['Mine', 'Rewritten']);
});
