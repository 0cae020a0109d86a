import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useStage } from './stage.ts';

const stage = useStage();

/** A page that lists its records from JSON, and saves by fetch. `save` is the server's part. */
function register(records = []) {
  const page = stage.page('');
  const site = { page, records, posts: 0, listStatus: 200, save: (record) => records.push(record) && {} };
  const json = (response, status, body) =>
    void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  stage.site.pages[`${page.path}/list`] = (_, response) => json(response, site.listStatus, records);
  stage.site.pages[`${page.path}/save`] = ({ body }, response) => {
    site.posts++;
    const record = JSON.parse(body);
    const { status = 200, answer = record } = site.save(record);
    json(response, status, answer);
  };
  page.html = `<label>Name <input id="who"></label><button onclick="save()">Save</button><p id="rows"></p><script>
    const save = () => fetch('${page.path}/save', { method: 'POST', body: JSON.stringify({ name: who.value }) });
    fetch('${page.path}/list').then(async (answer) => {
      if (answer.ok && (await answer.json()).length) rows.innerHTML = '<button onclick="save()">Delete</button>';
    });</script>`;
  return site;
}

const saving = (page, action, ...checks) => `
  - { action: fill, target: { label: Name }, value: '{{name}}' }
  - action: click
    target: { name: Save }
    commit:
      request: POST ${page.path}/${action}
      ${checks.join('\n      ')}`;

const adding = ({ page }, more = '') =>
  saving(
    page,
    'save',
    `fields: { name: '{{name}}' }`,
    `answer: { name: '{{name}}' }`,
    `verify: { url: '${page.url}', in: GET ${page.path}/list, at: '*', fields: { name: '{{name}}' }, adds: true${more} }`,
  );

const skillOf = ({ page }, steps) =>
  stage.written(
    page,
    `format: 3\nparams: { name: { default: Ada Reed } }\nstart: ${page.url}\nsteps:${steps}`,
  );

test('a record that the site stored under another name is never called unsent', async () => {
  const site = register();
  const { run } = await skillOf(site, adding(site));
  expect(await run({ name: 'Bo' })).toMatchObject({ status: 'completed', confirmed: true });
  for (const [name, state] of [
    ['ada reed', 'committed'],
    ['Customer 7', 'unknown'],
  ]) {
    site.save = () => site.records.push({ name }) && { answer: { name } };
    expect(await run({ name: state === 'committed' ? 'Ada Reed' : 'Cy' })).toMatchObject({
      status: 'stopped',
      sent: { state },
    });
  }
});

test.each([
  ['another record', 'Older', 'unknown'],
  ['a blank field', '', 'unknown'],
  ['the name in other case', 'ada reed', 'committed'],
])('a landing page with %s (%j) leaves the save %s', async (_, shown, state) => {
  const page = stage.page('');
  page.html = `<form method="post" action="${page.path}/add"><label>Name <input name="name"></label><button>Save</button></form>`;
  stage.site.pages[`${page.path}/add`] = (_, response) =>
    void response.writeHead(303, { location: `${page.path}/7` }).end();
  stage.site.pages[`${page.path}/7`] = `<input name="name" value="${shown}">`;
  const steps = saving(
    page,
    'add',
    `status: 3xx`,
    `verify: { from: landing, in: page, fields: { field name: '{{name}}' }, adds: true }`,
  );
  const { run } = await skillOf({ page }, steps);
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state } });
});

const BY_LINK = `row: '{{name}}', in: page, fields: { Name: '{{name}}' }`;
const IN_LIST = `in: row, fields: { article a: '{{name}}' }`;

test.each([
  [10, 'unknown', BY_LINK],
  [7, 'nothing', BY_LINK],
  [10, 'unknown', IN_LIST],
  [7, 'nothing', IN_LIST],
])(
  'after a server error, %i rows in a box beside a menu leave the save %s: %s',
  async (rows, state, look) => {
    const page = stage.page('');
    const links = (count, tag) =>
      [...'abcdefghij'.slice(0, count)]
        .map((name) => `<${tag}><a href="/${tag}/${name}">${name}</a></${tag}>`)
        .join('');
    page.html = `<ul>${links(2, 'li')}</ul><div class="box">${links(rows, 'article')}</div><div class="box">
    <label>Name <input id="who"></label><button onclick="fetch('${page.path}/add', { method: 'POST', body: who.value })">Save</button></div>`;
    stage.site.pages[`${page.path}/add`] = (_, response) => void response.writeHead(500).end();
    const steps = saving(page, 'add', `verify: { url: '${page.url}', ${look}, adds: true }`);
    const { run } = await skillOf({ page }, steps);
    expect(await run()).toMatchObject({ status: 'stopped', sent: { state } });
  },
);

