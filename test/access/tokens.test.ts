import { once } from 'node:events';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Tokens } from '../../daemon/access/tokens.ts';
import { migrateRecords } from '../../daemon/store/format.ts';
import { TokenRecords } from '../../daemon/store/tokens.ts';

test('a key that expires ends what it holds open, though nobody shows it again', async () => {
  const db = new Database(':memory:');
  migrateRecords(db);
  const tokens = new Tokens(new TokenRecords(db));
  const { token } = tokens.createKey({ name: 'short', expiresAt: new Date(Date.now() + 500) });
  await once(tokens.resolve(token).ended, 'abort');
  expect(tokens.resolve(token)).toBeUndefined();
});
