import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, expect } from 'vitest';
import { startDaemon } from './daemon.ts';

/** A command that changes the shell's state, and one that prints `1 keep` while that state lasts. */
export const KEEP = 'mkdir -p keep && cd keep && export K=1';
export const KEPT = 'echo "$K ${PWD##*/}"';

export const shown = (run, text) => expect.poll(() => run.text).toContain(text);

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
    /** Starts a command, and gathers its raw output in `text` while it runs. */
    watch(command) {
      const run = { text: '', ended: undefined };
      run.ended = (async () => {
        for await (const event of fixture.session.shell.stream(command, { raw: true })) {
          if (event.type === 'stdout') run.text += event.text;
          if (event.type === 'execution_complete') return event;
        }
      })();
      return run;
    },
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
