import { closeSync, fchownSync, readSync, writeSync } from 'node:fs';
import { Readable } from 'node:stream';
import { ReadStream } from 'node:tty';
import nodePty from 'node-pty';
import { hasCode } from '../../contract/errors.ts';
import type { Owner } from '../runtime.ts';

// node-pty's `spawn` would make the terminal control a process outside the sandbox, and costs a thread each.
// Its `native` binding is not a public interface, so package.json pins the version.
const { native } = nodePty as unknown as {
  native: {
    open(cols: number, rows: number): { master: number; slave: number };
    resize(master: number, cols: number, rows: number): void;
  };
};

const RETRY_MS = 5;

/** A pseudo-terminal. It closes itself once the program's side is closed and all output is read. */
export class Pty {
  readonly output = new Readable({ read: () => this.reader.resume(), destroy: (_, done) => this.drop(done) });
  private readonly master: number;
  private readonly slave: number;
  private readonly reader: ReadStream;
  private readonly unwritten: Buffer[] = [];
  private retry?: NodeJS.Timeout;

  constructor(cols: number, rows: number, owner: Owner) {
    ({ master: this.master, slave: this.slave } = native.open(cols, rows));
    // Programs reopen their terminal by name, as `/dev/stderr`.
    fchownSync(this.slave, owner.uid, -1);
    this.reader = new ReadStream(this.master);
    this.reader.on('data', (chunk) => this.output.push(chunk) || this.reader.pause());
    this.reader.on('end', () => this.finish());
    // Linux reports the end of a terminal as EIO.
    this.reader.on('error', () => this.output.push(null));
  }

  /** Lends the program's side to `start`, whose child is then its only holder. */
  handOver<T>(start: (descriptor: number) => T): T {
    try {
      return start(this.slave);
    } finally {
      closeSync(this.slave);
    }
  }

  write(data: string | Buffer): void {
    if (this.unwritten.push(Buffer.from(data)) === 1) this.flush();
  }

  resize(cols: number, rows: number): void {
    if (!this.reader.destroyed) native.resize(this.master, cols, rows);
  }

  /** Takes in what the kernel still holds, whether or not anyone reads, and closes the terminal. */
  finish(): void {
    if (this.reader.destroyed) return;
    while (this.reader.read() !== null);
    // libuv takes a hang-up after a short read for the end, but a terminal gives only 4 KiB a read.
    try {
      for (let size = 1; size > 0; ) {
        const chunk = Buffer.allocUnsafe(4096);
        size = readSync(this.master, chunk);
        this.output.push(chunk.subarray(0, size));
      }
    } catch (error) {
      if (!hasCode(error, 'EIO', 'EAGAIN')) throw error;
    }
    this.reader.destroy();
    this.output.push(null);
  }

  private drop(done: () => void): void {
    clearTimeout(this.retry);
    this.reader.destroy();
    done();
  }

  /** libuv's own writes to a terminal block, which would let a program that never reads stall the daemon. */
  private flush(): void {
    for (let next = this.unwritten[0]; next && !this.reader.destroyed; next = this.unwritten[0]) {
      try {
        const written = writeSync(this.master, next);
        if (written < next.length) this.unwritten[0] = next.subarray(written);
        else this.unwritten.shift();
      } catch (error) {
        if (!hasCode(error, 'EAGAIN')) break;
        this.retry = setTimeout(() => this.flush(), RETRY_MS);
        return;
      }
    }
    this.unwritten.length = 0;
  }
}
