// The daemon runs on a made-up host, a network namespace with one link to a made-up outside.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { removeTree } from '../../daemon/files/remove-tree.ts';
import { connect } from '../../daemon/sdk/index.ts';
import { CLI, RUNTIME } from '../support/daemon.ts';

const LAB = `
  set -e; PATH+=:/usr/sbin; trap 'kill $(jobs -p); wait' EXIT
  mount --bind "$1/resolv.conf" /etc/resolv.conf
  ip link set lo up
  unshare --net sh -c 'ip link set lo up; exec "$@"' - "$2" "$3" outside & outside=$!
  until [ "$(readlink /proc/$outside/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.01; done
  ip link add out type veth peer name in netns $outside
  ip address add 203.0.113.1/24 dev out; ip link set out up
  nsenter -t $outside --net sh -ec 'ip address add 203.0.113.2/24 dev in; ip link set in up'
  "$2" "$3" host &
  echo up
  while read -r command; do $command; done`;

// An engine's containers are on the real host's network, whatever the daemon's is.
describe.runIf(RUNTIME === 'bubblewrap')('on a host with a way out', () => {
  const ordinary = process.getuid() !== 0;
  let home, lab, daemon, shell;
  const enter = () => [
    '-t',
    `${lab.pid}`,
    '--net',
    '--mount',
    ...(ordinary ? ['--user', '--preserve-credentials'] : []),
  ];
  const fromHost = async (url) =>
    (await promisify(execFile)('nsenter', [...enter(), 'curl', '-s', '--noproxy', '*', url])).stdout;
  const fromComputer = async (url) => (await shell.exec(`curl -sm 20 ${url} || printf "curl $?"`)).output;

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
    writeFileSync(join(home, 'resolv.conf'), 'nameserver 127.0.0.53\n', { mode: 0o644 });
    const namespaces = ['--net', '--mount', ...(ordinary ? ['--map-current-user', '--keep-caps'] : [])];
    const server = join(import.meta.dirname, 'lab-server.mjs');
    lab = spawn('unshare', [...namespaces, 'bash', '-c', LAB, 'lab', home, process.execPath, server], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    await once(lab.stdout, 'data');
    daemon = spawn('nsenter', [...enter(), process.execPath, CLI, 'serve', '--home', home], {
      stdio: 'ignore',
    });
    const conifer = connect({ home, token: '' });
    await vi.waitFor(() => conifer.status(), 60_000);
    ({ shell } = await (await conifer.computers.create()).sessions.create({ browser: false }));
  });

  afterAll(async () => {
    daemon.kill();
    await once(daemon, 'exit');
    lab.stdin.end();
    await once(lab, 'exit');
    await removeTree(home);
  });

  test("a Computer reaches other hosts, by name too, though the host's resolver is on loopback", async () => {
    await expect.poll(() => fromComputer('203.0.113.2')).toBe('outside');
    await expect.poll(() => fromComputer('outside.test')).toBe('outside');
  });

  test("the host's own address is closed, and so is one that it gains later", async () => {
    await expect.poll(() => fromHost('203.0.113.1')).toBe('host');
    expect(await fromComputer('203.0.113.1')).toBe('curl 7');
    lab.stdin.write('ip address add 198.51.100.1/32 dev lo\n');
    await expect.poll(() => fromHost('198.51.100.1')).toBe('host');
    await expect.poll(() => fromComputer('198.51.100.1'), { interval: 500 }).toBe('curl 7');
  });
});
