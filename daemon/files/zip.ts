import type { Readable } from 'node:stream';
import { ZipFile } from 'yazl';

interface ZipEntry {
  path: string;
  modified: Date;
  open(): Promise<Readable>;
}

/** Opens one entry at a time, as the reader gets to it. */
export function zipOf(entries: ZipEntry[]): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error) => output.destroy(error);
  let current: Readable | undefined;
  zip.on('error', fail);
  output.on('close', () => current?.destroy());
  for (const entry of entries) {
    zip.addReadStreamLazy(entry.path, { mtime: entry.modified }, (provide) => {
      entry.open().then((stream) => {
        current = stream.on('error', fail);
        if (output.destroyed) stream.destroy();
        else provide(null, stream);
      }, fail);
    });
  }
  zip.end();
  return output;
}
