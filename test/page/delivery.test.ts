// An action succeeds only if its input reached the element that was meant, and had its effect there.
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareText } from '../../daemon/page/same-text.ts';
import { useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused, evaluate } = stage;

test.each([
  ['password', 'setTimeout(() => a.focus())'],
  ['text', 'setTimeout(() => a.focus())'],
  ['text', 'a.focus()'],
  ['text', "this.addEventListener('input', () => a.focus(), { once: true })"],
])('text goes into its %s field or nowhere, when the first focus does %s', async (type, steal) => {
  await open(
    `<input id="a" aria-label="A"><input id="b" type="${type}" aria-label="B" onfocus="this.onfocus = null; ${steal}">`,
  );
  const { text } = await run('fill', { name: 'B', text: 'hunter2-secret' });
  expect(await evaluate('[a.value, b.value]')).toEqual(['', 'hunter2-secret']);
  expect(text.includes('hunter2')).toBe(type === 'text');
});

test.each(['fill', 'type'])(
  '%s fails, and types nowhere else, if the field never keeps the focus',
  async (action) => {
    await open('<input id="a" aria-label="A"><input id="b" aria-label="B" oninput="a.focus()">');
    expect((await refused(action, { name: 'B', text: 'words' })).slug).toBe('input-not-received');
    expect(await evaluate('a.value')).toBe('');
  },
);

test('words are not put past a field that filters its keys, and a field that looks at the last key sees them all', async () => {
  await open(`<input aria-label="Count" onkeypress="return /[0-9]/.test(event.key)">
    <input aria-label="Tree" onkeyup="document.title = this.value">`);
  expect(await refused('fill', { label: 'Count', text: 'twelve 3' })).toMatchObject({
    slug: 'value-not-accepted',
  });
  expect((await run('fill', { label: 'Tree', text: 'Copper beech' })).title).toBe('Copper beech');
});

test('a mask that collects its digits on keydown gets them', async () => {
  await open(
    `<input aria-label="Phone" onkeydown="if (/^\\d$/.test(event.key)) window.digits = (window.digits ?? '') + event.key">`,
  );
  await run('fill', { name: 'Phone', text: '5550142' });
  expect(await evaluate('digits')).toBe('5550142');
});

test('a click straight after typing waits until the page has copied the text into its form', async () => {
  await open(`<input aria-label="Body" oninput="clearTimeout(this.timer); this.timer = setTimeout(() => copy.value = this.value, 250)">
    <input id="copy" type="hidden"><button onclick="window.sent = copy.value">Save</button>`);
  await run('fill', { name: 'Body', text: 'Pruned', report: false });
  await run('click', { name: 'Save' });
  expect(await evaluate('sent')).toBe('Pruned');
});

test("a number beyond its field's limit is reported", async () => {
  await open('<input type="number" max="50" aria-label="Seats">');
  expect((await run('fill', { name: 'Seats', text: '50' })).text).not.toContain('will refuse');
  expect((await run('fill', { name: 'Seats', text: '70' })).text).toMatch(/will refuse .* 50/);
});

test('a code is spread over its boxes', async () => {
  await open(
    [1, 2, 3, 4]
      .map((n) => `<input aria-label="Digit ${n}" maxlength="1" oninput="this.nextElementSibling?.focus()">`)
      .join(''),
  );
  await run('fill', { name: 'Digit 1', text: '4821' });
  expect(await evaluate("[...document.querySelectorAll('input')].map(({ value }) => value).join()")).toBe(
    '4,8,2,1',
  );
});

test('text that the field drops or cuts is an error, and is not submitted', async () => {
  await open(`<form onsubmit="log('sent'); return false"><input aria-label="Short" maxlength="3"></form>
    <input aria-label="Stubborn" oninput="this.value = ''">`);
  expect(await refused('fill', { name: 'Short', text: 'abcdef', submit: true })).toMatchObject({
    slug: 'value-not-accepted',
    message: expect.stringContaining('now holds "abc"'),
  });
  expect((await refused('fill', { name: 'Stubborn', text: 'x' })).message).toContain('now holds nothing');
  expect(await stage.logged()).toEqual([]);
});

test.each([
  ['5550142', '(555) 014-2', 'reformatted'],
  ['1234.5', '1,234.50', 'reformatted'],
  ['1234,5', '1.234,50 €', 'reformatted'],
  ['5550142000', '+1 555 014 2000', 'reformatted'],
  ['de89', 'DE 89', 'reformatted'],
  ['12.50', '1,250', 'different'],
  ['1250', '12.50', 'different'],
  ['-5', '5', 'different'],
  ['5', '15', 'different'],
  ['new', 'oldnew', 'different'],
  ['', 'old', 'different'],
  ['...', '', 'different'],
  ['C++', 'C', 'different'],
  ['50%', '50', 'reformatted'],
])('%j shown as %j is %s', (entered, held, match) => {
  expect(compareText(entered, held)).toBe(match);
});

