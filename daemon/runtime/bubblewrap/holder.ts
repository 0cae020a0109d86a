import type { Readable } from 'node:stream';
import { linkSettings } from '../link-settings.ts';
import { untilReady } from '../output.ts';
import { treeOf } from '../process-tree.ts';
import type { Exit, Owner } from '../runtime.ts';
import { asOwner, StagingMounts } from './as-owner.ts';
import { type HostProcess, startOnHost } from './host-process.ts';

/**
 * The process whose namespaces a machine's sandboxes are made in. It is the init of their process
 * namespace and ends when its input does, so the kernel ends them all with the daemon, however that dies.
 */
export class Holder {
  readonly exited: Promise<Exit>;

  private constructor(
    private readonly process: HostProcess,
    private readonly owner: Owner,
    /** The host's id of the init. */
    readonly pid: number,
  ) {
    this.exited = process.exited;
  }

  static async start(
    layout: (staging: StagingMounts) => string[],
    owner: Owner,
    signal: AbortSignal,
  ): Promise<Holder> {
    const namespaces = ['--user', '--map-root-user', '--net', '--ipc', '--pid', '--fork', '--mount-proc'];
    const settings = Object.entries(linkSettings()).map(
      ([name, value]) => `echo ${value} >/proc/sys/${name.replaceAll('.', '/')};`,
    );
    // With SIGCHLD ignored, the kernel reaps the orphans that fall to this init.
    const init = ['/bin/bash', '--norc', '-c', `${settings.join(' ')} trap "" CHLD; echo ready; exec cat`];
    const staging = new StagingMounts();
    const filesystem = layout(staging);
    const process = startOnHost(
      [...staging.asOwner(owner), 'bwrap', ...filesystem, 'unshare', ...namespaces, ...init],
      ['pipe', 'pipe', 'pipe'],
    );
    try {
      await untilReady(process.child.stdout as Readable, process.exited, signal);
    } catch (error) {
      process.child.stdin?.destroy();
      await process.exited;
      throw error;
    }
    return new Holder(process, owner, treeOf(process.child.pid as number).at(-1) as number);
  }

  /** The words that make the rest of a command run in the holder's namespaces, with power over them. */
  get enter(): string[] {
    const namespaces = ['--user', '--mount', '--net', '--ipc', '--pid'];
    return [
      ...asOwner(this.owner),
      'nsenter',
      `--target=${this.pid}`,
      ...namespaces,
      '--preserve-credentials',
    ];
  }

  rootPids(): number[] {
    return [this.process.child.pid as number];
  }

  async close(): Promise<void> {
    this.process.child.stdin?.destroy();
    await this.exited;
  }
}
