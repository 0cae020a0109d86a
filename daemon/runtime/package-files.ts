import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('conifer/package.json'));

/** The path of a file that ships in the package, such as `dist/shell/init.bash` or `images/Dockerfile`. */
export function packageFile(path: string): string {
  return join(root, path);
}
