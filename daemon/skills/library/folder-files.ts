// A skill's folder on disk.

import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { KEPT_PATH } from '../../store/damage.ts';
import { makeDirDurablySync, syncPathSync } from '../../util/durable.ts';
import type { Files } from '../format/skill-folder.ts';

export const namesIn = (dir: string) => (fs.existsSync(dir) ? fs.readdirSync(dir) : []);

export const removeFolder = (path: string) => fs.rmSync(path, { recursive: true, force: true });

/** Shells may run as another user, so modes don't depend on the daemon's umask. */
export function makeReadableDir(path: string): void {
  fs.mkdirSync(path, { recursive: true });
  fs.chmodSync(path, 0o755);
}

export function readTree(root: string): Files {
  const entries = fs.existsSync(root) ? fs.readdirSync(root, { recursive: true, withFileTypes: true }) : [];
  const paths = entries
    .filter((entry) => entry.isFile() && !KEPT_PATH.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(
    paths.sort().map((path) => {
      const executable = (fs.statSync(path).mode & 0o100) !== 0;
      return [relative(root, path), { bytes: fs.readFileSync(path), executable }];
    }),
  );
}

export function writeTree(root: string, files: Files, durably: boolean): void {
  removeFolder(root);
  addFiles(root, files, durably);
}

export function addFiles(root: string, files: Files, durably: boolean): void {
  for (const [name, { bytes, executable }] of files) {
    const path = join(root, name);
    if (durably) makeDirDurablySync(dirname(path));
    for (let dir = dirname(path); dir.length >= root.length; dir = dirname(dir)) makeReadableDir(dir);
    fs.writeFileSync(path, bytes, { flush: durably });
    fs.chmodSync(path, executable ? 0o755 : 0o644);
    if (durably) syncPathSync(dirname(path));
  }
}
