import { execFileSync } from 'node:child_process';
import { BlockList } from 'node:net';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { uplinkOf } from '../../daemon/runtime/docker/network.ts';
import { RUNTIME } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';
import { administer, engine } from './engine.ts';
import { openRuntime } from './machines.ts';
import { commandOf } from './processes.ts';

const [named, unnamed] = await Promise.all([startSite({ '/': 'named' }), startSite({ '/': 'unnamed' })]);
const host = await openRuntime();
afterAll(() => Promise.all([host, named, unnamed].map((part) => part.close())));
const [machine, publicOnly, cutOff] = await Promise.all(
  ['open', 'public', 'none'].map((access) => host.start({ access, host_ports: [named.port] })),
);

const get = (from, url) => from.run(`curl -sm 20 ${url} || echo "curl $?"`);
const REFUSED = 'curl 7';

/** The rules that the kernel holds for a machine. Addresses off this host are read there, never tried. */
async function rulesOf(target) {
  if (engine) return administer(target, ['nft', 'list', 'ruleset']);
  const holder = (await target.pids()).find((pid) => commandOf(pid) === 'cat');
  const enter = [
    '-t',
    `${holder}`,
    '--net',
    ...(process.getuid() ? ['--user', '--preserve-credentials'] : []),
  ];
  return execFileSync('nsenter', [...enter, '/usr/sbin/nft', 'list', 'ruleset'], { encoding: 'utf8' });
}

async function closedFor(target) {
  const rules = await rulesOf(target);
  expect(rules).toMatch(/hook output priority filter; policy drop;[^}]*oifname "lo" accept/);
  expect(rules).toContain('ip daddr != @closed accept');
  const closed = new BlockList();
  for (const element of /elements = {([^}]*)}/.exec(rules)[1].split(',')) {
    const [first, last = first] = element.trim().split('-');
    const [address, length] = first.split('/');
    if (length) closed.addSubnet(address, Number(length));
    else closed.addRange(first, last);
  }
  return (address) => closed.check(address);
}

test('host.internal leads to the ports that the config names, and to no other', async () => {
  expect(await (await fetch(unnamed.hostUrl())).text()).toBe('unnamed');
  expect(await get(machine, named.url())).toBe('named');
  expect(await get(publicOnly, named.url())).toBe('named');
  expect(await get(machine, unnamed.url())).toBe(REFUSED);
  expect(await get(machine, named.hostUrl())).toBe(REFUSED);
});

test("a shell's server is open to its own desktop and neighbours, and not to other Computers", async () => {
  const server = await machine.watch('echo mine >index.html; python3 -u -m http.server 80');
  await expect.poll(server.text).toContain('Serving');
  expect(await get(machine, 'localhost:80')).toBe('mine');
  const desktop = await machine.spawn({ argv: ['curl', '-s', 'localhost:80'] });
  expect(await text(desktop.output)).toBe('mine\n');
  expect(await get(publicOnly, 'localhost:80')).toBe(REFUSED);
  await server.kill();
  expect(await rulesOf(machine)).toMatch(
    /hook input priority filter; policy drop;\s+iifname "lo" accept\s+ct state established,related accept\s+}/,
  );
});

test("the rules close the host's addresses and link-local ones, and private ranges only when asked", async () => {
  const own = Object.values(networkInterfaces())
    .flat()
    .flatMap(({ family, address }) => (family === 'IPv4' ? [address] : []));
  const never = [...own, '169.254.169.254', '0.0.0.0', '255.255.255.255'];
  const nearby = ['10.9.8.7', '172.31.9.8', '192.168.9.8', '100.64.9.8'];
  const addresses = [...never, ...nearby, '203.0.113.9'];
  expect(addresses.filter(await closedFor(machine))).toEqual(never);
  expect(addresses.filter(await closedFor(publicOnly))).toEqual([...never, ...nearby]);
});

test("the rules leave the Computer's resolver open, even with private ranges closed", async () => {
  const resolver = await publicOnly.run(`awk '/^nameserver/ { print $2; exit }' /etc/resolv.conf`);
  // Without /etc/protocols, nft gives protocols by number.
  expect((await rulesOf(publicOnly)).replace('6, 17', 'tcp, udp')).toContain(
    `ip daddr ${resolver} meta l4proto { tcp, udp } th dport 53 accept`,
  );
});

test('the link gets no IPv6 address, whose late arrival would abort the first pages', async () => {
  expect(await machine.run(`awk '$6 != "lo"' /proc/net/if_inet6 2>&-`)).toBe('');
});

test('a Computer that is cut off keeps only its loopback', async () => {
  expect(await get(cutOff, named.url())).toBe(REFUSED);
  const [output] = /chain output {[^}]*}/.exec(await rulesOf(cutOff));
  expect(output.match(/\S.*accept/g)).toEqual(['oifname "lo" accept']);
});

test('a shell can neither change the rules nor listen in', async () => {
  const sniff = `python3 -c 'import socket; socket.socket(socket.AF_PACKET, socket.SOCK_RAW)'`;
  for (const command of ['nft flush ruleset', sniff]) {
    expect(await machine.run(command)).toContain('Operation not permitted');
  }
  expect(await get(machine, unnamed.url())).toBe(REFUSED);
});

test.runIf(RUNTIME === 'bubblewrap')(
  'a dead network helper is reported and replaced under a running shell',
  async () => {
    const terminal = await machine.watch(`read; until curl -s ${named.url()}; do sleep 0.1; done`);
    const helper = (await machine.pids()).find((pid) => commandOf(pid).startsWith('slirp4netns'));
    process.kill(helper, 'SIGKILL');
    await expect.poll(() => machine.faults).toEqual([expect.stringContaining('network helper')]);
    terminal.write('\n');
    await expect.poll(terminal.text).toContain('named');
    expect(await get(machine, unnamed.url())).toBe(REFUSED);
  },
);

test("a bridge's subnet and resolvers are read from a container's own tables", () => {
  const report = [
    'Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT',
    'eth0\t00000000\t010011AC\t0003\t0\t0\t0\t00000000\t0\t0\t0',
    'eth0\t000011AC\t00000000\t0001\t0\t0\t0\t0000FFFF\t0\t0\t0',
    '# nameserver 127.0.0.53',
    'nameserver 192.0.2.53',
    'nameserver 2001:db8::53',
  ];
  expect(uplinkOf(report.join('\n'))).toEqual({ subnets: ['172.17.0.0/16'], resolvers: ['192.0.2.53'] });
});
