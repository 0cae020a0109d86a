import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import { ConiferError } from '../contract/errors.ts';
import { isLive } from '../contract/run-words.ts';
import type { Batch, ResumeBatch, RunState, StartBatch } from '../contract/runs.ts';
import type { RunSkill } from '../contract/skills.ts';
import { readBatchFile } from './batch-file.ts';
import { BatchPool } from './batch-pool.ts';
import { chooseSkill } from './choose-skill.ts';
import type { Executor } from './executor.ts';
import { digestOf, keyReused, now, type RunStore } from './run-store.ts';

export interface StoredBatch extends Omit<Batch, 'counts'> {
  file: { columns: string[]; delimiter: string; outputs: string[]; digest: string; hasSecrets: boolean };
}

/** A Computer's batches: their records, and which of them are being worked on. */
export class Batches extends EventEmitter<{ halted: [Batch] }> {
  private readonly secrets = new Map<string, RunSkill['secrets']>();
  private readonly pools = new Map<string, BatchPool>();
  private closed = false;

  constructor(
    private readonly computer: Computer,
    private readonly store: RunStore,
    private readonly executor: Executor,
  ) {
    super();
    this.setMaxListeners(0);
  }

  /** Throws for what is wrong with a request or any of its rows. */
  check(request: StartBatch) {
    const { plan, version } = chooseSkill(this.computer, request, true);
    const inVault = this.computer.vault.listIfUnlocked().map(({ name }) => name);
    const lacking = Object.entries(plan.secrets).find(
      ([name, { vault = name }]) => !request.secrets?.[name] && !inVault.includes(vault),
    );
    if (lacking && plan.format === 1)
      throw new ConiferError(
        'invalid-field',
        `The secret ${lacking[0]} is missing. Give it, or store it in the vault.`,
      );
    return { version, ...readBatchFile(request.content, plan) };
  }

  start(request: StartBatch, { key, schedule }: { key?: string; schedule?: string } = {}): Batch {
    const { db } = this.store;
    const { content: _, secrets, ...settings } = request;
    const digest = digestOf(request);
    const [earlier] = db.records<StoredBatch>(
      'SELECT record FROM batches WHERE idempotency_key = ?',
      key ?? null,
    );
    if (earlier && earlier.file.digest !== digest) throw keyReused();
    if (earlier) return this.describe(earlier);
    const {
      version: { version, outputs },
      columns,
      delimiter,
      rows,
    } = this.check(request);
    const file = { columns, delimiter, outputs, digest, hasSecrets: Object.keys(secrets ?? {}).length > 0 };
    const batch: StoredBatch = {
      id: randomUUID(),
      ...settings,
      version,
      state: 'running',
      rows: rows.length,
      schedule,
      created_at: now(),
      file,
    };
    const { skill, dry_run, trial, timeout_ms } = settings;
    db.durably(() => {
      db.run(
        'INSERT INTO batches (id, idempotency_key, record) VALUES (?, ?, ?)',
        batch.id,
        key ?? null,
        JSON.stringify(batch),
      );
      for (const { line: row, cells, params } of rows)
        this.store.add({
          kind: 'skill',
          state: 'queued',
          skill,
          version,
          params,
          dry_run,
          batch_id: batch.id,
          row,
          internal: { movable: true, trial, timeout_ms, cells },
        });
    });
    this.secrets.set(batch.id, secrets);
    this.advance();
    return this.get(batch.id);
  }

  list(): Batch[] {
    return this.store.db
      .records<StoredBatch>('SELECT record FROM batches ORDER BY place DESC LIMIT 100')
      .map((batch) => this.describe(batch));
  }

  get(id: string): Batch {
    return this.describe(this.stored(id));
  }

  stored(id: string): StoredBatch {
    const [batch] = this.store.db.records<StoredBatch>('SELECT record FROM batches WHERE id = ?', id);
    if (batch) return batch;
    throw new ConiferError('batch-not-found', 'No batch has that id. List the batches.');
  }

  pause(id: string, reason?: string): Batch {
    if (this.stored(id).state === 'running') this.halt(id, { state: 'paused', reason });
    return this.get(id);
  }

