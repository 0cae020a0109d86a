import type { Readable, Writable } from 'node:stream';
import type { Config } from '../../contract/config/index.ts';
import { SANDBOX_HOME } from '../account.ts';
import { SHELL_OOM_SCORE, scratchBytes, shellAllowance } from '../allowance.ts';
import { machineClosed } from '../failures.ts';
import { readTrees, suspend } from '../process-tree.ts';
import type { Machine, Owner, Program, ProgramSpec, Terminal, TerminalSpec } from '../runtime.ts';
import type { Cgroups } from './cgroups.ts';
import type { Filesystem } from './filesystem.ts';
import type { Holder } from './holder.ts';
import type { Network } from './network.ts';
import { Pty } from './pty.ts';
import { Sandbox, type SandboxSpec } from './sandbox.ts';
import { shellFilter } from './syscall-filter.ts';

export interface MachineParts {
  hostname: string;
  owner: Owner;
  config: Config;
  chromium: string | undefined;
  /** Whether bubblewrap is new enough (0.7) to cap a tmpfs. */
  capsTmpfs: boolean;
  cgroups: Cgroups | undefined;
  filesystem: Filesystem;
  holder: Holder;
  network: Network;
}

export class BubblewrapMachine implements Machine {
  readonly owner: Owner;
  readonly lost: Promise<Error>;
  private readonly sandboxes = new Set<Sandbox>();
  private readonly desktopCgroup?: string;
  private closed = false;
  private thaw?: () => void;

  constructor(private readonly parts: MachineParts) {
    this.owner = parts.owner;
    this.desktopCgroup = parts.cgroups?.create('desktop', parts.config.resources.desktop);
    this.lost = new Promise((resolve) => {
      void parts.holder.exited.then(() => {
        if (!this.closed) resolve(new Error("The process that holds the Computer's namespaces was killed."));
      });
    });
  }

  async spawn({ argv: [name, ...args], env, debuggingPipe }: ProgramSpec): Promise<Program> {
    const sandbox = this.start({
      layout: [...this.parts.filesystem.desktop(), '--chdir', SANDBOX_HOME],
      env,
      argv: [name === 'chromium' ? (this.parts.chromium ?? name) : name, ...args],
      stdio: debuggingPipe ? ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] : ['pipe', 'pipe', 'pipe'],
      cgroup: this.desktopCgroup,
    });
    const [input, output] = sandbox.child.stdio.slice(debuggingPipe ? 3 : 0) as [Writable, Readable];
    return { input, output, exited: sandbox.exited, kill: () => sandbox.kill() };
  }

  async openTerminal({ argv, env, cwd, mounts, cols, rows }: TerminalSpec): Promise<Terminal> {
    const { filesystem, cgroups, capsTmpfs, config } = this.parts;
    const allowance = shellAllowance(config);
    const layout = filesystem.shell(mounts, capsTmpfs ? scratchBytes(allowance) : undefined);
    // Set inside the sandbox's user namespace, the limit on processes counts only its own.
    const rlimits = cgroups ? '' : `ulimit -d ${allowance.memory_mb * 1024} -u ${allowance.processes} 2>&-;`;
    const pty = new Pty(cols, rows, this.owner);
    const cgroup = cgroups?.create('shell', allowance);
    const release = async () => {
      pty.finish();
      await cgroups?.remove(cgroup);
    };
    try {
      const sandbox = pty.handOver((terminal) =>
        this.start({
          layout: [...layout, '--unshare-ipc', '--chdir', cwd],
          env,
          argv: ['/bin/bash', '-pc', `${rlimits} exec setsid --ctty "$@" <&1`, 'terminal', ...argv],
          // Given a terminal as its input, the host's bash would take it for its own session.
          stdio: ['ignore', terminal, terminal],
          filter: shellFilter(),
          cgroup,
          oomScore: SHELL_OOM_SCORE,
        }),
      );
      const exited = sandbox.exited.then(release);
      return {
        output: pty.output,
        exited,
        write: (data) => pty.write(data),
        resize: (cols, rows) => pty.resize(cols, rows),
        kill: () => sandbox.kill().then(() => exited),
      };
    } catch (error) {
      await release();
      throw error;
    }
  }

  async pause(): Promise<void> {
    this.thaw ??= await suspend([...this.sandboxes].flatMap((sandbox) => sandbox.init()));
  }

  async resume(): Promise<void> {
    this.thaw?.();
    this.thaw = undefined;
  }

  async pids(): Promise<number[]> {
    const { holder, network } = this.parts;
    return this.closed
      ? []
      : readTrees([holder, network, ...this.sandboxes].flatMap((part) => part.rootPids()));
  }

  async close(): Promise<void> {
    this.closed = true;
    const { holder, network, cgroups } = this.parts;
    await Promise.all([network.close(), holder.close(), ...[...this.sandboxes].map(({ exited }) => exited)]);
    await cgroups?.remove(this.desktopCgroup);
  }

  private start(spec: Omit<SandboxSpec, 'owner'>): Sandbox {
    if (this.closed) throw machineClosed();
    const layout = [...spec.layout, '--hostname', this.parts.hostname];
    const sandbox = new Sandbox(this.parts.holder, { ...spec, layout, owner: this.owner });
    this.sandboxes.add(sandbox);
    void sandbox.exited.then(() => this.sandboxes.delete(sandbox));
    return sandbox;
  }
}
