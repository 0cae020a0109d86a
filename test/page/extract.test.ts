import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;

test('a table is read through pages that load anew, and saved with its text kept as text', async () => {
  stage.site.pages['/orders'] = (_request, _response, url) => {
    const page = Number(url.searchParams.get('page') ?? 1);
    return `<nav><ul><li>Home<li>Orders<li>Help</ul></nav><table><tr><th>Order<th>Note<th>Sum
      <tr><td><a href="/o/${page}a">${page}a</a><td>=1+1<td>-5<tr><td>${page}b<td>say "hi", twice<td>7</table>
      ${page < 3 ? `<a href="?page=${page + 1}">Next ›</a>` : '<a class="disabled" href="#">Next</a>'}`;
  };
  await stage.session.page.navigate(stage.site.url('/orders'));
  expect(await stage.session.page.extract({}, { urls: true })).toMatchObject({
    rows: [{ Order: '1a', 'Order URL': stage.site.url('/o/1a'), Sum: '-5' }, { Order: '1b' }],
    complete: false,
  });
  const { table, downloads } = await run('extract', { pages: 10, file: 'orders.csv' });
  expect([table.rows.map(({ Order }) => Order).join(), table.complete]).toEqual(['1a,1b,2a,2b,3a,3b', true]);
  const { output } = await stage.session.shell.exec(`head -3 '${downloads[0]}'`);
  expect(output).toContain(`Order,Note,Sum\n1a,'=1+1,-5\n1b,"say ""hi"", twice",7`);
});

test('cards that repeat are rows, and "Load more" adds to them', async () => {
  await open(`<div id="list"></div><button onclick="add()">Load more</button><script>
    let count = 0;
    function add() {
      for (let i = 0; i < 3; i++) list.insertAdjacentHTML('beforeend', '<div class="card"><h3>Tree ' + ++count + '</h3><span class="price">5</span></div>');
      document.querySelector('button').hidden = count > 8;
    }
    add();
  </script>`);
  const { columns, rows, complete } = await stage.session.page.extract({}, { pages: 9 });
  expect([columns, rows.length, rows.at(-1), complete]).toEqual([
    ['title', 'price'],
    9,
    { title: 'Tree 9', price: '5' },
    true,
  ]);
  expect(await stage.session.page.extract({}, { max_rows: 4 })).toMatchObject({
    complete: false,
    rows: { length: 4 },
  });
});

test.each([
  ['adds rows', "['Fir', 'Oak']", 'Ash,Elm,Fir,Oak'],
  ['adds none', '[]', false],
])('rows whose times tick are not doubled by a "Load more" that %s', async (_, more, whole) => {
  await open(`<div id="list"></div><button onclick="this.remove(); draw(${more}, 3)">Load more</button><script>
    const draw = (more, age) => list.innerHTML = ['Ash', 'Elm', ...more]
      .map((name) => '<div class="card"><h3>' + name + '</h3><p>' + age + ' minutes ago</div>').join('');
    draw([], 2);
  </script>`);
  const { rows, complete } = await stage.session.page.extract({}, { pages: 5 });
  expect(complete && rows.map(({ title }) => title).join()).toBe(whole);
});

test.each([
  ['Load more results', undefined, 'Ash,Elm,Fir,Oak'],
  ['Show 2 more', undefined, 'Ash,Elm,Fir,Oak'],
  ['Mehr laden', undefined, 'Ash,Elm,Fir,Oak'],
  ['もっと見る', undefined, 'Ash,Elm,Fir,Oak'],
  ['Show more filters', undefined, false],
  ['Lisää', undefined, false],
  ['Lisää', { name: 'Lisää' }, false],
])('a list with a button "%s" is neither halved nor doubled in silence', async (words, next, whole) => {
  await open(`<div id="list"></div><button onclick="this.remove(); draw(['Fir', 'Oak'], 3)">${words}</button><script>
    const draw = (more, age) => list.innerHTML = ['Ash', 'Elm', ...more]
      .map((name) => '<div class="card"><h3>' + name + '</h3><p>' + age + ' min</div>').join('');
    draw([], 2);
  </script>`);
  const { rows, complete } = await stage.session.page.extract({}, { pages: 5, next });
  expect(complete && rows.map(({ title }) => title).join()).toBe(whole);
});

