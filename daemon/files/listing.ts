import type { Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { FileEntry, FileList } from '../contract/files.ts';
import { Directory } from './directory.ts';

const MAX_ENTRIES = 100_000;
const MAX_DEPTH = 64;
const MATCHING_MS = 500;
const BATCH = 64;

/** Lists `top`, which the session knows as `prefix`. Links are listed and never entered. */
export async function listDirectory(top: Directory, prefix: string, pattern?: string): Promise<FileList> {
  const select = pattern ? selector(pattern) : (paths: string[]) => paths;
  const depth = pattern?.includes('**') ? Number.POSITIVE_INFINITY : (pattern?.split('/').length ?? 1);
  const list: FileList = { entries: [], truncated: false };
  let full = false;

  /** Skips an entry. The list counts as truncated if permissions hid it or its name is not UTF-8. */
  const skip = (name: string) => (error: unknown) => {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'ENAMETOOLONG')) throw error;
    list.truncated ||= hasCode(error, 'EACCES') || name.includes('\uFFFD');
  };

  async function visit(directory: Directory, below: string, level: number): Promise<void> {
    const children = await readdir(directory.path, { withFileTypes: true });
    const paths = select(children.map(({ name }) => below + name).sort());
    const room = MAX_ENTRIES - list.entries.length;
    full ||= paths.length > room;
    paths.splice(room);
    for (let start = 0; start < paths.length; start += BATCH) {
      const batch = paths.slice(start, start + BATCH).map(async (path) => {
        const name = path.slice(below.length);
        const stats = await lstat(directory.entry(name)).catch(skip(name));
        return stats ? [describe(prefix + path, name, stats)] : [];
      });
      list.entries.push(...(await Promise.all(batch)).flat());
    }
    if (level === depth) return;
    for (const { name } of children.filter((child) => child.isDirectory())) {
      full ||= level === MAX_DEPTH;
      if (full) return;
      const child = await Directory.open(directory.entry(name)).catch(skip(name));
      if (!child) continue;
      await visit(child, `${below}${name}/`, level + 1)
        .catch(skip(name))
        .finally(() => child.close());
    }
  }

  await visit(top, '', 1);
  return { ...list, truncated: list.truncated || full };
}

function describe(path: string, name: string, stats: Stats): FileEntry {
  const special = stats.isSymbolicLink() ? 'symlink' : 'other';
  return {
    relative_path: path,
    name,
    is_dir: stats.isDirectory(),
    type: stats.isFile() ? 'file' : stats.isDirectory() ? 'directory' : special,
    size: stats.size,
    mode: (stats.mode & 0o777).toString(8).padStart(4, '0'),
    modified_at: stats.mtime.toJSON() ?? new Date(0).toJSON(),
  };
}

const runJob = new Script('job()');
const context = createContext();

/** A glob becomes a regular expression that may backtrack for hours, and only `vm` can stop one. */
function selector(pattern: string): (paths: string[]) => string[] {
  let matches: ((path: string) => boolean) | undefined;
  return (paths) => {
    context.job = () => {
      matches ??= picomatch(pattern, { dot: true });
      return paths.filter((path) => matches?.(path));
    };
    try {
      return runJob.runInContext(context, { timeout: MATCHING_MS });
    } catch {
      throw new ConiferError('invalid-field', 'The pattern is too involved to match. Use fewer wildcards.');
    } finally {
      context.job = undefined;
    }
  };
}
