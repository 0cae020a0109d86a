import { describe, expect, test } from 'vitest';
import { KEEP, KEPT, shellSessions, shown } from '../support/shell-sessions.ts';
import { sized } from '../support/size.ts';

const t = await shellSessions();
const { exec, output, watch } = t;

describe('input', () => {
  test('answers a question, and a new command does not', async () => {
    const run = watch(`read -r -p 'Go on? ' a; echo "got:$a"`);
    await shown(run, 'Go on? ');
    const next = output('echo next');
    await expect.poll(() => t.session.shell.status()).toMatchObject({ state: 'running', queued: 1 });
    await expect(exec('echo impatient', { timeoutMs: 20 })).rejects.toMatchObject({ slug: 'session-busy' });
    await t.session.shell.input('y\n');
    await run.ended;
    expect([run.text, await next]).toEqual(['Go on? y\ngot:y\n', 'next\n']);
  });

  test('to a hidden prompt is neither echoed nor logged', async () => {
    const run = watch(`read -rs -p 'Secret: ' p </dev/tty; echo "len:\${#p}"`);
    await shown(run, 'Secret: ');
    await t.session.shell.input('vwxyz\n');
    await run.ended;
    expect(run.text).toBe('Secret: len:5\n');
    expect(t.daemon.log).not.toContain('vwxyz');
  });

  test('that a command left unread does not reach the next', async () => {
    const run = watch('read -p ready a');
    await shown(run, 'ready');
    await t.session.shell.input('one\ntwo\nthr');
    await run.ended;
    expect(await output('read -t 0.05 -n 1 b; echo "[$b]"')).toBe('[]\n');
    await expect(t.session.shell.input('late\n')).rejects.toMatchObject({ slug: 'no-running-command' });
  });
});

test('a command goes on after its Computer was paused', async () => {
  await exec('v=kept');
  const run = watch(`python3 -c 'print(input("ready"))'`);
  await shown(run, 'ready');
  for (let round = 0; round < 5; round++) {
    await t.computer.pause();
    await t.computer.resume();
  }
  await t.session.shell.input('on\n');
  expect(await run.ended).toMatchObject({ exit_code: 0, shell_restarted: false });
  expect(await output('echo $v')).toBe('kept\n');
});

describe('ending a command', () => {
  test.each([
    'echo start; sleep 700; echo late',
    `bash -c 'trap "" INT TERM; echo start; sleep 700'; echo late`,
    'echo start; trap : INT; while :; do sleep 700; done\necho late',
    'echo start; x=$(trap "" INT; sleep 700); echo late',
    `echo start; sh -c 'sleep 700 & wait'; echo late`,
    'echo start; while :; do :; done; echo late',
    'echo start; read; echo late',
  ])('by time-out keeps the shell and its jobs: %s', async (command) => {
    await exec('export K=1; sleep 600 & B=$!');
    expect(await exec(command, { timeoutMs: 500 })).toMatchObject({
      output: expect.stringMatching(/^start\n+$/),
      timed_out: true,
      exit_code: 124,
      shell_restarted: false,
    });
    expect(await output('echo "$K"; kill -0 $B && echo alive')).toBe('1\nalive\n');
    await expect.poll(() => output('pgrep -f "sleep 700"')).toBe('');
  });

  test('replaces a shell that will not stop', async () => {
    await exec(KEEP);
    expect(await exec('trap "" INT URG; while :; do read; done', { timeoutMs: 300 })).toMatchObject({
      timed_out: true,
      shell_restarted: true,
    });
    expect(await output(KEPT)).toBe('1 keep\n');
  });

  test('stops a pager, and mends the terminal that it left', async () => {
    const pager = `seq 500 > f; $(type -P less || type -P more) f`;
    const modes = () => output('stty -a | grep -wo -- "-\\?icanon\\|-\\?echo"');
    expect(await exec(pager, { timeoutMs: 500 })).toMatchObject({ timed_out: true });
    expect(await modes()).toBe('icanon\necho\n');
  });

  test('never harms the next one, however closely they race', async () => {
    const race = async () => {
      const session = await t.computer.sessions.create({ browser: false });
      const { shell } = session;
      await shell.exec('v=kept');
      for (let round = 0; round < 40; round++) {
        await shell.exec(`sleep 0.00${round % 4}`, { timeoutMs: 1 + (round % 6) });
        expect(await shell.exec('echo $v')).toMatchObject({ output: 'kept\n', exit_code: 0 });
      }
      await session.destroy();
    };
    // On a busy host a signal can arrive at any point of the shell's own work.
    await Promise.all(Array.from({ length: 8 }, race));
  });

  test('by interrupt gives status 130', async () => {
    const run = watch('echo start; sleep 600; echo late');
    await shown(run, 'start');
    await t.session.shell.interrupt();
    expect(await run.ended).toMatchObject({ exit_code: 130, timed_out: false });
    expect(run.text).toBe('start\n');
  });

  test('follows when its caller leaves', async () => {
    for await (const event of t.session.shell.stream('echo start; sleep 600; touch late'))
      if (event.type === 'stdout') break;
    expect(await output('ls; pgrep sleep')).toBe('');
  });
});

