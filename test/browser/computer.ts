import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';

/** A page of the site that is a script. */
export const script = (source) => (_request, response) => {
  response.setHeader('content-type', 'text/javascript');
  return source;
};

/** One site, daemon and Computer for a test file. `session` makes one that ends with its test. */
export function useComputer(pages = {}, config = {}) {
  const world = {
    site: undefined,
    daemon: undefined,
    computer: undefined,
    /** The site under another name, and so as another site. */
    elsewhere: (path = '/') => world.site.url(path).replace('host.internal', world.address),
    address: '',
    /** Has a session's shell relay the site to the Computer's localhost, which is a secure origin. */
    async onLocalhost(session, path = '/') {
      const { port } = world.site;
      const relay = `net.createServer((a) => stream.pipeline(a, net.connect(${port}, "host.internal"), a, () => {})).listen(${port}, "127.0.0.1")`;
      await session.shell.exec(
        `node -e '${relay}' & until curl -so /dev/null 127.0.0.1:${port}/probe; do sleep 0.05; done`,
      );
      return `http://localhost:${port}${path}`;
    },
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
