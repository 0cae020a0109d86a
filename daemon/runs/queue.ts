import { messageOf } from '../contract/errors.ts';
import { Attempts } from './attempts.ts';
import type { StoredBatch } from './batch-store.ts';
import { acceptedPlan } from './choose-skill.ts';
import { type Secrets, STORAGE_RETRY_MS } from './executor.ts';
import { Lane } from './lane.ts';
import type { RunParts } from './parts.ts';
import { now, type StoredRun, sentBy } from './run-store.ts';

const MOST_AT_ONCE = 4;
/** How far the queue looks past runs whose session is busy, and how many rows it skips before others get a turn. */
const PAGE = 100;

/** Starts every stored run, in its order, while the Computer runs: a few of no batch, and of each batch its `sessions`. */
export class Queue {
  /** By the id of a run or a batch. */
  readonly secrets = new Map<string, Secrets>();
  private readonly singles = new Set<StoredRun>();
  private readonly lanes = new Map<string, Lane>();
  private readonly attempts: Attempts;
  private wake?: { at: number; timer: NodeJS.Timeout };
  private open = false;

  constructor(private readonly parts: RunParts) {
    this.attempts = new Attempts(parts, this.secrets, this.advance);
  }

  /** Once the records are recovered. */
  start(): void {
    this.open = true;
    this.advance();
  }

  close(): void {
    this.open = false;
    clearTimeout(this.wake?.timer);
  }

  /** Starts what can be started. */
  readonly advance = (): void => {
    const { computer, batches } = this.parts;
    if (!this.open || computer.state !== 'running') return;
    try {
      this.startSingles();
      const running = batches.running().filter(({ intake }) => !intake);
      for (const batch of running) this.wakeAt(this.startRows(batch));
      for (const [id, lane] of this.lanes)
        if (!running.some((batch) => batch.id === id)) void this.retire(lane);
    } catch (err) {
      computer.log.error({ err }, 'queued runs could not be started');
      this.wakeAt(Date.now() + STORAGE_RETRY_MS);
    }
  };

  /** Resolves when none of a batch's rows is under way, and its sessions are gone. It must not be running. */
  async drained(batchId: string): Promise<void> {
    const lane = this.lanes.get(batchId);
    await Promise.all(lane?.working ?? []);
    if (lane) await this.retire(lane);
  }

  private startSingles(): void {
    const { store } = this.parts;
    for (const run of store.queued(null, PAGE)) {
      const others = [...this.singles];
      if (others.filter(({ state }) => state !== 'waiting_for_sign_in').length >= MOST_AT_ONCE) return;
      const { notBefore = 0 } = run.internal;
      if (notBefore > Date.now()) {
        this.wakeAt(notBefore);
        continue;
      }
      // A session does one thing at a time.
      if (others.some(({ id, session }) => id === run.id || (session && session === run.session))) continue;
      this.singles.add(store.update(run, { state: 'running', started_at: now() }));
      void (run.kind === 'skill' ? this.attempts.perform(run) : this.attempts.pursue(run)).then(() => {
        this.singles.delete(run);
        if (run.state === 'completed') this.secrets.delete(run.id);
        this.advance();
      });
    }
  }

  /** Returns when to look again, unless the end of a run will tell. */
  private startRows(batch: StoredBatch): number | undefined {
    const { computer, store, batches, executor } = this.parts;
    const { id } = batch;
    let lane = this.lanes.get(id);
    if (lane?.closing) return undefined;
    if (!store.queued(id, 1).length) {
      if (lane) void this.retire(lane);
      else batches.halt(id, { state: 'ended', ended_at: now() });
      return undefined;
    }
    try {
      if (batch.file.hasSecrets && !this.secrets.has(id))
        throw new Error('Its secrets were lost when the daemon ended. Resume it with them.');
      if (!lane || (!batch.trial && computer.skills.find(batch.skill).status !== 'active'))
        lane = new Lane(computer, batch, acceptedPlan(computer, batch));
    } catch (error) {
      batches.pause(id, messageOf(error));
      return Date.now();
    }
    this.lanes.set(id, lane);

    // After an outage, one row finds out whether the site is back.
    for (let seen = 0; lane.working.size < (batch.waits_until ? 1 : lane.most); seen++) {
      const [run] = store.queued(id, 1);
      if (!run || seen === PAGE) return Date.now();
      run.internal.identity ??= this.parts.doneRows.identifier(run.skill, lane.plan)(run.params ?? {});
      if (executor.runs.some((other) => isSameRow(run, other))) return undefined;
      if (this.endsUnrun(run, lane)) continue;
      const due = Math.max(lane.nextStart, Date.parse(batch.waits_until ?? '') || 0);
      if (due > Date.now()) return due;
      store.update(run, { state: 'running', reason: undefined, started_at: now() });
      lane.nextStart = Date.now() + batch.interval_ms;
      const { working } = lane;
      const work: Promise<void> = this.attempts.perform(run, lane).then(() => {
        working.delete(work);
        this.advance();
      });
      working.add(work);
    }
    return undefined;
  }

  /** Ends a row that has a bad cell, or that was sent before. */
  private endsUnrun(run: StoredRun, lane: Lane): boolean {
    const { store, doneRows } = this.parts;
    const { problem, identity, earlier, again = lane.batch.again } = run.internal;
    if (problem) return Boolean(store.abandon(run, 'stopped', problem));
    const verdict = again || !identity ? {} : doneRows.judge(run, identity, { earlier });
    if (!verdict.state) {
      if (verdict.commits && !run.dry_run) run.internal.commits = verdict.commits;
      return false;
    }
    const { state, ...facts } = verdict;
    store.end(run, state, { ...facts, sent: sentBy(run), confirmed: false });
    lane.failuresInARow = 0;
    return true;
  }

  private retire(lane: Lane): Promise<void> | undefined {
    if (lane.working.size) return undefined;
    lane.closing ??= lane.close().then(() => {
      this.lanes.delete(lane.batch.id);
      this.advance();
    });
    return lane.closing;
  }

  private wakeAt(at?: number): void {
    if (at === undefined || (this.wake && this.wake.at <= at)) return;
    clearTimeout(this.wake?.timer);
    const timer = setTimeout(
      () => {
        this.wake = undefined;
        this.advance();
      },
      Math.max(0, at - Date.now()),
    );
    this.wake = { at, timer };
  }
}

/** Such rows take turns, so that the later one knows what became of the earlier. */
function isSameRow(run: StoredRun, other: StoredRun): boolean {
  const [mine, theirs] = [run.internal.identity, other.internal.identity];
  if (run.id === other.id) return true;
  if (run.skill !== other.skill || !mine || !theirs) return false;
  if (mine.key) return mine.key.value === theirs.key?.value;
  return mine.digest === theirs.digest && run.batch_id !== other.batch_id;
}
