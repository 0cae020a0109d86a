import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

const SOURCES = join(import.meta.dirname, 'react-admin-packages');
const INSTALLED = join(TOOLS, 'react-admin/installed');
const PACKAGES = join(TOOLS, 'react-admin/node_modules');

const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><link rel="icon" href="data:,">
<body style="margin: 0"><div id="app"></div><script src="/admin.js"></script>`;

/** react-admin over json-server on loopback, with its default undoable edits. It has no sign-in. */
export async function startReactAdmin() {
  if (!existsSync(INSTALLED))
    throw new Error('react-admin is missing. Run scripts/apps --install react-admin.');
  const { dir, port, app, seed, start, request } = await prepareServer('react-admin');
  const entry = join(SOURCES, 'admin.jsx');
  await seed([PAGE, ...[entry, INSTALLED].map((file) => readFileSync(file, 'utf8'))], async () => {
    writeFileSync(join(dir, 'index.html'), PAGE);
    await build({
      stdin: { contents: readFileSync(entry, 'utf8'), loader: 'jsx', resolveDir: PACKAGES },
      outfile: join(dir, 'admin.js'),
      bundle: true,
      minify: true,
      jsx: 'automatic',
      logLevel: 'error',
    });
  });
  await start([process.execPath, join(SOURCES, 'server.cjs'), `${port}`], '/api/products', {
    env: { NODE_PATH: PACKAGES },
  });
  /** Calls json-server, as in `api('GET', '/products')`. */
  const api = (method, path, body = undefined) => request(method, `/api${path}`, {}, body);
  return { ...app, api };
}
