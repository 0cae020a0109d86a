import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { treeOf } from '../../daemon/runtime/process-tree.ts';
import { isAlive } from '../support/computer-processes.ts';
import { startDaemon } from '../support/daemon.ts';
import { containersOf, engine } from './engine.ts';
import { commandOf, procFile, sandboxedUnder } from './processes.ts';

const secret = randomUUID();
const daemon = await startDaemon({ env: { DAEMONS_OWN: secret } });
afterAll(() => daemon.close());
const computer = await daemon.conifer.computers.create({ name: 'work' });
const [a, b] = await Promise.all([computer.sessions.create(), computer.sessions.create({ browser: false })]);
const output = async (session, command) => (await session.shell.exec(command)).output;

/** Everything with one of these names that a shell can see, outside the system's own files. */
const search = (session, ...names) =>
  output(
    session,
    `find / \\( -path /usr -o -path /proc -o -path /sys \\) -prune -o \\( ${names.map((name) => `-name '${name}'`).join(' -o ')} \\) -print 2>/dev/null | sort`,
  );
const inHome = () => readdirSync(daemon.home, { recursive: true });

describe("from a session's shell", () => {
  test("a neighbour's files are out of reach, wherever it put them", async () => {
    await output(a, 'touch /work/of-a /tmp/of-a /dev/shm/of-a');
    expect(await search(a, 'of-a')).toContain('/dev/shm/of-a\n/tmp/of-a\n/work/of-a\n');
    expect(await search(b, 'of-a')).toBe('');
  });

  test("a neighbour's processes and shared memory are out of reach, and so is the desktop's", async () => {
    await output(a, 'ipcmk -M 4096; sleep 608 &');
    const look = `cat /proc/[0-9]*/comm | grep -E 'sleep|chrom|Xvfb|node'; ipcs -m | grep -c conifer`;
    await expect.poll(() => output(a, look)).toBe('sleep\n1\n');
    expect(await output(b, look)).toBe('0\n');
  });

  test("the profile, X's socket, and the daemon's socket and records are out of reach", async () => {
    const names = ['Default', 'X0', 'conifer.sock', 'conifer.db'];
    for (const name of names) expect(inHome().some((path) => path.endsWith(name))).toBe(true);
    expect(await search(b, ...names)).toBe('');
    expect(await output(b, `ls ${daemon.home}`)).toContain('No such file');
  });

  test('nothing of the desktop listens on the network that they share', async () => {
    const listening = `awk '$4 == "0A"' /proc/net/tcp /proc/net/tcp6; awk '$4 == "00010000" && $8 ~ /^@/' /proc/net/unix`;
    expect(await output(b, listening)).toBe('');
    const listen = `import socket, time; s = [socket.create_server(("", 8000)), socket.socket(socket.AF_UNIX)]; s[1].bind("\\0mine"); s[1].listen(); time.sleep(600)`;
    await output(a, `python3 -c '${listen}' &`);
    await expect.poll(() => output(b, listening)).toMatch(/:1F40 .*@mine\n$/s);
  });

  test("the daemon's TCP port is closed", async () => {
    expect((await daemon.request('GET', '/status')).status).toBe(200);
    const { port } = new URL(daemon.url);
    const tries = `for host in localhost host.internal; do curl -s $host:${port}; echo $?; done`;
    expect(await output(b, tries)).toBe('7\n7\n');
  });

  test("the host's homes and the daemon's environment are out of reach", async () => {
    expect(readdirSync(homedir())).not.toEqual([]);
    expect(await output(b, `ls /home; ls -A ${homedir()} 2>/dev/null`)).toBe('conifer\n');
    expect(procFile(daemon.process.pid, 'environ')).toContain(secret);
    expect(sandboxedUnder(daemon).filter((pid) => procFile(pid, 'environ').includes(secret))).toEqual([]);
    expect(await output(b, 'env')).not.toContain(secret);
  });
});

/** Starts something that tries to outlive its session, and gives the processes that should end. */
async function startLingering() {
  const session = await computer.sessions.create();
  await output(session, 'trap "" HUP TERM; setsid sleep 609 </dev/null &>/dev/null &');
  await expect.poll(() => sandboxedUnder(daemon).map(commandOf)).toContain('sleep 609');
  const pids = [...sandboxedUnder(daemon), ...treeOf(daemon.process.pid).slice(1)];
  expect(pids.map(commandOf).join('\n')).toMatch(/--type=renderer/);
  return pids;
}

async function expectNothingLeft(pids, sockets) {
  expect(pids.filter(isAlive).map(commandOf)).toEqual([]);
  expect(sandboxedUnder(daemon).map(commandOf)).toEqual([]);
  expect(inHome().filter((path) => lstatSync(join(daemon.home, path)).isSocket())).toEqual(sockets);
  expect(inHome().filter((path) => /^computers\/[^/]+\/run\b/.test(path))).toEqual([]);
  if (engine) expect(await containersOf(computer.info.id)).toEqual([]);
}

test('a stop leaves no process, socket or temporary file', async () => {
  const pids = await startLingering();
  await computer.stop();
  await expectNothingLeft(pids, ['conifer.sock']);
});

test("a killed daemon's processes are gone, at the latest when the next one starts", async () => {
  await computer.start();
  const pids = await startLingering();
  await computer.pause();
  await daemon.stop('SIGKILL');
  if (!engine) await expect.poll(() => pids.filter(isAlive).map(commandOf)).toEqual([]);
  await daemon.start();
  expect(pids.filter(isAlive).map(commandOf)).toEqual([]);
  await computer.start();
  if (engine) expect(await containersOf(computer.info.id)).toHaveLength(1);
});

test('a shutdown leaves none either', async () => {
  const pids = await startLingering();
  expect(await daemon.stop()).toBe(0);
  await expectNothingLeft(pids, []);
});
