import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { lookup } from 'mime-types';
import type { Logger } from 'pino';
import type { ArtifactsConfig } from '../contract/config/files.ts';
import type { LimitsConfig } from '../contract/config/limits.ts';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { Artifact } from '../contract/files.ts';
import type { ArtifactFilter, ArtifactRecord, ArtifactRecords } from '../store/artifacts.ts';
import { makeDirDurablySync, syncPath } from '../util/durable.ts';
import { checkBareName, explain } from './paths.ts';
import { type OpenFile, receive, streamOf } from './transfer.ts';
import { zipOf } from './zip.ts';

const DAY_MS = 86_400_000;

export interface ArtifactsOptions {
  dir: string;
  records: ArtifactRecords;
  config: { artifacts: ArtifactsConfig; limits: LimitsConfig };
  log: Logger;
}

export interface NewArtifact {
  session: { id: string; name: string };
  turnId?: string;
  filename: string;
  createdBy: Artifact['created_by'];
  source: Readable;
  /** If known beforehand. */
  size?: number;
}

/** The files that a Computer keeps beyond its sessions. It serves whether or not the Computer runs. */
export class Artifacts {
  private expiry?: NodeJS.Timeout;

  constructor(private readonly options: ArtifactsOptions) {
    makeDirDurablySync(options.dir);
    // The record is written last and removed first, so a crash can leave only a file without one.
    const known = new Set(options.records.find().map(({ id }) => id));
    for (const name of readdirSync(options.dir)) if (!known.has(name)) rmSync(this.pathOf(name));
    this.expire();
  }

  /** Resolves once the artifact would survive a power cut. */
  async add({ session, turnId, filename, createdBy, source, size }: NewArtifact): Promise<Artifact> {
    checkBareName(filename);
    const { dir, records, config } = this.options;
    const id = `art_${randomBytes(12).toString('hex')}`;
    const hash = createHash('sha256');
    try {
      const stored = await receive(source, this.pathOf(id), {
        kind: 'artifact',
        limits: config.limits,
        size,
        hash,
      });
      await Promise.all([syncPath(this.pathOf(id)), syncPath(dir)]);
      const record: ArtifactRecord = {
        id,
        session_id: session.id,
        session_name: session.name,
        turn_id: turnId ?? null,
        filename,
        content_type: lookup(filename) || 'application/octet-stream',
        size: stored,
        sha256: hash.digest('hex'),
        created_by: createdBy,
        created_at: new Date().toISOString(),
      };
      records.add(record);
      if (!this.expiry) this.expire();
      return this.describe(record);
    } catch (error) {
      await rm(this.pathOf(id), { force: true });
      throw explain(error, filename);
    }
  }

  list(filter: ArtifactFilter = {}): Artifact[] {
    return this.options.records.find(filter).map((record) => this.describe(record));
  }

  /** With `sessionId`, another session's artifact is as good as unknown. */
  get(id: string, sessionId?: string): Artifact {
    const [artifact] = this.list({ id, sessionId });
    if (artifact) return artifact;
    throw new ConiferError(
      'artifact-not-found',
      'There is no such artifact, or it has expired. List the artifacts.',
    );
  }

  async read(id: string, sessionId?: string): Promise<OpenFile> {
    const { filename, size } = this.get(id, sessionId);
    const handle = await open(this.pathOf(id)).catch((error) => Promise.reject(explain(error, filename)));
    return { name: filename, size, stream: streamOf(handle, size) };
  }

  zip(filter: ArtifactFilter = {}): Readable {
    return zipOf(
      this.list(filter).map(({ id, relative_path, created_at }) => ({
        path: relative_path,
        modified: new Date(created_at),
        open: async () => (await this.read(id)).stream,
      })),
    );
  }

  delete(id: string): void {
    const { records } = this.options;
    const removeFile = () => rmSync(this.pathOf(id), { force: true });
    this.get(id);
    try {
      records.delete(id);
    } catch (error) {
      if (!hasCode(error, 'SQLITE_FULL')) throw error;
      // On a full disk, only the file's own room lets its record go.
      removeFile();
      records.delete(id);
    }
    removeFile();
  }

  clear(): void {
    for (const { id } of this.list()) this.delete(id);
  }

  close(): void {
    clearTimeout(this.expiry);
  }

  /** Deletes what is due, and sleeps until the next one is. */
  private expire(): void {
    this.expiry = undefined;
    if (!this.options.config.artifacts.retention_days) return;
    const wakeIn = (ms: number) => {
      this.expiry = setTimeout(() => this.expire(), Math.min(ms, DAY_MS)).unref();
    };
    try {
      for (const record of this.options.records.find()) {
        const left = this.expiresAt(record) - Date.now();
        if (left > 0) {
          wakeIn(left);
          break;
        }
        this.delete(record.id);
      }
    } catch (error) {
      this.options.log.warn({ err: error }, 'could not delete expired artifacts');
      wakeIn(60_000);
    }
  }

  private expiresAt(record: ArtifactRecord): number {
    return Date.parse(record.created_at) + this.options.config.artifacts.retention_days * DAY_MS;
  }

  private describe(record: ArtifactRecord): Artifact {
    const days = this.options.config.artifacts.retention_days;
    return {
      ...record,
      root: 'artifact',
      relative_path: `${record.id}/${record.filename}`,
      retention: days ? `${days}d` : 'persistent',
      expires_at: days ? new Date(this.expiresAt(record)).toISOString() : null,
    };
  }

  private pathOf(id: string): string {
    return join(this.options.dir, id);
  }
}
