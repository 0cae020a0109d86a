import type { Readable } from 'node:stream';
import { PassThrough } from 'node:stream';
import type { InteractiveTerminal } from './terminal.ts';

const SCROLLBACK_BYTES = 256 * 1024;
/** Questions to the terminal, which it would answer again, into whatever runs by then. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are escape sequences
const QUERIES = /\x1b\[[?>=]?[\d;]*(c|n|\$p|q(?<=>0?q))|\x1b\]\d+(;\d+)?;\?(\x07|\x1b\\)/g;

/** A terminal that runs on without a viewer. One viewer at a time attaches, and first gets its scrollback. */
export class NamedTerminal {
  private scrollback: Buffer[] = [];
  private size = 0;
  private viewer?: PassThrough;

  constructor(readonly terminal: InteractiveTerminal) {
    const { screen } = terminal;
    screen.on('data', (bytes: Buffer) => {
      this.keep(bytes);
      if (this.viewer?.write(bytes) === false) screen.pause();
    });
    screen.once('close', () => this.viewer?.end());
  }

  /** The stream ends with the terminal, or when another viewer attaches. Destroy it to leave. */
  attach(): Readable {
    const { screen } = this.terminal;
    const viewer = new PassThrough();
    this.viewer?.end();
    this.viewer = viewer;
    viewer.on('drain', () => screen.resume());
    viewer.once('close', () => {
      if (this.viewer === viewer) this.viewer = undefined;
      screen.resume();
    });
    const past = Buffer.concat(this.scrollback).toString('latin1').replace(QUERIES, '');
    if (past) viewer.write(past, 'latin1');
    screen.resume();
    return viewer;
  }

  isWatchedBy(viewer: Readable): boolean {
    return this.viewer === viewer || this.viewer === undefined;
  }

  private keep(bytes: Buffer): void {
    this.scrollback.push(bytes);
    this.size += bytes.length;
    if (this.size < 2 * SCROLLBACK_BYTES && this.scrollback.length < 4096) return;
    const all = Buffer.concat(this.scrollback);
    const tail = all.subarray(-SCROLLBACK_BYTES);
    // From a line's start, so that no character or sequence is cut.
    const kept = Buffer.from(tail.length < all.length ? tail.subarray(tail.indexOf('\n') + 1) : tail);
    [this.scrollback, this.size] = [[kept], kept.length];
  }
}
