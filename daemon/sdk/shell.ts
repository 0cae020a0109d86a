import { ConiferError } from '../contract/errors.ts';
import type { ExecEvent, ExecResult, ShellStatus, TerminalExit, TerminalSize } from '../contract/shell.ts';
import type { CallOptions } from './endpoint.ts';
import { SessionPart } from './route-client.ts';
import type { Socket } from './transport.ts';

export interface ExecOptions extends CallOptions {
  /** A directory for this command alone. */
  cwd?: string;
  timeoutMs?: number;
}

export interface StreamOptions extends ExecOptions {
  /** Chunks as they come, not lines. */
  raw?: boolean;
  /** Of raw chunks. base64 keeps binary output whole. */
  encoding?: 'utf8' | 'base64';
}

export interface TerminalOptions extends Partial<TerminalSize> {
  /** With a name it runs on after `close`, and the same name attaches to it again, scrollback first. */
  name?: string;
  onData(bytes: Uint8Array): void;
}

/** A session's bash. It keeps its directory and exported variables, and runs one command at a time. */
export class Shell extends SessionPart {
  /**
   * Runs a command to its end. A status other than 0 is a result, not an error. Aborting interrupts it.
   * @example
   * await session.shell.exec('cd downloads');
   * const { exit_code, output } = await session.shell.exec('unzip -l *.zip', { timeoutMs: 10_000 });
   */
  exec(command: string, { cwd, timeoutMs, signal }: ExecOptions = {}): Promise<ExecResult> {
    return this.routes.call('shell.exec', { body: { command, cwd, timeout_ms: timeoutMs }, signal });
  }

  /**
   * Runs a command and yields all its output as it comes. Leaving the loop interrupts it.
   * @example
   * for await (const event of session.shell.stream('npm test'))
   *   if (event.type === 'stdout') console.log(event.text);
   */
  async *stream(
    command: string,
    { timeoutMs, signal, ...rest }: StreamOptions = {},
  ): AsyncGenerator<ExecEvent> {
    const body = { command, timeout_ms: timeoutMs, ...rest };
    let last: ExecEvent | undefined;
    for await (last of this.routes.events('shell.exec', { body, signal })) yield last;
    if (last?.type === 'execution_complete') return;
    throw new ConiferError('session-not-found', 'The session or the token ended before the command did.');
  }

  /**
   * Types into the running command.
   * @example
   * await session.shell.input('yes\n');
   */
  async input(text: string): Promise<void> {
    await this.routes.call('shell.input', { body: { text } });
  }

  /** Ends the running command, and resolves once it has. Background jobs go on. */
  async interrupt(): Promise<void> {
    await this.routes.call('shell.interrupt');
  }

  status(): Promise<ShellStatus> {
    return this.routes.call('shell.status');
  }

  /** Ends all the session's processes and starts a new shell. `reset` also forgets directory and exports. */
  async recreate(options: { reset?: boolean } = {}): Promise<void> {
    await this.routes.call('shell.recreate', { body: options });
  }

  /**
   * Opens an interactive bash beside the one that runs commands.
   * @example
   * const terminal = await session.shell.terminal({ cols: 120, rows: 40, onData: (bytes) => xterm.write(bytes) });
   * xterm.onData((keys) => terminal.write(keys));
   */
  async terminal({ cols, rows, name, onData }: TerminalOptions): Promise<Terminal> {
    return new Terminal(await this.routes.socket('shell.terminal', { query: { cols, rows, name } }), onData);
  }
}

export class Terminal {
  /** The shell's exit status, or `undefined` if the connection ended first. */
  readonly exited: Promise<number | undefined>;

  /** Whether it ended because another viewer attached. */
  detached = false;

  constructor(
    private readonly socket: Socket,
    onData: TerminalOptions['onData'],
  ) {
    let exit: TerminalExit | undefined;
    socket.addEventListener('message', ({ data }) => {
      if (typeof data === 'string') exit = JSON.parse(data);
      else onData(new Uint8Array(data as ArrayBuffer));
      this.detached = exit?.type === 'detached';
    });
    this.exited = new Promise((resolve) =>
      socket.addEventListener('close', () => resolve(exit?.type === 'exit' ? exit.exit_code : undefined)),
    );
  }

  write(keys: string | Uint8Array): void {
    this.socket.send(typeof keys === 'string' ? new TextEncoder().encode(keys) : keys);
  }

  resize({ cols, rows }: TerminalSize): void {
    this.socket.send(JSON.stringify({ type: 'resize', cols, rows }));
  }

  close(): void {
    this.socket.close();
  }
}
