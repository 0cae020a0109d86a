import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

const BIN = join(TOOLS, 'jupyterlab/bin');

/** JupyterLab on loopback. Its password is random, since whoever has it can run programs. */
export async function startJupyterLab({ password = randomUUID() } = {}) {
  const { dir, port, app, start, request } = await prepareServer('jupyterlab');
  const files = join(dir, 'files');
  const notices = join(dir, '.jupyter/lab/user-settings/@jupyterlab/apputils-extension');
  for (const folder of [files, notices]) mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(notices, 'notification.jupyterlab-settings'),
    JSON.stringify({ fetchNews: 'false', checkForUpdates: false }),
  );
  await start(
    [
      join(BIN, 'jupyter-lab'),
      '--no-browser',
      '--allow-root',
      '--ip=127.0.0.1',
      `--port=${port}`,
      '--ServerApp.port_retries=0',
      `--ServerApp.root_dir=${files}`,
      '--ServerApp.local_hostnames=host.internal',
      '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
      '--LabApp.extension_manager=readonly',
    ],
    '/api',
    // Kernels leave the server's process group, so it must end them itself.
    { signal: 'SIGTERM', env: { PATH: `${BIN}:${process.env.PATH}`, JUPYTER_TOKEN: password } },
  );

  /** Calls Jupyter's API. `path` follows /api. */
  const api = (method, path, body = undefined) =>
    request(method, `/api${path}`, { authorization: `token ${password}` }, body);
  /** `files` is the folder that holds its notebooks. */
  return { ...app, password, files, api };
}
