import { join } from 'node:path';
import Database from 'better-sqlite3';
import { hasCode, messageOf } from '../contract/errors.ts';
import { ComputerRecords } from './computers.ts';
import { migrate } from './format.ts';
import { TokenRecords } from './tokens.ts';

/** The records of one home. */
export class Store {
  readonly db: Database.Database;
  readonly installationId: string;
  readonly computers: ComputerRecords;
  readonly tokens: TokenRecords;

  constructor(home: string) {
    this.db = new Database(join(home, 'conifer.db'));
    try {
      migrate(this.db);
    } catch (error) {
      if (!hasCode(error, 'SQLITE_NOTADB', 'SQLITE_CORRUPT')) throw error;
      throw new Error(`${this.db.name} is damaged (${messageOf(error)}). Restore the home from a backup.`);
    }
    this.db.pragma('journal_mode = WAL');
    // What a caller was told is stored must outlast a power cut.
    this.db.pragma('synchronous = FULL');
    this.db.pragma('foreign_keys = ON');
    this.installationId = String(this.db.prepare('SELECT id FROM installation').pluck().get());
    this.computers = new ComputerRecords(this.db);
    this.tokens = new TokenRecords(this.db);
  }

  close(): void {
    this.db.close();
  }
}
