import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { hasCode } from '../contract/errors.ts';

/**
 * Claims a home for this daemon, and returns the release. SQLite's lock is the kernel's,
 * so it ends with the process however that dies.
 */
export function lockHome(home: string): () => void {
  const path = join(home, 'conifer.lock');
  const lock = new Database(path, { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (hasCode(error, 'SQLITE_NOTADB', 'SQLITE_CORRUPT')) {
      // Only the lock on the file matters, never its content.
      truncateSync(path);
      return lockHome(home);
    }
    if (!hasCode(error, 'SQLITE_BUSY')) throw error;
    throw new Error(
      `Another daemon is already running on ${home}. Stop it, or give this one its own --home.`,
    );
  }
  return () => lock.close();
}
