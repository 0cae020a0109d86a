import { addAbortListener, once } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { ConiferError, hasSlug, messageOf } from '../contract/errors.ts';
import type { Run, RunState } from '../contract/runs.ts';
import type { RunSkill, SkillRun } from '../contract/skills.ts';
import type { RunObserver } from '../skills/replay/run-observer.ts';
import { now, type RunStore, type StoredRun } from './run-store.ts';
import type { SignInGate } from './sign-in-gate.ts';
import type { Traces } from './traces.ts';

const MOST_SIGN_INS = 4;
const CANCELED = new ConiferError('run-conflict', 'The run was canceled.');
const CLOSING = new ConiferError('computer-stopped', 'The daemon is shutting down.');

type Secrets = RunSkill['secrets'];

/** Carries out runs of skills, and keeps their records true. */
export class Executor {
  private readonly active = new Map<string, { abort: AbortController; done: Promise<unknown> }>();

  constructor(
    private readonly computer: Computer,
    private readonly store: RunStore,
    private readonly traces: Traces,
    private readonly gate: SignInGate,
  ) {}

  /** A stored run. Afterwards it has ended, or is queued again because its Computer went away before anything was sent. */
  perform(run: StoredRun, session: Session, secrets: Secrets): Promise<void> {
    this.store.update(run, { state: 'running', session: session.name, started_at: now() });
    return this.track(run.id, session.signal, async (signal) => {
      const release = session.work();
      try {
        const result = await this.untilSignedIn(run, session, secrets, signal);
        const artifacts = run.internal.movable ? await this.keepDownloads(session) : {};
        this.finish(run, result, signal, artifacts);
      } catch (error) {
        if (run.internal.committing) this.store.end(run, 'unknown', { reason: messageOf(error) });
        else if (this.mayRequeue(run, signal)) this.store.requeue(run);
        else
          this.store.end(run, signal.reason === CANCELED ? 'canceled' : 'stopped', {
            reason: messageOf(error),
          });
      } finally {
        // The last picture needs the session, which may go next.
        await this.traces.settled();
        release();
      }
    });
  }

  /** A run for a caller who waits for it. It has a record if the request was in order, and goes on without one on a full disk. */
  async attend(
    session: Session,
    skill: string,
    request: RunSkill,
    caller: { operator: boolean; signal: AbortSignal },
  ): Promise<SkillRun> {
    let run: StoredRun | undefined;
    const abort = new AbortController();
    const link = addAbortListener(caller.signal, () => abort.abort(caller.signal.reason));
    let settle = () => {};
    const done = new Promise<void>((resolve) => (settle = resolve));
    const ifPossible = (work: () => void) => {
      try {
        work();
      } catch (err) {
        session.log.warn({ err }, "a run's record was not kept");
      }
    };
    const observer: RunObserver = {
      began: (begun) =>
        ifPossible(() => {
          const fields = {
            skill,
            ...session.secrets.redactAll(begun),
            dry_run: request.dry_run,
            session: session.name,
            started_at: now(),
          };
          run = this.store.add({ kind: 'skill', state: 'running', ...fields, internal: {} });
          this.active.set(run.id, { abort, done });
        }),
      commit: (record) => ifPossible(() => run && this.observerOf(run).commit(record)),
      stepped: (step, picture) => run && this.traces.add(run.id, step, picture),
    };
    try {
      const result = await session.skills.run(skill, request, { ...caller, signal: abort.signal, observer });
      ifPossible(() => run && this.finish(run, result, abort.signal));
      return { ...result, run_id: run?.id };
    } catch (error) {
      ifPossible(
        () =>
          run &&
          this.store.end(run, run.internal.committing ? 'unknown' : 'stopped', { reason: messageOf(error) }),
      );
      throw error;
    } finally {
      link[Symbol.dispose]();
      this.active.delete(run?.id ?? '');
      settle();
    }
  }

  /** Resolves when it has ended. False if it is not under way here. */
  async cancel(id: string): Promise<boolean> {
    const { abort, done } = this.active.get(id) ?? {};
    abort?.abort(CANCELED);
    await done;
    return abort !== undefined;
  }

  /** A run in the midst of a commit gets a moment to learn its outcome. */
  async close(graceMs: number): Promise<void> {
    const all = [...this.active];
    const timer = setTimeout(() => {
      for (const [, { abort }] of all) abort.abort(CLOSING);
    }, graceMs);
    for (const [id, { abort }] of all) if (!this.store.get(id).internal.committing) abort.abort(CLOSING);
    await Promise.allSettled(all.map(([, { done }]) => done));
    clearTimeout(timer);
  }

