import { createHash, randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ConiferError } from '../contract/errors.ts';
import { isLive } from '../contract/run-words.ts';
import type { Run, RunState, RunsQuery } from '../contract/runs.ts';
import { sentOf } from '../skills/outcome/sent.ts';
import type { CommitRecord } from '../skills/replay/run-observer.ts';
import type { RunsDatabase } from './database.ts';
import type { RowIdentity } from './rows/identity.ts';

/** So many rows are read or written before others get their turn. */
const PAGE = 200;

export interface StoredRun extends Run {
  /** What the API doesn't show. */
  internal: {
    /** It has no session of its caller's, so it can begin again after a restart. */
    movable?: boolean;
    /** Its requests that may have changed the site, through all its attempts. */
    commits?: CommitRecord[];
    /** For an agent's turn: a change of it may have been made. */
    hasSent?: boolean;
    trial?: boolean;
    timeout_ms?: number;
    hasSecrets?: boolean;
    /** Of the request, to tell a repeated idempotency key from a reused one. */
    digest?: string;
    /** A batch's row as it stood in the file. */
    cells?: Record<number, string>;
    identity?: RowIdentity;
    /** What is wrong with the row. It can't run until that is corrected. */
    problem?: string;
    /** It runs although an earlier run has done it. */
    again?: boolean;
    /** How often it has met a sign-in since it was asked for. */
    signIns?: number;
    /** Since when the site has been down for it. */
    downSince?: number;
    notBefore?: number;
    /** A batch waits for its outputs. */
    givesRows?: boolean;
    /** The run that its line names, in a file of results. */
    earlier?: string;
  };
}

export const now = (): string => new Date().toISOString();

export const shown = ({ internal: _, ...run }: StoredRun): Run => run;

export const digestOf = (request: object): string =>
  createHash('sha256')
    .update(JSON.stringify({ ...request, secrets: undefined }))
    .digest('base64url');

export const keyReused = () =>
  new ConiferError('run-conflict', 'That idempotency key was used for another request. Choose a new one.');

export const sentBy = ({ internal: { commits = [] } }: StoredRun): NonNullable<Run['sent']> =>
  sentOf(commits);

/** Whether another attempt would know what the site has of it. A run of an older release has no such records. */
export const canGoOn = (run: StoredRun): boolean =>
  (run.sent?.state ?? 'nothing') === 'nothing' || sentBy(run).state !== 'nothing';

