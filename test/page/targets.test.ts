import { expect, test } from 'vitest';
import { refOf, useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;
const button = (name, attributes = '') =>
  `<button onclick="log(this.textContent)" ${attributes}>${name}</button>`;
const COVER =
  '<div id="cover" role="dialog" aria-label="Cookies" onclick="log(id)" style="position:fixed;inset:0">Accept?</div>';

test('a ref stays with its node, and is refused once the node or the page has gone', async () => {
  const page = await open(['Keep', 'Archive', 'Delete'].map((name) => button(name, `id="${name}"`)).join(''));
  const ref = refOf(page, 'Archive');
  await stage.evaluate(`Keep.insertAdjacentHTML('beforebegin', ${JSON.stringify(button('New'))})`);
  await run('snapshot');
  await run('click', { ref });
  await stage.evaluate('Archive.remove()');
  expect(await refused('click', { ref })).toMatchObject({ slug: 'stale-ref', status: 409 });
  expect(await stage.logged()).toEqual(['Archive']);

  await run('reload');
  expect(await refused('click', { ref })).toMatchObject({ slug: 'stale-ref' });
  expect(await stage.logged()).toEqual([]);
});

test('a ref is refused when its node is reused for another label or row', async () => {
  const page = await open(
    `${button('Archive', 'id="a"')}<ul><li><span id="tree">Cedar</span>${button('Remove')}</ul>`,
  );
  await stage.evaluate(`a.textContent = 'Delete'; tree.textContent = 'Birch'`);
  await run('snapshot');
  const error = await refused('click', { ref: refOf(page, 'Archive') });
  expect(error).toMatchObject({ slug: 'stale-ref', message: expect.stringContaining('button "Delete"') });
  expect(await refused('click', { ref: refOf(page, 'Remove') })).toMatchObject({ slug: 'stale-ref' });
  expect(await stage.logged()).toEqual([]);
});

test('in a list of plain boxes, look-alikes are told apart, and a reused box is refused', async () => {
  const card = (tree) => `<div><b>${tree}</b> <span>${button('Remove')}</span></div>`;
  await open(`<div id="list">${card('Ash')}${card('Yew')}</div>`);
  expect((await refused('click', { name: 'Remove' })).message).toMatch(/row "Ash"\n.* row "Yew"/);
  expect((await run('find', { text: 'Yew' })).text).toMatch(/"Yew"\nbutton "Remove" \S+$/);
  const ref = refOf(await run('find', { text: 'Ash' }), 'Remove');
  // What a framework does when the first item goes from a list that is keyed by position.
  await stage.evaluate(`list.lastChild.remove(); list.querySelector('b').textContent = 'Yew'`);
  expect(await refused('click', { ref })).toMatchObject({ slug: 'stale-ref' });
  expect(await stage.logged()).toEqual([]);
});

test('a ref follows a button that its own click relabels', async () => {
  const ref = refOf(await open('<button onclick="this.textContent++">0</button>'), 'button');
  await run('click', { ref });
  expect((await run('click', { ref })).text).toContain(`~ button "2" [ref=${ref}]`);
});

test('a ref does not follow its button into another row', async () => {
  const page = await open(
    `<ul><li><span id="tree">Cedar</span><button onclick="log(tree.textContent); tree.textContent = 'Birch'">Remove</button></ul>`,
  );
  await run('click', { ref: refOf(page, 'Remove') });
  expect(await refused('click', { ref: refOf(page, 'Remove') })).toMatchObject({ slug: 'stale-ref' });
  await expect.poll(stage.logged).toEqual(['Cedar']);
});

test('a covered target is an error that names the cover', async () => {
  await open(`${button('Buy')}<input aria-label="Note">${COVER}`);
  const error = await refused('click', { name: 'Buy', timeout_ms: 200 });
  expect(error).toMatchObject({
    slug: 'target-covered',
    message: expect.stringContaining('dialog "Cookies"'),
  });
  expect(await refused('fill', { name: 'Note', text: 'x', timeout_ms: 200 })).toMatchObject({
    slug: 'target-covered',
  });
  expect(await stage.logged()).toEqual([]);
});

test("a frame's button under the parent's overlay is covered", async () => {
  await open(`<iframe src="${stage.otherOrigin + stage.serve(button('Buy'))}"></iframe>${COVER}`);
  expect(await refused('click', { name: 'Buy', timeout_ms: 2000 })).toMatchObject({ slug: 'target-covered' });
  expect(await stage.logged()).toEqual([]);
});

test('an overlay that appears as the pointer arrives gets no click', async () => {
  await open(`${button('Buy', 'onmouseover="cover.hidden = false"')}${COVER.replace('<div', '<div hidden')}`);
  expect(await refused('click', { name: 'Buy', timeout_ms: 500 })).toMatchObject({ slug: 'target-covered' });
  expect(await stage.logged()).toEqual([]);
});

test('a press that misses an icon, gone for a moment while its hover picture loads, is made again', async () => {
  await open(`<p><i id="icon" onclick="log(id)">Icon</i></p><script>
    icon.addEventListener('pointerover', () => icon.hidden = true, { once: true });
    addEventListener('pointerdown', () => icon.hidden = false, true);
  </script>`);
  await run('click', { name: 'Icon' });
  await expect.poll(stage.logged).toEqual(['icon']);
});

test('an ambiguous name lists the candidates, and hidden twins do not count', async () => {
  await open(
    button('Save') + button('Save') + button('Send') + button('Send', 'hidden') + button('Send all'),
  );
  const error = await refused('click', { name: 'Save' });
  expect(error.slug).toBe('ambiguous-target');
  expect(error.message.match(/button "Save" \[ref=/g)).toHaveLength(2);
  await run('click', { name: 'send' });
  await expect.poll(stage.logged).toEqual(['Send']);

  await open(`${button('OK')}<dialog id="ask"><button onclick="log('modal')">OK</button></dialog>
    <script>ask.showModal()</script>`);
  expect((await run('click', { name: 'OK' })).target.name).toBe('OK');
  await expect.poll(stage.logged).toEqual(['modal']);
});

test('waits for a target to appear, be enabled and be uncovered', async () => {
  await open(`${COVER}<script>
    const steps = [
      () => document.body.insertAdjacentHTML('beforeend', ${JSON.stringify(button('Go', 'id="go" disabled'))}),
      () => go.disabled = false,
      () => cover.remove(),
    ];
    const begin = () => steps.forEach((step, index) => setTimeout(step, 150 * (index + 1)));
  </script>`);
  await stage.evaluate('begin()');
  await run('click', { name: 'Go' });
  await expect.poll(stage.logged).toEqual(['Go']);
});

test('reaches a target under a sticky bar or in a scrolled pane, and spares the controls inside a row', async () => {
  const page = await open(`<div style="position:fixed;top:0;height:70%;width:100%" onclick="log('bar')"></div>
    <div style="height:2000px"></div>${button('Low')}<div style="height:2000px"></div>
    <div style="height:60px;overflow:auto"><div style="height:900px"></div>${button('Deep')}</div>
    <div style="text-align:center" onclick="event.target === this && log('row')" aria-label="Row">${button('Delete')}</div>`);
  for (const name of ['"Low"', 'button "Deep"', '"Row"']) await run('click', { ref: refOf(page, name) });
  await expect.poll(stage.logged).toEqual(['Low', 'Deep', 'row']);
});

test('says what is wrong with a target', async () => {
  await open(
    `${button('Off', 'disabled')}<p>Text</p><input type="file"><input type="date"><select><option>One</select>`,
  );
  const cases = [
    ['click', {}, 'invalid-field', 'exactly one way'],
    ['click', { ref: 'e1', name: 'Off' }, 'invalid-field', 'exactly one way'],
    ['click', { ref: 'Off' }, 'invalid-field', 'not a ref'],
    ['click', { ref: 'zz9' }, 'stale-ref', 'new snapshot'],
    ['click', { selector: '<<' }, 'invalid-field', 'not a CSS selector'],
    ['click', { name: 'Absent' }, 'element-not-found', 'Nothing matches "Absent"'],
    ['click', { name: 'of' }, 'element-not-found', 'give its ref:\nbutton "Off" [ref='],
    ['fill', { selector: 'select', text: 'One' }, 'invalid-field', 'Use select'],
    ['click', { name: 'Off' }, 'target-not-ready', 'is disabled'],
    ['click', { selector: '[type=file]' }, 'invalid-field', 'Use upload'],
    ['fill', { selector: 'p', text: 'x' }, 'invalid-field', 'takes no text'],
    ['fill', { selector: '[type=date]', text: '25/04/2031' }, 'invalid-field', '2031-04-25'],
    ['select', { selector: 'select', values: ['Two'] }, 'element-not-found', '"One"'],
    ['click', { name: 'One', role: 'option' }, 'invalid-field', 'Use select'],
    ['check', { selector: 'p' }, 'invalid-field', 'no checkbox'],
    ['press', { key: 'Hyper+x' }, 'invalid-field', 'not a key'],
    ['wait', {}, 'invalid-field', 'what to wait for'],
    ['dialog', { accept: true }, 'element-not-found', 'No dialog'],
    ['navigate', { url: 'file:///etc/passwd' }, 'invalid-field', 'http'],
    ['levitate', {}, 'invalid-field', 'snapshot'],
  ];
  for (const [action, fields, slug, words] of cases) {
    const error = await refused(action, { ...fields, timeout_ms: 100 });
    expect([action, error.slug, error.message]).toEqual([action, slug, expect.stringContaining(words)]);
  }
});
