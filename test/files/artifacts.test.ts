import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { shellSessions } from '../support/shell-sessions.ts';

const t = await shellSessions({ limits: { artifact_mb: 1, file_mb: 2 ** 30 } });
const { daemon, computer } = t;
const dir = join(daemon.home, 'computers', computer.info.id, 'artifacts');
const text = async (bytes) => Buffer.from(await bytes).toString();

test('an upload is described, listed and read, by its own session only', async () => {
  const { status, json } = await t.request('POST', '/v1/sessions/{s}/artifacts?filename=r%C3%A9.csv', {
    body: 'a,b',
  });
  expect([status, json]).toMatchObject([
    201,
    {
      id: expect.stringMatching(/^art_/),
      relative_path: `${json.id}/ré.csv`,
      filename: 'ré.csv',
      content_type: 'text/csv',
      size: 3,
      sha256: createHash('sha256').update('a,b').digest('hex'),
      created_by: 'upload',
      retention: 'persistent',
    },
  ]);
  expect(await t.session.artifacts.list()).toEqual([json]);
  expect(await t.session.artifacts.list({ turnId: 'other' })).toEqual([]);
  expect(await text(t.session.artifacts.read(json.id))).toBe('a,b');

  const neighbour = await computer.sessions.create({ browser: false });
  expect(await neighbour.artifacts.list()).toEqual([]);
  await expect(neighbour.artifacts.read(json.id)).rejects.toMatchObject({ slug: 'artifact-not-found' });
});

test("a zip holds the session's artifacts, also those of one name", async () => {
  const ids = [];
  for (const body of ['one', '']) ids.push((await t.session.artifacts.upload('same.txt', body)).id);
  await t.session.files.write('all.zip', await t.session.artifacts.zip());
  expect(
    await t.output(`python3 -m zipfile -e all.zip out && cat out/{${ids}}/same.txt && ls out | wc -l`),
  ).toBe('one2\n');
});

test('a bad name or too many bytes store nothing', async () => {
  const before = readdirSync(dir);
  async function* unannounced() {
    yield Buffer.alloc(2 ** 20 + 1);
  }
  await expect(t.session.artifacts.upload('../x', 'x')).rejects.toMatchObject({ slug: 'invalid-filename' });
  await expect(t.session.artifacts.upload('x', unannounced())).rejects.toMatchObject({
    slug: 'artifact-too-large',
  });
  await expect(t.session.artifacts.upload('x', Buffer.alloc(2 ** 25))).rejects.toMatchObject({
    slug: 'artifact-too-large',
  });
  expect(readdirSync(dir)).toEqual(before);
});

test.each([
  ['announced', `Content-Length: ${2 ** 24}\r\n\r\n`],
  ['found midway', `Transfer-Encoding: chunked\r\n\r\n1000000\r\n${'x'.repeat(2 ** 21)}`],
])(
  'a client that is still sending meets no error after its refusal for a size that is %s',
  async (_, rest) => {
    const socket = connect({ path: join(daemon.home, 'conifer.sock'), allowHalfOpen: true });
    let answer = '';
    socket.on('data', (chunk) => (answer += chunk));
    socket.write(
      `POST ${t.path('/v1/sessions/{s}/artifacts?filename=x')} HTTP/1.1\r\nHost: localhost\r\n${rest}`,
    );
    await once(socket, 'end');
    socket.end(Buffer.alloc(2 ** 23));
    await once(socket, 'close');
    expect(answer).toContain('artifact-too-large');
  },
);

test('a file that the disk has no room for is refused at once', async () => {
  const endless = new PassThrough();
  endless.write('x');
  await expect(t.session.files.write('huge', endless, { size: 2 ** 49 })).rejects.toMatchObject({
    slug: 'storage-exhausted',
  });
});

test('the CLI adds, lists, fetches and deletes', async () => {
  const cli = async (...args) => (await daemon.cli(['artifact', ...args], { cwd: daemon.home })).stdout;
  await t.exec('mkdir out; printf kept > out/note.txt');
  const id = (await cli('add', t.reference, 'out/note.txt')).trim();
  expect(await cli('list', 'work')).toMatch(new RegExp(`${id} .* 4 B +note.txt`));
  await cli('get', 'work', id);
  expect(readFileSync(join(daemon.home, 'note.txt'), 'utf8')).toBe('kept');
  await cli('delete', 'work', id);
  expect(readdirSync(dir)).not.toContain(id);
});

test('artifacts outlive a stop and a crash, and expire while stopped', async () => {
  const { id } = await t.session.artifacts.upload('kept.txt', 'kept');
  await computer.stop();
  await daemon.stop('SIGKILL');
  writeFileSync(join(dir, 'art_0123.pending'), 'x');
  await daemon.start({ artifacts: { retention_days: 30 } });
  expect(await text(computer.artifacts.read(id))).toBe('kept');
  expect(readdirSync(dir)).not.toContain('art_0123.pending');
  const { created_at, retention } = (await computer.artifacts.list()).at(-1);
  expect(retention).toBe('30d');

  await daemon.stop();
  await daemon.start({
    artifacts: { retention_days: (Date.now() - Date.parse(created_at) + 2000) / 86_400_000 },
  });
  await expect.poll(() => readdirSync(dir)).toEqual([]);
  expect(await computer.artifacts.list()).toEqual([]);
});
