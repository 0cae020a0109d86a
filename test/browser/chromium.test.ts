import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { programs, running } from '../support/computer-processes.ts';
import { startDaemon } from '../support/daemon.ts';
import { playwrightOn } from '../support/playwright.ts';
import { startSite } from '../support/site.ts';

test('Chromium keeps its own sandbox, and asks its proxy for nothing but the pages', async () => {
  const proxy = await startSite({
    '/': '<title>Proxied</title><form><input name="user"><input type="password"></form>',
  });
  const tunnels = [];
  proxy.server.on('connect', (request, socket) => tunnels.push(request.url) && socket.destroy());
  const config = { network: { host_ports: [proxy.port] }, browser: { proxy: proxy.url('') } };
  const daemon = await startDaemon({ config });
  onTestFinished(() => daemon.close().finally(proxy.close));

  const computer = await daemon.conifer.computers.create();
  const { page } = await playwrightOn(await computer.sessions.create({ url: 'http://shop.test/' }));
  await page.fill('[name=user]', 'ada');
  expect(await page.title()).toBe('Proxied');

  const filtersOf = ({ pid }) =>
    Number(/Seccomp_filters:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  const [browser] = running(daemon, programs.chromium);
  const renderers = running(daemon, /--type=renderer/);
  expect(renderers).not.toEqual([]);
  await expect.poll(() => renderers.every((renderer) => filtersOf(renderer) > filtersOf(browser))).toBe(true);

  await computer.stop();
  expect([...tunnels, ...new Set(proxy.requests.map(({ url }) => url.host))]).toEqual(['shop.test']);
});
