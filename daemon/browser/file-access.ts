import type { Readable } from 'node:stream';

/** A session's files, as the browser needs them. Paths are relative to its working directory or begin `/work/`. */
export interface FileAccess {
  /** Resolves with the path that the file got. */
  saveDownload(name: string, source: Readable): Promise<string>;
  openUpload(path: string): Promise<{ name: string; size: number; stream: Readable }>;
  /** The paths of the files in a folder, from that folder. Undefined if it is none. */
  filesBelow?(path: string): Promise<string[] | undefined>;
}
