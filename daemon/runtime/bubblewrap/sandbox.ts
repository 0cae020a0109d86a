import type { ChildProcess } from 'node:child_process';
import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { ConiferError } from '../../contract/errors.ts';
import { SANDBOX_ENV } from '../account.ts';
import { childrenOf, sendSignal } from '../process-tree.ts';
import type { Exit, Owner } from '../runtime.ts';
import { SANDBOX_PATH } from './filesystem.ts';
import type { Holder } from './holder.ts';
import { type Placement, type Stdio, startOnHost } from './host-process.ts';

export interface SandboxSpec extends Placement {
  owner: Owner;
  /** bubblewrap's options for what it sees. */
  layout: string[];
  env?: Record<string, string>;
  argv: string[];
  stdio: Stdio;
  /** A compiled seccomp program. */
  filter?: Buffer;
}

// bubblewrap's own init reports the program's end while its children still run. It waits for this one, and
// the kernel lets an init end only after all the rest. The redirections keep the shell's "Killed" to itself.
const INIT = ['/bin/sh', '-c', 'exec 9>&2 2>/dev/null; (exec "$@" 2>&9 9>&-); exit', 'init'];

/** One program with its children, in namespaces of their own within the holder's. */
export class Sandbox {
  readonly child: ChildProcess;
  readonly exited: Promise<Exit>;

  constructor(holder: Holder, { owner, layout, env, argv, stdio, filter, ...placement }: SandboxSpec) {
    const variables = { PATH: SANDBOX_PATH, ...SANDBOX_ENV, ...env };
    const options = [
      // A user namespace below the holder's has no power over the network, which belongs to the holder's.
      ...['--unshare-user', '--uid', `${owner.uid}`, '--gid', `${owner.gid}`, '--cap-drop', 'ALL'],
      ...['--unshare-pid', '--as-pid-1', '--unshare-uts', '--unshare-cgroup-try'],
      ...['--die-with-parent', '--new-session'],
      ...(filter ? ['--seccomp', `${stdio.length + 1}`] : []),
      ...layout,
      ...Object.entries(variables).flatMap((variable) => ['--setenv', ...variable]),
    ];
    // A NUL would end its value and begin an option of the caller's choosing.
    if (options.some((option) => option.includes('\0'))) {
      throw new ConiferError('invalid-field', 'A variable or path holds a NUL character. Remove it.');
    }
    // Options go by a pipe, since every user of the host can read a command line.
    const command = [...holder.enter, 'bwrap', '--args', `${stdio.length}`, ...INIT, ...argv];
    const inputs = [`${options.join('\0')}\0`, ...(filter ? [filter] : [])];
    const descriptors = [...stdio, ...inputs.map(() => 'pipe' as const)];
    ({ child: this.child, exited: this.exited } = startOnHost(command, descriptors, placement));
    for (const [index, input] of inputs.entries())
      (this.child.stdio[stdio.length + index] as Writable).end(input);
  }

  /** Below the daemon's child, nsenter, is bubblewrap, and below that the init, once it has started. */
  init(): number[] {
    return this.running().flatMap(childrenOf).flatMap(childrenOf);
  }

  rootPids(): number[] {
    return this.running();
  }

  async kill(): Promise<void> {
    while (this.running().length) {
      for (const init of this.init()) sendSignal(init, 'SIGKILL');
      await Promise.race([this.exited, delay(20)]);
    }
    await this.exited;
  }

  private running(): number[] {
    const { pid, exitCode, signalCode } = this.child;
    return pid && exitCode === null && signalCode === null ? [pid] : [];
  }
}
