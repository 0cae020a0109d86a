import { existsSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';

/** Makes a change to the records, and to whatever is kept in step with them. */
export type Commit = (change: () => void) => void;

export function refuseNewer(file: string, format: number, known: number): void {
  if (format <= known) return;
  throw new Error(
    `${file} is in format ${format}, from a newer Conifer; this one reads up to ${known}. Upgrade Conifer.`,
  );
}

/** Step N takes the tables from version N to N + 1. The database's `user_version` counts those that have run. */
export function migrateTables(db: Database.Database, steps: string[]): void {
  const found = Number(db.pragma('user_version', { simple: true }));
  refuseNewer(db.name, found, steps.length);
  if (found === steps.length) return;
  db.transaction(() => {
    for (const step of steps.slice(found)) db.exec(step);
    db.pragma(`user_version = ${steps.length}`);
  })();
}

/** Reads a database without changing it. A reader that may write would fold the log into a damaged file. */
export function readDatabase<T>(path: string, read: (db: Database.Database) => T): T {
  const db = new Database(path, { readonly: true });
  try {
    return read(db);
  } finally {
    db.close();
  }
}

/** What is wrong with a database file, if anything. A full disk or a lack of rights throws instead. */
export function databaseProblem(path: string): string | undefined {
  if (!existsSync(path)) return 'is missing';
  if (!statSync(path).size) return 'is empty';
  try {
    const verdict = readDatabase(path, (db) => db.pragma('integrity_check(1)', { simple: true }));
    if (verdict === 'ok') return undefined;
  } catch (error) {
    if (!(error instanceof Database.SqliteError && /^SQLITE_(NOTADB|CORRUPT)/.test(error.code))) throw error;
  }
  return 'is cut short or garbled';
}

/** A statement holds native memory that the garbage collector doesn't see, so each is prepared only once. */
export function cacheStatements(db: Database.Database): Database.Database {
  const prepare = db.prepare.bind(db);
  const statements = new Map<string, unknown>();
  const cached = (sql: string) => statements.get(sql) ?? statements.set(sql, prepare(sql)).get(sql);
  return Object.assign(db, { prepare: cached });
}
