import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { writeDurably } from '../../util/durable.ts';
import { parseJson, readIfPresent } from '../damage.ts';
import type { Migration } from './migration.ts';

const SkillIndex1 = z.object({
  format: z.literal(1),
  versions: z.array(z.looseObject({ name: z.string(), version: z.number() })),
});

export const format2: Migration = {
  tables: 'ALTER TABLE installation ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;',
  async computer(dir) {
    await addSkillChecksums(join(dir, 'skills'));
    await wrapHandoffIndexes(join(dir, 'sessions'));
    await addJournalHeader(join(dir, 'identity/cookies.jsonl'));
  },
};

async function addSkillChecksums(dir: string): Promise<void> {
  const path = join(dir, 'index.json');
  const index = SkillIndex1.safeParse(parseJson(readIfPresent(path))).data;
  if (!index) return;
  const checksums: Record<string, [path: string, sha256: string][]> = {};
  for (const { name, version } of index.versions) {
    const root = join(dir, 'versions', name, String(version));
    // The index may have come with an import, and the name becomes a path.
    if (!/^[a-z\d-]+$/.test(name) || !existsSync(root)) continue;
    const sums: [string, string][] = [];
    for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const file = join(entry.parentPath, entry.name);
      const bytes = await readFile(file);
      sums.push([relative(root, file), createHash('sha256').update(bytes).digest('hex')]);
    }
    checksums[`${name}/${version}`] = sums;
  }
  await writeDurably(path, JSON.stringify({ format: 2, versions: index.versions, checksums }));
}

/** The index was a bare array, with no place for a version. */
async function wrapHandoffIndexes(sessions: string): Promise<void> {
  for (const name of existsSync(sessions) ? await readdir(sessions) : []) {
    const path = join(sessions, name, 'state/handoffs/index.json');
    const handoffs = parseJson(readIfPresent(path));
    if (Array.isArray(handoffs)) await writeDurably(path, JSON.stringify({ format: 2, handoffs }));
  }
}

/** The header tells a journal with no cookies from one that was emptied. */
async function addJournalHeader(path: string): Promise<void> {
  const text = readIfPresent(path)?.toString();
  if (text === '' || text?.startsWith('{"cookie"'))
    await writeDurably(path, `{"format":2,"lines":0}\n${text}`);
}
