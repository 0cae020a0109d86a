import { randomInt } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { WORKDIR } from '../contract/files.ts';
import { makeOwnedDir } from '../runtime/owned-dir.ts';
import type { Machine, Mount, Terminal } from '../runtime/runtime.ts';
import { type Mark, type Report, ReportReader, TerminalReader } from './framing.ts';
import { RUNTIME_DIR } from './runtime-files.ts';

const START_MS = 60_000;
/** Output from outside any command is discarded, at this rate at most. */
const UNCLAIMED = { bytes: 65_536, everyMs: 50 };

export interface SandboxSpec {
  machine: Machine;
  mounts: Mount[];
  env: Record<string, string>;
  /** A new directory for the pipes. The sandbox can write it. */
  pipesDir: string;
}

interface SandboxEvents {
  /** What was written between a command's two marks. */
  output: [Buffer];
  mark: [Mark];
  report: [Report];
  closed: [];
}

/** A session's sandbox, running scripts/supervisor.bash, and the channels to it. */
export class Sandbox extends EventEmitter<SandboxEvents> {
  closed = false;
  private requests?: Socket;
  private orders?: Socket;
  private reports?: Socket;
  private claimed = false;
  private unclaimedBytes = 0;
  private throttle?: NodeJS.Timeout;

  private constructor(
    private readonly terminal: Terminal,
    /** Tells marks and reports from a command's own output. It is all digits, which no terminal mode alters. */
    readonly key: string,
  ) {
    super();
    const reader = new TerminalReader(
      key,
      (bytes) => (this.claimed ? this.emit('output', bytes) : this.discard(bytes)),
      (mark) => {
        if (mark !== 'S') this.claimed = mark === 'B';
        this.emit('mark', mark);
      },
    );
    terminal.output.on('data', (chunk) => reader.feed(chunk));
    terminal.output.on('error', () => {});
    terminal.output.on('close', () => this.dispose());
  }

  static async start({ machine, mounts, env, pipesDir }: SandboxSpec, signal: AbortSignal): Promise<Sandbox> {
    await makeOwnedDir(pipesDir, machine.owner);
    const key = String(randomInt(2 ** 47, 2 ** 48 - 1));
    const terminal = await machine.openTerminal({
      argv: ['bash', '-m', `${RUNTIME_DIR}/supervisor.bash`, key],
      env,
      cwd: WORKDIR,
      mounts: [...mounts, { source: pipesDir, target: '/run/conifer-pipes' }],
      cols: 200,
      rows: 50,
    });
    const sandbox = new Sandbox(terminal, key);
    const kill = () => void sandbox.kill();
    const deadline = setTimeout(kill, START_MS);
    signal.addEventListener('abort', kill);
    try {
      signal.throwIfAborted();
      await sandbox.ready();
      sandbox.connect(pipesDir);
      return sandbox;
    } catch (error) {
      await sandbox.kill();
      throw error;
    } finally {
      clearTimeout(deadline);
      signal.removeEventListener('abort', kill);
    }
  }

  /** Gives the shell a line to run. */
  request(line: string): void {
    this.requests?.write(`${line}\n`);
  }

  order(order: 'interrupt' | 'kill' | 'replace' | 'sweep' | 'terminal', subject: string | number = ''): void {
    this.orders?.write(`${order} ${subject}\n`);
  }

  type(text: string): void {
    this.terminal.write(text);
  }

  /** Holds programs back once the terminal's buffer is full. */
  pause(): void {
    this.terminal.output.pause();
  }

  resume(): void {
    this.terminal.output.resume();
  }

  async kill(): Promise<void> {
    await this.terminal.kill();
    this.dispose();
  }

  private ready(): Promise<void> {
    let said = '';
    const listen = (chunk: Buffer) => {
      said = (said + chunk).slice(-500);
    };
    this.terminal.output.on('data', listen);
    return new Promise<void>((resolve, reject) => {
      this.once('mark', () => resolve());
      this.once('closed', () => reject(new Error(said.trim() || 'its sandbox ended at once')));
    }).finally(() => this.terminal.output.off('data', listen));
  }

  private connect(dir: string): void {
    this.requests = openPipe(join(dir, 'requests'), 'writable');
    this.orders = openPipe(join(dir, 'orders'), 'writable');
    this.reports = openPipe(join(dir, 'reports'), 'readable');
    const reader = new ReportReader(this.key, (report) => this.emit('report', report));
    this.reports.on('data', (chunk) => reader.feed(chunk));
  }

  private discard(bytes: Buffer): void {
    this.unclaimedBytes += bytes.length;
    if (this.unclaimedBytes < UNCLAIMED.bytes) return;
    this.unclaimedBytes = 0;
    this.pause();
    clearTimeout(this.throttle);
    this.throttle = setTimeout(() => this.resume(), UNCLAIMED.everyMs);
  }

  private dispose(): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.throttle);
    for (const stream of [this.requests, this.orders, this.reports, this.terminal.output]) stream?.destroy();
    this.emit('closed');
  }
}

/** The sandbox made this file, so check that it is a pipe. Opened read-write, a pipe never blocks or reaches EOF. */
function openPipe(path: string, use: 'readable' | 'writable'): Socket {
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  if (!fstatSync(fd).isFIFO()) {
    closeSync(fd);
    throw new Error('its pipes were replaced');
  }
  return new Socket({ fd, readable: use === 'readable', writable: use === 'writable' }).on('error', () => {});
}
