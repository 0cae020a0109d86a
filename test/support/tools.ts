import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';

/** Where `scripts/setup --tests` and `scripts/apps` install what is no dependency of the package. */
export const TOOLS = execFileSync(resolve(import.meta.dirname, '../../scripts/tools-folder'), {
  encoding: 'utf8',
}).trimEnd();
