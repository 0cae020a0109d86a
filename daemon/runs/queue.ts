import { once } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { messageOf } from '../contract/errors.ts';
import { wentWell } from '../contract/run-words.ts';
import type { SkillRun } from '../contract/skills.ts';
import type { Activity } from './activity.ts';
import type { BatchStore, StoredBatch } from './batch-store.ts';
import { acceptedPlan } from './choose-skill.ts';
import { isStorageError } from './database.ts';
import type { DoneRows } from './done-rows.ts';
import { type Kept, keepDownloads, signInPageAmongDownloads } from './downloads.ts';
import { CANCELED, CLOSING, type Executor, type Secrets, STORAGE_RETRY_MS } from './executor.ts';
import { Lane } from './lane.ts';
import { identifier } from './rows/identity.ts';
import { isOver, now, type RunStore, type StoredRun, sentBy } from './run-store.ts';
import type { SignInGate } from './sign-in-gate.ts';

const MOST_AT_ONCE = 4;
/** How far the queue looks past runs whose session is busy, and how many rows it skips before others get a turn. */
const PAGE = 100;
const MOST_SIGN_INS = 6;
const FIRST_WAIT_S = 5;
const LONGEST_WAIT_S = 300;
const LONGEST_OUTAGE_MS = 86_400_000;

export interface QueueParts {
  computer: Computer;
  store: RunStore;
  batches: BatchStore;
  doneRows: DoneRows;
  executor: Executor;
  gate: SignInGate;
  activity: Activity;
}

/** Starts every stored run, in its order, while the Computer runs: a few of no batch, and of each batch its `sessions`. */
export class Queue {
  /** By the id of a run or a batch. */
  readonly secrets = new Map<string, Secrets>();
  private readonly singles = new Set<StoredRun>();
  private readonly lanes = new Map<string, Lane>();
  /** For a run that is tried again after a sign-in, the page that asked for it. */
  private readonly askedAt = new Map<string, string>();
  private wake?: { at: number; timer: NodeJS.Timeout };
  private open = false;

