// What is said to an engine, and made of its answers. The stand-in speaks as Docker's API 1.48 does.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, runCli } from '../support/daemon.ts';

const PULL_REFUSED = [{ errorDetail: { message: 'pull access denied' } }];

async function startEngine({ answers = [], hasImages = true, info = {} } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const socket = join(home, 'docker.sock');
  const builds = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://engine');
    const reply = (...events) => response.end(events.map((event) => JSON.stringify(event)).join('\n'));
    request.resume().once('end', () => {
      if (pathname === '/version') return reply({ Version: '28.2.2' });
      if (pathname === '/info') return reply({ NCPU: 2, ...info });
      if (pathname === '/build') {
        builds.push(Object.fromEntries(searchParams));
        return reply(...(answers.shift() ?? []));
      }
      if (!hasImages && pathname.endsWith('/json')) response.statusCode = 404;
      reply({ Config: {} });
    });
  }).listen(socket);
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    rmSync(home, { recursive: true });
  });
  const build = (args = [], env = {}) =>
    runCli(['--home', home, 'image', 'build', ...args], { env: { DOCKER_HOST: `unix://${socket}`, ...env } });
  return { home, builds, build };
}

test("a build gets the caller's proxy, in the lower case that apt reads", async () => {
  const { builds, build } = await startEngine();
  const env = { HTTP_PROXY: 'http://proxy.test:3128', http_proxy: '', no_proxy: 'mirror.test' };
  await build(['--base', 'debian:trixie'], env);
  expect(JSON.parse(builds[0].buildargs)).toMatchObject({
    BASE: 'debian:trixie',
    http_proxy: 'http://proxy.test:3128',
    HTTP_PROXY: 'http://proxy.test:3128',
    NO_PROXY: 'mirror.test',
  });
  expect(builds[0].pull).toBeUndefined();
});

test('a fresh build pulls its base, and says so when it must use the copy at hand', async () => {
  const { builds, build } = await startEngine({ answers: [PULL_REFUSED] });
  const { code, stderr } = await build(['--fresh']);
  expect(builds.map(({ pull, nocache }) => [pull, nocache])).toEqual([
    ['true', 'true'],
    [undefined, 'true'],
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('could not be pulled (pull access denied)')]);
});

test('a failed command fails the build, and byte counts stay out of its log', async () => {
  const events = [
    { status: 'Downloading', progressDetail: { current: 1, total: 9 } },
    { status: 'Pull complete', progressDetail: {} },
    { stream: 'Step 3/5 : RUN apt-get update' },
    { errorDetail: { code: 100, message: 'The command returned a non-zero code: 100' } },
  ];
  const { builds, build } = await startEngine({ answers: [events] });
  const { code, stderr } = await build(['--fresh']);
  expect([code, builds.length]).toEqual([1, 1]);
  expect(stderr).toMatch(/^Pull complete\n.*The image did not build: The command returned/s);
});

test('--if-missing builds only an image that the engine lacks', async () => {
  for (const hasImages of [true, false]) {
    const { builds, build } = await startEngine({ hasImages });
    const { code } = await build(['--if-missing']);
    expect([code, builds.length]).toEqual([0, hasImages ? 0 : 1]);
  }
});

test("rootless Docker is found at its usual socket, and the refusal says why it can't serve", async () => {
  const { home } = await startEngine({ info: { SecurityOptions: ['name=rootless'] } });
  const withNoOtherEngine = ['--unshare-user', '--dev-bind', '/', '/', '--tmpfs', '/run'];
  const doctor = [process.execPath, CLI, '--home', home, 'doctor', '--runtime', 'docker'];
  const env = { PATH: process.env.PATH, XDG_RUNTIME_DIR: home };
  const stdout = await new Promise((done) =>
    execFile('bwrap', [...withNoOtherEngine, ...doctor], { env }, (_, out) => done(out)),
  );
  expect(stdout).toContain('Rootless Docker gives your files only');
});
