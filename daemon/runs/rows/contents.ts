import { createHash } from 'node:crypto';
import type { Plan } from '../../contract/skill-steps.ts';
import type { BatchRow } from './batch-file.ts';
import type { RowFiles } from './sources.ts';
import { uploadsOf } from './uploads.ts';

/** Adds to each row's identity what its files hold, since a name can come back with another content. */
export async function* withContents(
  pages: AsyncIterable<BatchRow[]>,
  plan: Plan,
  openFiles: () => Promise<RowFiles>,
): AsyncGenerator<BatchRow[]> {
  const [files, uploads] = [await openFiles(), uploadsOf(plan)];
  const known = new Map<string, string>();
  async function hashOf(path: string): Promise<string> {
    const hash = createHash('sha256');
    for await (const chunk of await files.open(path)) hash.update(chunk);
    return hash.digest('base64url').slice(0, 22);
  }
  try {
    for await (const page of pages) {
      for (const { identity, params } of page.filter(({ problem }) => !problem)) {
        const paths = uploads(params);
        // A file that can't be read stops its row when that runs.
        for (const path of paths) if (!known.has(path)) known.set(path, await hashOf(path).catch(() => ''));
        if (paths.length) identity.contents = paths.map((path) => known.get(path)).join();
      }
      yield page;
    }
  } finally {
    files.close();
  }
}
