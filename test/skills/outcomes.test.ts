import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { briefly, completed, useStage } from './stage.ts';

const stage = useStage();

/** A form that saves by fetch. `answer` gives the server's status and the page's message for a record. */
function ledger(extra = '') {
  const page = stage.page('');
  const book = { page, stored: [], posts: 0, answer: undefined };
  stage.site.pages[`${page.path}/save`] = async ({ body }, response) => {
    book.posts++;
    const record = JSON.parse(body);
    const {
      status = 201,
      role = 'status',
      text = 'Created',
      stores = status < 300 && role === 'status',
    } = (await book.answer?.(record)) ?? {};
    if (stores) book.stored.push(record);
    response.writeHead(status).end(JSON.stringify({ role, text }));
  };
  page.html = `<form onsubmit="save(event)"><label>Name <input name="name"></label>
    <label>Seats <input name="seats" onblur="if (this.value > 20) this.value = 20"></label>
    <button>Save</button></form><div id="said"></div>${extra}<script>
    async function save(event) {
      event.preventDefault();
      const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
      const { role, text } = await (await fetch('${page.path}/save', { method: 'POST', body })).json();
      said.replaceChildren(Object.assign(document.createElement('p'), { role, textContent: text }));
    }</script>`;
  return book;
}

async function enter(page, name = 'Cedar Hall', seats = '12') {
  await page.fill({ label: 'Name' }, name);
  await page.fill({ label: 'Seats' }, seats);
  await page.click({ role: 'button', name: 'Save' });
}

async function taught(extra = undefined) {
  const book = ledger(extra);
  const skill = await stage.record(book.page, { name: 'Cedar Hall', seats: '12' }, (page) => enter(page));
  Object.assign(book, { stored: [], posts: 0 });
  return { book, ...skill };
}

const values = { name: 'Birch Room', seats: '8' };

