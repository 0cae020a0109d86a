import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startGitea } from '../support/gitea.ts';
import { playwrightOn } from '../support/playwright.ts';

let gitea;
let daemon;

beforeAll(async () => {
  gitea = await startGitea();
  await gitea.api('POST', '/user/repos', {
    name: 'notes',
    description: 'Field notes',
    private: true,
    auto_init: true,
    readme: 'Default',
  });
  await gitea.api('POST', '/user/repos', { name: 'handbook' });
  daemon = await startDaemon({ config: { network: { host_ports: [gitea.port] } } });
});

afterAll(() => Promise.all([daemon?.close(), gitea?.close()]));

const urlsOf = async (session) => (await session.tabs.list()).map((tab) => tab.url);

test('sessions share a sign-in to Gitea and nothing else, and only the sign-in outlasts a stop', async () => {
  const computer = await daemon.conifer.computers.create({ name: 'work' });
  const repository = gitea.url(`/${gitea.user}/notes`);
  const a = await computer.sessions.create({ name: 'a' });
  const b = await computer.sessions.create({ name: 'b' });
  const { page: pageA } = await playwrightOn(a);
  const { page: pageB } = await playwrightOn(b);
  expect((await pageB.goto(repository)).status()).toBe(404);

  await pageA.goto(gitea.url('/user/login'));
  await pageA.fill('#user_name', gitea.user);
  await pageA.fill('#password', gitea.password);
  await pageA.getByRole('button', { name: 'Sign In', exact: true }).click();
  await pageA.waitForURL(gitea.url());
  expect((await pageB.goto(repository)).status()).toBe(200);
  expect([await urlsOf(a), await urlsOf(b)]).toEqual([[gitea.url()], [repository]]);

  await pageB.getByRole('button', { name: 'Code' }).click();
  const [download] = await Promise.all([
    pageB.waitForEvent('download'),
    // Playwright takes this link for covered by its own menu, and would never click it.
    pageB.getByRole('link', { name: 'Download TAR.GZ' }).press('Enter'),
  ]);
  expect(await download.failure()).toBeNull();
  const unpacked = await b.shell.exec('tar xzf downloads/notes-main.tar.gz && cat notes/README.md');
  expect(unpacked).toMatchObject({ exit_code: 0, output: expect.stringContaining('Field notes') });
  const search =
    'find / \\( -path /usr -o -path /proc -o -path /sys \\) -prune -o -name "notes*" -print 2>/dev/null';
  expect((await b.shell.exec(search)).output).toContain('/work/downloads/notes-main.tar.gz');
  expect((await a.shell.exec(search)).output).toBe('');

  const script = await computer.sessions.create({ name: 'script', browser: false });
  const listed = await script.shell.exec(
    `curl -s ${gitea.url('/api/v1/repos/search')} | jq -r '.data[].full_name'`,
  );
  expect(listed.output).toBe(`${gitea.user}/handbook\n`);

  await computer.stop();
  await computer.start();
  expect(await computer.sessions.list()).toEqual([]);
  const again = await computer.sessions.create({ name: 'b', url: repository });
  expect((await again.tabs.list())[0].title).toContain('Field notes');
  expect((await again.shell.exec('find /work -type f')).output).toBe('');
});