test.each([
  ['is whole, and lacks it', 'nothing', true, ({ records }) => records.pop()],
  ['fails too', 'unknown', false, (site) => Object.assign(site, { listStatus: 502 })],
  [
    'does not come',
    'unknown',
    false,
    ({ page }) => Object.assign(stage.site.pages, { [`${page.path}/list`]() {} }),
  ],
  ['has become shorter', 'unknown', true, ({ records }) => records.splice(1)],
])('a save that failed, where the list then %s, is %s', async (_, state, isCounted, change) => {
  const site = register([{ name: 'Bo' }, { name: 'Cy' }]);
  const { page } = site;
  page.html += `<ul><li><a href="/">Home</a></ul><div id="all"></div><script>
    fetch('${page.path}/list').then(async (answer) => {
      if (answer.ok) all.innerHTML = (await answer.json()).map(({ name }) => '<article><a href="/' + name + '">' + name + '</a></article>').join('');
    });</script>`;
  const look = `verify: { ${isCounted ? `url: '${page.url}'` : 'from: form'}, ${BY_LINK}, adds: true }`;
  const { run } = await skillOf(site, adding(site).replace(/verify: .*/, look));
  site.save = (record) => {
    site.records.push(record);
    change(site);
    return { status: 502 };
  };
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state } });
});

test.each([
  ['its row', `in: row, fields: { Name: '{{name}}', Size: '{{size}}' }`],
  ['its form', `row: '{{name}}', in: page, fields: { field size: '{{size}}' }`],
])("a box round a list lends a record no other record's value, in %s", async (_, look) => {
  const [page, list] = [stage.page(''), stage.page('')];
  const sizes = { Ash: 'Tall', Elm: 'Low' };
  let keeps = true;
  const names = Object.keys(sizes);
  const rowOf = (name) => `<tr><td>${name}<td>${sizes[name]}<td><a href="${list.path}/${name}/edit">Edit</a>`;
  stage.site.pages[list.path] = () =>
    `<div class="card"><h1>Trees</h1></div><div class="card"><table><tr><th>Name<th>Size<th>${names.map(rowOf).join('')}</table></div>`;
  for (const name of names)
    stage.site.pages[`${list.path}/${name}/edit`] = () => `<input name="size" value="${sizes[name]}">`;
  page.html = `<form method="post" action="${page.path}/save"><label>Size <input name="size"></label><button>Save</button></form>`;
  stage.site.pages[`${page.path}/save`] = ({ body }) => {
    if (keeps) sizes.Elm = new URLSearchParams(body).get('size');
    return 'Thanks';
  };
  const { run } = await stage.written(
    page,
    `format: 3\nparams: { name: { default: Elm }, size: {} }\nstart: ${page.url}\nsteps:
  - { action: fill, target: { label: Size }, value: '{{size}}' }
  - action: click
    target: { name: Save }
    commit: { request: POST ${page.path}/save, verify: { url: '${list.url}', ${look} } }`,
  );
  expect(await run({ size: 'Wide' })).toMatchObject({ status: 'completed', confirmed: true });
  keeps = false;
  expect(await run({ size: 'Tall' })).toMatchObject({ status: 'stopped', confirmed: false });
});

/** A drafted skill that adds to a list whose rows lead to the rest of each record. `fails` answers 500 once it has stored one. */
async function taughtOnList(names, { shown = (name) => name, most = Infinity } = {}) {
  const [list, form] = [`/trees-${'x'.repeat(names.length)}`, stage.page('')];
  const site = { trees: names.map((name) => ({ name, note: 'Old' })), fails: false };
  const { pages } = stage.site;
  form.html = `<form method="post" action="${list}"><label>Name <input name="name"></label><label>Note <input name="note"></label><button>Save</button></form>`;
  pages[list] = ({ method, body }, response) => {
    const rows = site.trees.map(
      ({ name }, id) => `<tr><td><a href="${list}/${id}">${shown(name)}</a><td>Tree`,
    );
    if (method === 'GET') return `<table><tr><th>Name<th>Kind${rows.slice(0, most).join('')}</table>`;
    site.trees.push(Object.fromEntries(new URLSearchParams(body)));
    response.writeHead(site.fails ? 500 : 303, { location: list }).end();
  };
  for (let id = 0; id < 20; id++)
    pages[`${list}/${id}`] = () =>
      `<dl><dt>Name<dd>${site.trees[id].name}<dt>Note<dd>${site.trees[id].note}</dl>`;
  const { run } = await stage.record(form, { name: 'Maple', note: 'Pruned' }, async (tools) => {
    await tools.fill({ label: 'Name' }, 'Maple');
    await tools.fill({ label: 'Note' }, 'Pruned');
    await tools.click({ name: 'Save' });
  });
  expect(await run({ name: 'Oak', note: 'Watered' })).toMatchObject({ confirmed: true });
  site.fails = true;
  return run;
}

