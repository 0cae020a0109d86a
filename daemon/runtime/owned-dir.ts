import { chown, mkdir } from 'node:fs/promises';
import type { Owner } from './runtime.ts';

/** Makes a directory that sandboxes can write. Its parents stay the daemon's. */
export async function makeOwnedDir(path: string, owner: Owner): Promise<void> {
  await mkdir(path, { recursive: true });
  await chown(path, owner.uid, owner.gid);
}
