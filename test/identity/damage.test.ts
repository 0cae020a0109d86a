import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderOf } from '../skills/stage.ts';
import { startAccountSite } from '../support/account-site.ts';
import { startDaemon } from '../support/daemon.ts';
import { DAMAGES } from '../support/damage.ts';

const STEPS = 'steps:\n  - { action: press, key: a }\n  - { action: press, key: b }\n';

let site, daemon, computer, dir, older;
beforeAll(async () => {
  site = await startAccountSite();
  daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
  await daemon.stop();
  older = readFileSync(join(daemon.home, 'conifer.db'));
  await daemon.start();
  computer = await daemon.conifer.computers.create({ name: 'work' });
  dir = join(daemon.home, 'computers', computer.info.id);
  await site.signIn(computer, 'ada');
  await computer.skills.import(folderOf('greet', STEPS));
  await computer.skills.activate('greet', 1);
  await computer.vault.set('pin', { type: 'password', value: 'word', origins: [site.url()] });
  const session = await computer.sessions.create({ name: 'desk' });
  await session.files.write('draft.txt', 'draft');
  await session.artifacts.upload('report.txt', Buffer.from('report'));
  await session.agent.task();
  await session.control.take().then(() => session.control.release());
  await session.handoffs.list();
});
afterAll(() => daemon.close().finally(site.close));

const doctor = async (...flags) => {
  const { stdout } = await daemon.cli(['--json', 'doctor', ...flags], {
    env: { XDG_CONFIG_HOME: `${daemon.home}-config` },
  });
  return JSON.parse(stdout).findings.filter(({ check, status }) => check === 'home' && status !== 'ok');
};

async function expectWhole() {
  await daemon.start();
  await computer.start();
  expect(await site.whoIs(computer)).toBe('ada');
  const session = await computer.sessions.create({ name: 'desk' });
  expect(await session.skills.run('greet')).toMatchObject({ status: 'completed', steps_total: 2 });
  expect((await session.shell.exec('cat draft.txt')).output).toBe('draft');
  expect(await session.agent.turns()).toEqual([]);
  expect((await session.handoffs.list()).handoffs).toHaveLength(1);
  expect(await computer.vault.list()).toHaveLength(1);
  const artifacts = await computer.artifacts.list();
  expect(
    await Promise.all(artifacts.map(async ({ id }) => text(await computer.artifacts.stream(id)))),
  ).toEqual(['report']);
}

test('one damaged file of each kind is named, and costs nothing else', async () => {
  await daemon.stop();
  expect(await doctor()).toEqual([]);
  const cases = {
    'identity/cookies.jsonl': 'zero-filled',
    'skills/index.json': 'cut short',
    'skills/versions/greet/1/steps.yaml': 'cut short',
    'vault/entries.json': 'garbage',
    'sessions/desk/state/agent.db': 'garbage',
    'sessions/desk/state/handoffs/index.json': 'empty',
  };
  for (const [path, kind] of Object.entries(cases)) DAMAGES[kind](join(dir, path), { seed: 1 });
  const named = JSON.stringify(await doctor());
  for (const path of Object.keys(cases)) expect(named).toContain(path);
  await expectWhole();
  const { damage } = await daemon.conifer.status();
  expect(damage.map(({ file }) => file.split('/').slice(2).join('/')).sort()).toEqual(
    Object.keys(cases).sort(),
  );
  for (const { kept_as } of damage.filter(({ problem }) => problem !== 'is empty'))
    expect(existsSync(join(daemon.home, kept_as))).toBe(true);
  expect(await doctor('--dismiss')).toEqual([]);
});

test.each([
  ['empty', (file) => DAMAGES.empty(file)],
  ['given a line that is no cookie', (file) => appendFileSync(file, '{"cookie":{"name":"x"}}\n')],
])("the profile's cookies serve when the journal is %s", async (_how, damage) => {
  await daemon.stop();
  damage(join(dir, 'identity/cookies.jsonl'));
  await expectWhole();
  expect(JSON.stringify(await doctor())).toContain('cookies.jsonl');
  await doctor('--dismiss');
});

test('doctor rebuilds a skill index that has no whole copy', async () => {
  await daemon.stop();
  for (const name of ['index.json', 'index.json.mirror'])
    DAMAGES['cut short'](join(dir, 'skills', name), { seed: 2 });
  expect(await doctor()).toMatchObject([{ remedy: expect.stringContaining('conifer doctor --repair') }]);
  await doctor('--repair');
  expect(await doctor('--dismiss')).toEqual([]);
  await expectWhole();
});

test.each(['empty', 'garbage', 'missing', 'an older backup'])(
  'nothing is deleted when conifer.db is %s',
  async (kind) => {
    await daemon.stop();
    DAMAGES[kind](join(daemon.home, 'conifer.db'), { seed: 3, older });
    await expectWhole();
    expect((await daemon.conifer.status()).damage.map(({ file }) => file)).toContain('conifer.db');
    await doctor('--dismiss');
  },
);

test('a draft whose steps were cut short is refused, and hides no other', async () => {
  for (const name of ['cut', 'whole']) await computer.skills.import(folderOf(name, STEPS));
  writeFileSync(join(dir, 'skills/versions/cut/1/steps.yaml'), STEPS.split('\n').slice(0, 2).join('\n'));
  await expect(computer.skills.activate('cut', 1)).rejects.toMatchObject({ slug: 'file-damaged' });
  expect((await computer.skills.drafts()).map(({ name }) => name)).toEqual(['whole']);
});

test('a front matter with 15,000 keys is read, and a repeated key is still named', async () => {
  const keys = Array.from({ length: 15_000 }, (_, index) => `  k${index}: v\n`).join('');
  const folder = (more) => ({
    files: [
      { path: 'SKILL.md', content: `---\nname: wide\ndescription: Wide.\nmetadata:\n${keys}${more}---\n` },
    ],
  });
  expect(await computer.skills.import(folder(''))).toMatchObject({ name: 'wide' });
  await expect(computer.skills.import(folder('  k7: again\n'))).rejects.toThrow(
    'SKILL.md:15005: Map keys must be unique',
  );
});

test('an export leaves a paused Computer paused, and a session asked for meanwhile can be asked for again', async () => {
  const other = await daemon.conifer.computers.create({ name: 'other' });
  let done = false;
  const exporting = other
    .export()
    .then(text)
    .finally(() => (done = true));
  await expect.poll(async () => (await other.get()).state, { interval: 1 }).not.toBe('running');
  const refusals = [];
  while (!done)
    await other.sessions.create({ browser: false }).then(
      (made) => made.destroy(),
      (error) => refusals.push(error.retryable),
    );
  await exporting;
  expect(new Set(refusals)).toEqual(new Set([true]));
  await other.pause();
  await text(await other.export());
  expect((await other.get()).state).toBe('paused');
});
