// The places from which a batch reads its rows and its files: artifacts, and the folders that the config allows.
import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Entry, openPromise } from 'yauzl';
import type { Computer } from '../../computer/computer.ts';
import { MIB } from '../../contract/config/limits.ts';
import { ConiferError, messageOf } from '../../contract/errors.ts';
import type { FileSource } from '../../contract/runs.ts';
import { refuse } from './table.ts';
import { finderAmong } from './uploads.ts';

const MOST_ROWS_MB = 64;
const MOST_FILES = 100_000;

/** The files that were given with a batch. */
export interface RowFiles {
  names: string[];
  /** By the path that a row names. */
  open(path: string): Promise<Readable>;
  close(): void;
}

export async function readSource(computer: Computer, source: FileSource) {
  const { path, name } = await locate(computer, source);
  const stats = await stat(path);
  if (!stats.isFile()) throw refuse(`${name} is no file. Name the file that has the rows.`);
  if (stats.size > MOST_ROWS_MB * MIB) throw refuse(`${name} is larger than ${MOST_ROWS_MB} MB. Split it.`);
  return { name, bytes: await buffer(createReadStream(path)) };
}

export async function openFiles(computer: Computer, source: FileSource): Promise<RowFiles> {
  const { path, name } = await locate(computer, source);
  const stats = await stat(path);
  if (!stats.isDirectory() && !stats.isFile()) throw refuse(`${name} is no folder or zip file.`);
  const files = stats.isDirectory() ? await inFolder(computer, path) : await inZip(path, name);
  const find = finderAmong(files.names);
  return {
    ...files,
    async open(wanted) {
      const { name, problem = '' } = find(wanted);
      if (name) return files.open(name);
      throw refuse(problem);
    },
  };
}

async function inFolder(computer: Computer, dir: string): Promise<RowFiles> {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  if (entries.length > MOST_FILES) throw refuse(`${dir} has more than ${MOST_FILES} files.`);
  return {
    names: entries
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(dir, join(parentPath, name))),
    open: async (name) => createReadStream(await allowed(computer, join(dir, name))),
    close() {},
  };
}

async function inZip(path: string, name: string): Promise<RowFiles> {
  const unreadable = (error: unknown) => refuse(`${name} can't be read as a zip file: ${messageOf(error)}`);
  const zip = await openPromise(path, { autoClose: false }).catch((error) =>
    Promise.reject(unreadable(error)),
  );
  const entries = new Map<string, Entry>();
  try {
    if (zip.entryCount > MOST_FILES) throw new Error(`it has more than ${MOST_FILES} files.`);
    for await (const entry of zip.eachEntry()) {
      // macOS writes names in UTF-8 without saying so.
      const utf8 = entry.fileNameRaw.toString().replaceAll('\\', '/');
      if (!/\/$|^__MACOSX\//.test(utf8)) entries.set(utf8.includes('\uFFFD') ? entry.fileName : utf8, entry);
    }
  } catch (error) {
    zip.close();
    throw unreadable(error);
  }
  return {
    names: [...entries.keys()],
    open: (name) => zip.openReadStreamPromise(entries.get(name) as Entry),
    close: () => zip.close(),
  };
}

async function locate(computer: Computer, source: FileSource): Promise<{ path: string; name: string }> {
  if ('path' in source) return { path: await allowed(computer, source.path), name: basename(source.path) };
  const { artifacts, layout } = computer;
  const found = artifacts
    .list()
    .findLast(({ id, filename }) => id === source.artifact || filename === source.artifact);
  if (!found)
    throw new ConiferError(
      'artifact-not-found',
      `There is no artifact "${source.artifact}". List the artifacts.`,
    );
  // This names a damaged one.
  (await artifacts.read(found.id)).stream.destroy();
  return { path: join(layout.artifacts, found.id), name: found.filename };
}

/** Where a path really leads. Of one outside the folders, it is not even told whether it exists. */
async function allowed({ services }: Computer, path: string): Promise<string> {
  const given = services.config.runs.folders.map((folder) => resolve(folder));
  const real = await Promise.all(given.map((folder) => realpath(folder).catch(() => folder)));
  const assertInside = (place: string) => {
    if ([...given, ...real].some((folder) => `${place}/`.startsWith(join(folder, '/')))) return place;
    throw new ConiferError(
      'forbidden',
      `${path} is in none of the config's runs.folders. Add its folder there.`,
    );
  };
  const target = await realpath(assertInside(resolve('/', path))).catch((error) =>
    Promise.reject(new ConiferError('file-not-found', `The daemon can't read ${path} (${error.code}).`)),
  );
  return assertInside(target);
}
