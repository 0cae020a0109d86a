import { closeSync, createReadStream, createWriteStream, openSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, readdir, rename, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ConiferError } from '../contract/errors.ts';
import type { Files } from '../sdk/files.ts';

const MIB = 1024 * 1024;
const AT_ONCE = 8;

type Chunks = AsyncIterable<Uint8Array>;

interface Item {
  /** Below what is copied; empty for that itself. */
  path: string;
  type: 'file' | 'directory' | 'symlink' | 'other';
  size?: number;
  mode?: number;
}

/** One end of a copy. */
export interface Place {
  /** The thing at `path`, and all below it. */
  survey(path: string): Promise<Item[]>;
  isDirectory(path: string): Promise<boolean>;
  makeDirectory(path: string): Promise<unknown>;
  read(path: string): Promise<Chunks>;
  write(path: string, chunks: Chunks, item: Pick<Item, 'size' | 'mode'>): Promise<unknown>;
}

export const localPlace: Place = {
  async survey(top) {
    const items: Item[] = [];
    const visit = async (path: string) => {
      const stats = await stat(join(top, path));
      items.push({
        path,
        type: stats.isDirectory() ? 'directory' : 'file',
        size: stats.size,
        mode: stats.mode & 0o777,
      });
      if (!stats.isDirectory()) return;
      for (const child of await readdir(join(top, path), { withFileTypes: true })) {
        if (child.isFile() || child.isDirectory()) await visit(join(path, child.name));
        else items.push({ path: join(path, child.name), type: 'other' });
      }
    };
    if (!(await stat(top).catch(() => undefined)))
      throw new Error(`There is no ${top} on this machine. Check the path.`);
    await visit('');
    return items;
  },
  isDirectory: async (path) => (await stat(path).catch(() => undefined))?.isDirectory() ?? false,
  makeDirectory: (path) => mkdir(path, { recursive: true }),
  read: async (path) => (path === '-' ? process.stdin : createReadStream(path, { highWaterMark: MIB })),
  async write(path, chunks, { mode }) {
    if (path === '-') return pipeline(chunks, process.stdout);
    // A rename would replace a device such as /dev/null.
    if ((await stat(path).catch(() => undefined))?.isFile() === false)
      return pipeline(chunks, createWriteStream(path));
    await mkdir(dirname(path), { recursive: true });
    const partial = join(dirname(path), `.conifer-${crypto.randomUUID()}`);
    const fd = openSync(partial, 'wx', mode);
    const discard = () => rmSync(partial, { force: true });
    const quit = () => process.exit(130);
    process.on('exit', discard).on('SIGINT', quit);
    try {
      // Nothing else waits here, and a chunk that is written at once takes half the processor time.
      for await (const chunk of chunks) writeFileSync(fd, chunk);
      await rename(partial, path);
    } finally {
      closeSync(fd);
      discard();
      process.off('exit', discard).off('SIGINT', quit);
    }
  },
};

export function sessionPlace(files: Files): Place {
  const isDirectory = (path: string) =>
    files.list({ path, pattern: '.' }).then(
      () => true,
      (error) => {
        if (error instanceof ConiferError && ['file-not-found', 'file-conflict'].includes(error.slug))
          return false;
        throw error;
      },
    );
  return {
    isDirectory,
    async survey(top) {
      const whole = await isDirectory(top);
      const query = whole
        ? { path: top, pattern: '**' }
        : { path: dirname(top), pattern: basename(top).replace(/\W/g, '?') };
      const { entries, truncated } = await files.list(query);
      if (truncated && whole) {
        const cause = 'it holds too many files, an unreadable folder, or a name that is not UTF-8';
        throw new Error(`${top} can't be listed whole: ${cause}. Pack it with tar, and copy that.`);
      }
      const items = entries.map(({ relative_path, type, size, mode }) => ({
        path: relative(resolve('/work', top), resolve('/work', relative_path)),
        type,
        size,
        mode: Number.parseInt(mode, 8),
      }));
      if (whole) return [{ path: '', type: 'directory' }, ...items];
      // Reading a link follows it, and reading what is not there says so.
      return [items.find(({ path, type }) => !path && type === 'file') ?? { path: '', type: 'file' }];
    },
    makeDirectory: (path) => files.makeDirectory(path),
    read: (path) => files.stream(path),
    write: (path, chunks, { size, mode }) => files.write(path, chunks, { size: size || undefined, mode }),
  };
}

export interface Progress {
  files: number;
  bytes: number;
  total: number;
  /** Links and special files. */
  skipped: string[];
}

/** Copies as `cp -r` does, counting in `progress`, and returns the path that it made. */
export async function copy(
  [from, source]: [Place, string],
  [to, target]: [Place, string],
  progress: Progress,
): Promise<string> {
  const piped = from === localPlace && source === '-';
  const items: Item[] = piped ? [{ path: '', type: 'file' }] : await from.survey(source);
  const into = target.endsWith('/') || (await to.isDirectory(target));
  if (into && piped) throw new Error('Standard input has no name. End the destination with one.');
  if (target === '-' && items[0]?.type === 'directory')
    throw new Error('A folder cannot go to standard output. Name a file.');
  const top = into ? join(target, basename(source).replace(/^\.\.$/, '.')) : target;

  const files = items.filter(({ type }) => type === 'file');
  progress.total = files.reduce((sum, { size = 0 }) => sum + size, 0);
  for (const { type, path } of items) {
    if (type === 'directory') await to.makeDirectory(join(top, path));
    else if (type !== 'file') progress.skipped.push(join(source, path));
  }
  async function* counted({ path, size }: Item, chunks: Chunks): Chunks {
    let seen = 0;
    for await (const chunk of chunks) {
      progress.bytes += chunk.length;
      seen += chunk.length;
      if (size && seen > size) break;
      yield chunk;
    }
    // The daemon was told the size, and would wait for the rest.
    if (size && seen !== size)
      throw new Error(`${join(source, path)} changed size while it was copied. Try again.`);
  }
  const work = async () => {
    for (let item = files.pop(); item; item = files.pop()) {
      await to.write(join(top, item.path), counted(item, await from.read(join(source, item.path))), item);
      progress.files++;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(() => files.splice(0));
  return top;
}