describe('a recorded commit', () => {
  test('is marked in the draft, and is not confirmed where no page shows the record', async () => {
    const { book, run, draft } = await taught();
    expect(draft.steps.map(({ commit }) => Boolean(commit))).toEqual([false, false, true]);
    expect(draft.steps_yaml).toContain('request: POST /*/save');
    expect(draft.warnings).toEqual([expect.stringContaining('never confirmed')]);
    expect(await run(values)).toMatchObject({
      status: 'completed',
      confirmed: false,
      sent: { state: 'committed', commits: 1, through_step: 3 },
    });
    expect(book.stored).toEqual([values]);
  });

  test("stops with the site's words when it is refused, whatever the status", async () => {
    const { book, run } = await taught();
    for (const [status, state] of [
      [409, 'nothing'],
      [201, 'unknown'],
    ]) {
      book.answer = () => ({ status, role: 'alert', text: 'Duplicate name' });
      const { stopped, sent } = await run(values);
      expect(stopped).toMatchObject({ step: 3, reason: 'refused' });
      expect(stopped.message).toContain('Duplicate name');
      expect(sent.state).toBe(state);
    }
    expect([book.posts, book.stored]).toEqual([2, []]);
  });

  test('is unknown, and is not repeated, when the server fails or never answers', async () => {
    const { book, run } = await taught();
    for (const answer of [
      () => ({ status: 502, role: 'note', text: 'Bad gateway' }),
      () => new Promise(() => {}),
    ]) {
      Object.assign(book, { answer, posts: 0 });
      const { stopped, sent } = await run(values, { timeout_ms: 2000 });
      expect([stopped.reason, sent.state, book.posts]).toEqual(['unconfirmed', 'unknown', 1]);
    }
  });

  test('is unknown when a request before the recorded one fails, though the page calls it an error', async () => {
    const page = stage.page('');
    let status = 200;
    stage.site.pages[`${page.path}/close`] = (_request, response) => void response.writeHead(status).end();
    stage.site.pages[`${page.path}/next`] = '<h1>Closed</h1>';
    page.html = `<button onclick="shut()">Close</button><form method="post" action="${page.path}/next"></form><script>
      async function shut() {
        if ((await fetch('${page.path}/close', { method: 'POST' })).ok) return document.forms[0].submit();
        document.body.insertAdjacentHTML('beforeend', '<p role="alert" class="error">Error: no answer</p>');
      }</script>`;
    const { run } = await stage.record(page, {}, async (tools) => {
      await tools.click({ name: 'Close' });
      await tools.wait({ text: 'Closed' });
    });
    status = 504;
    expect((await run({})).sent.state).toBe('unknown');
    status = 409;
    expect((await run({})).sent.state).toBe('nothing');
  });

  test('stops when the server answers with the same form, filled in, and words that are marked as no error', async () => {
    const page = stage.page('');
    const form = (name) =>
      `<form method="post" action="${page.path}/rename"><label>Name <input name="name" value="${name}"></label><button>Rename</button></form>`;
    page.html = form('');
    stage.site.pages[`${page.path}/rename`] = ({ body }) => {
      const name = new URLSearchParams(body).get('name');
      return name === 'Taken' ? `<p>${name} exists already.</p>${form(name)}` : `<p>It is now ${name}.</p>`;
    };
    const { run } = await stage.record(page, { name: 'Cedar' }, async (tools) => {
      await tools.fill({ label: 'Name' }, 'Cedar');
      await tools.click({ name: 'Rename' });
    });
    completed(await run({ name: 'Birch' }));
    expect((await run({ name: 'Taken' }, { timeout_ms: 3000 })).stopped).toMatchObject({
      reason: 'unconfirmed',
    });
  });

  test('says nothing of a stored record whose page has come to show a blank field of the same name', async () => {
    const page = stage.page('');
    const titles = [];
    let isVisitor = false;
    page.html = `<form method="post" action="${page.path}/new"><label>Title <input name="title"></label><button>Open</button></form>`;
    stage.site.pages[`${page.path}/new`] = ({ body }, response) => {
      const title = new URLSearchParams(body).get('title');
      const location = `${page.path}/issues/${titles.push(title)}`;
      stage.site.pages[location] = () =>
        `<label>Title <input name="title" value="${isVisitor ? '' : title}"></label>`;
      response.writeHead(303, { location }).end();
    };
    const { run } = await stage.record(page, { title: 'Hose leaks' }, async (tools) => {
      await tools.fill({ label: 'Title' }, 'Hose leaks');
      await tools.click({ name: 'Open' });
    });
    expect(await run({ title: 'Gate sticks' })).toMatchObject({ status: 'completed', confirmed: true });
    isVisitor = true;
    const { stopped, sent } = await run({ title: 'Yew is brown' }, { timeout_ms: 3000 });
    expect([titles.at(-1), sent.state]).toEqual(['Yew is brown', 'unknown']);
    expect(stopped.message).toContain('did not confirm it. Where the example showed its result, it has ""');
  });

  test('stops when the server has put words in the place of markup, and not when it has only dropped that', async () => {
    const page = stage.page('');
    page.html = `<form method="post" action="${page.path}/post"><label>Text <input name="text"></label><button>Post</button></form>`;
    stage.site.pages[`${page.path}/post`] = ({ body }) =>
      `<p>${new URLSearchParams(body).get('text').replace('~~~', 'Ada').replaceAll('*', '').replace("'", '’')}</p>`;
    const { run } = await stage.record(page, { text: 'Pruned' }, async (tools) => {
      await tools.fill({ label: 'Text' }, 'Pruned');
      await tools.click({ name: 'Post' });
    });
    for (const text of ['**Watered**', "Rowan's"]) completed(await run({ text }));
    for (const text of ['Signed ~~~', '~~~ was here'])
      expect((await run({ text }, { timeout_ms: 3000 })).stopped).toMatchObject({ reason: 'unconfirmed' });
  });

  test('is seen to carry a text that an editor has turned into HTML, but not one that it has lost', async () => {
    const page = stage.page('');
    const editor = (
      html,
    ) => `<textarea aria-label="Body"></textarea><button onclick="did(${html})">Save</button>
      <script>const body = document.querySelector('textarea');
      const asHtml = () => body.value.replace('&', '&amp;').replace('é', '&eacute;').replace('\\n', '</p><p>')</script>`;
    page.html = editor('asHtml()');
    const { run } = await stage.record(page, { text: 'Pruned' }, async (tools) => {
      await tools.fill({ label: 'Body' }, 'Pruned');
      await tools.click({ name: 'Save' });
    });
    completed(await run({ text: 'Yew & co\nCafé' }));
    expect(page.done).toEqual(['Yew &amp; co</p><p>Caf&eacute;']);
    page.html = editor("'<p></p>'");
    expect((await run({ text: 'Watered' }, { timeout_ms: 3000 })).stopped.message).toContain(
      'in place of "Watered"',
    );
    expect(page.done).toEqual([]);
  });

  test('is the guarded link that deletes, and not the heartbeat beside it', async () => {
    const page = stage.page('');
    let said = '1 post moved to the bin.';
    let status = 302;
    stage.site.pages[`${page.path}/ajax`] = 'Alive';
    stage.site.pages[`${page.path}/bin`] = (_request, response) =>
      void response.writeHead(status, { location: `${page.path}/list` }).end('Unavailable');
    stage.site.pages[`${page.path}/list`] = () => `<p class="notice notice-success form-error">${said}</p>`;
    page.html = `<a href="${page.path}/bin?id=7&_nonce=c0ffee"
      onpointerdown="fetch('${page.path}/ajax', { method: 'POST', body: 'id=7&action=heartbeat' })">Bin it</a>`;
    const { run, draft } = await stage.record(page, {}, (tools) => tools.click({ name: 'Bin it' }));
    expect(draft.steps_yaml).toContain('request: GET /*/bin');
    completed(await run());
    const bins = () => stage.site.requests.filter(({ path }) => path === `${page.path}/bin`).length;
    const before = bins();
    expect([(await run({}, { dry_run: true })).stopped.reason, bins()]).toEqual(['dry_run', before]);
    said = '1 post not moved to the bin.';
    expect((await run({}, briefly)).stopped.message).toContain(said);
    said = '0 post moved to the bin.';
    expect((await run({}, briefly)).status).toBe('stopped');
    status = 503;
    expect(await run()).toMatchObject({ status: 'stopped', sent: { state: 'unknown' } });
  });

  test('stops when the confirmation does not come', async () => {
    const { book, run } = await taught();
    book.answer = () => ({ role: 'note', text: 'Queued for review' });
    const { stopped } = await run(values, { timeout_ms: 2000 });
    expect(stopped).toMatchObject({ reason: 'unconfirmed', message: expect.stringContaining('Created') });
  });

  test("takes no message for the confirmation that only has the example's words in it", async () => {
    const { book, run } = await taught();
    for (const text of ['Not created', 'Не created', 'Uncreated', 'Created with an error']) {
      book.answer = () => ({ text });
      expect((await run(values, briefly)).status, text).toBe('stopped');
    }
    book.answer = () => ({ text: 'Thank you! Created.' });
    completed(await run(values));
  });

  test('says that the sign-in has gone', async () => {
    const { book, run } = await taught();
    book.answer = () => ({ status: 401, role: 'note', text: 'Sign in' });
    expect(await run(values)).toMatchObject({
      stopped: { reason: 'signed_out' },
      sent: { state: 'nothing' },
    });
    book.page.html = '<form><input aria-label="User"><input type="password" aria-label="Password"></form>';
    expect((await run(values, briefly)).stopped.reason).toBe('signed_out');
  });

  test('sends nothing when a field has rewritten its value', async () => {
    const { book, run } = await taught();
    const { stopped, sent } = await run({ name: 'Birch Room', seats: '50' });
    expect(stopped.message).toMatch(/"20" where "50"/);
    expect([stopped.reason, sent.state, book.posts]).toEqual(['value_changed', 'nothing', 0]);
  });

  test('is not made on another page that has the same form', async () => {
    const { book, run } = await taught();
    const html = book.page.html;
    stage.site.pages['/other/ledger'] = html;
    book.page.html = `<script>location.replace('/other/ledger')</script>`;

    const { stopped, sent } = await run(values, briefly);
    expect(stopped).toMatchObject({ step: 1, message: expect.stringContaining('/other/ledger') });
    expect([sent.state, book.posts]).toEqual(['nothing', 0]);
  });

  test('is where a dry run ends', async () => {
    const { book, run } = await taught();
    expect(await run(values, { dry_run: true })).toMatchObject({
      stopped: { step: 3, reason: 'dry_run' },
      sent: { state: 'nothing' },
    });
    expect(book.posts).toBe(0);
  });
});

