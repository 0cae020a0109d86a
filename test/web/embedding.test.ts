import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { bluePage, newTab, press, reachIntoWindow, sees } from './person.ts';

async function startExample(home) {
  const script = join(import.meta.dirname, '../../docs/examples/embed/server.mjs');
  const child = spawn(process.execPath, [script, 'work/shown'], { env: { CONIFER_HOME: home, PORT: '0' } });
  onTestFinished(() => void child.kill());
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  return /http:\S+/.exec(line)[0];
}

test('the example shows and drives a window from an allowed origin, and from no other', async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const site = await startSite({ '/': bluePage('/found'), '/found': 'Found' });
  const [allowed, unlisted, browser] = await Promise.all([
    startExample(home),
    startExample(home),
    launchOwnBrowser(),
  ]);
  const daemon = await startDaemon({
    home,
    config: { allowed_origins: [allowed], network: { host_ports: [site.port] } },
  });
  onTestFinished(async () => {
    await browser.close();
    await daemon.close();
    site.close();
  });
  const computer = await daemon.conifer.computers.create({ name: 'work' });
  const session = await computer.sessions.create({ name: 'shown', url: site.url() });

  const page = await newTab(browser);
  await page.goto(allowed);
  await sees(page, /^connected$/);
  await press(page, 'Take control');
  await reachIntoWindow(page);
  await page.keyboard.type('Pine\n');
  await expect.poll(() => site.requests.map(({ body }) => body)).toContain('word=Pine');
  await press(page, 'Release control');
  await expect.poll(async () => (await session.control.get()).controller).toBe('agent');

  await page.goto(unlisted);
  await sees(page, 'allowed_origins');
  expect(await page.evaluate(() => customElements.get('conifer-desktop'))).toBeUndefined();
});
