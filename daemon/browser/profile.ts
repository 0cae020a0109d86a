import { lstat, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ConiferError, hasCode } from '../contract/errors.ts';
import { makeOwnedDir } from '../runtime/owned-dir.ts';
import type { Machine } from '../runtime/runtime.ts';

const LOCKS = ['SingletonLock', 'SingletonSocket', 'SingletonCookie'];

/** Where Chromium would keep open tabs with the contents of their forms. */
const TAB_STORES = ['Sessions', 'Sessions_Encrypted'];

const majorOf = (version: string) => Number(/(\d+)\.\d+\.\d+/.exec(version)?.[1]);

/** Readies a profile that no Chromium is using. One from a newer Chromium is refused, untouched. */
export async function prepareProfile(dir: string, machine: Machine): Promise<void> {
  await refuseNewer(dir, machine);
  // A lock that names another host is never taken for stale, and a daemon runs one Chromium on a profile.
  await Promise.all(LOCKS.map((name) => rm(join(dir, name), { force: true })));

  const inner = join(dir, 'Default');
  if (!(await lstat(inner).catch(() => undefined))?.isDirectory()) {
    await rm(inner, { force: true });
    await makeOwnedDir(inner, machine.owner);
  }
  // No policy turns these stores off, but Chromium can't write them if a file has the directory's name.
  for (const name of TAB_STORES) {
    await rm(join(inner, name), { recursive: true, force: true });
    await writeFile(join(inner, name), '', { flag: 'wx' });
  }
}

async function refuseNewer(dir: string, machine: Machine): Promise<void> {
  const written = await readFile(join(dir, 'Last Version'), 'utf8').then(majorOf, (error) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
  if (!written) return;
  const program = await machine.spawn({ argv: ['chromium', '--version'] });
  const installed = majorOf(await text(program.output));
  if (written > installed) {
    throw new ConiferError(
      'profile-too-new',
      `This Computer's profile was written by Chromium ${written}, and Chromium ${installed} would damage it. Install Chromium ${written} or later, then start it again.`,
    );
  }
}
