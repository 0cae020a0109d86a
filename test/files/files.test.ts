import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { shellSessions } from '../support/shell-sessions.ts';

const MIB = 2 ** 20;
const t = await shellSessions({ limits: { file_mb: 400 } });
const { exec, output } = t;
const files = () => t.session.files;
const paths = async (query = {}) => (await files().list(query)).entries.map((entry) => entry.relative_path);
const slugOf = (call) =>
  call.then(
    () => 'allowed',
    (error) => error.slug,
  );
const waiting = () => readdirSync(join(t.dir, '../../../run')).filter((name) => name.startsWith('incoming-'));

/** An upload whose body the test sends by hand. */
function beginUpload(path, headers = {}) {
  const socketPath = join(t.daemon.home, 'conifer.sock');
  const upload = request({
    socketPath,
    method: 'PUT',
    path: t.path(`/v1/sessions/{s}/files/${path}`),
    headers,
  });
  upload.on('error', () => {}).flushHeaders();
  return upload;
}

describe('files', () => {
  test('are the same for the API and the shell', async () => {
    const bytes = randomBytes(100_000);
    const name = 'a/b c/ż%20#?.bin';
    expect(await files().write(name, bytes)).toEqual({ root: 'workdir', relative_path: name, size: 100_000 });
    expect((await exec(`cp '${name}' copy && touch a/mine '${name}'`)).exit_code).toBe(0);
    expect(bytes.equals(await files().read('/work/copy'))).toBe(true);
  });

  test('are written as sent, whatever the content type', async () => {
    const headers = { 'content-type': 'application/json' };
    await t.request('PUT', '/v1/sessions/{s}/files/x/list', { body: '{ not json', headers });
    await t.request('PUT', '/v1/sessions/{s}/files/list');
    expect(await output('cat x/list list')).toBe('{ not json');
  });

  test('keep their mode when rewritten', async () => {
    await files().write('run', 'echo one', { mode: 0o755 });
    await files().write('run', 'echo two');
    expect(await output('./run')).toBe('two\n');
  });

  test('are listed, also by pattern', async () => {
    await exec('mkdir -p d/e; printf abc > d/a.csv; touch d/.b.csv d/c.txt d/e/f.csv');
    expect((await files().list({ path: 'd' })).entries).toContainEqual({
      relative_path: 'd/a.csv',
      name: 'a.csv',
      is_dir: false,
      type: 'file',
      size: 3,
      mode: '0644',
      modified_at: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect(await paths()).toEqual(['d']);
    expect(await paths({ path: 'd/', pattern: '*.csv' })).toEqual(['d/.b.csv', 'd/a.csv']);
    expect(await paths({ pattern: '**/{f,c}.*' })).toEqual(['d/c.txt', 'd/e/f.csv']);
    expect(await paths({ pattern: '*/e' })).toEqual(['d/e']);
  });

  test('are not listed by a pattern that would take hours', async () => {
    await files().write('a'.repeat(200), '');
    expect(await slugOf(files().list({ pattern: `${'*a'.repeat(20)}*b` }))).toBe('invalid-field');
  });

  test('are deleted, directories too', async () => {
    await exec('mkdir -p d/e; touch d/e/f g; chmod 0 d/e');
    await Promise.all([files().delete('d'), files().delete('g')]);
    expect(await paths()).toEqual([]);
  });

  test('go to attachments/ under a bare name', async () => {
    expect(await files().attach('in.txt', 'hello')).toEqual({
      root: 'attachments',
      relative_path: 'attachments/in.txt',
      size: 5,
    });
    expect(await output('cat attachments/in.txt')).toBe('hello');
    for (const name of ['', '..', '../x', 'a/b'])
      expect(await slugOf(files().attach(name, 'x'))).toBe('invalid-filename');
  });

  test('that cannot be had say why', async () => {
    await exec('mkdir d; touch f; mkfifo pipe; ln -s loop loop; ln -s $(printf %0300d 0) long');
    const calls = {
      'file-not-found': [
        files().read('no'),
        files().read('long'),
        files().list({ path: 'no' }),
        files().delete('no/no'),
      ],
      'file-conflict': [
        files().read('d'),
        files().read('pipe'),
        files().list({ path: 'pipe' }),
        files().write('d', 'x'),
        files().write('f/x', 'x'),
      ],
      'invalid-filename': ['../x', 'd/../../x', '/etc/x', 'a\0b', 'x'.repeat(256), ''].flatMap((path) => [
        files().write(path, 'x'),
        files().delete(path),
      ]),
      forbidden: [files().read('loop')],
    };
    const check = async ([slug, made]) =>
      expect(await Promise.all(made.map(slugOf))).toEqual(made.map(() => slug));
    await Promise.all(Object.entries(calls).map(check));
  });

  test.each(['page.html', 'image.svg', 'app.js', 'quo"te\r\n.xhtml'])(
    'like %j never run as a page',
    async (name) => {
      await files().write(name, '<script>alert(1)</script>');
      const { headers } = await t.request('GET', `/v1/sessions/{s}/files?path=${encodeURIComponent(name)}`);
      expect(Object.fromEntries(headers)).toMatchObject({
        'content-type': 'application/octet-stream',
        'content-disposition': expect.stringMatching(/^attachment; filename\*=UTF-8''[\w.%]+$/),
        'content-security-policy': expect.stringContaining('sandbox'),
        'x-content-type-options': 'nosniff',
      });
    },
  );
});

describe('a transfer', () => {
  test('that breaks off leaves the old file and nothing else', async () => {
    await files().write('f', 'old');
    const upload = beginUpload('f');
    upload.write('new, but only partly');
    await expect.poll(waiting).toHaveLength(1);
    expect(await files().readText('f')).toBe('old');
    upload.destroy();
    await expect.poll(waiting).toEqual([]);
    expect(await output('ls -A; cat f')).toBe('f\nold');
  });

  test('ends with its session', async () => {
    await exec('truncate -s 300M big');
    const download = await files().stream('big');
    beginUpload('late').write('begun');
    await expect.poll(waiting).toHaveLength(1);
    await t.session.destroy();
    await expect.poll(waiting).toEqual([]);
    await expect(new Response(download).arrayBuffer()).rejects.toThrow();
    expect(readdirSync(t.dir)).toEqual(['big']);
  });

  test('over the limit is refused before it is sent', async () => {
    const upload = beginUpload('big', { 'content-length': 401 * MIB });
    const [response] = await once(upload, 'response');
    upload.destroy();
    expect([response.statusCode, await paths()]).toEqual([413, []]);
  });

  test('of a large file passes through the daemon without staying in it', async () => {
    const block = randomBytes(MIB);
    const [sent, received] = [createHash('md5'), createHash('md5')];
    async function* blocks() {
      for (let count = 0; count < 384; count++) {
        sent.update(block);
        yield block;
      }
    }
    const growth = await t.growthDuring(async () => {
      await files().write('big', blocks());
      for await (const chunk of await files().stream('big')) received.update(chunk);
    });
    expect(received.digest('hex')).toBe(sent.digest('hex'));
    expect(growth).toBeLessThan(150);
  });

  test('fails, and does not hang, when the file shrinks under it', async () => {
    await exec('truncate -s 300M f');
    const chunks = await files().stream('f');
    await exec(': > f');
    await expect(buffer(chunks)).rejects.toMatchObject({ name: 'DaemonUnreachable' });
  });
});

describe('a link', () => {
  const outside = join(t.daemon.home, 'outside');
  mkdirSync(outside);
  writeFileSync(join(outside, 'file'), 'private');
  const untouched = () =>
    expect([readdirSync(outside), readFileSync(join(outside, 'file'), 'utf8')]).toEqual([
      ['file'],
      'private',
    ]);

  test('within the directory is followed as the shell would', async () => {
    await exec(
      'mkdir -p v2/sub; echo hi > v2/f; ln -s v2 latest; ln -s /work/latest/f abs; ln -s ../f v2/sub/up; ln v2/f hard',
    );
    for (const path of ['latest/f', 'abs', 'latest/sub/up', 'hard'])
      expect(await files().readText(path)).toBe('hi\n');
    expect(await paths({ path: 'latest' })).toEqual(['latest/f', 'latest/sub']);
  });

  test('to the outside leads nowhere', async () => {
    await exec(
      `ln -s ${outside} abs; ln -s ../../../../../outside rel; ln -s ${outside} attachments; ln -s ${outside}/file file`,
    );
    expect(readFileSync(join(t.dir, 'rel/file'), 'utf8')).toBe('private');
    for (const dir of ['abs', 'rel']) {
      const calls = [
        files().read(`${dir}/file`),
        files().list({ path: dir }),
        files().write(`${dir}/new`, 'x'),
        files().delete(`${dir}/file`),
        files().read('file'),
        files().attach('new', 'x'),
      ];
      expect(await Promise.all(calls.map(slugOf))).toEqual(calls.map(() => 'forbidden'));
    }
    expect(await paths({ pattern: '**' })).toEqual(['abs', 'attachments', 'file', 'rel']);
    await files().write('file', 'replaces the link');
    await files().delete('abs');
    await t.session.destroy({ clean: true });
    untouched();
  });

  test('swapped in at any moment leads nowhere either', async () => {
    const swap = `import ctypes
while True: ctypes.CDLL(None).renameat2(-100, b"d", -100, b"other", 2)`;
    await exec(`mkdir d; printf mine > d/file; ln -s ${outside} other; python3 -c '${swap}' &`);
    const seen = new Set();
    for (let round = 0; round < 150 || seen.size < 2; round++) {
      const read = files()
        .readText('d/file')
        .then(
          (text) => seen.add(text),
          () => seen.add('refused'),
        );
      await Promise.all([read, slugOf(files().write('d/new', 'x'))]);
    }
    expect([...seen].sort()).toEqual(['mine', 'refused']);
    untouched();
  });

  // An ordinary user's daemon can read nothing that is not its sandboxes' own.
  test.runIf(process.getuid() === 0)(
    "that is hard, to another's file, is not read or written through",
    async () => {
      linkSync(join(outside, 'file'), join(t.dir, 'hard'));
      expect(await slugOf(files().read('hard'))).toBe('forbidden');
      await files().write('hard', 'mine');
      untouched();
    },
  );
});

describe('conifer cp', () => {
  const cwd = join(t.daemon.home, 'local');
  const cp = (from, to, options = {}) => t.daemon.cli(['cp', from, to], { cwd, ...options });
  mkdirSync(join(cwd, 'tree/empty'), { recursive: true });
  writeFileSync(join(cwd, 'tree/run [1].sh'), 'echo hi', { mode: 0o755 });
  symlinkSync('/', join(cwd, 'tree/link'));

  test('copies a folder in and out, with modes and empty folders', async () => {
    expect(await cp('tree', `${t.reference}:`)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('skipped tree/link'),
    });
    expect(await output('tree/run*; echo tree/*')).toBe('hi\ntree/empty tree/run [1].sh\n');
    expect((await cp(`${t.reference}:/work/tree`, 'back')).code).toBe(0);
    expect(readdirSync(join(cwd, 'back'))).toEqual(['empty', 'run [1].sh']);
    expect(statSync(join(cwd, 'back/run [1].sh')).mode & 0o100).toBe(0o100);
  });

  test('copies a file to a name, into a folder, and through pipes', async () => {
    await cp('-', `${t.reference}:a/piped`, { input: 'text' });
    await cp(`${t.reference}:a/piped`, 'new/');
    await cp('new/piped', `${t.reference}:named`);
    expect(await cp(`${t.reference}:named`, '-')).toMatchObject({ code: 0, stdout: 'text' });
  });

  test('names what is wrong, and makes nothing', async () => {
    await exec(`mkdir latin; touch latin/$'caf\\xe9'`);
    const failures = await Promise.all([
      cp(`${t.reference}:latin`, 'made'),
      cp(`${t.reference}:missing`, 'made'),
      cp('missing', `${t.reference}:`),
      cp('tree', 'made'),
    ]);
    expect(failures).toMatchObject(
      ['not UTF-8', 'no "missing"', 'no missing', 'COMPUTER/SESSION:PATH'].map((text) => ({
        code: 1,
        stderr: expect.stringContaining(text),
      })),
    );
    expect(existsSync(join(cwd, 'made'))).toBe(false);
  });
});
