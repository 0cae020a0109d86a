import { expect, test } from 'vitest';
import { folderOf } from '../skills/stage.ts';
import { openConsole, press, sees } from './person.ts';
import { startSetting } from './setting.ts';

const { site, daemon, browser, computer } = await startSetting({
  '/': `<table><tr><th>Tree<th>Price<tr><td>Ash<td>1.10<tr><td>Elm<td>2.20<tr><td>Oak<td>9</table>
    <form method="post" action="/order" enctype="multipart/form-data"><label>Note <input name="note" value="none"></label>
    <label>Due <input name="due" type="date"></label><label>Rush <input name="rush" type="checkbox"></label>
    <label>Plan <input name="plan" type="file"></label><button>Send</button></form>`,
  '/order': '<h1>Ordered</h1>',
});

async function review(name, steps) {
  await computer.skills.import(folderOf(name, `format: 2\nstart: ${site.url()}\n${steps}`));
  const page = await openConsole(browser, daemon, `work/skills/${name}`);
  const dialog = page.getByRole('dialog');
  let version = 1;
  async function edit(step, button, fields = undefined) {
    await press(page.locator(`[data-step="${step}"]`), button);
    for (const [label, value] of Object.entries(fields ?? {})) {
      const field = dialog.getByLabel(label, { exact: true }).first();
      await ((await field.evaluate(({ localName }) => localName)) === 'select'
        ? field.selectOption({ label: value })
        : field.fill(value));
    }
    if (fields) await press(dialog, 'Save as a draft');
    await sees(page.locator('article'), `Draft v${++version}`);
  }
  return { page, dialog, edit };
}

test('a reviewer narrows rows, adds a total, and makes and removes a loop and a condition, with no YAML', async () => {
  const { page, dialog, edit } = await review(
    'prices',
    'steps: [{ action: extract, as: rows }, { action: read, target: { label: Note }, as: note }]',
  );
  await edit(1, 'Change this step', {
    'Only where': 'Price',
    Test: 'is below',
    Value: '{{limit}}',
    'Another column': 'Price',
    Holds: 'A number, like 1,234.50',
  });
  await edit(1, 'Add a step after it', { 'Work out': 'The total of Price in rows', 'Call it': 'total' });
  await edit(3, 'Repeat it, or do it only sometimes', { 'Do them': 'For each item of a list' });
  await edit('3.1', 'Change this step', { 'Only if': 'item.Price', Test: 'is above', 'Compared with': '2' });
  await sees(page, 'is above "2"');

  await press(page, 'Dry run with other values');
  await dialog.getByLabel('limit').fill('5');
  await press(dialog, 'Run');
  await sees(page, 'prices is done');
  expect(await dialog.locator('dd').allTextContents()).toEqual([
    'TreePriceAsh1.1Elm2.22 rows',
    '3.3',
    'none',
  ]);
  await press(dialog, 'Close');

  await page.getByRole('tab', { name: 'Steps' }).waitFor();
  await edit('3.1', 'Change this step', { 'Only if': 'Always' });
  await edit(3, 'Do its steps just once');
  expect((await computer.skills.get('prices')).steps.map(({ action }) => action)).toEqual([
    'extract',
    'set',
    'read',
  ]);
});

test('the Run dialog takes a date, a tick, a list and a file', async () => {
  const { page, dialog } = await review(
    'order',
    `params: { due: { type: date }, rush: { type: boolean }, notes: { type: list, example: [Oak] }, plan: { type: file } }
steps:
  - { action: fill, target: { label: Due }, value: '{{due}}' }
  - { action: check, target: { label: Rush }, checked: '{{rush}}' }
  - { action: fill, target: { label: Note }, value: 'Oak, {{notes}}', each: notes }
  - { action: upload, target: { label: Plan }, files: '{{plan}}' }
  - { action: click, target: { role: button, name: Send }, commit: true }`,
  );
  await sees(page, "It still holds the example's “Oak”");
  await press(page, 'Trial run');
  await dialog.getByLabel('due').fill('2031-04-25');
  await dialog.getByLabel('rush').check();
  await dialog.getByLabel('notes').fill('one\ntwo, three');
  await dialog
    .getByLabel('plan')
    .setInputFiles({ name: 'bed.txt', mimeType: 'text/plain', buffer: Buffer.from('north bed') });
  await press(dialog, 'Run');
  await sees(page, 'order is done');
  expect(site.requests.find(({ path }) => path === '/order').body).toMatch(
    /Oak, two, three.*2031-04-25.*"rush".*bed\.txt.*north bed/s,
  );
});

test('the reviewer sees which requests a dry run sends', async () => {
  const { page } = await review('search', 'steps: [{ action: back }]\nrequests: { reads: [POST /search] }');
  await sees(page, 'so a dry run may send them too');
  await sees(page, 'POST /search');
});
