import { setTimeout as delay } from 'node:timers/promises';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { briefly, completed, useStage } from './stage.ts';

const stage = useStage();

const lists = {
  table: (names) =>
    `<table><tr><th>Tree<th>Owner<th>${names.map((name, index) => `<tr><td>${name}<td>${index ? 'Ada' : 'Cedar'}<td><button id="remove-${index}" onclick="did('${name}')">Remove</button>`).join('')}</table>`,
  'list of items': (names) =>
    `<ul>${names.map((name) => `<li>${name} <button onclick="did('${name}')">Remove</button>`).join('')}</ul>`,
  'set of plain cards': (names) =>
    `<p>Remove <b>Cedar</b> or any other.</p><div>${names.map((name) => `<div><div>${name}</div><div><span>2 m</span><button onclick="did('${name}')">Remove</button></div></div>`).join('')}</div>`,
};
const removeCedar = (page) => page.click({ selector: '[onclick*=Cedar]' });

describe('among look-alikes', () => {
  test.each(Object.keys(lists))(
    'finds the row by its text in a %s, or stops and clicks nothing',
    async (kind) => {
      const page = stage.page(lists[kind](['Ash', 'Birch', 'Cedar']));
      const { run } = await stage.record(page, {}, removeCedar);

      page.html = lists[kind](['Cedar', 'Birch', 'Ash']);
      completed(await run());
      expect(page.done).toEqual(['Cedar']);

      page.html = lists[kind](['Cedar']);
      completed(await run());
      expect(page.done).toEqual(['Cedar']);

      for (const others of [['Ash', 'Cedar Grove'], ['Ash']]) {
        page.html = lists[kind](others);
        expect((await run({}, briefly)).stopped).toMatchObject({
          step: 1,
          reason: 'not_found',
          message: expect.stringContaining('not found'),
        });
        expect(page.done).toEqual([]);
      }

      page.html = lists[kind](['Ash', 'Cedar', 'Cedar']);
      const { status, stopped } = await run();
      expect({ status, ...stopped }).toMatchObject({ status: 'stopped', reason: 'ambiguous' });
      expect(stopped.message).toContain('ambiguous');
      expect(PNG.sync.read(Buffer.from(stopped.screenshot, 'base64')).width).toBe(1280);
      expect(page.done).toEqual([]);
    },
  );

  test('takes the row from a parameter, exact letter case before any other', async () => {
    const page = stage.page(lists.table(['Ash', 'Birch', 'Cedar']));
    const { run, draft } = await stage.record(page, { tree: 'Cedar' }, removeCedar);
    expect(draft.steps[0].summary).toBe('Click the button "Remove" in the row "{{tree}}"');

    page.html = lists.table(['ash', 'Ash', 'Birch']);
    for (const [tree, removed] of [
      ['Ash', 'Ash'],
      ['ash', 'ash'],
      ['BIRCH', 'Birch'],
    ]) {
      completed(await run({ tree }));
      expect(page.done).toEqual([removed]);
    }
  });

  test("takes a value for a parameter wherever later steps' words repeat it", async () => {
    const page = stage.page(`<input aria-label="Search"><p><button onclick="did('Ash')">Fell Ash</button>
      <button onclick="did('Elm')">Fell Elm</button>`);
    const { run } = await stage.record(page, { tree: 'Ash' }, async (tools) => {
      await tools.fill({ name: 'Search' }, 'Ash');
      await tools.click({ name: 'Fell Ash' });
    });
    completed(await run({ tree: 'Elm' }));
    expect(page.done).toEqual(['Elm']);
  });

  test("knows a new row's editor wherever the row comes, and not by the text above it", async () => {
    const list = (
      names,
      age,
    ) => `<button onclick="files.insertAdjacentHTML('beforeend', editor.innerHTML)">New</button>
      <template id="editor"><li><input class="rename" onchange="did(this.value)"><span>${age}</span></li></template>
      <div><div>Name</div><ul id="files">${names.map((name) => `<li><span>${name}</span><span>${age}</span>`).join('')}</ul></div>`;
    const page = stage.page(list([], '1s ago'));
    const { run } = await stage.record(page, { name: 'Oak' }, async (tools) => {
      await tools.click({ name: 'New' });
      await tools.fill({ selector: '.rename' }, 'Oak', { submit: true });
    });

    page.html = list(['Ash', 'Oak'], 'now');
    completed(await run({ name: 'Elm' }));
    expect(page.done).toEqual(['Elm']);
  });

  test('knows a button without words by its icon, and takes no other for it', async () => {
    const bar = (icons) =>
      icons
        .map(
          (icon) =>
            `<button class="tool" onclick="did('${icon}')"><i class="fa fa-${icon}" style="padding:9px"></i></button>`,
        )
        .join('');
    const page = stage.page(bar(['pen', 'trash', 'star']));
    const { run } = await stage.record(page, {}, (tools) => tools.click({ selector: '[onclick*=trash]' }));

    page.html = bar(['star', 'pen', 'share', 'trash']);
    completed(await run());
    expect(page.done).toEqual(['trash']);

    page.html = bar(['pen']);
    expect((await run({}, briefly)).stopped.reason).toBe('not_found');
    expect(page.done).toEqual([]);
  });

  test('clicks each Save in its own shadow root or frame', async () => {
    const save = (what) =>
      `<button onclick="fetch('/saved', { method: 'POST', body: '${what}' })">Save</button>`;
    const shadow = (mode, html) => `<div><template shadowrootmode="${mode}">${html}</template></div>`;
    const saved = [];
    for (const site of [stage.site, stage.otherSite])
      site.pages['/saved'] = ({ body }) => String(saved.push(body));
    stage.site.pages['/inner'] = shadow('open', save('shadow in frame'));
    stage.otherSite.pages['/outer'] = save('frame in shadow');
    const crossSite = await stage.onAnotherDomain('/outer');
    const page = stage.page(
      `${shadow('open', save('open'))}${shadow('closed', save('closed'))}${shadow('open', `<iframe src="${crossSite}"></iframe>`)}<iframe src="/inner"></iframe>`,
    );
    const { run } = await stage.record(page, {}, async (tools) => {
      await expect.poll(async () => (await tools.find({ text: 'Save' })).matches.length).toBe(4);
      for (const { ref } of (await tools.find({ text: 'Save' })).matches.toReversed()) await tools.click(ref);
    });
    const order = ['shadow in frame', 'frame in shadow', 'closed', 'open'];
    expect(saved.splice(0)).toEqual(order);

    completed(await run());
    expect(saved).toEqual(order);
  });
});

