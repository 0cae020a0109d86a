import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { treeOf } from '../../daemon/runtime/process-tree.ts';

/** A file of `/proc/PID`, or nothing if the process has gone or is another user's. */
export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

export const commandOf = (pid) => procFile(pid, 'cmdline').replaceAll('\0', ' ').trim();

/** The processes that have a part of the daemon's home mounted, and their children, whoever started them. */
export function sandboxedUnder({ home }) {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const mounting = pids.filter((pid) => procFile(pid, 'mountinfo').includes(basename(home)));
  return [...new Set(mounting.map(Number).flatMap(treeOf))];
}
