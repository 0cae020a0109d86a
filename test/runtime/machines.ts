import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { Config } from '../../daemon/contract/config/index.ts';
import { createRuntime } from '../../daemon/runtime/index.ts';
import { makeOwnedDir } from '../../daemon/runtime/owned-dir.ts';
import { RUNTIME } from '../support/daemon.ts';

/** The runtime under test, on a home of its own, with no daemon above it. */
export async function openRuntime(config = {}) {
  // Too deep for a unix socket's path.
  const home = mkdtempSync(join(tmpdir(), `conifer-test-${'deep'.repeat(25)}`));
  const installationId = randomUUID();
  const runtime = await createRuntime({
    home,
    installationId,
    config: Config.parse({ runtime: RUNTIME, ...config }),
    log: pino({ enabled: false }),
  });
  const machines = [];

  /** A machine with `/shared` on its desktop and `/work` in its terminals. */
  async function start(network = {}) {
    const id = randomUUID();
    const dir = join(home, id);
    const [shared, work] = [join(dir, 'shared'), join(dir, 'work')];
    await Promise.all([shared, work].map((path) => makeOwnedDir(path, runtime.owner)));
    const faults = [];
    const machine = await runtime.start(
      {
        id,
        dir,
        hostname: 'conifer',
        mounts: [
          { source: shared, target: '/shared' },
          { source: shared, target: '/tmp/.X11-unix' },
          { source: shared, target: '/etc/chromium/policies/read-only', readOnly: true },
        ],
        network: { access: 'open', host_ports: [], ...network },
        onFault: (fault) => faults.push(fault.message),
      },
      new AbortController().signal,
    );
    machines.push(machine);

    const open = (script, env = {}) =>
      machine.openTerminal({
        argv: ['bash', '-c', script],
        env,
        cwd: '/work',
        mounts: [{ source: work, target: '/work' }],
        cols: 100,
        rows: 30,
      });
    /** A terminal whose `text()` is all that it has shown. */
    async function watch(script, env = {}) {
      const terminal = await open(script, env);
      let shown = '';
      terminal.output.setEncoding('utf8').on('data', (text) => (shown += text));
      const ended = new Promise((resolve) => terminal.output.once('end', resolve));
      return Object.assign(terminal, { ended, text: () => shown.replaceAll('\r\n', '\n') });
    }
    async function run(script, env = {}) {
      const terminal = await watch(script, env);
      await Promise.all([terminal.ended, terminal.exited]);
      return terminal.text().trim();
    }
    return Object.assign(machine, { id, shared, work, faults, open, watch, run });
  }

  async function close() {
    await Promise.all(machines.map((machine) => machine.close()));
    await rm(home, { recursive: true });
  }
  return { runtime, installationId, start, close };
}
