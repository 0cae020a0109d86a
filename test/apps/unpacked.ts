import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { TOOLS } from '../support/tools.ts';

const LAY_OVER = `for top in usr etc var/lib; do
  [ ! -d "$1/$top" ] || layers=$1/$top:; [ ! -d "$2/$top" ] || layers=$layers$2/$top:
  [ -z "$layers" ] || mount -t overlay overlay -o "lowerdir=$layers/$top" "/$top"; layers=
done; shift 2; exec "$@"`;

/**
 * Debian's packages as scripts/apps unpacked them. They are never installed, so no service starts: a command sees them
 * laid over the system, read-only, in a mount namespace of its own. `dir/root` lies on top, for settings.
 */
export function unpacked(name, dir) {
  const root = join(TOOLS, name);
  if (!existsSync(root)) throw new Error(`${name} is missing. Run scripts/apps --install ${name}.`);
  const top = join(dir, 'root');
  return {
    root,
    version: statSync(root).mtimeMs,
    inside: (...command) => ['unshare', '-rm', 'sh', '-ec', LAY_OVER, 'sh', top, root, ...command],
    put(path, text) {
      mkdirSync(dirname(join(top, path)), { recursive: true });
      writeFileSync(join(top, path), text);
    },
  };
}

/** Runs a command to its end. */
export const run = ([program, ...args], options) => promisify(execFile)(program, args, options);
