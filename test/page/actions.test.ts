import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { outline, refOf, useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;

test('clicks and keys are real input events', async () => {
  await open(`<button>Press</button><input aria-label="Field" value="old"><script>
    for (const type of ['click', 'dblclick', 'contextmenu', 'keydown'])
      addEventListener(type, (event) => {
        log([type, event.isTrusted, event.code, event.shiftKey && 'shift'].filter(Boolean).join(' '));
        if (type === 'contextmenu') event.preventDefault();
      });
  </script>`);
  await run('click', { name: 'Press', count: 2 });
  await run('click', { name: 'Press', button: 'right', modifiers: ['Shift'] });
  await run('type', { name: 'Field', text: 'aB' });
  await expect
    .poll(stage.logged)
    .toEqual([
      'click true',
      'click true',
      'dblclick true',
      'contextmenu true shift',
      'keydown true KeyA',
      'keydown true KeyB shift',
    ]);
  expect((await run('type', { text: ' żółć 日本 😀' })).text).toContain('= "oldaB żółć 日本 😀"');
  expect((await run('press', { key: 'Shift+Tab' })).text).toContain('The focus is now in button "Press"');
  await run('press', { name: 'Field', key: 'Control+A' });
  expect(outline(await run('press', { key: 'Backspace' }))).toMatch(/~ textbox "Field" \[ref\]$/);
});

test('fills, chooses and checks, in a cross-site frame too, and the form sends it all', async () => {
  stage.site.pages['/sent'] = 'Thank you';
  const form = stage.serve(`<form action="/sent">
    <input name="who" aria-label="Who" value="old"><textarea name="why" aria-label="Why">old</textarea>
    <input name="none" aria-label="None" value="old"><input name="day" type="date" aria-label="Day">
    <input name="short" aria-label="Short" maxlength="2">
    <select name="size" aria-label="Size"><option value="s">Small<option value="l">Large</select>
    <label><input type="checkbox" name="gift" style="display:none"> Gift</label>
    <label><input type="checkbox" name="news" checked style="width:0;height:0;opacity:0"> News</label><button>Send</button></form>`);
  await open(`<iframe width="900" src="${stage.otherOrigin + form}"></iframe>`);
  await run('fill', { name: 'Why', text: 'one\ntwo' });
  await run('fill', { name: 'None', text: '' });
  await run('fill', { name: 'Day', text: '2031-04-25' });
  await expect(run('fill', { name: 'Short', text: 'abc' })).rejects.toMatchObject({
    slug: 'value-not-accepted',
  });
  expect((await run('select', { name: 'Size', values: ['large'] })).text).toContain('Chose "Large"');
  await run('check', { name: 'Gift' });
  expect((await run('check', { name: 'Gift' })).text).toContain('already checked');
  await run('check', { name: 'News', checked: false });
  expect((await run('fill', { name: 'Who', text: 'Ada & "Bo"', submit: true })).text).toContain('Thank you');
  expect(
    Object.fromEntries(stage.site.requests.findLast(({ path }) => path === '/sent').url.searchParams),
  ).toEqual({
    who: 'Ada & "Bo"',
    why: 'one\r\ntwo',
    none: '',
    day: '2031-04-25',
    short: 'ab',
    size: 'l',
    gift: 'on',
  });
});

test('fills a rich text editor', async () => {
  await open('<div contenteditable aria-label="Body"><p>old</p><p>text</p></div>');
  expect((await run('fill', { name: 'Body', text: 'new' })).text).toMatch(/~ textbox "Body" \S+ = "new"/);
});

test('fills one block of an editor, empty or not, and leaves its other blocks alone', async () => {
  // As in editors of blocks: select-all widens to all of them, and Backspace removes an empty one.
  await open(`<div id="blocks"><p contenteditable aria-label="One">kept</p>
    <p contenteditable aria-label="Two">old</p><p contenteditable aria-label="Three" style="min-height:1em"></p></div><script>
    let all = false;
    blocks.onkeydown = ({ key, ctrlKey, target }) => {
      if (ctrlKey && key === 'a') all = String(getSelection()) === target.textContent;
      if (key !== 'Backspace') return;
      if (all) blocks.replaceChildren();
      else if (!target.textContent) target.remove();
    }</script>`);
  await run('fill', { name: 'Two', text: 'new' });
  await run('fill', { name: 'Three', text: 'more' });
  expect(await stage.evaluate('[...blocks.children].map((block) => block.textContent)')).toEqual([
    'kept',
    'new',
    'more',
  ]);
});

test("a field's name may leave out its label's star", async () => {
  await open('<label>Title<b>*</b> <input required></label>');
  expect((await run('fill', { role: 'textbox', name: 'Title', text: 'Oak' })).text).toContain('"Oak"');
});

test('fills a code editor by select-all and paste, which it does not indent', async () => {
  await open(`<textarea aria-label="Code" style="height:0;padding:0;border:0;border-top:1px solid"
    onkeydown="event.ctrlKey && event.key === 'a' && log('all')"
    onpaste="log(window.model = event.clipboardData.getData('text')); return false"
    oncopy="event.clipboardData.setData('text/plain', window.model); return false"></textarea>`);
  await run('fill', { name: 'Code', text: 'a\n  b' });
  await expect.poll(async () => (await stage.logged()).slice(0, 2)).toEqual(['all', 'a\n  b']);
});

test("an action's report includes what its request and its navigation brought", async () => {
  const slowly = (html) => () => new Promise((resolve) => setTimeout(resolve, 200, html));
  Object.assign(stage.site.pages, {
    '/data': slowly('Fetched'),
    '/next': slowly('<title>Next</title>Arrived'),
  });
  const first =
    await open(`<button onclick="fetch('/data').then((r) => r.text()).then((t) => out.append(t))">Load</button>
    <p id="out"></p><a href="/next">Onward</a>`);
  expect(outline(await run('click', { name: 'Load' }))).toBe('Changes:\n+ "Fetched"');
  const next = await run('click', { name: 'Onward' });
  expect(next).toMatchObject({ navigated: true, title: 'Next', text: expect.stringContaining('"Arrived"') });
  expect(await run('back')).toMatchObject({ url: first.url, text: expect.stringContaining('Onward') });
  expect((await run('forward')).title).toBe('Next');
  expect(await refused('forward')).toMatchObject({ slug: 'navigation-failed' });
  expect(await refused('navigate', { url: 'http://localhost:9911/' })).toMatchObject({
    slug: 'navigation-failed',
  });
});

test("a box's state is its aria-checked if the page keeps that up, and else its own", async () => {
  await open(`<input type="checkbox" aria-label="Kept" aria-checked="false"
      onclick="ariaChecked = ariaChecked === 'false'; log(ariaChecked); return false">
    <input type="checkbox" aria-label="Forgotten" aria-checked="false" onclick="log(checked)">`);
  for (const name of ['Kept', 'Forgotten'])
    for (const checked of [true, true, false]) await run('check', { name, checked });
  await expect.poll(stage.logged).toEqual(['true', 'false', true, false]);
});

test('a fill that leaves a list open says that it has chosen nothing', async () => {
  await open(`<input role="combobox" aria-label="Tree" aria-expanded="false"
    oninput="ariaExpanded = 'Cedar'.startsWith(value)">`);
  expect((await run('fill', { name: 'Tree', text: 'Cedar' })).text).toContain('no option has been chosen');
  expect((await run('fill', { name: 'Tree', text: 'Fir' })).text).not.toContain('chosen');
});

test('a report waits for the task or the frame that an action queued, unless it is declined', async () => {
  await open(`<button onclick="setTimeout(() => out.append('task '))">Task</button>
    <button onclick="requestAnimationFrame(() => out.append('frame '))">Frame</button><p id="out"></p>`);
  expect(outline(await run('click', { name: 'Task' }))).toContain('+ "task"');
  expect(outline(await run('click', { name: 'Frame' }))).toContain('+ "task frame"');
  expect((await run('click', { name: 'Task', report: false })).text).not.toContain('task frame');
  expect(outline(await run('click', { name: 'Frame' }))).toContain('+ "task frame task frame"');
});

test('a report tells of a panel that slides open, a value that the browser refuses and an error status', async () => {
  stage.site.pages['/broken'] = (_request, response) => void response.writeHead(503).end('Back soon');
  await open(`<button onclick="panel.style.height = '50px'">More</button>
    <div id="panel" style="height:0;overflow:hidden;transition:height .1s .2s">Details</div>
    <form action="/broken"><input aria-label="Zip" required><button>Send</button></form>`);
  expect(outline(await run('click', { name: 'More' }))).toBe('Changes:\n+ "Details"');
  expect(outline(await run('click', { name: 'Send' }))).toMatch(/~ textbox "Zip" .* invalid: "Please fill/);
  expect(outline(await run('fill', { name: 'Zip', text: '1', submit: true }))).toBe(
    'The server answered with HTTP status 503.\n"Back soon"',
  );
});

test('waits for suggestions that come after a pause in the typing, also before Enter picks one', async () => {
  await open(`<input role="combobox" aria-label="Tree" onkeydown="event.key === 'Enter' && log(out.textContent)"
    oninput="clearTimeout(window.pause); pause = setTimeout(() => out.textContent = this.value + 'wood', 150)"><p id="out">`);
  expect((await run('fill', { name: 'Tree', text: 'red' })).text).toContain('+ "redwood"');
  expect((await run('type', { text: 'der' })).text).toContain('+ "redderwood"');
  await run('fill', { name: 'Tree', text: 'box', submit: true });
  await expect.poll(stage.logged).toEqual(['boxwood']);
});

test('works pages and frames whose scripts are forbidden', async () => {
  const form = '<label><input type="checkbox"> Agree</label><input aria-label="Note">';
  stage.site.pages['/sandboxed'] = (_request, response) => {
    response.setHeader('content-security-policy', 'sandbox');
    return form;
  };
  const framed = stage.serve(
    `<div style="height:2000px"></div><iframe sandbox src="${stage.serve(form)}"></iframe>`,
  );
  for (const path of ['/sandboxed', framed]) {
    await run('navigate', { url: stage.site.url(path) });
    expect((await run('check', { name: 'Agree' })).text).toContain('(checked)');
    expect((await run('fill', { name: 'Note', text: 'fine' })).text).toContain('= "fine"');
  }
});

test('hovers, scrolls and waits', async () => {
  await open(`<style>#menu a { display: none } #menu:hover a { display: block }</style>
    <div id="menu">Menu<a href="/">Item</a></div>
    <div aria-label="List" style="height:100px;overflow:auto"><div style="height:400px"></div></div>
    <button onclick="setTimeout(() => this.replaceWith('All done'), 300)">Start</button><div style="height:5000px"></div>`);
  expect(outline(await run('hover', { name: 'Menu' }))).toBe('Changes:\n+ link "Item" [ref]');
  const scrolled = await run('scroll', { name: 'List', direction: 'down', pixels: 1000 });
  expect(scrolled.text).toContain('Scrolled down 300 pixels; this is the end.');
  const { target } = await run('click', { name: 'Start' });
  await run('wait', { text: 'all DONE' });
  await run('wait', { ref: target.ref, gone: true });
  expect(await refused('wait', { text: 'Never', timeout_ms: 100 })).toMatchObject({ slug: 'page-timeout' });
  await run('scroll', { direction: 'down', pixels: 700 });
  expect(await stage.evaluate('scrollY')).toBe(700);
});

test('scrolls a pane over a locked page, and a frame or a drawn grid by the wheel', async () => {
  const tall = '<div style="height:3000px"></div>';
  await open(
    `<body style="overflow:hidden">${tall}<div id="pane" style="position:fixed;inset:0;overflow:auto">${tall}`,
  );
  await run('scroll', { direction: 'down', pixels: 200 });
  expect(await stage.evaluate('[scrollY, pane.scrollTop]')).toEqual([0, 200]);

  await open(
    `<p onwheel="log(event.deltaX)">Grid</p><iframe src="${stage.serve(tall)}" style="width:95vw;height:80vh"></iframe>`,
  );
  await run('scroll', { name: 'Grid', direction: 'right', pixels: 50 });
  await run('scroll', { direction: 'down', pixels: 300 });
  await expect.poll(() => stage.evaluate('[logged, frames[0].scrollY]')).toEqual([[50], 300]);
});

test('drags both natively and for pages that follow the pointer', async () => {
  await open(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
    <p onpointerdown="window.held = true">Knob</p><div style="height:1500px"></div>
    <p ondragover="return false" ondrop="log(event.dataTransfer.getData('text')); return false"
       onpointerup="window.held && log(event.offsetY > this.offsetHeight / 2 + 1 ? 'past the middle' : 'short')">Bin</p>`);
  await run('drag', { name: 'Card', to: { name: 'Bin' } });
  await run('drag', { name: 'Knob', to: { name: 'Bin' } });
  await expect.poll(stage.logged).toEqual(['card', 'past the middle']);
});

test('uploads through an input or the button that opens it, and reports a download', async () => {
  stage.site.pages['/report.csv'] = (_request, response) => {
    response.setHeader('content-disposition', 'attachment; filename=report.csv');
    return 'a,b';
  };
  await stage.session.shell.exec('printf one > one.txt; printf two > two.txt');
  await open(`<input id="picker" type="file" hidden onchange="this.files[0].text().then(log)">
    <button onclick="picker.click()">Attach</button><a href="/report.csv">Report</a>`);
  expect((await run('click', { name: 'Attach' })).text).toContain('Use upload');
  expect((await run('upload', { name: 'Attach', paths: ['one.txt'] })).text).not.toContain('Use upload');
  await expect.poll(stage.logged).toEqual(['one']);
  await run('upload', { selector: '#picker', paths: ['/work/two.txt'] });
  await expect.poll(stage.logged).toEqual(['one', 'two']);
  expect(await refused('upload', { selector: '#picker', paths: ['absent.txt'] })).toMatchObject({
    slug: 'file-not-found',
  });
  expect(await refused('upload', { selector: '#picker', paths: ['one.txt', 'two.txt'] })).toMatchObject({
    slug: 'invalid-field',
  });

  const results = [await run('click', { name: 'Report' }), await run('wait', { download: true })];
  expect(results.flatMap(({ downloads = [] }) => downloads)).toEqual(['downloads/report.csv']);
  expect((await stage.session.shell.exec('cat downloads/report.csv')).output).toBe('a,b');
});

test('a dialog ends the call that opened it, blocks others at once, and can be answered', async () => {
  await open(
    `<button onclick="out.append(confirm('Sure?') + ' ' + prompt('Name?'))">Ask</button><p id="out"></p>`,
  );
  expect((await run('click', { name: 'Ask' })).dialog).toEqual({ type: 'confirm', message: 'Sure?' });
  for (const action of ['snapshot', 'screenshot', 'reload'])
    expect(await refused(action)).toMatchObject({ slug: 'dialog-open' });
  expect((await run('dialog', { accept: false })).dialog).toEqual({ type: 'prompt', message: 'Name?' });
  expect(outline(await run('dialog', { accept: true, text: 'Ada' }))).toBe('Changes:\n+ "false Ada"');
});

test('dialogs on leaving and on loading a page hang nothing', async () => {
  const { url } = await open(
    '<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>',
  );
  await run('click', { name: 'Edit' });
  const next = { url: stage.site.url(stage.serve('<script>alert("Welcome")</script>Second')) };
  expect((await run('navigate', next)).dialog.type).toBe('beforeunload');
  expect((await run('dialog', { accept: false })).url).toBe(url);
  await run('navigate', next);
  expect((await run('dialog', { accept: true })).dialog.message).toBe('Welcome');
  expect((await run('dialog', { accept: true })).text).toContain('"Second"');
});

test('follows a pop-up and returns when it closes; opens, switches and closes tabs', async () => {
  const popup = stage.serve('<title>Popup</title><button onclick="window.close()">Done</button>');
  const first = await open(`<title>First</title><a href="${popup}" target="_blank" rel="opener">Open</a>`);
  const opened = await run('click', { name: 'Open' });
  expect(opened).toMatchObject({ title: 'Popup', text: expect.stringContaining('A new tab is open') });
  expect(await refused('click', { ref: refOf(first, 'Open') })).toMatchObject({ slug: 'stale-ref' });
  await run('click', { ref: refOf(opened, 'Done') });
  await expect.poll(async () => (await run('tabs')).tabs).toMatchObject([{ title: 'First', active: true }]);

  const second = await run('tabs', { open: stage.site.url(popup) });
  expect(second.text).toContain('button "Done"');
  expect((await run('tabs', { switch: first.tab_id })).title).toBe('First');
  expect((await run('tabs', { close: second.tab_id })).tabs).toHaveLength(1);
  expect(await refused('tabs', { switch: second.tab_id })).toMatchObject({ slug: 'tab-not-found' });
});

test('a hung page times out and can be left; a hung frame holds nothing up', async () => {
  const hang = '<button onclick="for (;;);">Hang</button>';
  await open(hang);
  const error = await refused('click', { name: 'Hang', timeout_ms: 100 });
  expect(error).toMatchObject({ slug: 'page-timeout', retryable: false });

  const frame = stage.otherOrigin + stage.serve('<script>onmessage = () => { for (;;); }</script>Framed');
  await open(`<p>Outer</p><iframe src="${frame}"></iframe>`);
  await stage.evaluate('frames[0].postMessage(1, "*")');
  await expect.poll(async () => outline(await run('snapshot'))).toMatch(/"Outer"\n.*\n unreadable/);
});

test('takes pictures of the viewport, the page and an element', async () => {
  await open(`<body style="margin:0"><div style="height:3000px"></div>
    <div id="box" style="width:40px;height:30px;background:#f00"></div>`);
  const take = async (fields) => PNG.sync.read(Buffer.from(await stage.session.page.screenshot(fields)));
  expect((await take({ full_page: true })).height).toBe(3030);
  const box = await take({ selector: '#box' });
  expect([box.width, box.height, ...box.data.subarray(0, 3), ...box.data.subarray(-4, -1)]).toEqual([
    40, 30, 255, 0, 0, 255, 0, 0,
  ]);
  const { screenshot, media_type } = await run('screenshot', { format: 'webp' });
  expect([media_type, Buffer.from(screenshot, 'base64').toString('latin1', 8, 12)]).toEqual([
    'image/webp',
    'WEBP',
  ]);
});

test("Enter is held as a person holds it, so that a form leaves before the key's release marks it unsaved", async () => {
  await open(`<input aria-label="Field" onkeydown="window.down = event.timeStamp"
    onkeyup="event.key === 'Enter' && log(String(event.timeStamp - down >= 40))">`);
  await run('fill', { name: 'Field', text: 'fir', submit: true });
  await expect.poll(stage.logged).toEqual(['true']);
});

test('fill passes over a namesake that takes no text, but chooses between no two fields', async () => {
  await open(`<label>Name <input></label><label>Name <input type="checkbox"></label>
    <label>Town <input></label><label>Town <input></label>`);
  expect((await run('fill', { label: 'Name', text: 'fir' })).text).toContain('Filled textbox');
  await expect(run('fill', { label: 'Town', text: 'fir' })).rejects.toMatchObject({
    slug: 'ambiguous-target',
  });
});

test('a page that wires its controls once its pictures have come is waited for', async () => {
  stage.site.pages['/late.png'] = async (_, response) => {
    await expect.poll(() => stage.evaluate('document.readyState').catch(() => '')).toBe('interactive');
    response.end();
  };
  await open(
    `<img src="/late.png" width="9" height="9"><script>onload = () => document.body.append('Wired')</script>`,
  ).then((page) => expect(outline(page)).toContain('Wired'));
});
