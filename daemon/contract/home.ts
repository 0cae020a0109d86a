import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where a daemon keeps everything, unless `--home` says otherwise. */
export function defaultHome(): string {
  return resolve(process.env.CONIFER_HOME || join(homedir(), '.conifer'));
}

export function socketPath(home: string): string {
  return join(home, 'conifer.sock');
}
