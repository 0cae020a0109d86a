import { createHash, randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import { isLive } from '../contract/run-words.ts';
import type { Run, RunState, RunsQuery } from '../contract/runs.ts';
import type { RunsDatabase } from './database.ts';

export interface StoredRun extends Run {
  /** What the API doesn't show. */
  internal: {
    /** It has no session of its caller's, so it can begin again after a restart. */
    movable?: boolean;
    /** Input that may have changed the site's data has been sent, or is about to be. */
    committing?: boolean;
    trial?: boolean;
    timeout_ms?: number;
    hasSecrets?: boolean;
    /** Of the request, to tell a repeated idempotency key from a reused one. */
    digest?: string;
    /** A batch's row as it stood in the file. */
    cells?: string[];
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

/** A Computer's runs as records. They are also its queue. */
export class RunStore extends EventEmitter<{ ended: [StoredRun] }> {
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
    Object.assign(run, changes, { internal: { ...run.internal, ...internal } });
    this.db.run('UPDATE runs SET state = ?, record = ? WHERE id = ?', run.state, JSON.stringify(run), run.id);
    return run;
  }

  end(run: StoredRun, state: RunState, changes: Partial<Run> = {}): StoredRun {
    this.update(run, { ...changes, state, sign_in: undefined, ended_at: now() });
    this.emit('ended', run);
    return run;
  }

  requeue(run: StoredRun): StoredRun {
    const blank = {
      reason: undefined,
      stop_reason: undefined,
      sent: undefined,
      sign_in: undefined,
      ended_at: undefined,
    };
    return this.update(run, { ...blank, state: 'queued', session: undefined }, { committing: false });
  }

  get(id: string): StoredRun {
    const [run] = this.db.records<StoredRun>('SELECT record FROM runs WHERE id = ?', id);
    if (run) return run;
    throw new ConiferError('run-not-found', 'No run has that id. List the runs.');
  }

  withKey(key: string | undefined): StoredRun | undefined {
    return this.db.records<StoredRun>('SELECT record FROM runs WHERE idempotency_key = ?', key ?? null)[0];
  }

  /** The oldest queued run of a batch, or of none. */
  next(batchId: string | null): StoredRun | undefined {
    const sql = "SELECT record FROM runs WHERE batch_id IS ? AND state = 'queued' ORDER BY place LIMIT 1";
    return this.db.records<StoredRun>(sql, batchId)[0];
  }

  inState(state: RunState, batchId?: string): StoredRun[] {
    return batchId
      ? this.db.records('SELECT record FROM runs WHERE batch_id = ? AND state = ?', batchId, state)
      : this.db.records('SELECT record FROM runs WHERE state = ?', state);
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

  /** A batch's rows in their order, read a page at a time. */
  *rowsOf(batchId: string): Generator<StoredRun> {
    const sql = 'SELECT place, record FROM runs WHERE batch_id = ? AND place > ? ORDER BY place LIMIT 500';
    for (let after = 0; ; ) {
      const page = this.db.rows<{ place: number; record: string }>(sql, batchId, after);
      if (!page.length) return;
      for (const { record } of page) yield JSON.parse(record);
      after = page.at(-1)?.place ?? after;
    }
  }

  counts(batchId: string): Partial<Record<RunState, number>> {
    const sql = 'SELECT state, count(*) AS count FROM runs WHERE batch_id = ? GROUP BY state';
    return Object.fromEntries(
      this.db
        .rows<{ state: RunState; count: number }>(sql, batchId)
        .map(({ state, count }) => [state, count]),
    );
  }

  /** After the daemon's end, however that came: what may have been sent is never sent again. */
  recover(): void {
    for (const run of this.inState('needs_input')) this.update(run, { state: 'ended' });
    for (const run of [...this.inState('running'), ...this.inState('waiting_for_sign_in')]) {
      if (run.kind === 'mcp') this.end(run, 'ended');
      else if (run.kind === 'agent')
        this.end(run, 'stopped', {
          reason: 'The daemon ended during this turn. Its trace shows how far it got.',
        });
      else if (run.internal.committing)
        this.end(run, 'unknown', { reason: 'The daemon ended while this was being sent. Look at the site.' });
      else if (run.internal.movable) this.requeue(run);
      else this.end(run, 'stopped', { reason: 'The daemon ended before anything was sent.' });
    }
  }

  /** Removes the ended runs of no batch from before a time, and returns their ids. An unknown one waits for its person. */
  expire(before: string): string[] {
    const sql = `DELETE FROM runs WHERE batch_id IS NULL AND state != 'unknown' AND record ->> 'ended_at' < ? RETURNING id`;
    return this.db.rows<{ id: string }>(sql, before).map(({ id }) => id);
  }
}

export const isOver = ({ state }: Run): boolean => !isLive(state);
