import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { useStage } from './stage.ts';

const stage = useStage();

const TREES = '<ul id="list"><li>Ash<li>Elm</ul>';
const MORE = `<button onclick="list.innerHTML += '<li>Fir'; this.remove()">Lisää</button>`;

test('a button below a list is a stop unless the example had it', async () => {
  const page = stage.page(`${TREES}<button>Export</button>`);
  const { draft, run } = await stage.record(page, {}, (tools) => tools.extract({}, { pages: 5 }));
  expect(Object.values((await run()).data)).toEqual([[{ text: 'Ash' }, { text: 'Elm' }]]);
  expect(draft.warnings.join()).toContain('"Export"');
  page.html = TREES + MORE;
  expect((await run()).stopped?.message).toContain('"Lisää"');
});

test('a run turns the pages by the control that its example named', async () => {
  const { run } = await stage.record(stage.page(TREES + MORE), {}, (tools) =>
    tools.extract({}, { pages: 5, next: { name: 'Lisää' } }),
  );
  expect(Object.values((await run()).data)).toMatchObject([{ length: 3 }]);
});

/** The page searches for Ash as it loads. `answer` gets the run's search. */
function socketPage(answer, onclick = 'ask()') {
  const sockets = new WebSocketServer({ server: stage.site.server });
  onTestFinished(() => sockets.close());
  sockets.on('connection', (socket) => {
    const beat = () => socket.send(JSON.stringify({ type: 'beat', at: Date.now() }));
    beat();
    socket.on('message', (data) => {
      const { type, tree } = JSON.parse(`${data}`);
      const give = () => socket.send(JSON.stringify({ found: `${tree} tree` }));
      if (type === 'search') tree === 'Ash' ? give() : answer({ give, beat, socket });
    });
  });
  return stage.page(`<input id="tree" aria-label="Tree" value="Ash" disabled>
    <button onclick="${onclick}">Search</button> <b id="found"></b><script>
    const socket = new WebSocket('ws://' + location.host);
    const ask = (type = 'search', text = tree.value) => socket.send(JSON.stringify({ type, tree: text }));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.found) [found.textContent, tree.disabled] = [message.found, false];
      else if (!found.textContent) ask();
    };</script>`);
}

async function search(page, timeout = 10_000) {
  const { run } = await stage.written(
    page,
    `start: ${page.url}
steps:
  - { action: fill, target: { label: Tree }, value: Elm }
  - { action: click, target: { name: Search }, commit: false }
  - { action: read, target: { css: b }, as: found, timeout_ms: ${timeout} }`,
  );
  const { stopped, outputs } = await run();
  return stopped?.reason ?? outputs.found;
}

test.each([
  ['is late', ({ give }) => setTimeout(give, 900), 'Elm tree'],
  ['follows a heartbeat', ({ give, beat }) => [beat(), setTimeout(give, 900)], 'Elm tree'],
  ['never comes', () => {}, 'not_ready'],
  ['is lost with the socket', ({ socket }) => socket.close(), 'not_ready'],
])('the search before is not read when an answer over a WebSocket %s', async (_, answer, result) => {
  expect(await search(socketPage(answer), result === 'not_ready' ? 500 : undefined)).toBe(result);
});

test('a message that the site never answers is no stop', async () => {
  expect(await search(socketPage(({ give }) => give(), "ask('seen', ''); ask()"))).toBe('Elm tree');
});

test('a taught search over a WebSocket waits for an answer that was prompt in its example', async () => {
  let ms = 0;
  const page = socketPage(({ give }) => setTimeout(give, ms));
  const { run } = await stage.record(page, { tree: 'Elm' }, async (tools) => {
    await tools.fill({ label: 'Tree' }, 'Elm');
    await tools.click({ name: 'Search' });
    await expect
      .poll(async () => (await tools.run({ action: 'find', text: 'Elm tree' })).text)
      .toContain('"Elm tree"');
    await tools.run({ action: 'read', selector: 'b' });
  });
  ms = 900;
  const { stopped, outputs } = await run({ tree: 'Fir' });
  expect(stopped?.message ?? Object.values(outputs)).toEqual(['Fir tree']);
});
