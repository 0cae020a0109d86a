import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { DamageLog } from '../../daemon/store/damage.ts';
import { MirroredFile } from '../../daemon/store/mirrored-file.ts';
import { DAMAGES } from '../support/damage.ts';

/** A file that was written three times. `older` holds its first content, and `previous` its second. */
function written() {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const damage = new DamageLog(home, pino({ enabled: false }));
  const path = join(home, 'a/b/count.json');
  const open = () => new MirroredFile({ path, format: 1, schema: z.object({ count: z.int() }), damage });
  const [older, previous] = [1, 2, 3].map((count) => {
    open().write({ count });
    return readFileSync(path);
  });
  return { home, damage, path, open, older, previous };
}

const cases = ['count.json', 'count.json.mirror'].flatMap((name) =>
  Object.keys(DAMAGES).map((kind) => [name, kind]),
);

test.each(cases)('%s is named and restored when it is: %s', (name, kind) => {
  const { home, damage, open, older } = written();
  const file = join(home, 'a/b', name);
  DAMAGES[kind](file, { older, seed: 1 });
  const left = existsSync(file) ? readFileSync(file) : Buffer.of();

  expect(open().check()).toMatchObject({ file, repair: expect.any(Function) });
  expect(open().read()).toEqual({ count: 3 });
  expect(open().check()).toBeUndefined();
  const [notice, ...more] = damage.list();
  expect([notice.file, more]).toEqual([`a/b/${name}`, []]);
  expect(notice.kept_as ? readFileSync(join(home, notice.kept_as)) : Buffer.of()).toEqual(left);
});

test('a crash between the two writes is not damage', () => {
  const { damage, path, open, previous } = written();
  writeFileSync(`${path}.mirror`, previous);
  expect(open().read()).toEqual({ count: 3 });
  expect(readFileSync(`${path}.mirror`)).toEqual(readFileSync(path));
  expect(damage.list()).toEqual([]);
});

test('two damaged copies are an error, not an empty store', () => {
  const { path, open } = written();
  for (const file of [path, `${path}.mirror`]) writeFileSync(file, '');
  expect(() => open().read()).toThrow(`${path} is empty`);
});

test('a file in a newer format is refused and left as it is', () => {
  const { path, open } = written();
  writeFileSync(path, '{"format": 2}');
  expect(() => open().read()).toThrow('newer Conifer');
  expect(readFileSync(path, 'utf8')).toBe('{"format": 2}');
});
