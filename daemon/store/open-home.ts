import { mkdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf } from '../contract/errors.ts';
import type { DamageReporter } from './damage.ts';
import { lockHome } from './home-lock.ts';
import { Store } from './store.ts';

/** About what SQLite needs to open a database. It calls most failures to grow a file "disk I/O error". */
const NEEDED_BYTES = 256 * 1024;

/** Locks a home, repairs its records and brings it to the present format. */
export async function openHome(home: string, damage: DamageReporter) {
  let unlock: (() => void) | undefined;
  try {
    mkdirSync(join(home, 'computers'), { recursive: true });
    unlock = lockHome(home);
    return { store: await Store.open(home, damage), unlock };
  } catch (error) {
    unlock?.();
    if (!hasCode(error, 'ENOSPC', 'EDQUOT', 'SQLITE_FULL') && !(unlock && isFull(home))) throw error;
    const spare = `${home}/audit.log.1, and sessions' files in ${home}/computers/*/sessions/*/work`;
    throw new Error(
      `The disk that holds ${home} is full (${messageOf(error)}). Nothing is lost. Free a few megabytes, then start Conifer again. Its own files that can go by hand are ${spare}.`,
    );
  }
}

function isFull(home: string): boolean {
  const { bavail, bsize } = statfsSync(home);
  return bavail * bsize < NEEDED_BYTES;
}
