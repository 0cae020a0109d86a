// This made home/, work.tar.gz and answers.json. It ran as a test in a checkout of commit 9a782c1, and adds to
// that commit's smaller fixture. It is kept as the account of what the home holds.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { completed, folderOf, takeOver } from '../../skills/stage.ts';
import { startDaemon } from '../../support/daemon.ts';
import { call, startModel } from '../../support/model.ts';
import { configFor, SHOP, startShop } from './shop.ts';

const here = import.meta.dirname;

const ORDER = `format: 1
params:
  customer: { type: string, description: Who it is for, example: Ada }
  trees: { type: list }
  due: { type: date, format: DD/MM/YYYY }
  at: { type: time, default: '9:30 PM' }
  count: { type: number, default: 2 }
  size: { choices: [Small, Large] }
  rush: { type: boolean, default: false }
secrets:
  pin: { origins: ${SHOP} }
start: ${SHOP}/order
steps:
  - { action: click, target: { role: button, name: Accept cookies }, optional: true }
  - { action: fill, target: { label: Customer }, value: '{{customer | upper}}' }
  - { action: type, target: { label: Note }, value: '{{count}} at {{at | iso}}' }
  - { action: fill, target: { label: Due }, value: '{{due | iso}}' }
  - { action: fill, target: { label: PIN }, value: '{{pin}}' }
  - { action: check, target: { label: Rush }, checked: '{{rush}}' }
  - { action: check, each: trees, target: { role: checkbox, row: '{{trees}}' } }
  - { action: select, target: { role: combobox, name: Size }, value: '{{size}}' }
  - action: click
    target: { role: button, name: Send }
    expect: { url: /orders/*, text: Thank you, no_text: Error, gone: { label: Customer } }
  - { action: read, target: { role: heading }, as: order }
`;

const TOUR = `params:
  tree: {}
steps:
  - { action: open, url: '${SHOP}/desk' }
  - { action: hover, target: { role: button, name: Tools } }
  - { action: fill, target: { role: textbox, name: Search }, value: '{{tree | lower}}' }
  - { action: press, key: Enter, note: The field still has the focus. }
  - { action: click, target: { role: button, name: Open }, count: 2, modifiers: [Shift], expect: { change: true } }
  - { action: upload, target: { label: Plan }, files: plan.txt }
  - { action: click, target: { role: button, name: Rename } }
  - { action: dialog, accept: true, value: '{{tree}}' }
  - { action: drag, target: { css: '#card' }, to: { css: '#bin' } }
  - { action: open, url: '${SHOP}/help' }
  - { action: back }
  - { action: wait, expect: { visible: { role: button, name: Tools } }, timeout_ms: 30000 }
  - { action: open, url: '${SHOP}/trees', new_tab: true }
  - action: click
    target: { role: button, name: Pick, row: '{{tree}}' }
    next_page: { role: link, name: Next }
  - { action: tab, url: /desk }
  - { action: read, target: { css: '#bin' }, as: bin }
`;

