import { expect, test } from 'vitest';
import { refOf, useStage } from './stage.ts';

const stage = useStage();
const { open, run } = stage;

test('a list that keeps only a sliver of an input opens at a click', async () => {
  const page =
    await open(`<div style="border: 1px solid; width: 200px; margin-left: 150px" onmousedown="log('opened')"><div>Choose
    <input role="combobox" aria-label="Size" inputmode="none" style="width: 1px; position: relative; left: -100px; opacity: 0; transform: scale(.01)"></div></div>`);
  await run('click', { ref: refOf(page, 'combobox') });
  await expect.poll(stage.logged).toEqual(['opened']);
});

test('a button is reached beside frozen columns', async () => {
  await open(`<div style="width: 600px; overflow: auto"><table style="width: 2000px"><tr>
    <td style="position: sticky; left: 0; min-width: 420px; background: white">Ash<td style="min-width: 700px"><td><button onclick="log('edit')">Edit</button><td style="min-width: 700px">
    <td style="position: sticky; right: 0; min-width: 90px; background: white">Total</table></div>`);
  await run('click', { name: 'Edit' });
  await expect.poll(stage.logged).toEqual(['edit']);
});

test('a drawn list of several choices is left with exactly those that were asked', async () => {
  await open(`<div role="combobox" aria-label="Tags" tabindex="0" onclick="menu.hidden = false">Tags</div>
    <div id="menu" role="listbox" hidden onclick="event.target.classList.toggle('checked')">
    <div role="option" class="checked">Ash</div><div role="option">Elm</div><div role="option" class="checked">Fir</div></div>`);
  await run('select', { role: 'combobox', values: ['Elm', 'Fir'] });
  expect(
    await stage.evaluate(`[...document.querySelectorAll('.checked')].map((each) => each.textContent)`),
  ).toEqual(['Elm', 'Fir']);
});

test("a snapshot has an embedded file's address, fields' lasting names, and no link for each bar of a chart", async () => {
  const { text } = await open(`<embed src="/bill.pdf" type="application/pdf">
    <label>Account <input><ul><li>Assets<li>Income</ul></label> <label><input placeholder="Amount"><button>m</button></label>
    <svg>${'<a href="/bar"><rect width="9" height="9"/></a>'.repeat(93)}</svg>`);
  expect(text).toContain(stage.site.url('/bill.pdf'));
  expect(text).toMatch(/textbox "Account" .*textbox "Amount"/s);
  expect(text).not.toContain('/bar');
});

test('a field that gives way to a twin at the focus is filled', async () => {
  await open(
    `<p><input aria-label="Count" onfocus="real.hidden = false; real.focus(); this.hidden = true"><input id="real" hidden>`,
  );
  await run('fill', { label: 'Count', text: '12' });
  expect(await stage.evaluate('real.value')).toBe('12');
});