test('a row whose name the list shortens or respells does not show that a failed save left nothing', async () => {
  const shown = (name) =>
    name.length > 20 ? `${name.slice(0, 17)}...` : name.replace(/^./, (first) => first.toUpperCase());
  const run = await taughtOnList(['Ash', 'Elm'], { shown });
  for (const name of ['Weeping willow by the pond', 'rowan'])
    expect.soft((await run({ name, note: 'Planted' })).sent).toMatchObject({ state: 'unknown' });
});

test('nor does a list of a round length that has an older namesake', async () => {
  const run = await taughtOnList(['Ash', 'Beech', 'Cedar', 'Elm', 'Fir', 'Larch', 'Lime', 'Yew'], {
    most: 10,
  });
  expect((await run({ name: 'Ash', note: 'Planted' })).sent).toMatchObject({ state: 'unknown' });
});

test('a row does not have the state of the one row within it', async () => {
  const page = stage.page('');
  const closed = new Set(['Buy seeds']);
  let fails = false;
  const task = (name, within = '') =>
    `<li><span class="name">${name}</span> <span class="state">${closed.has(name) ? 'Done' : 'Waiting'}</span>
    ${closed.has(name) ? '' : `<form method="post"><button name="task" value="${name}">Finish</button></form>`}${within}</li>`;
  stage.site.pages[page.path] = ({ method, body }, response) => {
    if (method === 'GET')
      return `<ul>${task('Mow lawn')}${task('Rake leaves')}${task('Sow beans', `<ul>${task('Buy seeds')}</ul>`)}</ul>`;
    if (!fails) closed.add(new URLSearchParams(body).get('task'));
    response.writeHead(fails ? 500 : 303, { location: page.path }).end();
  };
  const { run } = await stage.record(page, { task: 'Mow lawn' }, (tools) =>
    tools.click({ selector: 'button[value="Mow lawn"]' }),
  );
  fails = true;
  expect(await run({ task: 'Sow beans' })).toMatchObject({
    status: 'stopped',
    confirmed: false,
    sent: { state: 'nothing' },
  });
  fails = false;
  expect(await run({ task: 'Sow beans' })).toMatchObject({ status: 'completed', confirmed: true });
});

test('an error status counts as nothing sent only if the site lacks the record', async () => {
  const site = register();
  const { run } = await skillOf(site, adding(site));
  site.save = () => ({ status: 402 });
  expect((await run()).sent.state).toBe('nothing');
  site.save = (record) => site.records.push(record) && { status: 402 };
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'committed' } });
});

test('a list that could not be read before is not taken for an empty one', async () => {
  const site = register([{ name: 'Ada Reed' }]);
  const { run } = await skillOf(site, adding(site));
  site.listStatus = 500;
  site.save = () => Object.assign(site, { listStatus: 200 }) && { answer: { error: 'Taken' } };
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'unknown' } });
});

test('a button that is missing since its data did not come confirms nothing', async () => {
  const site = register([{ name: 'Ada Reed' }]);
  const { page } = site;
  const { run } = await skillOf(
    site,
    `
  - { action: wait, expect: { no_text: '{{name}}' } }
  - action: click
    target: { name: Delete }
    commit:
      request: POST ${page.path}/save
      verify: { from: form, in: page, fields: {}, gone: { name: Delete } }`,
  );
  site.save = () => Object.assign(site, { listStatus: 502 }) && { status: 502 };
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'unknown' } });
  site.listStatus = 200;
  site.save = () => ({ status: 502 });
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'nothing' } });
});

test('nor does a page that lacks the button and shows nothing of the record', async () => {
  const site = register([{ name: 'Ada Reed' }]);
  const { page } = site;
  const { html } = page;
  const { run } = await skillOf(
    site,
    `
  - action: click
    target: { name: Delete }
    commit:
      request: POST ${page.path}/save
      verify: { from: form, in: page, fields: {}, gone: { name: Delete } }`,
  );
  site.save = () => Object.assign(page, { html: '<h1>We will be back soon</h1>' }) && { status: 502 };
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'unknown' } });
  page.html = html;
  site.save = () => site.records.pop() && {};
  expect(await run()).toMatchObject({ status: 'completed', confirmed: false });
});

