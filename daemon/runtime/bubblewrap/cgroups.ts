import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { MIB } from '../../contract/config/limits.ts';
import type { Allowance } from '../../contract/config/runtime.ts';

const MOUNT = '/sys/fs/cgroup';
const CPU_PERIOD_US = 100_000;

const words = (path: string) => readFileSync(path, 'utf8').trim().split(/\s+/);

/** Whether the host has cgroups version 2 with the controllers that limits need. */
export function hasCgroups(dir = MOUNT): boolean {
  const list = join(dir, 'cgroup.controllers');
  return existsSync(list) && ['memory', 'pids'].every((name) => words(list).includes(name));
}

/** The daemon's own cgroup, divided among its sandboxes. */
export class Cgroups {
  private constructor(private readonly dir: string) {}

  /** Takes over the daemon's cgroup if it is delegated: writable, and shared with no other process. */
  static claim(): Cgroups | undefined {
    const dir = join(MOUNT, /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1] ?? '');
    if (!hasCgroups(dir) || words(join(dir, 'cgroup.procs')).join() !== `${process.pid}`) return undefined;
    try {
      accessSync(dir, constants.W_OK);
    } catch {
      return undefined;
    }
    // A cgroup may hold processes or hand out controllers, not both.
    mkdirSync(join(dir, 'daemon'), { recursive: true });
    writeFileSync(join(dir, 'daemon/cgroup.procs'), `${process.pid}`);
    const offered = words(join(dir, 'cgroup.controllers'));
    const wanted = ['memory', 'pids', 'cpu'].filter((name) => offered.includes(name));
    writeFileSync(join(dir, 'cgroup.subtree_control'), wanted.map((name) => `+${name}`).join(' '));
    return new Cgroups(dir);
  }

  /** Makes a cgroup with these limits, and gives its path. */
  create(kind: string, { memory_mb, cpus, processes }: Allowance): string {
    const cgroup = mkdtempSync(join(this.dir, `${kind}-`));
    const limits = {
      'pids.max': processes,
      'memory.max': memory_mb && memory_mb * MIB,
      'memory.swap.max': memory_mb && 0,
      'cpu.max': cpus && `${Math.round(cpus * CPU_PERIOD_US)} ${CPU_PERIOD_US}`,
    };
    for (const [name, value] of Object.entries(limits)) {
      const file = join(cgroup, name);
      if (value !== undefined && existsSync(file)) writeFileSync(file, `${value}`);
    }
    return cgroup;
  }

  /** One that is somehow still in use goes with the daemon's own, which its service manager removes. */
  async remove(cgroup: string | undefined): Promise<void> {
    if (cgroup) await rmdir(cgroup).catch(() => {});
  }
}
