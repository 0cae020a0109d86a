// Neither CDP nor an extension can list the origins that have storage, so this reads a copy of the profile's own.
import { existsSync } from 'node:fs';
import { cp, lstat, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import Database from 'better-sqlite3';

const TRIES = 3;

export async function storedOrigins(profile: string, scratch: string): Promise<string[]> {
  const databases = await readdir(join(profile, 'Default/IndexedDB')).catch(() => []);
  const withDatabases = databases.flatMap((name) => {
    const [, scheme, host, port] = /^(https?)_(.+?)_(\d+)(?:\.indexeddb\..*)?$/.exec(name) ?? [];
    return host ? `${scheme}://${host}${Number(port) ? `:${port}` : ''}` : [];
  });
  const withLocalStorage = (await localStorageKeys(profile, scratch)).flatMap((key) =>
    key.includes('^') ? [] : (URL.parse(key)?.origin ?? []),
  );
  return [...new Set([...withDatabases, ...withLocalStorage])];
}

/** Chromium's storage keys: an origin, and for a frame of another site a ^ and what it was embedded in. */
export async function storageKeys(profile: string, scratch: string): Promise<string[]> {
  const keys = await Promise.all([localStorageKeys(profile, scratch), bucketKeys(profile, scratch)]);
  return [...new Set(keys.flat())];
}

async function localStorageKeys(profile: string, scratch: string): Promise<string[]> {
  const source = join(profile, 'Default/Local Storage/leveldb');
  if (!existsSync(join(source, 'CURRENT'))) return [];
  const { ClassicLevel } = await import('classic-level');
  return inCopy({ source, scratch }, async (copy) => {
    const db = new ClassicLevel(copy, { createIfMissing: false });
    const keys = await db
      .keys({ gt: 'META:http', lt: 'META:httq' })
      .all()
      .finally(() => db.close());
    return keys.map((key) => key.slice('META:'.length));
  });
}

/** IndexedDB, Cache Storage, service workers and files are all kept in buckets. */
async function bucketKeys(profile: string, scratch: string): Promise<string[]> {
  const source = join(profile, 'Default/WebStorage');
  const index = join(source, 'QuotaManager');
  if (!existsSync(index)) return [];
  return inCopy({ source, scratch, only: index }, async (copy) => {
    const db = new Database(join(copy, 'QuotaManager'), { fileMustExist: true });
    try {
      // A view of that name could keep the daemon busy for ever.
      if (!db.prepare("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = 'buckets'").get())
        return [];
      return db
        .prepare("SELECT storage_key FROM buckets WHERE storage_key LIKE 'http%'")
        .pluck()
        .all()
        .map(String);
    } finally {
      db.close();
    }
  });
}

async function inCopy(
  { source, scratch, only = source }: { source: string; scratch: string; only?: string },
  read: (copy: string) => Promise<string[]>,
): Promise<string[]> {
  // A link that the sandbox made would be followed with the daemon's rights.
  const filter = async (path: string) =>
    (path === source || path.startsWith(only)) && !(await lstat(path)).isSymbolicLink();
  for (let tries = 1; ; tries++) {
    const copy = await mkdtemp(join(scratch, 'storage-'));
    try {
      await cp(source, copy, { recursive: true, filter });
      return await read(copy);
    } catch (error) {
      // Chromium may have replaced a file during the copy.
      if (tries === TRIES) throw error;
    } finally {
      await rm(copy, { recursive: true, force: true });
    }
  }
}
