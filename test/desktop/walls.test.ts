import { expect, test } from 'vitest';
import { cdpOn, playwrightOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { at, painted, useStage } from './stage.ts';

const stage = useStage();
const [WHITE, RED, GREEN] = [0xffffff, 0xf01020, 0x10f020];
const [MIDDLE, RIGHT] = [2, 4];
const tabOf = async (session) => (await cdpOn(session)).attach();
const urlsOf = async (session) => (await session.tabs.list()).map(({ url }) => url);

async function personAt(session) {
  const person = await vncOn(session);
  await session.control.take();
  return person;
}

test("every key reaches the person's window while a neighbour does all that it can for the focus", async () => {
  const field = `<textarea id="field" ${at(0, 0, 600)}></textarea>`;
  const own = await stage.open(painted(GREEN, field));
  const listens = `<script>onkeydown = ({ key }) => fetch('/tell/stolen', { method: 'POST', body: key })</script>`;
  const busy = painted(RED, `${field}<select ${at(0, 100)}><option>One<option>Two</select>${listens}`);
  const { context, page } = await playwrightOn(await stage.open(busy));
  const [person, tab] = await Promise.all([personAt(own), tabOf(own)]);
  person.click(10, 10);

  const text = 'The quick brown fox, 0123456789! '.repeat(7).slice(0, 200);
  let typed = 0;
  const disturbances = [
    () => context.newPage().then((opened) => opened.goto(page.url())),
    () => page.bringToFront(),
    () => page.screenshot(),
    () => page.click('#field'),
    () => page.click('#field', { button: 'right' }),
    () => page.click('select'),
    () =>
      page.evaluate(() => void window.open(location.href, '', 'left=0,top=0,width=400,height=300').focus()),
    () => page.bringToFront(),
    () => page.evaluate(() => document.body.requestFullscreen()),
    () =>
      Promise.all([page.waitForEvent('dialog').then((dialog) => dialog.accept()), page.evaluate('prompt()')]),
  ];
  for (const disturb of disturbances) {
    // Half of the keys come during it, and half once it has had its effect.
    const disturbing = disturb();
    for (const wait of [undefined, disturbing]) {
      await wait;
      for (const end = typed + 10; typed < end; ) {
        person.type(text[typed++]);
        await expect.poll(() => tab.evaluate('field.value'), { interval: 5 }).toBe(text.slice(0, typed));
      }
    }
  }
  expect(await tab.evaluate('field.value')).toBe(text);
  expect(stage.told('stolen')).toEqual([]);
  expect(person.colors).not.toContain(RED);
});

test("a neighbour's open list takes no click from the person", async () => {
  const own = await stage.open(painted(GREEN, '<script>clicks = 0; onclick = () => clicks++</script>'));
  const neighbour = await stage.open(
    painted(WHITE, `<select ${at(0, 400)}><option>One<option style="background:#f01020">Two</select>`),
  );
  const [{ page }, person, watcher, tab] = await Promise.all([
    playwrightOn(neighbour),
    personAt(own),
    vncOn(neighbour),
    tabOf(own),
  ]);
  await page.click('select');
  await expect.poll(() => watcher.count(RED)).toBeGreaterThan(0);
  person.click(100, 390);
  await expect.poll(() => tab.evaluate('clicks')).toBe(1);
  expect(await page.inputValue('select')).toBe('One');
});

test("no shortcut, menu or drag opens Chromium's own screens, and so none leads to another's tabs", async () => {
  const neighbour = await stage.open(painted(RED, '<title>Neighbour</title>'));
  const closed = stage.serve(painted(RED));
  await neighbour.tabs.close((await neighbour.tabs.open(closed)).target_id);
  const own = await stage.open(
    painted(GREEN, '<script>heard = []; onkeyup = ({ key }) => void heard.push(key)</script>'),
  );
  const [person, tab, before] = await Promise.all([personAt(own), tabOf(own), urlsOf(neighbour)]);
  await expect.poll(() => person.count(GREEN)).toBe(1280 * 800);
  person.colors.clear();
  const requests = stage.site.requests.length;

  const routes = {
    'tab search': ['Control+Shift+A'],
    omnibox: [
      'Control+l',
      'Alt+d',
      'F6',
      'Control+k',
      'Control+e',
      'Alt+Shift+T',
      'F10',
      'Alt+f',
      'Alt+Home',
    ],
    'past the last control, where the toolbar would be': ['Tab', 'Tab', 'Tab', 'Shift+Tab', 'Shift+Tab'],
    'task manager': ['Shift+Escape'],
    'reopen closed tab': ['Control+Shift+T'],
    'new window': ['Control+n', 'Control+Shift+N', 'Control+t'],
    'file dialog': ['Control+o', 'Control+s', 'Control+p'],
    'history and downloads': ['Control+h', 'Control+j', 'Control+Shift+O', 'Control+Shift+Delete'],
    'developer tools': [
      'F12',
      'Control+Shift+I',
      'Control+Shift+J',
      'Control+Shift+C',
      'Control+u',
      'Shift+F10',
      'F1',
    ],
    "zoom, which would be the whole site's": ['Control+=', 'Control+='],
    'leaving full screen': ['F11', 'Escape'],
    quitting: ['Control+w', 'Control+Shift+W', 'Control+Shift+Q', 'Alt+F4'],
  };
  const stillInPage = async (message) => {
    const count = () => tab.evaluate("heard.filter((key) => key === 'z').length");
    const before = await count();
    person.press('z');
    await expect.poll(count, { message, interval: 10 }).toBe(before + 1);
  };
  for (const [route, chords] of Object.entries(routes)) {
    for (const chord of chords) person.press(chord);
    await stillInPage(route);
  }
  person.click(600, 400, RIGHT);
  // Where a tab strip would be, and out past the edge.
  for (const [x, y, buttons] of [
    [100, 15, 1],
    [400, 300, 1],
    [9000, 9000, 1],
    [9000, 9000, 0],
  ])
    person.point(x, y, buttons);
  await stillInPage('context menu and drag');

  await tab.evaluate('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
  const picture = person.nextUpdate();
  person.request(false);
  await picture;
  expect([...person.colors]).toEqual([GREEN]);
  expect(await own.tabs.list()).toHaveLength(1);
  expect(await urlsOf(neighbour)).toEqual(before);
  expect(await (await tabOf(neighbour)).evaluate('devicePixelRatio')).toBe(1);
  expect(stage.site.requests.slice(requests)).toEqual([]);
  expect((await stage.daemon.request('GET', '/computers/desk/orphans')).json.orphans).toEqual([]);
});

test("a link opened in a new tab or window stays in the person's session", async () => {
  const [target, neighbour] = [stage.serve(painted(WHITE)), await stage.open(painted(RED))];
  const own = await stage.open(painted(GREEN, `<a href="${target}" ${at(0, 0)}>Link</a>`));
  const person = await personAt(own);
  await (await tabOf(neighbour)).send('Page.bringToFront');

  person.click(10, 10, MIDDLE);
  await expect.poll(async () => (await urlsOf(own)).slice(1)).toEqual([target]);
  person.key('Shift', true);
  person.click(10, 10);
  person.key('Shift', false);
  await expect.poll(async () => (await urlsOf(own)).slice(1)).toEqual([target, target]);
  await expect.poll(() => person.count(WHITE)).toBe(1280 * 800);
  expect(await neighbour.tabs.list()).toHaveLength(1);
});

test('a file input opens no dialog onto the files of the desktop', async () => {
  const own = await stage.open(
    painted(
      GREEN,
      `<input type="file" ${at(0, 0)} onclick="window.asked = true"><input id="field" ${at(0, 100)}>`,
    ),
  );
  const [person, tab] = await Promise.all([personAt(own), tabOf(own)]);
  person.click(20, 10);
  await expect.poll(() => tab.evaluate('window.asked')).toBe(true);
  person.click(20, 120);
  person.type('/profile');
  await expect.poll(() => tab.evaluate('field.value')).toBe('/profile');
  expect(person.pixel(640, 400)).toBe(GREEN);
});

test('what a person selects or copies in a blind window is pasted there, and nowhere else', async () => {
  const secret = 'recovery-4f9a-77c1';
  const tells = `oninput="fetch('/tell/pasted', { method: 'POST', body: value })"`;
  const fields = `<input value="${secret}" ${at(0, 0)}><input id="field" ${tells} ${at(0, 100)}>`;
  const blind = await stage.open(painted(WHITE, fields), { blind: true });
  const neighbour = await stage.open(painted(WHITE, `<input id="field" ${at(0, 100)}>`));
  const [{ page }, person] = await Promise.all([playwrightOn(neighbour), personAt(blind)]);
  const pasteByAutomation = async () => {
    await page.click('#field');
    for (const chord of ['Control+v', 'Shift+Insert']) await page.keyboard.press(chord);
    await page.click('#field', { button: 'middle' });
    await page.evaluate(() => document.execCommand('paste'));
  };

  person.click(10, 10);
  for (const chord of ['Control+a', 'Control+c']) person.press(chord);
  await pasteByAutomation();
  person.click(10, 110);
  await expect
    .poll(
      () => {
        for (const chord of ['Control+a', 'Control+v']) person.press(chord);
        return stage.told('pasted');
      },
      { interval: 300 },
    )
    .toContain(secret);
  await pasteByAutomation();
  await blind.control.release();
  await pasteByAutomation();

  const next = await personAt(neighbour);
  next.click(10, 110, MIDDLE);
  next.click(10, 110);
  for (const chord of ['Control+v', 'Shift+Insert', '.']) next.press(chord);
  await expect.poll(() => page.inputValue('#field')).toBe('.');
});
