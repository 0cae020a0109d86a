import { chown, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { Name } from '../contract/computers.ts';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import type { Owner } from '../runtime/runtime.ts';

const FORMAT = 1;
const MANIFEST = 'conifer.json';
const PARTS = ['profile', 'identity', 'skills'];
/** Chromium fills these again by itself. */
const CACHE = /^profile\/(Default\/)?(\w*Cache|Code Cache|component_crx_cache)(\/|$)/;

const Manifest = z.object({ format: z.int(), name: Name });

/** Writes the identity and skills below a stopped Computer's `dir` to `file`, as a gzipped tar. */
export async function packIdentity(dir: string, name: string, file: string): Promise<void> {
  const { create } = await import('tar');
  await writeFile(join(dir, MANIFEST), JSON.stringify({ format: FORMAT, name }));
  const present = await readdir(dir);
  await create(
    {
      file,
      cwd: dir,
      gzip: true,
      portable: true,
      strict: true,
      // Links, such as Chromium's locks, mean nothing on another host.
      filter: (path, stat) => !CACHE.test(path) && 'isFile' in stat && (stat.isFile() || stat.isDirectory()),
    },
    [MANIFEST, ...PARTS].filter((part) => present.includes(part)),
  );
}

/** Unpacks an archive into the new directory `dir`, and gives the name that its Computer had. */
export async function unpackIdentity(
  source: Readable,
  dir: string,
  owner: Owner,
  maxBytes: number,
): Promise<string> {
  const { Unpack } = await import('tar');
  await mkdir(dir, { recursive: true });
  let bytes = 0;
  const unpack: InstanceType<typeof Unpack> = new Unpack({
    cwd: dir,
    strict: true,
    preserveOwner: false,
    filter(path, entry) {
      bytes += entry.size;
      if (bytes > maxBytes)
        unpack.abort(new ConiferError('file-too-large', 'The export unpacks past limits.file_mb.'));
      const type = 'type' in entry ? entry.type : undefined;
      const [part = '', below] = path.split('/');
      if (type === 'File') return path === MANIFEST || (PARTS.includes(part) && Boolean(below));
      return type === 'Directory' && PARTS.includes(part);
    },
  });
  let manifest: z.infer<typeof Manifest>;
  try {
    // The request outlives a failure here, so that its answer can still be sent.
    await pipeline(source.iterator({ destroyOnReturn: false }), unpack);
    manifest = Manifest.parse(JSON.parse(await readFile(join(dir, MANIFEST), 'utf8')));
  } catch (error) {
    if (error instanceof ConiferError || hasCode(error, 'ENOSPC')) throw error;
    const cause = hasCode(error, 'ENOENT') ? `it has no ${MANIFEST}` : messageOf(error);
    throw new ConiferError(
      'invalid-export',
      `This is not a whole Conifer export (${cause}). Export it again.`,
    );
  }
  if (manifest.format > FORMAT) {
    throw new ConiferError('invalid-export', 'This export is from a newer Conifer. Upgrade this one.');
  }
  const profile = join(dir, 'profile');
  await mkdir(profile, { recursive: true });
  for (const path of await readdir(profile, { recursive: true }))
    await chown(join(profile, path), owner.uid, owner.gid);
  return manifest.name;
}
