import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';

/** One site, daemon and Computer for a test file. `session` makes one that ends with its test. */
export function useComputer(pages = {}, config = {}) {
  const world = {
    site: undefined,
    daemon: undefined,
    computer: undefined,
    /** The site under another name, and so as another site. */
    elsewhere: (path = '/') => world.site.url(path).replace('host.internal', world.address),
    address: '',
    async session(options = {}) {
      const session = await world.computer.sessions.create(options);
      onTestFinished(() => session.destroy({ clean: true }).catch(() => {}));
      return session;
    },
  };
  beforeAll(async () => {
    world.site = await startSite(pages);
    world.daemon = await startDaemon({ config: { network: { host_ports: [world.site.port] }, ...config } });
    world.computer = await world.daemon.conifer.computers.create({ name: 'work' });
    const probe = await world.computer.sessions.create();
    const browser = await chromium.connectOverCDP(await probe.cdpUrl());
    const response = await browser.contexts()[0].pages()[0].goto(world.site.url('/probe'));
    world.address = (await response.serverAddr()).ipAddress;
    await browser.close();
    await probe.destroy({ clean: true });
  });
  afterAll(async () => {
    await world.daemon?.close();
    world.site.close();
  });
  return world;
}
