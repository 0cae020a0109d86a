import { cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makeOwnedDir } from '../runtime/owned-dir.ts';
import { packageFile } from '../runtime/package-files.ts';
import type { Mount, Owner } from '../runtime/runtime.ts';
import { SANDBOX_PATHS } from './chromium.ts';
import { type BrowserSettings, policiesFor } from './settings.ts';

/** A Computer's directories, as the host has them. */
export interface BrowserDirs {
  profile: string;
  identity: string;
  run: string;
}

export function runPath(dirs: BrowserDirs, name: 'policies' | 'extension' | 'downloads' | 'uploads'): string {
  return join(dirs.run, 'browser', name);
}

/** Makes and fills what the desktop's sandbox mounts for Chromium. */
export async function makeMounts(
  dirs: BrowserDirs,
  owner: Owner,
  settings: BrowserSettings,
): Promise<Mount[]> {
  const policies = runPath(dirs, 'policies');
  await mkdir(policies, { recursive: true });
  await Promise.all([
    writeFile(join(policies, 'conifer.json'), JSON.stringify(policiesFor(settings))),
    cp(packageFile('dist/browser/extension'), runPath(dirs, 'extension'), { recursive: true }),
    mkdir(runPath(dirs, 'uploads'), { recursive: true }),
    makeOwnedDir(runPath(dirs, 'downloads'), owner),
    makeOwnedDir(dirs.profile, owner),
  ]);
  return [
    { source: dirs.profile, target: SANDBOX_PATHS.profile },
    { source: runPath(dirs, 'downloads'), target: SANDBOX_PATHS.downloads },
    { source: runPath(dirs, 'uploads'), target: SANDBOX_PATHS.uploads, readOnly: true },
    { source: runPath(dirs, 'extension'), target: SANDBOX_PATHS.extension, readOnly: true },
    ...SANDBOX_PATHS.policies.map((target) => ({ source: policies, target, readOnly: true })),
  ];
}
