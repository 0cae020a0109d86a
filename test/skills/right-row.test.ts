// A row's button and a bulk action name the rows that the run meant, or nothing is sent.
import { expect, test } from 'vitest';
import { completed, takeOver, useStage } from './stage.ts';

const stage = useStage();

const NAMES = { 1: 'Ash', 2: 'Birch', 3: 'Cedar', 4: 'Elm', 5: 'Fir', 6: 'Oak', 7: 'Pine', 8: 'Yew' };
const refused = { status: 'stopped', stopped: { reason: 'value_changed' }, sent: { state: 'nothing' } };

/** `draw` makes the list's page. A POST to `/fell` deletes the trees that `idsIn` finds in its body. */
function orchard(draw, idsIn) {
  const trees = new Map(Object.entries(NAMES));
  const page = stage.page('');
  stage.site.pages[page.path] = () => `<!doctype html>${draw([...trees], page.path)}`;
  stage.site.pages[`${page.path}/trees`] = (_, response) => {
    response.setHeader('content-type', 'application/json');
    return JSON.stringify([...trees].map(([id, name]) => ({ id: Number(id), name })));
  };
  stage.site.pages[`${page.path}/fell`] = ({ body }, response) => {
    for (const id of idsIn(body)) trees.delete(String(id));
    response.writeHead(303, { location: page.path }).end();
  };
  return { page, felled: () => Object.values(NAMES).filter((name) => ![...trees.values()].includes(name)) };
}

test('a bulk action is not sent with a row that the site had left ticked', async () => {
  let ticked = '';
  const line = ([id, name]) =>
    `<tr><td><input type="checkbox" name="rowid" value="${id}" ${name === ticked ? 'checked' : ''}><td>${name}`;
  const { page, felled } = orchard(
    (trees, path) => `<form method="post" action="${path}/fell"><input type="hidden" name="confirm" value="1">
      <table><tr><th><th>Name${trees.map(line).join('')}</table><button>Fell</button></form>`,
    (body) => new URLSearchParams(body).getAll('rowid'),
  );
  const session = await stage.session({ url: page.url });
  const person = await takeOver(session);
  for (const element of ['[name=rowid]', 'button']) await person.click(element);
  await person.until(`document.querySelector('[name=rowid]').value === '2'`);
  await session.control.release();
  const draft = await session.skills.teach({ goal: 'Fell a tree', params: { name: 'Ash' } });
  const { run } = await stage.runner(session, draft, page);
  ticked = 'Oak';
  expect(await run({ name: 'Cedar' })).toMatchObject(refused);
  completed(await run({ name: 'Oak' }));
  expect(felled()).toEqual(['Ash', 'Oak']);
});

test("a list of rows is sent whole and alone, where only the site's JSON has their ids", async () => {
  let fault = '';
  const { page, felled } = orchard(
    (_, path) => `<table id="list"></table><button onclick="fell()">Fell</button><script>
      const chosen = [];
      fetch('${path}/trees').then((answer) => answer.json()).then((trees) => {
        list.innerHTML = '<tr><th><th>Name' + trees.map(({ name }) => '<tr><td><input type="checkbox"><td>' + name).join('');
        list.querySelectorAll('input').forEach((box, at) => box.onchange = () => chosen.push(trees[at].id));
      });
      function fell() {
        ${fault};
        fetch('${path}/fell', { method: 'POST', body: JSON.stringify({ chosen }) }).then(() => location.reload());
      }</script>`,
    (body) => JSON.parse(body).chosen,
  );
  const { run } = await stage.record(page, { names: ['Ash', 'Birch'] }, async (tools) => {
    await tools.navigate(page.url);
    for (const row of ['Ash', 'Birch'])
      await tools.run({ action: 'check', role: 'checkbox', row, checked: true });
    await tools.click({ name: 'Fell' });
  });
  for (fault of ['chosen.push(8)', 'chosen.pop()'])
    expect(await run({ names: ['Cedar', 'Elm'] }), fault).toMatchObject(refused);
  fault = '';
  completed(await run({ names: ['Fir', 'cedar', 'Elm'] }));
  expect(felled()).toEqual(['Ash', 'Birch', 'Cedar', 'Elm', 'Fir']);
});

test("a dialog that has kept another row's id sends nothing", async () => {
  let kept = '';
  const line = ([id, name]) =>
    `<tr><td><a href="/plots/2/trees/${id}">Tree</a><td>${name}<td><button data-tree="${id}" onclick="ask(this)">Fell</button>`;
  const { page, felled } = orchard(
    (trees, path) => `<table><tr><th>Kind<th>Name<th>Action${trees.map(line).join('')}</table>
      <dialog id="sure"><form method="post" action="${path}/fell"><input type="hidden" name="plot" value="2">
      <input type="hidden" name="tree" id="tree" value="${kept}"><button>Yes</button></form></dialog>
      <script>function ask(button) { tree.value ||= button.dataset.tree; sure.show() }</script>`,
    (body) => new URLSearchParams(body).getAll('tree'),
  );
  const { run } = await stage.record(page, { name: 'Ash' }, async (tools) => {
    await tools.click({ name: 'Fell', row: 'Ash' });
    await tools.click({ name: 'Yes' });
  });
  // Each row's link has a 2 too.
  kept = '2';
  expect(await run({ name: 'Cedar' })).toMatchObject(refused);
  kept = '';
  for (const name of ['Birch', 'Yew']) completed(await run({ name }));
  expect(felled()).toEqual(['Ash', 'Birch', 'Yew']);
});