test('a text that lost a letter never passes', () => {
  const word = fc.stringMatching(/^[a-z0-9]{0,10}[a-z]$/);
  fc.assert(
    fc.property(word, (text) => compareText(text, text.slice(0, -1)) === 'different'),
    { seed: 14 },
  );
});

test('a box that the server unchecks again is an error', async () => {
  await open(
    `<input type="checkbox" aria-label="Public" onchange="fetch('/missing').then(() => this.checked = false)">`,
  );
  expect((await refused('check', { name: 'Public', timeout_ms: 1500 })).slug).toMatch(
    /value-not-accepted|invalid-field/,
  );
});

test('a target is scrolled into the strip that no bar covers', async () => {
  await open(`<div style="position: fixed; top: 0; left: 0; width: 100%; height: 12vh; background: #ccc"></div>
    <div style="position: fixed; bottom: 0; left: 0; width: 100%; height: 55vh; background: #ccc"></div>
    <button style="margin: 200vh 0" onclick="log('hit')">Deep</button>`);
  await run('click', { name: 'Deep' });
  expect(await stage.logged()).toEqual(['hit']);
});

test('a list of plain boxes with no roles is worked in one call', async () => {
  await open(`<div id="box" style="border: 1px solid; width: 200px; cursor: pointer" onclick="menu.hidden = false">Choose</div>
    <p>Cedar is also written here.</p><p>Cedar</p>
    <div id="menu" hidden onclick="this.hidden = true; if (event.target.textContent !== 'Fir') box.textContent = event.target.textContent">
      <div>Ash</div><div>Cedar</div><div>Fir</div></div>`);
  expect((await run('select', { selector: '#box', values: ['cedar'] })).text).toContain('Chose "Cedar"');
  expect(await evaluate('box.textContent')).toBe('Cedar');
  expect((await refused('select', { selector: '#box', values: ['Fir'] })).message).toContain('shows "Cedar"');
  expect((await refused('select', { selector: '#box', values: ['Oak'] })).message).toContain(
    'It has "Ash", "Cedar", "Fir"',
  );
});

test('a control of a page that is still loading is used once the script that wires it up has come', async () => {
  stage.site.pages['/late.js'] = async (_request, response) => {
    await delay(600);
    response.setHeader('content-type', 'text/javascript');
    return "save.onclick = () => { document.title = 'Saved'; }";
  };
  const path = stage.serve(`<button id="save">Save</button><script>
    addEventListener('DOMContentLoaded', () =>
      document.head.append(Object.assign(document.createElement('script'), { src: '/late.js' })))</script>`);
  const session = await stage.computer.sessions.create({ url: stage.site.url(path) });
  expect((await session.page.click({ name: 'Save' })).title).toBe('Saved');
  await session.destroy();
});

test('an option that is only highlighted is still clicked, and a list of one choice refuses two', async () => {
  const list = (take) => `<div style="border:1px solid"><span id="tags"></span>
    <input role="combobox" style="border:0" aria-label="Tree" aria-expanded="true" aria-controls="list" aria-activedescendant="yew"></div>
    <ul id="list" role="listbox" aria-live="polite" onmousedown="tags.nextElementSibling.focus(); return false" onclick="${take}">
      <li role="option">Ash<li role="option" id="yew" aria-selected="true">Yew</ul>`;
  await open(list("tags.append(event.target.textContent + ' ')"));
  await evaluate("tags.append('Elm ')");
  expect((await run('select', { name: 'Tree', values: ['Ash', 'Yew'] })).text).toContain(
    'It now shows "Elm Ash Yew"',
  );

  await open(list('tags.textContent = event.target.textContent'));
  expect((await refused('select', { name: 'Tree', values: ['Ash', 'Yew'] })).message).toContain(
    'one choice at a time',
  );
});

test.each([
  ['does not follow it', '<option>Ash<option>Yew'],
  ['has options that it lacks', '<option>Ash'],
])('a hidden native list is worked through the one drawn in its place, if that %s', async (_, options) => {
  await open(`<select aria-label="Tree" style="position:absolute;opacity:0;pointer-events:none">${options}</select><div>
    <div id="twin" role="combobox" onclick="list.hidden = false">Ash</div>
    <ul id="list" hidden onclick="twin.textContent = event.target.textContent; this.hidden = true"><li>Ash<li>Yew</ul></div>`);
  await run('select', { selector: 'select', values: ['Yew'] });
  expect(await evaluate('twin.textContent')).toBe('Yew');
});

test('the field after a hidden native list is not taken for its drawn one', async () => {
  await open(`<select aria-label="Tree" style="opacity:0"><option>Ash<option>Yew</select>
    <div role="combobox" aria-label="Site" onclick="window.clicked = true">North</div>`);
  await run('select', { name: 'Tree', values: ['Yew'] });
  expect(await evaluate("[document.querySelector('select').value, window.clicked ?? false]")).toEqual([
    'Yew',
    false,
  ]);
});