test("no part of a secret is left where the site's words are cut", async () => {
  const pin = 'Zq7-violet-harbour-9431';
  const page = stage.page('');
  const { session, draft } = await stage.written(
    page,
    `format: 2
secrets: { pin: {} }
start: ${page.url}
steps:
  - { action: fill, target: { label: PIN }, value: '{{pin}}' }
  - { action: click, target: { name: Send }, commit: { request: POST ${page.path}/save } }`,
  );
  page.html = `<label>PIN <input id="pin"></label><p role="alert" id="said"></p><button onclick="fetch('${page.path}/save',
    { method: 'POST', body: pin.value }).then((answer) => answer.text()).then((text) => said.append(text))">Send</button>`;
  stage.site.pages[`${page.path}/save`] = ({ body }, response) => {
    response.writeHead(422).end(`Not taken: ${`${body}, `.repeat(200)}`);
  };
  const run = await session.skills.run(draft.name, {}, { secrets: { pin } });
  expect(run.stopped.message).toContain('Not taken');
  const { screenshot, ...stopped } = run.stopped;
  expect(JSON.stringify([stopped, await stage.computer.runs.get(run.run_id)])).not.toContain('Zq7-');
});

test('a skill that marks no commit waits for a save that leaves after an Undo period', async () => {
  const page = stage.page(`<label>Name <input id="who"></label>
    <button onclick="setTimeout(() => did(who.value), 1500)">Save</button>`);
  const { run } = await stage.written(
    page,
    `steps:
  - { action: fill, target: { label: Name }, value: Birch }
  - { action: click, target: { name: Save } }`,
  );
  expect(await run()).toMatchObject({ status: 'completed', sent: { state: 'committed' } });
  expect(page.done).toEqual(['Birch']);
});

