import assert from 'node:assert/strict';
import { type Bench, quiet, timed } from './bench.ts';
import type { Step } from './job-applications.ts';
import { withNoTool } from './job-floor.ts';
import { plainBrowsers } from './plain-browser.ts';
import { onStage } from './stage.ts';

const list = Array.from(
  { length: 100 },
  (_, n) => `<tr><td>Order ${n}<td><a href="/ship?order=${n}">Ship</a>`,
);
const FORM = `<title>Ship</title><form method="post" action="/shipped">
  <p><label>Recipient <input name="to"></label><p><label>Street <input name="street"></label>
  <p><label for="speed">Speed</label><select id="speed" name="speed"><option>Slow<option>Fast</select>
  <p><label><input type="checkbox" name="insured"> Insured</label><p><button>Send</button></form>`;

const STEPS: Step[] = [
  ['link', '', '[href$="=62"]'],
  ['textbox', '', '[name=to]', 'Bo'],
  ['textbox', '', '[name=street]', 'Elm Row'],
  ['combobox', '', '#speed', 'Fast'],
  ['checkbox', '', '[name=insured]'],
  ['button', '', 'button'],
];

export default (bench: Bench) =>
  onStage(async ({ computer, site }) => {
    Object.assign(site.pages, {
      '/orders': `<table>${list.join('')}</table>`,
      '/ship': FORM,
      '/shipped': '<h1>Shipped</h1>',
    });
    const session = await computer.sessions.create();
    const { page: tools, skills } = session;
    await skills.startRecording();
    await tools.navigate(site.url('/orders'));
    await tools.click({ selector: '[href$="=7"]' });
    await tools.fill({ name: 'Recipient' }, 'Ada');
    await tools.fill({ name: 'Street' }, 'Elm Row');
    await tools.run({ action: 'select', name: 'Speed', values: ['Fast'] });
    await tools.run({ action: 'check', name: 'Insured' });
    await tools.click({ name: 'Send' });
    const draft = await skills.finishRecording({ name: 'ship', params: { order: 'Order 7', to: 'Ada' } });
    await computer.skills.activate(draft.name, draft.version);

    const plain = await plainBrowsers();
    const context = await plain.launch('replay');
    const page = context.pages()[0] ?? (await context.newPage());
    const bare = await withNoTool(plain);
    const script = async () => {
      await page.goto(site.hostUrl('/orders'));
      const row = page.locator('tr', { has: page.getByText('Order 62', { exact: true }) });
      await row.getByRole('link', { name: 'Ship' }).click();
      await page.getByLabel('Recipient').fill('Bo');
      await page.getByLabel('Street').fill('Elm Row');
      await page.getByLabel('Speed').selectOption('Fast');
      await page.getByLabel('Insured').check();
      await page.getByRole('button', { name: 'Send' }).click();
      await page.waitForURL('**/shipped');
    };
    const checked = (work: () => Promise<unknown>) => async () => {
      site.requests.length = 0;
      const ms = await timed(work);
      const sent = site.requests.find(({ path }) => path === '/shipped');
      assert.equal(
        `${sent?.body} ${sent?.headers.referer.split('?')[1]}`,
        'to=Bo&street=Elm+Row&speed=Fast&insured=on order=62',
      );
      return ms;
    };
    try {
      await quiet();
      const { conifer, other, floor } = await bench.interleave(30, {
        conifer: checked(() => skills.run('ship', { order: 'Order 62', to: 'Bo' })),
        other: checked(script),
        floor: checked(() =>
          bare.perform(site.hostUrl('/orders'), { steps: STEPS, confirmation: 'Shipped' }),
        ),
      });
      const work = 'Skill replay, 7 steps over 3 pages';
      bench.add({ work, baseline: 'the same steps as a Playwright script', target: 0.7 }, conifer, other);
      bench.add({ work: 'Its floor', baseline: 'with no tool' }, conifer, floor);
    } finally {
      await Promise.all([context.close(), bare.close()]);
      plain.close();
    }
  });
