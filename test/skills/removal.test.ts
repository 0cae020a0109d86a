import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useStage } from './stage.ts';

const stage = useStage();

/** A list whose rows' buttons open one dialog. Its Yes deletes any tree but "Kept", and loads the list anew. */
function orchard(more = '') {
  const trees = new Map(Object.entries({ 1: 'Ash', 2: 'Birch', 3: 'Cedar', 4: 'Kept' }));
  const page = stage.page('');
  const line = ([id, name]) =>
    `<tr><td>${name}<td><button onclick="tree = ${id}; ask.show()">Delete</button>`;
  stage.site.pages[page.path] = () => `<!doctype html>${more}
    <table><tr><th>Name<th>Action${[...trees].map(line).join('')}</table>
    <dialog id="ask"><button onclick="remove_()">Yes</button></dialog><script>
      const remove_ = () => fetch('${page.path}/delete?id=' + tree, { method: 'POST' }).then(() => location.reload());
    </script>`;
  stage.site.pages[`${page.path}/delete`] = (_, __, { searchParams }) => {
    if (searchParams.get('id') !== '4') trees.delete(searchParams.get('id'));
    return page.path;
  };
  const teach = () =>
    stage.record(page, { name: 'Ash' }, async (tools) => {
      await tools.click({ name: 'Delete', row: 'Ash' });
      await tools.click({ name: 'Yes' });
    });
  return { teach, left: () => [...trees.values()] };
}

test("a deletion that the page's own dialog asks about is read back in its row", async () => {
  const { teach, left } = orchard();
  const { run } = await teach();
  expect((await run({ name: 'Kept' })).status).toBe('stopped');
  expect(await run({ name: 'Cedar' })).toMatchObject({ status: 'completed', confirmed: true });
  expect(left()).toEqual(['Birch', 'Kept']);
});

test('what a page has until its styles have come is no message', async () => {
  stage.site.pages['/slow.css'] = async (_, response) => {
    await delay(400);
    response.writeHead(200, { 'content-type': 'text/css', 'cache-control': 'no-store' });
    response.end('.folded { display: none }');
  };
  const { teach, left } = orchard(
    '<link rel="stylesheet" href="/slow.css"><p class="folded">Rows on each page</p>',
  );
  const { run, draft } = await teach();
  expect(draft.steps_yaml).not.toContain('Rows on each page');
  expect((await run({ name: 'Cedar' })).status).toBe('completed');
  expect(left()).toEqual(['Birch', 'Kept']);
});

test('a row that is only out of view, in a list that draws as it scrolls, is not gone', async () => {
  const trees = ['Ash', ...Array.from({ length: 28 }, (_, n) => `Pine ${n}`), 'Cedar', 'Kept'];
  const page = stage.page('');
  stage.site.pages[page.path] = () => `<!doctype html>
    <div id="pane" style="height: 300px; overflow: auto" onscroll="draw()">
      <div style="height: ${trees.length * 30}px"><table id="rows" style="position: sticky; top: 0"></table></div>
    </div><script>
      const line = (name) => '<tr><td>' + name + '<td><button onclick="fell(\\'' + name + '\\')">Delete</button>';
      const fell = (body) => fetch('${page.path}/delete', { method: 'POST', body }).then(() => location.reload());
      function draw() {
        rows.innerHTML = ${JSON.stringify(trees)}.slice(Math.round(pane.scrollTop / 30)).slice(0, 10).map(line).join('');
      }
      draw()</script>`;
  stage.site.pages[`${page.path}/delete`] = ({ body }) => {
    if (body !== 'Kept') trees.splice(trees.indexOf(body), 1);
    return page.path;
  };
  const { run } = await stage.record(page, { name: 'Ash' }, (tools) =>
    tools.click({ name: 'Delete', row: 'Ash' }),
  );
  expect(await run({ name: 'Kept' })).toMatchObject({
    status: 'stopped',
    stopped: { reason: 'unconfirmed' },
  });
  expect(await run({ name: 'Cedar' })).toMatchObject({ status: 'completed', confirmed: true });
  expect(trees.slice(-2)).toEqual(['Pine 27', 'Kept']);
});

test('a deletion is read back on a page that tells another domain how far it was scrolled', async () => {
  stage.otherSite.pages['/collect'] = '';
  const { teach, left } = orchard(`<body style="height: 3000px"><script>
    onscroll = () => fetch('${await stage.onAnotherDomain('/collect')}', { method: 'POST', mode: 'no-cors' })</script>`);
  const { run } = await teach();
  expect(await run({ name: 'Cedar' })).toMatchObject({ status: 'completed', confirmed: true });
  expect(left()).toEqual(['Birch', 'Kept']);
});

test('a row that the site has moved to a later page is not gone, and a list that is too long to read confirms nothing', async () => {
  const trees = ['Ash', 'Birch', 'Cedar', 'Kept', 'Elm', 'Fir', 'Oak', 'Pine', 'Yew'];
  let pager = '';
  const page = stage.page('');
  const line = (name) => `<tr><td>${name}<td><button onclick="fell('${name}')">Delete</button>`;
  stage.site.pages[page.path] = (_, __, { searchParams }) => {
    const from = Number(searchParams.get('from'));
    return `<!doctype html>
    <table><tr><th>Name<th>Action${trees
      .slice(from, from + 3)
      .map(line)
      .join('')}</table>
    <nav>${from + 3 < trees.length ? `<a href="?from=${from + 3}">Next</a>` : ''} ${pager}</nav><script>
      const fell = (body) => fetch('${page.path}/delete', { method: 'POST', body }).then(() => location.reload());
    </script>`;
  };
  stage.site.pages[`${page.path}/delete`] = ({ body }) => {
    trees.splice(trees.indexOf(body), 1);
    if (body === 'Kept') trees.push(body);
    return page.path;
  };
  const { run } = await stage.record(page, { name: 'Ash' }, (tools) =>
    tools.click({ name: 'Delete', row: 'Ash' }),
  );
  expect(await run({ name: 'Kept' })).toMatchObject({ status: 'stopped', confirmed: false });
  expect(await run({ name: 'Cedar' })).toMatchObject({ status: 'completed', confirmed: true });
  trees.push(...Array.from({ length: 30 }, (_, n) => `Larch ${n}`));
  pager = '<a href="?from=33">12</a>';
  expect(await run({ name: 'Birch' })).toMatchObject({ status: 'completed', confirmed: false });
  expect(trees.slice(0, 6)).toEqual(['Elm', 'Fir', 'Oak', 'Pine', 'Yew', 'Kept']);
});
