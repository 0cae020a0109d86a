import { readFileSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import type { Logger } from 'pino';
import type { NetworkConfig } from '../contract/config/runtime.ts';
import type { Network } from './runtime.ts';

/** Link-local holds most clouds' metadata services; the two single addresses are Azure's and Alibaba's. */
const NEVER = [
  '0.0.0.0/8',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '168.63.129.16',
  '100.100.100.200',
  '224.0.0.0/3',
];
const PRIVATE = [
  '10.0.0.0/8',
  '100.64.0.0/10',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
];

const RECHECK_MS = 5000;

/** How a Computer's network is joined to the host's. */
export interface Uplink {
  /** The ranges that the link itself uses, where the host and other Computers may be. */
  subnets: string[];
  resolvers: string[];
  /** The address that leads to the host's loopback, if the link has one. */
  host?: string;
}

/** Every IPv4 address of the host. `os.networkInterfaces` would omit those of links with no carrier. */
function hostAddresses(): string[] {
  const routes = readFileSync('/proc/net/fib_trie', 'utf8').split('|-- ');
  const local = routes.flatMap((leaf) => {
    const length = /\/(\d+) host LOCAL/.exec(leaf)?.[1];
    return length ? [`${leaf.slice(0, leaf.indexOf('\n'))}/${length}`] : [];
  });
  return [...new Set(local)];
}

/** Whether a proxy may be asked for a host. It looks names up itself, so only addresses can be judged here. */
export function proxyFilter({ access }: NetworkConfig): (host: string) => boolean {
  const closed = new BlockList();
  for (const range of [...NEVER, ...(access === 'public' ? PRIVATE : [])]) {
    const [address = '', prefix = 32] = range.split('/');
    closed.addSubnet(address, Number(prefix));
  }
  // A Computer has no IPv6.
  const isLocal = (host: string) => /(^|\.)localhost\.?$|^\[/.test(host);
  return (host) => access !== 'none' && !isLocal(host) && !(isIP(host) && closed.check(host));
}

/** The nftables script for a Computer's namespace. It replaces an earlier one in a single step. */
function firewallRules({ access, host_ports, hostPortsOnly }: Network, uplink: Uplink): string {
  const closed = [...NEVER, ...uplink.subnets, ...hostAddresses(), ...(access === 'public' ? PRIVATE : [])];
  const toHost = uplink.host
    ? host_ports.map((port) => `ip daddr ${uplink.host} tcp dport ${port} accept`)
    : [];
  const toResolvers = uplink.resolvers.map(
    (address) => `ip daddr ${address} meta l4proto { tcp, udp } th dport 53 accept`,
  );
  const waysOut = hostPortsOnly ? toHost : [...toResolvers, ...toHost, 'ip daddr != @closed accept'];
  return `table inet conifer
delete table inet conifer
table inet conifer {
  set closed {
    type ipv4_addr; flags interval; auto-merge
    elements = { ${closed.join(', ')} }
  }
  chain output {
    type filter hook output priority filter; policy drop
    oifname "lo" accept
    ${access === 'none' ? '' : waysOut.join('\n    ')}
    meta l4proto tcp reject with tcp reset
    reject
  }
  chain input {
    type filter hook input priority filter; policy drop
    iifname "lo" accept
    ct state established,related accept
  }
}
`;
}

/**
 * Sets the rules, and sets them again whenever the host's addresses change, of which Node gives no notice.
 * Resolves, once they stand, with the way to stop watching.
 */
export async function keepFirewall(
  config: Network,
  uplink: Uplink,
  apply: (rules: string) => Promise<unknown>,
  log: Logger,
): Promise<() => Promise<void>> {
  let applied = firewallRules(config, uplink);
  await apply(applied);
  let updating: Promise<void> | undefined;
  const update = async () => {
    const rules = firewallRules(config, uplink);
    if (rules !== applied) await apply(rules);
    applied = rules;
  };
  const timer = setInterval(() => {
    updating ??= update()
      .catch((err) => log.error({ err }, "the network rules don't cover the host's new address yet"))
      .finally(() => {
        updating = undefined;
      });
  }, RECHECK_MS);
  return async () => {
    clearInterval(timer);
    await updating;
  };
}
