import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { ConiferError } from '../contract/errors.ts';
import type { DamagedFile, DamageReporter } from '../store/damage.ts';
import { cacheStatements, databaseProblem, migrateTables } from '../store/sqlite.ts';
import { makeDirDurablySync } from '../util/durable.ts';

const MIGRATIONS = [
  `CREATE TABLE runs (
     place INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     idempotency_key TEXT UNIQUE,
     batch_id TEXT,
     state TEXT NOT NULL,
     record TEXT NOT NULL
   );
   CREATE INDEX runs_of_batch ON runs (batch_id, state, place);
   CREATE INDEX runs_in_order ON runs (batch_id, place);
   CREATE INDEX runs_by_state ON runs (state, place);
   CREATE TABLE batches (place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, idempotency_key TEXT UNIQUE, record TEXT NOT NULL);
   CREATE TABLE traces (place INTEGER PRIMARY KEY, run_id TEXT NOT NULL UNIQUE, bytes INTEGER NOT NULL);
   CREATE TABLE steps (run_id TEXT NOT NULL, number INTEGER NOT NULL, record TEXT NOT NULL, PRIMARY KEY (run_id, number));
   CREATE TABLE schedules (name TEXT PRIMARY KEY, record TEXT NOT NULL, content TEXT);
   CREATE TABLE webhooks (id TEXT PRIMARY KEY, record TEXT NOT NULL);
   CREATE TABLE messages (
     id TEXT NOT NULL,
     webhook_id TEXT NOT NULL,
     body TEXT NOT NULL,
     attempts INTEGER NOT NULL,
     due_at INTEGER NOT NULL,
     PRIMARY KEY (webhook_id, id)
   );`,
];

const pathIn = (dir: string) => join(dir, 'runs.db');

/** Changes nothing. */
export function checkRuns(dir: string): DamagedFile | undefined {
  const file = pathIn(dir);
  const problem = existsSync(file) ? databaseProblem(file) : undefined;
  const outcome =
    'The Computer starts with no runs, schedules or webhooks. Nothing is run again: look at the site before you repeat a batch.';
  return problem ? { file, problem, outcome, keep: 'move' } : undefined;
}

/** One Computer's runs, batches, traces, schedules and webhooks. The file is made when it is first needed. */
export class RunsDatabase {
  private opened?: Database.Database;
  private closed = false;

  constructor(
    readonly dir: string,
    private readonly damage: DamageReporter,
  ) {}

  get exists(): boolean {
    return !this.closed && (this.opened !== undefined || existsSync(pathIn(this.dir)));
  }

  run(sql: string, ...values: unknown[]): number {
    return this.db.prepare(sql).run(...values).changes;
  }

  rows<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.exists ? this.db.prepare<unknown[], Row>(sql).all(...values) : [];
  }

  /** For a query whose column `record` is JSON. */
  records<Stored>(sql: string, ...values: unknown[]): Stored[] {
    return this.rows<{ record: string }>(sql, ...values).map(({ record }) => JSON.parse(record));
  }

  /** One transaction that is on disk when this returns. Other writes survive a kill, but not a power cut. */
  durably<Result>(work: () => Result): Result {
    const { db } = this;
    if (db.inTransaction) return work();
    db.pragma('synchronous = FULL');
    try {
      return db.transaction(work)();
    } finally {
      db.pragma('synchronous = NORMAL');
    }
  }

  close(): void {
    this.closed = true;
    this.opened?.close();
    this.opened = undefined;
  }

  private get db(): Database.Database {
    if (this.closed) throw new ConiferError('computer-stopped', "The Computer's runs are closed. Try again.");
    if (this.opened) return this.opened;
    const damaged = checkRuns(this.dir);
    if (damaged) this.damage.report(damaged);
    makeDirDurablySync(this.dir);
    const db = cacheStatements(new Database(pathIn(this.dir)));
    try {
      db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -1024;');
      migrateTables(db, MIGRATIONS);
    } catch (error) {
      db.close();
      throw error;
    }
    this.opened = db;
    return db;
  }
}
