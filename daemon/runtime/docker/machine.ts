import type Docker from 'dockerode';
import type { Logger } from 'pino';
import { machineClosed, startFailure } from '../failures.ts';
import { keepFirewall } from '../firewall.ts';
import { untilReady } from '../output.ts';
import { readTrees, suspend } from '../process-tree.ts';
import type {
  Exit,
  Machine,
  MachineSpec,
  Owner,
  Program,
  ProgramSpec,
  Terminal,
  TerminalSpec,
} from '../runtime.ts';
import type { DesktopProfile } from './apparmor.ts';
import { type Attached, demultiplex, remove, startAttached } from './container.ts';
import type { ContainerSpec } from './container-spec.ts';
import { type Engine, explain } from './engine.ts';
import { relayHostPorts } from './host-ports.ts';
import { applyRules, uplinkOf } from './network.ts';
import { DesktopProgram } from './program.ts';
import { ContainerTerminal } from './terminal.ts';

export interface MachineParts {
  engine: Engine;
  containers: ContainerSpec;
  profile: DesktopProfile | undefined;
  owner: Owner;
  log: Logger;
}

/** A desktop container, and a container on its network for each shell. */
export class DockerMachine implements Machine {
  readonly owner: Owner;
  readonly lost: Promise<Error>;
  private readonly programs = new Set<DesktopProgram>();
  private readonly terminals = new Set<ContainerTerminal>();
  private readonly starting = new Set<Promise<unknown>>();
  private readonly disposers: (() => Promise<void>)[] = [];
  private closing?: Promise<void>;
  private thaw?: () => unknown;

  private constructor(
    private readonly parts: MachineParts,
    private readonly desktop: Attached,
    exited: Promise<Exit>,
  ) {
    this.owner = parts.owner;
    this.lost = new Promise((resolve) => {
      void exited.then(({ stderr }) => {
        if (!this.closing)
          resolve(new Error(stderr || "The desktop's container, or the engine itself, ended."));
      });
    });
  }

  static async start(parts: MachineParts, spec: MachineSpec, signal: AbortSignal): Promise<DockerMachine> {
    const { engine, containers, log } = parts;
    await containers.prepare();
    const desktop = await startAttached(engine, containers.desktop(parts.profile));
    const { output, stderr, done } = demultiplex(engine, desktop.stream);
    const exited = done.then(() => ({ code: null, stderr: stderr() }));
    const machine = new DockerMachine(parts, desktop, exited);
    try {
      const uplink = uplinkOf(await untilReady(output, exited, signal));
      const apply = (rules: string) => applyRules(engine, containers.firewall(desktop.container.id, rules));
      machine.disposers.push(await relayHostPorts(containers.relayDir, spec.network));
      machine.disposers.push(await keepFirewall(spec.network, uplink, apply, log));
      return machine;
    } catch (error) {
      await machine.close();
      throw error;
    }
  }

  spawn(spec: ProgramSpec): Promise<Program> {
    return this.add(this.programs, () =>
      DesktopProgram.start(this.parts.engine, this.desktop.container, spec),
    );
  }

  openTerminal(spec: TerminalSpec): Promise<Terminal> {
    const { engine, containers, log } = this.parts;
    return this.add(this.terminals, async () => {
      const attached = await startAttached(engine, containers.shell(this.desktop.container.id, spec));
      return new ContainerTerminal(attached, log);
    });
  }

  async pause(): Promise<void> {
    if (this.thaw) return;
    await Promise.allSettled(this.starting);
    if (this.parts.engine.dialect.hasCgroups) {
      // A shell may end at any moment; the desktop must not.
      const each = async (act: (container: Docker.Container) => Promise<unknown>) => {
        await act(this.desktop.container);
        await Promise.allSettled(this.shells().map(act));
      };
      await each((container) => container.pause());
      this.thaw = () => each((container) => container.unpause());
    } else {
      this.thaw = await suspend(await this.roots());
    }
  }

  async resume(): Promise<void> {
    await this.thaw?.();
    this.thaw = undefined;
  }

  async pids(): Promise<number[]> {
    return readTrees(await this.roots());
  }

  close(): Promise<void> {
    this.closing ??= this.dispose();
    return this.closing;
  }

  private async dispose(): Promise<void> {
    await Promise.allSettled([
      ...this.starting,
      this.resume(),
      ...this.disposers.map((dispose) => dispose()),
    ]);
    // Podman keeps a container for as long as another uses its network.
    await Promise.all([...this.terminals].map((terminal) => terminal.kill()));
    await remove(this.desktop.container).catch((err) =>
      this.parts.log.error({ err }, "the desktop's container was not removed; the next start removes it"),
    );
    for (const stream of [this.desktop.stream, ...[...this.programs].map(({ input }) => input)])
      stream.destroy();
    await Promise.all([...this.programs].map(({ exited }) => exited));
  }

  private shells(): Docker.Container[] {
    return [...this.terminals].map(({ attached }) => attached.container);
  }

  /** The host's ids of the processes that the engine started, less those that have just ended. */
  private async roots(): Promise<number[]> {
    const all = [this.desktop.container, ...this.shells()];
    const inits = all.map(async (container) => [(await container.inspect()).State.Pid]);
    const answers = await Promise.allSettled([
      ...inits,
      ...[...this.programs].map((program) => program.roots()),
    ]);
    return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : [])).filter(Boolean);
  }

  private async add<T extends { exited: Promise<unknown> }>(
    members: Set<T>,
    start: () => Promise<T>,
  ): Promise<T> {
    if (this.closing) throw machineClosed();
    const started = start().then((member) => {
      members.add(member);
      void member.exited.then(() => members.delete(member));
      return member;
    });
    this.starting.add(started);
    try {
      return await started;
    } catch (error) {
      throw startFailure(explain(error, this.parts.engine.socket));
    } finally {
      this.starting.delete(started);
    }
  }
}
