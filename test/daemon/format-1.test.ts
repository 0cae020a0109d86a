// format-1/ is a home and an export as the first release wrote them, and what that release answered about them.
// Never edit it: every later release must open it. format-1/record.ts made it.

import { execFileSync } from 'node:child_process';
import { cpSync, createReadStream, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';

import { startDaemon } from '../support/daemon.ts';
import { startModel } from '../support/model.ts';
import { configFor, SHOP, startShop } from './format-1/shop.ts';

const fixture = join(import.meta.dirname, 'format-1');
const answers = JSON.parse(readFileSync(join(fixture, 'answers.json'), 'utf8'));
let shop, model, daemon, computer;

beforeAll(async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  cpSync(join(fixture, 'home'), home, { recursive: true });
  // Chromium's record of that release's extension, with its worker's script.
  const profile = join(home, 'computers', readdirSync(join(home, 'computers'))[0], 'profile');
  execFileSync('tar', ['-xzf', join(fixture, 'extension-state.tar.gz'), '-C', profile]);
  // Git keeps no owners. A daemon that is root runs its sandboxes as this user.
  if (process.getuid() === 0)
    execFileSync(
      'bash',
      ['-c', 'shopt -s nullglob; chown -R 65520:65520 computers/*/profile computers/*/sessions/*/work'],
      { cwd: home },
    );
  [shop, model] = [await startShop(), await startModel()];
  daemon = await startDaemon({ home, config: { ...configFor(shop), agent: model.config() } });
  computer = connect({ url: daemon.url, token: 'ct_of-format-1' }).computer('work');
});
afterAll(async () => {
  await daemon.close();
  await Promise.all([shop.close(), model.close()]);
});

async function expectSignedIn(session) {
  shop.done.length = 0;
  await session.page.navigate(`${SHOP}/storage`);
  await expect.poll(() => shop.done).toEqual(['local-1 indexed-1 theme=dark']);
}

test('its records, tokens and artifacts are all there, and nothing counts as damaged', async () => {
  await expect.poll(() => computer.get()).toMatchObject({ state: 'running', idle_timeout_seconds: 3600 });
  expect((await daemon.conifer.computers.list()).map(({ name }) => name)).toEqual(['work', 'spare']);
  const claim = await daemon.request('GET', `/v1/computers/${(await computer.get()).id}`, {
    token: 'pk_of-format-1',
  });
  expect(claim.json).toMatchObject({ binding_revision: 1, sandbox_id: 'sb-one' });
  expect(await computer.artifacts.list()).toMatchObject(answers.artifacts);
  expect(await text(await computer.artifacts.stream(answers.artifacts[0].id))).toBe('report\n');
  expect(await computer.skills.versions()).toMatchObject(answers.versions);
  expect((await daemon.conifer.status()).damage).toEqual([]);
});

test("its cookies, site storage and sessions' files are there", async () => {
  const session = await computer.sessions.create({ name: 'notes' });
  await expectSignedIn(session);
  const { output } = await session.shell.exec(
    'cat draft.txt; tail -1 /skills/greet/SKILL.md; /skills/tour/scripts/hello.sh',
  );
  expect(output).toBe('draft\nPress Hello.\nhello\n');
  await session.page.navigate(`${SHOP}/hello`);
  await session.skills.run('greet');
  await expect.poll(() => session.tabs.list()).toMatchObject([{ title: 'Greeted' }]);
});

test('its agent remembers, its hand-offs can be read, and its skills do what they did', async () => {
  const { agent, handoffs, skills, control } = await computer.sessions.create({ name: 'desk' });
  expect(await agent.task()).toMatchObject(answers.task);
  expect(await agent.turns()).toMatchObject(answers.turns);
  expect((await agent.eventPage({ limit: 500, frames: true })).events).toMatchObject(answers.events);
  // A new hand-off must not take the number of an old one.
  for (let round = 0; round < 2; round++) await control.take().then(() => control.release());
  for (const handoff of answers.handoffs)
    expect(await handoffs.get(handoff.handoff_id)).toMatchObject(handoff);
  expect((await handoffs.list()).handoffs).toHaveLength(answers.handoffs.length + 2);

  for (const { name, params, options, outputs, done } of answers.runs) {
    shop.done.length = 0;
    expect(await skills.run(name, params, options)).toMatchObject({ status: 'completed', outputs });
    expect(shop.done).toEqual(done);
  }

  model.script('Choose a tree.', ['unused', 'Cedar it is.']);
  const answered = await agent.answer(answers.task.turn.turn_id, 'Cedar');
  expect((await agent.wait(answered.turn_id)).state).toBe('completed');
  expect(JSON.stringify(model.requests.at(-1))).toContain('It is published.');
});

test('its export can be imported', async () => {
  const { name } = await daemon.conifer.computers.import(createReadStream(join(fixture, 'work.tar.gz')), {
    name: 'copy',
  });
  const copy = daemon.conifer.computer(name);
  await copy.start();
  expect(await copy.skills.versions()).toMatchObject(answers.versions);
  await expectSignedIn(await copy.sessions.create());
  expect((await daemon.conifer.status()).damage).toEqual([]);
});