  constructor(private readonly parts: QueueParts) {}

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
      // A session does one thing at a time.
      if (others.some(({ id, session }) => id === run.id || (session && session === run.session))) continue;
      this.singles.add(store.update(run, { state: 'running', started_at: now() }));
      void (run.kind === 'skill' ? this.perform(run) : this.pursue(run)).then(() => {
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
      run.internal.identity ??= identifier(lane.plan)(run.params ?? {});
      if (executor.runs.some((other) => isSameRow(run, other))) return undefined;
      if (this.endsUnrun(run, lane)) continue;
      const due = Math.max(lane.nextStart, Date.parse(batch.waits_until ?? '') || 0);
      if (due > Date.now()) return due;
      store.update(run, { state: 'running', reason: undefined, started_at: now() });
      lane.nextStart = Date.now() + batch.interval_ms;
      const { working } = lane;
      const work: Promise<void> = this.perform(run, lane).then(() => {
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
    const { problem, identity, again = lane.batch.again } = run.internal;
    if (problem) return Boolean(store.abandon(run, 'stopped', problem));
    const verdict = again || !identity ? {} : doneRows.judge(run, identity);
    if (!verdict.state) {
      if (verdict.commits) run.internal.commits = verdict.commits;
      return false;
    }
    const { state, ...facts } = verdict;
    store.end(run, state, { ...facts, sent: sentBy(run), confirmed: false });
    lane.failuresInARow = 0;
    return true;
  }

  /** One attempt, and what follows from it. Afterwards the run has ended, or is queued again. It never rejects. */
  private perform(run: StoredRun, lane?: Lane): Promise<void> {
    const { store, executor, computer, gate } = this.parts;
    return executor.track(run, async (signal) => {
      const since = Date.now();
      const isCutOff = () =>
        run.internal.movable &&
        signal.reason !== CANCELED &&
        (signal.reason === CLOSING || computer.state !== 'running');
      let conclude: () => unknown;
      try {
        const { result, kept } = await this.attempt(run, signal, lane);
        const { stopped } = result;
        const isSignedOut = stopped?.reason === 'signed_out' && !signal.aborted;
        const asked = this.askedAt.get(run.id);
        if (asked && !isSignedOut) gate.held(asked, since);
        this.askedAt.delete(run.id);
        const requeue = (internal = {}) =>
          store.requeue(run, { artifacts: kept?.artifacts ?? run.artifacts }, internal);
        const finish = () => {
          executor.finish(run, result, signal, kept);
          if (lane) this.count(run, lane);
        };
        const { signIns = 0, downSince = since } = run.internal;
        const isDown = stopped?.retry_after_seconds !== undefined && since - downSince < LONGEST_OUTAGE_MS;
        if (stopped && isCutOff()) conclude = requeue;
        else if (lane && isDown && !signal.aborted)
          conclude = () => {
            this.waitForSite(lane, stopped, since);
            requeue({ downSince });
          };
        else if (!isSignedOut || signIns === MOST_SIGN_INS) conclude = finish;
        else if (await this.signIn(run, result, since, signal))
          conclude = () => requeue({ signIns: signIns + 1 });
        else if (isCutOff()) conclude = requeue;
        else if (!lane || signal.aborted) conclude = finish;
        else
          conclude = () => {
            this.parts.batches.pause(
              lane.batch.id,
              `It needs a sign-in. ${stopped.message} Resume it to be asked again.`,
            );
            requeue();
          };
      } catch (error) {
        const passes = isStorageError(error) && run.internal.movable && signal.reason !== CANCELED;
        if (passes && lane) lane.nextStart = Date.now() + STORAGE_RETRY_MS;
        conclude = () => {
          if (isCutOff() || passes || error === NO_SESSION) return store.requeue(run);
          const isCanceled = signal.reason === CANCELED;
          store.abandon(run, isCanceled ? 'canceled' : 'stopped', isCanceled ? undefined : messageOf(error));
          return lane && this.count(run, lane);
        };
      }
      await executor.persistently(conclude);
    });
  }

  private async attempt(
    run: StoredRun,
    signal: AbortSignal,
    lane?: Lane,
  ): Promise<{ result: SkillRun; kept?: Kept }> {
    const { computer, executor } = this.parts;
    const { movable, hasSecrets, trial } = run.internal;
    if (hasSecrets && !this.secrets.has(run.id))
      throw new Error('Its secrets were lost when the daemon ended. Retry it with them.');
    if (!lane) {
      const plan = acceptedPlan(computer, { ...run, trial });
      run.internal.identity ??= identifier(plan)(run.params ?? {});
    }
    const session = await (lane ? this.sessionOf(lane) : this.sessionFor(run));
    try {
      await lane?.furnish(session, run);
      const result = await executor.attempt(run, session, this.secrets.get(run.batch_id ?? run.id), signal);
      if (!movable) return { result };
      const page = await signInPageAmongDownloads(session);
      if (page) {
        const message = `The site sent its sign-in page in place of ${page}.`;
        const stopped = { step: result.steps_done, summary: '', reason: 'signed_out', message } as const;
        return { result: { ...result, status: 'stopped', confirmed: false, data: {}, stopped } };
      }
      return { result, kept: await keepDownloads(computer, session, run, result.data) };
    } finally {
      if (lane) lane.give(session);
      else if (movable) await this.discard(session);
    }
  }

  /** With room for fewer windows than were asked for, the others go on. */
  private sessionOf(lane: Lane): Promise<Session> {
    return lane.take().catch((error) => {
      if (this.parts.computer.state !== 'running' || isStorageError(error)) throw error;
      if (lane.sessions) lane.most = lane.sessions;
      else this.parts.batches.pause(lane.batch.id, messageOf(error));
      throw NO_SESSION;
    });
  }

  private async sessionFor({ id, skill, session = '', internal }: StoredRun): Promise<Session> {
    const { sessions } = this.parts.computer;
    if (!internal.movable) return sessions.get(session);
    const own = await sessions.create({ name: `run-${id.slice(0, 8)}`, label: skill ?? 'A goal' });
    // An attempt that a crash cut short may have left some.
    await own.workdir.delete('downloads').catch(() => {});
    return own;
  }

  private discard(session: Session): Promise<void> {
    const { sessions, log } = this.parts.computer;
    return sessions
      .destroy(session, { clean: true })
      .catch((err) => log.warn({ err }, "a run's session was not removed"));
  }

  /** Resolves with whether the run is to be tried again. It holds no session of its own meanwhile. */
  private async signIn(
    run: StoredRun,
    { url, stopped }: SkillRun,
    since: number,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { computer, store, gate, batches, executor } = this.parts;
    if (run.batch_id && batches.get(run.batch_id).state === 'canceled') return true;
    const { start } = acceptedPlan(computer, { ...run, trial: true });
    store.update(run, { state: 'waiting_for_sign_in', reason: stopped?.message });
    this.advance();
    const passed = await gate.pass({
      url,
      start: start?.includes('{{') ? undefined : start,
      since,
      signal,
      onAsked: ({ session }) =>
        void executor.persistently(() => isOver(run) || store.update(run, { sign_in: session.name })),
    });
    if (passed) this.askedAt.set(run.id, url);
    return passed && !signal.aborted;
  }

  private waitForSite(
    lane: Lane,
    { message, retry_after_seconds: asked }: NonNullable<SkillRun['stopped']>,
    since: number,
  ): void {
    const { batches } = this.parts;
    const { state, waits_until = '' } = batches.get(lane.batch.id);
    if (state !== 'running') return;
    const waiting = Date.parse(waits_until) || 0;
    // Rows that were under way together have met one outage.
    if (since >= waiting) lane.outagesInARow++;
    const seconds = asked || Math.min(LONGEST_WAIT_S, FIRST_WAIT_S * 2 ** (lane.outagesInARow - 1));
    const until = Math.max(waiting, Date.now() + Math.min(seconds * 1000, LONGEST_OUTAGE_MS));
    const reason = `The site is down or asks for a pause. It goes on by itself. ${message}`;
    batches.save(lane.batch.id, { waits_until: new Date(until).toISOString(), reason });
  }

  private count({ state, reason, started_at = '' }: StoredRun, lane: Lane): void {
    const { store, batches } = this.parts;
    const { id, pause_after } = lane.batch;
    if (state === 'canceled') return;
    const { waits_until } = batches.get(id);
    if (waits_until && waits_until <= started_at) {
      lane.outagesInARow = 0;
      batches.save(id, { waits_until: undefined, reason: undefined });
    }
    lane.failuresInARow = wentWell(state) ? 0 : lane.failuresInARow + 1;
    if (lane.failuresInARow < pause_after || !store.queued(id, 1).length) return;
    batches.pause(id, `${lane.failuresInARow} rows in a row failed. The last: ${reason}`);
    lane.failuresInARow = 0;
  }

  /** A goal, which the agent's turn carries out. It never rejects. */
  private async pursue(run: StoredRun): Promise<void> {
    const { computer, store, activity, executor } = this.parts;
    const { movable } = run.internal;
    let session: Session | undefined;
    try {
      session = await this.sessionFor(run);
      if (isOver(store.get(run.id))) return;
      activity.begin(session, run);
      while (!isOver(run)) await once(store, 'ended');
    } catch (error) {
      await executor.persistently(() => {
        if (isOver(store.get(run.id))) return;
        if (movable && computer.state !== 'running') store.requeue(run);
        else store.abandon(run, 'stopped', messageOf(error));
      });
    } finally {
      // A question is answered in its session.
      if (session && movable && run.state !== 'needs_input') await this.discard(session);
    }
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

const NO_SESSION = new Error('There was no room for a session.');

/** Such rows take turns, so that the later one knows what became of the earlier. */
function isSameRow(run: StoredRun, other: StoredRun): boolean {
  const [mine, theirs] = [run.internal.identity, other.internal.identity];
  if (run.id === other.id) return true;
  if (run.skill !== other.skill || !mine || !theirs) return false;
  if (mine.key) return mine.key.value === theirs.key?.value;
  return mine.digest === theirs.digest && run.batch_id !== other.batch_id;
}
