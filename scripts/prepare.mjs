// npm's `prepare` step: builds dist/. It also makes `npm install --global GIT_URL` work.
//
// npm prepares a git package by running `npm install` in a temporary clone, and lets that inherit `--global`. So the
// clone gets no build tools. Worse, the package's directory is replaced with a link to the clone, which npm then
// deletes, and the dependencies that were unpacked there are lost.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

const { name, version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const env = Object.fromEntries(
  Object.entries(process.env).filter(([key]) => !/^npm_config_(global|location|allow_scripts)$/.test(key)),
);
const npm = (cwd, ...args) =>
  execFileSync(process.execPath, [env.npm_execpath, ...args, '--prefix', cwd], {
    cwd,
    env,
    stdio: 'inherit',
  });
// The outer npm runs the dependencies' install scripts afterwards.
const UNPACK_ONLY = ['--ignore-scripts', '--no-audit', '--no-fund'];

const here = process.cwd();
const installed = join(env.npm_config_global_prefix ?? '', 'lib/node_modules', name);
const inClone = '_PACOTE_NO_PREPARE_' in env;
const linkedToClone = inClone && existsSync(installed) && realpathSync(installed) === here;

if (linkedToClone) {
  unlinkSync(installed);
  mkdirSync(installed, { recursive: true });
}
if (linkedToClone || !existsSync('node_modules')) npm(here, 'ci', '--include=dev', ...UNPACK_ONLY);
npm(here, 'run', 'build');
if (linkedToClone) {
  rmSync(join(installed, 'node_modules'), { recursive: true, force: true });
  writeFileSync(join(installed, 'package.json'), JSON.stringify({ name, version, dependencies }));
  npm(installed, 'install', '--no-package-lock', ...UNPACK_ONLY);
}
