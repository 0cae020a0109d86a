import type { EventEmitter } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { SignIn } from '../computer/sign-in.ts';
import type { Approval } from '../contract/changes.ts';
import type { Batch, Run } from '../contract/runs.ts';
import type { LinkedSignIn } from '../contract/sign-in.ts';
import { Progress } from '../util/progress.ts';
import { Activity } from './activity.ts';
import { BatchIntake } from './batch-intake.ts';
import { BatchStore } from './batch-store.ts';
import { Batches } from './batches.ts';
import { planOf } from './choose-skill.ts';
import { RunsDatabase } from './database.ts';
import { DoneRows } from './done-rows.ts';
import { Executor } from './executor.ts';
import { clearMarks } from './marks.ts';
import { Queue } from './queue.ts';
import { resultsOf } from './rows/results.ts';
import { RunRequests } from './run-requests.ts';
import { isOver, now, RunStore, type StoredRun, sentBy, shown } from './run-store.ts';
import { Schedules } from './schedules.ts';
import { SignInGate } from './sign-in-gate.ts';
import { Traces } from './traces.ts';
import { Webhooks } from './webhooks.ts';

const DAY_MS = 86_400_000;
const EXPIRE_EVERY_MS = 3_600_000;
const SHUTDOWN_GRACE_MS = 5000;

export type LinkTo = (computer: Computer, signIn: SignIn) => LinkedSignIn;

const RESTORED =
  'This home or Computer was restored, copied or moved, so more may have been sent than it knows, or the original may still be at work.';

/** Wires one Computer's runs together. */
export class ComputerRuns {
  readonly store: RunStore;
  readonly batchStore: BatchStore;
  readonly traces: Traces;
  readonly webhooks: Webhooks;
  readonly requests: RunRequests;
  readonly intake: BatchIntake;
  readonly batches: Batches;
  readonly schedules: Schedules;
  private readonly db: RunsDatabase;
  private readonly doneRows: DoneRows;
  private readonly executor: Executor;
  private readonly queue: Queue;
  private readonly activity: Activity;
  private readonly since = now();
  private recovered = () => {};
  private readonly recovery = new Promise<void>((resolve) => (this.recovered = resolve));
  private readonly expiry = setInterval(() => this.inBackground(this.expire()), EXPIRE_EVERY_MS).unref();

  constructor(
    private readonly computer: Computer,
    linkTo: LinkTo,
  ) {
    const { config, damage } = computer.services;
    this.db = new RunsDatabase(computer.layout.runs, damage, computer.describe().created_at);
    const store = new RunStore(this.db);
    const batches = new BatchStore(store);
    this.store = store;
    this.batchStore = batches;
    this.doneRows = new DoneRows(this.db);
    this.traces = new Traces(this.db, config.runs, computer.log);
    this.webhooks = new Webhooks(this.db, computer);
    const gate = new SignInGate(computer, (signIn) => {
      const { link, ...sign_in } = linkTo(computer, signIn);
      this.webhooks.send('sign_in.needed', { sign_in }, { link });
    });
    this.executor = new Executor(computer, store, this.traces, this.doneRows);
    this.activity = new Activity(computer, this.store, this.traces);
    const { doneRows, executor, activity } = this;
    const parts = { computer, store, batches, doneRows, executor, gate, activity };
    this.queue = new Queue(parts);
    this.requests = new RunRequests(parts, this.queue);
    this.intake = new BatchIntake(parts, this.queue, this.requests);
    this.batches = new Batches(parts, this.queue, this.intake, this.requests);
    this.schedules = new Schedules(parts, this.requests, this.intake);
    store.on('resolved', (run) => doneRows.note(run));
    store.on('ending', (run) => {
      doneRows.note(run);
      this.announce(run);
    });
    store.on('ended', (run) => {
      if (run.batch_id || !run.skill) return;
      if (run.internal.givesRows) this.inBackground(this.intake.catchUp());
      // A row may have waited for its like.
      setImmediate(this.queue.advance);
    });
    batches.on('halting', (batch) =>
      this.webhooks.send(batch.ended_at ? 'batch.ended' : 'batch.paused', { batch }),
    );
    computer.recordRun = executor.record;
    computer.batches = {
      preview: (request) => this.intake.preview(request),
      start: (request) => this.batches.start(request),
      wait: (id, ms, signal) => this.batch(id, ms, signal),
      pause: (id) => void this.batches.pause(id),
      results: (id) => resultsOf(batches.get(id), store, computer.artifacts, 'csv'),
    };
    computer
      .on('approval', this.announceApproval)
      .on('turn', this.activity.onTurn)
      .on('tool', this.activity.onTool)
      .on('state', this.queue.advance);
    // On a full disk nothing starts until the records are in order.
    void executor.persistently(() => this.recover());
  }

