import { constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';

// Node has no name for O_PATH. It pins a file without opening it, so no mode can refuse it.
const O_PATH = 0o10000000;

/**
 * A directory held by its descriptor. Node lacks openat(2), but a path through /proc/self/fd does
 * the same: whatever is renamed or swapped meanwhile, it names an entry of this very directory.
 */
export class Directory {
  private constructor(private readonly handle: FileHandle) {}

  /** Fails with ENOTDIR if the path's last part is anything else, a symbolic link included. */
  static async open(path: string | Buffer): Promise<Directory> {
    return new Directory(await open(path, O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  }

  get path(): string {
    return `/proc/self/fd/${this.handle.fd}`;
  }

  /** Bytes, since a name need not be UTF-8. */
  entry(name: string | Buffer): Buffer {
    return Buffer.concat([Buffer.from(`${this.path}/`), Buffer.from(name)]);
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
