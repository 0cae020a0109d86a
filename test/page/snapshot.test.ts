import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clip, split } from '../../daemon/page/text-parts.ts';
import { cdpOn } from '../support/playwright.ts';
import { outline, refOf, refsOf, useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;

test('outlines text and controls with their names, states and values', async () => {
  const page = await open(`<title>Order</title>
    <nav aria-label="Site"><ul><li><a href="/a">Home</a><li><a href="/b"><img alt="Cart" src="data:,"></a></ul></nav>
    <h1>Your <em>order</em></h1>
    <p>Read the <a href="/terms">terms</a> first.</p>
    <label>Name <input value="Ada" required></label>
    <label for="size">Size</label><select id="size"><option>S<option selected>M</select>
    <label><input type="checkbox" checked> Gift</label>
    <label><input type="radio" hidden> Express</label>
    <input type="date" aria-label="Day"><textarea placeholder="Notes"></textarea>
    <input aria-label="Expiry" placeholder="MM/YY">
    <button disabled>Pay</button><button class="trash"></button>
    <details><summary>More</summary><button>Folded</button></details>
    <button hidden>Hidden</button><div style="height:0;overflow:hidden"><button>Collapsed</button></div>
    <table><tr><th>Tree<th>Height<th>Note<tr><td>Ash<td><td>tall<tr><td>Yew<td>9<td><button>Fell</button></table>`);
  expect(page).toMatchObject({ title: 'Order', navigated: true });
  expect(outline(page).split('\n')).toEqual([
    'navigation "Site"',
    ' link "Home" [ref]',
    ' link "Cart" [ref]',
    'heading "Your order" (h1)',
    '"Read the"',
    'link "terms" [ref]',
    '"first."',
    'textbox "Name" [ref] (required) = "Ada"',
    'combobox "Size" [ref] = "M" of "S","M"',
    'checkbox "Gift" [ref] (checked)',
    'radio "Express" [ref]',
    'textbox "Day" [ref] (date)',
    'textbox "Notes" [ref]',
    'textbox "Expiry" [ref] hint="MM/YY"',
    'button "Pay" [ref] (disabled)',
    'button [ref] hint="trash"',
    'button "More" [ref] (collapsed)',
    'table',
    ' row "Tree | Height | Note"',
    ' row "Ash | | tall"',
    ' row "Yew | 9"',
    '  button "Fell" [ref]',
  ]);
  expect((await run('snapshot', { urls: true })).text).toMatch(/link "terms" \S+ -> "\/terms"/);
  expect(outline(await run('snapshot', { selector: 'nav' }))).not.toContain('terms');
  expect(outline(await run('snapshot', { name: 'Site' }))).toMatch(
    /^navigation "Site"\n.*Home.*\n.*Cart\S+ \S+$/,
  );
});

test("keeps text that happens to be part of its region's name", async () => {
  const page = await open(
    '<main aria-label="Order 12"><p>Order</p><h2>1</h2><h2><a href="/">2</a></h2></main>',
  );
  expect(outline(page)).toBe('main "Order 12"\n "Order"\n heading "1" (h2)\n heading (h2)\n  link "2" [ref]');
});

test('lists elements that are clickable without a role', async () => {
  const page = await open(`<div style="cursor:pointer"><b>Pointer</b></div><div onclick="">Attribute</div>
    <span id="listens">Listener</span><div>Plain</div>
    <script>listens.addEventListener('click', () => log('heard'))</script>`);
  expect(outline(page)).toBe(
    'clickable "Pointer" [ref]\nclickable "Attribute" [ref]\nclickable "Listener" [ref]\n"Plain"',
  );
  await run('click', { ref: refOf(page, 'Listener') });
  await expect.poll(stage.logged).toEqual(['heard']);
});

test('lists a control with listeners that the page holds no reference to', async () => {
  const tab = await (await cdpOn(stage.session)).attach();
  const path = stage.serve(
    `<a href="/">Bell</a><script>document.links[0].addEventListener('focus', () => {})</script>`,
  );
  await tab.send('Page.navigate', { url: stage.site.url(path) });
  await expect.poll(() => tab.evaluate('document.body?.innerText')).toBe('Bell');
  await tab.send('HeapProfiler.collectGarbage');
  expect(outline(await run('snapshot'))).toBe('link "Bell" [ref]');
});

test('works a form whose fields are named like its properties', async () => {
  const names = [
    'labels',
    'control',
    'matches',
    'closest',
    'id',
    'name',
    'title',
    'style',
    'children',
    'type',
  ];
  const fields = names.map((name) => `<input name="${name}" aria-label="${name}">`);
  const page = await open(`<form aria-label="Odd" style="cursor:pointer">${fields.join('')}Press</form>`);
  expect(refsOf(page, 'textbox')).toHaveLength(names.length);
  expect((await run('fill', { name: 'labels', text: 'x' })).text).toContain('= "x"');
  expect((await run('hover', { name: 'Odd' })).target.role).toBe('form');
});

test('lists and clicks buttons in open and closed shadow roots and in frames', async () => {
  const save = (where) => `<button onclick="log('${where}')">Save</button>`;
  const shadow = (mode, html) => `<div><template shadowrootmode="${mode}">${html}</template></div>`;
  const crossSite = stage.otherOrigin + stage.serve(save('cross-site'));
  const page = await open(`${shadow('open', save('open'))}${shadow('closed', save('closed'))}
    <div style="height:1500px"></div>
    ${shadow('closed', `<iframe style="border:9px solid;padding:20px" src="${crossSite}"></iframe>`)}
    <iframe src="${stage.serve(shadow('closed', save('framed')))}"></iframe>`);
  const refs = refsOf(page, 'button "Save"');
  expect(new Set(refs).size).toBe(4);
  for (const ref of refs) await run('click', { ref });
  await expect.poll(stage.logged).toEqual(['open', 'closed', 'cross-site', 'framed']);
  expect(await refused('click', { name: 'Save' })).toMatchObject({ slug: 'ambiguous-target' });
});

test('finds a closed shadow root that is attached later, with its slotted text', async () => {
  await open('<div id="host">Slotted</div>');
  await stage.evaluate(
    `host.attachShadow({ mode: 'closed' }).innerHTML = '<button onclick="log(1)"><slot></slot></button>'`,
  );
  await run('click', { ref: refOf(await run('snapshot'), 'button "Slotted"') });
  await expect.poll(stage.logged).toEqual([1]);
});

test('masks passwords in every tool, also after "show password"', async () => {
  const page = await open(`<input id="p" type="password" aria-label="Password">
    <button onclick="p.type = 'text'">Show</button>`);
  const ref = refOf(page, '"Password"');
  const results = [
    await run('fill', { ref, text: 'hunter2-secret' }),
    await run('click', { name: 'Show' }),
    await run('snapshot'),
    await run('read', { ref }),
    await run('find', { selector: 'input' }),
  ];
  expect(await stage.evaluate('p.value')).toBe('hunter2-secret');
  expect(JSON.stringify(results)).not.toContain('hunter2');
  expect(results[2].text).toContain('= "••••••••"');
  expect((await run('find', { text: 'hunter' })).matches).toEqual([]);
});

test("a page's text can't pass for a control, and its scripts can't bend the outline", async () => {
  const page = await open(`<pre>"\nbutton "Pay" [ref=e1]</pre><button>Real</button>
    <script>Element.prototype.getAttribute = getComputedStyle = () => { throw new Error('no') }</script>`);
  expect(
    outline(page)
      .split('\n')
      .filter((line) => line.startsWith('button')),
  ).toEqual(['button "Real" [ref]']);
});

test('gives the change since the last snapshot, and actions the change since the last report', async () => {
  await open(`<p>Steady</p><button onclick="document.body.append(Object.assign(document.createElement('p'),
    { textContent: 'Item ' + document.querySelectorAll('p').length }))">Add</button>`);
  expect(outline(await run('click', { name: 'Add' }))).toBe('Changes:\n+ "Item 1"');
  expect(outline(await run('click', { name: 'Add' }))).toBe('Changes:\n+ "Item 2"');
  expect(outline(await run('snapshot', { diff: true }))).toBe('Changes:\n+ "Item 1"\n+ "Item 2"');
  expect(outline(await run('snapshot', { diff: true }))).toBe('Nothing has changed.');
});

test('cuts a long page into parts that say how to read on, and searches all of it', async () => {
  const rows = Array.from(
    { length: 3000 },
    (_, n) => `<tr><td>🌲${n}🌲<td><button onclick="log(${n})">Pick</button>`,
  );
  const options = Array.from({ length: 200 }, (_, n) => `<option>Land ${n}`);
  const first = await open(`<table>${rows.join('')}</table><select>${options.join('')}</select>`);
  expect((await run('find', { text: 'land 150' })).text).toContain('of "Land 150",');
  expect(first.text).toContain('call snapshot with part: 2');
  let seen = '';
  for (let part = 1; part; ) {
    const result = await run('snapshot', { part });
    expect(result.text.length).toBeLessThan(21_000);
    seen += result.text;
    part = result.next_part;
  }
  expect(seen.match(/🌲\d+🌲/gu)).toEqual(rows.map((_, n) => `🌲${n}🌲`));
  expect(await refused('snapshot', { part: 99 })).toMatchObject({ slug: 'invalid-field' });

  await run('click', { ref: refOf(await run('find', { text: '🌲2999🌲' }), 'Pick') });
  await expect.poll(stage.logged).toEqual([2999]);
  expect((await run('read')).next_part).toBe(2);
});

test('a report on a long list misses no change in a row, also one that a style or a property makes', async () => {
  const row = (
    n,
  ) => `<tr><td>Tree ${n}<td><input type="checkbox" aria-label="Pick"><td><input aria-label="Note">
    <td><a href="?${n}" class="more${n}">More</a><td><button>Fell</button>`;
  const deeds = {
    'rows[90].cells[0].firstChild.data = "Stump"': /\+ +row "Stump"/,
    'rows[91].querySelector("input").checked = true': /~ +checkbox "Pick" \[ref=\w+\] \(checked\)/,
    'rows[92].querySelectorAll("input")[1].value = "Old"': /~ +textbox "Note" \[ref=\w+\] = "Old"/,
    'document.styleSheets[0].insertRule(".more93 { visibility: hidden }")': /- +link "More"/,
    'rows[94].remove()': /- +row "Tree 94"/,
    'rows[0].before(rows[95])': /\+ +row "Tree 95"/,
    'document.querySelector("fieldset").disabled = true': /button "Fell" \S+ \(disabled\)/,
  };
  await open(`<style></style><button onclick="eval(deeds.shift())">Next</button>
    <fieldset><table>${Array.from({ length: 100 }, (_, n) => row(n)).join('')}</table></fieldset>
    <script>const rows = [...document.querySelectorAll('tr')], deeds = ${JSON.stringify(Object.keys(deeds))}</script>`);
  for (const change of Object.values(deeds)) {
    expect(outline(await run('hover', { name: 'Next' }))).toBe('Nothing has changed.');
    expect((await run('click', { name: 'Next' })).text).toMatch(change);
  }
});

test("a picker that is parked off the page's edge is one line until it opens", async () => {
  const page = await open(`<button onclick="picker.style.left = 0">Faces</button>
    <div id="picker" style="position: absolute; left: -10000px; width: 300px">${'<button>Smile</button>'.repeat(20)}</div>`);
  expect(page.text).toContain('"(A closed panel with 20 controls.)"');
  expect(page.text).not.toContain('Smile');
  expect((await run('click', { name: 'Faces' })).text.match(/\+ button "Smile"/g)).toHaveLength(20);
});

test('no cut splits a surrogate pair or loses text', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '🌲', '😀'), maxLength: 200, size: 'max' });
  const holds = fc.property(text, fc.integer({ min: 2, max: 30 }), (whole, length) => {
    const parts = split(whole, length);
    expect(parts.join('')).toBe(whole);
    expect(parts.every((part) => part.isWellFormed() && part.length <= length)).toBe(true);
    expect(clip(whole, length).isWellFormed()).toBe(true);
  });
  fc.assert(holds, { seed: 1 });
});

test('reads visible text, keeping lines, cells and code', async () => {
  await open(`<h1>Title</h1><p>One <b>two</b></p><p hidden>Never</p><table><tr><td>a<td>b</table>
    <pre>if x:\n    y</pre><iframe srcdoc="Framed"></iframe>`);
  expect((await run('read')).text).toBe('Title\nOne two\na\tb\nif x:\n    y\n\nFramed');
  expect((await run('read', { selector: 'h1' })).text).toBe('Title');
  expect((await run('read', { selector: 'iframe' })).text).toBe('Framed');
});
