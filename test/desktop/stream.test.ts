import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { running } from '../support/computer-processes.ts';
import { cdpOn } from '../support/playwright.ts';
import { speakRfb } from '../support/rfb.ts';
import { liveSocket, vncOn } from '../support/viewer.ts';
import { at, painted, useStage } from './stage.ts';

const stage = useStage();
const [RED, GREEN, BLUE] = [0xf01020, 0x10f020, 0x1020f0];
const FIELD = `<input id="field" ${at(0, 0)}>`;
const tabOf = async (session) => (await cdpOn(session)).attach();
const socketUrl = (path) => stage.daemon.url.replace('http', 'ws') + path;

test('the VNC server runs only while somebody watches, and listens on nothing that a shell reaches', async () => {
  const servers = () => running(stage.daemon, /^\S*x11vnc /).length;
  const session = await stage.open(painted(RED));
  expect(servers()).toBe(0);
  const viewers = await Promise.all([vncOn(session), vncOn(session)]);
  for (const viewer of viewers) await expect.poll(() => viewer.count(RED)).toBe(1280 * 800);
  expect(servers()).toBe(1);

  const { output } = await session.shell.exec(
    `awk '$4 == "0A"' /proc/net/tcp /proc/net/tcp6; grep ' @.*X11' /proc/net/unix; ls /tmp/.X11-unix 2>/dev/null
     grep -c /vnc- /proc/net/unix`,
  );
  expect(output).toMatch(/^[1-9]\d*\n$/);
  for (const viewer of viewers) viewer.close();
  await expect.poll(servers).toBe(0);
});

test('a desktop token opens one connection to its own Computer, and nothing else does', async () => {
  const session = await stage.open(painted(RED));
  const { token, expires_at } = await session.control.desktopToken();
  expect(token).toMatch(/^dt_[\w-]+$/);
  expect(Date.parse(expires_at) - Date.now()).toBeLessThanOrEqual(120_000);
  const { stream } = await liveSocket(socketUrl(`/vnc/connect?token=${token}`));
  expect((await speakRfb(stream)).width).toBe(1280);

  const fresh = async () => (await session.control.desktopToken()).token;
  for (const path of [
    `/vnc/connect?token=${token}`,
    `/vnc/connect?token=${stage.daemon.key}`,
    `/computers/other/vnc/connect?token=${await fresh()}`,
    '/computers/desk/vnc/connect',
  ])
    await expect(liveSocket(socketUrl(path))).rejects.toThrow('401');
  expect(
    (await stage.daemon.request('GET', '/computers/desk/sessions', { token: await fresh() })).status,
  ).toBe(401);
});

test('input counts only while a person has control, and never from a view-only viewer', async () => {
  const session = await stage.open(painted(RED, FIELD));
  const tab = await tabOf(session);
  const [person, watcher] = await Promise.all([vncOn(session), vncOn(session, { view_only: true })]);
  let left = 100;
  const send = async (viewer, text) => {
    // Two clicks in one place would select the word.
    left += 30;
    viewer.click(left, 20);
    viewer.type(text);
    await viewer.delivered();
  };

  // Keys can overtake a click on a page that has yet to be drawn.
  await expect.poll(() => person.pixel(640, 400)).toBe(RED);
  await send(person, 'early');
  await session.control.take();
  await send(watcher, 'watcher');
  await send(person, 'held');
  await session.control.release();
  await send(person, 'late');
  await session.control.take();
  await send(person, '!');
  await session.control.release();
  await expect.poll(() => tab.evaluate('field.value')).toBe('held!');
});

test('any script is typed as it is, and a plain client pastes its cut text', async () => {
  const session = await stage.open(painted(RED, FIELD));
  const tab = await tabOf(session);
  const person = await vncOn(session);
  const text = 'éa <|> ~"Q" Съешь же ещё этих мягких французских булок 日本語 😀 € Żółć Àà';
  await session.control.take();
  person.click(10, 10);
  person.type('replaced');
  // As with Caps Lock on.
  person.press('Control+A');
  person.type(text);
  await person.delivered();
  person.socket.send(Buffer.from('\x06\0\0\0\0\0\0\x04caf\xe9', 'latin1'));
  person.press('Control+v');
  person.type('.');
  await expect.poll(() => tab.evaluate('field.value')).toBe(`${text}café.`);
});

test('a viewer that stops reading slows no other, and catches up later', async () => {
  const session = await stage.open(painted(0));
  const tab = await tabOf(session);
  const [stalled, watcher] = await Promise.all([vncOn(session), vncOn(session)]);
  stalled.socket.pause();
  // Twenty whole pictures are more than may ever wait for one viewer.
  for (let shade = 1; shade <= 20; shade++) {
    stalled.request(false);
    await tab.evaluate(`document.body.style.background = 'rgb(0 0 ${shade})'`);
    await expect.poll(() => watcher.pixel(640, 400)).toBe(shade);
  }
  stalled.socket.resume();
  await expect.poll(() => stalled.pixel(640, 400)).toBe(20);
});

test('a viewer that sends nonsense is dropped, and the others watch on', async () => {
  const session = await stage.open(painted(RED));
  const [watcher, ...others] = await Promise.all([1, 2, 3].map(() => vncOn(session)));
  const closes = others.map(({ socket }) => once(socket, 'close'));
  others[0].socket.send(Buffer.of(250, 0, 1, 2));
  others[1].socket.send('{"type": "explode"}');
  for (const [code] of await Promise.all(closes)) expect(code).toBe(1008);
  await (await tabOf(session)).evaluate(`document.body.style.background = '#1020f0'`);
  await expect.poll(() => watcher.pixel(640, 400)).toBe(BLUE);
});

