import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { ComputerRecords } from './computers.ts';
import type { DamagedFile } from './damage.ts';
import { HOME_FORMAT } from './format.ts';
import { computerDir, computersOnDisk, readComputerManifest, readHomeManifest } from './manifests.ts';
import { databaseProblem, readDatabase, refuseNewer } from './sqlite.ts';

export const recordsPath = (home: string) => join(home, 'conifer.db');

const REBUILT =
  'The Computers are taken up from their directories, with their sign-ins, skills and files. ' +
  'Keys, tokens and the names of artifacts are lost: create new keys.';
const CAUGHT_UP =
  'The Computers are taken up from their directories, and tokens that were revoked stay revoked. ' +
  'Keys and tokens that were made since are lost, as are the names of newer artifacts.';
const REWRITTEN = 'It is written again from conifer.db, and nothing is lost.';

/** Compares `conifer.db` with the manifests. Opening the `Store` repairs all that this finds. */
export function checkRecords(home: string): DamagedFile[] {
  const file = recordsPath(home);
  const own = readHomeManifest(home);
  const computers = computersOnDisk(home).map((id) => ({ id, ...readComputerManifest(home, id) }));
  const problem = databaseProblem(file);
  const stored = problem ? undefined : readDatabase(file, summarize);
  if (!stored) {
    const isNew = !own.manifest && !computers.length && problem !== 'is cut short or garbled';
    return isNew ? [] : [{ file, problem: problem ?? 'is empty', outcome: REBUILT, keep: 'move' }];
  }

  const found: DamagedFile[] = [];
  const newest = Math.max(...[own, ...computers].map(({ manifest }) => manifest?.revision ?? 0));
  if (newest > stored.revision || computers.some(({ id }) => !stored.ids.has(id))) {
    const older = 'is older than the rest of the home (it is from a backup, or conifer.db-wal was damaged)';
    found.push({ file, problem: older, outcome: CAUGHT_UP });
  }
  // The manifests are there from revision 1 on.
  if (!stored.revision) return found;
  // A crash can leave the home's manifest one revision behind, and a new Computer without its own.
  if (own.manifest && own.manifest.revision < stored.revision - 1) own.problem = 'is an older copy';
  const started = computers.filter(({ id }) => existsSync(join(computerDir(home, id), 'profile')));
  for (const { file, problem } of [own, ...started])
    if (problem) found.push({ file, problem, outcome: REWRITTEN, keep: 'copy' });
  return found;
}

/** Undefined for a database with no tables. */
function summarize(db: Database) {
  const format = Number(db.pragma('user_version', { simple: true }));
  refuseNewer(db.name, format, HOME_FORMAT);
  if (!format) return undefined;
  const { revision = 0 } = db.prepare<[], { revision?: number }>('SELECT * FROM installation').get() ?? {};
  return { revision, ids: new Set(new ComputerRecords(db).list().map(({ id }) => id)) };
}