test.each([
  ['a count and a button', '</ul><p>2 / 4</p><div><button>Lisää</button></div>', false],
  ['a button that is built like a row', '<li><button>Lisää</button></ul>', false],
  ['a link to the same list', '</ul><a href="?sivu=2">Seuraava</a>', false],
  ['a button that is said to add none', '</ul><button>Export 2 rows</button>', true],
  ['a link to another page', '</ul><a href="/trees/new">Add</a>', true],
  ['a bar of buttons', '</ul><p><button>Add</button> <button>Print</button>', true],
  ['a form', '</ul><input aria-label="Tree"><button>Add</button>', true],
  ['another section', '</ul><h2>Account</h2><button>Sign out</button>', true],
])('a list that is followed by %s', async (_, rest, complete) => {
  await open(`<ul><li>Ash<li>Elm${rest}`);
  expect(await stage.session.page.extract({}, { not_next: 'Export 7 rows' })).toMatchObject({ complete });
});

test("a filter's own button for more is not the list's", async () => {
  await open('<aside><button>Show 5 more</button></aside><ul><li>Ash<li>Elm</ul>');
  expect(await stage.session.page.extract()).toMatchObject({ complete: true, rows: { length: 2 } });
});

test('a page turn that fails at an API on another domain is not the last page', async () => {
  stage.site.pages['/api'] = (_request, response, url) =>
    void response
      .writeHead(url.search ? 503 : 200, { 'access-control-allow-origin': '*' })
      .end('<li>Ash<li>Elm');
  await open(`<ul id="list"></ul><button onclick="this.disabled = true; load('?page=2')">Next</button><script>
    async function load(query) {
      const answer = await fetch('${stage.otherOrigin}/api' + query);
      list.innerHTML = answer.ok ? await answer.text() : '<li>Something went wrong';
    }
    load('');
  </script>`);
  await run('wait', { text: 'Elm' });
  expect((await stage.session.page.extract({}, { pages: 5 })).complete).toBe(false);
});

test('a virtual list with no row numbers is read once through, equal rows included', async () => {
  await open(`<div id="pane" style="height: 200px; overflow: auto"><div id="all" style="height: 3000px; position: relative"></div></div><script>
    (pane.onscroll = () => {
      const first = Math.floor(pane.scrollTop / 30);
      all.innerHTML = Array.from({ length: 8 }, (_, i) => first + i).filter((i) => i < 100)
        .map((i) => '<div class="row" style="position: absolute; top: ' + i * 30 + 'px">Item ' + (i >> 1) + '</div>').join('');
    })();
  </script>`);
  const { rows } = await stage.session.page.extract();
  expect(rows.map(({ text }) => text)).toEqual(
    Array.from({ length: 100 }, (_, index) => `Item ${index >> 1}`),
  );
});

/** Draws 8 of 100 rows. `place` gives a row's distance from the top, and `draw` is called at each scroll. */
const virtual = (place, draw) =>
  open(`<div id="pane" style="height: 200px; overflow: auto"><div id="all" style="height: 3000px; position: relative"></div></div><script>
    function render() {
      const first = Math.floor(pane.scrollTop / 30);
      all.innerHTML = Array.from({ length: 8 }, (_, i) => first + i).filter((i) => i < 100)
        .map((i) => '<div style="position: absolute; height: 30px; top: ' + (${place}) + 'px">Item ' + i + '</div>').join('');
    }
    render();
    pane.onscroll = () => { ${draw} };
  </script>`);

test.each([
  ['draws late', 'i * 30', 'clearTimeout(window.timer); window.timer = setTimeout(render, 80)'],
  ['moves its rows as it goes', 'i * 30 - (first % 3) * 35', 'render()'],
])('a virtual list that %s gives each row once', async (_, place, draw) => {
  await virtual(place, draw);
  const { rows, complete } = await stage.session.page.extract();
  expect([rows.map(({ text }) => text), complete]).toEqual([
    Array.from({ length: 100 }, (_, i) => `Item ${i}`),
    true,
  ]);
});

test('a virtual list that stops drawing is not given as whole', async () => {
  await virtual('i * 30', 'if (pane.scrollTop < 2200) render()');
  expect(await stage.session.page.extract()).toMatchObject({ complete: false });
});

test('a virtual list that never draws some rows ends, and says so', async () => {
  await virtual('i * 30', 'if (pane.scrollTop < 600 || pane.scrollTop > 1200) render()');
  expect(await stage.session.page.extract()).toMatchObject({ complete: false });
});

test.each([
  ['fails', (response) => void response.writeHead(503).end(), { complete: false, rows: { length: 40 } }],
  ['is slow', () => delay(3000, 'ok'), { complete: true, rows: { length: 80 } }],
  ['is not answered', () => undefined, { complete: false, rows: { length: 40 } }],
])(
  'a list that grows at its end is not cut short in silence when its request %s',
  async (_, answer, table) => {
    stage.site.pages['/more'] = (_request, response) => answer(response);
    await open(`<ul id="list"></ul><script>
    const add = () => list.insertAdjacentHTML('beforeend', '<li style="height: 50px">Tree'.repeat(40));
    add();
    onscroll = async () => {
      if (scrollY + innerHeight < list.offsetHeight - 100) return;
      onscroll = null;
      if ((await fetch('/more')).ok) add();
    };
  </script>`);
    const { complete, rows } = await stage.session.page.extract({}, { timeout_ms: 5000 });
    expect({ complete, rows: { length: rows.length } }).toEqual(table);
  },
);

