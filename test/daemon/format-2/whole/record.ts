// Made this folder's files with the release 40144c9: npx tsx test/daemon/format-2/whole/record.ts PATH/TO/ITS/dist/cli.cjs
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { create } from 'tar';
import WebSocket, { createWebSocketStream } from 'ws';
import { orderSteps } from '../../../runs/shop.ts';
import { startDaemon } from '../../../support/daemon.ts';
import { call, startModel } from '../../../support/model.ts';
import { speakRfb } from '../../../support/rfb.ts';
import { configFor, SHOP } from '../../format-1/shop.ts';
import { askAll, openPasskeyPage, startSetting } from './setting.ts';

const here = (name) => join(import.meta.dirname, name);
async function until(ask) {
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    await delay(100);
  }
}

const [shop, model] = [await startSetting(), await startModel()];
const daemon = await startDaemon({ bin: process.argv[2], config: configFor(shop.site) });
const { conifer } = daemon;
const computer = await conifer.computers.create({ name: 'work' });
await (await conifer.computers.create({ name: 'spare', persistent: false })).stop();
const [kept, revoked] = [
  await conifer.keys.create({ name: 'backend' }),
  await conifer.keys.create({ name: 'old' }),
];
await conifer.keys.revoke(revoked.id);

await computer.settings.change({ time_zone: 'Europe/Berlin', languages: ['de-DE', 'en'] });
await computer.vault.set('shop', { type: 'password', username: 'ada', value: 'hunter22', origins: [SHOP] });
await computer.vault.set('code', {
  type: 'totp',
  value: 'JBSWY3DPEHPK3PXP',
  origins: ['https://other.example'],
});
await computer.vault.signIn('shop');

const first = await computer.sessions.create({ name: 'first' });
await first.page.navigate(`${SHOP}/storage?set`);
await until(() => shop.stored.length);
await openPasskeyPage(first);
await first.page.click({ name: 'Add' });
await computer.passkeys.approve((await until(async () => (await computer.passkeys.ceremonies())[0])).id);

await first.page.navigate(SHOP);
await first.skills.startRecording();
await first.page.fill({ label: 'Tree' }, 'Ash');
await first.page.click({ name: 'Order' });
await first.skills.finishRecording({ name: 'recorded', params: { tree: 'Ash' } });
await computer.skills.activate('recorded', 1);
await first.page.navigate(`${SHOP}/stock?tree=Larch`);
await first.skills.startRecording();
await first.page.click({ name: 'Invoice' });
await first.skills.finishRecording({ name: 'invoice', params: { tree: 'Larch' } });
await computer.skills.activate('invoice', 1);
await computer.skills.edit('recorded', 1, { steps_yaml: orderSteps({ url: () => `${SHOP}/` }) });
await first.destroy({ clean: true });
writeFileSync(here('work.tar.gz'), await buffer(await computer.export()));

await computer.runs.wait((await computer.runs.start({ skill: 'invoice', params: { tree: 'Lime' } })).id);
await computer.batches.wait(
  (await computer.batches.start({ skill: 'recorded', content: 'tree\nElm\nWeed' })).id,
);
await computer.schedules.set('leap', {
  cron: '0 2 29 2 *',
  run: { skill: 'recorded', params: { tree: 'Yew' } },
});

await daemon.stop();
await daemon.start({ agent: model.config() });
const { token: operator } = await computer.start();
const notes = await computer.sessions.create({ name: 'notes', browser: false });
await notes.files.write('draft.txt', 'draft\n');
const desk = await computer.sessions.create({ name: 'desk', durable: true, url: SHOP });
await desk.shell.exec('mkdir deep && cd deep && export TREE="Scots pine" && echo plan > plan.txt');

await desk.control.take();
const { url, token } = await desk.control.desktopToken();
const socket = new WebSocket(`${url}?token=${token}`);
const stream = createWebSocketStream(socket).on('error', () => {});
await once(socket, 'open');
const person = await speakRfb(stream);
// Chromium drops a person's input until it has shown the page.
await delay(2000);
person.click(40, 18);
person.type('Fir');
person.press('Enter');
await until(() => shop.orders.some(({ tree }) => tree === 'Fir'));
await delay(1000);
socket.terminate();
await desk.control.release();

for (const [goal, lines] of [
  ['Publish the plan.', [call('publish_artifact', { path: 'deep/plan.txt' }), 'It is published.']],
  ['Choose a tree.', [call('ask_user', { question: 'Which tree?' })]],
]) {
  model.script(goal, lines);
  await desk.agent.wait((await desk.agent.run({ goal })).turn_id);
}
// Nothing after this pauses a batch, so it is never called.
await computer.webhooks.add({ url: 'https://hooks.example/conifer', events: ['batch.paused'] });

// What counts is what it answers from the disk.
await daemon.stop();
await daemon.start({ agent: model.config() });
await until(() => desk.tabs.list().catch(() => undefined));
const tokens = { kept: kept.token, revoked: revoked.token, operator, session: desk.info.token };
writeFileSync(here('answers.json'), JSON.stringify({ tokens, held: await askAll(conifer) }));
await daemon.stop();

// Of the profile, only what sites stored is kept. The rest is large, and Chromium makes it again.
const isKept = (path) =>
  !path.includes('/profile/') ||
  /\/profile\/Default(\/(Cookies|(Local Storage|IndexedDB|WebStorage)(\/.*)?))?$/.test(path);
await create({ file: here('home.tar.gz'), cwd: daemon.home, gzip: true, portable: true, filter: isKept }, [
  '.',
]);
cpSync(daemon.vaultKeyFile, here('vault.key'));
await daemon.close();
shop.site.close();
await model.close();
