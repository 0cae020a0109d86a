import { isIPv4 } from 'node:net';
import type { ContainerCreateOptions } from 'dockerode';
import type { Uplink } from '../firewall.ts';
import { runToEnd } from './container.ts';
import type { Engine } from './engine.ts';

/**
 * The main program of a desktop's container, in bash. It reports the link in one write, which arrives whole.
 * It ends when the daemon lets go of its input, or when the link goes, which only a new container mends.
 */
export const HOLD_LINK = `
  routes=$(</proc/net/route)
  cat /proc/net/route /etc/resolv.conf | dd bs=4096 iflag=fullblock status=none
  while read -rt 2 || (($? > 128)); do
    [[ $(</proc/net/route) == "$routes" ]] || { echo "The engine's network helper ended." >&2; exit 1; }
  done`;

/** Reads the report of how the engine linked a container. */
export function uplinkOf(report: string): Uplink {
  const bytes = (littleEndian: string) => Buffer.from(littleEndian, 'hex').reverse();
  const routes = report.matchAll(/^\S+\t(\w{8})\t0{8}\t(?:\S+\t){4}(?!0{8})(\w{8})\t/gm);
  const subnets = [...routes].map(
    ([, address = '', mask = '']) => `${bytes(address).join('.')}/${Math.clz32(~bytes(mask).readUInt32BE())}`,
  );
  const resolvers = [...report.matchAll(/^nameserver\s+(\S+)/gm)].map(([, address = '']) => address);
  return { subnets, resolvers: resolvers.filter(isIPv4) };
}

/** Runs the container that sets the rules, to its end. */
export async function applyRules(engine: Engine, firewall: ContainerCreateOptions): Promise<void> {
  const { code, stderr } = await runToEnd(engine, firewall);
  if (code !== 0)
    throw new Error(`The network rules were refused: ${stderr || `nft ended with status ${code}`}`);
}