  resume(id: string, { retry, secrets }: ResumeBatch): Batch {
    if (secrets) this.secrets.set(id, secrets);
    if (this.stored(id).file.hasSecrets && !this.secrets.has(id))
      throw new ConiferError('invalid-field', "This batch's secrets are no longer held. Give them again.");
    this.store.db.durably(() => {
      const failed = retry
        ? [...this.store.inState('stopped', id), ...this.store.inState('canceled', id)]
        : [];
      for (const run of failed) if ((run.sent?.state ?? 'nothing') === 'nothing') this.store.requeue(run);
      if (this.store.next(id) || this.stored(id).state === 'paused')
        this.save(id, { state: 'running', reason: undefined, ended_at: undefined });
    });
    this.advance();
    return this.get(id);
  }

  /** Rows under way go on to their end, so that their outcome is known. */
  async cancel(id: string): Promise<Batch> {
    if (this.stored(id).ended_at) return this.get(id);
    this.store.db.durably(() => {
      for (const run of this.store.inState('queued', id))
        this.store.update(run, { state: 'canceled', ended_at: now() });
      this.save(id, { state: 'canceled' });
    });
    const pool = this.pools.get(id);
    pool?.stop();
    await Promise.all(
      this.store.inState('waiting_for_sign_in', id).map((run) => this.executor.cancel(run.id)),
    );
    await pool?.done;
    this.halt(id, { ended_at: now() });
    return this.get(id);
  }

  /** Gives each batch that should run its pool of sessions. */
  advance(): void {
    if (this.closed || this.computer.state !== 'running') return;
    for (const batch of this.store.db.records<StoredBatch>(
      "SELECT record FROM batches WHERE record ->> 'state' = 'running'",
    )) {
      const { id } = batch;
      if (this.pools.has(id)) continue;
      if (!this.store.next(id)) this.halt(id, { state: 'ended', ended_at: now() });
      else if (batch.file.hasSecrets && !this.secrets.has(id))
        this.pause(id, 'Its secrets were lost when the daemon ended. Resume it with them.');
      else this.work(batch);
    }
  }

  /** A crash may have cut a cancel short. */
  async finishCancels(): Promise<void> {
    const sql =
      "SELECT record FROM batches WHERE record ->> 'state' = 'canceled' AND record ->> 'ended_at' IS NULL";
    for (const { id } of this.store.db.records<StoredBatch>(sql)) await this.cancel(id);
  }

  close(): void {
    this.closed = true;
    for (const pool of this.pools.values()) pool.stop();
  }

  /** Removes the batches that ended before a time, and returns their runs' ids. One with an unknown row stays. */
  expire(before: string): string[] {
    const { db } = this.store;
    const old = db.records<StoredBatch>("SELECT record FROM batches WHERE record ->> 'ended_at' < ?", before);
    const isOpen = (state: string) => state === 'unknown' || isLive(state as RunState);
    return old
      .filter(({ id }) => !Object.keys(this.store.counts(id)).some(isOpen))
      .flatMap(({ id }) => {
        this.secrets.delete(id);
        const runs = db.rows<{ id: string }>('DELETE FROM runs WHERE batch_id = ? RETURNING id', id);
        db.run('DELETE FROM batches WHERE id = ?', id);
        return runs.map((run) => run.id);
      });
  }

  private work(batch: StoredBatch): void {
    const { computer, store, executor } = this;
    const pause = (reason: string) => void this.pause(batch.id, reason);
    const pool = new BatchPool(batch, {
      computer,
      store,
      executor,
      secrets: this.secrets.get(batch.id),
      pause,
    });
    this.pools.set(batch.id, pool);
    pool.done
      .then(() => {
        this.pools.delete(batch.id);
        this.advance();
      })
      .catch((err) => computer.log.error({ err }, 'a batch could not go on'));
  }

  private halt(id: string, changes: Partial<StoredBatch>): void {
    this.pools.get(id)?.stop();
    this.save(id, changes);
    this.emit('halted', this.get(id));
  }

  private save(id: string, changes: Partial<StoredBatch>): void {
    const { db } = this.store;
    db.durably(() =>
      db.run(
        'UPDATE batches SET record = ? WHERE id = ?',
        JSON.stringify({ ...this.stored(id), ...changes }),
        id,
      ),
    );
  }

  private describe({ file: _, ...batch }: StoredBatch): Batch {
    return { ...batch, counts: this.store.counts(batch.id) };
  }
}
