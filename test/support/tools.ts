import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where `scripts/setup --tests` and `scripts/apps` install what is no dependency of the package. */
export const TOOLS =
  process.env.CONIFER_TEST_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'conifer');
