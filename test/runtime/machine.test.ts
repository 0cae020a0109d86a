import { createHash, randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { afterAll, describe, expect, test } from 'vitest';
import { treeOf } from '../../daemon/runtime/process-tree.ts';
import { isAlive } from '../support/computer-processes.ts';
import { RUNTIME } from '../support/daemon.ts';
import { openRuntime } from './machines.ts';
import { commandOf, procFile } from './processes.ts';

const host = await openRuntime();
afterAll(() => host.close());
const machine = await host.start();

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
const pidsOf = async (command, within = machine) =>
  (await within.pids()).filter((pid) => commandOf(pid) === command);

describe('a program of the desktop', () => {
  test('gets its arguments and variables as they are, and reports its status and last words', async () => {
    const argv = ['bash', '-c', 'echo "$1|$ODD"; echo oh no >&2; exit 7', '-', '$(a) "b" *'];
    const program = await machine.spawn({ argv, env: { ODD: 'x=y\n--bind é' } });
    expect(await text(program.output)).toBe('$(a) "b" *|x=y\n--bind é\n');
    expect(await program.exited).toEqual({ code: 7, stderr: 'oh no' });
  });

  test('that is not installed fails with its name', async () => {
    const { code, stderr } = await (await machine.spawn({ argv: ['no-such-program'] })).exited;
    expect([code, stderr]).toEqual([127, expect.stringContaining('no-such-program')]);
  });

  test("passes every byte through its debugging pipe, an engine's detach keys too", async () => {
    const bytes = Buffer.concat([Buffer.from('\x10\x11'), randomBytes(4_000_000)]);
    const script = `echo stray; head -c ${bytes.length} <&3 >&4`;
    const program = await machine.spawn({ argv: ['bash', '-c', script], debuggingPipe: true });
    program.input.write(bytes);
    expect(digest(await buffer(program.output))).toBe(digest(bytes));
  });

  test('writes its mounts as an ordinary user, but not a read-only one or the system', async () => {
    const script =
      'for d in /shared /etc/chromium/policies/read-only /usr /etc /; do touch $d/f && echo $d; done';
    const program = await machine.spawn({ argv: ['bash', '-c', script] });
    expect(await text(program.output)).toBe('/shared\n');
    expect(statSync(join(machine.shared, 'f')).uid).toBe(machine.owner.uid);
    expect(machine.owner.uid).not.toBe(0);
  });

  test('takes its children with it when killed, and leaves other programs be', async () => {
    const start = (script) => machine.spawn({ argv: ['bash', '-c', script] });
    const [doomed, other] = await Promise.all([start('(sleep 601 &); sleep 601; :'), start('sleep 602')]);
    await expect.poll(() => pidsOf('sleep 601')).toHaveLength(2);
    const pids = await pidsOf('sleep 601');
    await doomed.kill();
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await pidsOf('sleep 602')).toHaveLength(1);
    await other.kill();
  });

  test('can be killed the moment that it is started', async () => {
    const program = await machine.spawn({ argv: ['sleep', '603'] });
    await program.kill();
    expect(await pidsOf('sleep 603')).toEqual([]);
  });

  test("has room for Chromium's own sandbox, which calls itself adequate", async () => {
    const x = await machine.spawn({
      argv: ['Xvfb', ':0', '-nolock', '-displayfd', '1', '-extension', 'GLX'],
    });
    await once(x.output, 'data');
    const flags = ['--remote-debugging-pipe', '--user-data-dir=/tmp/p', '--disable-background-networking'];
    const chromium = await machine.spawn({
      argv: ['chromium', ...flags, '--no-first-run', '--no-startup-window'],
      env: { DISPLAY: ':0' },
      debuggingPipe: true,
    });
    const chunks = on(chromium.output.setEncoding('utf8'), 'data');
    async function send(method, params, sessionId = undefined) {
      chromium.input.write(`${JSON.stringify({ id: 1, method, params, sessionId })}\0`);
      for (let heard = ''; ; ) {
        heard += (await chunks.next()).value[0];
        const answer = /{"id":1,[^\0]*(?=\0)/.exec(heard);
        if (answer) return JSON.parse(answer[0]).result;
      }
    }
    const { targetId } = await send('Target.createTarget', { url: 'chrome://sandbox' });
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    const page = async () =>
      (await send('Runtime.evaluate', { expression: 'document.body.innerText' }, sessionId))?.result.value;
    await expect.poll(page).toContain('You are adequately sandboxed');
    expect(await page()).toMatch(/Layer 1 Sandbox\s+Namespace/);
    await Promise.all([chromium.kill(), x.kill()]);
  });
});

describe('a terminal', () => {
  test('controls its program, has its size, follows a resize and passes on Ctrl-C', async () => {
    const terminal = await machine.watch(
      'trap "stty size" WINCH; trap "echo interrupted; exit" INT; stty size >/dev/stderr </dev/tty; while :; do sleep 0.05; done',
    );
    await expect.poll(terminal.text).toBe('30 100\n');
    terminal.resize(120, 40);
    await expect.poll(terminal.text).toContain('40 120\n');
    terminal.write('\x03');
    await terminal.ended;
    expect(terminal.text()).toContain('interrupted');
  });

  test('takes more input than the kernel holds, with every key intact', async () => {
    const keys = Buffer.concat([Buffer.from('\x10\x11'), randomBytes(300_000), Buffer.from('.')]);
    const terminal = await machine.watch(`stty raw -echo; echo raw; head -c ${keys.length} | sha256sum`);
    await expect.poll(terminal.text).toContain('raw');
    terminal.write(keys.subarray(0, 1));
    terminal.write(keys.subarray(1));
    await expect.poll(terminal.text).toContain(digest(keys));
  });

  test('holds its program back while nobody reads, and then gives all its output', async () => {
    const terminal = await machine.open(
      'touch begun; head -c 30000000 /dev/zero; touch finished; printf end',
    );
    await expect.poll(() => terminal.output.readableLength).toBeGreaterThan(0);
    expect(await machine.run('ls begun finished 2>&-')).toBe('begun');
    const output = await buffer(terminal.output);
    expect([output.length, output.subarray(-3).toString()]).toEqual([30_000_003, 'end']);
  });

  test('can be killed while its output and its input are both full', async () => {
    const terminal = await machine.open('stty raw; exec yes 604');
    await expect.poll(() => terminal.output.readableLength).toBeGreaterThan(0);
    terminal.write(Buffer.alloc(1_000_000, 'x'));
    const pids = await pidsOf('yes 604');
    await terminal.kill();
    expect([pids.length, pids.filter(isAlive)]).toEqual([1, []]);
  });

  test('ends with its program, and nothing that the program started lives on', async () => {
    const terminal = await machine.watch('setsid sleep 605 </dev/null &>/dev/null & read');
    await expect.poll(() => pidsOf('sleep 605')).toHaveLength(1);
    const pids = await pidsOf('sleep 605');
    terminal.write('\n');
    await terminal.exited;
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("has no capability, and no descriptor but its own, though a neighbour's is open", async () => {
    const neighbour = await machine.open('sleep 606');
    const status = (await machine.run('grep -E "^(Cap|NoNewPrivs)" /proc/self/status')).split('\n');
    // The fourth is the listing's own.
    expect(await machine.run('ls /proc/self/fd | xargs')).toBe('0 1 2 3');
    expect(status.map((line) => line.replace(/\t0*/, ''))).toEqual([
      'CapInh:',
      'CapPrm:',
      'CapEff:',
      'CapBnd:',
      'CapAmb:',
      'NoNewPrivs:1',
    ]);
    await neighbour.kill();
  });

  // An engine gives each container a keyring of its own.
  test.runIf(RUNTIME === 'bubblewrap')(
    'is refused the keyrings and sockets that no namespace divides',
    async () => {
      const keyctl = { x64: 250, arm64: 219 }[process.arch];
      // It asks for the id of its session's keyring, and makes two sockets that it never connects.
      const script = `python3 -c '
import ctypes, errno, socket
libc = ctypes.CDLL(None, use_errno=True)
refused = lambda result: result < 0 and ctypes.get_errno() == errno.EPERM
print(refused(libc.syscall(${keyctl}, 0, -3, 0)), *[refused(libc.socket(family, 1, 0)) for family in (socket.AF_VSOCK, socket.AF_INET)])'`;
      const unfiltered = await machine.spawn({ argv: ['bash', '-c', script] });
      expect(await text(unfiltered.output)).toBe('False False False\n');
      expect(await machine.run(script)).toBe('True True False');
    },
  );

  test('has curl, jq, git, python3 and node at hand, and a user with a name', async () => {
    const tools =
      'for tool in curl jq git python3 node; do $tool --version >/dev/null || echo no $tool; done';
    expect(await machine.run(`${tools}; whoami`)).toBe('conifer');
  });
});

test('a pause stops every program, and a shell with job control never notices', async () => {
  const terminal = await machine.watch(
    'set -m; bash -c "until [ -e go ]; do echo >>ticks; sleep 0.01; done"; echo "status $?"',
  );
  const ticks = () => readFileSync(join(machine.work, 'ticks'), 'utf8').length;
  await expect.poll(ticks).toBeGreaterThan(0);
  await machine.pause();
  const other = await host.start();
  const before = ticks();
  await other.run('sleep 0.2');
  expect(ticks()).toBe(before);
  await machine.resume();
  await expect.poll(ticks).toBeGreaterThan(before);
  await machine.run('touch go');
  await terminal.ended;
  expect(terminal.text()).toBe('status 0\n');
});

test('closing ends every process, even paused ones, none of which ran as root', async () => {
  const doomed = await host.start();
  const parts = [await doomed.spawn({ argv: ['sleep', '607'] }), await doomed.open('sleep 607')];
  await expect.poll(() => pidsOf('sleep 607', doomed)).toHaveLength(2);
  const pids = await doomed.pids();
  expect(pids.filter((pid) => /^Uid:.*\b0\b/m.test(procFile(pid, 'status'))).map(commandOf)).toEqual([]);
  let lost = false;
  void doomed.lost.then(() => (lost = true));
  await doomed.pause();
  await doomed.close();
  await Promise.all(parts.map(({ exited }) => exited));
  expect([pids.filter(isAlive), lost]).toEqual([[], false]);
  await expect(doomed.open('true')).rejects.toMatchObject({ slug: 'computer-stopped' });
});

test('a machine whose main process is killed says that it is lost', async () => {
  const doomed = await host.start();
  const [first] = await doomed.pids();
  process.kill(treeOf(first).at(-1), 'SIGKILL');
  expect(await doomed.lost).toBeInstanceOf(Error);
});
