// An export is a gzipped tar of a Computer's profile, identity and skills, with a manifest and its passkeys.
import { chown, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable, Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { z } from 'zod';
import { Name } from '../contract/computers.ts';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import type { Owner } from '../runtime/runtime.ts';
import { KEPT_PATH, parseJson } from '../store/damage.ts';
import { HOME_FORMAT, migrateFiles } from '../store/format.ts';
import { StoredPasskey } from '../vault/passkey-store.ts';

const MANIFEST = 'conifer.json';
/** It holds private keys, so it goes from memory to the stream and back, and is never a file. */
const PASSKEYS = 'passkeys.json';
const PARTS = ['profile', 'identity', 'skills'];
/** Chromium fills these again by itself. */
const CACHE = /^profile\/(Default\/)?(\w*Cache|Code Cache|component_crx_cache)(\/|$)/;
const TAR_BLOCK = 512;

const Manifest = z.object({ format: z.int().min(1), name: Name });

export interface Contents {
  name: string;
  passkeys: StoredPasskey[];
}

/** Writes the parts below a stopped Computer's `dir` to `file`, as a plain tar. */
export async function packFiles(dir: string, file: string): Promise<void> {
  const { create } = await import('tar');
  await mkdir(join(dir, 'identity'), { recursive: true, mode: 0o700 });
  const present = await readdir(dir);
  await create(
    {
      file,
      cwd: dir,
      portable: true,
      strict: true,
      // Links, such as Chromium's locks, mean nothing on another host.
      filter: (path, stat) =>
        !CACHE.test(path) &&
        !KEPT_PATH.test(path) &&
        'isFile' in stat &&
        (stat.isFile() || stat.isDirectory()),
    },
    PARTS.filter((part) => present.includes(part)),
  );
}

/** The whole export, from what `packFiles` wrote. */
export async function exportStream(files: Readable, { name, passkeys }: Contents): Promise<Readable> {
  const { Header } = await import('tar');
  const entry = (path: string, value: unknown) => {
    const data = Buffer.from(JSON.stringify(value));
    const blocks = Buffer.alloc(TAR_BLOCK * (1 + Math.ceil(data.length / TAR_BLOCK)));
    new Header({ path, type: 'File', mode: 0o600, size: data.length, mtime: new Date() }).encode(blocks);
    data.copy(blocks, TAR_BLOCK);
    return blocks;
  };
  async function* archive() {
    yield entry(MANIFEST, { format: HOME_FORMAT, name });
    if (passkeys.length) yield entry(PASSKEYS, passkeys);
    yield* files;
  }
  const gzip = createGzip().once('close', () => files.destroy());
  // A failure reaches the reader through `gzip`.
  pipeline(Readable.from(archive()), gzip).catch(() => {});
  return gzip;
}

/** Unpacks an export into the new directory `dir`, in the present format. */
export async function unpackIdentity(
  source: Readable,
  dir: string,
  owner: Owner,
  maxBytes: number,
): Promise<Contents> {
  const { Unpack } = await import('tar');
  await mkdir(dir, { recursive: true });
  let bytes = 0;
  const keys: Buffer[] = [];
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
      if (path === PASSKEYS) return type === 'File' && entry.size < 8 * MIB;
      if (type === 'File') return path === MANIFEST || (PARTS.includes(part) && Boolean(below));
      return type === 'Directory' && PARTS.includes(part);
    },
    // What this stream gives is written in the entry's place. The library's types ask for more than it uses.
    transform: (entry) => (entry.path === PASSKEYS ? (divert(keys) as never) : undefined),
  });
  let manifest: z.infer<typeof Manifest>;
  let passkeys: StoredPasskey[];
  try {
    // The request outlives a failure here, so that its answer can still be sent.
    await pipeline(source.iterator({ destroyOnReturn: false }), unpack);
    manifest = Manifest.parse(JSON.parse(await readFile(join(dir, MANIFEST), 'utf8')));
    if (manifest.format > HOME_FORMAT)
      throw new ConiferError('invalid-export', 'This export is from a newer Conifer. Upgrade this one.');
    passkeys = keys.length ? z.array(StoredPasskey).parse(parseJson(Buffer.concat(keys))) : [];
  } catch (error) {
    if (error instanceof ConiferError || hasCode(error, 'ENOSPC')) throw error;
    const cause = hasCode(error, 'ENOENT') ? `it has no ${MANIFEST}` : messageOf(error);
    throw new ConiferError(
      'invalid-export',
      `This is not a whole Conifer export (${cause}). Export it again.`,
    );
  }
  await rm(join(dir, PASSKEYS), { force: true });
  await migrateFiles('computer', dir, manifest.format);
  const profile = join(dir, 'profile');
  await mkdir(profile, { recursive: true });
  for (const path of await readdir(profile, { recursive: true }))
    await chown(join(profile, path), owner.uid, owner.gid);
  return { name: manifest.name, passkeys };
}

function divert(chunks: Buffer[]): Transform {
  return new Transform({
    transform(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
}
