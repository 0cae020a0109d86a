// Makes the guest's disks on the host. What is slow to make is kept in `dir` between runs.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const RELEASE = '9a782c1';
const CHECKOUT = resolve(import.meta.dirname, '../..');

export const run = (command: string, args: string[], cwd = CHECKOUT) =>
  execFileSync(command, args, { cwd, stdio: ['ignore', 2, 2] });

/** Does `work` unless an earlier run finished it. */
export async function onlyOnce(dir: string, name: string, work: () => unknown): Promise<void> {
  const done = join(dir, `${name}.done`);
  if (existsSync(done)) return;
  console.log(`Preparing the ${name}.`);
  await work();
  writeFileSync(done, '');
}

const debian = (...args: string[]) =>
  run('unshare', [
    '--mount',
    '--pid',
    '--fork',
    '--kill-child',
    join(import.meta.dirname, 'debian.sh'),
    ...args,
  ]);

function emptied(path: string): string {
  run('rm', ['-rf', '--one-file-system', path]);
  mkdirSync(path, { recursive: true, mode: 0o755 });
  return path;
}

function makeDisk(files: string, disk: string, size: string): void {
  rmSync(disk, { force: true });
  run('mke2fs', ['-q', '-t', 'ext4', '-d', files, disk, size]);
}

/** Packs a checkout that is already built. */
function pack(checkout: string, to: string): void {
  const args = ['pack', '--ignore-scripts', '--silent', '--pack-destination', resolve(to, '..')];
  const name = execFileSync('npm', args, { cwd: checkout, encoding: 'utf8' }).trim().split('\n').at(-1) ?? '';
  renameSync(resolve(to, '..', name), to);
}

/** `system.img`, with the first release installed, and `image/base.tar` for Docker. */
export async function prepareSystem(dir: string): Promise<void> {
  const [root, media] = [join(dir, 'root'), join(dir, 'media')];
  mkdirSync(media, { recursive: true });
  await onlyOnce(dir, 'system', () => {
    rmSync(join(dir, 'key'), { force: true });
    run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(dir, 'key')]);
    debian('system', emptied(root), join(dir, 'key.pub'));
  });
  await onlyOnce(dir, 'base image', () => {
    const recipe = readFileSync(join(CHECKOUT, 'images/Dockerfile'), 'utf8');
    const packages = /--no-install-recommends([^&]+)/.exec(recipe)?.[1]?.match(/[\w-]+/g) ?? [];
    debian('image', emptied(join(dir, 'image')), ...packages);
  });
  await onlyOnce(dir, 'first release', () => {
    const release = emptied(join(dir, 'release'));
    run('bash', ['-c', 'set -o pipefail; git archive "$0" | tar -xC "$1"', RELEASE, release]);
    symlinkSync(join(CHECKOUT, 'node_modules'), join(release, 'node_modules'));
    run('node', ['scripts/build.mjs'], release);
    pack(release, join(media, 'release.tgz'));
    debian('rehearse', root, media, 'release.tgz');
    makeDisk(root, join(dir, 'system.img'), '16G');
  });
}

/** `media.img`: this checkout's tarball, and the caches that installing it needs. */
export function prepareMedia(dir: string): string {
  const [media, disk] = [join(dir, 'media'), join(dir, 'media.img')];
  run('npm', ['run', '--silent', 'build']);
  pack(CHECKOUT, join(media, 'conifer.tgz'));
  debian('rehearse', join(dir, 'root'), media, 'conifer.tgz');
  makeDisk(media, disk, '2G');
  return disk;
}
