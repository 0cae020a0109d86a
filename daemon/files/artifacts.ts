import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { lookup } from 'mime-types';
import type { Logger } from 'pino';
import type { ArtifactsConfig } from '../contract/config/files.ts';
import type { LimitsConfig } from '../contract/config/limits.ts';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { Artifact } from '../contract/files.ts';
import type { ArtifactFilter, ArtifactRecord, ArtifactRecords } from '../store/artifacts.ts';
import type { DamagedFile, DamageReporter } from '../store/damage.ts';
import { makeDirDurablySync, syncPath } from '../util/durable.ts';
import { checkBareName, explain } from './paths.ts';
import { type OpenFile, receive, streamOf } from './transfer.ts';
import { zipOf } from './zip.ts';

const DAY_MS = 86_400_000;
/** Marks a file that is being added or deleted. Only such a file is removed for having no record. */
const PENDING = '.pending';

export interface ArtifactsOptions {
  dir: string;
  records: ArtifactRecords;
  config: { artifacts: ArtifactsConfig; limits: LimitsConfig };
  damage: DamageReporter;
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
    this.expire();
  }

  /** Finishes what a crash cut short, and lists again the files whose records were lost. */
  async reconcile(): Promise<void> {
    const { dir, records, damage } = this.options;
    const known = new Set(records.find().map(({ id }) => id));
    for (const name of readdirSync(dir)) {
      const [, id = '', pending] = /^(art_[\da-f]+)(\.pending)?$/.exec(name) ?? [];
      if (pending && known.has(id)) renameSync(this.pathOf(name), this.pathOf(id));
      else if (pending) rmSync(this.pathOf(name));
      else if (id && !known.has(id)) {
        const outcome = `It is listed again as an artifact named recovered-${id}.`;
        damage.report({ file: this.pathOf(id), problem: 'has no record in conifer.db', outcome });
        records.add(await recordOfStray(id, this.pathOf(id)));
      }
    }
  }

  /** Resolves once the artifact would survive a power cut. */
  async add({ session, turnId, filename, createdBy, source, size }: NewArtifact): Promise<Artifact> {
    checkBareName(filename);
    const { dir, records, config } = this.options;
    const id = `art_${randomBytes(12).toString('hex')}`;
    const hash = createHash('sha256');
    const pending = this.pathOf(id + PENDING);
    try {
      const stored = await receive(source, pending, {
        kind: 'artifact',
        limits: config.limits,
        size,
        hash,
      });
      await Promise.all([syncPath(pending), syncPath(dir)]);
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
      renameSync(pending, this.pathOf(id));
      if (!this.expiry) this.expire();
      return this.describe(record);
    } catch (error) {
      await rm(pending, { force: true });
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
    const damaged = checkArtifact(this.pathOf(id), { filename, size });
    if (damaged) {
      this.options.damage.report(damaged);
      throw new ConiferError('file-damaged', `${damaged.file} ${damaged.problem}. ${damaged.outcome}`);
    }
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
    const pending = this.pathOf(id + PENDING);
    const removeFile = () => rmSync(pending, { force: true });
    this.get(id);
    if (existsSync(this.pathOf(id))) renameSync(this.pathOf(id), pending);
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

/** Compares only the size, which costs no read. */
export function checkArtifact(
  file: string,
  { filename, size }: Pick<ArtifactRecord, 'filename' | 'size'>,
): DamagedFile | undefined {
  const found = statSync(file, { throwIfNoEntry: false })?.size;
  if (found === size) return undefined;
  const problem = found === undefined ? 'is missing' : `has ${found} of its ${size} bytes`;
  return {
    file,
    problem,
    outcome: `The artifact ${filename} is lost. Restore the file from a backup, or delete the artifact.`,
  };
}

async function recordOfStray(id: string, file: string): Promise<ArtifactRecord> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return {
    id,
    session_id: '',
    session_name: '',
    turn_id: null,
    filename: `recovered-${id}`,
    content_type: 'application/octet-stream',
    size: statSync(file).size,
    sha256: hash.digest('hex'),
    created_by: 'upload',
    // Its time to expire begins now, so that a person has the chance to see it.
    created_at: new Date().toISOString(),
  };
}
