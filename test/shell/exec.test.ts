import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { KEEP, KEPT, shellSessions, shown } from '../support/shell-sessions.ts';

const t = await shellSessions();
const { exec, output, watch } = t;

describe('a command', () => {
  test('gives its exact output and nothing else', async () => {
    expect(await exec('printf "a\\r\\nb\\n"; printf "é😀" >/dev/stderr')).toEqual({
      exit_code: 0,
      output: 'a\r\nb\né😀',
      cwd: '/work',
      timed_out: false,
      dropped_bytes: 0,
      shell_restarted: false,
    });
    expect(await exec('')).toMatchObject({ exit_code: 0, output: '' });
  });

  test('reaches bash unchanged, whatever it holds', async () => {
    const text = fc
      .string({ unit: 'binary' })
      .filter((value) => !value.includes('\0') && !value.includes('\r\n'));
    const echoes = async (value) => {
      expect(await output(`printf %s '${value.replaceAll("'", "'\\''")}'`)).toBe(value);
    };
    await fc.assert(fc.asyncProperty(text, echoes), { seed: 1, examples: [['\x01\x7f\x1e\x03\x04!!\\\r']] });
  });

  test('may have several lines, comments and a continuation', async () => {
    const command = `for n in 1 2 3; do\n  # it's a comment\n  echo "row $n" \\\n    done\ndone\nfalse # last`;
    const result = { output: 'row 1 done\nrow 2 done\nrow 3 done\n', exit_code: 1 };
    expect(await exec(command)).toMatchObject(result);
    expect(await exec(`\uFEFF${command.replaceAll('\n', '\r\n')}`)).toMatchObject(result);
    expect(await output('echo $?')).toBe('1\n');
  });

  test('may end in a here-document', async () => {
    const body = '\tone $HOME `id`\nit\'s "two" \\n\n';
    expect(await exec(`cat > t.txt <<'END' && wc -c < t.txt\n${body}END`)).toMatchObject({
      output: '30\n',
      exit_code: 0,
    });
    expect(await t.session.files.readText('t.txt')).toBe(body);
  });

  test.each(['echo "open', 'echo $(', 'echo `', 'if true; then', 'echo ${', 'case x in', '[[ a', 'echo a |'])(
    'that is incomplete, like %s, fails and does not swallow the next',
    async (command) => {
      expect(await exec(command)).toMatchObject({ exit_code: 2, shell_restarted: false });
      expect(await output('for a in ok; do { echo $a; }; done')).toBe('ok\n');
    },
  );

  test('with an unterminated here-document runs as a script would', async () => {
    expect(await exec('cat <<END\nbody\n  END')).toMatchObject({
      exit_code: 0,
      output: expect.stringMatching(/end-of-file.*\nbody\n {2}END\n$/),
    });
    expect(await output('echo ok')).toBe('ok\n');
  });

  test('may be one very long line', async () => {
    const command = `printf %s '${'x'.repeat(100_000)}' | wc -c`;
    expect([await output(command), await output(command)]).toEqual(['100000\n', '100000\n']);
  });

  test('can start a background job, with no notices', async () => {
    expect(await output('sleep 600 &')).toBe('');
    expect(await output('kill -0 $! && echo alive')).toBe('alive\n');
    expect(await output('kill $!')).toBe('');
    expect(await output('while kill -0 $! 2>&-; do sleep 0.01; done')).toBe('');
  });

  test('has curl, jq, git, python3 and node, without colours or a pager', async () => {
    const tools = `curl -s file:///dev/null; jq -cn '{a:1}'; python3 -c 'print(2)'; node -p 3`;
    expect(await output(tools)).toBe('{"a":1}\n2\n3\n');
    const diff = await exec(
      'git init -q r && cd r && seq 500 > f && git add f && git diff --cached --no-color',
    );
    expect(diff.exit_code).toBe(0);
    expect(diff.output.trimEnd().split('\n')).toHaveLength(506);
    expect(diff.output).toMatch(/\+500\n$/);
  });

  test('can have a directory of its own', async () => {
    await exec(`mkdir 'a b'; ${KEEP}`);
    expect(await exec('pwd', { cwd: 'a b' })).toMatchObject({ output: '/work/a b\n', cwd: '/work/keep' });
    await expect(exec('touch /work/ran', { cwd: 'missing' })).rejects.toMatchObject({
      slug: 'invalid-field',
    });
    expect(await output('pwd; test -e /work/ran || echo no')).toBe('/work/keep\nno\n');
  });

  test.each([{}, { command: 1 }, { command: 'a\0b' }, { command: 'true', timeout_ms: -1 }])(
    '%j is refused',
    async (json) => {
      const { status, json: problem } = await t.request('POST', '/sessions/{s}/exec', { json });
      expect([status, problem.type]).toEqual([400, '/errors/invalid-field']);
    },
  );

  test('waits for those before it', async () => {
    const words = Array.from({ length: 20 }, (_, index) => `${index}\n`);
    expect(await Promise.all(words.map((word) => output(`echo ${word}`)))).toEqual(words);
  });
});