test('a format-1 skill gets the checks that need no recording', async () => {
  const book = ledger();
  const { run } = await stage.written(
    book.page,
    `format: 1
params: { seats: {} }
steps:
  - { action: fill, target: { label: Seats }, value: "{{seats}}" }
  - { action: click, target: { role: button, name: Save } }`,
  );
  expect(await run({ seats: '3' })).toMatchObject({ status: 'completed', confirmed: false });
  expect((await run({ seats: '50' })).stopped.reason).toBe('value_changed');
  expect((await run({ seats: '3' }, { dry_run: true })).stopped.reason).toBe('dry_run');
  book.answer = () => ({ status: 422, role: 'alert', text: 'Too few seats' });
  expect((await run({ seats: '1' })).stopped.message).toContain('Too few seats');
  expect([book.posts, book.stored.length]).toEqual([2, 1]);
});

test('a run neither reads from an error page nor ends on one, but an application served with 404 works', async () => {
  const page = stage.page('');
  let [status, title] = [];
  stage.site.pages[`${page.path}/order`] = (_request, response) =>
    void response
      .writeHead(status)
      .end(`<h1>${title}</h1>${title === 'Order 7' ? `<script>fetch('${page.path}')</script>` : ''}`);
  page.html = `<a href="${page.path}/order">Order</a>`;
  const follow = 'steps:\n  - { action: click, target: { name: Order } }\n';
  const read = (more) => `${follow}  - { action: read, target: { css: h1 }, as: title${more} }\n`;
  const andLeave = '  - { action: back }\n';
  for (const steps of [follow, read(''), read(`, expect: { url: ${page.path}/order }`) + andLeave]) {
    const { run } = await stage.written(page, steps);
    for ([status, title] of [
      [503, 'Back soon'],
      [404, 'Not Found'],
    ])
      expect((await run()).stopped).toMatchObject({
        reason: 'navigation_failed',
        message: expect.stringContaining(title),
      });
    for ([status, title] of [
      [200, 'Order 404'],
      [404, 'Order 7'],
    ])
      completed(await run());
  }
});

test('a run starts clean after one that left a guarded page half filled', async () => {
  const { book, draft, session, run } = await taught(
    '<script>onbeforeunload = (event) => { if (document.forms[0].seats.value === "20") event.preventDefault() }</script>',
  );
  expect((await run({ name: 'Elm', seats: '50' })).status).toBe('stopped');
  completed(await session.skills.run(draft.name, values));
  expect(book.stored).toEqual([values]);
});

test('a run loads its start page anew, unless it goes on from a step', async () => {
  const { book, draft, session } = await taught();
  const loads = () => stage.site.requests.filter(({ path }) => path === book.page.path).length;
  const before = loads();
  completed(await session.skills.run(draft.name, values));
  completed(await session.skills.run(draft.name, { ...values, name: 'Elm' }, { from_step: 1 }));
  expect([loads(), book.stored.length]).toEqual([before + 1, 2]);
});

test('a notice that only the example met is optional', async () => {
  const book = ledger();
  const form = book.page.html;
  book.page.html +=
    '<dialog id="hi">Welcome <button onclick="hi.close()">Got it</button></dialog><script>hi.showModal()</script>';
  const { run } = await stage.record(book.page, { name: 'Cedar Hall', seats: '12' }, async (page) => {
    await page.click({ role: 'button', name: 'Got it' });
    await enter(page);
  });
  book.page.html = form;
  completed(await run(values));
  expect(book.stored.at(-1)).toEqual(values);
});

test('a second example turns what differs into a parameter', async () => {
  const book = ledger();
  const { draft, session } = await stage.record(book.page, { name: 'Cedar Hall' }, (page) => enter(page));
  await session.page.navigate(book.page.url);
  await session.skills.startRecording();
  await enter(session.page, 'Oak Barn', '5');
  const merged = await session.skills.finishRecording({
    name: draft.name,
    params: { name: 'Oak Barn' },
    merge: true,
  });
  expect(Object.keys(merged.params).sort()).toEqual(['name', 'seats']);
  const { run } = await stage.runner(session, merged, book.page);
  completed(await run(values));
  expect(book.stored.at(-1)).toEqual(values);
});

