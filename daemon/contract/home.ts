import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where a daemon keeps everything, unless `--home` says otherwise. */
export function defaultHome(): string {
  return resolve(process.env.CONIFER_HOME || join(homedir(), '.conifer'));
}

/** The user, the home and the files that `conifer service install` gives the daemon. */
export const SERVICE_USER = 'conifer';
export const SERVICE_HOME = '/var/lib/conifer';
export const SERVICE_CONFIG = '/etc/conifer/conifer.yaml';
export const SERVICE_VAULT_KEY = '/etc/conifer/vault.key';

/** Where clients look: this user's home, or the service's when only that one has a daemon. */
export function likelyHome(): string {
  const own = defaultHome();
  return process.env.CONIFER_HOME || existsSync(socketPath(own)) || !existsSync(SERVICE_HOME)
    ? own
    : SERVICE_HOME;
}

export function socketPath(home: string): string {
  return join(home, 'conifer.sock');
}
