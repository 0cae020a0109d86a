import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { byAddress } from '../support/site.ts';
import { briefly, completed, folderOf, takeOver, useStage } from './stage.ts';

const stage = useStage();

const INVOICES = Array.from({ length: 7 }, (_, index) => ({
  number: `INV-${101 + index}`,
  date: `2031-0${index + 1}-15`,
  total: `$1,${index}00.10`,
}));

/** Three invoices a page, each with its file. */
function invoices() {
  const page = stage.page('');
  stage.site.pages[page.path] = (_request, _response, url) => {
    const at = Number(url.searchParams.get('page') ?? 0);
    const rows = INVOICES.slice(at * 3, at * 3 + 3).map(
      ({ number, date, total }) =>
        `<tr><td>${number}<td>${date}<td>${total}<td><a href="/invoice?number=${number}">Download</a>`,
    );
    const next = at < 2 ? `<a href="?page=${at + 1}">Next</a>` : '';
    return `<table><thead><tr><th>Invoice<th>Date<th>Total<th>File<tbody>${rows.join('')}</table>${next}`;
  };
  stage.site.pages['/invoice'] = (_request, response, url) => {
    const number = url.searchParams.get('number');
    response.writeHead(200, { 'content-disposition': `attachment; filename=${number}.txt` }).end(number);
  };
  return page;
}

test("the docs' example downloads each invoice newer than a date, and returns their totals", async () => {
  const page = invoices();
  const steps = readFileSync('docs/examples/new-invoices/steps.yaml', 'utf8');
  const { run, session } = await stage.written(
    page,
    steps.replaceAll('https://billing.example/invoices', page.url),
  );
  const result = await run({ since: '2031-03-01' });
  completed(result);
  const wanted = INVOICES.slice(2).map(({ number }) => number);
  expect(result.data).toMatchObject({ totals: [1200.1, 1300.1, 1400.1, 1500.1, 1600.1], total: 7000.5 });
  expect(await Promise.all(result.data.files.map((path) => session.files.readText(path)))).toEqual(wanted);
});

test('picks a row by comparison, and branches on it', async () => {
  const page = invoices();
  const { run } = await stage.written(
    page,
    `format: 2
params: { limit: { type: number } }
steps:
  - { action: extract, as: rows, columns: { Total: number } }
  - { action: pick, in: rows, by: Total, order: highest, as: largest }
  - action: if
    when: largest.Total > limit
    steps: [{ action: set, as: verdict, value: largest.Invoice }]
    else: [{ action: set, as: verdict, value: "'none'" }]`,
  );
  expect((await run({ limit: 1000 })).outputs.verdict).toBe('INV-107');
  expect((await run({ limit: 9000 })).outputs.verdict).toBe('none');
});

test('what is read after a slow request is its answer, and not what the page showed before', async () => {
  const page = stage.page(`<p>Due: <b id="due">0.00</b></p>
    <button onclick="this.disabled = true; fetch('/due').then((answer) => answer.ok && answer.text().then((text) => due.textContent = text))">Refresh</button>`);
  stage.site.pages['/due'] = '12.00';
  const { run } = await stage.record(page, {}, async (tools) => {
    await tools.click({ name: 'Refresh' });
    await tools.run({ action: 'read', selector: '#due' });
  });
  const resultWith = async (answer, options = {}) => {
    stage.site.pages['/due'] = answer;
    const { stopped, outputs } = await run({}, options);
    return stopped?.reason ?? Object.values(outputs)[0];
  };
  expect([
    await resultWith(() => delay(7000, '34.00')),
    await resultWith((_request, response) => delay(7000).then(() => void response.writeHead(504).end())),
    await resultWith(() => undefined, { timeout_ms: 2000 }),
  ]).toEqual(['34.00', 'check_failed', 'not_ready']);
});

