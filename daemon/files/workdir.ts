import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { chmod, chown, link, lstat, open, rename, rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import type { LimitsConfig } from '../contract/config/limits.ts';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { FileList, ListFilesQuery, StoredFile } from '../contract/files.ts';
import { WORKDIR } from '../contract/files.ts';
import type { Owner } from '../runtime/runtime.ts';
import { Directory } from './directory.ts';
import { listDirectory } from './listing.ts';
import { checkBareName, downloadName, explain, partsOf } from './paths.ts';
import { removeTree } from './remove-tree.ts';
import { type OpenFile, receive, streamOf } from './transfer.ts';
import { walk } from './walk.ts';

// Without O_NONBLOCK, opening a FIFO would wait for a writer.
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** A session's working directory, as the daemon may touch it while a shell changes it at will. */
export class Workdir {
  constructor(
    readonly path: string,
    private readonly owner: Owner,
    private readonly limits: LimitsConfig,
    /** A directory of the daemon's own, on the same disk, where incoming files wait until they are whole. */
    private readonly staging = dirname(path),
  ) {}

  async list({ path = '', pattern }: ListFilesQuery = {}): Promise<FileList> {
    const parts = partsOf(path);
    return walk(this.path, parts, { follow: true }, async (parent, name) => {
      const directory = await Directory.open(parent.entry(name));
      const prefix = parts.map((part) => `${part}/`).join('');
      return listDirectory(directory, prefix, pattern).finally(() => directory.close());
    }).catch(rethrow(path));
  }

  async read(path: string): Promise<OpenFile> {
    const parts = partsOf(path);
    const handle = await walk(this.path, parts, { follow: true }, (parent, name) =>
      open(parent.entry(name), READ),
    ).catch(rethrow(path));
    try {
      const stats = await handle.stat();
      const name = JSON.stringify(path);
      if (!stats.isFile())
        throw new ConiferError(
          'file-conflict',
          `${name} is a directory or a special file. Name a regular file.`,
        );
      if (stats.nlink > 1 && stats.uid !== this.owner.uid)
        throw new ConiferError('forbidden', `${name} is a hard link to a file that is not the session's.`);
      return { name: parts.at(-1) ?? '', size: stats.size, stream: streamOf(handle, stats.size) };
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  /** Makes missing directories. A reader sees the old file or the new one, never a part. */
  async write(
    path: string,
    source: Readable,
    options: { size?: number; mode?: number } = {},
  ): Promise<StoredFile> {
    const parts = partsOf(path);
    if (!parts.length || path.endsWith('/'))
      throw new ConiferError('invalid-filename', "The path names a directory. End it with the file's name.");
    return this.stage(source, options.size, (staged, size) =>
      walk(this.path, parts, { create: this.owner }, async (parent, name): Promise<StoredFile> => {
        const old = await lstat(parent.entry(name)).catch(() => undefined);
        const mode = options.mode ?? (old?.isFile() ? old.mode : undefined);
        if (mode !== undefined) await chmod(staged, mode & 0o777);
        await rename(staged, parent.entry(name));
        return { root: 'workdir', relative_path: parts.join('/'), size };
      }),
    ).catch(rethrow(path));
  }

  /** Stores a person's file in `attachments/`. `names` are those of its folders, then its own. */
  async attach(names: string[], source: Readable, size?: number): Promise<StoredFile> {
    return {
      ...(await this.write(['attachments', ...names.map(checkBareName)].join('/'), source, { size })),
      root: 'attachments',
    };
  }

  async makeDirectory(path: string): Promise<void> {
    await walk(this.path, [...partsOf(path), '.'], { create: this.owner }, async () => {}).catch(
      rethrow(path),
    );
  }

  /** Removes a file, a link, or a directory with all that it holds. */
  async delete(path: string): Promise<void> {
    const parts = partsOf(path);
    if (!parts.length)
      throw new ConiferError('invalid-filename', 'The working directory itself stays. Name something in it.');
    await walk(this.path, parts, {}, async (parent, name) => {
      await lstat(parent.entry(name));
      await removeTree(parent.entry(name));
    }).catch(rethrow(path));
  }

  /** Stores a browser's download in `downloads/`, beside any of the same name, and returns its path. */
  saveDownload(suggested: string, source: Readable): Promise<string> {
    return this.stage(source, undefined, (staged) =>
      walk(this.path, ['downloads', '.'], { create: this.owner }, async (downloads) => {
        for (let copy = 0; ; copy++) {
          const name = downloadName(suggested, copy);
          try {
            // Unlike a rename, a link never replaces what is there.
            await link(staged, downloads.entry(name));
            return `downloads/${name}`;
          } catch (error) {
            if (!hasCode(error, 'EEXIST')) throw error;
          }
        }
      }),
    )
      .catch(rethrow('downloads'))
      .finally(() => source.destroy());
  }

  async filesBelow(path: string): Promise<string[] | undefined> {
    const { entries, truncated } = (await this.list({ path, pattern: '**' }).catch(() => undefined)) ?? {};
    if (truncated) throw new ConiferError('invalid-field', 'That folder has too many files to upload.');
    const folder = posix.relative(WORKDIR, posix.resolve(WORKDIR, path));
    return entries
      ?.filter(({ type }) => type === 'file')
      .map(({ relative_path }) => posix.relative(folder, relative_path));
  }

  openUpload(path: string): Promise<OpenFile> {
    return this.read(path);
  }

  private async stage<T>(
    source: Readable,
    announced: number | undefined,
    place: (staged: string, size: number) => Promise<T>,
  ): Promise<T> {
    const staged = join(this.staging, `incoming-${randomUUID()}`);
    try {
      const size = await receive(source, staged, { kind: 'file', limits: this.limits, size: announced });
      await Promise.all([chown(staged, this.owner.uid, this.owner.gid), chmod(staged, 0o644)]);
      return await place(staged, size);
    } finally {
      await rm(staged, { force: true });
    }
  }
}

function rethrow(path: string): (error: unknown) => never {
  return (error) => {
    throw explain(error, path);
  };
}
