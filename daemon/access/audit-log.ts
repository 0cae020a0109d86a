import { appendFileSync, closeSync, fstatSync, openSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';

/** Who did what. It names things, and never holds a token, a body, a query or a page's address. */
export interface AuditEntry {
  action: string;
  /** A grant's id. */
  token?: string;
  computer?: string;
  session?: string;
  [detail: string]: string | number | boolean | undefined;
}

const ROTATE_BYTES = 64 * 1024 * 1024;

/** `audit.log` in the home: a JSON object a line. The one before it is `audit.log.1`. */
export class AuditLog {
  private readonly path: string;
  private file: number;
  private size: number;

  constructor(
    home: string,
    private readonly log: Logger,
  ) {
    this.path = join(home, 'audit.log');
    this.file = openSync(this.path, 'a', 0o600);
    this.size = fstatSync(this.file).size;
  }

  write(entry: AuditEntry): void {
    const line = `${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`;
    try {
      if (this.size >= ROTATE_BYTES) this.rotate();
      appendFileSync(this.file, line);
      this.size += Buffer.byteLength(line);
    } catch (error) {
      // A full disk must not stop the call that would free it.
      this.log.error({ err: error, audit: entry }, 'the audit log could not be written');
    }
  }

  close(): void {
    closeSync(this.file);
  }

  private rotate(): void {
    renameSync(this.path, `${this.path}.1`);
    const next = openSync(this.path, 'a', 0o600);
    closeSync(this.file);
    this.file = next;
    this.size = 0;
  }
}