describe("the last search's results", () => {
  const SEARCH = `
  - { action: fill, target: { label: Tree }, value: Elm }
  - { action: click, target: { role: button, name: Search } }`;
  const READ = '\n  - { action: read, target: { css: b }, as: found }';
  const slowly = (_response, tree) => delay(6000, tree);

  const inParts = (headers) => (response, tree) => {
    response.writeHead(200, { 'content-type': 'application/json', ...headers }).write(tree[0]);
    return delay(3000, tree.slice(1));
  };

  /** It shows Ash until `answer` has given another tree. */
  async function search({ answer, isForeign = false, onclick = 'lookUp()', rest = READ }) {
    const api = isForeign ? await byAddress(await stage.session({ browser: false }), stage.site.url('')) : '';
    stage.site.pages['/unread'] = (_request, response, { search }) =>
      void response
        .writeHead(200, { 'content-type': 'application/json', 'cache-control': search.slice(1) })
        .end('{}');
    stage.site.pages['/search'] = (_request, response, url) =>
      answer(response.setHeader('access-control-allow-origin', '*'), url.searchParams.get('q'));
    stage.site.pages['/hit'] = (_request, response) => void response.writeHead(503).end();
    stage.site.pages['/tree'] = (_request, _response, url) => `<b>${url.searchParams.get('name')}</b>`;
    stage.site.pages['/export'] = (_request, response, url) =>
      void response
        .writeHead(200, { 'content-disposition': `attachment; filename=${url.searchParams.get('name')}` })
        .end();
    const page = stage.page(`<input id="tree" aria-label="Tree"><button onclick="${onclick}">Search</button>
      <b id="found">Ash</b> <button onclick="location = '/tree?name=' + found.textContent">Open</button>
      <button onclick="location = '/export?name=' + found.textContent">Export</button><script>
      async function lookUp() {
        const answer = await fetch('${api}/search?q=' + tree.value);
        if (answer.ok) found.textContent = await answer.text();
      }</script>`);
    const { stopped, outputs } = await (await stage.written(page, `steps:${SEARCH}${rest}`)).run();
    return stopped?.reason ?? outputs.found;
  }

  test.each([
    ['an API on another domain is slow', { isForeign: true, answer: slowly }, 'Elm'],
    [
      'an API on another domain fails',
      { isForeign: true, answer: (response) => void response.writeHead(503).end() },
      'check_failed',
    ],
    ['the connection breaks', { answer: (response) => void response.destroy() }, 'check_failed'],
    [
      'the page asks only after a pause',
      { onclick: 'setTimeout(() => lookUp(), 700)', answer: (_, tree) => tree },
      'Elm',
    ],
    [
      'one answer leads to another that is slow',
      { onclick: 'setTimeout(() => fetch(location).then(lookUp), 700)', answer: slowly },
      'Elm',
    ],
    [
      'one is opened',
      { answer: slowly, rest: `\n  - { action: click, target: { name: Open } }${READ}` },
      'Elm',
    ],
    [
      'they are exported',
      { answer: slowly, rest: '\n  - { action: click, target: { name: Export }, download: found }' },
      'downloads/Elm',
    ],
    ['the body comes long after its headers', { answer: inParts({}) }, 'Elm'],
    [
      'a body that may not be stored comes in parts',
      { answer: inParts({ 'cache-control': 'no-store' }) },
      'Elm',
    ],
    [
      'the page never reads other answers',
      { onclick: "lookUp(); fetch('/unread?no-store'); fetch('/unread?private')", answer: (_, tree) => tree },
      'Elm',
    ],
    ['statistics fail', { onclick: "lookUp(); fetch('/hit')", answer: (_, tree) => tree }, 'Elm'],
  ])('are not taken for its own when %s', async (_, site, result) => {
    expect(await search(site)).toBe(result);
  });
});

test('a long poll that sends its headers first is no late answer to a click', async () => {
  let held;
  stage.site.pages['/changes'] = (_request, response) => {
    held = response.writeHead(200, { 'content-type': 'application/json' });
    held.write('{"results":[');
  };
  stage.site.pages['/price'] = () => {
    held.end(']}');
    return '34.00';
  };
  const page = stage.page(`<b id="price"></b>
    <button onclick="fetch('/price').then(async (answer) => price.textContent = await answer.text())">Ask</button>
    <script>(async () => { for (let seq = 0; ; seq++) await (await fetch('/changes?since=' + seq)).json() })()</script>`);
  const { run } = await stage.written(
    page,
    `steps:
  - { action: open, url: '${page.url}?anew' }
  - { action: click, target: { name: Ask } }
  - { action: read, target: { css: b }, as: price, timeout_ms: 2000 }`,
  );
  const { stopped, outputs } = await run();
  expect(stopped?.message ?? outputs.price).toBe('34.00');
});

test('a search is not made with a text that the page cut as it drew the field anew', async () => {
  const page = stage.page(`<input id="code" aria-label="Code"
    oninput="if (this.value.length === 4) this.outerHTML = '<input id=code aria-label=Code value=48>'">
    <button onclick="did(code.value)">Search</button>`);
  const { run } = await stage.written(
    page,
    `steps:
  - { action: fill, target: { label: Code }, value: '4821' }
  - { action: click, target: { name: Search } }`,
  );
  expect([(await run()).status, page.done]).toEqual(['stopped', []]);
});

