// format-2/whole/ is a home in which the second release stored something of every kind, with an export and what that
// release answered about them. Never edit it: every later release must open it.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, createReadStream, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { extract } from 'tar';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';
import { completed } from '../skills/stage.ts';
import { startDaemon } from '../support/daemon.ts';
import { startModel } from '../support/model.ts';
import { configFor, SHOP } from './format-1/shop.ts';
import { askAll, askSkills, openPasskeyPage, startSetting } from './format-2/whole/setting.ts';
import { asIfInPlace } from './in-place.ts';

const fixture = (name) => join(import.meta.dirname, 'format-2/whole', name);
const { tokens, held } = JSON.parse(readFileSync(fixture('answers.json'), 'utf8'));
let shop, model, daemon, computer, desk;

beforeAll(async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  await extract({ file: fixture('home.tar.gz'), cwd: home, preserveOwner: false });
  asIfInPlace(home);
  const key = `${home}-config/conifer/vault.key`;
  cpSync(fixture('vault.key'), key);
  chmodSync(key, 0o600);
  // A daemon that is root runs its sandboxes as this user.
  if (process.getuid() === 0)
    execFileSync(
      'bash',
      ['-c', 'shopt -s nullglob; chown -R 65520:65520 computers/*/{profile,sessions/*/work}'],
      { cwd: home },
    );
  [shop, model] = [await startSetting(), await startModel()];
  const config = { ...configFor(shop.site), agent: model.config(), runs: { retention_days: 0 } };
  daemon = await startDaemon({ home, config });
  computer = connect({ url: daemon.url, token: tokens.operator }).computer('work');
  desk = computer.session('desk');
});
afterAll(async () => {
  await daemon?.close();
  shop.site.close();
  await model.close();
});

async function expectSignedIn({ page }) {
  shop.stored.length = 0;
  await page.navigate(`${SHOP}/storage`);
  await expect.poll(() => shop.stored.join()).toMatch(/^local-1 indexed-1 (?=.*token=first)(?=.*theme=dark)/);
}

test('it answers all that it answered then, its tokens hold, and nothing counts as damaged', async () => {
  await expect.poll(() => computer.sessions.list()).toMatchObject([{ name: 'desk' }]);
  expect(await askAll(connect({ url: daemon.url, token: tokens.kept }))).toMatchObject(held);
  expect((await daemon.request('GET', '/computers', { token: tokens.revoked })).status).toBe(401);
  expect((await daemon.conifer.status()).damage).toEqual([]);
});

test("its durable session is back, and an ended one's files are there", async () => {
  const { shell, tabs } = connect({ url: daemon.url, token: tokens.session })
    .computer('work')
    .session('desk');
  expect((await shell.exec('echo $PWD $TREE; cat plan.txt')).output).toBe('/work/deep Scots pine\nplan\n');
  expect(await tabs.list()).toMatchObject([{ url: `${SHOP}/orders` }]);
  const notes = await computer.sessions.create({ name: 'notes', browser: false });
  expect(await notes.files.readText('draft.txt')).toBe('draft\n');
});

test('it is signed in, and its passkey signs', async () => {
  await expectSignedIn(desk);
  await desk.shell.exec('cd /work');
  await openPasskeyPage(desk);
  await desk.page.click({ name: 'Use' });
  await expect.poll(() => desk.tabs.list()).toMatchObject([{ title: held.passkeys[0].id }]);
});

test('its agent remembers, its skills run, and its hand-off can be taught', async () => {
  model.script('Choose a tree.', ['unused', 'Cedar it is.']);
  const { turn_id } = held.turns.find(({ state }) => state === 'needs_input');
  expect((await desk.agent.wait((await desk.agent.answer(turn_id, 'Cedar')).turn_id)).state).toBe(
    'completed',
  );
  expect(JSON.stringify(model.requests.at(-1))).toContain('It is published.');

  completed(await desk.skills.run('recorded', { tree: 'Oak' }));
  const taught = await desk.skills.teach({
    goal: 'Order',
    name: 'taught',
    description: 'Orders.',
    params: { tree: 'Fir' },
  });
  completed(await desk.skills.run('taught', { tree: 'Box' }, { trial: true, version: taught.version }));
  expect(shop.orders.map(({ tree }) => tree)).toEqual(['Oak', 'Box']);
});

test("its batch's rows count as done, and its vault renews the sign-in for its schedule", async () => {
  const { batches, runs, schedules } = daemon.conifer.computer('work');
  expect(
    (await batches.wait((await batches.start({ skill: 'recorded', content: 'tree\nElm' })).id)).counts,
  ).toEqual({ skipped: 1 });
  shop.token = 'second';
  expect((await runs.wait((await schedules.runNow('leap')).last.run_id)).state).toBe('completed');
  expect([shop.signIns, shop.orders.at(-1).tree]).toEqual([1, 'Yew']);
});

test('its export can be imported', async () => {
  await daemon.conifer.computers.import(createReadStream(fixture('work.tar.gz')), { name: 'copy' });
  const copy = daemon.conifer.computer('copy');
  await copy.start();
  expect(await askSkills(copy)).toMatchObject({ versions: held.versions, folders: held.folders });
  await expectSignedIn(await copy.sessions.create());
  expect((await daemon.conifer.status()).damage).toEqual([]);
});
