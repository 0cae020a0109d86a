import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cdpOn } from '../support/playwright.ts';
import { vncOn } from '../support/viewer.ts';
import { painted, useStage } from './stage.ts';

const stage = useStage();
const GREEN = 0x10f020;
const WHEEL_UP = 8;
const PAGE = painted(
  GREEN,
  `<script>
    heard = [];
    onkeydown = ({ key }) => void heard.push(key);
    onwheel = () => void heard.push('wheel');
  </script>`,
);
const DRAWN = 'new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))';

const ways = {
  "a session's first tab": async () => {},
  'a further tab': (session) => session.tabs.open(stage.serve(PAGE)),
  // It has no address yet when Chromium announces it.
  'a pop-up whose page comes later': async (session, cdp) => {
    const opener = await cdp.attach();
    await opener.evaluate(`void (popup = open('${stage.site.url('/nothing')}'))`);
    await expect.poll(() => session.tabs.list()).toHaveLength(2);
    await opener.evaluate(`popup.location = '${stage.serve(PAGE)}'`);
  },
};

test.for(Object.keys(ways))('zoom keys and the wheel reach the page and zoom nothing, in %s', async (way) => {
  stage.site.pages['/nothing'] = (_request, response) => void response.writeHead(204).end();
  const session = await stage.open(PAGE);
  const cdp = await cdpOn(session);
  await ways[way](session, cdp);
  const tab = await cdp.attach((await session.tabs.list()).at(-1).target_id);
  await expect.poll(() => tab.evaluate('window.heard')).toEqual([]);
  await tab.evaluate(`void (onresize = () => devicePixelRatio === 1 || heard.push(devicePixelRatio))`);
  const person = await vncOn(session);
  await session.control.take();

  person.click(600, 400);
  person.press('Control+=');
  person.key('Control', true);
  person.click(600, 400, WHEEL_UP);
  await expect.poll(() => tab.evaluate('heard')).toContain('wheel');
  person.key('Control', false);
  person.press('q');
  await expect.poll(() => tab.evaluate('heard')).toContain('q');
  await tab.evaluate(DRAWN);
  expect(await tab.evaluate('heard')).toEqual(['Control', '=', 'Control', 'wheel', 'q']);
  expect(await tab.evaluate('devicePixelRatio')).toBe(1);
});

test('a zoom that reached the profile is taken back', async () => {
  const file = join(stage.daemon.home, 'computers', stage.computer.info.id, 'profile/Default/Preferences');
  const read = () => JSON.parse(readFileSync(file, 'utf8'));
  await stage.computer.stop();
  const zoomed = { zoom_level: 2, last_modified: '0' };
  const per_host_zoom_levels = { x: { 'host.internal': zoomed, 'unvisited.test': zoomed } };
  writeFileSync(file, JSON.stringify({ ...read(), partition: { per_host_zoom_levels } }));
  await stage.computer.start();

  const session = await stage.open(PAGE);
  const tab = await (await cdpOn(session)).attach();
  await expect.poll(() => tab.evaluate('devicePixelRatio')).toBe(1);
  // Only a tab that comes from another site takes the profile's zoom at all.
  await session.page.navigate('data:text/html,elsewhere');
  await session.page.navigate(stage.serve(PAGE));
  await expect.poll(() => tab.evaluate('devicePixelRatio')).toBe(1);
  await stage.computer.stop();
  expect(Object.keys(read().partition.per_host_zoom_levels.x)).toEqual(['unvisited.test']);
  await stage.computer.start();
});
