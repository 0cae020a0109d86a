import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Logger } from 'pino';
import { type LimitsConfig, MIB } from '../contract/config/limits.ts';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import { WORKDIR } from '../contract/files.ts';
import type { ExecOutcome, ExecResult, ShellStatus, TerminalSize } from '../contract/shell.ts';
import type { Machine, Mount } from '../runtime/runtime.ts';
import type { Command } from './command.ts';
import { CommandQueue } from './command-queue.ts';
import { ExecShell } from './exec-shell.ts';
import { NamedTerminal } from './named-terminal.ts';
import { headAndTail } from './output.ts';
import { RUNTIME_DIR, RuntimeFiles } from './runtime-files.ts';
import { Sandbox } from './sandbox.ts';
import { SharedState } from './shared-state.ts';
import { InteractiveTerminal } from './terminal.ts';

/** What timeout(1) and bash report. */
const STOPPED_STATUS = { timeout: 124, interrupt: 130 };
const MOST_NAMED_TERMINALS = 16;
const MAX_INPUT = 16 * MIB;
const ENV = {
  HOME: WORKDIR,
  SHELL: '/bin/bash',
  SESSION_SECRETS: `${RUNTIME_DIR}/secrets`,
  // A program reads this output: no colours, and no pager to wait at.
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
};

export interface ShellOptions {
  machine: Machine;
  workdir: string;
  skillsDir: string;
  mounts?: Mount[];
  /** Made when first needed. The sandbox writes below it, so remove it with `removeTree`. */
  runDir: string;
  env: Record<string, string>;
  limits: LimitsConfig;
  log: Logger;
  /** Its directory or exports may be about to change. */
  onChange?(): void;
}

/** What a shell keeps from one command to the next. */
export interface SavedShell {
  directory: string;
  variables: [name: string, declaration: string][];
}

export interface ExecOptions {
  command: string;
  cwd?: string;
  /** Applies to the wait for earlier commands, and then again to this one. */
  timeoutMs?: number;
  /** Interrupts the command, which then ends with status 130. Before it has begun, this rejects instead. */
  signal?: AbortSignal;
}

export interface Execution {
  /** Read it or destroy it: the command waits for its reader. */
  output: Readable;
  outcome: Promise<ExecOutcome>;
}

/** A session's shell. Its sandbox starts with the first use, and again whenever it has died. */
export class Shell {
  private readonly runtimeFiles: RuntimeFiles;
  private readonly queue = new CommandQueue();
  private readonly closing = new AbortController();
  private state: SharedState;
  private shell?: Promise<ExecShell>;
  private readonly terminals = new Map<string, Promise<NamedTerminal>>();
  private sandboxes = 0;
  private running?: Promise<Command>;
  private restarted = false;

  constructor(private readonly options: ShellOptions) {
    this.state = new SharedState(options.onChange);
    this.runtimeFiles = new RuntimeFiles(join(options.runDir, 'given'), options.machine.owner);
  }

  get status(): ShellStatus {
    return { state: this.queue.busy ? 'running' : 'idle', queued: this.queue.waiting, cwd: this.state.cwd };
  }

  save(): SavedShell {
    return { directory: this.state.directory, variables: [...this.state.variables] };
  }

  /** Before its first use. */
  restore({ directory, variables }: SavedShell): void {
    this.state.directory = directory;
    for (const [name, declaration] of variables) this.state.set(name, declaration);
  }

  /** Runs a command to its end. Past `maxBytes`, the output keeps its head and its tail. */
  async exec(options: ExecOptions & { maxBytes?: number }): Promise<ExecResult> {
    const { output, outcome } = await this.start(options);
    const limit = options.maxBytes ?? this.options.limits.command_output_mb * MIB;
    const [{ text, dropped }, ending] = await Promise.all([headAndTail(output, limit), outcome]);
    return { ...ending, output: text, dropped_bytes: ending.dropped_bytes + dropped };
  }

  /** Resolves once the command has begun, after those before it. */
  async start(options: ExecOptions): Promise<Execution> {
    await this.queue.enter(options.timeoutMs, options.signal);
    const leave = () => {
      this.running = undefined;
      this.queue.leave();
    };
    try {
      this.running = this.begin(options);
      const command = await this.running;
      return { output: command.output, outcome: this.outcomeOf(command).finally(leave) };
    } catch (error) {
      leave();
      throw error;
    }
  }

  /** Types into the running command's terminal. */
  async input(text: string): Promise<void> {
    const command = await this.current();
    if (command.typed + text.length > MAX_INPUT)
      throw new ConiferError(
        'body-too-large',
        'One command takes at most 16 MiB of input. Upload a file instead.',
      );
    command.type(text);
  }

  /** Resolves once the running command has ended. */
  async interrupt(): Promise<void> {
    const command = await this.current();
    command.stop('interrupt');
    await command.ended;
  }

  async openTerminal(size: TerminalSize): Promise<InteractiveTerminal> {
    return InteractiveTerminal.open((await this.open()).sandbox, this.runtimeFiles, this.state, size);
  }