describe('the shell', () => {
  test('keeps plain variables, functions and arrays', async () => {
    await exec('v=1; declare -A m=([k]=2); f() { echo 3; }');
    expect(await output('echo $v ${m[k]} $(f)')).toBe('1 2 3\n');
  });

  test('survives strict mode', async () => {
    await exec(KEEP);
    expect(await exec('set -euo pipefail; echo ok')).toMatchObject({
      output: 'ok\n',
      exit_code: 0,
      shell_restarted: false,
    });
    expect(await exec('set -e; echo one; false; echo two')).toMatchObject({
      output: 'one\n',
      exit_code: 1,
      shell_restarted: true,
    });
    expect(await exec(KEPT)).toMatchObject({ output: '1 keep\n', shell_restarted: false });
  });

  test('survives exit and exec, with its background jobs', async () => {
    await exec(`${KEEP}; sleep 600 & export JOB=$!`);
    expect(await exec('echo bye; exit 7')).toMatchObject({
      output: 'bye\n',
      exit_code: 7,
      shell_restarted: true,
    });
    expect(await exec('exec echo replaced')).toMatchObject({
      output: 'replaced\n',
      exit_code: 0,
      shell_restarted: true,
    });
    expect(await output(`kill -0 $JOB && ${KEPT}`)).toBe('1 keep\n');
  });

  test("shows what a user's EXIT trap prints", async () => {
    expect(await exec('trap "echo bye" EXIT; exit 2')).toMatchObject({ output: 'bye\n', exit_code: 2 });
  });

  test('keeps what the command that ended it had set and unset', async () => {
    await exec(`mkdir $'d\\xff\\n'; cd d*; export V=$'a\\n"b" $c\\xfe\\ndeclare -x W=1'; unset PAGER; exit`);
    expect(await output('printf "%q %q %s" "$PWD" "$V" "${PAGER-none}${W-}"')).toBe(
      `$'/work/d\\377\\n' $'a\\n"b" $c\\376\\ndeclare -x W=1' none`,
    );
  });

  test.each([
    ['it is killed', 'kill -KILL $$'],
    ['it is stopped', 'kill -STOP $$'],
    ['its whole sandbox is killed', 'kill -KILL -1 $$'],
    ['its pipes are removed', 'rm /run/conifer-pipes/*'],
  ])('keeps directory and exports when %s', async (_, command) => {
    await exec(KEEP);
    expect(await exec(command)).toMatchObject({ shell_restarted: true, cwd: '/work/keep' });
    expect(await output(KEPT)).toBe('1 keep\n');
  });

  test('says so when it died between commands', async () => {
    await exec(`${KEEP}; (until [ -e go ]; do sleep 0.02; done; kill -KILL $$; touch /work/dead) &`);
    await t.session.files.write('keep/go', '');
    await expect
      .poll(() => t.session.files.list({ pattern: 'dead' }))
      .toMatchObject({ entries: [{ name: 'dead' }] });
    expect(await exec(KEPT)).toMatchObject({ output: '1 keep\n', shell_restarted: true });
  });

  test.each([
    'exec >/dev/null 2>&1 </dev/null',
    'set -a; set -C; set -u; IFS=x; PATH=',
    'PS1=prompt; PROMPT_COMMAND="echo hook"',
    'unset PROMPT_COMMAND; trap - EXIT',
    'printf() { :; }; cd() { :; }',
    'trap false ERR; set -v',
    'stty raw -echo',
  ])('still works after %s', async (command) => {
    await exec(command);
    expect(await exec('echo ok')).toMatchObject({
      output: expect.stringMatching(/^(echo ok\n)?ok\n$/),
      exit_code: 0,
      shell_restarted: false,
    });
  });

  test('is recreated with its state, or without', async () => {
    await exec(`${KEEP}; sleep 600 &`);
    const run = watch('echo begun; sleep 600');
    await shown(run, 'begun');
    await t.session.shell.recreate();
    expect(await run.ended).toMatchObject({ exit_code: 137 });
    expect(await output(`pgrep sleep; ${KEPT}`)).toBe('1 keep\n');
    await t.session.shell.recreate({ reset: true });
    expect(await output(KEPT)).toBe(' work\n');
  });

  test('fails a streamed and a waiting command when its session ends', async () => {
    const run = watch('echo begun; sleep 600');
    const running = run.ended.catch((error) => error);
    await shown(run, 'begun');
    const waiting = exec('true').catch((error) => error);
    await expect.poll(() => t.session.shell.status()).toMatchObject({ queued: 1 });
    await t.session.destroy();
    expect(await running).toMatchObject({ slug: 'session-not-found' });
    expect(await waiting).toMatchObject({ slug: 'session-not-found' });
  });
});
