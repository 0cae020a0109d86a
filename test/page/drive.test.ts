import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, onTestFinished, test } from 'vitest';
import { cdpOn } from '../support/playwright.ts';
import { refOf, useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;

const post = (route, json, { name, info } = stage.session) =>
  stage.daemon.request('POST', `/computers/work/v1/sessions/${name}/${route}`, { json, token: info.token });
const use = async (action, fields = {}) =>
  expect((await post('computer-use', { action, ...fields })).json).toEqual({ ok: true });

test('observes the current tab', async () => {
  const { url } = await open('<body style="height:5000px;background:#00f">');
  await use('scroll', { coordinate: [50, 50], scroll_direction: 'down', scroll_amount: 3 });
  await expect.poll(() => stage.evaluate('scrollY')).toBe(300);
  const seen = (await post('observe', {})).json;
  const { width, height, data } = PNG.sync.read(Buffer.from(seen.screenshot, 'base64'));
  expect(seen).toMatchObject({
    schema_version: 1,
    url,
    viewport: { width, height },
    screenshot_size: { width, height },
    device_scale_factor: 1,
    scroll: { x: 0, y: 300 },
    elements: [],
  });
  expect([...data.subarray(0, 3)]).toEqual([0, 0, 255]);
  expect(await stage.session.page.observe()).toMatchObject({
    seq: seen.seq + 1,
    page_epoch: seen.page_epoch,
  });
  await run('reload');
  expect((await stage.session.page.observe()).page_epoch).toBe(seen.page_epoch + 1);
  const { screenshot } = (await post('computer-use', { action: 'screenshot' })).json;
  expect(PNG.sync.read(Buffer.from(screenshot, 'base64')).width).toBe(width);
});

test('carries out every pointer action at its coordinates', async () => {
  await open(`<script>
    oncontextmenu = () => false;
    onmousedown = onmouseup = (event) => log([event.type.slice(5), event.button, event.detail, event.x, event.y].join(' '));
    onmousemove = (event) => window.at = [event.x, event.y];
  </script>`);
  const presses = (button, count, at) =>
    Array.from({ length: count }, (_, n) => [
      `down ${button} ${n + 1} ${at}`,
      `up ${button} ${n + 1} ${at}`,
    ]).flat();
  for (const action of ['left_click', 'middle_click', 'right_click', 'double_click', 'triple_click'])
    await use(action, { coordinate: [10, 20] });
  await use('left_click_drag', { coordinate: [30, 40], end_coordinate: [130, 140] });
  await use('left_mouse_down', { coordinate: [50, 60] });
  await use('mouse_move', { coordinate: [70, 80] });
  await use('left_mouse_up');
  await use('mouse_move', { coordinate: [5, 6] });
  await use('wait', { duration_ms: 1 });
  await expect.poll(stage.logged).toEqual([
    ...[
      [0, 1],
      [1, 1],
      [2, 1],
      [0, 2],
      [0, 3],
    ].flatMap(([button, count]) => presses(button, count, '10 20')),
    ...['down 0 1 30 40', 'up 0 1 130 140', 'down 0 1 50 60', 'up 0 1 70 80'],
  ]);
  expect(await stage.evaluate('at')).toEqual([5, 6]);
});

test('types and presses keys, which also answer a dialog', async () => {
  await open(
    `<textarea id="t" style="position:fixed;inset:0"></textarea><button onclick="log(confirm('Go?'))">Ask</button>`,
  );
  await use('left_click', { coordinate: [10, 10] });
  await use('type', { text: 'gone' });
  await use('key', { text: 'ctrl+a' });
  await use('type', { text: 'Hi, wörld!\r\nab' });
  for (const text of ['ArrowLeft', 'Backspace', 'shift+x', '+', 'Tab', 'Enter', 'Enter'])
    await use('key', { text });
  expect(await stage.evaluate('t.value')).toBe('Hi, wörld!\nX+b');
  await expect.poll(stage.logged).toEqual([true]);
});

test('refuses drive input that it cannot carry out', async () => {
  const cases = [
    [{ action: 'zoom' }, 501, 'action-not-implemented'],
    [{ action: 'hold_key', text: 'a' }, 501, 'action-not-implemented'],
    [{ action: 'cursor_position' }, 501, 'action-not-implemented'],
    [{ action: 'fly' }, 400, 'invalid-field'],
    [{ action: 'left_click' }, 400, 'invalid-field'],
    [{ action: 'left_click', coordinate: [9000, 1] }, 400, 'invalid-field'],
    [{ action: 'key', text: 'ctrl+nothing' }, 400, 'invalid-field'],
    [{ action: 'wait', duration_ms: 1e9 }, 400, 'invalid-field'],
  ];
  for (const [body, status, slug] of cases)
    expect((await post('computer-use', body)).json, JSON.stringify(body)).toMatchObject({
      status,
      type: `/errors/${slug}`,
    });
});

test("upload_file takes a file of the session's directory, and no other", async () => {
  await open('<input type="file" onchange="this.files[0].text().then(log)">');
  await stage.session.shell.exec('printf mine > mine.txt');
  expect((await post('upload_file', { selector: 'input', file: 'mine.txt' })).json).toEqual({ staged: true });
  for (const file of ['/etc/passwd', '../state/x'])
    expect([400, 403, 404]).toContain((await post('upload_file', { selector: 'input', file })).status);
  await expect.poll(stage.logged).toEqual(['mine']);
});

test('blind and shell-only sessions refuse every drive and page call', async () => {
  const calls = {
    observe: {},
    'computer-use': { action: 'screenshot' },
    upload_file: { selector: 'input', file: 'x' },
    page: { action: 'tabs' },
  };
  for (const [kind, slug] of [
    [{ blind: true }, 'blind-session'],
    [{ browser: false }, 'no-browser'],
  ]) {
    const session = await stage.computer.sessions.create(kind);
    for (const [route, body] of Object.entries(calls))
      expect((await post(route, body, session)).json.type).toBe(`/errors/${slug}`);
    await session.destroy();
  }
});

test('while a person has control, only observing works', async () => {
  await open('<button>Go</button>');
  await stage.session.control.take();
  expect(await refused('click', { name: 'Go' })).toMatchObject({ slug: 'control-not-held' });
  expect((await post('computer-use', { action: 'key', text: 'a' })).json.type).toBe(
    '/errors/control-not-held',
  );
  expect((await post('observe', {})).status).toBe(200);
  await stage.session.control.release();
  await run('click', { name: 'Go' });
});

test('a crashed page says so, and a reload revives it', async () => {
  await open('<button>Alive</button>');
  const waiting = refused('wait', { text: 'Never', timeout_ms: 60_000 });
  const tab = await (await cdpOn(stage.session)).attach();
  tab.send('Page.crash').catch(() => {});
  expect(await waiting).toMatchObject({ slug: 'page-crashed' });
  expect((await post('observe', {})).json.type).toBe('/errors/page-crashed');
  expect((await run('reload')).text).toContain('button "Alive"');
});

test('the command line works a page and saves its picture', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-shot-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const session = `work/${stage.session.name}`;
  const page = (tool, ...words) => stage.daemon.cli(['page', tool, session, ...words]);
  const path = stage.serve('<input aria-label="Tree"><input type="checkbox" checked><p>\x1b[2J</p>');
  const { stdout: text } = await page('navigate', stage.site.url(path));
  expect(text).not.toContain('\x1b');
  expect((await page('fill', refOf({ text }, 'Tree'), 'cedar')).stdout).toContain('= "cedar"');
  expect((await page('check', 'css=[type=checkbox]', '--no-checked')).stdout).toContain('now unchecked');
  expect(JSON.parse((await page('find', 'tree', '--json')).stdout).matches).toMatchObject([
    { role: 'textbox' },
  ]);
  expect(await page('click', 'zz1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('new snapshot'),
  });

  await stage.daemon.cli(['screenshot', session, join(dir, 'page.png')]);
  expect(PNG.sync.read(readFileSync(join(dir, 'page.png'))).width).toBeGreaterThan(1000);
});