test.each([
  ['fails', (response) => void response.writeHead(503).end(), false],
  ['is slow', () => delay(7000, '<li>Fir<li>Oak'), 'Ash,Elm,Fir,Oak'],
])('what stands in for the rows of a page turn that %s is not the last page', async (_, answer, whole) => {
  stage.site.pages['/turn'] = (_request, response) => answer(response);
  await open(`<ul id="list"><li>Ash<li>Elm</ul><button onclick="turn(this)">Next</button><script>
    async function turn(button) {
      button.disabled = true;
      list.innerHTML = '<li>Loading…';
      const answer = await fetch('/turn');
      list.innerHTML = answer.ok ? await answer.text() : '<li>Something went wrong';
    }
  </script>`);
  const { rows, complete } = await stage.session.page.extract({}, { pages: 5 });
  expect(complete && rows.map(({ text }) => text).join()).toBe(whole);
});

test.each([
  ['stalls', (response) => response.write('<li>Fir')],
  ['breaks off', (response) => response.write('<li>Fir', () => response.socket.end())],
])('a page turn whose body %s is not the last page', async (_, answer) => {
  stage.site.pages['/turn'] = (_request, response) => void answer(response);
  await open(`<ul id="list"><li>Ash<li>Elm</ul><button onclick="turn(this)">Next</button><script>
    async function turn(button) {
      button.disabled = true;
      list.innerHTML = '<li>Loading…';
      list.innerHTML = await (await fetch('/turn')).text();
    }
  </script>`);
  expect(await stage.session.page.extract({}, { pages: 5, timeout_ms: 1000 })).toMatchObject({
    reason: 'The site did not give the rows after page 1.',
    rows: { length: 2 },
  });
});

test('a short list that is stretched beside a long text is whole', async () => {
  await open('<div style="display: flex"><ul><li>Ash<li>Elm</ul><p style="height: 4000px">On trees</div>');
  expect(await stage.session.page.extract()).toMatchObject({ complete: true, rows: { length: 2 } });
});

test('a grid that is put together from tables is one table', async () => {
  await open(`<div role="table"><table role="none"><thead><tr><th role="columnheader">Tree<th role="columnheader">Age</table>
    <table role="none"><tr role="row"><td role="cell">Oak<td role="cell">7</table></div>`);
  expect((await stage.session.page.extract()).rows).toEqual([{ Tree: 'Oak', Age: '7' }]);
});

test('a card\'s own "Show more" is not its list\'s pager', async () => {
  const card = (name) => `<div class="card"><h3>${name}</h3><p>Grows</p>
    <button onclick="this.previousElementSibling.append(' tall'); this.remove()">Show more</button></div>`;
  stage.site.pages['/reviews'] = (_request, _response, url) =>
    url.search
      ? `<div>${card('Fir')}${card('Oak')}</div>`
      : `<div>${card('Ash')}${card('Elm')}</div><a href="?page=2">Next</a>`;
  await stage.session.page.navigate(stage.site.url('/reviews'));
  const { rows, complete } = await stage.session.page.extract({}, { pages: 20 });
  expect([rows.map(({ title }) => title).join(), complete]).toEqual(['Ash,Elm,Fir,Oak', true]);
});

test('a list that has given way to a message is not stood in for by another', async () => {
  await open(`<h2>Overdue</h2><div id="overdue">Nothing is overdue.</div>
    <h2>Paid</h2><table><tr><th>Tree<th>Sum<tr><td id="cell">Ash<td>5<tr><td>Elm<td>7</table>`);
  const read = (target) =>
    stage.session.page.extract(target).then(
      ({ rows }) => rows.map(({ Tree }) => Tree).join(),
      ({ slug }) => slug,
    );
  expect([
    await read({ selector: '#overdue' }),
    await read({ role: 'heading', name: 'Overdue' }),
    await read({ role: 'heading', name: 'Paid' }),
    await read({ selector: '#cell' }),
  ]).toEqual(['element-not-found', 'element-not-found', 'Ash,Elm', 'Ash,Elm']);
});

test('a page with no rows says so', async () => {
  await open('<p>Nothing here');
  expect((await refused('extract')).slug).toBe('element-not-found');
});