  private track(id: string, outer: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const abort = new AbortController();
    const link = addAbortListener(outer, () => abort.abort(outer.reason));
    const done = work(abort.signal).finally(() => {
      link[Symbol.dispose]();
      this.active.delete(id);
    });
    this.active.set(id, { abort, done });
    return done;
  }

  private async untilSignedIn(
    run: StoredRun,
    session: Session,
    secrets: Secrets,
    signal: AbortSignal,
  ): Promise<SkillRun> {
    const {
      skill = '',
      params,
      version,
      dry_run,
      internal: { trial, timeout_ms, movable },
    } = run;
    const request = { params, secrets, version, dry_run, trial, timeout_ms, repair: false };
    for (let round = 0; ; round++) {
      while (session.control.held) await once(session.control, 'change', { signal });
      const since = Date.now();
      const result = await session.skills.run(skill, request, {
        operator: true,
        signal,
        fresh: movable,
        observer: this.observerOf(run),
      });
      if (
        result.stopped?.reason !== 'signed_out' ||
        result.sent.state !== 'nothing' ||
        round === MOST_SIGN_INS
      )
        return result;
      this.store.update(
        run,
        { state: 'waiting_for_sign_in', reason: result.stopped.message },
        { committing: false },
      );
      const onAsked = ({ session: { name } }: { session: Session }) =>
        void this.store.update(run, { sign_in: name });
      const signedIn = await this.gate.pass({
        url: result.url,
        since,
        needsPerson: round > 1,
        session,
        signal,
        onAsked,
      });
      signal.throwIfAborted();
      if (!signedIn) return result;
      this.store.update(run, { state: 'running', reason: undefined, sign_in: undefined });
    }
  }

  private observerOf(run: StoredRun): RunObserver {
    return {
      began() {},
      commit: () => {
        if (!run.internal.committing)
          this.store.db.durably(() => this.store.update(run, {}, { committing: true }));
      },
      stepped: (step, picture) => this.traces.add(run.id, step, picture),
    };
  }

  private finish(
    run: StoredRun,
    { stopped, sent, confirmed, data }: SkillRun,
    signal: AbortSignal,
    files: Partial<Run> = {},
  ): void {
    const wasCutOff =
      stopped?.reason === 'interrupted' || stopped?.reason === 'failed' || this.computer.state !== 'running';
    // A run that was cut off may not have seen the request that its input caused.
    const isUnknown =
      sent.state === 'unknown' ||
      (stopped && wasCutOff && run.internal.committing && sent.state === 'nothing');
    if (stopped && !isUnknown && sent.state === 'nothing' && this.mayRequeue(run, signal))
      return void this.store.requeue(run);
    let state: RunState = 'stopped';
    if (isUnknown) state = 'unknown';
    else if (!stopped) state = files.reason ? 'stopped' : 'completed';
    else if (stopped.reason === 'dry_run') state = 'dry_run';
    else if (signal.reason === CANCELED && sent.state === 'nothing') state = 'canceled';
    this.store.end(run, state, {
      reason: stopped && `At step ${stopped.step} of the skill: ${stopped.message}`,
      stop_reason: stopped?.reason,
      outputs: data,
      sent: isUnknown ? { ...sent, state: 'unknown' } : sent,
      confirmed,
      ...files,
    });
  }

  private mayRequeue(run: StoredRun, { reason }: AbortSignal): boolean {
    return (
      Boolean(run.internal.movable) &&
      reason !== CANCELED &&
      (reason === CLOSING || this.computer.state !== 'running')
    );
  }

  /** The session is the run's own and will go, so what it downloaded becomes artifacts. */
  private async keepDownloads(session: Session): Promise<Partial<Run>> {
    const { workdir } = session;
    const artifacts: string[] = [];
    try {
      for (const { relative_path, name } of (await workdir.list({ path: 'downloads' })).entries) {
        const { stream: source, size } = await workdir.read(relative_path);
        artifacts.push(
          (await this.computer.artifacts.add({ session, filename: name, createdBy: 'agent', source, size }))
            .id,
        );
        await workdir.delete(relative_path);
      }
    } catch (error) {
      if (hasSlug(error, 'file-not-found')) return {};
      await workdir.delete('downloads').catch(() => {});
      return { artifacts, reason: `A download could not be kept: ${messageOf(error)}` };
    }
    return artifacts.length ? { artifacts } : {};
  }
}
