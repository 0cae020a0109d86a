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
  constructor(private readonly db: Database) {}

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
