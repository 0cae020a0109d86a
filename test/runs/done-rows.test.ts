import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Plan } from '../../daemon/contract/skill-steps.ts';
import { RunsDatabase } from '../../daemon/runs/database.ts';
import { DoneRows } from '../../daemon/runs/done-rows.ts';
import { readBatchFile } from '../../daemon/runs/rows/batch-file.ts';

const params = { item: {}, price: { type: 'number' } };
const steps = [{ action: 'click', target: { name: 'Save' }, commit: true }];
let made = 0;
const SKILLS = {
  edits: {
    start: 'http://shop.test/items/{{item}}',
    landing: ({ item }) => `/items/${item}`,
    effect: 'replaced',
  },
  'sets by a form': { start: 'http://shop.test/prices', landing: () => '/prices', effect: 'replaced' },
  'has no read-back': { start: 'http://shop.test/prices', landing: () => '/prices' },
  'adds to a record': {
    start: 'http://shop.test/items/{{item}}/offers/new',
    landing: () => `/offers/${++made}`,
  },
  'adds to a list': {
    start: 'http://shop.test/items/{{item}}/offers',
    landing: ({ item }) => `/items/${item}/offers`,
    effect: 'added',
  },
};

/** Gives a function that runs a file of such rows as "A,10", and tells what became of each. */
function memoryFor(kind) {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const db = new RunsDatabase(join(dir, 'runs'), { report() {} }, new Date().toISOString());
  onTestFinished(() => {
    db.close();
    rmSync(dir, { recursive: true });
  });
  const done = new DoneRows(db);
  const { start, landing, effect } = SKILLS[kind];
  const plan = Plan.parse({ format: 2, params, start, steps });
  return async (
    lines,
    {
      key = undefined,
      id = undefined,
      earlier = undefined,
      contents = undefined,
      ends = 'completed',
      commits = [{ state: 'taken', request: 'POST /', effect }],
    } = {},
  ) => {
    const file = await readBatchFile(Buffer.from(`item,price,id\n${lines.replaceAll(' ', '\n')}`), plan, {
      key,
    });
    const batch_id = randomUUID();
    const fates = file.rows.map(({ params, identity }) => {
      const run = { id: id ?? randomUUID(), skill: 'job', version: 1, batch_id };
      identity.contents = contents;
      const verdict = done.judge(run, identity, { earlier });
      if (verdict.state) return verdict.state;
      const sent = ends === 'completed' ? { state: 'committed', commits: 1 } : undefined;
      done.note({ ...run, state: ends, sent, url: landing(params), internal: { identity, commits } });
      return verdict.commits ? 'resumed' : 'sent';
    });
    return fates.join(' ');
  };
}

test.each(Object.keys(SKILLS))('a file that grows sends each row once, for a skill that %s', async (kind) => {
  const run = memoryFor(kind);
  expect(await run('A,10 A,12 B,5')).toBe('sent sent sent');
  expect(await run('A,7 A,10.00 A,12 B,5 C,1')).toBe('sent skipped skipped skipped sent');
  expect(await run('A,7 A,10 A,12 B,5 C,1')).toBe('skipped skipped skipped skipped skipped');
});

test.each([
  ['edits', undefined],
  ['edits', 'item'],
  ['sets by a form', undefined],
])('a price set to 10, 12 and 10 ends at 10, for a skill that %s, with the key %s', async (kind, key) => {
  const run = memoryFor(kind);
  await run('A,10 B,1', { key });
  expect(await run('A,12 B,1', { key })).toBe('sent skipped');
  expect(await run('A,10 B,1', { key })).toBe('sent skipped');
  expect(await run('A,10 B,1', { key })).toBe('skipped skipped');
});

test("with a key, a record ends at its file's last row", async () => {
  const run = memoryFor('edits');
  const key = 'item';
  expect(await run('A,10 A,12 A,10', { key })).toBe('sent sent sent');
  expect(await run('A,10 A,12 A,10', { key })).toBe('skipped skipped skipped');
  expect(await run('A,10 A,12', { key })).toBe('skipped sent');
  expect(await run('A,9 A,12', { key })).toBe('sent sent');
});

test.each([
  ['adds to a record', undefined, 'skipped'],
  ['adds to a list', undefined, 'skipped'],
  ['adds to a list', 'item', 'skipped'],
  ['has no read-back', undefined, 'stopped'],
])(
  "yesterday's file is not sent again after today's, by a skill that %s, with the key %s",
  async (kind, key, fate) => {
    const run = memoryFor(kind);
    await run('A,10', { key });
    await run('A,12', { key });
    expect(await run('A,10', { key })).toBe(fate);
  },
);

test('like rows in one file each run, once', async () => {
  const run = memoryFor('adds to a record');
  expect(await run('A,10 A,10')).toBe('sent sent');
  expect(await run('A,10 A,10 A,10')).toBe('skipped skipped sent');
});

test('a key tells like rows apart, and a changed row makes no second record', async () => {
  const run = memoryFor('adds to a record');
  await run('A,10,1');
  expect(await run('A,10,1 A,10,2', { key: 'id' })).toBe('skipped sent');
  expect(await run('A,11,1 A,10,2', { key: 'id' })).toBe('stopped skipped');
  expect(await run('A,10 A,10')).toBe('skipped skipped');
});

test('a key is known again however its value is written', async () => {
  const run = memoryFor('adds to a record');
  expect(await run('A,10.50 B,7', { key: 'price' })).toBe('sent sent');
  expect(await run('A,10.5 C,7.0', { key: 'price' })).toBe('skipped stopped');
});

test('a row that was refused runs again, one that was begun goes on, and an unknown one is not sent', async () => {
  const run = memoryFor('adds to a record');
  const commits = (...states) =>
    states.map((state, index) => ({ number: index + 1, step: 1, request: 'POST /', state }));
  await run('A,1', { ends: 'stopped', commits: commits('refused') });
  await run('B,1', { id: 'half', ends: 'stopped', commits: commits('taken', 'refused') });
  await run('C,1', { ends: 'unknown', commits: commits('sending') });
  expect(await run('B,2', { earlier: 'half' })).toBe('stopped');
  expect(await run('A,1 B,1 C,1')).toBe('sent resumed stopped');
});

test('a run that only wrote on the way, as by a search or an upload, leaves its row to run again', async () => {
  const run = memoryFor('adds to a record');
  const commits = [{ state: 'taken', request: 'POST /search', repeatable: true }];
  expect([await run('A,1', { commits }), await run('A,1', { commits })]).toEqual(['sent', 'sent']);
});

test('a row whose file has changed runs if it changes its record, and else stops', async () => {
  for (const [key, fate] of [
    ['item', 'sent'],
    [undefined, 'stopped'],
  ]) {
    const run = memoryFor('adds to a record');
    expect(await run('A,1', { key, contents: 'first' })).toBe('sent');
    expect(await run('A,1', { key, contents: 'first' })).toBe('skipped');
    expect(await run('A,1', { key, contents: 'second' })).toBe(fate);
  }
});
