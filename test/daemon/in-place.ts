import { join } from 'node:path';
import Database from 'better-sqlite3';

/** A fixture's Computers get the age of their new folders, as in a home that is upgraded where it lies. */
export function asIfInPlace(home) {
  const db = new Database(join(home, 'conifer.db'));
  db.prepare('UPDATE computers SET created_at = ?').run(new Date().toISOString());
  db.close();
}
