import { afterAll, afterEach } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';
import { launchOwnBrowser } from '../support/viewer.ts';
import { openConsole } from './person.ts';

/** For one file: a site, a daemon with the Computer "work", and a person's browser. Sessions end with each test. */
export async function startSetting(pagesOrSite, config = {}) {
  const site = pagesOrSite.port ? pagesOrSite : await startSite(pagesOrSite);
  const [daemon, browser] = await Promise.all([
    startDaemon({ config: { network: { host_ports: [site.port] }, ...config } }),
    launchOwnBrowser(),
  ]);
  const computer = await daemon.conifer.computers.create({ name: 'work' });
  afterEach(async () => {
    for (const { name } of await computer.sessions.list()) {
      // A run's own session ends by itself, perhaps since it was listed.
      await computer
        .session(name)
        .destroy({ clean: true })
        .catch((error) => {
          if (error.slug !== 'session-not-found') throw error;
        });
    }
  });
  afterAll(async () => {
    await browser.close();
    await daemon.close();
    site.close();
  });
  const consoleAt = (session) => openConsole(browser, daemon, `work/sessions/${session.name}`);
  return { site, daemon, browser, computer, consoleAt };
}
