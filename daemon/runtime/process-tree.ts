import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from '../contract/errors.ts';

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

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  unlessGone(() => process.kill(pid, signal), true);
}

function isStopped(pid: number): boolean {
  return /\) [Tt] [^)]*$/.test(unlessGone(() => readFileSync(`/proc/${pid}/stat`, 'utf8'), ''));
}

/**
 * Stops these processes and all below them, and returns the way to continue them. Parents stop first and
 * continue last, so that no shell sees its job stop. A job that was stopped already stays so.
 */
export function suspend(roots: () => number[]): () => void {
  const seen = new Set<number>();
  const stopped: number[] = [];
  const visit = (pid: number) => {
    if (!seen.has(pid) && !isStopped(pid)) {
      sendSignal(pid, 'SIGSTOP');
      stopped.push(pid);
    }
    seen.add(pid);
    childrenOf(pid).forEach(visit);
  };
  // A process may fork as its signal is on the way, so look again until nothing is new.
  for (let known = -1; known < seen.size; ) {
    known = seen.size;
    roots().forEach(visit);
  }
  return () => {
    for (const pid of stopped.toReversed()) sendSignal(pid, 'SIGCONT');
  };
}
