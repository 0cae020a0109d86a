import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from 'pino';
import { keepFirewall, type Uplink } from '../firewall.ts';
import { untilReady } from '../output.ts';
import type { MachineSpec, Owner } from '../runtime.ts';
import { asOwner } from './as-owner.ts';
import type { Holder } from './holder.ts';
import { type HostProcess, runOnHost, startOnHost } from './host-process.ts';

// Not slirp4netns's usual 10.0.2.0/24, which would hide a range that real networks often use.
export const UPLINK = {
  subnets: ['10.251.77.0/24'],
  host: '10.251.77.2',
  resolvers: ['10.251.77.3'],
} satisfies Uplink;

/** Root gives the helper a tun device of its own, so the mode of the host's doesn't matter. */
const OWN_TUN = 'mount -n -t tmpfs -o mode=755 tun /dev/net; mknod -m 666 /dev/net/tun c 10 200';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 10_000;

/** It ends when its input does, and so with the daemon. */
function startSlirp(holder: Holder, owner: Owner): HostProcess {
  return startOnHost(
    [
      ...asOwner(owner, OWN_TUN),
      ...['slirp4netns', '--configure', '--mtu=65520', `--cidr=${UPLINK.subnets[0]}`],
      ...['--enable-sandbox', '--enable-seccomp', '--exit-fd=0', '--ready-fd=3', `${holder.pid}`, 'tap0'],
    ],
    ['pipe', 'ignore', 'pipe', 'pipe'],
  );
}

/** A machine's rules, and slirp4netns, which carries its traffic and is started again if it dies. */
export class Network {
  private readonly closing = new AbortController();
  private slirp?: HostProcess;
  private stopFirewall?: () => Promise<void>;

  constructor(
    private readonly holder: Holder,
    private readonly owner: Owner,
    private readonly spec: MachineSpec,
    private readonly log: Logger,
  ) {}

  /** Nothing else runs in the namespace yet, so the link needn't wait for the rules. */
  async open(): Promise<void> {
    const apply = (rules: string) => runOnHost([...this.holder.enter, 'nft', '-f', '-'], rules);
    const slirp = startSlirp(this.holder, this.owner);
    this.slirp = slirp;
    this.stopFirewall = await keepFirewall(this.spec.network, UPLINK, apply, this.log);
    await untilReady(slirp.child.stdio[3] as Readable, slirp.exited);
    void this.supervise(slirp);
  }

  rootPids(): number[] {
    return this.slirp?.child.pid ? [this.slirp.child.pid] : [];
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.slirp?.child.kill('SIGKILL');
    await Promise.all([this.slirp?.exited, this.stopFirewall?.()]);
  }

  private async supervise(first: HostProcess): Promise<void> {
    const { signal } = this.closing;
    let backoff = FIRST_BACKOFF_MS;
    for (let slirp = first; ; ) {
      const since = Date.now();
      const { stderr } = await slirp.exited;
      if (signal.aborted) return;
      this.log.error({ computer: this.spec.id, stderr }, 'the network helper ended; starting it again');
      this.spec.onFault?.(new Error('The network helper ended, which broke the open connections.'));
      if (Date.now() - since > LONGEST_BACKOFF_MS) backoff = FIRST_BACKOFF_MS;
      await delay(backoff, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS);
      this.slirp = slirp = startSlirp(this.holder, this.owner);
      (slirp.child.stdio[3] as Readable).resume();
    }
  }
}
