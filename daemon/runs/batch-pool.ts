import { setTimeout as delay } from 'node:timers/promises';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { messageOf } from '../contract/errors.ts';
import { wentWell } from '../contract/run-words.ts';
import type { Batch } from '../contract/runs.ts';
import type { RunSkill } from '../contract/skills.ts';
import type { Executor } from './executor.ts';
import type { RunStore, StoredRun } from './run-store.ts';

interface PoolParts {
  computer: Computer;
  store: RunStore;
  executor: Executor;
  secrets: RunSkill['secrets'];
  pause(reason: string): void;
}

/** The sessions that work through one batch's rows, until none is left or they must stop. */
export class BatchPool {
  readonly done: Promise<unknown>;
  private readonly stopping = new AbortController();
  private nextStart = 0;
  private failuresInARow = 0;
  private working: number;

  constructor(
    private readonly batch: Omit<Batch, 'counts'>,
    private readonly parts: PoolParts,
  ) {
    this.working = Math.min(batch.sessions, batch.rows);
    this.done = Promise.all(Array.from({ length: this.working }, (_, index) => this.work(index + 1)));
  }

  /** Rows under way go on to their end. */
  stop(): void {
    this.stopping.abort();
  }

  private get goesOn(): boolean {
    return !this.stopping.signal.aborted && this.parts.computer.state === 'running';
  }

  private async work(number: number): Promise<void> {
    const { computer, store, executor, secrets, pause } = this.parts;
    const { id, skill } = this.batch;
    let session: Session | undefined;
    let release = () => {};
    try {
      session = await computer.sessions.create({
        name: `batch-${id.slice(0, 8)}-${number}`,
        label: `${skill}, batch`,
      });
      release = session.work();
      // A row that a crash cut short may have left files, which are not the next row's.
      await session.workdir.delete('downloads').catch(() => {});
      while (this.goesOn && store.next(id)) {
        await this.pace();
        const run = this.goesOn && !session.signal.aborted && store.next(id);
        if (!run) break;
        await executor.perform(run, session, secrets);
        this.judge(run);
      }
    } catch (error) {
      // With room for fewer windows than were asked for, the others go on.
      if (this.goesOn && (session || this.working === 1)) pause(messageOf(error));
    } finally {
      this.working--;
      release();
      if (session) await computer.sessions.destroy(session, { clean: true });
    }
  }

  private async pace(): Promise<void> {
    const wait = this.nextStart - Date.now();
    this.nextStart = Math.max(this.nextStart, Date.now()) + this.batch.interval_ms;
    if (wait > 0) await delay(wait, undefined, { signal: this.stopping.signal }).catch(() => {});
  }

  private judge({ state, stop_reason, reason }: StoredRun): void {
    if (state === 'queued' || state === 'canceled') return;
    this.failuresInARow = wentWell(state) ? 0 : this.failuresInARow + 1;
    if (stop_reason === 'signed_out' && state === 'stopped')
      this.parts.pause(`It needs a sign-in. ${reason}`);
    else if (this.failuresInARow >= this.batch.pause_after && this.parts.store.next(this.batch.id))
      this.parts.pause(`${this.failuresInARow} rows in a row failed. The last: ${reason}`);
  }
}
