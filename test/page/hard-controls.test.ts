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

/** Sixty options, of which `draw` draws those in view. `scrolled` is the page's handler. */
const virtualList = (scrolled) =>
  open(`<div id="box" role="combobox" aria-label="Lot" tabindex="0" onclick="menu.hidden = false; draw()">None</div>
    <div id="menu" role="listbox" hidden style="height: 200px; overflow: auto" onscroll="${scrolled}"
      onclick="box.textContent = event.target.textContent; hidden = true"><div id="pane" style="height: 1200px; position: relative"></div></div>
    <script>
      let timer;
      const draw = (first = Math.floor(menu.scrollTop / 20)) => pane.innerHTML = Array.from({ length: Math.min(11, 60 - first) }, (_, i) =>
        '<div role="option" style="position: absolute; width: 100%; height: 20px; top: ' + (first + i) * 20 + 'px">Lot ' + (first + i + 1) + '</div>').join('');
      const later = () => { clearTimeout(timer); timer = setTimeout(draw, 200) };
    </script>`);

test.each([
  ['draws once scrolling has paused', 'later()'],
  ['is empty until scrolling has paused', "pane.innerHTML = ''; later()"],
  ['has no size for a while', 'draw(); timer ??= menu.animate({ scale: [0, 0] }, 400)'],
])('an option is found far down a list that %s', async (_, scrolled) => {
  await virtualList(scrolled);
  await run('select', { role: 'combobox', values: ['Lot 37'] });
  expect(await stage.evaluate('box.textContent')).toBe('Lot 37');
});

test.each([
  ['draw()', 'has no option "Lot 61"'],
  ['if (menu.scrollTop < 500) draw()', 'could not be read to its end'],
  ['draw(); menu.hidden = menu.scrollTop > 500', 'could not be read to its end'],
])('only a list that was read whole is said to lack an option: %s', async (scrolled, message) => {
  await virtualList(scrolled);
  expect((await stage.refused('select', { role: 'combobox', values: ['Lot 61'] })).message).toContain(
    message,
  );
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
