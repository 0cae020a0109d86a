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
      this.takeUp(computer, ({ store }) => store.recover());
      computer.on('discard', () => {
        this.all.get(computer)?.close();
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
    for (const computer of this.computers.list()) this.takeUp(computer, (runs) => runs.resume());
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.computers.list().map((computer) => this.of(computer).drain()));
  }

  close(): void {
    for (const computer of this.computers.list()) this.of(computer).close();
  }

  private takeUp(computer: Computer, work: (runs: ComputerRuns) => void): void {
    try {
      work(this.of(computer));
    } catch (err) {
      computer.log.error({ err }, "the Computer's runs could not be taken up");
    }
  }
}