describe('output', () => {
  test('streams as one event a line, with a failure as an error event', async () => {
    const { text, headers } = await t.request('POST', '/sessions/{s}/exec', {
      json: { command: 'printf "a\\n\\nb"; (exit 3)' },
    });
    expect(headers.get('content-type')).toBe('text/event-stream');
    expect(
      text
        .trimEnd()
        .split('\n\n')
        .map((frame) => JSON.parse(frame.replace(/^data: /, ''))),
    ).toMatchObject([
      { type: 'init' },
      ...['a', '', 'b'].map((line) => ({ type: 'stdout', text: line })),
      { type: 'error', error: { ename: 'CommandExecError', evalue: '3' } },
      { type: 'execution_complete', exit_code: 3, execution_time: expect.any(Number) },
    ]);
  });

  test.runIf(sized(false, true))(
    'larger than a string keeps its head and tail, and the daemon its size',
    async () => {
      const neighbour = await t.computer.sessions.create({ browser: false });
      const growth = await t.growthDuring(async () => {
        const flood = exec(`head -c 600000000 /dev/zero | tr '\\0' x; echo; echo END`);
        await expect.poll(() => t.session.shell.status()).toMatchObject({ state: 'running' });
        expect((await neighbour.shell.exec('echo ok')).output).toBe('ok\n');
        expect(await t.session.shell.status()).toMatchObject({ state: 'running' });
        const { output, exit_code, dropped_bytes } = await flood;
        const [head, note, tail, end] = output.split('\n');
        expect([exit_code, note, end]).toEqual([0, `[${dropped_bytes} bytes left out]`, 'END']);
        expect(head.length + dropped_bytes + tail.length).toBe(600_000_000);
      });
      expect(growth).toBeLessThan(150);
    },
    280_000,
  );

  test('that nobody reads holds the command back until its time-out', async () => {
    const growth = await t.growthDuring(async () => {
      const events = t.session.shell.stream('cat /dev/zero', { raw: true, timeoutMs: 1500 });
      await events.next();
      expect(await output('echo ok')).toBe('ok\n');
      let size = 0;
      for await (const event of events) size += event.text?.length ?? 0;
      expect(size).toBeGreaterThan(0);
      expect(size).toBeLessThan(8_000_000);
    });
    expect(growth).toBeLessThan(100);
  });

  test('of a background job neither blocks it nor shows later', async () => {
    await exec('(until [ -e go ]; do sleep 0.02; done; seq 30000; touch done) &');
    await t.session.files.write('go', '');
    await expect.poll(async () => (await t.session.files.list()).entries).toHaveLength(2);
    expect(await output('echo ok')).toBe('ok\n');
  });
});

describe('conifer exec', () => {
  const cli = (args, options = {}) => t.daemon.cli(['exec', t.reference, ...args], options);

  test('passes on output and status', async () => {
    expect(await cli(['printf hi; exit 3'])).toEqual({ code: 3, stdout: 'hi', stderr: '' });
    expect((await cli(['--', 'printf', '[%s]', "it's", '$HOME', '-n'])).stdout).toBe("[it's][$HOME][-n]");
    const json = await cli(['--json', 'echo hi; false']);
    expect([json.code, JSON.parse(json.stdout).output]).toEqual([1, 'hi\n']);
    expect(await cli(['--timeout', '0.2', 'sleep 600'])).toMatchObject({
      code: 124,
      stderr: expect.stringContaining('timed out'),
    });
  });

  test('types its input into the command', async () => {
    expect((await cli(['-i', 'cat > typed'], { input: 'one\ntwo' })).code).toBe(0);
    expect(await t.session.files.readText('typed')).toBe('one\ntwo');
  });
});

describe('an interactive terminal', () => {
  async function open(size = {}) {
    const run = { text: '' };
    const terminal = await t.session.shell.terminal({
      ...size,
      onData: (bytes) => (run.text += Buffer.from(bytes)),
    });
    return Object.assign(run, { terminal });
  }

  test('shares directory, exports and processes with exec, both ways', async () => {
    await exec(`${KEEP}; sleep 600 & export JOB=$!`);
    const run = await open();
    run.terminal.write(`kill -0 $JOB && ${KEPT}\r`);
    await shown(run, '1 keep');
    await exec('export MEANWHILE=yes');
    run.terminal.write('cd ..; export K=2; exit 5\r');
    expect(await run.terminal.exited).toBe(5);
    expect(await output(`${KEPT} $MEANWHILE $PAGER $TERM`)).toBe('2 work yes cat dumb\n');
  });

  test('has its own keys, screen and size', async () => {
    const waiting = watch('read -p waiting a; echo "got:$a"');
    await shown(waiting, 'waiting');
    const run = await open({ cols: 100, rows: 30 });
    run.terminal.write('stty size; sleep 600\r');
    await shown(run, '30 100');
    run.terminal.resize({ cols: 90, rows: 20 });
    const askSize = () => {
      run.terminal.write('\x03  stty size\r');
      return run.text;
    };
    await expect.poll(askSize, { interval: 300 }).toContain('20 90');
    await t.session.shell.input('y\n');
    await waiting.ended;
    expect(waiting.text).toBe('waitingy\ngot:y\n');
    expect(run.text).not.toContain('waiting');
  });

  test('takes its programs with it when the connection ends', async () => {
    const { terminal } = await open();
    terminal.write('sleep 700\r');
    await expect.poll(() => output('pgrep -c sleep')).toBe('1\n');
    terminal.close();
    await expect.poll(() => output('pgrep "sleep|python"')).toBe('');
  });

  test('ends with its session', async () => {
    const { terminal } = await open();
    await t.session.destroy();
    expect(await terminal.exited).not.toBe(0);
  });

  test('is what conifer shell opens', async () => {
    await exec('export K=20');
    const { code, stdout } = await t.daemon.cli(['shell', t.reference], {
      input: 'echo $((K + 22)); (exit 4)',
    });
    expect([code, stdout]).toEqual([4, expect.stringContaining('42')]);
  });
});
