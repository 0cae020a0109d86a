// A run takes the record, the option and the number that were meant, or it stops.
import { describe, expect, test } from 'vitest';
import { connect } from '../../daemon/sdk/index.ts';
import { briefly, completed, takeOver, useStage } from './stage.ts';

const stage = useStage();

const row = (cell) => (sku, title) =>
  cell(`<a href="#" onclick="did('${sku}')">${sku}</a>`, `<a href="#" onclick="did('${sku}')">${title}</a>`);
test.each([
  ['a table', (rows) => `<table><tr><th>sku<th>title${rows}</table>`, row((a, b) => `<tr><td>${a}<td>${b}`)],
  [
    'a grid of boxes',
    (rows) => `<div>${rows}</div>`,
    row((a, b) => `<div class="line"><div class="cell">${a}</div><div class="cell">${b}</div></div>`),
  ],
])('a value that picked a cell of %s is not found in another column', async (_, list, line) => {
  const page = stage.page(list(line('A-1', 'Hose') + line('B-7', 'Binder') + line('C-3', 'Z-9')));
  const { run } = await stage.record(page, { sku: 'B-7' }, (tools) => tools.click({ name: 'B-7' }));
  expect((await run({ sku: 'Z-9' }, briefly)).stopped?.reason).toBe('not_found');
  completed(await run({ sku: 'C-3' }));
  expect(page.done).toEqual(['C-3']);
});

test.each([
  [
    'its label',
    (on) => `<input type="checkbox" id="box" ${on && 'checked'}><label for="box">News</label>`,
    'box.checked',
  ],
  [
    'a drawing over it',
    (on) =>
      `<p><input type="checkbox" id="box" hidden ${on && 'checked'}><span onclick="box.click()">News</span>`,
    'box.checked',
  ],
  [
    'a drawn box',
    (on) =>
      `<div id="box" class="checkbox ${on && 'checked'}" onclick="this.classList.toggle('checked')">News</div>`,
    "box.matches('.checked')",
  ],
])('a box that was ticked by %s ends ticked, also if it was already', async (_, box, state) => {
  const html = (on) => `${box(on)}<div><button onclick="did(${state})">Save</button></div>`;
  const page = stage.page(html(''));
  const { run } = await stage.record(page, {}, async (tools) => {
    await tools.click({ selector: 'label, span, .checkbox' });
    await tools.click({ name: 'Save' });
  });
  page.html = html(true);
  completed(await run());
  expect(page.done).toEqual(['true']);
});

test("a list takes no option for its hidden number, and neither of two groups' namesakes", async () => {
  const { page } = await stage.session();
  await page.navigate(
    stage.page(`<select aria-label="Pack"><option value="4">12<option value="5">48</select>
      <select aria-label="Town"><optgroup label="Iowa"><option value="1">Newton</optgroup><optgroup label="Kansas"><option value="2">Newton</select>`)
      .url,
  );
  const select = (label, value) => page.run({ action: 'select', label, values: [value], timeout_ms: 300 });
  await expect(select('Pack', '5')).rejects.toMatchObject({ slug: 'element-not-found' });
  await expect(select('Town', 'Newton')).rejects.toMatchObject({ slug: 'ambiguous-target' });
  await select('Town', 'Kansas > Newton');
});

test("a button that shows a list's choice is known by its label, and not by the example's choice", async () => {
  const html = (chosen) =>
    `<label for="kind">Kind</label><button id="kind" onclick="did('opened')">${chosen}</button>`;
  const page = stage.page(html('Pots'));
  const { run } = await stage.record(page, {}, (tools) => tools.click({ selector: 'button' }));
  page.html = html('Seeds');
  completed(await run());
});

test('a suggestion that was taken by keys is taken by its words', async () => {
  const page =
    stage.page(`<input id="to" aria-label="To"><ul id="hints"></ul><button onclick="did(to.value)">Send</button><script>
    const take = (item) => { to.value = item.textContent; hints.innerHTML = '' };
    to.oninput = () => hints.innerHTML = ['Bo Lind', 'Joann Reed', 'Ann Reed']
      .filter((name) => name.toLowerCase().includes(to.value.toLowerCase())).map((name) => '<li onclick="take(this)">' + name).join('');
    to.onkeydown = ({ key }) => void (key === 'Enter' && take(hints.firstChild));
  </script>`);
  const { run } = await stage.record(page, { person: 'Bo Lind' }, async (tools) => {
    await tools.fill({ label: 'To' }, 'Bo Lind');
    for (const key of ['ArrowDown', 'Enter']) await tools.run({ action: 'press', key });
    await tools.click({ name: 'Send' });
  });
  completed(await run({ person: 'Ann Reed' }));
  expect(page.done).toEqual(['Ann Reed']);
});

test.each(['disabled', 'hidden'])(
  'a field that is %s until a text was read to its end is reached',
  async (state) => {
    const page =
      stage.page(`<div style="height: 100px; overflow: auto" onscroll="sign.${state} = scrollTop < 1800"><p style="height: 2000px">Terms</div>
    <input id="sign" aria-label="Name" ${state}>`);
    const { run } = await stage.written(
      page,
      'steps: [{ action: fill, target: { label: Name }, value: Ada }]',
    );
    completed(await run());
  },
);

