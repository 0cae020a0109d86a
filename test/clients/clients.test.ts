// Other people's clients, unmodified. The Python programs are the docs' own examples.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { MODEL_KEY, startModel } from '../support/model.ts';
import { startSite } from '../support/site.ts';
import { TOOLS } from '../support/tools.ts';

const ROOT = resolve(import.meta.dirname, '../..');
const site = await startSite({
  '/login': (_request, response) => void response.setHeader('set-cookie', 'who=ada').end('In'),
  '/': '<title>Home</title><a href="/account">Account</a> <a href="/report">Report</a>',
  '/account': ({ headers }) => `<h1>Signed in as ${headers.cookie?.slice(4) ?? 'nobody'}</h1>`,
  '/report': (_request, response) =>
    void response.setHeader('content-disposition', 'attachment').end('cedar'),
});
const daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
const computer = await daemon.conifer.computers.create({ name: 'work' });
// browser-use decorates a blank tab with a picture from its makers' host. With the site as its proxy, nothing leaves.
await computer.settings.change({ proxy: site.hostUrl('') });
await (await computer.sessions.create({ url: site.url('/login') })).destroy();
const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
afterAll(async () => {
  await daemon.close();
  site.close();
  rmSync(dir, { recursive: true });
});

const QUIET = {
  ANONYMIZED_TELEMETRY: 'false',
  BROWSER_USE_VERSION_CHECK: 'false',
  // Whatever they would still ask of another host goes nowhere.
  HTTPS_PROXY: 'http://127.0.0.1:1',
  HTTP_PROXY: 'http://127.0.0.1:1',
  NO_PROXY: '127.0.0.1',
};

async function run(program, argv, env = {}) {
  const options = {
    cwd: dir,
    env: { PATH: `${TOOLS}/python/bin:${process.env.PATH}`, HOME: dir, ...QUIET, ...env },
  };
  const { stdout } = await promisify(execFile)(program, argv, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

const example = (tools, name, argv, env = undefined) =>
  run(join(TOOLS, tools, 'bin/python'), [join(ROOT, 'docs/examples/python', name), ...argv], env);

test('Playwright for Python is signed in, in a context of its own', async () => {
  const session = await computer.sessions.create();
  expect(await example('python', 'with_playwright.py', [await session.cdpUrl(), site.url()])).toBe(
    'Signed in as ada\n',
  );
});

test('browser-use works a signed-in site', async () => {
  const model = await startModel();
  const step = (action) =>
    JSON.stringify({ evaluation_previous_goal: 'Fine', memory: '', next_goal: 'Go on', action: [action] });
  model.script('Say whose account it is', [
    step({ navigate: { url: site.url() } }),
    ({ news }) => step({ click: { index: Number(/\[(\d+)\]<a[^>]*>\s*Account/.exec(news)[1]) } }),
    ({ news }) => step({ done: { text: /Signed in as \w+/.exec(news)[0], success: true } }),
  ]);
  const session = await computer.sessions.create();
  const env = { OPENAI_API_KEY: MODEL_KEY, OPENAI_BASE_URL: model.url };
  const argv = [await session.cdpUrl(), 'scripted', 'Say whose account it is'];
  const said = await example('browser-use', 'with_browser_use.py', argv, env).finally(() => model.close());
  expect(model.refusals).toEqual([]);
  expect(said).toMatch(/Signed in as ada\n$/);
});

test("MCP's own Python client lists the tools and calls one", async () => {
  const { name, info } = await computer.sessions.create();
  const endpoint = `${daemon.url}/computers/work/v1/sessions/${name}/mcp`;
  const said = await example('python', 'with_mcp.py', [endpoint, site.url('/account')], {
    CONIFER_TOKEN: info.token,
  });
  expect(said).toMatch(/snapshot.*Signed in as ada/s);
});

test('a client that is generated from the OpenAPI document has every route, and works', async () => {
  writeFileSync(join(dir, 'openapi.json'), (await daemon.request('GET', '/openapi.json')).text);
  const flags = 'generate --path openapi.json --meta none --fail-on-warning --config'.split(' ');
  await run('openapi-python-client', [...flags, join(ROOT, 'docs/examples/python/generator.yaml')]);
  const env = { PYTHONPATH: dir, CONIFER_TOKEN: daemon.key };
  expect(await example('python', 'with_openapi.py', [daemon.url, site.url('/account')], env)).toContain(
    'Signed in as ada',
  );
});

test('Playwright Test runs signed in with the fixtures, and leaves no session', async () => {
  const before = await computer.sessions.list();
  symlinkSync(join(TOOLS, 'playwright-test/node_modules'), join(dir, 'node_modules'));
  writeFileSync(
    join(dir, 'account.spec.mjs'),
    `import { readFileSync } from 'node:fs';
    import { test as base, expect } from '@playwright/test';
    import { connect, playwrightFixtures } from '${ROOT}/dist/sdk.js';
    const test = base.extend(playwrightFixtures(connect().computer('work')));
    test.use({ baseURL: '${site.url()}' });
    test('account', async ({ page }) => {
      await page.goto('/account');
      await expect(page.getByRole('heading')).toHaveText('Signed in as ada');
    });
    test('report', async ({ page }) => {
      await page.goto('/');
      const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Report').click()]);
      expect(readFileSync(await download.path(), 'utf8')).toBe('cedar');
    });`,
  );
  const said = await run('node_modules/.bin/playwright', ['test', '--timeout=60000'], {
    CONIFER_HOME: daemon.home,
  });
  expect(said).toContain('2 passed');
  expect(await computer.sessions.list()).toHaveLength(before.length);
});
