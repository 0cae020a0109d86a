import { statfsSync } from 'node:fs';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Services } from './services.ts';

/** What each takes before a page is loaded, rounded up. */
const memoryMb = { Computer: 400, 'session with a window': 60, 'shell-only session': 10 };

/** Refuses what would leave the host with less than its reserve of memory or disk. */
export function assertCapacityFor(what: keyof typeof memoryMb, { home, config: { limits } }: Services): void {
  const memory = Math.floor(process.availableMemory() / MIB);
  if (memory < memoryMb[what] + limits.min_free_memory_mb) {
    throw new ConiferError(
      'host-full',
      `The host has ${memory} MB of memory free. A ${what} takes about ${memoryMb[what]} MB, and ` +
        `limits.min_free_memory_mb keeps ${limits.min_free_memory_mb} MB. End sessions or stop a Computer.`,
    );
  }
  const { bavail, bsize } = statfsSync(home);
  const disk = Math.floor((bavail * bsize) / MIB);
  if (disk < limits.min_free_disk_mb) {
    throw new ConiferError(
      'storage-exhausted',
      `The disk of the daemon's home has ${disk} MB free, and limits.min_free_disk_mb keeps ` +
        `${limits.min_free_disk_mb} MB. Free some space.`,
    );
  }
}
