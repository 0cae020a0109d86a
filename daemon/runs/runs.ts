import type { Computer } from '../computer/computer.ts';
import type { Computers } from '../computer/computers.ts';
import { ComputerRuns, type LinkTo } from './computer-runs.ts';

/** The runs of each of the daemon's Computers. */
export class Runs {
  private readonly all = new WeakMap<Computer, ComputerRuns>();

  constructor(
    private readonly computers: Computers,
    private readonly linkTo: LinkTo,
  ) {
    computers.on('added', (computer) => {
      // Before the Computer starts, and with it the queue.
      this.of(computer);
      computer.on('discard', () => {
        this.all.get(computer)?.discard();
        this.all.delete(computer);
      });
      // An ephemeral Computer starts again, blank.
      computer.on('state', () => computer.state === 'running' && this.of(computer));
    });
  }

  of(computer: Computer): ComputerRuns {
    const runs = this.all.get(computer) ?? new ComputerRuns(computer, this.linkTo);
    this.all.set(computer, runs);
    return runs;
  }

  /** Once the Computers are restored. */
  resume(): void {
    for (const computer of this.computers.list()) this.of(computer).resume();
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.computers.list().map((computer) => this.of(computer).drain()));
  }

  close(): void {
    for (const computer of this.computers.list()) this.of(computer).close();
  }
}
