import type { Hash } from 'node:crypto';
import { type FileHandle, open, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type LimitsConfig, MIB } from '../contract/config/limits.ts';
import { ConiferError } from '../contract/errors.ts';
import { storageExhausted } from './paths.ts';

const CHECK_DISK_EVERY = 64 * MIB;

export interface OpenFile {
  name: string;
  size: number;
  /** Holds a descriptor until it is read to its end or destroyed. */
  stream: Readable;
}

/** Exactly `size` bytes, or an error: a reader that was promised a length must not be left waiting. */
export function streamOf(handle: FileHandle, size: number): Readable {
  let position = 0;
  return new Readable({
    read() {
      if (position === size) return void this.push(null);
      const buffer = Buffer.allocUnsafe(Math.min(MIB, size - position));
      handle.read(buffer, 0, buffer.length, position).then(
        ({ bytesRead }) => {
          position += bytesRead;
          if (bytesRead) this.push(buffer.subarray(0, bytesRead));
          else
            this.destroy(new ConiferError('file-conflict', 'The file shrank while it was read. Try again.'));
        },
        (error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      handle.close().then(() => done(error), done);
    },
  });
}

interface ReceiveOptions {
  kind: 'file' | 'artifact';
  limits: LimitsConfig;
  /** The length that the sender announced, so that too much is refused before it is sent. */
  size?: number;
  hash?: Hash;
}

/**
 * Writes `source` to a new file in a directory of the daemon's, and returns its size.
 * A failure leaves `source` open, since an HTTP request is still owed its answer.
 */
export async function receive(source: Readable, path: string, options: ReceiveOptions): Promise<number> {
  const { kind, limits, hash } = options;
  const limit = limits[`${kind}_mb`];
  const checkSize = (size: number) => {
    if (size > limit * MIB)
      throw new ConiferError(
        `${kind}-too-large`,
        `The ${kind} is larger than ${limit} MiB. Split it, or raise limits.${kind}_mb in the config.`,
      );
  };
  // The reserve keeps room for the records and for sign-ins.
  const checkDisk = async (needed: number) => {
    const { bavail, bsize } = await statfs(dirname(path));
    if (bavail * bsize - needed < limits.min_free_disk_mb * MIB) throw storageExhausted();
  };
  let size = 0;
  async function* checked() {
    let checkedAt = 0;
    for await (const piece of source.iterator({ destroyOnReturn: false })) {
      const chunk: Uint8Array = typeof piece === 'string' ? Buffer.from(piece) : piece;
      size += chunk.length;
      checkSize(size);
      if (size - checkedAt > CHECK_DISK_EVERY) {
        checkedAt = size;
        await checkDisk(0);
      }
      hash?.update(chunk);
      yield chunk;
    }
  }
  // An error before the reading begins would be unhandled. The iterator reports it later.
  source.on('error', () => {});
  checkSize(options.size ?? 0);
  await checkDisk(options.size ?? 0);
  const file = await open(path, 'wx', 0o600);
  await pipeline(checked, file.createWriteStream({ highWaterMark: 2 * MIB }));
  return size;
}