test('a search that the page remembers has had its pause before a result is opened', async () => {
  const page = stage.page(`<input aria-label="Tree" value="Elm"
    oninput="clearTimeout(this.timer); this.timer = setTimeout(() => document.title = 'listed', 600)">
    <button onclick="did(document.title)">Open</button>`);
  const { run } = await stage.written(
    page,
    `steps:
  - { action: fill, target: { label: Tree }, value: Elm, awaits: GET /trees }
  - { action: click, target: { name: Open }, commit: true }`,
  );
  completed(await run());
  expect(page.done).toEqual(['listed']);
});

test('a table whose rows are slow to come is not empty, and a request that is held for good is no stop', async () => {
  stage.site.pages['/rows'] = () => delay(7000, '<tr><td>Ash<td>7');
  stage.site.pages['/held'] = () => undefined;
  const page = stage.page(`<table><thead><tr><th>Tree<th>Age<tbody id="rows"></table><script>
    fetch('/held');
    fetch('/rows').then(async (answer) => rows.innerHTML = await answer.text());
  </script>`);
  const { session, draft } = await stage.written(
    page,
    `start: ${page.url}\nsteps: [{ action: extract, as: rows }]`,
  );
  const { status, data } = await session.skills.run(draft.name, {});
  expect([status, data.rows]).toEqual(['completed', [{ Tree: 'Ash', Age: '7' }]]);
});

test('an optional step is not passed over while the data that brings its target is still to come', async () => {
  stage.site.pages['/extras'] = () =>
    delay(7500, '<button onclick="state.textContent = this.textContent">Express</button>');
  const page = stage.page(`<p>Delivery: <b id="state">Standard</b></p><div id="extras"></div>
    <button onclick="fetch('/extras').then(async (answer) => extras.innerHTML = await answer.text())">Options</button>`);
  const { run } = await stage.written(
    page,
    `steps:
  - { action: click, target: { role: button, name: Options } }
  - { action: click, target: { role: button, name: Express }, optional: true }
  - { action: read, target: { css: b }, as: delivery }`,
  );
  const { status, outputs } = await run();
  expect([status, outputs.delivery]).toEqual(['completed', 'Express']);
});

test('a value that is still "Loading…" when the time is up is no output', async () => {
  const { run } = await stage.written(
    stage.page('<p>Balance: <b>Loading…</b>'),
    'steps: [{ action: read, target: { css: b }, as: balance }]',
  );
  const { stopped, outputs } = await run({}, briefly);
  expect(stopped?.reason ?? outputs).toBe('not_ready');
});

test('a repeat ends at its condition, or stops at its bound', async () => {
  const page = stage.page(
    `<button onclick="if (++this.value > 2) this.after('The end')" value="0">More</button>`,
  );
  const repeat = (max) => `format: 2
steps:
  - { action: repeat, until: { text: The end }, max: ${max}, steps: [{ action: click, target: { name: More } }] }`;
  completed(await (await stage.written(page, repeat(3))).run());
  expect((await (await stage.written(page, repeat(2))).run()).stopped.message).toContain('after 2 rounds');
});

test('a loop that never touches the page can be canceled', async () => {
  const { runs } = stage.computer;
  const { run } = await stage.written(
    stage.page(''),
    `steps:
  - action: repeat
    times: 10000
    max: 10000
    steps: [{ action: repeat, times: 10000, max: 10000, steps: [{ action: set, as: x, value: '1' }] }]`,
  );
  const running = run();
  await expect.poll(async () => (await runs.list())[0].state).toBe('running');
  await runs.cancel((await runs.list())[0].id);
  expect((await running).stopped.reason).toBe('interrupted');
});