describe('on a page that has changed', () => {
  const form = (order, mark) => {
    const fields = {
      name: `<label for="${mark}n">Name</label><input id="${mark}n" class="${mark}" data-is="name">`,
      city: `<div class="${mark}-row"><span>City:</span> <input id="${mark}c" data-is="city"></div>`,
      size: `<p>Size <select id="${mark}s" data-is="size"><option>Small<option>Large<option>large</select></p>`,
      due: `<table><tr><th>Due<td><input type="date" id="${mark}d" data-is="due"></table>`,
      gift: `<div><input type="checkbox" id="${mark}g" data-is="gift"> Gift wrap</div>`,
    };
    const values = `[...document.querySelectorAll('[data-is]')].map((f) => f.dataset.is + '=' + (f.type === 'checkbox' ? f.checked : f.value)).sort()`;
    return `${order.map((name) => fields[name]).join('')}<button id="${mark}b" class="${mark}" onclick="did(${values})">Order</button>`;
  };

  test('follows labels through new ids, new classes and another order of fields', async () => {
    const page = stage.page(form(['name', 'city', 'size', 'due', 'gift'], 'old'));
    const example = { name: 'Ada', city: 'Turin', size: 'Large', due: '25/04/2031', gift: true };
    const { run, draft } = await stage.record(page, example, async (tools) => {
      await tools.fill({ selector: '#oldn' }, 'Ada');
      await tools.fill({ selector: '#oldc' }, 'Turin, by rail');
      await tools.run({ action: 'select', selector: '#olds', values: ['Large'] });
      await tools.fill({ selector: '#oldd' }, '2031-04-25');
      await tools.run({ action: 'check', selector: '#oldg' });
      await tools.click({ name: 'Order' });
    });
    expect(draft.params).toMatchObject({
      due: { type: 'date', format: 'DD/MM/YYYY' },
      gift: { type: 'boolean' },
    });

    page.html = form(['gift', 'due', 'city', 'size', 'name'], 'new');
    completed(
      await run({ name: '{{city}} "Żó"', city: 'Oslo', size: 'large', due: '01/02/2032', gift: false }),
    );
    expect(page.done).toEqual(['city=Oslo, by rail,due=2032-02-01,gift=false,name={{city}} "Żó",size=large']);

    await expect(run({ ...example, due: '31/02/2032' })).rejects.toThrow(
      '"due" must be a date written DD/MM/YYYY',
    );
    await expect(run({ name: 'Ada', town: 'Oslo' })).rejects.toThrow(
      /"city" is missing.*"town" is not a parameter/,
    );
    expect((await run({ ...example, size: 'Huge' }, briefly)).stopped).toMatchObject({
      step: 3,
      reason: 'not_found',
    });
    expect(page.done).toEqual([]);
  });

  test('waits for a slow page, and does not act on the rows that it is about to replace', async () => {
    let slowMs = 0;
    stage.site.pages['/rows'] = () =>
      delay(slowMs, '<li>Cedar <button onclick="did(\'fresh\')">Open</button>');
    const body = `<button onclick="fetch('/rows').then((r) => r.text()).then((html) => { list.innerHTML = html })">Search</button>
      <ul id="list"><li>Cedar <button onclick="did('stale')">Open</button></ul>`;
    const page = stage.page(body);
    const { run } = await stage.record(page, {}, async (tools) => {
      await tools.click({ name: 'Search' });
      await tools.click({ name: 'Open' });
    });

    slowMs = 2300;
    page.html = `<body><template id="late">${body}</template><script>setTimeout(() => document.body.append(late.content), 600)</script>`;
    completed(await run());
    expect(page.done).toEqual(['fresh']);
  });

  test('waits for an overlay to go, and stops at one that stays', async () => {
    const body = `<button onclick="did('paid')">Pay</button>`;
    const overlay = `<div id="veil" role="dialog" aria-label="Offer" onclick="did('overlay')" style="position:fixed;inset:0;background:#0008"></div>`;
    const page = stage.page(body);
    const { run } = await stage.record(page, {}, (tools) => tools.click({ name: 'Pay' }));

    page.html = `${body}${overlay}<script>setTimeout(() => veil.remove(), 800)</script>`;
    completed(await run());
    expect(page.done).toEqual(['paid']);

    page.html = body + overlay;
    const { stopped } = await run({}, briefly);
    expect(stopped).toMatchObject({ step: 1, reason: 'covered' });
    expect(stopped.message).toContain('Offer');
    expect(page.done).toEqual([]);
  });
});