test('after a failed answer, a list that has grown or may have a filter does not show that nothing was sent', async () => {
  const site = register([{ name: 'Bo' }]);
  const { page } = site;
  page.html += '<label>State <select><option>Open<option>Closed</select></label>';
  const { run } = await stage.written(
    page,
    `format: 3
params: { name: { default: Ada Reed }, state: { choices: [Open, Closed], default: Open } }
start: ${page.url}
steps:
  - { action: select, target: { label: State }, value: '{{state}}' }${adding(site)}`,
  );
  site.save = () => ({ status: 500 });
  expect((await run()).sent.state).toBe('nothing');
  expect((await run({ state: 'Closed' })).sent.state).toBe('unknown');
  site.save = () => site.records.push({ name: 'Customer 7' }) && { status: 500 };
  expect((await run()).sent.state).toBe('unknown');
});

test.each([
  ['adds an entry', 'skipped', ['10', '12']],
  ['sets a price', 'completed', ['10']],
])('a row that comes back after another, for a skill that %s, is %s', async (kind, state, prices) => {
  const page = stage.page('');
  let records = [{ item: 'Elm', price: '1' }];
  stage.site.pages[page.path] = ({ method, body }, response) => {
    if (method === 'GET')
      return `<form method="post"><label>Item <input name="item"></label><label>Price <input name="price"></label><button>Save</button></form>
        <table><tr><th>Item<th>Price${records.map(({ item, price }) => `<tr><td>${item}<td>${price}`).join('')}</table>`;
    const record = Object.fromEntries(new URLSearchParams(body));
    records = [...records.filter(({ item }) => kind === 'adds an entry' || item !== record.item), record];
    response.writeHead(303, { location: page.path }).end();
  };
  const { draft } = await stage.record(page, { item: 'Yew', price: '77' }, async (tools) => {
    await tools.fill({ label: 'Item' }, 'Yew');
    await tools.fill({ label: 'Price' }, '77');
    await tools.click({ name: 'Save' });
  });
  const { batches } = stage.computer;
  const send = async (price) =>
    (await batches.wait((await batches.start({ skill: draft.name, content: `item,price\nAsh,${price}` })).id))
      .counts;
  expect([await send(10), await send(12), await send(10)]).toMatchObject([
    { completed: 1 },
    { completed: 1 },
    { [state]: 1 },
  ]);
  expect(records.filter(({ item }) => item === 'Ash').map(({ price }) => price)).toEqual(prices);
});

test("the last commit's record does not confirm an earlier one", async () => {
  const [first, second] = [register(), register()];
  const both = (more) =>
    `${adding(first, more)}\n  - { action: open, url: '${second.page.url}' }${adding(second)}`;
  expect((await (await skillOf(first, both(''))).run()).confirmed).toBe(true);
  const { run } = await skillOf(first, both(', unchecked: phone'));
  expect(await run({ name: 'Bo' })).toMatchObject({ status: 'completed', confirmed: false });
});

test('a page whose data comes in parts is read back once it is whole', async () => {
  const site = register([{ name: 'Bo' }]);
  const { run } = await skillOf(site, adding(site));
  site.save = (record) => {
    site.records.push(record);
    stage.site.pages[`${site.page.path}/list`] = (_, response) => {
      response.writeHead(200, { 'content-type': 'application/json' }).write(' ');
      return delay(1500, JSON.stringify(site.records));
    };
    return {};
  };
  expect(await run()).toMatchObject({ status: 'completed', confirmed: true });
});

test('a retry does not repeat a save that the site took and has yet to list', async () => {
  const site = register();
  const { draft } = await skillOf(site, adding(site));
  const { batches } = stage.computer;
  site.save = () => ({});
  const { id } = await batches.start({ skill: draft.name, content: 'name\nAda Reed' });
  const retried = () => batches.resume(id, { retry: true }).then(() => batches.wait(id));
  expect((await batches.wait(id)).counts).toMatchObject({ unknown: 1 });
  expect((await retried()).counts).toMatchObject({ unknown: 1 });
  site.records.push({ name: 'Ada Reed' });
  expect((await retried()).counts).toMatchObject({ completed: 1 });
  expect(site.posts).toBe(1);
});

