import { posix } from 'node:path';
import { ConiferError, hasCode } from '../contract/errors.ts';
import { WORKDIR } from '../contract/files.ts';

const MAX_NAME_BYTES = 255;

/** The parts of a path below the working directory. None of them is `.` or `..`. */
export function partsOf(path: string): string[] {
  const relative = posix.normalize(belowWorkdir(path) ?? '..');
  const parts = relative.split('/').filter((part) => part && part !== '.');
  if (parts[0] === '..' || path.includes('\0'))
    throw new ConiferError(
      'invalid-filename',
      `${JSON.stringify(path)} is not in the session's directory. Give a relative path, or one that begins ${WORKDIR}/.`,
    );
  if (parts.some((part) => Buffer.byteLength(part) > MAX_NAME_BYTES))
    throw new ConiferError(
      'invalid-filename',
      `A file name holds at most ${MAX_NAME_BYTES} bytes. Shorten it.`,
    );
  return parts;
}

/** Makes a path that the shell would use relative, unless it names some other place. */
export function belowWorkdir(path: string): string | undefined {
  if (!path.startsWith('/')) return path;
  return `${path}/`.startsWith(`${WORKDIR}/`) ? `.${path.slice(WORKDIR.length)}` : undefined;
}

export function checkBareName(name: string): string {
  if (/^\.{0,2}$|[/\\\p{Cc}]/u.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw new ConiferError(
      'invalid-filename',
      `Give a bare file name such as report.csv: at most ${MAX_NAME_BYTES} bytes, with no slash or control character.`,
    );
  return name;
}

/** A usable name close to the one that a site suggested: `report.csv`, then `report (1).csv`. */
export function downloadName(suggested: string, copy: number): string {
  const name = suggested.replace(/[/\\\p{Cc}]/gu, '_').replace(/^\.{0,2}$/, 'download');
  const extension = /(?<=.)(\.tar)?\.\w{1,16}$/.exec(name)?.[0] ?? '';
  const ending = (copy ? ` (${copy})` : '') + extension;
  const stem = name.slice(0, name.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MAX_NAME_BYTES - ending.length));
  return stem.slice(0, read) + ending;
}

export function storageExhausted(): ConiferError {
  return new ConiferError(
    'storage-exhausted',
    "The host's disk is full, so nothing was stored. Delete files or artifacts, and try again.",
  );
}

/** Says what a system error means for `path`, without the host's own paths. */
export function explain(error: unknown, path: string): unknown {
  const name = JSON.stringify(path);
  if (hasCode(error, 'ENOSPC', 'EDQUOT', 'SQLITE_FULL')) return storageExhausted();
  // Only a link's target can be too long: the names of a request were checked.
  if (hasCode(error, 'ENOENT', 'ENAMETOOLONG'))
    return new ConiferError(
      'file-not-found',
      `There is no ${name}. List the directory to see what it holds.`,
    );
  if (hasCode(error, 'EACCES', 'EPERM'))
    return new ConiferError(
      'forbidden',
      `The mode of ${name} or of a directory above it forbids this. Use chmod.`,
    );
  if (hasCode(error, 'EISDIR'))
    return new ConiferError('file-conflict', `${name} is a directory. Name a file in it.`);
  if (hasCode(error, 'ENOTDIR'))
    return new ConiferError(
      'file-conflict',
      `${name} has a file where a directory is needed. Check the path.`,
    );
  if (hasCode(error, 'ENXIO', 'ELOOP', 'ENOTEMPTY', 'EAGAIN'))
    return new ConiferError(
      'file-conflict',
      `${name} is no regular file, or keeps changing. Look at it in the shell.`,
    );
  return error;
}
