import type { Readable } from 'node:stream';
import { daemonIsRoot } from '../account.ts';
import { untilReady } from '../output.ts';
import { treeOf } from '../process-tree.ts';
import type { Exit, Owner } from '../runtime.ts';
import { type HostProcess, startOnHost } from './host-process.ts';

/** The words that make the rest of a command run as the sandboxes' user. */
export function asOwner({ uid, gid }: Owner): string[] {
  return daemonIsRoot() ? ['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'] : [];
}

/**
 * The process whose namespaces a machine's sandboxes are made in. It is the init of their process
 * namespace and ends when its input does, so the kernel ends them all with the daemon, however that dies.
 */
export class Holder {
  readonly exited: Promise<Exit>;

  private constructor(
    private readonly process: HostProcess,
    /** The host's id of the init. */
    readonly pid: number,
  ) {
    this.exited = process.exited;
  }

  static async start(filesystem: string[], owner: Owner, signal: AbortSignal): Promise<Holder> {
    const namespaces = ['--user', '--map-root-user', '--net', '--ipc', '--pid', '--fork', '--mount-proc'];
    // With SIGCHLD ignored, the kernel reaps the orphans that fall to this init.
    const init = ['/bin/bash', '--norc', '-c', 'trap "" CHLD; echo ready; exec cat'];
    const process = startOnHost(
      ['bwrap', ...filesystem, ...asOwner(owner), 'unshare', ...namespaces, ...init],
      ['pipe', 'pipe', 'pipe'],
    );
    try {
      await untilReady(process.child.stdout as Readable, process.exited, signal);
    } catch (error) {
      process.child.stdin?.destroy();
      await process.exited;
      throw error;
    }
    return new Holder(process, treeOf(process.child.pid as number).at(-1) as number);
  }

  /** The words that make the rest of a command run in the holder's namespaces, with power over them. */
  get enter(): string[] {
    // Root takes on the namespace's ids, the owner's, and sheds its groups. Others have them, and may not.
    const credentials = daemonIsRoot() ? [] : ['--preserve-credentials'];
    return [
      'nsenter',
      `--target=${this.pid}`,
      '--user',
      '--mount',
      '--net',
      '--ipc',
      '--pid',
      ...credentials,
    ];
  }

  pids(): number[] {
    return treeOf(this.process.child.pid as number);
  }

  async close(): Promise<void> {
    this.process.child.stdin?.destroy();
    await this.exited;
  }
}