test("an older entry on the form's own page does not confirm one that was dropped", async () => {
  const site = register([{ name: 'Ada Reed' }]);
  const { run } = await skillOf(site, adding(site).replace(/url: '.*?'/, 'from: form'));
  expect(await run()).toMatchObject({ status: 'completed', confirmed: true });
  site.save = () => ({});
  expect(await run()).toMatchObject({ status: 'stopped', confirmed: false });
});

test.each([
  ['a blank field', '', '/card'],
  ['a filled field', 'No news', '/leaf'],
  ['an address with an id', 'No news', '/cards/4711'],
])('nor does an older note, where a page shows only the latest: %s', async (_, text, path) => {
  const [card, form] = [{ path, url: stage.site.url(path), done: [] }, stage.page('')];
  const notes = [];
  let keeps = true;
  const fields = `<form method="post" action="${form.path}/add"><label>Text <input name="text" value="${text}"></label><button>Add</button></form>`;
  stage.site.pages[`${form.path}/add`] = ({ body }, response) => {
    if (keeps) notes.push(new URLSearchParams(body).get('text'));
    response.writeHead(303, { location: card.path }).end();
  };
  stage.site.pages[card.path] = () => `<dl><dt>Latest note<dd>${notes.at(-1)}</dl>${fields}`;
  form.html = `${fields}<a href="${card.path}">Back</a>`;
  for (const start of [card, form]) {
    keeps = true;
    const { run } = await stage.record(start, { text: 'Pruned twice' }, async (tools) => {
      await tools.fill({ label: 'Text' }, 'Pruned twice');
      await tools.click({ name: 'Add' });
    });
    // A card with an id can't be looked at before the save leads there.
    const confirmed = start === card || !path.includes('4711');
    expect(await run({ text: 'Called back' })).toMatchObject({ status: 'completed', confirmed });
    keeps = false;
    expect(await run({ text: 'Called back' })).toMatchObject({ confirmed: false });
  }
  expect(notes).toHaveLength(4);
});

test("a value that only the record's history shows is compared there", async () => {
  const page = stage.page('');
  const kept = { text: 'Old text', reason: 'Old reason' };
  const html = (response, body) => void response.writeHead(200, { 'content-type': 'text/html' }).end(body);
  stage.site.pages[`${page.path}/history`] = (_, response) =>
    html(response, `<dl><dt>Reason<dd>${kept.reason}</dl>`);
  stage.site.pages[page.path] = ({ method, body }, response) => {
    const { text, reason } = Object.fromEntries(new URLSearchParams(body));
    if (method === 'POST') Object.assign(kept, { text, reason: reason.slice(0, 20) });
    if (method === 'POST') return void response.writeHead(303, { location: page.path }).end();
    html(
      response,
      `<dl><dt>Now<dd>${kept.text}</dl><a href="${page.path}/history">Past</a><form method="post">
      <label>Text <input name="text"></label><label>Why <input name="reason"></label><button>Save</button></form>`,
    );
  };
  const params = { text: 'Water weekly', reason: 'It was dry' };
  const { run } = await stage.record(page, params, async (tools) => {
    await tools.fill({ label: 'Text' }, params.text);
    await tools.fill({ label: 'Why' }, params.reason);
    await tools.click({ name: 'Save' });
  });
  expect(await run({ text: 'Water daily', reason: 'Still dry' })).toMatchObject({ confirmed: true });
  expect(await run({ text: 'Never water', reason: 'It has rained for weeks on end' })).toMatchObject({
    status: 'stopped',
    sent: { state: 'committed' },
  });
});