describe('on the way to a target', () => {
  test("turns a calendar to the date's month, and takes no day of a neighbouring one", async () => {
    const page = stage.page(`<input readonly aria-label="Due" onfocus="draw()"><div id="picker"></div>
      <button onclick="did('sent')">Next</button><script>
      let month = 3;
      function draw(by = 0) {
        month = Math.min(month + by, 13);
        const days = Array.from({ length: 42 }, (_, day) => new Date(Date.UTC(2031, month, day - 4)));
        picker.innerHTML = '<b aria-label="Previous year">«</b><b class="prev" onclick="draw(-1)">‹</b> <span>'
          + days[9].toLocaleString('en', { month: 'long', year: 'numeric' }) + '</span> <b class="next" onclick="draw(1)">›</b><div>'
          + days.map((day) => '<button onclick="did(this.dataset.day)" data-day=' + day.toJSON().slice(0, 10) + '>' + day.getUTCDate() + '</button>').join('');
      }</script>`);
    const { run, draft } = await stage.record(page, { due: '28.05.2031' }, async (tools) => {
      await tools.click({ name: 'Due' });
      await tools.click({ selector: '.next' });
      await tools.click({ selector: '[data-day="2031-05-28"]' });
    });
    expect(draft.steps.map(({ summary }) => summary)[1]).toBe('Click the day {{due | iso}} in the calendar');

    for (const due of ['2031-04-30', '2031-01-02', '2032-02-29']) {
      completed(await run({ due }));
      expect(page.done).toEqual([due]);
    }
    expect((await run({ due: '01.03.2032' }, briefly)).stopped.reason).toBe('not_found');
    expect(page.done).toEqual([]);
  });

  test("opens the tab or fold that holds a parameter's element, but not one that holds a fixed one", async () => {
    const item = (name) => `<button onclick="did('${name}')">${name}</button>`;
    const body = (
      first,
      second,
    ) => `<div role="tab" aria-controls="more" onclick="more.hidden = false">More</div>
      ${item(first)}<div role="tabpanel" id="more" hidden><details><summary>Rare</summary>${item(second)}</details></div>`;
    const page = stage.page(body('Ash', 'Elm'));
    const picking = await stage.record(page, { tree: 'Ash' }, (tools) => tools.click({ name: 'Ash' }));
    const fixed = await stage.record(page, {}, (tools) => tools.click({ name: 'Ash' }));

    page.html = body('Elm', 'Ash');
    completed(await picking.run({ tree: 'Ash' }));
    expect(page.done).toEqual(['Ash']);
    expect((await fixed.run({}, briefly)).stopped.reason).toBe('not_found');
    expect(page.done).toEqual([]);
  });

  test("turns a list's pages until the row is there, but never repeats the Next of a form", async () => {
    const body = (
      kind,
    ) => `<ul id="list"></ul><nav class="${kind}"><button onclick="turn()">Next</button></nav><script>
      const pages = [['Ash', 'Birch'], ['Cedar', 'Elm'], ['Fir', 'Oak']];
      const turn = () => { list.innerHTML = pages.shift().map((name) => '<li>' + name + ' <button onclick="did(\\'' + name + '\\')">Fell</button>').join('') };
      turn()</script>`;
    const fellElm = async (tools) => {
      await tools.click({ name: 'Next' });
      await tools.click({ selector: '[onclick*=Elm]' });
    };
    const page = stage.page(body('pagination'));
    const { run } = await stage.record(page, { tree: 'Elm' }, fellElm);
    for (const tree of ['Ash', 'Oak']) {
      completed(await run({ tree }));
      expect(page.done).toEqual([tree]);
    }

    const { draft } = await stage.record(stage.page(body('wizard')), { tree: 'Elm' }, fellElm);
    expect(draft.steps.map(({ summary }) => summary)).toEqual([
      'Click the button "Next"',
      'Click the button "Fell" in the row "{{tree}}"',
    ]);
  });
});

