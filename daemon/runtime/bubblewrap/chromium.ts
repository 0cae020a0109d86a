import { existsSync, realpathSync } from 'node:fs';

// The executables come before their launcher scripts, which cost time and add flags of their own.
const PLACES = [
  '/usr/lib/chromium/chromium',
  '/usr/lib64/chromium-browser/chromium-browser',
  '/usr/lib64/chromium/chrome',
  '/opt/google/chrome/chrome',
  '/usr/bin/chromium',
];

/** The real path of the host's Chromium, unless it has none that a sandbox can run. */
export function findChromium(configured?: string): string | undefined {
  const found = (configured ? [configured] : PLACES).find((path) => existsSync(path));
  const path = found && realpathSync(found);
  return path === '/usr/bin/snap' ? undefined : path;
}