test("a reviewer's edits make a new draft that runs", async () => {
  const book = ledger();
  const { draft, session } = await stage.record(book.page, { name: 'Cedar Hall' }, (page) => enter(page));
  const { skills } = stage.computer;
  const edited = await skills.edit(draft.name, 1, {
    edits: [
      { op: 'name_value', step: 2, name: 'seats' },
      { op: 'optional_param', param: 'seats', on: true },
      { op: 'rename_param', param: 'name', name: 'room' },
      { op: 'expect_text', step: 3, text: 'Created' },
    ],
  });
  expect(edited).toMatchObject({ version: 2, status: 'pending' });
  expect((await buffer(await skills.picture(draft.name, 2, 3))).toString('hex', 0, 2)).toBe('ffd8');
  const { run } = await stage.runner(session, edited, book.page);
  completed(await run({ room: 'Yew' }));
  expect(book.stored.at(-1)).toEqual({ name: 'Yew', seats: '' });

  const shorter = await skills.edit(draft.name, 2, { edits: [{ op: 'drop_step', step: 2 }] });
  expect(shorter.steps).toHaveLength(2);
  await expect(skills.edit(draft.name, 2, { steps_yaml: 'steps:\n  - action: jump' })).rejects.toThrow(
    'steps.yaml:2:',
  );
});

test('a key that takes a tag is left out with its value', async () => {
  const page = stage.page(`<form onsubmit="did('sent ' + this.dataset.tag); return false">
    <input aria-label="Tag" onkeydown="if (event.key === 'Enter' && value) { form.dataset.tag = value; event.preventDefault() }">
    <button>Send</button></form>`);
  const { run } = await stage.written(
    page,
    `format: 3\nparams: { tag: { optional: true } }\nsteps:
  - { action: fill, target: { label: Tag }, value: '{{tag}}' }
  - { action: press, target: { label: Tag }, key: Enter }
  - { action: click, target: { name: Send }, commit: true }`,
  );
  await run({ tag: 'elm' });
  expect(page.done).toEqual(['sent elm']);
  await run();
  expect(page.done).toEqual(['sent undefined']);
});

test('a question that fades as it is answered is no objection', async () => {
  const page = stage.page(`<div role="alertdialog"><p>Delete the elm?</p>
    <button onclick="parentNode.className = 'fading'; did('deleted')">Delete</button></div>`);
  const { run } = await stage.written(
    page,
    `format: 3\nsteps: [{ action: click, target: { name: Delete }, commit: { request: POST ${page.path}/did } }]`,
  );
  expect((await run()).status).toBe('completed');
});

test('an autosave that answers with its new record is refused in a dry run', async () => {
  const page = stage.page('');
  const saved = [];
  stage.site.pages[`${page.path}/keep`] = ({ body }, response) => {
    const answer = { pk: saved.push(body), revision: 1, url: '/drafts/1', created: 'today' };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  };
  page.html = `<input id="title" aria-label="Title"><button onclick="did(document.querySelector('input').value)">Publish</button>
    <input type="checkbox" aria-label="Featured" onchange="fetch('${page.path}/keep', { method: 'POST', body: document.querySelector('input').value })">`;
  const { run } = await stage.record(page, { title: 'Growing tomatoes' }, async (tools) => {
    await tools.fill({ label: 'Title' }, 'Growing tomatoes');
    await tools.click({ label: 'Featured' });
    await tools.click({ name: 'Publish' });
  });
  expect(saved).toHaveLength(1);
  expect((await run({ title: 'Pruning roses' }, { dry_run: true })).stopped.reason).toBe('dry_run');
  expect(saved).toHaveLength(1);
});

test('a link that commits is told from the plain page at its address', async () => {
  const page = stage.page('');
  const trashed = [];
  stage.site.pages[page.path] = (_, response, { searchParams }) => {
    if (searchParams.has('_nonce') && trashed.push(searchParams.get('post')))
      return void response.writeHead(302, { location: page.path }).end();
    return `<style>td span { position: relative; left: -9999em } tr:hover span { left: 0 }</style>
      <table><tr><td>Elm <span><a href="?action=trash&post=7&_nonce=k3">Trash</a></span></table>`;
  };
  const { run } = await stage.written(
    page,
    `format: 3\nstart: ${page.url}\nrequests: { reads: [] }\nsteps:
  - { action: click, target: { name: Trash }, commit: { request: GET ${page.path} ?action=trash } }`,
  );
  expect(await run({}, { dry_run: true })).toMatchObject({ stopped: { step: 1, reason: 'dry_run' } });
  expect(await run()).toMatchObject({ status: 'completed', sent: { commits: 1 } });
  const stored = await stage.written(
    page,
    `format: 2\nstart: ${page.url}?action=list\nsteps:
  - { action: click, target: { name: Trash }, commit: { request: GET ${page.path} } }`,
  );
  expect(await stored.run({}, { dry_run: true })).toMatchObject({ stopped: { step: 1, reason: 'dry_run' } });
  expect(await stored.run()).toMatchObject({ status: 'completed', sent: { commits: 1 } });
  expect(trashed).toEqual(['7', '7']);
});

