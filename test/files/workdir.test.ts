import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { LimitsConfig } from '../../daemon/contract/config/limits.ts';
import { removeTree } from '../../daemon/files/remove-tree.ts';
import { Workdir } from '../../daemon/files/workdir.ts';

let dir;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  mkdirSync(join(dir, 'work'));
});
afterEach(() => removeTree(dir));

test('downloads keep their name and never overwrite', async () => {
  const workdir = new Workdir(
    join(dir, 'work'),
    { uid: process.getuid(), gid: process.getgid() },
    LimitsConfig.parse({}),
  );
  const save = (name, text = '') => workdir.saveDownload(name, Readable.from([text]));
  const saved = await Promise.all(['a', 'b', 'c'].map((text) => save('src.tar.gz', text)));
  expect(saved.map((path) => readFileSync(join(workdir.path, path), 'utf8'))).toEqual(['a', 'b', 'c']);
  expect(saved.sort()).toEqual([
    'downloads/src (1).tar.gz',
    'downloads/src (2).tar.gz',
    'downloads/src.tar.gz',
  ]);
  expect(await save('../up')).toBe('downloads/.._up');
  expect(await save('..')).toBe('downloads/download');
  expect(await save(`${'é'.repeat(200)}.csv`)).toBe(`downloads/${'é'.repeat(125)}.csv`);
});

test('a tree is removed whatever its depth, names and modes', async () => {
  const build = `
import os
os.symlink("../kept", "link"); os.mkfifo("pipe"); open(b"\\xff", "w").close()
for _ in range(3000): os.mkdir("deep"); os.chdir("deep"); os.chmod("..", 0)`;
  mkdirSync(join(dir, 'kept/inner'), { recursive: true });
  execFileSync('python3', ['-c', build], { cwd: join(dir, 'work') });
  await removeTree(join(dir, 'work'));
  expect([existsSync(join(dir, 'work')), existsSync(join(dir, 'kept/inner'))]).toEqual([false, true]);
});

test('a disk that fills up mid-write keeps the old file, and frees what was written', () => {
  const script = `
    import { readdirSync, readFileSync } from 'node:fs';
    import { Readable } from 'node:stream';
    import { Workdir } from './daemon/files/workdir.ts';
    const workdir = new Workdir('${dir}/work', { uid: 0, gid: 0 }, { file_mb: 100, min_free_disk_mb: 0 });
    const write = (bytes) => workdir.write('f', Readable.from([bytes])).catch((error) => error.slug);
    await write('old');
    console.log(await write(Buffer.alloc(2 ** 21)), readFileSync('${dir}/work/f', 'utf8'), ...readdirSync('${dir}'));`;
  const onSmallDisk = 'mount -t tmpfs -o size=1m none "$0" && mkdir "$0/work" && exec "$@"';
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script];
  expect(execFileSync('unshare', ['-Urm', 'sh', '-c', onSmallDisk, dir, ...node], { encoding: 'utf8' })).toBe(
    'storage-exhausted old work\n',
  );
});