test("a date's segment gets its digits and no other key", async () => {
  await open(`<span role="spinbutton" aria-label="Month" contenteditable onkeydown="
    log(event.key);
    this.textContent = (this.textContent + event.key).slice(-2);
    if (this.textContent === '04') day.focus();
    return false">MM</span>/<span id="day" role="spinbutton" contenteditable>DD</span>`);
  await run('fill', { name: 'Month', text: '04' });
  await expect.poll(stage.logged).toEqual(['0', '4']);
});

test.each([
  [
    'a tag at each comma',
    'ash,elm',
    `onkeydown="if (event.key === ',') { take(this); return false }"`,
    ['ash'],
  ],
  ['a whole code', '482193', 'oninput="if (this.value.length === 6) take(this)"', ['482193']],
])('a field that hands on %s does not get the text twice', async (_, text, handler, taken) => {
  await open(`<input aria-label="Entry" ${handler}>
    <script>const taken = []; const take = (field) => { taken.push(field.value); field.value = '' }</script>`);
  const error = await refused('fill', { name: 'Entry', text });
  expect(await evaluate('taken')).toEqual(taken);
  expect(error.message).toContain('may have taken');
});

test.each([
  ['a password', 'type="password"', '482193'],
  ['a long token', '', '7'.repeat(80)],
])('a field that sends %s and clears itself gets it once', async (_, kind, text) => {
  await open(`<input aria-label="Entry" ${kind}
    oninput="if (this.value.length === ${text.length}) taken.push(this.value), this.value = ''">
    <script>const taken = []</script>`);
  const error = await refused('fill', { name: 'Entry', text });
  expect(await evaluate('taken')).toEqual([text]);
  expect(error.message).toContain('may have taken');
});

test.each([
  ['its text', '<input name=code value=4821>', /^Filled/],
  ['another text', '<input name=code value=48>', /now holds "48"/],
  ['no field', '<p>Thanks', /^Typed into .* could not be read back/],
])('a field that its last key replaces with %s is not just said to be filled', async (_, html, said) => {
  await open(`<input name="code" aria-label="Code"
    oninput="if (this.value.length === 4) this.outerHTML = '${html}'">`);
  const { text, message } = await run('fill', { name: 'Code', text: '4821' }).catch((error) => error);
  expect(text ?? message).toMatch(said);
});

test('a field that lost its first key is filled again', async () => {
  await open(`<input id="code" aria-label="Code" oninput="this.value = ''; this.oninput = null">`);
  await run('fill', { name: 'Code', text: '4821' });
  expect(await evaluate('code.value')).toBe('4821');
});

test.each([
  ['Acme', '<span class="match">$1</span><span>$2</span>'],
  ['Acme Hold', '<div><span class="match">$1</span>$2</div>'],
])('the part of an option that a search for %j marks is not taken for its label', async (value, marked) => {
  await open(`<input id="firm" role="combobox" aria-label="Firm" aria-controls="list" oninput="setTimeout(draw, 100)">
    <ul id="list" role="listbox" onclick="firm.value = event.target.closest('li').textContent; hidden = true"></ul>
    <script>const draw = () => list.innerHTML =
      '<li role="option">' + 'Acme Holdings'.replace(RegExp('(' + firm.value + ')(.*)'), '${marked}'); draw()</script>`);
  const error = await refused('select', { name: 'Firm', values: [value] });
  expect([error.slug, error.extensions.input_sent]).toEqual(['element-not-found', true]);
  expect(await evaluate('firm.value')).toBe('');
});

test.each([
  ['check', {}, `<input type="checkbox" aria-label="It" onclick="return confirm('Sure?')">`, /^Clicked/],
  ['upload', { paths: ['a.txt'] }, `<button onclick="alert('Save first')">It</button>`, /gave it no file/],
  [
    'fill',
    { text: '1x2', submit: true },
    `<input aria-label="It" onkeypress="alert('No'); return false">`,
    /^Began/,
  ],
  [
    'type',
    { text: '1x2', submit: true },
    `<input aria-label="It" onkeypress="alert('No'); return false">`,
    /^Began/,
  ],
])('%s does not claim what a dialog has kept it from', async (action, fields, html, claim) => {
  await stage.session.shell.exec('touch a.txt');
  await open(html);
  const { text, dialog } = await run(action, { name: 'It', ...fields });
  expect(dialog).toBeDefined();
  expect(text).toMatch(claim);
});

test('a box that the page has drawn anew is not said to be checked', async () => {
  await open(`<p onchange="this.innerHTML = this.innerHTML"><input type="checkbox" aria-label="Public"></p>`);
  expect((await run('check', { name: 'Public' })).text).toMatch(/^Clicked .* replaced or removed/);
});