test('a dry run follows no link that changes something, however that is answered', async () => {
  const page = stage.page('');
  const closed = [];
  stage.site.pages[`${page.path}/close`] = (_, response, { search }) => {
    closed.push(search);
    if (!search.includes('elm')) return '<h1>Closed</h1>';
    response.writeHead(302, { location: page.path }).end();
  };
  for (const [query, state] of [['id=7&csrf=k3', 'committed'], ['tree=elm', 'committed'], ['id=7']]) {
    page.html = `<table><tr><td>Elm<td><a href="${page.path}/close?${query}">Close</a><tr><td>Oak<td><a href="#">Close</a></table>`;
    const { run } = await stage.record(page, { tree: 'Elm' }, (tools) =>
      tools.click({ name: 'Close', row: 'Elm' }),
    );
    closed.length = 0;
    expect([(await run({ tree: 'Elm' }, { dry_run: true })).stopped?.reason, closed], query).toEqual([
      'dry_run',
      [],
    ]);
    if (state === 'committed') expect((await run({ tree: 'Elm' })).sent.state, query).toBe(state);
  }
});

test('a plain link is a commit where its row has changed for good', async () => {
  const page = stage.page('');
  const closed = new Set();
  let takes = true;
  const row = (tree, id) =>
    `<tr><td>${tree}<td>${closed.has(`${id}`) ? 'Felled' : 'Standing'}<td><a href="${page.path}/close?n=${id}">Close</a>`;
  stage.site.pages[page.path] = () =>
    `<table><tr><th>Tree<th>State<th>${['Elm', 'Oak', 'Yew'].map(row).join('')}</table>`;
  stage.site.pages[`${page.path}/close`] = (_, __, { searchParams }) => {
    if (takes) closed.add(searchParams.get('n'));
    return '<h1>Thank you</h1>';
  };
  const { run } = await stage.record(page, { tree: 'Elm' }, (tools) =>
    tools.click({ name: 'Close', row: 'Elm' }),
  );
  expect((await run({ tree: 'Oak' }, { dry_run: true })).stopped?.reason).toBe('dry_run');
  takes = false;
  expect(await run({ tree: 'Oak' })).toMatchObject({ status: 'stopped', confirmed: false });
  takes = true;
  expect(await run({ tree: 'Yew' })).toMatchObject({ confirmed: true, sent: { state: 'committed' } });
  expect([...closed]).toEqual(['0', '2']);
});

test("a shared worker's save that the example did not show makes no draft, or stops the run", async () => {
  const page = stage.page('');
  stage.site.pages[`${page.path}/worker.js`] = (_, response) =>
    void response
      .writeHead(200, { 'content-type': 'text/javascript' })
      .end(`onconnect = ({ ports: [port] }) => {
      port.onmessage = () => fetch('${page.path}/did', { method: 'POST', body: 'closed' }).finally(() => port.postMessage('')) }`);
  page.html = `<button onclick="port.postMessage('')">Archive</button><script>const { port } = new SharedWorker('${page.path}/worker.js');
    port.onmessage = () => document.body.insertAdjacentHTML('beforeend', '<h1>Over</h1>')</script>`;
  async function archive(tools) {
    await tools.click({ name: 'Archive' });
    await tools.wait({ text: 'Over' });
  }
  const { run } = await stage.record(page, {}, async (tools) => {
    await archive(tools);
    await tools.read({ selector: 'h1' });
  });
  expect([(await run()).stopped?.message, page.done]).toEqual([expect.stringContaining('was not sent'), []]);
  // The page itself reads by the same kind of request.
  const { html } = page;
  page.html += `<script>fetch('${page.path}/did', { method: 'POST', body: 'asked' })</script>`;
  const shared = await stage.record(page, {}, async (tools) => {
    await archive(tools);
    await tools.read({ selector: 'h1' });
  });
  expect([(await shared.run()).status, new Set(page.done)]).toEqual(['stopped', new Set(['asked'])]);
  page.html = html;
  await expect(stage.record(page, {}, archive)).rejects.toThrow('shared worker');
  stage.site.pages['/collect'] = '';
  page.html += `<script>onclick = () => fetch('/collect', { method: 'POST' })</script>`;
  await expect(stage.record(page, {}, archive)).rejects.toThrow('shared worker');
});

