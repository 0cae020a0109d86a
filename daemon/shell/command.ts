import { Readable } from 'node:stream';
import { MIB } from '../contract/config/limits.ts';
import type { Mark, Report } from './framing.ts';
import type { Sandbox } from './sandbox.ts';

const KILLED = 137;
/** How long each way of ending a command gets before the next, harsher one. */
const ESCALATION = [
  ['interrupt', 1000],
  ['kill', 2000],
  ['replace', 3000],
] as const;

/** One command in a sandbox's shell, from its request until the shell is free again. */
export class Command {
  readonly output: Readable;
  /** `lost`: the shell died first, and nothing has run. */
  readonly begun: Promise<'running' | 'no-directory' | 'lost'>;
  /** The exit status. */
  readonly ended: Promise<number>;
  stopped?: 'timeout' | 'interrupt';
  typed = 0;
  dropped = 0;

  private begin!: (how: Awaited<Command['begun']>) => void;
  private end!: (status: number) => void;
  private phase: 'requested' | 'running' | 'drained' | 'sweeping' | 'over' = 'requested';
  private status?: number;
  private escalation?: NodeJS.Timeout;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly shellPid: number,
    private readonly id: number,
  ) {
    this.output = new Readable({
      highWaterMark: 65_536,
      read: () => this.phase === 'over' || sandbox.resume(),
    });
    this.output.once('close', () => this.stop('interrupt'));
    this.begun = new Promise((resolve) => (this.begin = resolve));
    this.ended = new Promise((resolve) => (this.end = resolve));
    this.listen('on');
  }

  type(text: string): void {
    this.typed += text.length;
    void this.begun.then(() => this.phase === 'running' && this.sandbox.type(text));
  }

  /** Ends the command with what it runs in the foreground, however it resists. */
  stop(reason: 'timeout' | 'interrupt'): void {
    if (this.stopped || this.phase === 'over') return;
    this.stopped = reason;
    this.sandbox.resume();
    // A signal before the shell has read the request would lose the request.
    this.escalate(this.phase === 'requested' ? -1 : 0);
  }

  private escalate(step: number): void {
    clearTimeout(this.escalation);
    const [order, waitMs] = ESCALATION[step] ?? [];
    if (order) this.sandbox.order(order, this.shellPid);
    else if (step > 0) void this.sandbox.kill();
    this.escalation = setTimeout(() => this.escalate(order ? step + 1 : ESCALATION.length), waitMs ?? 5000);
  }

  private readonly onOutput = (bytes: Buffer) => {
    if (this.phase !== 'running') return;
    // The end of a stopped command must not wait for a reader.
    if (this.stopped && this.output.readableLength > MIB) this.dropped += bytes.length;
    else if (!this.output.push(bytes) && !this.stopped) this.sandbox.pause();
  };

  private readonly onMark = (mark: Mark) => {
    if (this.phase === 'requested' && (mark === 'B' || mark === 'N')) {
      this.phase = 'running';
      this.begin(mark === 'B' ? 'running' : 'no-directory');
      if (this.stopped) this.escalate(0);
    } else if (this.phase === 'running' && mark === 'E') {
      this.phase = 'drained';
      this.settle();
    } else if (this.phase === 'sweeping' && mark === 'S') this.finish();
  };

  private readonly onReport = ({ kind, number }: Report) => {
    if (kind !== `done ${this.id}` && kind !== 'exit') return;
    this.status ??= number;
    // Only a mark can tell whether a dead shell had begun the command, and it may still be on its way.
    if (this.phase === 'requested' && kind === 'exit') {
      this.sandbox.order('sweep');
      this.sandbox.on('mark', this.onFence);
    }
    this.settle();
  };

  private readonly onFence = (mark: Mark) => {
    if (mark === 'S' && this.phase === 'requested') this.finish();
  };

  /** The status and the end of the output come by different channels, in either order. */
  private settle(): void {
    if (this.phase !== 'drained' || this.status === undefined) return;
    if (!this.stopped) {
      this.finish();
      return;
    }
    // The answer proves that no signal is still under way to hit the next command.
    this.phase = 'sweeping';
    this.sandbox.order('sweep');
    this.escalate(-1);
  }

  private readonly finish = () => {
    this.phase = 'over';
    clearTimeout(this.escalation);
    this.listen('off');
    this.sandbox.off('mark', this.onFence);
    this.sandbox.resume();
    this.output.push(null);
    this.begin('lost');
    this.end(this.status ?? KILLED);
  };

  private listen(how: 'on' | 'off'): void {
    this.sandbox[how]('output', this.onOutput);
    this.sandbox[how]('mark', this.onMark);
    this.sandbox[how]('report', this.onReport);
    this.sandbox[how]('closed', this.finish);
  }
}