test('a row is known by an id that is a plain word, or has accents', async () => {
  const slugs = { Ash: 'ash-1990', Birch: 'birch', Érable: 'érable à 2+', Yew: 'yew' };
  const page = stage.page('');
  const card = ([name, slug]) =>
    `<div class="card"><h3>${name}</h3><form method="post" action="${page.path}/fell?tree=${encodeURIComponent(slug)}"><button>Fell</button></form></div>`;
  stage.site.pages[page.path] = () =>
    `<!doctype html><main>${Object.entries(slugs).map(card).join('')}</main>`;
  stage.site.pages[`${page.path}/fell`] = (_, response, { searchParams }) => {
    delete slugs[Object.keys(slugs).find((name) => slugs[name] === searchParams.get('tree'))];
    response.writeHead(303, { location: page.path }).end();
  };
  const { run, draft } = await stage.record(page, { name: 'Ash' }, (tools) =>
    tools.click({ name: 'Fell', row: 'Ash' }),
  );
  expect(draft.steps_yaml).toMatch(/clicked: .?\?tree/);
  for (const name of ['Birch', 'Érable']) completed(await run({ name }));
  expect(Object.keys(slugs)).toEqual(['Yew']);
});

test("a record's page is saved after a click on a list's only card", async () => {
  const notes = {};
  let shown = Object.entries(NAMES).map(([id, name]) => [`7410${id}`, name]);
  const page = stage.page('');
  const card = ([id, name]) =>
    `<div class="card"><h3>${name}</h3><p><a href="${page.path}/trees/${id}">Edit</a></p></div>`;
  stage.site.pages[page.path] = () => `<!doctype html><main>${shown.map(card).join('')}</main>`;
  for (const [id, name] of shown)
    stage.site.pages[`${page.path}/trees/${id}`] = () =>
      `<!doctype html><form method="post" action="${page.path}-note"><input type="hidden" name="trees" value="${id}">
      <label>Note <input name="note" value="${notes[name] ?? ''}"></label><button>Save</button></form>`;
  stage.site.pages[`${page.path}-note`] = ({ body }, response) => {
    const { trees, note } = Object.fromEntries(new URLSearchParams(body));
    notes[NAMES[trees.at(-1)]] = note;
    response.writeHead(303, { location: `${page.path}/trees/${trees}` }).end();
  };
  const { run, draft } = await stage.record(page, { name: 'Fir', note: 'Tall' }, async (tools) => {
    await tools.click({ name: 'Edit', row: 'Fir' });
    await tools.fill({ label: 'Note' }, 'Tall');
    await tools.click({ name: 'Save' });
  });
  expect(draft.steps_yaml).toContain('clicked: trees');
  shown = shown.slice(-1);
  completed(await run({ name: 'Yew', note: 'Old' }));
  expect(notes).toEqual({ Fir: 'Tall', Yew: 'Old' });
});

test('a value for several rows is not confirmed by one of them', async () => {
  const plots = { Ash: 'North', Birch: 'North', Cedar: 'North', Kept: 'North' };
  const page = stage.page('');
  const line = ([name, plot]) =>
    `<tr><td><input type="checkbox" name="tree" value="${name}"><td>${name}<td>${plot}`;
  stage.site.pages[page.path] = ({ method, body }, response) => {
    const sent = new URLSearchParams(body);
    for (const name of sent.getAll('tree')) if (name !== 'Kept') plots[name] = sent.get('plot');
    if (method === 'POST') return void response.writeHead(303, { location: page.path }).end();
    return `<!doctype html><form method="post"><table><tr><th><th>Name<th>Plot${Object.entries(plots).map(line).join('')}</table>
      <label>Move to <input name="plot"></label><button>Move</button></form>`;
  };
  const { run } = await stage.record(page, { one: 'Ash', other: 'Birch', plot: 'Meadow' }, async (tools) => {
    for (const row of ['Ash', 'Birch'])
      await tools.run({ action: 'check', role: 'checkbox', row, checked: true });
    await tools.fill({ label: 'Move to' }, 'Meadow');
    await tools.click({ name: 'Move' });
  });
  expect((await run({ one: 'Cedar', other: 'Kept', plot: 'Hill' })).confirmed).toBe(false);
  expect((await run({ one: 'Kept', other: 'Cedar', plot: 'Brook' })).confirmed).toBe(false);
  expect(plots).toMatchObject({ Cedar: 'Brook', Kept: 'North' });
});
