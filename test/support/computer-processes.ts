import { readdirSync, readFileSync } from 'node:fs';

/** Every process below `root`, with its command line. */
export function processesBelow(root) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
        const [, state, parent] = stat.slice(stat.lastIndexOf(')')).split(' ');
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
        return state === 'Z' ? [] : [{ pid: Number(pid), parent: Number(parent), command }];
      } catch {
        return [];
      }
    });
  const below = (pid) =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(root);
}

/** How each program of a Computer shows in a command line. */
export const programs = {
  chromium: /^\S*chrom(e|ium) (?!.*--type=).*--remote-debugging-pipe/,
  X: /^\S*Xvfb /,
  network: /^\S*slirp4netns /,
  shell: /^\S*bash /,
};

export function running(daemon, pattern) {
  return processesBelow(daemon.process.pid).filter(({ command }) => pattern.test(command));
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
