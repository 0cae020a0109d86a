import { randomUUID } from 'node:crypto';
import { chmod, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import { hasCode } from '../contract/errors.ts';
import { Directory } from './directory.ts';

const MAX_OPEN_DEPTH = 32;
const BATCH = 64;
/** A running shell may refill a directory for ever. */
const MAX_REFILLS = 10;

interface Removal {
  top: Directory;
  hoisted: Buffer[];
}

/**
 * Removes a file, or a directory that a sandbox has written. It follows no link, even one swapped
 * in meanwhile, and works whatever the modes and the depth. A path that is not there is no error.
 */
export function removeTree(path: string | Buffer): Promise<void> {
  return remove(path, 0);
}

async function remove(path: string | Buffer, depth: number, removal?: Removal): Promise<void> {
  for (let refills = 0; ; refills++) {
    try {
      return await removeOnce(path, depth, removal);
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return;
      if (!hasCode(error, 'ENOTEMPTY', 'ENOTDIR', 'EISDIR') || refills === MAX_REFILLS) throw error;
    }
  }
}

async function removeOnce(path: string | Buffer, depth: number, outer?: Removal): Promise<void> {
  const directory = await Directory.open(path).catch((error) => {
    if (!hasCode(error, 'ENOTDIR')) throw error;
  });
  if (!directory) return unlink(path);
  const removal = outer ?? { top: directory, hoisted: [] };
  try {
    await chmod(directory.path, 0o700);
    if (depth === MAX_OPEN_DEPTH) {
      // Each level holds a descriptor, so what lies deeper moves to the top and waits its turn.
      const place = removal.top.entry(randomUUID());
      await rename(path, place);
      removal.hoisted.push(place);
      return;
    }
    for (const name of await unlinkFiles(directory)) await remove(directory.entry(name), depth + 1, removal);
    if (!outer) for (const place of removal.hoisted) await remove(place, 1, removal);
  } finally {
    await directory.close();
  }
  await rmdir(path);
}

/** Returns the names that remain. */
async function unlinkFiles(directory: Directory): Promise<Buffer[]> {
  const names = await readdir(directory.path, 'buffer');
  const remaining: Buffer[] = [];
  for (let start = 0; start < names.length; start += BATCH) {
    const batch = names.slice(start, start + BATCH);
    await Promise.all(batch.map((name) => unlink(directory.entry(name)).catch(() => remaining.push(name))));
  }
  return remaining;
}