test('a save that is answered with a list is no search', async () => {
  const page = stage.page('');
  const saved = [];
  for (const path of ['lines/7', 'trees', 'update', 'grid'])
    stage.site.pages[`${page.path}/${path}`] = ({ body }) =>
      saved.push(body) && JSON.stringify([{ name: new URLSearchParams(body).get('text') }]);
  const send = (
    path,
  ) => `fetch('${page.path}/${path}', { method: 'POST', body: new URLSearchParams({ text: field.value }) })
    .then((answer) => answer.json()).then(([{ name }]) => { row.textContent = name })`;
  const form = (control) =>
    `<h1>Trees</h1><input id="field" aria-label="Tree" ${control}<a id="row" href="#open"></a>`;
  const saving = (path) =>
    `oninput="clearTimeout(this.timer); this.timer = setTimeout(() => ${send(path)}, 100)">`;
  for (const html of [
    form(saving('lines/7')),
    form(saving('update')),
    form(`><button onclick="${send('trees')}">Add</button>`),
  ]) {
    page.html = html;
    const { run } = await stage.record(page, { tree: 'Cedar' }, async (tools) => {
      await tools.fill({ label: 'Tree' }, 'Cedar');
      if (html.includes('Add')) await tools.click({ name: 'Add' });
      await tools.wait({ text: 'Cedar' });
      if (html.includes('Add')) await tools.click({ role: 'link', name: 'Cedar' });
      await tools.read({ selector: 'h1' });
    });
    saved.length = 0;
    const dry = await run({ tree: 'Birch' }, { dry_run: true });
    expect.soft([dry.sent.state, saved], html).toEqual(['nothing', []]);
    expect
      .soft(await run({ tree: 'Rowan' }), html)
      .toMatchObject({ status: 'completed', sent: { state: 'committed' } });
  }
  page.html = form(saving('grid'));
  const { run } = await stage.record(page, { tree: 'Cedar' }, async (tools) => {
    await tools.fill({ label: 'Tree' }, 'Cedar');
    await tools.wait({ text: 'Cedar' });
    await tools.read({ selector: 'h1' });
  });
  expect(await run({ tree: 'Rowan' })).toMatchObject({ status: 'completed', sent: { state: 'nothing' } });
});

test("a save to an API on another domain is the site's own, and statistics there are not", async () => {
  const page = stage.page('');
  const api = await stage.onAnotherDomain(page.path);
  const approved = [];
  for (const path of ['graphql', 'orders/7/approve', 'e'])
    stage.otherSite.pages[`${page.path}/${path}`] = ({ method, body }, response) => {
      if (method === 'POST' && path !== 'e') approved.push(body);
      response
        .writeHead(200, {
          'access-control-allow-origin': '*',
          'access-control-allow-headers': 'authorization',
        })
        .end('{"ok":true}');
    };
  for (const [path, options, state] of [
    ['graphql', { body: JSON.stringify({ query: 'mutation { approveOrder(id: 7) { id } }' }) }, 'committed'],
    ['orders/7/approve', { headers: { authorization: 'Bearer k3' } }, 'committed'],
    ['e', { body: 'clicked' }, 'nothing'],
  ]) {
    page.html = `<h1>Order 7</h1><button onclick="approve()">Approve</button><script>async function approve() {
      await fetch('${api}/${path}', { method: 'POST', ...${JSON.stringify(options)} });
      document.querySelector('h1').append(' is approved');
    }</script>`;
    const { run } = await stage.record(page, {}, async (tools) => {
      await tools.click({ name: 'Approve' });
      await tools.read({ selector: 'h1' });
    });
    approved.length = 0;
    expect.soft([(await run({}, { dry_run: true })).sent.state, approved], path).toEqual(['nothing', []]);
    expect.soft(await run(), path).toMatchObject({ status: 'completed', sent: { state } });
  }
});

test("a request that only seems to be statistics leaves in no dry run, and is the commit if it is the job's only work", async () => {
  const page = stage.page('');
  const api = await stage.onAnotherDomain(`${page.path}/archive`);
  const archived = [];
  stage.otherSite.pages[`${page.path}/archive`] = (_, response) => {
    archived.push(1);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end('{"ok":true}');
  };
  page.html = `<h1>Order</h1><button onclick="fetch('${api}', { method: 'POST' }).then(() => this.remove())">Archive</button>`;
  for (const reads of [true, false]) {
    const { run } = await stage.record(page, {}, async (tools) => {
      await tools.click({ name: 'Archive' });
      if (reads) await tools.read({ selector: 'h1' });
    });
    archived.length = 0;
    const dry = await run({}, { dry_run: true, ...briefly });
    expect([dry.sent.state, archived]).toEqual(['nothing', []]);
    expect(dry.stopped.message).toContain(`POST ${page.path}/archive`);
    const { status, sent } = await run();
    expect([status, archived]).toEqual(['completed', [1]]);
    if (!reads) expect(sent.state).toBe('committed');
  }
});