test.each([
  ['links', (next) => `<a href="?page=${next}">Next</a>`],
  ['buttons', (next) => `<button onclick="location.search = 'page=${next}'">Next</button>`],
])('a record is looked for through the pages of a list, by its %s', async (kind, pager) => {
  const [list, form] = [{ path: `/by-${kind}` }, stage.page('')];
  const names = ['Ash', 'Beech', 'Cedar', 'Elm', 'Fir', 'Larch', 'Lime'];
  let guard = '';
  let takesTwin = false;
  form.html = `<form method="post" action="${list.path}"><label>Name <input name="name"></label><button>Save</button></form>`;
  stage.site.pages[list.path] = ({ method, body }, response, { searchParams }) => {
    const name = new URLSearchParams(body).get('name');
    if (takesTwin && name === 'Ash' && names.push(name)) return void response.writeHead(500).end();
    if (method === 'POST' && (names.includes(name) || name === 'Weed')) return '<p>Not saved';
    if (method === 'POST' && names.push(name.slice(0, 20)))
      return void response.writeHead(303, { location: list.path }).end();
    const page = Number(searchParams.get('page') ?? 0);
    const rows = names.slice(page * 3, page * 3 + 3).map((each) => `<tr><td>${each}<td>Tree`);
    return `<table><tr><th>Name<th>Kind${rows.join('')}</table><nav>${names[page * 3 + 3] ? pager(page + 1 + guard) : ''}</nav>`;
  };
  const { run } = await stage.record(form, { name: 'Maple' }, async (tools) => {
    await tools.fill({ label: 'Name' }, 'Maple');
    await tools.click({ name: 'Save' });
  });
  expect(await run({ name: 'Oak' })).toMatchObject({ status: 'completed', confirmed: true });
  for (const [name, state] of [
    ['Oak', 'nothing'],
    ['Weed', 'nothing'],
    ['Weeping willow by the pond', 'committed'],
  ])
    expect(await run({ name })).toMatchObject({ status: 'stopped', sent: { state } });
  // Its row on the last page looks just like the older one on the first.
  takesTwin = true;
  expect(await run({ name: 'Ash' })).toMatchObject({ status: 'stopped', sent: { state: 'unknown' } });
  guard = '&csrf=k3';
  expect((await run({ name: 'Yew' })).confirmed).toBe(false);
  expect(stage.site.requests.filter(({ url }) => url.searchParams.has('csrf'))).toEqual([]);
});

test('a record that was searched for, and has its values already, needs no save', async () => {
  const page = stage.page(`<input aria-label="Search"><a href="#elm">Elm</a>
    <input aria-label="Note" name="note" value="Tall" oninput="save.disabled = value === 'Tall'">
    <button id="save" disabled onclick="did('saved')">Save</button>`);
  const { run } = await stage.written(
    page,
    `format: 3\nparams: { name: {}, note: {} }\nsteps:
  - { action: fill, target: { label: Search }, value: '{{name}}' }
  - { action: click, target: { role: link, name: '{{name}}' } }
  - { action: fill, target: { label: Note }, value: '{{note}}' }
  - action: click
    target: { name: Save }
    commit: { request: POST ${page.path}/did, verify: { from: form, in: page, fields: { field note: '{{note}}' } } }`,
  );
  expect(await run({ name: 'Elm', note: 'Tall' })).toMatchObject({
    confirmed: true,
    sent: { state: 'nothing' },
  });
  expect(await run({ name: 'Elm', note: 'Short' })).toMatchObject({ status: 'stopped' });
  expect(page.done).toEqual(['saved']);
});

test('a 401 is a refusal while the page still gets its data', async () => {
  const site = register();
  const { run } = await skillOf(site, adding(site));
  site.save = () => ({ status: 401 });
  expect(await run()).toMatchObject({ stopped: { reason: 'refused' }, sent: { state: 'nothing' } });
  site.save = () => Object.assign(site, { listStatus: 401 }) && { status: 401 };
  expect((await run()).stopped.reason).toBe('signed_out');
});

test("an older record is counted before the run, also by an id that only the run's steps find", async () => {
  const site = register([{ name: 'Ada Reed', size: '7' }]);
  site.page.html = site.page.html
    .replace(
      '<button',
      '<select id="size" aria-label="Size"><option value="6">Small<option value="7">Large</select><button',
    )
    .replace('who.value', 'who.value, size: size.value');
  const steps = adding(site).replace(
    "'{{name}}' }, adds",
    "'{{name}}', size: { value: '{{size}}', as: id } }, adds",
  );
  const { run } = await stage.written(
    site.page,
    `format: 3\nparams: { name: { default: Ada Reed }, size: {} }\nstart: ${site.page.url}\nsteps:
  - { action: select, target: { label: Size }, value: '{{size}}' }${steps}`,
  );
  expect(await run({ size: 'Small' })).toMatchObject({ status: 'completed', confirmed: true });
  site.save = () => ({ status: 500, answer: {} });
  expect(await run({ size: 'Large' })).toMatchObject({ status: 'stopped', sent: { state: 'nothing' } });
});

test("a list in the browser's cache does not hide an older record", async () => {
  const site = register();
  const list = stage.site.pages[`${site.page.path}/list`];
  stage.site.pages[`${site.page.path}/list`] = (request, response) =>
    list(request, response.setHeader('cache-control', 'max-age=600'));
  const { run } = await skillOf(site, adding(site));
  await run({}, { dry_run: true });
  site.records.push({ name: 'Ada Reed' });
  site.save = () => ({ status: 500, answer: {} });
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'nothing' } });
});

