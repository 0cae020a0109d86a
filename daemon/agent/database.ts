import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { DamagedFile, DamageReporter } from '../store/damage.ts';
import { cacheStatements, databaseProblem, migrateTables } from '../store/sqlite.ts';

export type AgentDatabase = Database.Database;

/** The first release made these tables and set no version. */
const MIGRATIONS = [
  `CREATE TABLE IF NOT EXISTS task (
     id TEXT NOT NULL,
     created_at TEXT NOT NULL,
     prompt_hash TEXT NOT NULL DEFAULT '',
     expired_through INTEGER NOT NULL DEFAULT 0
   );
   CREATE TABLE IF NOT EXISTS turns (
     place INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     idempotency_key TEXT UNIQUE,
     record TEXT NOT NULL
   );
   CREATE TABLE IF NOT EXISTS history (place INTEGER PRIMARY KEY, entry TEXT NOT NULL);
   CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT NOT NULL, event TEXT NOT NULL);
   CREATE INDEX IF NOT EXISTS frames ON events (id) WHERE type = 'frame';`,
];

const pathIn = (stateDir: string) => join(stateDir, 'agent.db');

export const hasDatabase = (stateDir: string) => existsSync(pathIn(stateDir));

/** Changes nothing. */
export function checkDatabase(stateDir: string): DamagedFile | undefined {
  const file = pathIn(stateDir);
  const problem = hasDatabase(stateDir) ? databaseProblem(file) : undefined;
  const outcome = "The session's agent starts with no history. The session's files are not affected.";
  return problem ? { file, problem, outcome, keep: 'move' } : undefined;
}

/** One agent's memory. It lies in the session's own directory, so it is kept and removed with that. */
export function openDatabase(stateDir: string, damage: DamageReporter): AgentDatabase {
  const damaged = checkDatabase(stateDir);
  if (damaged) damage.report(damaged);
  const db = cacheStatements(new Database(pathIn(stateDir)));
  try {
    db.exec(`
      PRAGMA auto_vacuum = FULL;
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA secure_delete = ON;
      PRAGMA cache_size = -256;
    `);
    migrateTables(db, MIGRATIONS);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
