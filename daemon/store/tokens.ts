import type { Database } from 'better-sqlite3';
import type { KeyInfo } from '../contract/keys.ts';
import type { Commit } from './sqlite.ts';

type KeyRow = KeyInfo & { hash: string };
type ComputerTokenRow = { hash: string; computer_id: string };

const TABLES = ['keys', 'computer_tokens'];
const FINGERPRINT = 'substr(hash, 1, 12)';

/** The tokens that outlast the daemon, as hashes. */
export class TokenRecords {
  constructor(
    private readonly db: Database,
    private readonly commit: Commit = (change) => change(),
  ) {}

  keys(): KeyRow[] {
    return this.db.prepare<[], KeyRow>('SELECT * FROM keys ORDER BY rowid').all();
  }

  addKey(key: KeyRow): void {
    this.run('INSERT INTO keys VALUES (@id, @hash, @name, @created_at, @expires_at)', key);
  }

  deleteKey(id: string): void {
    this.run('DELETE FROM keys WHERE id = ?', id);
  }

  computerTokens(): ComputerTokenRow[] {
    return this.db.prepare<[], ComputerTokenRow>('SELECT * FROM computer_tokens').all();
  }

  addComputerToken(token: ComputerTokenRow): void {
    this.run('INSERT INTO computer_tokens VALUES (@hash, @computer_id)', token);
  }

  deleteComputerTokens(computerId: string): void {
    this.run('DELETE FROM computer_tokens WHERE computer_id = ?', computerId);
  }

  /** The start of each token's hash, which names it without proving anything. */
  fingerprints(): string[] {
    const select = TABLES.map((table) => `SELECT ${FINGERPRINT} FROM ${table}`).join(' UNION ALL ');
    return this.db.prepare<[], string>(select).pluck().all();
  }

  keepOnly(fingerprints: string[]): void {
    for (const table of TABLES) {
      const remove = `DELETE FROM ${table} WHERE ${FINGERPRINT} NOT IN (SELECT value FROM json_each(?))`;
      this.db.prepare(remove).run(JSON.stringify(fingerprints));
    }
  }

  private run(sql: string, values: string | object): void {
    this.commit(() => this.db.prepare(sql).run(values));
  }
}