/** A Computer's runs as records. They are also its queue. */
export class RunStore extends EventEmitter<{
  ending: [StoredRun];
  ended: [StoredRun];
  resolved: [StoredRun];
}> {
  constructor(readonly db: RunsDatabase) {
    super();
    this.setMaxListeners(0);
  }

  add(fields: Omit<StoredRun, 'id' | 'created_at'>, key?: string): StoredRun {
    const run = { id: randomUUID(), ...fields, created_at: now() };
    this.db.run(
      'INSERT INTO runs (id, idempotency_key, batch_id, state, record) VALUES (?, ?, ?, ?, ?)',
      ...[run.id, key ?? null, run.batch_id ?? null, run.state, JSON.stringify(run)],
    );
    return run;
  }

  update(run: StoredRun, changes: Partial<Run>, internal: StoredRun['internal'] = {}): StoredRun {
    const next = { ...run, ...changes, internal: { ...run.internal, ...internal } };
    this.db.run(
      'UPDATE runs SET state = ?, record = ? WHERE id = ?',
      next.state,
      JSON.stringify(next),
      run.id,
    );
    return Object.assign(run, next);
  }

  /** Listeners write in the same transaction, so that no webhook is lost and no row forgotten. */
  end(run: StoredRun, state: RunState, changes: Partial<Run> = {}): StoredRun {
    const ended = { ...run };
    this.db.together(() => {
      this.emit('ending', this.update(ended, { ...changes, state, sign_in: undefined, ended_at: now() }));
    });
    this.emit('ended', Object.assign(run, ended));
    return run;
  }

  /** Changes how a run has ended. */
  resolve(run: StoredRun, state: RunState, changes: Partial<Run>): StoredRun {
    this.emit('resolved', this.update(run, { ...changes, state }));
    return run;
  }

  /** Ends a run that has no result. It is `state` only if its records show that it sent nothing. */
  abandon(run: StoredRun, state: 'stopped' | 'canceled', reason?: string): StoredRun {
    if (run.kind !== 'skill') return this.end(run, state, { reason });
    const sent = sentBy(run);
    const truly = { nothing: state, committed: 'stopped', unknown: 'unknown' } as const;
    const why =
      reason ?? (sent.state === 'nothing' ? undefined : 'It was canceled after it had begun to send.');
    return this.end(run, truly[sent.state], { reason: why, sent, confirmed: false });
  }

  /** Its commits stay, so that the next attempt goes on after them. */
  requeue(run: StoredRun, changes: Partial<Run> = {}, internal: StoredRun['internal'] = {}): StoredRun {
    const blank = {
      reason: undefined,
      stop_reason: undefined,
      sent: undefined,
      confirmed: undefined,
      sign_in: undefined,
      done_by: undefined,
      dismissed: undefined,
      ended_at: undefined,
    };
    const session = run.internal.movable ? undefined : run.session;
    return this.update(run, { ...blank, ...changes, state: 'queued', session }, internal);
  }

  get(id: string): StoredRun {
    const [run] = this.db.records<StoredRun>('SELECT record FROM runs WHERE id = ?', id);
    if (run) return run;
    throw new ConiferError('run-not-found', 'No run has that id. List the runs.');
  }

  withKey(key: string | undefined): StoredRun | undefined {
    return this.db.records<StoredRun>('SELECT record FROM runs WHERE idempotency_key = ?', key ?? null)[0];
  }

  /** The oldest queued runs of a batch, or of none. */
  queued(batchId: string | null, limit: number): StoredRun[] {
    const sql = "SELECT record FROM runs WHERE batch_id IS ? AND state = 'queued' ORDER BY place LIMIT ?";
    return this.db.records(sql, batchId, limit);
  }

  /** With null, only those of no batch. */
  inState(state: RunState, batchId?: string | null): StoredRun[] {
    return batchId === undefined
      ? this.db.records('SELECT record FROM runs WHERE state = ?', state)
      : this.db.records('SELECT record FROM runs WHERE batch_id IS ? AND state = ?', batchId, state);
  }

  list({ state, skill, batch, before, limit }: RunsQuery): StoredRun[] {
    const filters = [
      [state, 'state = ?'],
      [skill, "record ->> 'skill' = ?"],
      [batch ?? (state ? undefined : null), 'batch_id IS ?'],
      [before, 'place < (SELECT place FROM runs WHERE id = ?)'],
    ].filter(([value]) => value !== undefined);
    const where = filters.map(([, condition]) => condition).join(' AND ');
    const sql = `SELECT record FROM runs WHERE ${where} ORDER BY place DESC LIMIT ?`;
    return this.db.records(sql, ...filters.map(([value]) => value), limit);
  }

  /** A batch's rows in their order. Others get their turn after each page. */
  async *pagesOf(batchId: string, state?: RunState): AsyncGenerator<StoredRun[]> {
    const sql = `SELECT place, record FROM runs WHERE batch_id = ? ${state ? 'AND state = ?' : ''} AND place > ? ORDER BY place LIMIT ${PAGE}`;
    for (let after = 0; ; await nextTurn()) {
      const page = this.db.rows<{ place: number; record: string }>(
        sql,
        batchId,
        ...(state ? [state] : []),
        after,
      );
      if (!page.length) return;
      yield page.map(({ record }) => JSON.parse(record));
      after = page.at(-1)?.place ?? after;
    }
  }

  async change(batchId: string, state: RunState, work: (run: StoredRun) => void): Promise<void> {
    for await (const page of this.pagesOf(batchId, state)) this.db.together(() => page.forEach(work));
  }

  /** How many other rows of its batch have these values. */
  countLike({ id, batch_id }: StoredRun, digest: string): number {
    const sql = 'SELECT count(*) AS count FROM runs WHERE batch_id = ? AND id != ? AND instr(record, ?)';
    return this.db.rows<{ count: number }>(sql, batch_id ?? null, id, `"digest":"${digest}"`)[0]?.count ?? 0;
  }

  counts(batchId: string): Partial<Record<RunState, number>> {
    const sql = 'SELECT state, count FROM counts WHERE batch_id = ? AND count > 0';
    return Object.fromEntries(
      this.db
        .rows<{ state: RunState; count: number }>(sql, batchId)
        .map(({ state, count }) => [state, count]),
    );
  }

  /** After the daemon's end, however that came. A run that can move goes on from the records of its commits. */
  recover(before: string): void {
    const left = (state: RunState) => this.inState(state).filter(({ created_at }) => created_at < before);
    for (const run of left('needs_input')) this.update(run, { state: 'ended' });
    for (const run of [...left('running'), ...left('waiting_for_sign_in')]) {
      if (run.kind === 'mcp') this.end(run, 'ended');
      else if (run.kind === 'agent')
        this.end(run, run.internal.hasSent ? 'unknown' : 'stopped', {
          reason: 'The daemon ended during this turn. Its trace shows how far it got.',
        });
      else if (run.internal.movable) this.requeue(run);
      else this.abandon(run, 'stopped', 'The daemon ended during this run.');
    }
  }

  /** Removes a batch's rows a page at a time, and gives the ids of those that have a trace. */
  remove(batchId: string): AsyncGenerator<string> {
    return this.removeWhere('batch_id = ?', batchId);
  }

  /** As `remove`, for the runs of no batch that ended before a time. An unknown one waits for its person. */
  expire(before: string): AsyncGenerator<string> {
    return this.removeWhere("batch_id IS NULL AND state != 'unknown' AND record ->> 'ended_at' < ?", before);
  }

  private async *removeWhere(condition: string, value: string): AsyncGenerator<string> {
    const sql = `DELETE FROM runs WHERE place IN (SELECT place FROM runs WHERE ${condition} LIMIT ${PAGE})
                 RETURNING id, id IN (SELECT run_id FROM traces) AS traced`;
    for (; ; await nextTurn()) {
      const removed = this.db.rows<{ id: string; traced: number }>(sql, value);
      if (!removed.length) return;
      yield* removed.filter(({ traced }) => traced).map(({ id }) => id);
    }
  }
}

export const isOver = ({ state }: Run): boolean => !isLive(state);