describe('rows', () => {
  const SUM = `format: 2
steps:
  - { action: extract, as: rows, columns: { Price: number } }
  - { action: set, as: total, value: 'sum(rows.map(row, row.Price))' }`;
  const table = (rows) => `<table><tr><th>Item<th>Price${rows}</table>`;

  test("add up to the site's own numbers", async () => {
    const page = stage.page(
      table(
        `<tr><td>Hose<td><del>$25</del> $20<tr><th>Item<th>Price<tr><td>Rake<td>$10<sup>50</sup><tfoot><tr><td>All<td>$30.50`,
      ),
    );
    const { run } = await stage.written(page, SUM);
    expect((await run()).data.total).toBe(30.5);
    page.html = table('<tr><td>Hose<td>2<tr><td>Rake<td>3<tr><td>Total:<td>5');
    expect((await run()).data.total).toBe(5);
    page.html = table('<tr><td>Hose<td>20<sup>1</sup>');
    expect((await run()).stopped?.message).toContain('"20^1"');
    page.html = table('<tr><td>Seed<td>0.10'.repeat(20_000));
    const long = await run();
    expect(long.stopped?.message ?? long.data.total).toBe(2000);
  });

  /** Two to a page. */
  function paged(names, isDown = (_number) => false) {
    const page = stage.page('');
    stage.site.pages[page.path] = (_request, response, url) => {
      const number = Number(url.searchParams.get('page') ?? 0);
      if (isDown(number))
        return void response.writeHead(429).end('<h1>Slow down</h1><ul><li>Home<li>Help</ul>');
      const rows = names
        .slice(number * 2, number * 2 + 2)
        .map(
          (name) =>
            `<tr><td><input type="checkbox"><td>${name}<td><button onclick="fetch('${page.path}/did', { method: 'POST', body: '${name}' })">Remind</button>`,
        );
      const next = names.length > number * 2 + 2 ? `<a href="?page=${number + 1}">Next</a>` : '';
      return `<table><thead><tr><th><input type="checkbox" aria-label="All"><th>Name<th></thead>${rows.join('')}</table>${next}`;
    };
    return page;
  }
  const ALL =
    'format: 2\nsteps: [{ action: click, all: true, target: { role: button, name: Remind }, next_page: { role: link, name: Next } }]';

  test('do not end at a page that failed, and none is done twice when one is put in above', async () => {
    const names = ['Ash', 'Elm', 'Fir', 'Oak'];
    let isDown = (number) => number === 1;
    const page = paged(names, (number) => isDown(number));
    const { run } = await stage.written(page, ALL);
    expect((await run({}, briefly)).status).toBe('stopped');
    isDown = (number) => number === 1 && !names.unshift('Yew');
    completed(await run());
    expect(page.done).toEqual(['Ash', 'Elm', 'Fir', 'Oak']);
  });

  test.each([
    ['leaves its gap', ['Ash', 'Elm', 'Fir', 'Oak', 'Yew', 'Box'], "this.closest('tr').remove()", 'stopped'],
    ['is followed by its like', ['Ash', 'Elm', 'Ash', 'Elm', 'Ash', 'Elm'], 'location.reload()', 'stopped'],
    ['is followed by another', ['Ash', 'Elm', 'Fir', 'Oak', 'Yew', 'Box'], 'location.reload()', 'completed'],
  ])('are not passed over in silence where one that is done goes, and %s', async (_, names, then, status) => {
    const page = stage.page('');
    const letters = names.map((name, index) => [name, `Letter ${index}`]);
    const left = () => letters.filter(([, subject]) => !page.done.includes(subject));
    stage.site.pages[page.path] = (_request, _response, url) => {
      const from = Number(url.searchParams.get('from'));
      const rows = left()
        .slice(from, from + 2)
        .map(
          ([name, subject]) =>
            `<tr><td>${name}<td>${subject}<td><button onclick="fetch('${page.path}/did', { method: 'POST', body: '${subject}' }).then(() => ${then})">Remind</button>`,
        );
      const next = left().length > from + 2 ? `<a href="?from=${from + 2}">Next</a>` : '';
      return `<table><thead><tr><th>From<th>Subject<th></thead>${rows.join('')}</table>${next}`;
    };
    const result = await (await stage.written(page, ALL)).run();
    expect([result.status, left().length > 0], `Done: ${page.done}`).toEqual([status, status === 'stopped']);
  });

  test.each([
    ['is whole', '', 'completed'],
    [
      'renames what is done',
      `rows.onclick = ({ target }) => target.closest('tr').cells[0].prepend('Old ')`,
      'completed',
    ],
    [
      'grows at its end',
      'onscroll = () => { onscroll = null; fetch(location).then(() => add(4, 5)) }',
      'stopped',
    ],
    [
      'draws only what is in view',
      `onscroll = () => { if (scrollY > 900) rows.innerHTML = '', add(4, 5) }`,
      'stopped',
    ],
    [
      'fills up',
      `let last = 3; rows.onclick = ({ target }) => { target.closest('tr').remove(); add(++last) }`,
      'stopped',
    ],
  ])('are all done, or that is said, in a list that %s', async (_, script, status) => {
    const page =
      stage.page(`<table><thead><tr><th>Name<th><tbody id="rows"></table><p style="height: 3000px"></p><script>
      const add = (...ids) => ids.forEach((id) => rows.insertAdjacentHTML('beforeend',
        '<tr data-id=' + id + '><td>Tree ' + id + '<td><button onclick="did(' + id + ')">Remind</button>'));
      add(1, 2, 3);
      ${script}</script>`);
    const { run } = await stage.written(page, ALL.replace(/, next_page: .*?\}/, ''));
    expect([(await run()).status, page.done]).toEqual([status, ['1', '2', '3']]);
  });

  test.each([
    ['times tick as more are loaded', 'data-id', '', 'completed', '1,2,3,4'],
    ['times tick as more are loaded, with no ids', 'title', '', 'stopped', '1,2'],
    ['first words change', 'data-id', "this.closest('tr').cells[0].prepend('Old ')", 'stopped', '1,2'],
  ])('are not done twice where their %s', async (_, mark, then, status, done) => {
    const page = stage.page(`<table><thead><tr><th>Name<th>Age<th><tbody id="rows"></table>
      <button onclick="this.remove(); for (const row of rows.rows) row.cells[1].append('0'); add(3, 4)">Lisää</button><script>
      const add = (...ids) => ids.forEach((id) => rows.insertAdjacentHTML('beforeend',
        \`<tr ${mark}=\${id}><td>Tree \${id}<td>1<td><button onclick="did(\${id}); ${then}">Remind</button>\`));
      add(1, 2);</script>`);
    const { run } = await stage.written(page, ALL.replace('link, name: Next', 'button, name: Lisää'));
    expect([(await run()).status, page.done.join()]).toEqual([status, done]);
  });

  test('do not end at a page whose data failed', async () => {
    stage.site.pages['/turn'] = (_request, response) => void response.writeHead(503).end();
    const item = (name) => `<li><p>${name}</p><button onclick="did('${name}')">Remind</button>`;
    const page = stage.page(`<ul id="list">${item('Ash')}${item('Elm')}</ul>
      <a href="#" onclick="this.remove(); fetch('/turn').then(() => list.innerHTML = '<li>Try again later')">Next</a>`);
    const { stopped } = await (await stage.written(page, ALL)).run();
    expect([stopped?.reason, page.done]).toEqual(['check_failed', ['Ash', 'Elm']]);
  });

  test('are not all ticked by a box that covers one page of several', async () => {
    const names = ['Ash', 'Elm'];
    const { run } = await stage.record(paged(names), {}, (tools) =>
      tools.run({ action: 'check', label: 'All' }),
    );
    completed(await run());
    names.push('Fir');
    expect((await run()).stopped?.message).toContain('more pages');
  });
});

