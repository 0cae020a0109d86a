import type { Database } from 'better-sqlite3';

export interface ComputerRecord {
  id: string;
  name: string;
  persistent: boolean;
  /** Written before the work is done, so that the next start finishes what a crash cut short. */
  wanted: 'running' | 'stopped' | 'deleted';
  idle_timeout_seconds: number | null;
  created_at: string;
}

type Row = Omit<ComputerRecord, 'persistent'> & { persistent: number };

export class ComputerRecords {
  constructor(private readonly db: Database) {}

  list(): ComputerRecord[] {
    const rows = this.db.prepare<[], Row>('SELECT * FROM computers ORDER BY rowid').all();
    return rows.map((row) => ({ ...row, persistent: row.persistent === 1 }));
  }

  save(record: ComputerRecord): void {
    this.db
      .prepare<Row>(
        `INSERT INTO computers VALUES (@id, @name, @persistent, @wanted, @idle_timeout_seconds, @created_at)
         ON CONFLICT (id) DO UPDATE SET wanted = @wanted, idle_timeout_seconds = @idle_timeout_seconds`,
      )
      .run({ ...record, persistent: Number(record.persistent) });
  }

  delete(id: string): void {
    this.db.prepare('DELETE FROM computers WHERE id = ?').run(id);
  }
}
