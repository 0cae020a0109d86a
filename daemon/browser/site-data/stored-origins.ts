// Neither CDP nor an extension can list the origins that have storage, so this reads a copy of the profile's own.
import { existsSync } from 'node:fs';
import { cp, lstat, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

const TRIES = 3;

export async function storedOrigins(profile: string, scratch: string): Promise<string[]> {
  const databases = await readdir(join(profile, 'Default/IndexedDB')).catch(() => []);
  const withDatabases = databases.flatMap((name) => {
    const [, scheme, host, port] = /^(https?)_(.+?)_(\d+)(?:\.indexeddb\..*)?$/.exec(name) ?? [];
    return host ? `${scheme}://${host}${Number(port) ? `:${port}` : ''}` : [];
  });
  return [...new Set([...withDatabases, ...(await withLocalStorage(profile, scratch))])];
}

async function withLocalStorage(profile: string, scratch: string, tries = TRIES): Promise<string[]> {
  const source = join(profile, 'Default/Local Storage/leveldb');
  if (!existsSync(join(source, 'CURRENT'))) return [];
  const { ClassicLevel } = await import('classic-level');
  const copy = await mkdtemp(join(scratch, 'local-storage-'));
  try {
    // A link that the sandbox made would be followed with the daemon's rights.
    await cp(source, copy, {
      recursive: true,
      filter: async (path) => !(await lstat(path)).isSymbolicLink(),
    });
    const db = new ClassicLevel(copy, { createIfMissing: false });
    const keys = await db
      .keys({ gt: 'META:http', lt: 'META:httq' })
      .all()
      .finally(() => db.close());
    // What follows a ^ names the site that the origin was embedded in.
    return keys.flatMap((key) =>
      key.includes('^') ? [] : (URL.parse(key.slice('META:'.length))?.origin ?? []),
    );
  } catch (error) {
    // Chromium may have replaced a file during the copy.
    if (tries > 1) return withLocalStorage(profile, scratch, tries - 1);
    throw error;
  } finally {
    await rm(copy, { recursive: true, force: true });
  }
}
