import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAccountSite } from '../support/account-site.ts';
import { startDaemon } from '../support/daemon.ts';

const PASSPHRASE = 'Żółć and a space';
// As an .env saved on Windows gives it.
const env = { CONIFER_PASSPHRASE: `${PASSPHRASE}\r` };
let site;
let from;
let to;
let file;
beforeAll(async () => {
  site = await startAccountSite();
  const config = { network: { host_ports: [site.port] } };
  [from, to] = await Promise.all([startDaemon({ config }), startDaemon({ config })]);
  file = join(from.home, 'work.conifer');
});
afterAll(async () => {
  await Promise.all([from.close(), to.close()]);
  site.close();
});

const leftovers = () =>
  readdirSync(join(to.home, 'computers'), { recursive: true }).filter((path) => path !== 'transfers');

test('a Computer with sessions is not exported, and loses nothing', async () => {
  const computer = await from.conifer.computers.create({ name: 'work' });
  await site.signIn(computer, 'ada');
  const session = await computer.sessions.create({ browser: false });
  const skill_md = '---\nname: greet\ndescription: Says hello.\n---\nSay hello.\n';
  await session.skills.register({ name: 'greet', skill_md, reason: 'test' });
  await computer.skills.activate('greet', 1);
  const refused = await from.cli(['computer', 'export', 'work', file], { env });
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('has sessions')]);
  expect((await session.shell.exec('echo alive')).output).toBe('alive\n');
  await session.destroy();
});

test('an export is encrypted and private, and its Computer runs on', async () => {
  expect(await from.cli(['computer', 'export', 'work', file], { env })).toMatchObject({ code: 0 });
  expect(readFileSync(file, 'latin1')).toMatch(/^age-encryption\.org\/v1\n-> scrypt /);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await from.cli(['computer', 'export', 'work', file], { env })).stderr).toContain('exists');
  expect(await site.whoIs(from.conifer.computer('work'))).toBe('ada');
});

test('a wrong passphrase or a damaged file imports nothing, and says which', async () => {
  const wrong = await to.cli(['computer', 'import', file], { env: { CONIFER_PASSPHRASE: 'wrong' } });
  expect([wrong.code, wrong.stderr]).toEqual([1, expect.stringContaining('the passphrase is wrong')]);
  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -100));
  const cut = await to.cli(['computer', 'import', `${file}.cut`], { env });
  expect([cut.code, cut.stderr]).toEqual([1, expect.stringContaining('damaged')]);
  const junk = await to.request('POST', '/computer-imports', { body: 'x'.repeat(5000) });
  expect(junk.json.type).toBe('/errors/invalid-export');
  expect(await to.conifer.computers.list()).toEqual([]);
  await expect.poll(leftovers).toEqual([]);
});

test('an archive brings only files of the identity and skills, and no links', async () => {
  const cwd = join(from.home, 'made');
  for (const dir of ['profile', 'run']) mkdirSync(join(cwd, dir), { recursive: true });
  writeFileSync(join(cwd, 'conifer.json'), '{"format": 1, "name": "made"}');
  for (const path of ['profile/kept', 'run/stray']) writeFileSync(join(cwd, path), 'x');
  symlinkSync(from.home, join(cwd, 'profile/link'));
  const { id } = await to.conifer.computers.import(
    await create({ cwd, gzip: true }, ['conifer.json', 'profile', 'run']).concat(),
  );
  expect(leftovers().filter((path) => /kept|stray|link/.test(path))).toEqual([`${id}/profile/kept`]);
});

test('another daemon takes the sign-in and skills, with the passphrase from a file as Notepad saves it', async () => {
  writeFileSync(`${file}.txt`, `\uFEFF${PASSPHRASE}\r\n`);
  const imported = await to.cli(['computer', 'import', file, 'moved', '--passphrase-file', `${file}.txt`]);
  expect(imported).toMatchObject({ code: 0 });
  const computer = to.conifer.computer('moved');
  await computer.start();
  expect(await site.whoIs(computer)).toBe('ada');
  const session = await computer.sessions.create({ browser: false });
  expect((await session.shell.exec('cat /skills/greet/SKILL.md')).output).toContain('Say hello.');
});