test('record the home', { timeout: 280_000 }, async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  cpSync(join(here, 'computers'), join(home, 'computers'), { recursive: true });
  new Database(join(home, 'conifer.db')).exec(readFileSync(join(here, 'conifer.sql'), 'utf8')).close();
  const [shop, model] = [await startShop(), await startModel()];
  const daemon = await startDaemon({ home, config: configFor(shop) });
  const computer = daemon.conifer.computer('work');
  await computer.start();
  const session = await computer.sessions.create({ name: 'desk' });
  const { page, skills } = session;
  await page.navigate(`${SHOP}/storage?set`);
  await expect.poll(() => shop.done).toHaveLength(1);
  await session.files.write('plan.txt', 'a plan');

  // Written skills, with a version in each state.
  await computer.skills.import(folderOf('order', ORDER.replace('| upper', '| lower')));
  await computer.skills.activate('order', 1);
  await computer.skills.import(folderOf('order', ORDER));
  await computer.skills.activate('order', 2);
  await computer.skills.import(folderOf('order', ORDER, 'Deleted.'));
  await computer.skills.delete('order', 3);
  await computer.skills.import(folderOf('order', ORDER, 'Waits for review.'));
  const script = { path: 'scripts/hello.sh', content: '#!/bin/sh\necho hello\n', executable: true };
  const picture = { path: 'dot.bin', content: '/wD+', encoding: 'base64' };
  await computer.skills.import({ files: [...folderOf('tour', TOUR).files, script, picture] });
  await computer.skills.activate('tour', 1);
  await computer.skills.import(folderOf('prose-only'));
  await computer.skills.activate('prose-only', 1);

  // A skill recorded from page tools, and one taught in a hand-off.
  await page.navigate(`${SHOP}/trees`);
  await skills.startRecording();
  await page.click({ selector: 'li:nth-child(2) button' });
  await skills.finishRecording({ name: 'recorded', params: { tree: 'Birch' } });
  await computer.skills.activate('recorded', 1);
  await page.navigate(`${SHOP}/order`);
  const person = await takeOver(session);
  await person.click('[name=customer]');
  person.type('Ada');
  await person.click('[name=rush]');
  await person.click('button');
  await person.until(`document.querySelector('h1')`);
  await session.control.release();
  const taught = await skills.teach({ goal: 'Rush an order', name: 'taught', params: { customer: 'Ada' } });
  await computer.skills.activate(taught.name, taught.version);
  await session.control.take();
  await session.control.release();

  // What the test expects of each skill is what this commit does.
  const runs = [];
  const order = { customer: 'Grace', trees: ['Ash', 'Cedar'], due: '24/12/2030', size: 'Large', rush: true };
  for (const [name, params, options] of [
    ['order', order, { secrets: { pin: '90210-pin' } }],
    ['recorded', { tree: 'Ash' }, {}],
    [taught.name, { customer: 'Edsger' }, {}],
    ['tour', { tree: 'Douglas' }, {}],
  ]) {
    shop.done.length = 0;
    const run = await skills.run(name, params, options);
    completed(run);
    runs.push({ name, params, options, outputs: run.outputs, done: [...shop.done] });
  }

  await daemon.stop();
  await daemon.start({ agent: model.config() });
  await computer.start();
  await computer.sessions.create({ name: 'desk' });
  const { agent, handoffs: stored } = computer.session('desk');

  // A finished turn with a picture and an artifact, a canceled question, and one that is still open.
  const turn = async (goal, lines, options = {}) => {
    model.script(goal, lines);
    return agent.wait((await agent.run({ goal }, options)).turn_id);
  };
  await turn(
    'Publish the plan.',
    [
      call('navigate', { url: `${SHOP}/help` }),
      call('screenshot'),
      call('shell', { command: 'cat plan.txt' }),
      call('publish_artifact', { path: 'plan.txt' }),
      'It is published.',
    ],
    { idempotencyKey: 'publish-once' },
  );
  await turn('Choose a size.', [call('ask_user', { question: 'Which size?' })]);
  await turn('Choose a tree.', [call('ask_user', { question: 'Which tree?', options: ['Ash', 'Cedar'] })]);

  const { handoffs } = await stored.list();
  const answers = {
    runs,
    versions: await computer.skills.versions(),
    artifacts: await computer.artifacts.list(),
    handoffs: await Promise.all(handoffs.map(({ handoff_id }) => stored.get(handoff_id))),
    task: await agent.task(),
    turns: await agent.turns(),
    events: (await agent.eventPage({ limit: 500, frames: true })).events,
  };
  await daemon.conifer.computers.create({ name: 'spare', persistent: false }).then((spare) => spare.stop());
  await daemon.conifer.keys.revoke((await daemon.conifer.keys.list()).at(-1).id);
  await daemon.stop();

  // Of the profile, only what sites stored is kept. The rest is large, and Chromium makes it again.
  const kept = /^Default(\/(Cookies|(Local Storage|IndexedDB|WebStorage)(\/.*)?))?$/;
  for (const id of readdirSync(join(home, 'computers'))) {
    const dir = join(home, 'computers', id);
    for (const path of readdirSync(dir, { recursive: true })) {
      const inProfile = /^profile\/(.*)/.exec(path)?.[1];
      if (inProfile && (!kept.test(inProfile) || /\/(LOG(\.old)?|LOCK)$/.test(inProfile)))
        rmSync(join(dir, path), { recursive: true, force: true });
    }
  }
  rmSync(join(home, 'conifer.yaml'));
  cpSync(home, join(here, 'home'), { recursive: true });
  writeFileSync(join(here, 'answers.json'), `${JSON.stringify(answers, null, 1)}\n`);

  new Database(join(home, 'conifer.db')).exec("UPDATE computers SET wanted = 'stopped'").close();
  await daemon.start();
  writeFileSync(join(here, 'work.tar.gz'), await buffer(await computer.export()));
  await daemon.close();
  shop.close();
  await model.close();
});
