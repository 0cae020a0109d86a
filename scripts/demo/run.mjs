// Two sessions share a sign-in, and nothing else.
import { readFile } from 'node:fs/promises';
import { connect } from '../../dist/sdk.js';

const SITE = 'http://localhost:8080/';
const conifer = connect();
const say = (who, what) => console.log(`  ${who.padEnd(12)} ${what}`);

const known = (await conifer.computers.list()).some(({ name }) => name === 'demo');
const demo = known
  ? conifer.computer('demo')
  : await conifer.computers.create({ name: 'demo', persistent: false });
await demo.start();
const open = await demo.sessions.list();
for (const name of ['site', 'first', 'second']) {
  if (open.some((session) => session.name === name)) await demo.session(name).destroy();
}
const again = open.length ? ' The sessions below start again, and keep their files.' : '';
console.log(`\nThe Computer "demo" is running.${again}\n`);

const site = await demo.sessions.create({ name: 'site', label: 'Serves the demo site', browser: false });
await site.files.write('site.mjs', await readFile(new URL('site.mjs', import.meta.url)));
const served = await site.shell.exec(
  `node site.mjs > site.log 2>&1 & curl -fsS --retry 20 --retry-connrefused --retry-delay 1 -o /dev/null ${SITE} 2> wait.log`,
);
if (served.exit_code !== 0)
  throw new Error(`The demo site did not start: ${await site.files.readText('site.log')}`);
say('demo/site', `serves ${SITE} from its shell`);

const first = await demo.sessions.create({ name: 'first', label: 'Signs in' });
const heading = async ({ page }) => (await page.run({ action: 'read' })).text.match(/Sign(ed)? in .*/)?.[0];
await first.page.run({ action: 'navigate', url: `${SITE}sign-out` });
say('demo/first', `opens it and sees "${await heading(first)}"`);
await first.page.run({ action: 'fill', selector: '[name=name]', text: 'Ada' });
await first.page.run({ action: 'fill', selector: '[name=password]', text: 'analytical' });
await first.page.run({ action: 'click', selector: 'button' });
say('demo/first', `signs in and sees "${await heading(first)}"`);

const second = await demo.sessions.create({ name: 'second', label: 'Is signed in already' });
await second.page.run({ action: 'navigate', url: SITE });
say('demo/second', `opens it in a window of its own and sees "${await heading(second)}"`);

await first.shell.exec('[ -e notes.txt ] || echo private > notes.txt');
for (const session of [first, second]) {
  const files = (await session.shell.exec('ls')).output.trim() || 'none';
  say(`demo/${session.name}`, `has ${(await session.tabs.list()).length} tab and these files: ${files}`);
}
