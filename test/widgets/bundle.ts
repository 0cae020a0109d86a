import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { TOOLS } from '../support/tools.ts';

const PREFIX = join(TOOLS, 'widgets');
const HERE = import.meta.dirname;

/** Bundles one entry as `main.js` and `main.css`, unless that was done before, and gives their folder. */
export async function bundle(entry) {
  const stamp = join(PREFIX, 'installed');
  if (!existsSync(stamp)) throw new Error('The widget libraries are missing. Run scripts/setup --tests.');
  const hash = createHash('sha256');
  for (const file of [entry, join(HERE, 'client.js'), import.meta.filename, stamp])
    hash.update(readFileSync(file));
  const folder = join(PREFIX, 'bundles', hash.digest('hex').slice(0, 16));
  if (existsSync(folder)) return folder;

  mkdirSync(join(PREFIX, 'bundles'), { recursive: true });
  const outdir = mkdtempSync(`${folder}.`);
  try {
    await build({
      entryPoints: { main: entry },
      outdir,
      bundle: true,
      minify: true,
      format: 'esm',
      jsx: 'automatic',
      tsconfigRaw: {},
      nodePaths: [join(PREFIX, 'node_modules')],
      loader: { '.ttf': 'dataurl', '.svg': 'dataurl' },
      logLevel: 'error',
    });
    renameSync(outdir, folder);
  } catch (error) {
    rmSync(outdir, { recursive: true, force: true });
    // Another test file may have finished the same bundle first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
