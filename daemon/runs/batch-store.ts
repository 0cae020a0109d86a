import { EventEmitter } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import type { Batch } from '../contract/runs.ts';
import type { RunStore } from './run-store.ts';

export interface StoredBatch extends Omit<Batch, 'counts' | 'unconfirmed'> {
  file: {
    columns: string[];
    delimiter: string;
    outputs: string[];
    digest: string;
    hasSecrets: boolean;
    /** The column of each parameter. */
    mapping?: Record<string, string | null>;
  };
  /** Its rows are not all stored yet. They may have to come from this run. */
  intake?: { run_id?: string };
}

/** A Computer's batches as records. */
export class BatchStore extends EventEmitter<{ halting: [Batch]; halted: [] }> {
  constructor(private readonly runs: RunStore) {
    super();
    this.setMaxListeners(0);
  }

  add(batch: StoredBatch, key?: string): void {
    const sql = 'INSERT INTO batches (id, idempotency_key, record) VALUES (?, ?, ?)';
    this.runs.db.run(sql, batch.id, key ?? null, JSON.stringify(batch));
  }

  get(id: string): StoredBatch {
    const [batch] = this.where('id = ?', id);
    if (batch) return batch;
    throw new ConiferError('batch-not-found', 'No batch has that id. List the batches.');
  }

  /** Oldest first. */
  where(condition: string, ...values: unknown[]): StoredBatch[] {
    return this.runs.db.records(`SELECT record FROM batches WHERE ${condition} ORDER BY place`, ...values);
  }

  latest(): StoredBatch[] {
    return this.runs.db
      .records<StoredBatch>('SELECT record FROM batches ORDER BY place DESC LIMIT 100')
      .filter(({ intake }) => !intake || intake.run_id);
  }

  running(): StoredBatch[] {
    return this.where("record ->> 'state' = 'running'");
  }

  save(id: string, changes: Partial<StoredBatch>): void {
    const { db } = this.runs;
    const record = JSON.stringify({ ...this.get(id), ...changes });
    db.durably(() => db.run('UPDATE batches SET record = ? WHERE id = ?', record, id));
  }

  pause(id: string, reason?: string): void {
    if (this.get(id).state === 'running') this.halt(id, { state: 'paused', reason });
  }

  /** Listeners to `halting` write in the same transaction. */
  halt(id: string, changes: Partial<StoredBatch>): void {
    this.runs.db.durably(() => {
      this.save(id, { reason: undefined, waits_until: undefined, dismissed: undefined, ...changes });
      this.emit('halting', this.describe(this.get(id)));
    });
    this.emit('halted');
  }

  /** Once its rows are gone. */
  remove(id: string): void {
    this.runs.db.run('DELETE FROM batches WHERE id = ?', id);
    this.runs.db.run('DELETE FROM counts WHERE batch_id = ?', id);
  }

  describe({ file: _file, intake: _intake, ...batch }: StoredBatch): Batch {
    // As the index `unconfirmed_rows` has it, so that no record is read.
    const sql = `SELECT count(*) AS count FROM runs INDEXED BY unconfirmed_rows WHERE batch_id = ? AND state = 'completed'
      AND record ->> '$.sent.state' = 'committed' AND record ->> 'confirmed' IS NOT 1`;
    const unconfirmed = this.runs.db.rows<{ count: number }>(sql, batch.id)[0]?.count ?? 0;
    return { ...batch, counts: this.runs.counts(batch.id), unconfirmed };
  }
}
