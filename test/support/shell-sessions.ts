import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach } from 'vitest';
import { startDaemon } from './daemon.ts';

/** One daemon and the Computer `work` for a test file, and a fresh shell-only `session` for each test. */
export async function shellSessions(config = {}) {
  const daemon = await startDaemon({ config });
  afterAll(() => daemon.close());
  const computer = await daemon.conifer.computers.create({ name: 'work' });
  const fixture = {
    daemon,
    computer,
    session: undefined,
    /** The session as the CLI names it. */
    reference: '',
    /** Its working directory, on the host. */
    dir: '',
    exec: (command, options = {}) => fixture.session.shell.exec(command, options),
    output: async (command) => (await fixture.exec(command)).output,
    /** A route of the Computer, with `{s}` for the session's name. */
    path: (route) => `/computers/work${route.replace('{s}', fixture.session.info.name)}`,
    request: (method, route, options = {}) => daemon.request(method, fixture.path(route), options),
    /** The most that the daemon's memory grows while `work` runs, in MiB. */
    async growthDuring(work) {
      const resident = () =>
        Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${daemon.process.pid}/status`, 'utf8'))[1]) / 1024;
      const before = resident();
      let most = before;
      const sampling = setInterval(() => (most = Math.max(most, resident())), 20);
      await work().finally(() => clearInterval(sampling));
      return Math.max(most, resident()) - before;
    },
  };
  beforeEach(async () => {
    fixture.session = await computer.sessions.create({ browser: false });
    const { name } = fixture.session.info;
    fixture.reference = `work/${name}`;
    fixture.dir = join(daemon.home, 'computers', computer.info.id, 'sessions', name, 'work');
  });
  afterEach(() => fixture.session.destroy({ clean: true }).catch(() => {}));
  return fixture;
}
