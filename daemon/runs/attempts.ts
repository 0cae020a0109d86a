import { once } from 'node:events';
import type { Session } from '../computer/session.ts';
import { messageOf } from '../contract/errors.ts';
import { wentWell } from '../contract/run-words.ts';
import type { SkillRun } from '../contract/skills.ts';
import { acceptedPlan } from './choose-skill.ts';
import { isStorageError } from './database.ts';
import { type Kept, keepDownloads, signInPageAmongDownloads } from './downloads.ts';
import { CANCELED, CLOSING, type Secrets, STORAGE_RETRY_MS } from './executor.ts';
import type { Lane } from './lane.ts';
import type { RunParts } from './parts.ts';
import { isOver, type StoredRun } from './run-store.ts';
import { stopIfSignedOut } from './sign-in-check.ts';

const MOST_SIGN_INS = 6;
const FIRST_WAIT_S = 5;
const LONGEST_WAIT_S = 300;
const LONGEST_OUTAGE_MS = 86_400_000;
const NO_SESSION = new Error('There was no room for a session.');

/** As long as the site asks, or else as long as the outage has lasted so far. */
function nextTry(askedSeconds = 0, downSince: number): number {
  const lasted = (Date.now() - downSince) / 1000;
  const seconds = askedSeconds || Math.min(LONGEST_WAIT_S, Math.max(FIRST_WAIT_S, lasted));
  return Date.now() + Math.min(seconds * 1000, LONGEST_OUTAGE_MS);
}

/** Takes a run that the queue has started through one attempt. Afterwards it has ended, or is queued again. */
export class Attempts {
  /** For a run that is tried again after a sign-in, the page that asked for it. */
  private readonly askedAt = new Map<string, string>();

  constructor(
    private readonly parts: RunParts,
    private readonly secrets: Map<string, Secrets>,
    /** Tells the queue that a run no longer takes a place. */
    private readonly advance: () => void,
  ) {}

  /** It never rejects. */
  perform(run: StoredRun, lane?: Lane): Promise<void> {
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
        else if ((lane || run.internal.givesRows) && isDown && !signal.aborted)
          conclude = () => {
            const notBefore = nextTry(stopped.retry_after_seconds, downSince);
            if (lane) this.waitForSite(lane, stopped.message, notBefore);
            requeue({ downSince, notBefore: lane ? undefined : notBefore });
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
      run.internal.identity ??= this.parts.doneRows.identifier(run.skill, plan)(run.params ?? {});
    }
    const signedOut = await this.checkSignIn(run, lane);
    if (signedOut) return { result: signedOut };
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

  /** Once for a schedule's run or batch. After a sign-in, the row's own try decides. */
  private async checkSignIn(run: StoredRun, lane?: Lane): Promise<SkillRun | undefined> {
    const { computer } = this.parts;
    if (!(lane?.batch ?? run).schedule || run.internal.signIns) return undefined;
    if (!lane) return stopIfSignedOut(computer, acceptedPlan(computer, { ...run, trial: true }), run);
    lane.signInCheck ??= stopIfSignedOut(computer, lane.plan, run);
    return lane.signInCheck.finally(() => (lane.signInCheck = Promise.resolve(undefined)));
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
      isRetry: Boolean(run.internal.signIns),
      signal,
      onAsked: ({ session }) =>
        void executor.persistently(() => isOver(run) || store.update(run, { sign_in: session.name })),
    });
    if (passed) this.askedAt.set(run.id, url);
    return passed && !signal.aborted;
  }

  private waitForSite(lane: Lane, message: string, notBefore: number): void {
    const { batches } = this.parts;
    const { state, waits_until = '' } = batches.get(lane.batch.id);
    if (state !== 'running') return;
    const until = Math.max(Date.parse(waits_until) || 0, notBefore);
    const reason = `The site is down or asks for a pause. It goes on by itself. ${message}`;
    batches.save(lane.batch.id, { waits_until: new Date(until).toISOString(), reason });
  }

  private count({ state, reason, started_at = '' }: StoredRun, lane: Lane): void {
    const { store, batches } = this.parts;
    const { id, pause_after } = lane.batch;
    if (state === 'canceled') return;
    const { waits_until } = batches.get(id);
    if (waits_until && waits_until <= started_at)
      batches.save(id, { waits_until: undefined, reason: undefined });
    lane.failuresInARow = wentWell(state) ? 0 : lane.failuresInARow + 1;
    if (lane.failuresInARow < pause_after || !store.queued(id, 1).length) return;
    batches.pause(id, `${lane.failuresInARow} rows in a row failed. The last: ${reason}`);
    lane.failuresInARow = 0;
  }

  /** A goal, which the agent's turn carries out. It never rejects. */
  async pursue(run: StoredRun): Promise<void> {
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
}
