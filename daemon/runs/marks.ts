// How a restored or copied `runs.db` is told from the one that the daemon left. A copy is another file to the file
// system. A backup that is written over the old file is not, so beside the folder lies an empty file whose name
// counts the commits: such a backup leaves that name in place, and knows of fewer.
import { existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const pathOf = (dir: string, commits: number) => `${dir}-${commits}.mark`;

export function fileIdentity(path: string): string {
  const { ino, birthtimeNs } = statSync(path, { bigint: true });
  return `${ino} ${birthtimeNs}`;
}

/** Version 1.0.0 kept no file's identity. But it made a Computer's folder with the Computer, and a copy's is made later. */
export const isLaterFolder = (dir: string, createdAt: string): boolean =>
  statSync(dirname(dir)).birthtimeMs > Date.parse(createdAt) + 5000;

export function marksBeside(dir: string): number[] {
  const names = existsSync(dirname(dir)) ? readdirSync(dirname(dir)) : [];
  return names.flatMap((name) => /^runs-(\d+)\.mark$/.exec(name)?.[1] ?? []).map(Number);
}

export function moveMark(dir: string, from: number, to: number): void {
  if (existsSync(pathOf(dir, from))) renameSync(pathOf(dir, from), pathOf(dir, to));
  else {
    clearMarks(dir);
    writeFileSync(pathOf(dir, to), '', { mode: 0o600 });
  }
}

export function clearMarks(dir: string): void {
  for (const commits of marksBeside(dir)) rmSync(pathOf(dir, commits), { force: true });
}