test("a record's page is not pinned by a number that the start has elsewhere, and a form that comes back is a refusal", async () => {
  const notes = { 1: '', 2: '' };
  const { pages } = stage.site;
  pages['/report/1'] =
    '<table><tr><th>Name<tr><td><a href="/ticket/1">Ash</a><tr><td><a href="/ticket/2">Birch</a></table>';
  const form = (note = '') =>
    `<form method="post"><label>Note <input name="note" value="${note}"></label><button>Save</button></form>`;
  for (const id of [1, 2]) {
    pages[`/ticket/${id}`] = ({ method, body }, response) => {
      const note = new URLSearchParams(body).get('note');
      if (method === 'GET' || note.includes('!')) return form(note ?? '');
      notes[id] = note;
      response.writeHead(303, { location: `/notes/${id}` }).end();
    };
    pages[`/notes/${id}`] = () => `<dl><dt>Note<dd>${notes[id]}</dl>`;
  }
  const start = { url: stage.site.url('/report/1'), done: [] };
  const { run } = await stage.record(start, { name: 'Ash', note: 'Pruned' }, async (tools) => {
    await tools.click({ name: 'Ash' });
    await tools.fill({ label: 'Note' }, 'Pruned');
    await tools.click({ name: 'Save' });
  });
  // The run has not seen that page before, so it may show an older note.
  expect(await run({ name: 'Birch', note: 'Watered' })).toMatchObject({
    status: 'completed',
    confirmed: false,
  });
  expect(await run({ name: 'Birch', note: 'Felled!' })).toMatchObject({
    status: 'stopped',
    sent: { state: 'nothing' },
  });
  expect(notes).toEqual({ 1: 'Pruned', 2: 'Watered' });
});

test("a link that deletes at its list's own address is refused in a dry run, and read back", async () => {
  const trees = new Map([
    ['1', 'Ash'],
    ['2', 'Birch'],
    ['3', 'Cedar'],
    ['4', 'Kept'],
  ]);
  const page = stage.page('');
  stage.site.pages[page.path] = (_, response, { searchParams }) => {
    const line = ([id, name]) => `<tr><td>${name}<td><a href="?del=${id}">Delete</a>`;
    if (!searchParams.has('del'))
      return `<table><tr><th>Name<th>Action${[...trees].map(line).join('')}</table>`;
    if (searchParams.get('del') !== '4') trees.delete(searchParams.get('del'));
    response.writeHead(302, { location: page.path }).end();
  };
  const { run, draft } = await stage.record(page, { name: 'Ash' }, (tools) =>
    tools.click({ name: 'Delete', row: 'Ash' }),
  );
  expect((await run({ name: 'Birch' }, { dry_run: true })).stopped.reason).toBe('dry_run');
  expect(await run({ name: 'Cedar' })).toMatchObject({ status: 'completed', confirmed: true });
  expect((await run({ name: 'Kept' })).status).toBe('stopped');
  expect([...trees.values()]).toEqual(['Birch', 'Kept']);
  expect(draft.steps_yaml).toContain('request: GET /*?del');
});

test("a route in the query tells a click's write from a load's read, and a record's empty field is no refusal", async () => {
  const calls = [];
  const page = stage.page(`<button onclick="call('order/close')">Close order</button><script>
    const call = (route) => fetch(location.pathname + '/index.php?r=' + route, { method: 'POST' });
    call('order/list')</script>`);
  stage.site.pages[`${page.path}/index.php`] = (_, __, { searchParams }) => {
    if (searchParams.get('r') === 'order/close') calls.push('close');
    return JSON.stringify({ data: { id: 7, owner: 'Ada', size: 3, phone: calls.length > 1 ? null : '555' } });
  };
  const { run } = await stage.record(page, {}, async (tools) => {
    await tools.navigate(page.url);
    await tools.click({ name: 'Close order' });
  });
  expect((await run({}, { dry_run: true })).stopped.reason).toBe('dry_run');
  expect(await run()).toMatchObject({ status: 'completed', sent: { state: 'committed' } });
  expect(calls).toHaveLength(2);
});

