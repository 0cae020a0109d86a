import type { Database } from 'better-sqlite3';
import type { Artifact } from '../contract/files.ts';

export type ArtifactRecord = Omit<Artifact, 'root' | 'relative_path' | 'retention' | 'expires_at'>;

export interface ArtifactFilter {
  id?: string;
  sessionId?: string;
  turnId?: string;
}

const COLUMNS =
  'id, session_id, session_name, turn_id, filename, content_type, size, sha256, created_by, created_at';

/** What is known of one Computer's artifacts. Their bytes are files. */
export class ArtifactRecords {
  constructor(
    private readonly db: Database,
    private readonly computerId: string,
  ) {}

  add(record: ArtifactRecord): void {
    this.db
      .prepare(
        `INSERT INTO artifacts (computer_id, ${COLUMNS}) VALUES (?, ${COLUMNS.replace(/\w+/g, '@$&')})`,
      )
      .run(this.computerId, record);
  }

  /** By any Computer. */
  isTaken(id: string): boolean {
    return this.db.prepare('SELECT 1 FROM artifacts WHERE id = ?').get(id) !== undefined;
  }

  /** Oldest first. */
  find({ id, sessionId, turnId }: ArtifactFilter = {}): ArtifactRecord[] {
    const given = Object.entries({
      computer_id: this.computerId,
      id,
      session_id: sessionId,
      turn_id: turnId,
    }).filter(([, value]) => value !== undefined);
    const conditions = given.map(([column]) => `${column} = ?`).join(' AND ');
    return this.db
      .prepare<unknown[], ArtifactRecord>(
        `SELECT ${COLUMNS} FROM artifacts WHERE ${conditions} ORDER BY created_at, rowid`,
      )
      .all(...given.map(([, value]) => value));
  }

  delete(id: string): void {
    this.db.prepare('DELETE FROM artifacts WHERE computer_id = ? AND id = ?').run(this.computerId, id);
  }
}
