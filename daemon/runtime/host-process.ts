import { type ChildProcess, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';

export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export interface Exit {
  code: number | null;
  stderr: string;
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
export function startOnHost(argv: string[], stdio: ('pipe' | 'ignore' | number)[]): HostProcess {
  const script = `${closeStrays(stdio.length)}; exec "$@"`;
  const child = spawn('/bin/bash', ['--norc', '-c', script, 'conifer', ...argv], {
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

/** Drains a stream, and gives a way to read the last few kilobytes of it. */
export function keepTail(stream: Readable | null | undefined): () => string {
  let tail = '';
  stream?.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-4096);
  });
  return () => tail.trim();
}

/** Waits for a program's first output, its sign of readiness. Throws what it said if it ends instead. */
export function untilReady(sign: Readable, exited: Promise<Exit>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    sign.once('data', () => {
      signal?.removeEventListener('abort', abort);
      resolve();
    });
    void exited.then(({ code, stderr }) => reject(new Error(stderr || `it ended with status ${code}`)));
  });
}