test("a GET that brings the page nothing is the commit if it is the job's only work", async () => {
  const page = stage.page('');
  const saved = [];
  stage.site.pages[`${page.path}/add`] = (_, response, { searchParams }) => {
    const ok = searchParams.get('tree') !== 'Yew';
    if (ok) saved.push(searchParams.get('tree'));
    if (!searchParams.has('ajax'))
      return ok ? void response.writeHead(302, { location: page.path }).end() : '<h1>No</h1>';
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ok }));
  };
  const field = '<input id="tree" name="tree" aria-label="Tree">';
  for (const html of [
    `${field}<button onclick="fetch('${page.path}/add?ajax=1&tree=' + tree.value).then((answer) => answer.text())">Plant</button>`,
    `<form action="${page.path}/add">${field}<button>Plant</button></form>`,
  ]) {
    page.html = html;
    const { run } = await stage.record(page, { tree: 'Cedar' }, async (tools) => {
      await tools.fill({ label: 'Tree' }, 'Cedar');
      await tools.click({ name: 'Plant' });
    });
    saved.length = 0;
    expect((await run({ tree: 'Birch' }, { dry_run: true })).stopped?.reason, html).toBe('dry_run');
    expect((await run({ tree: 'Yew' }, briefly)).status, html).toBe('stopped');
    expect(await run({ tree: 'Rowan' }), html).toMatchObject({ status: 'completed', sent: { commits: 1 } });
    expect(saved).toEqual(['Rowan']);
  }
});

test('a click whose second write the site refuses does not complete', async () => {
  const page = stage.page('');
  let ok = true;
  stage.site.pages[`${page.path}/close`] = () => JSON.stringify({ ok });
  page.html = `<button onclick="did('').then(() => fetch('${page.path}/close', { method: 'POST' }))">Shut</button>`;
  const { run } = await stage.record(page, {}, (tools) => tools.click({ name: 'Shut' }));
  completed(await run());
  ok = false;
  expect((await run()).stopped?.message).toContain('/close');
});

test('a tick that saves itself is no read because it is answered with its record', async () => {
  const page = stage.page('');
  const toggled = [];
  stage.site.pages[`${page.path}/7/toggle`] = () =>
    toggled.push(1) && '{"title":"Prune","owner":"Ada","due":"soon"}';
  page.html = `<input type="checkbox" aria-label="Done" onchange="fetch('${page.path}/7/toggle', { method: 'POST' })">
    <input id="note" aria-label="Note"><button onclick="did(note.value)">Send</button>`;
  const { run } = await stage.record(page, { note: 'Pruned' }, async (tools) => {
    await tools.run({ action: 'check', label: 'Done' });
    await tools.fill({ label: 'Note' }, 'Pruned');
    await tools.click({ name: 'Send' });
  });
  toggled.length = 0;
  expect([(await run({ note: 'Felled' }, { dry_run: true })).sent.state, toggled]).toEqual(['nothing', []]);
  expect((await run({ note: 'Felled' })).sent).toMatchObject({ state: 'committed', commits: 2 });
});

test('a dry run keeps no draft by the kind of request with which the page asks for one', async () => {
  const page = stage.page('');
  const kept = [];
  stage.site.pages[`${page.path}/draft`] = ({ body }) => {
    const text = new URLSearchParams(body).get('text');
    if (text) kept.push(text);
    return '{"ok":true}';
  };
  for (const query of ['', '?action=draft']) {
    page.html = `<input id="note" aria-label="Note" oninput="keep()"><button onclick="did(note.value)">Send</button><script>
      const keep = () => fetch('${page.path}/draft${query}', { method: 'POST', body: new URLSearchParams({ text: note.value }) });
      keep()</script>`;
    const { run } = await stage.record(page, { note: 'Pruned' }, async (tools) => {
      await tools.navigate(page.url);
      await tools.fill({ label: 'Note' }, 'Pruned');
      await tools.click({ name: 'Send' });
    });
    kept.length = 0;
    const { stopped, sent } = await run({ note: 'Watered' }, { dry_run: true });
    expect.soft([stopped.reason, sent.state, kept], query).toEqual(['dry_run', 'nothing', []]);
    completed(await run({ note: 'Felled' }));
    expect([kept.includes('Felled'), page.done]).toEqual([true, ['Felled']]);
  }
});

test('a save that has no answer yet as the example ends is no long poll', async () => {
  const page = stage.page('');
  const sent = [];
  stage.site.pages[`${page.path}/send`] = () => (sent.push(1) > 1 ? '{"ok":true}' : new Promise(() => {}));
  page.html = `<h1>Invoice</h1><button onclick="fetch('${page.path}/send', { method: 'POST' })">Mail it</button>`;
  const { run } = await stage.record(page, {}, async (tools) => {
    await tools.click({ name: 'Mail it' });
    await tools.read({ selector: 'h1' });
  });
  expect([(await run({}, { dry_run: true })).sent.state, sent.length]).toEqual(['nothing', 1]);
  expect([(await run()).sent.state, sent.length]).toEqual(['committed', 2]);
});