  /** The terminal of that name, which is opened if there is none. It lasts until its shell exits. */
  namedTerminal(name: string, size: TerminalSize): Promise<NamedTerminal> {
    const known = this.terminals.get(name);
    if (known) return known;
    if (this.terminals.size >= MOST_NAMED_TERMINALS)
      throw new ConiferError(
        'session-limit',
        `A session has at most ${MOST_NAMED_TERMINALS} named terminals. Exit one.`,
      );
    const opening = this.openTerminal(size).then((terminal) => new NamedTerminal(terminal));
    const forget = () => this.terminals.delete(name);
    opening.then(({ terminal }) => terminal.exited).then(forget, forget);
    this.terminals.set(name, opening);
    return opening;
  }

  /** Ends every process of the session and starts a new shell. `reset` also forgets directory and exports. */
  async recreate({ reset = false } = {}): Promise<void> {
    await this.kill();
    if (reset) this.state = new SharedState(this.options.onChange);
    this.options.onChange?.();
    await this.open();
  }

  /** Replaces what `$SESSION_SECRETS` holds. */
  async setSecrets(secrets: Record<string, string> | ReadonlyMap<string, string>): Promise<void> {
    this.closing.signal.throwIfAborted();
    await this.runtimeFiles.setSecrets(secrets instanceof Map ? Object.fromEntries(secrets) : secrets);
  }

  /** Resolves once every process of the session is gone. */
  async close(): Promise<void> {
    this.closing.abort(new ConiferError('session-not-found', 'The session has ended. Create a new one.'));
    await this.kill();
  }

  private async begin({ command: source, cwd, timeoutMs, signal }: ExecOptions): Promise<Command> {
    // A shell may have died unnoticed; then its sandbox may be unable to start another.
    for (let attempt = 0; attempt < 3; attempt++) {
      const shell = await this.open();
      signal?.throwIfAborted();
      const command = await shell.run(source, cwd);
      if (!command) {
        await shell.sandbox.kill();
        continue;
      }
      const interrupt = () => command.stop('interrupt');
      const timer = timeoutMs ? setTimeout(() => command.stop('timeout'), timeoutMs) : undefined;
      signal?.addEventListener('abort', interrupt);
      if (signal?.aborted) interrupt();
      void command.ended.then(() => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', interrupt);
      });
      const begun = await command.begun;
      if (begun === 'running') return command;
      await command.ended;
      if (begun === 'no-directory')
        throw new ConiferError(
          'invalid-field',
          `cwd: the shell cannot enter ${JSON.stringify(cwd)}. Make it first.`,
        );
    }
    throw lost('it ends as soon as it starts');
  }

  private async outcomeOf(command: Command): Promise<ExecOutcome> {
    const status = await command.ended;
    const restarted = this.restarted;
    this.restarted = false;
    return {
      exit_code: command.stopped ? STOPPED_STATUS[command.stopped] : status,
      cwd: this.state.cwd,
      timed_out: command.stopped === 'timeout',
      dropped_bytes: command.dropped,
      shell_restarted: restarted,
    };
  }

  private async current(): Promise<Command> {
    const command = await this.running?.catch(() => undefined);
    if (command) return command;
    throw new ConiferError(
      'no-running-command',
      'No command is running in this session. Start one with exec.',
    );
  }

  private async open(): Promise<ExecShell> {
    this.closing.signal.throwIfAborted();
    this.shell ??= this.launch().catch((error) => {
      this.shell = undefined;
      this.closing.signal.throwIfAborted();
      if (error instanceof ConiferError) throw error;
      this.options.log.warn({ err: error }, 'a shell did not start');
      if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw lost(messageOf(error));
      throw new ConiferError(
        'storage-exhausted',
        "The host's disk is too full to start a shell. Delete some files.",
      );
    });
    return this.shell;
  }

  private async launch(): Promise<ExecShell> {
    const { machine, workdir, skillsDir, runDir, env, log } = this.options;
    await this.runtimeFiles.install();
    const mounts = [
      { source: workdir, target: WORKDIR },
      ...(this.options.mounts ?? []),
      { source: skillsDir, target: '/skills', readOnly: true },
      { source: this.runtimeFiles.dir, target: RUNTIME_DIR, readOnly: true },
    ];
    const pipesDir = join(runDir, `pipes-${++this.sandboxes}`);
    const sandbox = await Sandbox.start(
      { machine, mounts, env: { ...ENV, ...env }, pipesDir },
      this.closing.signal,
    );
    sandbox.once('closed', () => {
      this.shell = undefined;
      // Its terminal can close while processes live on.
      void sandbox.kill();
    });
    return new ExecShell(sandbox, this.state, () => {
      this.restarted = true;
      if (!this.closing.signal.aborted) log.info('a shell ended; the next command starts another');
    });
  }

  private async kill(): Promise<void> {
    await (await this.shell?.catch(() => undefined))?.sandbox.kill();
  }
}

function lost(reason: string): ConiferError {
  return new ConiferError(
    'terminal-lost',
    `The shell cannot start: ${reason}. Recreate the terminal, or run conifer doctor.`,
  );
}
