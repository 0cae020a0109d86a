import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { hasCode } from '../contract/errors.ts';
import { syncPathSync, writeIfRoom } from '../util/durable.ts';
import { type ComputerRecord, ComputerRecords } from './computers.ts';
import { type DamageReporter, repairAll } from './damage.ts';
import { HOME_FORMAT, migrateFiles, migrateRecords } from './format.ts';
import {
  COMPUTER_MANIFEST,
  type ComputerManifest,
  computerDir,
  computersOnDisk,
  HOME_MANIFEST,
  type HomeManifest,
  readComputerManifest,
  readHomeManifest,
} from './manifests.ts';
import { checkRecords, recordsPath } from './record-check.ts';
import { TokenRecords } from './tokens.ts';

/** The records of one home, and the manifests that are kept in step with them. */
export class Store {
  readonly tokens: TokenRecords;
  private readonly computerRecords: ComputerRecords;

  private constructor(
    private readonly home: string,
    readonly db: Database.Database,
  ) {
    this.computerRecords = new ComputerRecords(db);
    this.tokens = new TokenRecords(db, (change) => this.commit(change));
  }

  /** Repairs damaged records, and brings the whole home to the present format. The home must be locked. */
  static async open(home: string, damage: DamageReporter): Promise<Store> {
    await repairAll(checkRecords(home), damage);
    const db = new Database(recordsPath(home));
    migrateRecords(db);
    syncPathSync(home);
    db.pragma('journal_mode = WAL');
    // What a caller was told is stored must outlast a power cut.
    db.pragma('synchronous = FULL');
    db.pragma('foreign_keys = ON');
    const store = new Store(home, db);
    const { manifest } = readHomeManifest(home);
    store.catchUp(manifest);

    await migrateFiles('home', home, manifest?.format ?? 1);
    for (const record of store.computers()) {
      const { manifest } = readComputerManifest(home, record.id);
      await migrateFiles('computer', computerDir(home, record.id), manifest?.format ?? 1);
      const wanted = store.manifestOf(record);
      const stale = Object.entries(wanted).some(
        ([key, value]) => key !== 'revision' && manifest?.[key as keyof ComputerManifest] !== value,
      );
      if (stale) store.writeManifestOf(record);
    }
    store.writeHomeManifest();
    store.commit(() => {});
    return store;
  }

  get installationId(): string {
    return String(this.db.prepare('SELECT id FROM installation').pluck().get());
  }

  computers(): ComputerRecord[] {
    return this.computerRecords.list();
  }

  saveComputer(record: ComputerRecord): void {
    this.commit(() => this.computerRecords.save(record));
    this.writeManifestOf(record);
  }

  deleteComputer(id: string): void {
    this.commit(() => this.computerRecords.delete(id));
  }

  close(): void {
    try {
      // A backup that was taken while the daemon ran can then be told from the database as it is now.
      this.commit(() => {});
    } catch (error) {
      if (!hasCode(error, 'SQLITE_FULL')) throw error;
    } finally {
      this.db.close();
    }
  }

  private get revision(): number {
    return Number(this.db.prepare('SELECT revision FROM installation').pluck().get());
  }

  private commit(change: () => void): void {
    this.db.transaction(() => {
      change();
      this.db.exec('UPDATE installation SET revision = revision + 1');
    })();
    this.writeHomeManifest();
  }

  /** Takes from the manifests whatever the database has lost. A missing record never costs a file. */
  private catchUp(own: HomeManifest | undefined): void {
    const { db, home, revision, computerRecords } = this;
    const onDisk = computersOnDisk(home).map((id) => ({ id, ...readComputerManifest(home, id) }));
    const recorded = new Set(this.computers().map(({ id }) => id));
    const newer = onDisk.filter(
      ({ id, manifest }) => !recorded.has(id) || (manifest?.revision ?? 0) > revision,
    );
    db.transaction(() => {
      if (own && own.revision > revision) {
        db.prepare('UPDATE installation SET id = ?, revision = ?').run(own.installation_id, own.revision);
        this.tokens.keepOnly(own.token_fingerprints);
        // These were deleted since.
        for (const id of recorded) if (!existsSync(computerDir(home, id))) computerRecords.delete(id);
      }
      const oldestFirst = newer.map(({ id, manifest }) => this.recordFrom(id, manifest));
      oldestFirst.sort((a, b) => a.created_at.localeCompare(b.created_at));
      for (const record of oldestFirst) {
        const taken = this.computers().some(({ id, name }) => name === record.name && id !== record.id);
        computerRecords.save(taken ? { ...record, name: recoveredName(record.id) } : record);
      }
      for (const { manifest } of newer)
        db.prepare('UPDATE installation SET revision = max(revision, ?)').run(manifest?.revision ?? 0);
    })();
  }

  /** What is not known is chosen so that nothing is removed: a stop would take the sessions' files. */
  private recordFrom(id: string, manifest: ComputerManifest | undefined): ComputerRecord {
    const hasSessions = existsSync(join(computerDir(this.home, id), 'sessions'));
    return {
      id,
      name: manifest?.name ?? recoveredName(id),
      persistent: manifest?.persistent ?? true,
      wanted: manifest?.wanted ?? (hasSessions ? 'running' : 'stopped'),
      idle_timeout_seconds: manifest?.idle_timeout_seconds ?? null,
      created_at: manifest?.created_at ?? new Date().toISOString(),
    };
  }

  private manifestOf({ id: _id, ...record }: ComputerRecord) {
    return { format: HOME_FORMAT, revision: this.revision, ...record };
  }

  private writeManifestOf(record: ComputerRecord): void {
    if (record.wanted === 'deleted') return;
    const path = join(computerDir(this.home, record.id), COMPUTER_MANIFEST);
    writeIfRoom(path, JSON.stringify(this.manifestOf(record)));
  }

  private writeHomeManifest(): void {
    const manifest: HomeManifest = {
      format: HOME_FORMAT,
      revision: this.revision,
      installation_id: this.installationId,
      token_fingerprints: this.tokens.fingerprints(),
    };
    writeIfRoom(join(this.home, HOME_MANIFEST), JSON.stringify(manifest));
  }
}

const recoveredName = (id: string) => `recovered-${id.slice(-12)}`;