test("where the example's answer was empty, one with words is a doubt, and a passing notice is not required", async () => {
  let [answer, notice] = ['', 'Your trial ends soon'];
  const page = stage.page('');
  const html = () =>
    `<button onclick="fetch(location.pathname + '/pause', { method: 'POST' }).then(() => note.append('${notice}'))">Pause</button><p id="note"></p>
    <script>fetch(location.pathname + '/upgrade')</script>`;
  stage.site.pages[`${page.path}/upgrade`] = (_, response) => void response.writeHead(503).end();
  stage.site.pages[page.path] = html;
  stage.site.pages[`${page.path}/pause`] = () => answer;
  const { run } = await stage.record(page, {}, (tools) => tools.click({ name: 'Pause' }));
  notice = '';
  expect((await run()).status).toBe('completed');
  answer = 'Locked';
  expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'unknown' } });
});

test('a commit that Chromium sent again is unknown, and stays so in a retry', async () => {
  const site = register();
  const { path } = site.page;
  const { draft } = await skillOf(site, adding(site));
  // Pictures have all six connections, so the commit gets one of theirs. A cached fetch waits out the commit's turn.
  const pictures = [];
  stage.site.pages[`${path}/picture`] = (_, response) => void pictures.push(response);
  stage.otherSite.pages['/free'] = () => pictures.map((response) => response.end()) && '';
  site.page.html += `<script>const cached = () => fetch('${path}', { cache: 'force-cache' });
    who.oninput = () => { for (let n = 0; n < 6; n++) new Image().src = '${path}/picture?' + n };
    onclick = async () => {
      for (let since = Date.now(); (await cached()) && Date.now() - since < 1500; ) since = Date.now();
      fetch('${stage.otherSite.url('/free')}', { mode: 'no-cors' });
    }</script>`;
  const save = stage.site.pages[`${path}/save`];
  stage.site.pages[`${path}/save`] = (request, response) => {
    if (site.records.length) return save(request, response);
    site.records.push(JSON.parse(request.body));
    request.socket.destroy();
  };
  const { batches } = stage.computer;
  const { id } = await batches.start({ skill: draft.name, content: 'name\nAda Reed' });
  expect((await batches.wait(id)).counts).toMatchObject({ unknown: 1 });
  expect(site.records).toHaveLength(2);
  site.records.pop();
  await batches.resume(id, { retry: true });
  expect((await batches.wait(id)).counts).toMatchObject({ unknown: 1 });
  expect(site.records).toHaveLength(1);
});

test("a box that shows a list's column is not taken for the tick of the one record that a search found", async () => {
  const trees = { Rowan: { note: 'Young', listed: false }, Willow: { note: 'Young', listed: false } };
  const page = stage.page('');
  const { pages } = stage.site;
  pages[page.path] = (_, __, { searchParams }) => {
    const rows = Object.entries(trees)
      .filter(([name]) => name.includes(searchParams.get('q') ?? ''))
      .map(
        ([name, { note }]) =>
          `<tr><td><span>${name}</span><td><span>${note}</span><td><a href="${page.path}/edit?tree=${name}">Edit</a>`,
      );
    return `<form><input type="search" name="q" aria-label="Search"></form>
      <label><input type="checkbox" checked> Listed</label>
      <table><tr><th>Name<th>Note<th>Action${rows.join('')}</table>`;
  };
  pages[`${page.path}/edit`] = ({ method, body }, response, { searchParams }) => {
    const [name, sent] = [searchParams.get('tree'), new URLSearchParams(body)];
    if (method === 'POST' && sent.get('note') !== 'Refused') {
      trees[name] = { note: sent.get('note'), listed: sent.has('listed') };
      return void response.writeHead(303, { location: `${page.path}?q=${name}` }).end();
    }
    if (method === 'POST') response.statusCode = 422;
    return `<h1>${name}</h1><form method="post"><label>Note <input name="note" value="${trees[name].note}"></label>
      <label><input type="checkbox" name="listed" ${trees[name].listed ? 'checked' : ''}> Listed</label><button>Save</button></form>`;
  };
  const { run } = await stage.record(
    page,
    { tree: 'Rowan', note: 'Pruned in May', listed: true },
    async (tools) => {
      await tools.run({ action: 'fill', label: 'Search', text: 'Rowan', submit: true });
      await tools.click({ row: 'Rowan', name: 'Edit' });
      await tools.run({ action: 'fill', label: 'Note', text: 'Pruned in May' });
      await tools.run({ action: 'check', label: 'Listed' });
      await tools.click({ name: 'Save' });
    },
  );
  expect((await run({ tree: 'Willow', note: 'Refused', listed: true })).sent.state).toBe('nothing');
  expect(await run({ tree: 'Willow', note: 'Felled', listed: false })).toMatchObject({ confirmed: true });
  expect(trees.Willow).toEqual({ note: 'Felled', listed: false });
});
