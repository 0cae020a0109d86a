import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { extract } from 'tar';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';

const run = promisify(execFile);
const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
const app = join(dir, 'app');
const installed = join(app, 'node_modules/conifer');
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

// Packs a copy, since packing builds. The result sees its declared dependencies and nothing else.
beforeAll(async () => {
  const source = join(dir, 'source');
  cpSync('.', source, { recursive: true, filter: (path) => !/^(node_modules|dist|\.git)$/.test(path) });
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  await run('npm', ['pack', '--pack-destination', dir], { cwd: source });
  mkdirSync(installed, { recursive: true });
  await extract({ file: join(dir, `conifer-${manifest.version}.tgz`), cwd: installed, strip: 1 });
  rmSync(source, { recursive: true });
  for (const name of [...Object.keys(manifest.dependencies), '@types/node']) {
    mkdirSync(dirname(join(app, 'node_modules', name)), { recursive: true });
    symlinkSync(resolve('node_modules', name), join(app, 'node_modules', name));
  }
});
afterAll(() => rmSync(dir, { recursive: true }));

test('the tarball runs the main job, with its console and image recipe', async () => {
  const daemon = await startDaemon({ bin: join(installed, manifest.bin.conifer) });
  onTestFinished(() => daemon.close());
  const program = `
    import { connect } from 'conifer';
    const computer = await connect({ home: process.argv[1] }).computers.create();
    const session = await computer.sessions.create();
    await session.shell.exec('echo "<title>Packed</title>" > index.html; python3 -m http.server 8000 &');
    await session.shell.exec('curl -s --retry 20 --retry-connrefused --retry-delay 1 localhost:8000');
    console.log((await session.page.navigate('http://localhost:8000/')).title);`;
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', program, daemon.home], {
    cwd: app,
  });
  expect(stdout).toBe('Packed\n');

  const page = await daemon.request('GET', '/', { token: null });
  const [, script] = /<script[^>]+src="([^"]+)"/.exec(page.text);
  expect((await fetch(new URL(script, daemon.url))).status).toBe(200);
  const promised = Object.values(manifest.exports).flatMap((entry) =>
    entry.types ? Object.values(entry) : [],
  );
  expect([...promised, 'images/Dockerfile'].filter((path) => !existsSync(join(installed, path)))).toEqual([]);
});

test('its types take a right program and refuse a wrong one', async () => {
  const program = `
    import { connect, type ExecResult } from 'conifer';
    const { shell } = connect().computer('work').session('notes');
    export const result: ExecResult = await shell.exec('true');
    // @ts-expect-error an exit code is no string
    export const code: string = result.exit_code;`;
  writeFileSync(join(app, 'program.mts'), program);
  const flags = '--noEmit --strict --module nodenext --target es2023 --types node program.mts';
  const checked = await run(resolve('node_modules/.bin/tsc'), flags.split(' '), { cwd: app }).catch(
    (error) => error,
  );
  expect(checked.stdout).toBe('');
});
