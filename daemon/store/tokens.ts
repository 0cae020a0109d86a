import type { Database } from 'better-sqlite3';
import type { KeyInfo } from '../contract/keys.ts';

type KeyRow = KeyInfo & { hash: string };
type ComputerTokenRow = { hash: string; computer_id: string };

/** The tokens that outlast the daemon, as hashes. */
export class TokenRecords {
  constructor(private readonly db: Database) {}

  keys(): KeyRow[] {
    return this.db.prepare<[], KeyRow>('SELECT * FROM keys ORDER BY rowid').all();
  }

  addKey(key: KeyRow): void {
    this.db.prepare<KeyRow>('INSERT INTO keys VALUES (@id, @hash, @name, @created_at, @expires_at)').run(key);
  }

  deleteKey(id: string): void {
    this.db.prepare('DELETE FROM keys WHERE id = ?').run(id);
  }

  computerTokens(): ComputerTokenRow[] {
    return this.db.prepare<[], ComputerTokenRow>('SELECT * FROM computer_tokens').all();
  }

  addComputerToken(token: ComputerTokenRow): void {
    this.db.prepare<ComputerTokenRow>('INSERT INTO computer_tokens VALUES (@hash, @computer_id)').run(token);
  }

  deleteComputerTokens(computerId: string): void {
    this.db.prepare('DELETE FROM computer_tokens WHERE computer_id = ?').run(computerId);
  }
}