describe('checks', () => {
  test('stops when a click has no effect, a form stays where it was, or a field cuts its text', async () => {
    stage.site.pages['/orders/17'] = 'Order 17';
    stage.site.pages['/orders/18'] = 'Order 18';
    const body = (add, action, limit = 99) =>
      `<button onclick="${add}">Add</button><form action="${action}"><input aria-label="Note" maxlength="${limit}"><button>Send</button></form>`;
    const page = stage.page(body('did(1)', '/orders/17'));
    const { run, draft } = await stage.record(page, {}, async (tools) => {
      await tools.click({ name: 'Add' });
      await tools.fill({ name: 'Note' }, 'by Friday');
      await tools.click({ name: 'Send' });
    });
    expect(draft.steps[2].check).toBe('the address is /orders/*');

    page.html = body('did(1)', '/orders/18');
    completed(await run());
    for (const [step, html] of [
      body('', '/orders/18'),
      body('did(1)', '/orders/18', 2),
      body('did(1)', ''),
    ].entries()) {
      page.html = html;
      expect((await run({}, briefly)).stopped).toMatchObject({
        step: step + 1,
        reason: step ? 'check_failed' : 'unconfirmed',
      });
    }
  });

  test('answers a recorded dialog, and stops at another', async () => {
    const page = stage.page(
      `<button onclick="confirm('Sure?') && did('gone')">Delete</button><button onclick="did('next')">Next</button>`,
    );
    const { run } = await stage.record(page, {}, async (tools) => {
      await tools.click({ name: 'Delete' });
      await tools.run({ action: 'dialog', accept: true });
      await tools.click({ name: 'Next' });
    });
    completed(await run());
    expect(page.done).toEqual(['gone', 'next']);

    page.html = page.html.replace("did('next')", "alert('Quota reached')");
    const { stopped } = await run();
    expect(stopped).toMatchObject({ step: 3, reason: 'dialog_open' });
    expect(stopped.message).toContain('Quota reached');
  });

  test('runs hand-written steps with optional steps, checks and a menu that opens under the pointer', async () => {
    const page = stage.page(`<style>nav ul { display: none } nav:hover ul { display: block }</style>
      <nav>More<ul><li><a href="#" onclick="did('archived'); out.textContent = 'Archived 3'">Archive</a></ul></nav><p id="out"></p>`);
    const { run } = await stage.written(
      page,
      `steps:
  - { action: click, target: { role: button, name: Accept cookies }, optional: true }
  - { action: click, target: { role: link, name: Archive }, expect: { text: archived, no_text: Error } }
  - { action: read, target: { css: '#out' }, as: result }
  - { action: wait, expect: { gone: { css: '#out' } }, timeout_ms: 200 }
`,
    );
    expect(await run()).toMatchObject({
      outputs: { result: 'Archived 3' },
      steps_done: 3,
      stopped: { step: 4, reason: 'check_failed' },
    });
    expect(page.done).toEqual(['archived']);
  });
});