  /** Goes on from where the last daemon was. */
  private recover(): void {
    this.db.check();
    if (this.db.exists) {
      this.doneRows.catchUp((run) => planOf(this.computer, run));
      this.store.recover(this.since);
      if (this.db.isRestored) this.hold();
    }
    this.webhooks.resume();
    this.queue.start();
    this.inBackground(
      this.intake
        .catchUp()
        .then(() => this.batches.finishCancels())
        .then(() => this.expire()),
    );
    this.recovered();
  }

  /** Once the Computers are restored, since a schedule may start one. */
  resume(): void {
    void this.recovery.then(() => this.schedules.tick());
  }

  private hold(): void {
    this.computer.log.warn(`${RESTORED} Its batches and schedules are paused.`);
    this.db.durably(() => {
      const reason = `${RESTORED} Look at the site before you resume it.`;
      for (const { id } of this.batchStore.where("record ->> 'state' IN ('running', 'paused')"))
        this.batchStore.halt(id, { state: 'paused', reason });
      for (const run of this.store.inState('queued', null))
        this.store.end(run, 'unknown', { reason: RESTORED, sent: { ...sentBy(run), state: 'unknown' } });
      this.schedules.hold(`${RESTORED} Make sure that only this one runs it, then resume it.`);
    });
    this.db.adopt();
  }

  async run(id: string, waitMs: number, signal: AbortSignal): Promise<Run> {
    await this.until(this.store, 'ended', () => isOver(this.store.get(id)), waitMs, signal);
    return shown(this.store.get(id));
  }

  async batch(id: string, waitMs: number, signal: AbortSignal): Promise<Batch> {
    await this.until(
      this.batchStore,
      'halted',
      () => this.batchStore.get(id).state !== 'running',
      waitMs,
      signal,
    );
    return this.batches.get(id);
  }

  /** Before the Computer shuts down. */
  async drain(): Promise<void> {
    for (const part of [this.schedules, this.queue]) part.close();
    await this.executor.close(SHUTDOWN_GRACE_MS);
  }

  close(): void {
    for (const part of [this.schedules, this.queue, this.webhooks, this.db]) part.close();
    clearInterval(this.expiry);
    this.computer
      .off('turn', this.activity.onTurn)
      .off('tool', this.activity.onTool)
      .off('approval', this.announceApproval)
      .off('state', this.queue.advance);
    this.computer.recordRun = undefined;
  }

  /** Its files are about to be removed, which is no damage. */
  discard(): void {
    this.close();
    clearMarks(this.db.dir);
  }

  private inBackground(work: Promise<unknown>): void {
    work.catch(
      (err) => this.db.exists && this.computer.log.warn({ err }, "the Computer's runs could not be tidied"),
    );
  }

  /** What a request holds stays off the disk. */
  private readonly announceApproval = (approval: Approval): void => {
    const { id, session, kind, summary, created_at, expires_at } = approval;
    try {
      this.webhooks.send(
        'approval.needed',
        { approval: { id, session, kind, summary, created_at, expires_at } },
        { approval },
      );
    } catch (err) {
      this.computer.log.warn({ err }, 'an approval was not announced');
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
    for (const expired of [this.store.expire(before), this.batches.expire(before)])
      for await (const id of expired) await this.traces.remove(id);
    await this.db.shrink();
  }
}
