import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAccountSite } from '../support/account-site.ts';
import { programs, running } from '../support/computer-processes.ts';
import { startDaemon } from '../support/daemon.ts';
import { sized } from '../support/size.ts';

let site;
let daemon;
let computer;
beforeAll(async () => {
  site = await startAccountSite();
  site.pages['/never'] = () => undefined;
  daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
  computer = await daemon.conifer.computers.create();
});
afterAll(async () => {
  await daemon.close();
  site.close();
});

function kill(program) {
  const [{ pid }] = running(daemon, programs[program]);
  process.kill(pid, 'SIGKILL');
}
const title = (session) =>
  session.page.run({ action: 'navigate', url: site.url('/who') }).then(
    (result) => result.title,
    (error) => error.slug,
  );
const epoch = (session) =>
  computer.api.call('GET', `/sessions/${session.name}/epoch`).then((reply) => reply.epoch);

test.each(['chromium', 'X'])(
  'when %s dies, calls fail by name and sessions get new windows',
  async (program) => {
    const sessions = [await computer.sessions.create(), await computer.sessions.create()];
    await sessions[0].shell.exec('mkdir here; cd here; export K=1');
    const before = await epoch(sessions[0]);
    site.requests.length = 0;
    const calls = sessions.map((session) =>
      session.page
        .run({ action: 'navigate', url: site.url(`/never?${session.name}`) })
        .catch((error) => error.slug),
    );
    const opener = await computer.sessions.create();
    calls.push(opener.tabs.open(site.url('/never?tab')).catch((error) => error.slug));
    await expect.poll(() => site.requests.filter(({ path }) => path === '/never')).toHaveLength(3);

    kill(program);
    expect(await Promise.all(calls)).toEqual(Array(3).fill('browser-crashed'));
    for (const session of sessions) await expect.poll(() => title(session)).toBe('Who');
    expect(await epoch(sessions[0])).toBeGreaterThan(before);
    expect(await computer.get()).toMatchObject({ state: 'running', last_error: expect.any(String) });
    expect((await sessions[0].shell.exec('echo $K ${PWD##*/}')).output).toBe('1 here\n');
    expect(running(daemon, programs.chromium)).toHaveLength(1);
    for (const session of [...sessions, opener]) await session.destroy();
  },
);

test('X comes back over its own stale files, time after time, and running means that a window opens', async () => {
  await computer.stop();
  await computer.start();
  for (let round = 0; round < 3; round++) {
    const crashes = () => daemon.log.match(/the desktop crashed/g)?.length ?? 0;
    const before = crashes();
    kill('X');
    await expect.poll(crashes).toBeGreaterThan(before);
    await expect.poll(async () => (await computer.get()).state).toBe('running');
    const session = await computer.sessions.create();
    expect(await title(session)).toBe('Who');
    await session.destroy();
  }
});

test('the network comes back when its helper dies', async () => {
  const session = await computer.sessions.create({ browser: false });
  const fetches = async () => (await session.shell.exec(`curl -sm 2 ${site.url('/who')}`)).output;
  expect(await fetches()).toContain('Who');
  kill('network');
  await expect.poll(fetches).toContain('Who');
  await session.destroy();
});

test("sessions leave no descriptor, PTY or process behind, and hold none of a neighbour's", async () => {
  const [first, second] = [
    await computer.sessions.create({ browser: false }),
    await computer.sessions.create({ browser: false }),
  ];
  await first.shell.exec('true');
  const { output } = await second.shell.exec('ls -l /proc/[0-9]*/fd/ 2>/dev/null');
  expect(output).toMatch(/\/dev\/(pts|tty|console)/);
  expect(output).not.toMatch(new RegExp(`ptmx|${first.name}|conifer\\.(db|sock|lock)|audit`));

  const descriptors = () => readdirSync(`/proc/${daemon.process.pid}/fd`).length;
  const baseline = descriptors();
  for (let round = 0; round < sized(30, 200); round++) {
    const session = await computer.sessions.create({ browser: false });
    await session.shell.exec('setsid sleep 600 &');
    if (round === 0) await expect.poll(() => running(daemon, /^sleep 600/)).toHaveLength(1);
    await session.destroy({ clean: true });
  }
  expect(running(daemon, /sleep 600/)).toEqual([]);
  await expect.poll(descriptors).toBeLessThanOrEqual(baseline);
});
