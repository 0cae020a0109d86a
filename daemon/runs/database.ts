import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { DamagedFile, DamageReporter } from '../store/damage.ts';
import { cacheStatements, databaseProblem, migrateTables } from '../store/sqlite.ts';
import { makeDirDurablySync } from '../util/durable.ts';
import { clearMarks, fileIdentity, isLaterFolder, marksBeside, moveMark } from './marks.ts';

export const MIGRATIONS = [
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
  `CREATE TABLE facts (name TEXT PRIMARY KEY, value);
   INSERT INTO facts VALUES ('done_rows_lacking', 1), ('commits', 0);
   CREATE TABLE done_rows (
     place INTEGER PRIMARY KEY,
     run_id TEXT NOT NULL UNIQUE,
     skill TEXT NOT NULL,
     digest TEXT NOT NULL,
     nth INTEGER NOT NULL,
     key_column TEXT NOT NULL,
     key TEXT NOT NULL,
     subject TEXT NOT NULL,
     url TEXT NOT NULL,
     record TEXT NOT NULL
   );
   CREATE INDEX done_by_values ON done_rows (skill, digest, key_column, key, nth);
   CREATE INDEX done_by_key ON done_rows (skill, key_column, key);
   CREATE INDEX done_by_subject ON done_rows (skill, subject, url);

   UPDATE schedules SET record = json_set(record, '$.batch.again', json('true')) WHERE record ->> 'batch' IS NOT NULL;
   UPDATE batches SET record = json_set(record, '$.again', json('true'));
   UPDATE runs SET state = 'unknown', record = json_set(record, '$.state', 'unknown',
       '$.reason', 'The daemon ended while this was being sent. Look at the site.',
       '$.ended_at', strftime('%Y-%m-%dT%H:%M:%fZ'))
     WHERE state IN ('running', 'waiting_for_sign_in') AND record ->> '$.internal.committing';
   UPDATE runs SET record = json_set(record, '$.sent', json('{"state":"unknown","commits":0}'))
     WHERE state = 'unknown' AND record ->> 'sent' IS NULL;

   CREATE INDEX batches_by_state ON batches (record ->> 'state');
   CREATE TABLE counts (batch_id TEXT NOT NULL, state TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (batch_id, state)) WITHOUT ROWID;
   INSERT INTO counts SELECT batch_id, state, count(*) FROM runs WHERE batch_id IS NOT NULL GROUP BY batch_id, state;
   CREATE TRIGGER count_added AFTER INSERT ON runs WHEN new.batch_id IS NOT NULL BEGIN
     INSERT INTO counts VALUES (new.batch_id, new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
   END;
   CREATE TRIGGER count_changed AFTER UPDATE OF state ON runs WHEN new.batch_id IS NOT NULL AND new.state != old.state BEGIN
     UPDATE counts SET count = count - 1 WHERE batch_id = old.batch_id AND state = old.state;
     INSERT INTO counts VALUES (new.batch_id, new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
   END;
   CREATE TRIGGER count_removed AFTER DELETE ON runs BEGIN
     UPDATE counts SET count = count - 1 WHERE batch_id = old.batch_id AND state = old.state;
   END;`,
  `CREATE INDEX unconfirmed_rows ON runs (batch_id)
     WHERE state = 'completed' AND record ->> '$.sent.state' = 'committed' AND record ->> 'confirmed' IS NOT 1;`,
  `CREATE INDEX IF NOT EXISTS done_as_written ON done_rows (skill, record ->> 'written');`,
];

const pathIn = (dir: string) => join(dir, 'runs.db');

/** Changes nothing. */
export function checkRuns(dir: string): DamagedFile | undefined {
  const file = pathIn(dir);
  const problem = existsSync(dir) || marksBeside(dir).length ? databaseProblem(file) : undefined;
  const outcome =
    'The Computer starts with no runs, schedules or webhooks, and does not know which rows were done. Look at the site before you repeat a batch.';
  return problem ? { file, problem, outcome, keep: 'move', repair: () => void open(dir).close() } : undefined;
}

function open(dir: string, createdAt?: string): Database.Database {
  makeDirDurablySync(dir);
  const db = cacheStatements(new Database(pathIn(dir)));
  try {
    const isNew = db.pragma('user_version', { simple: true }) === 0;
    db.exec(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 8388608;`);
    migrateTables(db, MIGRATIONS);
    if (isNew) clearMarks(dir);
    const isCopy = !isNew && createdAt !== undefined && isLaterFolder(dir, createdAt);
    db.prepare("INSERT OR IGNORE INTO facts VALUES ('file', ?)").run(isCopy ? '' : fileIdentity(pathIn(dir)));
    if (!marksBeside(dir).length) moveMark(dir, 0, 0);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** The disk is full, or the like. It often passes. */
export const isStorageError = (error: unknown): boolean =>
  hasCode(error, 'ENOSPC', 'EDQUOT') ||
  (error instanceof Database.SqliteError && /^SQLITE_(FULL|IOERR|CANTOPEN)/.test(error.code));

/** One Computer's runs, batches, traces, schedules and webhooks. The file is made when it is first needed. */
export class RunsDatabase {
  private opened?: Database.Database;
  private closed = false;

  /** `createdAt` is the Computer's. */
  constructor(
    readonly dir: string,
    private readonly damage: DamageReporter,
    private readonly createdAt: string,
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

  /** One transaction, for speed. */
  together<Result>(work: () => Result): Result {
    return this.db.transaction(work)();
  }

  /** Names the file if it is lost or damaged, rather than when it is next written. */
  check(): void {
    if (existsSync(this.dir) || marksBeside(this.dir).length) void this.db;
  }

  /** Whether this file is a copy, or has gone back in time. Then more may have been sent than it knows. */
  get isRestored(): boolean {
    if (!this.exists) return false;
    const commits = Number(this.fact('commits'));
    return (
      this.fact('file') !== fileIdentity(pathIn(this.dir)) ||
      marksBeside(this.dir).some((mark) => mark > commits)
    );
  }

  /** From now on it is the original. */
  adopt(): void {
    this.durably(() =>
      this.run("UPDATE facts SET value = ? WHERE name = 'file'", fileIdentity(pathIn(this.dir))),
    );
    clearMarks(this.dir);
    moveMark(this.dir, 0, Number(this.fact('commits')));
  }

  /** As `durably`, for the record of a request that is about to leave. */
  beforeSending(work: () => void): void {
    this.durably(() => {
      work();
      this.run("UPDATE facts SET value = value + 1 WHERE name = 'commits'");
    });
    const commits = Number(this.fact('commits'));
    moveMark(this.dir, commits - 1, commits);
  }

  fact(name: string): unknown {
    return this.rows<{ value: unknown }>('SELECT value FROM facts WHERE name = ?', name)[0]?.value;
  }

  /** Gives the room of deleted records back to the disk, a little at a time. */
  async shrink(): Promise<void> {
    const free = () => (this.exists ? Number(this.db.pragma('freelist_count', { simple: true })) : 0);
    if (!free()) return;
    // A file from before it kept track of its free pages is written anew, once.
    if (!this.db.pragma('auto_vacuum', { simple: true })) this.db.exec('VACUUM');
    for (; free(); await nextTurn()) this.db.exec('PRAGMA incremental_vacuum(500)');
    if (this.exists) this.db.pragma('wal_checkpoint(TRUNCATE)');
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
    this.opened = open(this.dir, this.createdAt);
    return this.opened;
  }
}
