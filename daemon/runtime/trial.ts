import { randomUUID } from 'node:crypto';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Finding } from '../contract/doctor.ts';
import { messageOf } from '../contract/errors.ts';
import { makeOwnedDir } from './owned-dir.ts';
import type { Machine, ProgramSpec, Runtime } from './runtime.ts';

const TIMEOUT_MS = 180_000;

/** Asks of the kernel what Chromium's own sandbox does. */
export const MAKE_NAMESPACES: ProgramSpec['argv'] = ['unshare', '--user', '--net', '--pid', '--fork', 'true'];

async function run(machine: Machine, argv: ProgramSpec['argv'], failure: string): Promise<string> {
  const program = await machine.spawn({ argv });
  const [output, { code, stderr }] = await Promise.all([text(program.output), program.exited]);
  if (code !== 0) throw new Error(`${failure}: ${stderr}`);
  return output.trim();
}

async function exercise(machine: Machine, work: string): Promise<string> {
  const terminal = await machine.openTerminal({
    argv: ['bash', '-c', 'touch trial && echo written'],
    env: {},
    cwd: '/work',
    mounts: [{ source: work, target: '/work' }],
    cols: 80,
    rows: 24,
  });
  const said = (await text(terminal.output)).trim();
  if (said !== 'written') throw new Error(`A shell does not work: ${said}`);
  await run(machine, MAKE_NAMESPACES, "Chromium's own sandbox could not make its namespaces");
  return run(machine, ['chromium', '--version'], 'Chromium does not run');
}

/** Starts a real machine, runs a shell and Chromium in it, and removes it. */
export async function tryMachine(runtime: Runtime, remedy: string): Promise<Finding> {
  const parent = await mkdtemp(join(tmpdir(), 'conifer-trial-'));
  const dir = join(parent, 'computer');
  try {
    await makeOwnedDir(join(dir, 'work'), runtime.owner);
    await chmod(dir, 0o755);
    const machine = await runtime.start(
      { id: randomUUID(), hostname: 'trial', dir, mounts: [], network: { access: 'open', host_ports: [] } },
      AbortSignal.timeout(TIMEOUT_MS),
    );
    const version = await exercise(machine, join(dir, 'work')).finally(() => machine.close());
    return { check: 'trial', status: 'ok', detail: `a sandbox ran a shell and ${version}` };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return { check: 'trial', status: 'fail', detail: messageOf(cause), remedy };
  } finally {
    await rm(parent, { recursive: true, force: true });
  }
}
