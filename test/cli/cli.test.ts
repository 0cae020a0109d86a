import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli, startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';

let daemon;
beforeAll(async () => {
  daemon = await startDaemon();
});
afterAll(() => daemon.close());

const json = async (...args) => JSON.parse((await daemon.cli([...args, '--json'])).stdout);

test('Computers and sessions are made, listed and ended', async () => {
  expect((await daemon.cli(['computer', 'list'])).stdout).toContain('conifer computer create');
  expect(await json('computer', 'create', 'work')).toMatchObject({
    state: 'running',
    token: expect.stringMatching(/^ct_/),
  });
  const made = await daemon.cli([
    'session',
    'create',
    'work/notes',
    '--shell-only',
    '--label',
    'red\x1b[31m text',
  ]);
  expect(made).toMatchObject({ code: 0, stdout: 'work/notes\n' });
  expect((await daemon.cli(['session', 'list', 'work'])).stdout).toMatch(
    /^notes +shell +\S+ +red \[31m text$/m,
  );
  expect(await daemon.cli(['exec', 'work/notes', 'echo out; exit 7'])).toMatchObject({
    code: 7,
    stdout: 'out\n',
  });

  expect((await daemon.cli(['top'])).stdout).toMatch(/^work +running +1 +\d+ +[\d.]+% +[1-9]\d+ MB/m);
  const metrics = await daemon.request('GET', '/metrics');
  expect(metrics.text).toContain('conifer_computer_sessions{computer="work"} 1\n');

  await daemon.cli(['session', 'destroy', 'work/notes']);
  expect(await json('session', 'list', 'work')).toEqual([]);
  expect((await daemon.cli(['computer', 'stop', 'work'])).stdout).toBe('work is stopped.\n');
});

test('an error names the next step, and with --json is a problem', async () => {
  const { code, stdout, stderr } = await daemon.cli(['session', 'create', 'work', '--json']);
  expect([code, stderr]).toEqual([1, 'conifer: work is stopped. Run: conifer computer start work\n']);
  expect(JSON.parse(stdout).error).toMatchObject({ type: '/errors/computer-stopped', status: 409 });
});

test('a key opens the TCP address until it is revoked', async () => {
  const { id, token } = await json('key', 'create', 'laptop');
  const remote = () => runCli(['--url', daemon.url, 'key', 'list'], { env: { CONIFER_TOKEN: `${token}\r` } });
  expect((await remote()).stdout).toMatch(new RegExp(`${id} +laptop`));
  await daemon.cli(['key', 'revoke', id]);
  expect((await remote()).stderr).toContain('unknown or has ended');
});

test('a daemon that does not run gets a diagnosis', async () => {
  const { code, stderr } = await runCli(['--home', join(daemon.home, 'none'), 'computer', 'list']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Start it with `conifer serve`')]);
});

test('the manual names every command', async () => {
  const commands = [...(await runCli(['--help'])).stdout.matchAll(/^ {2}([a-z][a-z-]+)\b.* {2}/gm)].map(
    ([, name]) => name,
  );
  const manual = readFileSync('docs/cli.md', 'utf8');
  expect(commands).toContain('cdp-url');
  expect(commands.filter((name) => name !== 'help' && !manual.includes(`\`${name}`))).toEqual([]);
});

test('systemd accepts the unit without a word', async () => {
  const unit = join(daemon.home, 'conifer.service');
  const { stdout } = await runCli(['service', 'install', '--print']);
  expect(stdout).toContain(`ExecStart="${process.execPath}"`);
  writeFileSync(unit, stdout);
  for (const file of [unit, 'config/conifer.service']) {
    const said = execFileSync('sh', ['-c', 'systemd-analyze verify "$0" 2>&1', file], { encoding: 'utf8' });
    expect(said).not.toContain('conifer.service');
  }
});

test('the API reference is what the routes make', () => {
  const made = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/api-reference.ts'], {
    encoding: 'utf8',
  });
  expect(readFileSync('docs/api.md', 'utf8'), 'run: npx tsx scripts/api-reference.ts > docs/api.md').toBe(
    made,
  );
});

test("a page's address given as --url is sent nothing", async () => {
  const site = await startSite();
  const create = (env) => runCli(['session', 'create', 'work/inbox', '--url', site.hostUrl()], { env });
  expect(await create({})).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("the daemon's address"),
  });
  expect(site.requests).toEqual([]);
  await create({ CONIFER_TOKEN: 'pk_made_up' });
  expect(site.requests).toHaveLength(1);
  site.close();
});
