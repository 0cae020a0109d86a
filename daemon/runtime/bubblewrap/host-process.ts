import { type ChildProcess, spawn } from 'node:child_process';
import { keepTail } from '../output.ts';
import type { Exit } from '../runtime.ts';

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export type Stdio = ('pipe' | 'ignore' | number)[];

/** Where a program stands from its first instruction on, so that no child of it can slip out. */
export interface Placement {
  cgroup?: string;
  oomScore?: number;
}

export interface HostProcess {
  readonly child: ChildProcess;
  readonly exited: Promise<Exit>;
}

// node-pty's descriptors lack close-on-exec, and Node can't set it. A child that kept one could type into
// a neighbour's terminal.
const closeStrays = (kept: number) =>
  `for f in /proc/self/fd/*; do f=\${f##*/}; ((f < ${kept})) || exec {f}>&-; done`;

/**
 * Starts a program of the host with the given descriptors and no others, none of the daemon's environment,
 * and a session of its own, so that a Ctrl-C meant for the daemon doesn't cut its shutdown short.
 */
export function startOnHost(argv: string[], stdio: Stdio, { cgroup, oomScore }: Placement = {}): HostProcess {
  const script = [
    closeStrays(stdio.length),
    ...(cgroup ? ['echo $$ >"$0/cgroup.procs" || exit'] : []),
    ...(oomScore ? [`echo ${oomScore} 2>&- >/proc/self/oom_score_adj`] : []),
    'exec "$@"',
  ];
  const child = spawn('/bin/bash', ['--norc', '-c', script.join('\n'), cgroup ?? 'conifer', ...argv], {
    stdio,
    cwd: '/',
    env: { PATH: SYSTEM_PATH },
    detached: true,
  });
  // A pipe breaks when the program ends, which `exited` reports.
  for (const pipe of child.stdio ?? []) pipe?.on('error', () => {});
  const stderr = keepTail(child.stderr);
  const exited = new Promise<Exit>((resolve) => {
    child.once('error', (error) => resolve({ code: null, stderr: error.message }));
    child.once('close', (code) => resolve({ code, stderr: stderr() }));
  });
  return { child, exited };
}

/** Runs a program of the host to its end, and throws what it said if it fails. */
export async function runOnHost(argv: string[], input = ''): Promise<string> {
  const { child, exited } = startOnHost(argv, ['pipe', 'pipe', 'pipe']);
  const stdout = keepTail(child.stdout);
  child.stdin?.end(input);
  const { code, stderr } = await exited;
  if (code !== 0) throw new Error(stderr || `${argv[0]} ended with status ${code}`);
  return stdout();
}
