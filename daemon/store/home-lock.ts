import { join } from 'node:path';
import Database from 'better-sqlite3';
import { hasCode } from '../contract/errors.ts';

/**
 * Claims a home for this daemon, and returns the release. SQLite's lock is the kernel's,
 * so it ends with the process however that dies.
 */
export function lockHome(home: string): () => void {
  const lock = new Database(join(home, 'conifer.lock'), { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (!hasCode(error, 'SQLITE_BUSY')) throw error;
    throw new Error(
      `Another daemon is already running on ${home}. Stop it, or give this one its own --home.`,
    );
  }
  return () => lock.close();
}
