import { randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import { chown, open } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { ConiferError } from '../contract/errors.ts';
import type { TerminalSize } from '../contract/shell.ts';
import { type Report, ReportReader } from './framing.ts';
import type { RuntimeFiles } from './runtime-files.ts';
import type { Sandbox } from './sandbox.ts';
import { type SharedState, StateCopy } from './shared-state.ts';

const START_MS = 15_000;
const HUNG_UP = 129;

/**
 * A person's bash, through scripts/terminal.py. It shares the sandbox and the state with exec's shell
 * but has a PTY of its own, so keys never answer a program's command and neither sees the other's output.
 */
export class InteractiveTerminal {
  /** The exit status, once the screen has been read to its end. */
  readonly exited: Promise<number>;
  private status = HUNG_UP;
  private copy?: StateCopy;

  private constructor(
    private readonly connection: Socket,
    private readonly link: Socket,
    key: string,
    private readonly state: SharedState,
  ) {
    const reader = new ReportReader(key, (report) => this.handle(report));
    link.on('data', (chunk) => reader.feed(chunk));
    const closed = (socket: Socket) => new Promise((resolve) => socket.once('close', resolve));
    this.exited = Promise.all([closed(connection), closed(link)]).then(() => this.status);
    // Background jobs inherit the link, and may hold it open for ever.
    connection.once('close', () => link.end(() => setImmediate(() => link.destroy())));
  }

  static async open(
    sandbox: Sandbox,
    runtimeFiles: RuntimeFiles,
    state: SharedState,
    size: TerminalSize,
  ): Promise<InteractiveTerminal> {
    const name = randomUUID();
    // A socket's path holds 108 bytes, and a home can be deep.
    const dir = await open(runtimeFiles.dir);
    const path = `/proc/self/fd/${dir.fd}/${name}`;
    const server = createServer();
    const sockets: Socket[] = [];
    try {
      await once(server.listen(path), 'listening');
      await chown(path, runtimeFiles.owner.uid, runtimeFiles.owner.gid);
      server.maxConnections = 2;
      sandbox.order('terminal', name);
      for await (const [socket] of on(server, 'connection', { signal: AbortSignal.timeout(START_MS) }))
        if (sockets.push(socket.on('error', () => {})) === 2) break;
      const terminal = new InteractiveTerminal(...(sockets as [Socket, Socket]), sandbox.key, state);
      terminal.resize(size);
      return terminal;
    } catch (cause) {
      for (const socket of sockets) socket.destroy();
      const message =
        'The terminal did not start. It needs python3 in the sandbox; if that is there, recreate the terminal.';
      throw new ConiferError('terminal-lost', message, {}, { cause });
    } finally {
      server.close();
      await dir.close();
    }
  }

  /** Pausing it holds the terminal's programs back. */
  get screen(): Readable {
    return this.connection;
  }

  /** Calls `taken` once the sandbox has the keys. */
  type(keys: Buffer, taken: () => void): void {
    this.connection.write(`${JSON.stringify({ keys: keys.toString('base64') })}\n`, taken);
  }

  resize({ cols, rows }: TerminalSize, taken?: () => void): void {
    this.connection.write(`${JSON.stringify({ cols, rows })}\n`, taken);
  }

  close(): void {
    this.connection.destroy();
    this.link.destroy();
  }

  private handle(report: Report): void {
    if (report.kind === 'exit') {
      this.status = report.number;
      return;
    }
    this.copy ??= new StateCopy(this.state, report);
    this.copy.record(report);
    if (report.kind === 'prompt' && !this.link.writableNeedDrain) this.link.write(`${this.copy.catchUp()}\n`);
  }
}
