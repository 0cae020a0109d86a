import type { Database } from 'better-sqlite3';
import { format1 } from './migrations/format-1.ts';
import { format2 } from './migrations/format-2.ts';
import { format3 } from './migrations/format-3.ts';
import type { Migration } from './migrations/migration.ts';
import { migrateTables } from './sqlite.ts';

/** One for each release that changed what a home holds. The first makes an empty home. */
const MIGRATIONS: Migration[] = [format1, format2, format3];

export const HOME_FORMAT = MIGRATIONS.length;

/** Run it first: an older Conifer refuses the home from then on, and so never meets half-changed files. */
export function migrateRecords(db: Database): void {
  migrateTables(
    db,
    MIGRATIONS.map(({ tables = '' }) => tables),
  );
}

/** Brings the home's own files, or one Computer's, from format `from` to the present one. */
export async function migrateFiles(part: 'home' | 'computer', dir: string, from: number): Promise<void> {
  for (const migration of MIGRATIONS.slice(from)) await migration[part]?.(dir);
}
