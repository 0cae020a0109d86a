import { PassThrough } from 'node:stream';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Terminal } from '../runtime.ts';
import { type Attached, ended, remove } from './container.ts';

/** A shell's container, which is removed when its program ends. */
export class ContainerTerminal implements Terminal {
  readonly output = new PassThrough();
  readonly exited: Promise<void>;
  private readonly inTurn = pLimit(1);

  constructor(
    readonly attached: Attached,
    log: Logger,
  ) {
    const { container, stream } = attached;
    stream.pipe(this.output, { end: false });
    this.exited = ended(stream).then(async () => {
      this.output.end();
      await remove(container).catch((err) => log.error({ err }, "a shell's container was not removed"));
    });
  }

  write(data: string | Buffer): void {
    if (this.attached.stream.writable) this.attached.stream.write(data);
  }

  resize(cols: number, rows: number): void {
    // In turn, so that the last size wins. It fails only once the program has ended.
    this.inTurn(() => this.attached.container.resize({ w: cols, h: rows })).catch(() => {});
  }

  kill(): Promise<void> {
    this.attached.stream.destroy();
    return this.exited;
  }
}
