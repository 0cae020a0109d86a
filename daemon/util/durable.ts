// Writes that outlast a kill or a power cut. A new name is on disk only once its directory is synced too,
// which the libraries for atomic writes leave out.
import * as fs from 'node:fs';
import { appendFile, mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../contract/errors.ts';

type Data = string | Uint8Array;

/** What is stored may hold sign-ins, so by default only the daemon's user can read it. */
const PRIVATE = 0o600;

/** Where a file is written before it takes its place. A leftover is overwritten by the next write. */
const stagedPath = (path: string) => `${path}.new`;

/**
 * Replaces a file, and makes its directory if need be. A reader finds the old content or the new, never a
 * part. Two writes to one path must not overlap.
 */
export async function writeDurably(path: string, data: Data, mode = PRIVATE): Promise<void> {
  const staged = stagedPath(path);
  await makeDirDurably(dirname(path));
  try {
    await writeFile(staged, data, { mode, flush: true });
    await rename(staged, path);
  } catch (error) {
    await rm(staged, { force: true });
    throw error;
  }
  await syncPath(dirname(path));
}

/** As `writeDurably`, for small files that change rarely. It blocks the event loop while the disk works. */
export function writeDurablySync(path: string, data: Data, mode = PRIVATE): void {
  const staged = stagedPath(path);
  makeDirDurablySync(dirname(path));
  try {
    fs.writeFileSync(staged, data, { mode, flush: true });
    fs.renameSync(staged, path);
  } catch (error) {
    fs.rmSync(staged, { force: true });
    throw error;
  }
  syncPathSync(dirname(path));
}

/** As `writeDurablySync`, for a second copy of something: a full disk leaves the old file, and is no error. */
export function writeIfRoom(path: string, data: Data): void {
  try {
    writeDurablySync(path, data);
  } catch (error) {
    if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
  }
}

/** Adds to a file that `writeDurably` made. A crash may leave only the first part of `data`. */
export function appendDurably(path: string, data: Data): Promise<void> {
  return appendFile(path, data, { mode: PRIVATE, flush: true });
}

/** Puts a finished file, or a directory with all that it holds, in its place on the same file system. */
export async function moveDurably(from: string, to: string): Promise<void> {
  if (fs.statSync(from).isDirectory()) {
    for (const entry of await readdir(from, { recursive: true, withFileTypes: true }))
      if (entry.isFile() || entry.isDirectory()) await syncPath(join(entry.parentPath, entry.name));
  }
  await syncPath(from);
  await rename(from, to);
  await syncPath(dirname(to));
}

export async function makeDirDurably(dir: string): Promise<void> {
  for (const parent of changedParents(dir, await mkdir(dir, { recursive: true }))) await syncPath(parent);
}

export function makeDirDurablySync(dir: string): void {
  for (const parent of changedParents(dir, fs.mkdirSync(dir, { recursive: true }))) syncPathSync(parent);
}

/** Flushes a file's content, or a directory's names. */
export async function syncPath(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

export function syncPathSync(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The directories that gained a name when `mkdir` made everything from `firstMade` down to `dir`. */
function changedParents(dir: string, firstMade: string | undefined): string[] {
  const parents: string[] = [];
  for (let made = dir; firstMade && made.length >= firstMade.length; made = dirname(made))
    parents.push(dirname(made));
  return parents;
}