test('a blind window has one viewer at a time, and every connection is audited', async () => {
  const session = await stage.open(painted(RED), { blind: true });
  const audited = () =>
    readFileSync(join(stage.daemon.home, 'audit.log'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.session === session.name && entry.blind)
      .map(({ action }) => action);
  const first = await vncOn(session);
  await expect.poll(() => first.pixel(640, 400)).toBe(RED);
  await expect(vncOn(session)).rejects.toThrow('409');

  first.close();
  await expect.poll(audited).toEqual(['viewer.connect', 'viewer.refuse', 'viewer.disconnect']);
  const second = await vncOn(session);
  // As a phone that has lost its network, and comes back on another.
  second.socket.pause();
  const third = await vncOn(session);
  await session.destroy();
  await third.closed;
  const visit = ['viewer.connect', 'viewer.disconnect'];
  await expect.poll(() => audited().slice(3)).toEqual([...visit, ...visit]);
});

test("a tile shows nothing of its last owner's", async () => {
  // One tile is always kept ready, so a freed one comes round again at the second try.
  const seen = new Map();
  let reused = 0;
  for (const color of [RED, GREEN, BLUE, 0xf0f010]) {
    const session = await stage.open();
    const tab = await tabOf(session);
    const viewer = await vncOn(session);
    await tab.send('Page.navigate', { url: stage.serve(painted(color)) });
    await expect.poll(() => viewer.count(color)).toBe(1280 * 800);
    const place = await tab.evaluate('[screenX, screenY].join()');
    if (seen.has(place)) reused++;
    for (const earlier of seen.values()) expect(viewer.colors).not.toContain(earlier);
    seen.set(place, color);
    await session.destroy();
  }
  expect(reused).toBeGreaterThan(0);
});

test.each([
  ['watches', false],
  ['holds', true],
])(
  "a neighbour's menus, pop-ups and full screen never show to a person who %s a window",
  async (_does, held) => {
    const options = `<option style="background:#f01020">${'wide '.repeat(80)}</option>`.repeat(60);
    const corners = [at(0, 0), at(980, 0), at(0, 760), at(980, 760)];
    const menus = corners.map((place, index) => `<select id="menu${index}" ${place}>${options}</select>`);
    const [own, neighbour] = [
      await stage.open(painted(GREEN)),
      await stage.open(painted(0xffffff, menus.join(''))),
    ];
    const [person, other] = await Promise.all([vncOn(own), vncOn(neighbour)]);
    const client = await cdpOn(neighbour);
    const tab = await client.attach();
    await expect.poll(() => person.count(GREEN)).toBe(1280 * 800);
    person.colors.clear();
    if (held) await own.control.take();

    for (const index of corners.keys()) {
      const [x, y] = [index % 2 ? 1000 : 20, index < 2 ? 20 : 780];
      for (const type of ['mousePressed', 'mouseReleased'])
        await tab.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
      await expect.poll(() => other.count(RED), { message: `menu ${index}` }).toBeGreaterThan(10_000);
      await tab.send('Input.dispatchKeyEvent', {
        type: 'rawKeyDown',
        key: 'Escape',
        windowsVirtualKeyCode: 27,
      });
      await expect.poll(() => other.count(RED)).toBe(0);
    }
    const { windowId } = await client.send('Browser.getWindowForTarget', { targetId: tab.targetId });
    for (const bounds of [{ windowState: 'maximized' }, { left: 0, top: 0, width: 9000, height: 3000 }])
      await client.send('Browser.setWindowBounds', { windowId, bounds }).catch(() => {});
    await tab.evaluate(
      `document.body.style.background = '#f01020'; document.documentElement.requestFullscreen()`,
    );
    await expect.poll(() => other.pixel(640, 400)).toBe(RED);
    const popup = stage.serve(painted(BLUE, '<script>moveTo(0, 0); resizeTo(9000, 3000)</script>'));
    await tab.evaluate(`void open('${popup}', 'popup', 'left=0,top=0,width=1000,height=700')`);
    await expect.poll(() => other.pixel(640, 400)).toBe(BLUE);

    const last = person.nextUpdate();
    person.request(false);
    await last;
    expect([...person.colors]).toEqual([GREEN]);
  },
);

test("a neighbour's list that a tall viewport puts over a watched window does not show there", async () => {
  const list = `<select id="list" ${at(0, 0)}><option>One<option style="background:#f01020">Two</select>`;
  const windows = [];
  for (const session of [await stage.open(painted(GREEN, list)), await stage.open(painted(GREEN, list))]) {
    const tab = await tabOf(session);
    windows.push({ session, tab, top: await tab.evaluate('screenY') });
  }
  const [upper, lower] = windows.sort((a, b) => a.top - b.top);
  const click = async ({ tab }, x, y) => {
    for (const type of ['mousePressed', 'mouseReleased'])
      await tab.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
  };
  const watcher = await vncOn(lower.session);
  const y = lower.top - upper.top + 200;
  const metrics = { width: 1280, height: y + 400, deviceScaleFactor: 1, mobile: false };
  await upper.tab.send('Emulation.setDeviceMetricsOverride', metrics);
  await upper.tab.evaluate(`list.style.top = '${y}px'`);
  await click(lower, 600, 600);
  await upper.tab.evaluate('list.showPicker()');
  await expect.poll(() => upper.tab.evaluate(`list.matches(':open')`)).toBe(true);
  // By the last of these, the list would have been drawn.
  for (const color of [BLUE, GREEN, BLUE, GREEN]) {
    await lower.tab.evaluate(`document.body.style.background = '#${color.toString(16)}'`);
    await expect.poll(() => watcher.pixel(900, 700)).toBe(color);
  }
  expect(watcher.colors).not.toContain(RED);
});
