import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ConiferError } from '../contract/errors.ts';
import { SANDBOX_PATHS } from './chromium.ts';
import type { FileAccess } from './file-access.ts';

export interface Upload {
  name: string;
  stream: Readable;
}

/**
 * Copies of the files that one window's pages were given. Chromium reads a file only when the page
 * sends it, so they stay until the window closes.
 */
export class Uploads {
  private readonly id = randomUUID();
  private readonly closing = new AbortController();
  private readonly copying = new Set<Promise<unknown>>();
  private count = 0;

  constructor(
    private readonly dir: string,
    private readonly files: FileAccess,
  ) {}

  /** Takes paths in the session's directory, and gives those that Chromium can read. */
  async stagePaths(paths: string[]): Promise<string[]> {
    const staged = [];
    for (const path of paths) {
      const file = await this.files.openUpload(path).catch(async (error) => {
        // A slip such as an empty path must not send a site the session's whole directory.
        const inner = resolve('/work', path) === '/work' ? [] : await this.files.filesBelow?.(path);
        return inner?.length ? inner : Promise.reject(error);
      });
      staged.push(
        ...(Array.isArray(file) ? await this.stageTree(this.openAll(path, file)) : [await this.stage(file)]),
      );
    }
    return staged;
  }

  /** One at a time, since each holds a descriptor. */
  private async *openAll(path: string, files: string[]): AsyncGenerator<Upload> {
    const top = basename(resolve('/work', path));
    for (const file of files)
      yield { name: join(top, file), stream: (await this.files.openUpload(`${path}/${file}`)).stream };
  }

  /** Takes files whose names are paths, and gives the folders at their top. */
  async stageTree(uploads: Iterable<Upload> | AsyncIterable<Upload>): Promise<string[]> {
    const root = join(this.id, String(++this.count));
    const tops = new Set<string>();
    for await (const { name, stream } of uploads) {
      await this.stage({ name: basename(name), stream }, join(root, dirname(name)));
      tops.add(name.replace(/\/.*/s, ''));
    }
    return [...tops].map((top) => join(SANDBOX_PATHS.uploads, root, top));
  }

  async stage(upload: Upload, folder = join(this.id, String(++this.count))): Promise<string> {
    const copy = this.copy(upload, folder);
    this.copying.add(copy);
    return copy.finally(() => {
      this.copying.delete(copy);
      upload.stream.destroy();
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.copying);
    if (this.count) await rm(join(this.dir, this.id), { recursive: true, force: true });
  }

  private async copy({ name, stream }: Upload, folder: string): Promise<string> {
    const { signal } = this.closing;
    signal.throwIfAborted();
    if (name !== basename(name) || /^\.{0,2}$|\0/.test(name) || Buffer.byteLength(name) > 255)
      throw new ConiferError('invalid-filename', 'Give a file name without a slash, of at most 255 bytes.');
    await mkdir(join(this.dir, folder), { recursive: true });
    await pipeline(stream, createWriteStream(join(this.dir, folder, name)), { signal });
    return join(SANDBOX_PATHS.uploads, folder, name);
  }
}
