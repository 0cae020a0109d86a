// An export is a gzipped tar of a Computer's profile, identity, skills, runs and artifacts, with a manifest and its secrets.
import { existsSync } from 'node:fs';
import { chown, mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable, Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import Database from 'better-sqlite3';
import { z } from 'zod';
import { Name } from '../contract/computers.ts';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import { Artifact } from '../contract/files.ts';
import { Settings } from '../contract/settings.ts';
import type { Owner } from '../runtime/runtime.ts';
import { KEPT_PATH, parseJson } from '../store/damage.ts';
import { HOME_FORMAT, migrateFiles } from '../store/format.ts';
import { StoredPasskey } from '../vault/passkey-store.ts';
import { StoredEntry } from '../vault/vault.ts';

const MANIFEST = 'conifer.json';
/** These hold keys and passwords, so they go from memory to the stream and back, and are never files. */
const PASSKEYS = 'passkeys.json';
const SECRETS = 'secrets.json';
const PARTS = ['profile', 'identity', 'skills', 'step-pictures', 'runs', 'artifacts'];
const RUNS = 'runs/runs.db';
/** The database stays open, so a snapshot goes in its place. */
const RUNS_SNAPSHOT = 'runs/export.db';
/** Chromium fills these again by itself. */
const CACHE = /^profile\/(Default\/)?(\w*Cache|Code Cache|component_crx_cache)(\/|$)/;
const TAR_BLOCK = 512;

const ArtifactEntry = Artifact.omit({
  root: true,
  relative_path: true,
  retention: true,
  expires_at: true,
}).extend({
  id: z.string().regex(/^art_[\da-f]+$/),
});
const Manifest = z.object({
  format: z.int().min(1),
  name: Name,
  idle_timeout_seconds: z.int().min(0).nullish(),
  artifacts: z.array(ArtifactEntry).default([]),
});
const Secrets = z.object({
  vault: z.array(StoredEntry).default([]),
  settings: Settings.default({}),
  proxies: z.array(z.string()).default([]),
});

export interface Contents extends Omit<z.infer<typeof Manifest>, 'format'>, z.infer<typeof Secrets> {
  passkeys: StoredPasskey[];
}

/** Writes the parts below a stopped Computer's `dir` to `file`, as a plain tar. */
export async function packFiles(dir: string, file: string): Promise<void> {
  const { create } = await import('tar');
  await mkdir(join(dir, 'identity'), { recursive: true, mode: 0o700 });
  const present = await readdir(dir);
  if (existsSync(join(dir, RUNS))) {
    const db = new Database(join(dir, RUNS), { readonly: true });
    await db.backup(join(dir, RUNS_SNAPSHOT)).finally(() => db.close());
  }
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
        !path.startsWith(RUNS) &&
        !/^artifacts\/.*\.pending$/.test(path) &&
        'isFile' in stat &&
        (stat.isFile() || stat.isDirectory()),
    },
    PARTS.filter((part) => present.includes(part)),
  ).finally(() => rm(join(dir, RUNS_SNAPSHOT), { force: true }));
}

/** The whole export, from what `packFiles` wrote. */
export async function exportStream(
  files: Readable,
  { passkeys, vault, settings, proxies, ...manifest }: Contents,
): Promise<Readable> {
  const { Header } = await import('tar');
  const entry = (path: string, value: unknown) => {
    const data = Buffer.from(JSON.stringify(value));
    const blocks = Buffer.alloc(TAR_BLOCK * (1 + Math.ceil(data.length / TAR_BLOCK)));
    new Header({ path, type: 'File', mode: 0o600, size: data.length, mtime: new Date() }).encode(blocks);
    data.copy(blocks, TAR_BLOCK);
    return blocks;
  };
  async function* archive() {
    yield entry(MANIFEST, { format: HOME_FORMAT, ...manifest });
    yield entry(SECRETS, { vault, settings, proxies });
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
  const diverted = new Map<string, Buffer[]>([
    [PASSKEYS, []],
    [SECRETS, []],
  ]);
  const jsonOf = (path: string) =>
    diverted.get(path)?.length ? (parseJson(Buffer.concat(diverted.get(path) ?? [])) ?? null) : undefined;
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
      if (diverted.has(path)) return type === 'File' && entry.size < 32 * MIB;
      if (type === 'File') return path === MANIFEST || (PARTS.includes(part) && Boolean(below));
      return type === 'Directory' && PARTS.includes(part);
    },
    // What this stream gives is written in the entry's place. The library's types ask for more than it uses.
    transform: (entry) => {
      const chunks = diverted.get(entry.path);
      return chunks && (divert(chunks) as never);
    },
  });
  let manifest: z.infer<typeof Manifest>;
  let secrets: Pick<Contents, 'passkeys' | keyof z.infer<typeof Secrets>>;
  try {
    // The request outlives a failure here, so that its answer can still be sent.
    await pipeline(source.iterator({ destroyOnReturn: false }), unpack);
    manifest = Manifest.parse(JSON.parse(await readFile(join(dir, MANIFEST), 'utf8')));
    if (manifest.format > HOME_FORMAT)
      throw new ConiferError('invalid-export', 'This export is from a newer Conifer. Upgrade this one.');
    const passkeys = z.array(StoredPasskey).default([]).parse(jsonOf(PASSKEYS));
    secrets = { passkeys, ...Secrets.prefault({}).parse(jsonOf(SECRETS)) };
  } catch (error) {
    if (error instanceof ConiferError || hasCode(error, 'ENOSPC')) throw error;
    const cause = hasCode(error, 'ENOENT') ? `it has no ${MANIFEST}` : messageOf(error);
    throw new ConiferError(
      'invalid-export',
      `This is not a whole Conifer export (${cause}). Export it again.`,
    );
  }
  for (const path of diverted.keys()) await rm(join(dir, path), { force: true });
  if (existsSync(join(dir, RUNS_SNAPSHOT))) await rename(join(dir, RUNS_SNAPSHOT), join(dir, RUNS));
  await migrateFiles('computer', dir, manifest.format);
  const profile = join(dir, 'profile');
  await mkdir(profile, { recursive: true });
  for (const path of await readdir(profile, { recursive: true }))
    await chown(join(profile, path), owner.uid, owner.gid);
  return { ...manifest, ...secrets };
}

function divert(chunks: Buffer[]): Transform {
  return new Transform({
    transform(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
}
