import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { ConiferError } from '../../contract/errors.ts';
import { SANDBOX_HOME } from '../account.ts';
import { type HostProcess, startOnHost } from '../host-process.ts';
import { childrenOf, sendSignal, suspend, treeOf } from '../process-tree.ts';
import type { Machine, Owner, Program, ProgramSpec, Terminal, TerminalSpec } from '../runtime.ts';
import { type Filesystem, SANDBOX_PATH } from './filesystem.ts';
import type { Holder } from './holder.ts';
import { Pty } from './pty.ts';

export interface MachineParts {
  hostname: string;
  owner: Owner;
  chromium: string | undefined;
  filesystem: Filesystem;
  holder: Holder;
  slirp: HostProcess;
}

// bubblewrap's own init reports the program's end while its children still run. It waits for this one, and
// the kernel lets an init end only after all the rest.
const INIT = ['/bin/sh', '-c', 'exec 9>&2 2>/dev/null; (exec "$@" 2>&9 9>&-); exit', 'init'];

/** Below the daemon's child, nsenter, is bubblewrap, and below that the sandbox's init. */
function initOf({ child }: HostProcess): number[] {
  const running = child.pid && child.exitCode === null && child.signalCode === null;
  return running ? childrenOf(child.pid).flatMap(childrenOf) : [];
}

export class BubblewrapMachine implements Machine {
  readonly owner: Owner;
  readonly lost: Promise<Error>;
  private readonly sandboxes = new Set<HostProcess>();
  private closed = false;
  private thaw?: () => void;

  constructor(private readonly parts: MachineParts) {
    this.owner = parts.owner;
    this.lost = new Promise((resolve) => {
      void parts.holder.exited.then(() => {
        if (!this.closed) resolve(new Error("The process that holds the Computer's namespaces was killed."));
      });
    });
  }

  async spawn({ argv: [name, ...args], env, debuggingPipe }: ProgramSpec): Promise<Program> {
    const sandbox = this.startSandbox(
      [...this.parts.filesystem.desktop(), '--chdir', SANDBOX_HOME],
      env,
      [name === 'chromium' ? (this.parts.chromium ?? name) : name, ...args],
      debuggingPipe ? ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] : ['pipe', 'pipe', 'pipe'],
    );
    const [input, output] = sandbox.child.stdio.slice(debuggingPipe ? 3 : 0) as [Writable, Readable];
    return { input, output, exited: sandbox.exited, kill: () => this.kill(sandbox) };
  }

  async openTerminal({ argv, env, cwd, mounts, cols, rows }: TerminalSpec): Promise<Terminal> {
    const pty = new Pty(cols, rows, this.owner);
    const sandbox = pty.handOver((terminal) =>
      this.startSandbox(
        [...this.parts.filesystem.shell(mounts), '--unshare-ipc', '--chdir', cwd],
        env,
        ['/bin/sh', '-c', 'exec setsid --ctty "$@" <&1', 'terminal', ...argv],
        // Given a terminal as its input, the host's bash would take it for its own session.
        ['ignore', terminal, terminal],
      ),
    );
    const exited = sandbox.exited.then(() => pty.finish());
    return {
      output: pty.output,
      exited,
      write: (data) => pty.write(data),
      resize: (cols, rows) => pty.resize(cols, rows),
      kill: () => this.kill(sandbox).then(() => exited),
    };
  }

  async pause(): Promise<void> {
    this.thaw ??= suspend(() => [...this.sandboxes].flatMap(initOf));
  }

  async resume(): Promise<void> {
    this.thaw?.();
    this.thaw = undefined;
  }

  async pids(): Promise<number[]> {
    const roots = [this.parts.slirp, ...this.sandboxes].flatMap(({ child }) => child.pid ?? []);
    return [...this.parts.holder.pids(), ...roots.flatMap(treeOf)];
  }

  async close(): Promise<void> {
    this.closed = true;
    const { holder, slirp } = this.parts;
    slirp.child.kill('SIGKILL');
    await Promise.all([holder.close(), ...[slirp, ...this.sandboxes].map(({ exited }) => exited)]);
  }

  private startSandbox(
    layout: string[],
    env: Record<string, string> | undefined,
    argv: string[],
    stdio: ('pipe' | 'ignore' | number)[],
  ): HostProcess {
    if (this.closed) throw new ConiferError('computer-stopped', 'The Computer has stopped. Start it again.');
    const variables = { PATH: SANDBOX_PATH, HOME: SANDBOX_HOME, USER: 'conifer', LANG: 'C.UTF-8', ...env };
    const options = [
      // A user namespace below the holder's has no power over the network, which belongs to the holder's.
      ...['--unshare-user', '--uid', `${this.owner.uid}`, '--gid', `${this.owner.gid}`, '--cap-drop', 'ALL'],
      ...['--unshare-pid', '--as-pid-1', '--unshare-cgroup-try', '--die-with-parent', '--new-session'],
      ...['--unshare-uts', '--hostname', this.parts.hostname],
      ...layout,
      ...Object.entries(variables).flatMap((variable) => ['--setenv', ...variable]),
    ];
    // A NUL would end its value and begin an option of the caller's choosing.
    if (options.some((option) => option.includes('\0'))) {
      throw new ConiferError('invalid-field', 'A variable or path holds a NUL character. Remove it.');
    }
    // Options go by a pipe, since every user of the host can read a command line.
    const command = [...this.parts.holder.enter, 'bwrap', '--args', `${stdio.length}`, ...INIT, ...argv];
    const sandbox = startOnHost(command, [...stdio, 'pipe']);
    (sandbox.child.stdio.at(-1) as Writable).end(`${options.join('\0')}\0`);
    this.sandboxes.add(sandbox);
    void sandbox.exited.then(() => this.sandboxes.delete(sandbox));
    return sandbox;
  }

  private async kill(sandbox: HostProcess): Promise<void> {
    // A sandbox that is only starting has no init yet.
    while (this.sandboxes.has(sandbox)) {
      for (const init of initOf(sandbox)) sendSignal(init, 'SIGKILL');
      await Promise.race([sandbox.exited, delay(20)]);
    }
  }
}
