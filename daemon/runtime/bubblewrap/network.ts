import type { Readable } from 'node:stream';
import { daemonIsRoot } from '../account.ts';
import type { Uplink } from '../firewall.ts';
import { type HostProcess, startOnHost, untilReady } from '../host-process.ts';
import type { Owner } from '../runtime.ts';
import { asOwner, type Holder } from './holder.ts';

// Not slirp4netns's usual 10.0.2.0/24, which would hide a range that real networks often use.
export const UPLINK = {
  subnets: ['10.251.77.0/24'],
  host: '10.251.77.2',
  resolvers: ['10.251.77.3'],
} satisfies Uplink;

/** Root gives the helper a tun device of its own, so the mode of the host's doesn't matter. */
const WITH_OWN_TUN = [
  ...['unshare', '--mount', '/bin/sh', '-ec'],
  'mount -n -t tmpfs -o mode=755 tun /dev/net; mknod -m 666 /dev/net/tun c 10 200; exec "$@"',
  'tun',
];

/** Starts slirp4netns, which carries the holder's traffic. It ends when its input does. */
export async function startSlirp(holder: Holder, owner: Owner): Promise<HostProcess> {
  const slirp = startOnHost(
    [
      ...(daemonIsRoot() ? WITH_OWN_TUN : []),
      ...asOwner(owner),
      ...['slirp4netns', '--configure', '--mtu=65520', `--cidr=${UPLINK.subnets[0]}`],
      ...['--enable-sandbox', '--enable-seccomp', '--exit-fd=0', '--ready-fd=3', `${holder.pid}`, 'tap0'],
    ],
    ['pipe', 'ignore', 'pipe', 'pipe'],
  );
  await untilReady(slirp.child.stdio[3] as Readable, slirp.exited);
  return slirp;
}