describe('a person', () => {
  async function taught(page, params, work) {
    const session = await stage.session({ url: page.url });
    await work(await takeOver(session), session);
    await session.control.release();
    return stage.runner(session, await session.skills.teach({ goal: `Do ${page.path}`, params }), page);
  }

  test('who copies a total and a table gets a value and rows', async () => {
    const html = (total, rows) => `<p>Total: <b>${total}</b></p><table><tr><th>Tree<th>Age${rows}</table>`;
    const page = stage.page(html('1250', '<tr><td>Ash<td>7<tr><td>Elm<td id="last">9'));
    const { run } = await taught(page, {}, async (person, { handoffs }) => {
      await person.click('b');
      await person.click('b');
      await person.until('String(getSelection()).includes("1250")');
      person.press('Control+c');
      const [[left, top], [right, bottom]] = await person.see(
        `[document.querySelector('th').getBoundingClientRect(), last.getBoundingClientRect()].map((box, end) => [Math.round(end ? box.right - 2 : box.left + 1), Math.round(box.top + 10)])`,
      );
      for (const [x, y, buttons] of [
        [left, top, 0],
        [left, top, 1],
        [right - 9, bottom, 1],
        [right, bottom, 1],
        [right, bottom, 0],
      ])
        person.point(x, y, buttons);
      await person.until('String(getSelection()).includes("Elm")');
      person.press('Control+c');
      await expect.poll(async () => (await handoffs.teaching()).steps).toContain('Return each row');
    });
    page.html = html('77', '<tr><td>Oak<td>3');
    expect((await run()).data).toEqual({ total: '77', rows: [{ Tree: 'Oak', Age: '3' }] });
  });

  test('who ticks each row with a word gets a loop', async () => {
    const html = (
      ...tasks
    ) => `<ul>${tasks.map((task) => `<li><input type="checkbox" value="${task}"> <span>${task}</span>`).join('')}</ul>
      <button onclick="did([...document.querySelectorAll(':checked')].map((box) => box.value))">Archive</button>`;
    const page = stage.page(html('Old hose', 'New tap', 'An old rake'));
    const { run } = await taught(page, { word: 'old' }, async (person) => {
      for (const element of ['li:first-child input', 'li:last-child input', 'button'])
        await person.click(element);
      await expect.poll(() => page.done).toHaveLength(1);
    });
    page.html = html('Red pot', 'Shredder', 'Old hose', 'A red can');
    completed(await run({ word: 'red' }));
    expect(page.done).toEqual(['Red pot,A red can']);
    completed(await run({ word: 'blue' }));
    expect(page.done).toEqual([]);
  });

  test('points at the highest row in a frame, and the page notices nothing', async () => {
    const html = (
      ...offers
    ) => `<table><tr><th>Seller<th>Bid<th></tr>${offers.map(([name, bid]) => `<tr><td>${name}<td>${bid}<td><button onclick="parent.did('${name}')">Sell</button>`).join('')}</table>
      <script>for (const type of ['pointermove', 'pointerdown', 'focusin']) addEventListener(type, () => parent.noticed++, true);
      new MutationObserver(() => parent.noticed++).observe(document.querySelector('table'), { subtree: true, attributes: true, childList: true })</script>`;
    const inner = stage.page(html(['Ada', '$9'], ['Bo', '$10']));
    const page = stage.page(
      `<script>var noticed = 0</script><h1>Bids</h1><iframe title="Bids" src="${inner.path}"></iframe>`,
    );
    const { run } = await taught(page, {}, async (person, { handoffs }) => {
      await person.until('frames[0].document.querySelector("button")');
      const at = (selector) =>
        person.see(`(([outer, own]) => ({ x: Math.round(outer.x + own.x + 8), y: Math.round(outer.y + own.y + 10) }))(
          [document.querySelector('iframe'), frames[0].document.querySelector('${selector}')].map((each) => each.getBoundingClientRect()))`);
      const point = await at('td');
      const noticed = await person.see('noticed');
      const { boxes } = await handoffs.point({
        ...point,
        as: 'rows',
        take: 'highest',
        by: 'Bid',
        record: true,
      });
      expect(boxes.map(({ kind }) => kind)).toEqual(['other', 'match']);
      expect(await person.see('noticed')).toBe(noticed);
      const { x, y } = await at('tr:last-child button');
      person.clickAt(x, y);
      await expect.poll(() => page.done).toEqual(['Bo']);
    });
    inner.html = html(['Cy', '$1,100'], ['Di', '$900'], ['Bo', '$10']);
    completed(await run());
    expect(page.done).toEqual(['Cy']);
  });

  test('teaches a loop in an application with #routes, which keeps its list at the last page shown', async () => {
    const html = (
      ...names
    ) => `<table><tr><th>Tree<th></tr><tbody id="rows"></table><button id="next">Next</button><script>
      let at = 0;
      function draw() {
        const names = ${JSON.stringify(names)};
        rows.innerHTML = names.slice(at, at + 2).map((name) => '<tr><td>' + name + '<td><button onclick="did(this.name)" name="' + name + '">Water</button>').join('');
        next.disabled = at + 2 >= names.length;
      }
      next.onclick = () => draw((at += 2));
      draw();
    </script>`;
    const page = stage.page(html('Red ash', 'Elm'));
    page.url += '#/trees';
    const { run } = await taught(page, {}, async (person, { handoffs }) => {
      await person.until('rows.firstChild');
      const { x, y } = await person.see(
        '(({ x, y }) => ({ x, y }))(document.querySelector("td").getBoundingClientRect())',
      );
      const where = [{ column: 'Tree', test: 'has_word', value: 'red', name: 'word' }];
      await handoffs.point({ x: x + 5, y: y + 5, as: 'rows', where, record: true });
      await person.click('td button');
      await expect.poll(() => page.done).toHaveLength(1);
    });
    page.html = html('White fir', 'Elm', 'Oak', 'Yew', 'White pine');
    page.url = page.url.replace(/#.*/, '');
    completed(await run({ word: 'white' }));
    expect(page.done).toEqual(['White fir', 'White pine']);
  });

  test('lets a value be blank, and its field is then left alone', async () => {
    const page = stage.page(
      '<label>Tree <input id="tree"></label><label>Note <input id="note" value="kept"></label><button onclick="did(JSON.stringify({ tree: tree.value, note: note.value }))">Save</button>',
    );
    const session = await stage.session({ url: page.url });
    const person = await takeOver(session);
    for (const [field, text] of [
      ['#tree', 'Cedar'],
      ['#note', 'by the gate'],
    ]) {
      await person.click(field);
      person.press('Control+a');
      person.type(text);
    }
    await person.click('button');
    await expect.poll(() => page.done).toHaveLength(1);
    await session.control.release();
    const draft = await session.skills.teach({
      goal: 'Plant',
      params: { tree: 'Cedar', note: 'by the gate' },
      optional: ['note'],
    });
    const { run } = await stage.runner(session, draft, page);
    completed(await run({ tree: 'Larch', note: '' }));
    expect(page.done).toEqual(['{"tree":"Larch","note":"kept"}']);
  });

  test("has typed nothing that the session's own token can read", async () => {
    const page = stage.page('<form><input name="q" aria-label="Magic words"></form>');
    const session = await stage.session({ url: page.url });
    const person = await takeOver(session);
    await person.click('input');
    person.type('xyzzy');
    person.press('Enter');
    await person.until('location.search');
    await session.control.release();
    const [{ handoff_id }] = (await session.handoffs.list()).handoffs;
    expect(JSON.stringify(await session.handoffs.get(handoff_id))).toContain('xyzzy');
    const own = connect({ url: stage.daemon.url, token: await session.createToken() });
    const seen = await own.computer('work').session(session.name).handoffs.get(handoff_id);
    expect([seen.actions.length > 1, JSON.stringify(seen).includes('xyzzy')]).toEqual([true, false]);
  });
});

describe('a mend', () => {
  test("is proposed for a renamed button only if it would send the example's request", async () => {
    const form = (buttons) => `<form method="post"><label>Tree <input name="tree"></label>${buttons}</form>`;
    const page = stage.page(form('<button formaction="/plant">Save</button>'));
    for (const path of ['/plant', '/fell'])
      stage.site.pages[path] = ({ body }) => `<h1>${page.done.push(path)} ${body.slice(5)}</h1>`;
    const { session, run } = await stage.record(page, { tree: 'Cedar' }, async (tools) => {
      await tools.fill({ label: 'Tree' }, 'Cedar');
      await tools.click({ name: 'Save' });
    });
    page.html = form('<button formaction="/fell">Remove</button>');
    await run({ tree: 'Larch' }, briefly);
    await expect(session.skills.proposeMend()).rejects.toThrow('no button would send');

    page.html = form('<button formaction="/fell">Remove</button><button formaction="/plant">Store</button>');
    await run({ tree: 'Larch' }, briefly);
    const draft = await session.skills.proposeMend();
    expect([draft.status, draft.steps[1].summary, page.done]).toEqual([
      'pending',
      'Click the button "Store"',
      [],
    ]);
    await session.skills.run(draft.name, { tree: 'Larch' }, { trial: true });
    expect(page.done).toEqual(['/plant']);
  });

  const STEPS = `format: 2
steps:
  - { action: click, target: { role: button, name: New } }
  - { action: click, target: { role: button, name: Save }, commit: true, expect: { text: Stored } }`;
  const html = (first, save) =>
    `<button id="a" onclick="this.after(1)">${first}</button> <button id="b" onclick="did('save').then(() => this.after('Stored'))">${save}</button>`;

  test.each([
    ['that finishes the job by hand saves once', html('Add', 'Save'), ['#a', '#b']],
    ['of the save keeps its checks', html('New', 'Store'), ['#b']],
  ])('%s', async (_, changed, clicks) => {
    const page = stage.page(changed);
    const { session, run } = await stage.written(page, STEPS);
    const mend = () => session.skills.teach({ goal: 'Mend it', mend: true });
    await session.control.take();
    await session.control.release();
    await run({}, briefly);
    await expect(mend()).rejects.toThrow('before the stop');
    const person = await takeOver(session);
    for (const element of clicks) await person.click(element);
    await person.until(`document.body.innerText.includes('Stored')`);
    await session.control.release();
    const draft = await mend();
    expect(draft.steps).toMatchObject([{}, { commit: true, check: expect.stringContaining('Stored') }]);
    completed(await run({}, { trial: true }));
    expect(page.done).toEqual(['save']);
  });
});

test('two links to one route are one target, and two that open a dialog are not', async () => {
  const links = (href) => `<a href="${href}" onclick="did('opened')">Ash</a> `.repeat(2);
  const page = stage.page('');
  const { run } = await stage.written(page, 'steps: [{ action: click, target: { role: link, name: Ash } }]');
  for (const href of ['#/trees/7', '#Ash']) {
    page.html = links(href);
    expect((await run()).status).toBe('completed');
  }
  page.html = links('#edit');
  expect((await run({}, { timeout_ms: 700 })).stopped.reason).toBe('ambiguous');
});

test.each(['page tools', 'hand'])(
  'a switch that was set by %s ends set, also if the page remembered it',
  async (by) => {
    const html = (
      on,
    ) => `<p class="${on}"><b id="mode" style="cursor: pointer" onclick="this.parentNode.classList.toggle('wide')">Wide</b></p>
    <p><button id="view" aria-pressed="${on === 'wide'}" onclick="if (this.ariaPressed !== 'true') this.ariaPressed = true">Table</button></p>
    <p><button id="save" onclick="did(mode.parentNode.className + view.ariaPressed)">Save</button></p>`;
    const page = stage.page(html(''));
    const clicks = ['#mode', '#view', '#save'];
    async function byHand() {
      const session = await stage.session({ url: page.url });
      const person = await takeOver(session);
      for (const selector of clicks) await person.click(selector);
      await expect.poll(() => page.done).toHaveLength(1);
      await session.control.release();
      return stage.runner(session, await session.skills.teach({ goal: 'Save it wide' }), page);
    }
    const { run } = await (by === 'hand'
      ? byHand()
      : stage.record(page, {}, async (tools) => {
          for (const selector of clicks) await tools.click({ selector });
        }));
    for (const state of ['wide', '']) {
      page.html = html(state);
      completed(await run());
      expect(page.done).toEqual(['widetrue']);
    }
  },
);

test.each(['page tools', 'hand'])(
  "a change of state is read back, also if the example by %s began on the record's page",
  async (by) => {
    const page = stage.page('');
    const show = (status) => {
      page.html = `<dl><dt>Status</dt><dd>${status}</dd></dl><button onclick="did('close')">Close</button>`;
    };
    let takes = true;
    stage.site.pages[`${page.path}/did`] = ({ body }) => {
      if (takes) show('Closed');
      page.done.push(body);
      return 'ok';
    };
    show('Open');
    async function byHand() {
      const session = await stage.session({ url: page.url });
      const person = await takeOver(session);
      await person.click('button');
      await expect.poll(() => page.done).toHaveLength(1);
      await session.control.release();
      return stage.runner(session, await session.skills.teach({ goal: 'Close it' }), page);
    }
    const { run } = await (by === 'hand'
      ? byHand()
      : stage.record(page, {}, (tools) => tools.click({ name: 'Close' })));
    show('Open');
    expect(await run()).toMatchObject({ status: 'completed', confirmed: true });
    show('Open');
    takes = false;
    expect([(await run()).stopped?.reason, page.done]).toEqual(['unconfirmed', ['close']]);
  },
);

test('a button with other words is taken only if it has its id, has kept its words, and sends nothing', async () => {
  const html = (id, words, also = '') =>
    `<button id="${id}" onclick="${also}; more.hidden = false">${words}</button>
    <p hidden id="more"><label>Note <input id="note"></label><button onclick="did(note.value)">Save</button></p>`;
  const page = stage.page(html('add', 'Add note'));
  const { run } = await stage.record(page, { note: 'Pruned' }, async (tools) => {
    await tools.click({ name: 'Add note' });
    await tools.fill({ label: 'Note' }, 'Pruned');
    await tools.click({ name: 'Save' });
  });
  for (const [reason, ...button] of [
    ['not_found', 'add', 'Replace note'],
    ['not_found', 'all', 'Add note to all'],
    ['value_changed', 'add', 'Unlock and add note', "fetch('/unlock', { method: 'POST' })"],
  ]) {
    page.html = html(...button);
    const { stopped, sent } = await run({ note: 'Tall' }, reason === 'not_found' ? briefly : {});
    expect([stopped.reason, sent.state]).toEqual([reason, 'nothing']);
  }
});

test("of two like buttons in a row, another record's run takes the same one", async () => {
  const button = (what) => `<button onclick="did('${what}')">Reset</button>`;
  const line = (name) => `<tr><td>${name}<td>${button(`${name} pin`)}${button(`${name} key`)}`;
  const page = stage.page(
    `<table><tr><th>Name<th>Actions${['Ash', 'Birch', 'Cedar'].map(line).join('')}</table>`,
  );
  const { run } = await stage.record(page, { name: 'Birch' }, (tools) =>
    tools.click({ selector: '[onclick*="Birch key"]' }),
  );
  completed(await run({ name: 'Cedar' }));
  expect(page.done).toEqual(['Cedar key']);
});

test("a link that a value picked in one of a sidebar's lists is found at any place in it", async () => {
  const list = (names) =>
    `<ul>${names.map((name) => `<li><a href="#" onclick="did('${name}')">${name}</a>`).join('')}</ul>`;
  const page = stage.page(`<div>${list(['Edit', 'Delete'])}${list(['Ash', 'Birch', 'Cedar'])}</div>`);
  const { run } = await stage.record(page, { name: 'Birch' }, (tools) => tools.click({ name: 'Birch' }));
  completed(await run({ name: 'Cedar' }, briefly));
  expect(page.done).toEqual(['Cedar']);
});

test("a box of a group is compared by its own value, whatever the others' are", async () => {
  let [ids, lost] = [['1'], undefined];
  const page = stage.page('');
  const box = (id, label) =>
    `<label><input type="checkbox" name="for" value="${id}" ${ids.includes(id) ? 'checked' : ''}> ${label}</label>`;
  stage.site.pages[page.path] = ({ method, body }, response) => {
    if (method === 'GET')
      return `<form method="post" onformdata="${lost ?? ''}">${box('1', 'Guests')}${box('2', 'Guest')}<button>Save</button></form>`;
    ids = new URLSearchParams(body).getAll('for');
    response.writeHead(303, { location: page.path }).end();
  };
  const { run } = await stage.record(page, { guest: true }, async (tools) => {
    await tools.run({ action: 'check', label: 'Guest' });
    await tools.click({ name: 'Save' });
  });
  expect(await run({ guest: false })).toMatchObject({ status: 'completed', confirmed: true });
  expect(ids).toEqual(['1']);
  lost = "event.formData.set('for', '1')";
  expect(await run({ guest: true })).toMatchObject({
    stopped: { reason: 'value_changed' },
    sent: { state: 'nothing' },
  });
});

test('a write that makes the record which a later one completes is a commit of its own', async () => {
  const names = [];
  const page = stage.page(`<label>Name <input id="who"></label><button onclick="add()">Add</button>
    <p hidden id="more"><label>Note <input id="note"></label><button onclick="post('save')">Save</button></p><script>
    const home = location.pathname;
    const post = (to) => fetch(home + '/' + to, { method: 'POST', body: JSON.stringify({ name: who.value, note: note.value }) });
    async function add() {
      const { slug, exists } = await (await post('add')).json();
      if (exists) return alert('It exists.');
      history.pushState(null, '', '/trees/' + slug);
      more.hidden = false;
    }</script>`);
  stage.site.pages[`${page.path}/save`] = '';
  stage.site.pages[`${page.path}/add`] = ({ body }) => {
    const { name } = JSON.parse(body);
    return JSON.stringify({
      slug: ['kqzvbw', 'mwxfrd'][names.length],
      exists: names.includes(name) || !names.push(name),
    });
  };
  const { run } = await stage.record(page, { name: 'Ash', note: 'Pruned' }, async (tools) => {
    await tools.fill({ label: 'Name' }, 'Ash');
    await tools.click({ name: 'Add' });
    await tools.fill({ label: 'Note' }, 'Pruned');
    await tools.click({ name: 'Save' });
  });
  expect((await run({ name: 'Birch', note: 'Tall' }, { dry_run: true })).stopped.reason).toBe('dry_run');
  expect(await run({ name: 'Birch', note: 'Tall' })).toMatchObject({
    status: 'completed',
    sent: { commits: 2 },
  });
  expect((await run({ name: 'Birch', note: 'Again' })).sent.state).toBe('unknown');
  expect(names).toEqual(['Ash', 'Birch']);
});

test.each([
  ['a box', 'data-row-action', 'check'],
  ['a box, where a value says so', 'data-value', 'check'],
  ['a switch that was left alone', 'data-row-action', 'hover'],
])('a true that was given for %s picks no link by its markup', async (_, attribute, action) => {
  const line = (name) =>
    `<tr><td>${name}<td><a href="#" ${attribute}="true" onclick="who = '${name}'">Edit</a>`;
  const page = stage.page(`<table><tr><th>Name<th>${['Ash', 'Elm', 'Yew'].map(line).join('')}</table>
    <label><input type="checkbox" id="box"> Listed</label><button onclick="did(who + ' ' + box.checked)">Save</button>`);
  const { run } = await stage.record(page, { tree: 'Elm', listed: 'true' }, async (tools) => {
    await tools.click({ row: 'Elm', name: 'Edit' });
    await tools.run({ action, label: 'Listed' });
    await tools.click({ name: 'Save' });
  });
  completed(await run({ tree: 'Yew', ...(action === 'check' && { listed: 'false' }) }, briefly));
  expect(page.done).toEqual(['Yew false']);
});

describe('a drawn list that is labelled by its own choice', () => {
  /** Its hidden list has only the chosen option, and learns no label for a new one. */
  const list = (label, chosen) => `<div><label for="${label}">${label}</label><div>
    <select id="${label}" style="position:absolute;opacity:0;pointer-events:none"><option>${chosen}</select>
    <div><div role="combobox" aria-labelledby="${label}-shown" onclick="opened++; this.nextSibling.hidden = false"
      ><span>×</span> <span id="${label}-shown">${chosen}</span></div><ul hidden onclick="take(this, '${label}')"><li>Ash<li>Elm<li>Yew</ul></div>
    </div></div>`;
  const form = (stock, graft) => `${list('Stock', stock)}${list('Graft', graft)}
    <button onclick="save()">Save</button><script>
    let opened = 0;
    const shown = (label) => document.getElementById(label + '-shown');
    function take(options, label) {
      shown(label).textContent = event.target.textContent;
      document.getElementById(label).replaceChildren(new Option('', event.target.textContent));
      options.hidden = true;
    }
    const save = () => fetch(location.pathname + '/did', { method: 'POST', body: new URLSearchParams({
      stock: shown('Stock').textContent, graft: shown('Graft').textContent, opened }) });</script>`;

  test.each([
    ['itself', { selector: '#Graft + div [role=combobox]' }],
    ['its hidden list', { selector: '#Graft' }],
  ])('is worked once through %s, whatever the record has', async (_, target) => {
    const page = stage.page(form('Oak', 'Fir'));
    const { run } = await stage.record(page, { graft: 'Elm' }, async (tools) => {
      await tools.run({ action: 'select', ...target, values: ['Elm'] });
      await tools.click({ name: 'Save' });
    });
    page.html = form('Fir', 'Ash');
    completed(await run({ graft: 'Yew' }));
    expect(page.done).toEqual(['stock=Fir&graft=Yew&opened=1']);
  });
});

test('a hidden list is worked through the box before it, whose search field shows only once it is open', async () => {
  const list = (id) => `<div><div><div onclick="this.nextSibling.hidden = false">None</div><div hidden
    ><input role="combobox"><ul onclick="take(this.parentNode)"><li>Ash<li>Elm<li>Yew</ul></div></div
    ><select id="${id}" name="${id}" hidden><option>None<option>Ash<option>Elm<option>Yew</select></div>`;
  const page =
    stage.page(`<form>${list('stock')}${list('graft')}</form><button onclick="save()">Save</button><script>
    function take(drop) {
      drop.previousSibling.textContent = drop.parentNode.nextSibling.value = event.target.textContent;
      drop.hidden = true;
    }
    const save = () => fetch(location.pathname + '/did', {
      method: 'POST', body: new URLSearchParams(new FormData(document.forms[0])) });</script>`);
  const { run } = await stage.record(page, { stock: 'Elm' }, async (tools) => {
    await tools.run({ action: 'select', selector: '#stock', values: ['Elm'] });
    await tools.click({ name: 'Save' });
  });
  completed(await run({ stock: 'Yew' }));
  expect(page.done).toEqual(['stock=Yew&graft=None']);
});

test('a choice is seen in a box that has its own label for screen readers', async () => {
  const page = stage.page(`<div style="border:1px solid"><span id="chosen"></span><span>
    <label for="trees" style="position:absolute;left:-9999px">Trees</label>
    <input id="trees" style="border:0" onclick="options.hidden = false"></span></div>
    <ul id="options" hidden onclick="chosen.textContent = event.target.textContent; this.hidden = true"><li>Elm<li>Yew</ul>
    <button onclick="fetch(location.pathname + '/did', { method: 'POST', body: 'tree=' + chosen.textContent })">Save</button>`);
  const { run } = await stage.record(page, { tree: 'Elm' }, async (tools) => {
    await tools.run({ action: 'select', label: 'Trees', values: ['Elm'] });
    await tools.click({ name: 'Save' });
  });
  completed(await run({ tree: 'Yew' }));
  expect(page.done).toEqual(['tree=Yew']);
});

test.each([
  [
    'boxes that stand before their lists',
    (box, list) => box('stock') + list('stock') + box('graft') + list('graft'),
  ],
  [
    'a field with a list of its own',
    (box, list) => `${list('stock')}<div>${list('graft')}${box('graft')}</div>`,
  ],
  [
    'a field with a caption',
    (box, list) => `${list('stock')}<div><p>Graft</p>${box('graft')}</div>${list('graft')}`,
  ],
])("a hidden list is not worked through the next field's control, with %s", async (_, layout) => {
  const box = (
    id,
  ) => `<div><div role="combobox" onclick="this.nextSibling.hidden = false">None</div><ul hidden
    onclick="this.previousSibling.textContent = ${id}.value = event.target.textContent; this.hidden = true"
    ><li role="option">Ash<li role="option">Elm</ul></div>`;
  const list = (id) => `<select id="${id}" name="${id}" hidden><option>None<option>Ash<option>Elm</select>`;
  const page = stage.page(`<form>${layout(box, list)}</form>
    <button onclick="did(String(new URLSearchParams(new FormData(document.forms[0]))))">Save</button>`);
  const { page: tools } = await stage.session();
  await tools.navigate(page.url);
  await expect(
    tools.run({ action: 'select', selector: '#stock', values: ['Elm'], timeout_ms: 300 }),
  ).rejects.toThrow('not visible');
  await tools.click({ name: 'Save' });
  await expect.poll(() => page.done).toEqual(['stock=None&graft=None']);
});

test("an older entry on a record's other page confirms nothing", async () => {
  const tree = { keeper: 'Ada Lind', notes: ['Planted'] };
  let dropsNotes = false;
  const page = stage.page('');
  stage.site.pages[page.path] = ({ method, body }, response) => {
    if (method === 'GET')
      return `<!doctype html><a href="${page.path}/history">History</a><form method="post">
        <label>Keeper <input name="keeper" value="${tree.keeper}"></label>
        <label>Reason <input name="reason"></label><button>Save</button></form>`;
    const sent = new URLSearchParams(body);
    tree.keeper = sent.get('keeper');
    if (!dropsNotes) tree.notes.push(sent.get('reason'));
    response.writeHead(303, { location: page.path }).end();
  };
  stage.site.pages[`${page.path}/history`] = () =>
    `<!doctype html><table><tr><th>No.<th>Reason${tree.notes.map((note, at) => `<tr><td>${at + 1}<td>${note}`).join('')}</table>`;
  const { run, draft } = await stage.record(
    page,
    { keeper: 'Bo Reed', reason: 'Moved away' },
    async (tools) => {
      await tools.fill({ label: 'Keeper' }, 'Bo Reed');
      await tools.fill({ label: 'Reason' }, 'Moved away');
      await tools.click({ name: 'Save' });
    },
  );
  expect(draft.steps_yaml).toContain('also:');
  expect(await run({ keeper: 'Cy Moss', reason: 'Moved away' }), draft.steps_yaml).toMatchObject({
    confirmed: true,
  });
  dropsNotes = true;
  expect(await run({ keeper: 'Di Fern', reason: 'Moved away' })).toMatchObject({ confirmed: false });
  expect(tree.notes).toEqual(['Planted', 'Moved away', 'Moved away']);
});
