// Conifer's own dependencies need a registry and a compiler, so a small package stands in, with the real prepare step.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { create } from 'tar';
import { expect, onTestFinished, test } from 'vitest';

const { scripts, bin } = JSON.parse(readFileSync('package.json', 'utf8'));

test('a global install from a git URL builds the command and keeps its dependencies', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const write = (folder, files) => {
    mkdirSync(join(dir, folder));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, folder, name), text);
  };
  const library = async (name, source) => {
    write(name, { 'package.json': JSON.stringify({ name, version: '1.0.0' }), 'index.js': source });
    await create({ cwd: dir, file: join(dir, `${name}.tgz`), gzip: true }, [name]);
    return { [name]: `file:${dir}/${name}.tgz` };
  };
  const command = JSON.stringify('#!/usr/bin/env node\nconsole.log(require("greeting"))');
  write('source', {
    '.gitignore': 'node_modules\ndist\n',
    'package.json': JSON.stringify({
      name: 'conifer',
      version: '1.0.0',
      bin,
      files: ['dist'],
      scripts: { prepare: scripts.prepare, build: 'mkdir -p dist && node --require builder --eval ""' },
      dependencies: await library('greeting', 'module.exports = "installed"'),
      devDependencies: await library('builder', `require('fs').writeFileSync('${bin.conifer}', ${command})`),
    }),
  });
  cpSync('scripts/prepare.mjs', join(dir, 'source/scripts/prepare.mjs'));

  const script = `
    npm install --package-lock-only --ignore-scripts >&2
    git init --quiet && git add . && git -c user.name=test -c user.email=test@conifer.test commit --quiet -m source
    npm install --global --prefix ../global "git+file://$PWD" >&2
    ../global/bin/conifer`;
  const env = { PATH: process.env.PATH, HOME: dir, npm_config_offline: 'true' };
  const { stdout } = await promisify(execFile)('bash', ['-ec', script], { cwd: join(dir, 'source'), env });
  expect(stdout).toBe('installed\n');
});
