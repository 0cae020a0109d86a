import type { Database } from 'better-sqlite3';

/** A Computer that a Pine client has claimed. The row outlives the Computer, to bar its id. */
export interface Claim {
  computer_id: string;
  revision: number;
  key_generation: number;
  /** The latest capture, as JSON. */
  snapshot: string | null;
}

/** One run of a Computer, as a Pine client knows it. The row ends with the `ct_` that its bind gave. */
export interface BoundSandbox {
  id: string;
  computer_id: string;
  token_hash: string;
  create_id: string | null;
  /** JSON. */
  metadata: string;
  created_at: string;
}

export class PineRecords {
  constructor(private readonly db: Database) {
    db.exec(`
      CREATE TABLE IF NOT EXISTS pine_claims (
        computer_id TEXT PRIMARY KEY,
        revision INTEGER NOT NULL,
        key_generation INTEGER NOT NULL,
        snapshot TEXT
      ) STRICT;
      CREATE TABLE IF NOT EXISTS pine_sandboxes (
        id TEXT PRIMARY KEY,
        computer_id TEXT NOT NULL UNIQUE,
        token_hash TEXT NOT NULL UNIQUE REFERENCES computer_tokens (hash) ON DELETE CASCADE,
        create_id TEXT,
        metadata TEXT NOT NULL,
        created_at TEXT NOT NULL
      ) STRICT;
    `);
  }

  claim(computerId: string): Claim | undefined {
    return this.db
      .prepare<[string], Claim>('SELECT * FROM pine_claims WHERE computer_id = ?')
      .get(computerId);
  }

  saveClaim(claim: Claim): void {
    this.db
      .prepare(
        'INSERT OR REPLACE INTO pine_claims VALUES (@computer_id, @revision, @key_generation, @snapshot)',
      )
      .run(claim);
  }

  sandbox(by: 'id' | 'computer_id' | 'create_id', value: string): BoundSandbox | undefined {
    return this.db.prepare<[string], BoundSandbox>(`SELECT * FROM pine_sandboxes WHERE ${by} = ?`).get(value);
  }

  addSandbox(sandbox: BoundSandbox): void {
    this.db
      .prepare(
        'INSERT INTO pine_sandboxes VALUES (@id, @computer_id, @token_hash, @create_id, @metadata, @created_at)',
      )
      .run(sandbox);
  }
}
