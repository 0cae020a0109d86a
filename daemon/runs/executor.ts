import { addAbortListener, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import type { RunRecorder } from '../computer/session-skills.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { RunState } from '../contract/runs.ts';
import type { RunSkill, SkillRun } from '../contract/skills.ts';
import type { CommitRecord, RunObserver } from '../skills/replay/run-observer.ts';
import { isStorageError } from './database.ts';
import type { DoneRows } from './done-rows.ts';
import type { Kept } from './downloads.ts';
import { now, type RunStore, type StoredRun, sentBy } from './run-store.ts';
import type { Traces } from './traces.ts';

export const CANCELED = new ConiferError('run-conflict', 'The run was canceled.');
export const CLOSING = new ConiferError('computer-stopped', 'The daemon is shutting down.');
export const STORAGE_RETRY_MS = 1000;

export type Secrets = RunSkill['secrets'];

/** Every replay of a skill passes through here, whoever asked for it, and gets a record that stays true. */
export class Executor {
  private readonly active = new Map<
    string,
    { run: StoredRun; abort: AbortController; done: Promise<unknown> }
  >();
  private closed = false;

  constructor(
    private readonly computer: Computer,
    private readonly store: RunStore,
    private readonly traces: Traces,
    private readonly doneRows: DoneRows,
  ) {}

  /** Those that are under way, or wait for a sign-in. */
  get runs(): StoredRun[] {
    return [...this.active.values()].map(({ run }) => run);
  }

  /** For a caller who has a session and waits: a route, an MCP client, the agent, or the sign-in gate. */
  readonly record: RunRecorder = async (name, request, caller, replay) => {
    const abort = new AbortController();
    const link = addAbortListener(caller.signal, () => abort.abort(caller.signal.reason));
    let settle = () => {};
    const done = new Promise<void>((resolve) => (settle = resolve));
    let run: StoredRun | undefined;
    let add: (() => StoredRun) | undefined;
    const stored = () => {
      run ??= add?.();
      if (!run) throw new Error('The run has not begun.');
      this.active.set(run.id, { run, abort, done });
      return run;
    };
    const observer: RunObserver = {
      began: (begun) => {
        const { skills } = this.computer;
        const plan = skills.plan(skills.find(name, begun.version));
        const fields = {
          skill: name,
          ...caller.redactAll(begun),
          dry_run: request.dry_run,
          session: caller.session,
        };
        add = () =>
          this.store.add({
            kind: 'skill',
            state: 'running',
            ...fields,
            started_at: now(),
            internal: { identity: this.doneRows.identifier(name, plan)(begun.params) },
          });
        // A run that only reads can do without its record on a full disk.
        this.ifPossible(stored);
      },
      commit: (record) => this.commit(stored(), record),
      others: () => this.doneRows.latestValues(name, run?.id),
      stepped: (step, picture) => run && this.traces.add(run.id, step, picture),
    };
    const end = (write: (run: StoredRun) => unknown) => {
      const begun = run;
      if (begun) void this.persistently(() => write(begun)).finally(() => this.active.delete(begun.id));
    };
    try {
      const finished = await replay(abort.signal, observer);
      finished.run.run_id = run?.id;
      end((run) => this.finish(run, finished.run, abort.signal));
      return finished;
    } catch (error) {
      end((run) => this.store.abandon(run, 'stopped', messageOf(error)));
      throw error;
    } finally {
      link[Symbol.dispose]();
      settle();
    }
  };

  /** Lets `work` be canceled by its run's id. */
  track(run: StoredRun, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const abort = new AbortController();
    const done = work(abort.signal).finally(() => this.active.delete(run.id));
    this.active.set(run.id, { run, abort, done });
    return done;
  }

  /** One attempt at a stored run. It throws the disk's error if a commit could not leave for want of its record. */
  async attempt(run: StoredRun, session: Session, secrets: Secrets, outer: AbortSignal): Promise<SkillRun> {
    const { skill = '', params, version, dry_run, internal } = run;
    const { timeout_ms, movable: fresh, commits: earlier } = internal;
    const abort = new AbortController();
    const { signal } = abort;
    const links = [outer, session.signal].map((each) =>
      addAbortListener(each, () => abort.abort(each.reason)),
    );
    const release = session.work();
    let unstored: unknown;
    const observer: RunObserver = {
      began() {},
      commit: (record) => {
        try {
          this.commit(run, record);
        } catch (error) {
          unstored = error;
          throw error;
        }
      },
      others: () => this.doneRows.latestValues(skill, run.id),
      stepped: (step, picture) => this.traces.add(run.id, step, picture),
    };
    try {
      this.store.update(run, { session: session.name });
      while (session.control.held) await once(session.control, 'change', { signal });
      // Its version was checked when it was accepted, and may since have given way to a newer one.
      const request = { params, secrets, version, dry_run, timeout_ms, trial: true, repair: false };
      const result = await session.skills.run(skill, request, {
        operator: true,
        signal,
        fresh,
        observer,
        earlier,
      });
      if (unstored && result.stopped) throw unstored;
      return result;
    } finally {
      // The last picture needs the session, which may go next.
      await this.traces.settled(run.id);
      for (const link of links) link[Symbol.dispose]();
      release();
    }
  }

  finish(
    run: StoredRun,
    { stopped, sent, confirmed, data, url }: SkillRun,
    signal: AbortSignal,
    kept: Kept = {},
  ): void {
    // An attempt that ended before it could look knows less than the records.
    const recorded = sentBy(run);
    const whole = stopped && sent.state === 'nothing' ? recorded : sent;
    // One that found its record by the read-back has opened no page of its own.
    const pages = [url, run.internal.commits?.findLast(({ resume }) => resume)?.resume?.url];
    let state: RunState = 'stopped';
    if (whole.state === 'unknown') state = 'unknown';
    else if (!stopped) state = kept.reason ? 'stopped' : 'completed';
    else if (stopped.reason === 'dry_run') state = 'dry_run';
    else if (signal.reason === CANCELED && whole.state === 'nothing') state = 'canceled';
    this.store.end(run, state, {
      reason: stopped ? `At step ${stopped.step} of the skill: ${stopped.message}` : kept.reason,
      stop_reason: stopped?.reason,
      outputs: kept.outputs ?? data,
      artifacts: kept.artifacts ?? run.artifacts,
      sent: whole,
      confirmed: confirmed && state === 'completed',
      url: pages.find((page) => page?.startsWith('http')),
    });
  }

  /** Writes what must not be lost, again and again until the disk has room for it. It never rejects. */
  async persistently(write: () => unknown): Promise<void> {
    for (; ; await delay(STORAGE_RETRY_MS)) {
      try {
        return void write();
      } catch (err) {
        if (isStorageError(err) && !this.closed) continue;
        return this.computer.log.error({ err }, "a run's record was not kept");
      }
    }
  }

  /** Resolves when it has ended. False if it is not under way here. */
  async cancel(id: string): Promise<boolean> {
    const { abort, done } = this.active.get(id) ?? {};
    abort?.abort(CANCELED);
    await done;
    return abort !== undefined;
  }

  /** A run that has begun to commit gets a moment to learn its outcome. */
  async close(graceMs: number): Promise<void> {
    this.closed = true;
    const all = [...this.active.values()];
    const timer = setTimeout(() => {
      for (const { abort } of all) abort.abort(CLOSING);
    }, graceMs);
    for (const { run, abort } of all)
      if (run.state !== 'running' || sentBy(run).state === 'nothing') abort.abort(CLOSING);
    await Promise.allSettled(all.map(({ done }) => done));
    clearTimeout(timer);
  }

  private commit(run: StoredRun, record: CommitRecord): void {
    const { commits: before = [] } = run.internal;
    const others = before.filter(({ number }) => number !== record.number);
    const commits = [...others, { ...record }].sort((a, b) => a.number - b.number);
    const write = () => this.doneRows.note(this.store.update({ ...run }, {}, { commits }));
    const isKnown = before.some(({ number, state }) => number === record.number && state !== 'refused');
    if (record.state === 'sending' && !isKnown) this.store.db.beforeSending(write);
    // What has left can't be held back. Until this is stored, the disk has the more cautious `sending`.
    else this.ifPossible(() => this.store.db.together(write));
    run.internal.commits = commits;
  }

  private ifPossible(work: () => unknown): void {
    try {
      work();
    } catch (err) {
      this.computer.log.warn({ err }, "a run's record was not kept");
    }
  }
}
