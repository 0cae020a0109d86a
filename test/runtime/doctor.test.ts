import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { CLI, RUNTIME, runCli } from '../support/daemon.ts';

let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
});
afterEach(() => rmSync(home, { recursive: true }));

const configure = (yaml) => writeFileSync(join(home, 'conifer.yaml'), yaml);
const failures = (stdout) => JSON.parse(stdout).findings.filter(({ status }) => status === 'fail');

test('on a sound host doctor runs a real sandbox, needs no daemon and leaves nothing', async () => {
  chmodSync(home, 0o755);
  const args = ['--home', join(home, 'not-made-yet'), 'doctor', '--runtime', RUNTIME];
  const { code, stdout } = await runCli(args, { env: { TMPDIR: home } });
  expect(stdout).toMatch(/^ok +trial +a sandbox ran a shell and .*Chrom\w+ \d+/m);
  expect(stdout).toMatch(/^(ok|warn) +limits +a shell gets \d+ MB/m);
  expect([code, readdirSync(home)]).toEqual([0, []]);
});

test('it names each missing part with its remedy', async () => {
  const hostWithout = [
    ...['--unshare-user', '--uid', '0', '--cap-add', 'ALL', '--dev-bind', '/', '/'],
    ...['--tmpfs', '/usr/sbin', '--tmpfs', '/dev/net'],
    ...['sh', '-c', 'echo 0 >/proc/sys/user/max_user_namespaces; exec "$@"', '-'],
  ];
  configure('bubblewrap: { chromium: /opt/none/chrome }');
  const stdout = await new Promise((done) =>
    execFile('bwrap', [...hostWithout, process.execPath, CLI, '--home', home, '--json', 'doctor'], (_, out) =>
      done(out),
    ),
  );
  expect(Object.fromEntries(failures(stdout).map(({ check, remedy }) => [check, remedy]))).toEqual({
    sandbox: expect.stringContaining('apt-get install nftables'),
    'user namespaces': expect.stringContaining('user.max_user_namespaces='),
    'network device': expect.stringContaining('modprobe tun'),
    chromium: expect.stringContaining('bubblewrap.chromium'),
  });
});

test('it names the line of a mistake in the config', async () => {
  configure('runtime: docker\nresources:\n  shell:\n    memory_mb: lots\n');
  const { code, stdout } = await runCli(['--home', home, '--json', 'doctor']);
  expect([code, failures(stdout)]).toMatchObject([
    1,
    [{ check: 'config', detail: expect.stringContaining('line 4') }],
  ]);
});

test('an engine that is missing, remote or something else is refused with the remedy', async () => {
  const socket = join(home, 'engine.sock');
  const doctor = async (DOCKER_HOST) => {
    const args = ['--home', home, '--json', 'doctor', '--runtime', 'docker'];
    return failures((await runCli(args, { env: { DOCKER_HOST } })).stdout)[0].remedy;
  };
  expect(await doctor(`unix://${socket}`)).toContain('Install Docker Engine or Podman');
  expect(await doctor('tcp://127.0.0.1:1')).toContain('Set docker.socket');

  const serve = ['serve', '--home', home, '--runtime', 'docker', '--listen', '127.0.0.1:0'];
  const { code, stderr } = await runCli(serve, { env: { DOCKER_HOST: `unix://${socket}` } });
  expect([code, stderr]).toEqual([1, expect.stringContaining(`no container engine at ${socket}`)]);

  const impostor = createServer((_request, response) => response.writeHead(404).end()).listen(socket);
  await once(impostor, 'listening');
  expect(await doctor(`unix://${socket}`).finally(() => impostor.close())).toContain('Check docker.socket');
});
