import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startAccountSite } from '../support/account-site.ts';
import { isAlive, processesBelow, programs, running } from '../support/computer-processes.ts';
import { startDaemon } from '../support/daemon.ts';

let site;
let daemon;
beforeAll(async () => {
  site = await startAccountSite();
  daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
});
afterEach(async () => {
  for (const { id } of await daemon.conifer.computers.list()) await daemon.conifer.computer(id).delete();
});
afterAll(async () => {
  await daemon.close();
  site.close();
});

/** A Computer with a sign-in, an artifact, and a session that has a file and a process. */
async function furnished(request = {}) {
  const computer = await daemon.conifer.computers.create(request);
  await site.signIn(computer, 'ada');
  const session = await computer.sessions.create({ name: 'notes', browser: false });
  await session.shell.exec('echo draft > draft.txt; sleep 600 &');
  await session.artifacts.upload('report.txt', 'report');
  const statusWith = async ({ info }) =>
    (await daemon.request('GET', `/computers/${computer.name}/sessions/notes`, { token: info.token })).status;
  expect([await statusWith(computer), await statusWith(session)]).toEqual([200, 200]);
  return { computer, session, statusWith, dir: join(daemon.home, 'computers', computer.info.id) };
}

const reopenedFiles = async (computer) => {
  const session = await computer.sessions.create({ name: 'notes', browser: false });
  return (await session.files.list()).entries.map(({ name }) => name);
};
const state = async (computer) => (await computer.get()).state;

test('a stop ends sessions, tokens and files, keeps identity and artifacts, and outlasts the daemon', async () => {
  const { computer, session, statusWith } = await furnished();
  await computer.stop();
  expect(processesBelow(daemon.process.pid)).toEqual([]);
  expect([await statusWith(computer), await statusWith(session)]).toEqual([401, 401]);
  await expect(computer.sessions.create()).rejects.toMatchObject({ slug: 'computer-stopped' });
  expect(await computer.artifacts.list()).toHaveLength(1);
  expect((await computer.stop()).state).toBe('stopped');

  await daemon.stop();
  await daemon.start();
  expect(await state(computer)).toBe('stopped');
  expect((await computer.start()).token).not.toBe(computer.info.token);
  expect(await reopenedFiles(computer)).toEqual([]);
  expect(await site.whoIs(computer)).toBe('ada');
});

test.each(['SIGTERM', 'SIGKILL'])(
  'after %s a Computer starts again with its files and ct_',
  async (signal) => {
    const { computer, session, statusWith, dir } = await furnished();
    const ephemeral = await furnished({ persistent: false });
    await expect.poll(() => readFileSync(join(dir, 'identity/cookies.jsonl'), 'utf8')).toContain('ada');
    const before = processesBelow(daemon.process.pid);
    expect(before.map(({ command }) => command)).toContain('sleep 600');

    await daemon.stop(signal);
    await daemon.start();
    await expect.poll(() => state(computer)).toBe('running');
    expect(before.filter(({ pid }) => isAlive(pid))).toEqual([]);
    expect(running(daemon, programs.chromium)).toHaveLength(1);
    expect(await computer.sessions.list()).toEqual([]);
    expect(await reopenedFiles(computer)).toEqual(['draft.txt']);
    expect([await statusWith(computer), await statusWith(session)]).toEqual([200, 401]);
    expect(await site.whoIs(computer)).toBe('ada');

    expect(await state(ephemeral.computer)).toBe('stopped');
    await expect
      .poll(() => readdirSync(ephemeral.dir, { recursive: true }))
      .toEqual(['artifacts', 'conifer.json']);
  },
);

test('a Computer that cannot start with the daemon starts once it can', async () => {
  const computer = await daemon.conifer.computers.create();
  await daemon.stop();
  const obstacle = join(daemon.home, 'computers', computer.info.id, 'profile/Last Version');
  writeFileSync(obstacle, '9999.0.0.0');
  await daemon.start();
  await expect.poll(async () => (await computer.get()).last_error).toContain('Chromium 9999');
  rmSync(obstacle);
  await expect.poll(() => state(computer)).toBe('running');
});

test('an ephemeral Computer keeps nothing past a stop', async () => {
  const { computer, dir } = await furnished({ persistent: false });
  expect(await site.whoIs(computer)).toBe('ada');
  await computer.stop();
  expect(readdirSync(dir, { recursive: true })).toEqual(['artifacts', 'conifer.json']);
  await computer.start();
  expect(await site.whoIs(computer)).toBeUndefined();
  expect(await computer.artifacts.list()).toEqual([]);
});

test('a delete removes everything, and frees the name', async () => {
  const { computer, statusWith, dir } = await furnished({ name: 'work' });
  await expect(daemon.conifer.computers.create({ name: 'work' })).rejects.toMatchObject({
    slug: 'computer-name-taken',
  });
  await computer.delete();
  expect(existsSync(dir)).toBe(false);
  expect(processesBelow(daemon.process.pid)).toEqual([]);
  const successor = await daemon.conifer.computers.create({ name: 'work' });
  expect(await statusWith(computer)).toBe(401);
  expect(await site.whoIs(successor)).toBeUndefined();
});

test('a pause freezes processes and keeps sessions and tokens; a paused Computer still saves at a stop', async () => {
  const { computer, session, statusWith } = await furnished();
  await session.shell.exec('export KEPT=yes');
  expect((await computer.pause()).state).toBe('paused');
  await expect(session.shell.exec('true')).rejects.toMatchObject({ slug: 'computer-paused' });
  expect(await statusWith(session)).toBe(200);
  expect((await computer.resume()).state).toBe('running');
  expect((await session.shell.exec('echo $KEPT; kill -0 $!')).output).toBe('yes\n');

  await computer.pause();
  await computer.stop();
  await computer.start();
  expect(await site.whoIs(computer)).toBe('ada');
});

test('starts, stops and new sessions at once leave a consistent Computer', async () => {
  const computer = await daemon.conifer.computers.create();
  const calls = [
    computer.sessions.create(),
    computer.stop(),
    computer.sessions.create(),
    computer.start(),
    computer.stop(),
  ];
  const refused = (await Promise.allSettled(calls)).flatMap((call) => call.reason?.slug ?? []);
  expect(refused.filter((slug) => !['computer-stopped', 'sandbox-not-ready'].includes(slug))).toEqual([]);
  await computer.stop();
  expect(await computer.sessions.list()).toEqual([]);
  expect(processesBelow(daemon.process.pid)).toEqual([]);
});

test('a Computer stops when idle: work holds that off, and reading does not', async () => {
  const computer = await daemon.conifer.computers.create({ idle_timeout_seconds: 3 });
  const session = await computer.sessions.create({ browser: false });
  expect((await session.shell.exec('sleep 4; echo outlasted')).output).toBe('outlasted\n');
  const read = async () => {
    await daemon.request('GET', `/computers/${computer.name}/v1/sessions/${session.name}/agent`);
    return state(computer);
  };
  await expect.poll(read).toBe('stopped');
});

test('a start or a session that the host has no room for is refused with the reason', async () => {
  await daemon.stop();
  await daemon.start({ limits: { min_free_memory_mb: 2 ** 30 } });
  await expect(daemon.conifer.computers.create()).rejects.toMatchObject({
    slug: 'host-full',
    message: expect.stringContaining('MB of memory free'),
  });
  expect(await daemon.conifer.computers.list()).toEqual([]);
  await daemon.stop();
  await daemon.start();
});