describe('values', () => {
  test('takes lists, places and attributes, and leaves a box checked that already was', async () => {
    const page =
      stage.page(`${['bug', 'docs', 'a, b', 'ui'].map((name) => `<label><input type="checkbox" value="${name}">${name}</label>`).join('')}
      <select multiple aria-label="Teams"><option>Red<option>Green<option>Blue</select>
      <p><input><input><input></p><p>${['teal', 'plum'].map((hue) => `<img width="20" height="20" data-hue="${hue}" onclick="did('${hue}')">`).join('')}</p>
      <button onclick="did([...document.querySelectorAll(':checked, p input')].map((each) => each.value).join('|'))">Save</button>`);
    const example = { labels: 'docs, bug', teams: ['Blue'], box: '2nd', note: 'hello', hue: 'teal' };
    const { run, draft } = await stage.record(page, example, async (tools) => {
      for (const name of ['docs', 'bug']) await tools.click({ name });
      await tools.run({ action: 'select', name: 'Teams', values: ['Blue'] });
      await tools.fill({ selector: 'p input:nth-child(2)' }, 'hello');
      await tools.click({ selector: '[data-hue=teal]' });
      await tools.click({ name: 'Save' });
    });
    expect(draft.params.labels.type).toBe('list');
    expect(draft.warnings.filter((warning) => !warning.includes('never confirmed'))).toEqual([]);

    page.html = page.html.replace('value="ui"', 'value="ui" checked');
    completed(await run({ labels: ['ui', 'a, b'], teams: 'Red,Green', box: '3rd', note: 'x', hue: 'plum' }));
    expect(page.done).toEqual(['plum', 'a, b|ui|Red|Green|||x']);
    expect((await run({ ...example, box: '4th' }, briefly)).stopped).toMatchObject({ reason: 'not_found' });
    await expect(run({ ...example, note: ['x'] })).rejects.toThrow('"note" must be one value');
  });

  test('enters the whole of a value that was begun and taken from suggestions, which come at a key', async () => {
    const page =
      stage.page(`<input aria-label="Country" onkeyup="offer(this.value)"><div id="list"></div><script>
      const offer = (text) => { list.innerHTML = ['Norway', 'North Korea', 'Peru'].filter((name) => name.startsWith(text))
        .map((name) => '<div role="option" onclick="did(this.textContent)">' + name + '</div>').join('') }</script>`);
    const { run } = await stage.record(page, { country: 'Norway' }, async (tools) => {
      await tools.run({ action: 'type', name: 'Country', text: 'Nor' });
      await tools.click({ name: 'Norway' });
    });
    completed(await run({ country: 'Peru' }));
    expect(page.done).toEqual(['Peru']);

    const filling = await stage.written(
      page,
      `steps: [{ action: fill, target: { label: Country }, value: Pe }, { action: click, target: { role: option } }]`,
    );
    completed(await filling.run());
    expect(page.done).toEqual(['Peru']);
  });

  test('keeps a user name apart from a password that is the same', async () => {
    const page = stage.page(
      `<input id="u" aria-label="User"><input id="p" type="password" aria-label="Key"><button onclick="did(u.value + ' ' + p.value)">Go</button>`,
    );
    const { run } = await stage.record(page, { user: 'guest', password: 'guest' }, async (tools) => {
      for (const name of ['User', 'Key']) await tools.fill({ name }, 'guest');
      await tools.click({ name: 'Go' });
    });
    completed(await run({ user: 'bo', password: 'other' }));
    expect(page.done).toEqual(['bo other']);
  });

  test('reads a cell by its row and column, types it later, and gives what was read', async () => {
    const body = (
      columns,
      rows,
    ) => `<table><thead><tr>${columns.map((name) => `<th>${name}`).join('')}</thead>
      ${rows.map((row) => `<tr>${columns.map((name) => `<td>${row[name]}`).join('')}`).join('')}</table>
      <dl><dt>Clerk<dd>${rows.length} clerks</dl><input id="field"><button onclick="did(field.value)">Book</button>`;
    const rows = [
      { Item: 'Nails', Price: '4.10', Stock: '70' },
      { Item: 'Glue', Price: '9.95', Stock: '12' },
    ];
    const page = stage.page(body(['Item', 'Price', 'Stock'], rows));
    const { run } = await stage.record(page, { item: 'Glue' }, async (tools) => {
      await tools.read({ selector: 'dd' });
      await tools.fill({ selector: '#field' }, '9.95');
      await tools.click({ name: 'Book' });
    });

    page.html = body(['Stock', 'Item', 'Price'], [{ Item: 'Tape', Price: '1.25', Stock: '3' }, ...rows]);
    expect((await run({ item: 'Nails' })).outputs).toEqual({ clerk: '3 clerks', price: '4.10' });
    expect(page.done).toEqual(['4.10']);
  });

  test('puts parameters into URLs as data, and follows a link into its tab', async () => {
    const page = stage.page('');
    stage.site.pages['/acme/tools/find'] = stage.site.pages['/b%20c/d/find'] =
      `<a href="${page.path}" target="_blank">Report</a>`;
    page.html = `<button onclick="did('printed')">Print</button>`;
    const { run, draft } = await stage.record(
      page,
      { repo: 'acme/tools', query: 'red oak' },
      async (tools, session) => {
        await tools.navigate(stage.site.url('/acme/tools/find?q=red+oak&page=1'));
        await tools.click({ name: 'Report' });
        await expect
          .poll(async () => (await session.tabs.list()).find(({ active }) => active).url)
          .toBe(page.url);
        await tools.click({ name: 'Print' });
        await tools.run({
          action: 'tabs',
          close: (await session.tabs.list()).find(({ active }) => active).target_id,
        });
      },
    );
    expect(draft.steps[0].summary).toBe(`Open ${stage.site.url('/{{repo | path}}/find?q={{query}}&page=1')}`);

    completed(await run({ repo: 'b c/d', query: 'a&page=2#x' }));
    expect([...stage.site.requests.find(({ path }) => path === '/b%20c/d/find').url.searchParams]).toEqual([
      ['q', 'a&page=2#x'],
      ['page', '1'],
    ]);
    expect(page.done).toEqual(['printed']);
    expect((await run({ repo: '../admin', query: '' })).stopped.message).toContain('cannot be . or ..');
  });

  test('makes a password a secret, which is kept nowhere and goes only to its own origin', async () => {
    const html = `<form action="/signed-in"><input name="user" aria-label="User"><input name="pw" type="password" aria-label="Password"><button>Sign in</button></form>`;
    stage.site.pages['/signed-in'] = 'Welcome';
    stage.otherSite.pages['/sign-in'] = html;
    const page = stage.page(html);
    const { run, draft, session } = await stage.record(
      page,
      { user: 'ada', key: 'first "pass"/1' },
      async (tools) => {
        await tools.fill({ name: 'User' }, 'ada');
        await tools.fill({ name: 'Password' }, 'first "pass"/1');
        await tools.click({ name: 'Sign in' });
      },
    );
    expect(draft).toMatchObject({ tainted: true, secrets: { key: { origins: [stage.site.url('')] } } });
    expect(JSON.stringify(draft)).not.toContain('first');

    const result = await run({ user: 'bob' }, { secrets: { key: 'second "pass"/2' } });
    completed(result);
    expect(stage.site.requests.findLast(({ path }) => path === '/signed-in').url.searchParams.get('pw')).toBe(
      'second "pass"/2',
    );
    expect(JSON.stringify(result) + stage.daemon.log).not.toContain('second');
    await expect(run({ user: 'bob' })).rejects.toThrow('needs the secret key');

    // As an .env saved on Windows gives it.
    const command = ['skill', 'run', `work/${session.name}`, draft.name, 'user=bob', '--secret', 'key'];
    expect((await stage.daemon.cli(command, { env: { KEY: 'third\r' } })).code).toBe(0);
    expect(stage.site.requests.findLast(({ path }) => path === '/signed-in').url.search).toBe(
      '?user=bob&pw=third',
    );

    await session.page.navigate(stage.otherSite.url('/sign-in'));
    const { stopped } = await session.skills.run(
      draft.name,
      { user: 'bob', key: 'second' },
      { from_step: 1 },
    );
    expect(stopped).toMatchObject({ step: 2, reason: 'secret_refused' });
  });
});

