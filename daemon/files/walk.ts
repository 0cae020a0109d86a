import { lchown, mkdir, readlink } from 'node:fs/promises';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { Owner } from '../runtime/runtime.ts';
import { Directory } from './directory.ts';
import { belowWorkdir } from './paths.ts';

const MAX_LINKS = 40;

interface WalkOptions {
  /** Makes missing directories, for this owner. */
  create?: Owner;
  /** Also resolves the last part, if it is a link. */
  follow?: boolean;
}

/**
 * Finds the directory that holds the last of `parts`, and lends it to `use` with that name.
 * The kernel never follows a link here. Links are read and resolved as the shell would see them,
 * from the root again, and one that leaves the root is refused.
 */
export async function walk<T>(
  root: string,
  parts: string[],
  { create, follow }: WalkOptions,
  use: (directory: Directory, name: string) => Promise<T>,
): Promise<T> {
  let directory = await Directory.open(root);
  let behind: string[] = [];
  let ahead = [...parts];
  let links = 0;
  const enter = async (path: string | Buffer) => {
    const previous = directory;
    directory = await Directory.open(path);
    await previous.close();
  };
  const restart = async (from: string[]) => {
    ahead = [...from, ...ahead];
    behind = [];
    await enter(root);
  };
  try {
    for (;;) {
      const name = ahead.shift() ?? '.';
      if (name === '..') {
        if (!behind.length) throw leadsOutside(parts);
        await restart(behind.slice(0, -1));
        continue;
      }
      const entry = directory.entry(name);
      const target = ahead.length || follow ? await readlink(entry).catch(() => undefined) : undefined;
      if (target !== undefined) {
        const relative = belowWorkdir(target);
        if (relative === undefined || ++links > MAX_LINKS) throw leadsOutside(parts);
        ahead.unshift(...relative.split('/').filter((part) => part && part !== '.'));
        if (relative !== target) await restart([]);
      } else if (ahead.length) {
        if (create) await makeDirectory(entry, create);
        await enter(entry);
        behind.push(name);
      } else return await use(directory, name);
    }
  } finally {
    await directory.close();
  }
}

async function makeDirectory(path: Buffer, owner: Owner): Promise<void> {
  try {
    await mkdir(path, 0o755);
    await lchown(path, owner.uid, owner.gid);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

function leadsOutside(parts: string[]): ConiferError {
  return new ConiferError(
    'forbidden',
    `A symbolic link in ${JSON.stringify(parts.join('/'))} leads out of the session's directory, or in a circle. Copy the file there with the shell.`,
  );
}