test('one skill calls another for each item, and goes on from the item that stopped', async () => {
  const buttons = (...names) =>
    names.map((name) => `<button onclick="did('${name}')">${name}</button>`).join('');
  const page = stage.page(buttons('Ash', 'Yew'));
  const inner = await stage.computer.skills.import(
    folderOf(
      'fell',
      `params: { tree: {} }
steps:
  - { action: click, target: { role: button, name: "{{tree}}" } }
  - { action: read, target: { role: button, name: "{{tree}}" }, as: felled }`,
    ),
  );
  await stage.computer.skills.activate(inner.name, inner.version);
  const { run, session, draft } = await stage.written(
    page,
    `format: 2
params: { trees: { type: list } }
steps:
  - action: for_each
    in: trees
    as: tree
    steps: [{ action: call, skill: fell, params: { tree: "{{tree}}" }, as: results }]`,
  );
  const trees = ['Ash', 'Elm', 'Yew'];
  expect((await run({ trees }, briefly)).stopped).toMatchObject({ step: 1, item: 2, reason: 'not_found' });
  page.html = buttons(...trees);
  await session.page.navigate(page.url);
  const rest = await session.skills.run(draft.name, { trees }, { from_step: 1 });
  expect(rest.data.results).toEqual([{ felled: 'Elm' }, { felled: 'Yew' }]);
  expect(page.done).toEqual(trees);
});

test('the drafter sees that one thing was done to every match', async () => {
  const inbox = (...senders) =>
    `<table>${senders.map((sender, index) => `<tr><td>${sender}<td>Letter ${index}<td><button id="b${index}" onclick="did('${index}'); this.closest('tr').remove()">Archive</button>`).join('')}</table>`;
  const page = stage.page(inbox('Ada', 'Bob', 'Ada', 'Cy'));
  const { run } = await stage.record(page, { sender: 'Ada' }, async (tools) => {
    for (const selector of ['#b0', '#b2']) await tools.click({ selector });
  });
  page.html = inbox('Bob', 'Ada', 'Bob', 'Cy', 'Bob');
  completed(await run({ sender: 'Bob' }));
  expect(page.done).toEqual(['0', '2', '4']);
});

test('the drafter sees that a step was done as many times as a value says', async () => {
  const page = stage.page(`<button onclick="did('more')">Add one</button>`);
  const { run } = await stage.record(page, { count: 3 }, async (tools) => {
    for (let round = 0; round < 3; round++) await tools.click({ name: 'Add one' });
  });
  completed(await run({ count: 5 }));
  expect(page.done).toHaveLength(5);
});

test('an item is found in a list that gives a role only to the one with the focus', async () => {
  const item = (name, role = '') => `<li><span class="entry" ${role} onclick="did('${name}')">${name}</span>`;
  const page = stage.page(`<ul>${item('Cedar', 'role="button" tabindex="0"')}</ul>`);
  const { run } = await stage.record(page, { tree: 'Cedar' }, (tools) => tools.click({ name: 'Cedar' }));
  page.html = `<ul>${item('Cedar', 'role="button" tabindex="0"')}${item('Birch')}</ul>`;
  completed(await run({ tree: 'Birch' }));
  expect(page.done).toEqual(['Birch']);
});

test('a list that draws only some of its rows is searched by scrolling', async () => {
  const page =
    stage.page(`<div id="pane" style="height:300px;overflow:auto"><div id="all" style="height:6000px;position:relative"></div></div>
    <script>(pane.onscroll = () => {
      const first = Math.floor(pane.scrollTop / 30);
      all.innerHTML = Array.from({ length: 11 }, (_, at) => first + at).map((row) =>
        '<div style="position:absolute;top:' + row * 30 + 'px"><button onclick="did(' + row + ')">Tree ' + row + '</button></div>').join('');
    })()</script>`);
  const { run } = await stage.record(page, { tree: 'Tree 3' }, (tools) => tools.click({ name: 'Tree 3' }));
  completed(await run({ tree: 'Tree 45' }));
  expect(page.done).toEqual(['45']);
});

test('a person mends a stop by showing the step, with no model', async () => {
  const form = (button) =>
    `<input aria-label="Note"><button id="go" onclick="did(document.querySelector('input').value)">${button}</button>`;
  const page = stage.page(form('Send'));
  const { run, session, draft } = await stage.record(page, { note: 'Hose' }, async (tools) => {
    await tools.fill({ label: 'Note' }, 'Hose');
    await tools.click({ name: 'Send' });
  });
  page.html = form('Hand in').replace('id="go"', 'id="new"');
  expect((await run({ note: 'Rake' }, briefly)).stopped.step).toBe(2);
  const person = await takeOver(session);
  await person.click('#new');
  await expect.poll(() => page.done).toEqual(['Rake']);
  await session.control.release();
  const mended = await session.skills.teach({ goal: 'Send the note', mend: true });
  expect(mended).toMatchObject({ name: draft.name, version: 2 });
  completed(await (await stage.runner(session, mended, page)).run({ note: 'Spade' }));
  expect(page.done).toEqual(['Spade']);
});
