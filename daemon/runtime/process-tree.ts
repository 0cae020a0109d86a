import { readdirSync, readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode } from '../contract/errors.ts';

const STOP_WAIT_MS = 1000;

/** Any process may end between two looks at it. */
function unlessGone<T>(look: () => T, fallback: T): T {
  try {
    return look();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return fallback;
    throw error;
  }
}

export function childrenOf(pid: number): number[] {
  return unlessGone(() => readdirSync(`/proc/${pid}/task`), []).flatMap((thread) =>
    unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'), '')
      .split(' ')
      .filter(Boolean)
      .map(Number),
  );
}

/** A process and all below it, parents first. */
export function treeOf(pid: number): number[] {
  return [pid, ...childrenOf(pid).flatMap(treeOf)];
}

/** As `treeOf` for several, off the event loop: Chromium has thousands of threads, each with a file to read. */
export async function readTrees(roots: number[]): Promise<number[]> {
  const found = new Set(roots);
  for (const pid of found) {
    const threads = await readdir(`/proc/${pid}/task`).catch(() => []);
    const read = (thread: string) => readFile(`/proc/${pid}/task/${thread}/children`, 'utf8').catch(() => '');
    for (const child of (await Promise.all(threads.map(read))).join(' ').match(/\d+/g) ?? [])
      found.add(Number(child));
  }
  return [...found];
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  unlessGone(() => process.kill(pid, signal), true);
}

function isRunning(pid: number): boolean {
  return /\) [^TtZX] [^)]*$/.test(unlessGone(() => readFileSync(`/proc/${pid}/stat`, 'utf8'), ''));
}

/**
 * Stops these processes and all below them, and gives the way to continue them. Parents stop first and
 * continue last, so that no shell sees its job stop. A job that was stopped already stays so.
 */
export async function suspend(roots: number[]): Promise<() => void> {
  const seen = new Set<number>();
  const stopped: number[] = [];
  const unseenBelow = (pids: number[]) => pids.flatMap(childrenOf).filter((pid) => !seen.has(pid));
  for (let level = roots; level.length; ) {
    const running = level.filter(isRunning);
    for (const pid of level) seen.add(pid);
    for (const pid of running) sendSignal(pid, 'SIGSTOP');
    stopped.push(...running);
    // A signal takes effect only when its process next runs.
    for (const deadline = Date.now() + STOP_WAIT_MS; running.some(isRunning) && Date.now() < deadline; )
      await delay(1);
    level = unseenBelow(level);
    // A process whose parent has ended meanwhile is another's child now.
    if (!level.length) level = unseenBelow([...seen]);
  }
  return () => {
    for (const pid of stopped.toReversed()) sendSignal(pid, 'SIGCONT');
  };
}
