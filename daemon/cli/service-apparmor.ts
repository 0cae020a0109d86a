import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import type { Cli } from './cli.ts';

const ENABLED = '/sys/module/apparmor/parameters/enabled';
const INSTALLED = '/etc/apparmor.d/conifer-desktop';

/** Loads the desktop containers' profile now and at each boot, on a host that runs AppArmor. */
export function installProfile(cli: Cli, source: string): void {
  if (!existsSync(ENABLED) || !readFileSync(ENABLED, 'utf8').startsWith('Y')) return;
  // It is loaded first, since a file that the parser refuses would fail apparmor.service at each boot.
  const steps = [
    ['apparmor_parser', '--replace', '--skip-cache', source],
    ['install', '-D', '-m', '0644', source, INSTALLED],
  ] as const;
  for (const [command, ...args] of steps) {
    const { status, error, stderr } = spawnSync(command, args, { encoding: 'utf8' });
    if (status === 0) continue;
    cli.note(`The desktops' AppArmor profile was not installed: ${error?.message ?? stderr.trim()}`);
    return;
  }
}