test('runs one skill at a time in a session, and ends when a person takes control', async () => {
  const page = stage.page(`<button onclick="did('first')">First</button>`);
  const { run, session, draft } = await stage.written(
    page,
    `steps:
  - { action: click, target: { name: First } }
  - { action: click, target: { name: Never }, timeout_ms: 100000 }
`,
  );
  const running = run();
  await expect.poll(() => page.done).toEqual(['first']);
  await expect(session.skills.run(draft.name)).rejects.toMatchObject({ slug: 'session-busy' });
  await session.control.take();
  expect((await running).stopped).toMatchObject({ reason: 'interrupted', message: 'A person took control.' });
  await expect(session.skills.run(draft.name)).rejects.toMatchObject({ slug: 'control-not-held' });
});

test('gives up on a dialog that never opens, and on a page that hangs, with what it waited for', async () => {
  const page = stage.page(`<button onclick="setTimeout(() => { for (;;); }, 300)">Hang</button>`);
  const dialog = await stage.written(page, 'steps: [{ action: dialog, accept: true }]');
  expect((await dialog.run({}, briefly)).stopped.reason).toBe('not_found');

  const steps =
    'steps: [{ action: click, target: { name: Hang } }, { action: click, target: { name: Later } }]';
  const { stopped } = await (await stage.written(page, steps)).run({}, briefly);
  expect(stopped).toMatchObject({ step: 2, reason: 'not_ready' });
  expect(stopped.message).toContain('waiting for the element "Later"');
});
