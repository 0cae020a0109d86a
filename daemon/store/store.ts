import { join } from 'node:path';
import Database from 'better-sqlite3';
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
    migrate(this.db);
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
