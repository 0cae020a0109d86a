import type { EventEmitter } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { SignIn } from '../computer/sign-in.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Batch, Run } from '../contract/runs.ts';
import type { LinkedSignIn } from '../contract/sign-in.ts';
import { Progress } from '../util/progress.ts';
import { Activity } from './activity.ts';
import { Batches } from './batches.ts';
import { RunsDatabase } from './database.ts';
import { Executor } from './executor.ts';
import { Queue } from './queue.ts';
import { isOver, RunStore, type StoredRun, shown } from './run-store.ts';
import { Schedules } from './schedules.ts';
import { SignInGate } from './sign-in-gate.ts';
import { Traces } from './traces.ts';
import { Webhooks } from './webhooks.ts';

const DAY_MS = 86_400_000;
const EXPIRE_EVERY_MS = 3_600_000;
const SHUTDOWN_GRACE_MS = 5000;

export type LinkTo = (computer: Computer, signIn: SignIn) => LinkedSignIn;

/** Wires one Computer's runs together. */
export class ComputerRuns {
  readonly store: RunStore;
  readonly traces: Traces;
  readonly webhooks: Webhooks;
  readonly executor: Executor;
  readonly queue: Queue;
  readonly batches: Batches;
  readonly schedules: Schedules;
  private readonly db: RunsDatabase;
  private readonly activity: Activity;
  private readonly expiry = setInterval(() => void this.expire(), EXPIRE_EVERY_MS).unref();

  constructor(
    private readonly computer: Computer,
    linkTo: LinkTo,
  ) {
    const { config, damage } = computer.services;
    this.db = new RunsDatabase(computer.layout.runs, damage);
    this.store = new RunStore(this.db);
    this.traces = new Traces(this.db, config.runs, computer.log);
    this.webhooks = new Webhooks(this.db, computer);
    const gate = new SignInGate(computer, (signIn) => {
      const { link, ...sign_in } = linkTo(computer, signIn);
      this.webhooks.send('sign_in.needed', { sign_in }, { link });
    });
    this.executor = new Executor(computer, this.store, this.traces, gate);
    this.activity = new Activity(computer, this.store, this.traces);
    this.queue = new Queue(computer, this.store, this.executor, this.activity);
    this.batches = new Batches(computer, this.store, this.executor);
    this.schedules = new Schedules(computer, this.store, this.queue, this.batches);
    this.store.on('ended', (run) => this.announce(run));
    this.batches.on('halted', (batch) =>
      this.webhooks.send(batch.ended_at ? 'batch.ended' : 'batch.paused', { batch }),
    );
    computer.on('turn', this.activity.onTurn).on('tool', this.activity.onTool).on('state', this.advance);
  }

  /** Goes on from where the last daemon was, once `store.recover` has run. */
  resume(): void {
    this.webhooks.resume();
    this.batches.finishCancels().catch((err) => this.computer.log.warn({ err }, 'a batch was not canceled'));
    this.schedules.tick();
    this.advance();
    void this.expire();
  }

  async run(id: string, waitMs: number, signal: AbortSignal): Promise<Run> {
    await this.until(this.store, 'ended', () => isOver(this.store.get(id)), waitMs, signal);
    return shown(this.store.get(id));
  }

  async batch(id: string, waitMs: number, signal: AbortSignal): Promise<Batch> {
    await this.until(
      this.batches,
      'halted',
      () => this.batches.stored(id).state !== 'running',
      waitMs,
      signal,
    );
    return this.batches.get(id);
  }

  /** A person has looked at the site. */
  resolve(id: string, outcome: 'completed' | 'not_sent'): Run {
    const run = this.store.get(id);
    if (run.state !== 'unknown')
      throw new ConiferError(
        'run-conflict',
        `Only an unknown run needs resolving, and this one is ${run.state}.`,
      );
    const changes: Partial<Run> =
      outcome === 'completed'
        ? { state: 'completed', reason: 'A person found it on the site.', sent: undefined }
        : {
            state: 'stopped',
            reason: 'A person found that the site does not have it.',
            sent: { state: 'nothing', commits: 0 },
          };
    return shown(this.db.durably(() => this.store.update(run, changes, { committing: false })));
  }

  /** Before the Computer shuts down. */
  async drain(): Promise<void> {
    for (const part of [this.schedules, this.queue, this.batches]) part.close();
    await this.executor.close(SHUTDOWN_GRACE_MS);
  }

  close(): void {
    for (const part of [this.schedules, this.queue, this.batches, this.webhooks, this.db]) part.close();
    clearInterval(this.expiry);
    this.computer
      .off('turn', this.activity.onTurn)
      .off('tool', this.activity.onTool)
      .off('state', this.advance);
  }

  private readonly advance = (): void => {
    try {
      this.queue.advance();
      this.batches.advance();
    } catch (err) {
      this.computer.log.error({ err }, 'queued runs could not be started');
    }
  };

  private announce(run: StoredRun): void {
    if (run.batch_id || run.kind === 'mcp') return;
    this.webhooks.send(run.state === 'needs_input' ? 'run.question' : 'run.ended', { run: shown(run) });
  }

  private async until(
    emitter: EventEmitter,
    event: string,
    holds: () => boolean,
    waitMs: number,
    signal: AbortSignal,
  ): Promise<void> {
    if (!waitMs) return;
    await Progress.run({ timeoutMs: waitMs, graceMs: waitMs, signal }, (progress) =>
      progress.until(holds, [[emitter, event]]),
    );
  }

  private async expire(): Promise<void> {
    const days = this.computer.services.config.runs.retention_days;
    if (!days) return;
    const before = new Date(Date.now() - days * DAY_MS).toISOString();
    try {
      for (const id of [...this.store.expire(before), ...this.batches.expire(before)])
        await this.traces.remove(id);
    } catch (err) {
      this.computer.log.warn({ err }, 'old runs could not be removed');
    }
  }
}
