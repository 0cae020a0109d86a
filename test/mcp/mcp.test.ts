import { expect, test } from 'vitest';
import { pageActions } from '../../daemon/contract/page.ts';
import { refOf, useStage } from '../page/stage.ts';
import { overHttp, overStdio } from './client.ts';

const stage = useStage();
const toolNames = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);
const sessionNames = async () => (await stage.computer.sessions.list()).map(({ name }) => name);

test.each([
  ['stdio', (name) => overStdio(stage.daemon, `work/${name}`)],
  ['http', (name) => overHttp(stage.daemon, name)],
  ['stdio-2026', (name) => overStdio(stage.daemon, `work/${name}`, 'current')],
  ['http-2026', (name) => overHttp(stage.daemon, name, undefined, 'current')],
])('over %s, it creates its session and serves page, shell and file tools', async (name, connect) => {
  const mcp = await connect(name);
  expect(await sessionNames()).toContain(name);
  expect(await toolNames(mcp)).toEqual(
    expect.arrayContaining([...Object.keys(pageActions), 'shell', 'read_file']),
  );

  const page = await mcp.call('navigate', {
    url: stage.site.url(stage.serve('<button onclick="this.remove()">Go</button>')),
  });
  expect((await mcp.call('click', { ref: refOf(page, 'Go') })).text).toContain('- button "Go"');
  expect((await mcp.call('screenshot')).image).toMatchObject({ type: 'image', mimeType: 'image/png' });
  await mcp.call('shell', { command: 'echo cedar > note.txt' });
  expect((await mcp.call('read_file', { path: 'note.txt' })).text).toContain('cedar');

  const stale = await mcp.client.callTool({ name: 'click', arguments: { ref: refOf(page, 'Go') } });
  expect(stale).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('stale-ref') }] });
  expect((await mcp.client.callTool({ name: 'fill', arguments: { text: 7 } })).isError).toBe(true);
  await expect(mcp.client.callTool({ name: 'levitate' })).rejects.toThrow('no tool levitate');

  await mcp.client.close();
  expect(await sessionNames()).toContain(name);
  await stage.computer.session(name).destroy();
});

test('annotations tell reading from changing, and the web from files', async () => {
  const { client } = await overHttp(stage.daemon, stage.session.name, undefined, 'current');
  const hints = Object.fromEntries(
    (await client.listTools()).tools.map(({ name, annotations }) => [name, annotations]),
  );
  expect(hints).toMatchObject({
    snapshot: { readOnlyHint: true, destructiveHint: false },
    act: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    download: { readOnlyHint: false, destructiveHint: false },
    write_file: { destructiveHint: true, openWorldHint: false },
  });
});

test('a call of the current revision is canceled over stdio too', async () => {
  const { client, call } = await overStdio(stage.daemon, `work/${stage.session.name}`, 'current');
  const stop = new AbortController();
  const running = client.callTool(
    { name: 'shell', arguments: { command: 'touch begun; sleep 600' } },
    { signal: stop.signal },
  );
  await expect.poll(async () => (await call('list_files')).text).toContain('begun');
  stop.abort();
  await expect(running).rejects.toThrow();
  expect((await call('shell', { command: 'echo free' })).text).toContain('free');
});

test('given only a Computer, its session ends with the client', async () => {
  const before = await sessionNames();
  const { client } = await overStdio(stage.daemon, 'work');
  expect(await sessionNames()).toHaveLength(before.length + 1);
  await client.close();
  await expect.poll(sessionNames).toEqual(before);
});

test('clients that connect at once share one new session', async () => {
  const [first, second] = await Promise.all([
    overHttp(stage.daemon, 'shared'),
    overHttp(stage.daemon, 'shared'),
  ]);
  await first.call('shell', { command: 'export TREE=yew' });
  expect((await second.call('shell', { command: 'echo $TREE' })).text).toContain('yew');
});

test("a session's token reaches that session, and neither another nor a new one", async () => {
  const { name, info } = stage.session;
  const neighbour = await stage.computer.sessions.create({ browser: false });
  expect(await toolNames(await overHttp(stage.daemon, name, info.token))).toContain('snapshot');
  for (const other of [neighbour.name, 'unmade'])
    await expect(overHttp(stage.daemon, other, info.token)).rejects.toThrow('forbidden');
  expect(await sessionNames()).not.toContain('unmade');
  expect(await toolNames(await overHttp(stage.daemon, neighbour.name))).not.toContain('snapshot');
  await expect(overHttp(stage.daemon, 'no%20spaces')).rejects.toThrow('invalid-field');
});

test('a blind session refuses every MCP call', async () => {
  const { name } = await stage.computer.sessions.create({ blind: true });
  await expect(overHttp(stage.daemon, name)).rejects.toThrow('blind-session');
  await expect(overStdio(stage.daemon, `work/${name}`)).rejects.toThrow('blind-session');
  const json = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'shell', arguments: { command: 'true' } },
  };
  expect(
    (await stage.daemon.request('POST', `/computers/work/v1/sessions/${name}/mcp`, { json })).status,
  ).toBe(403);
});

test('cancelling a call stops its work', async () => {
  const { client, call } = await overHttp(stage.daemon, stage.session.name);
  const cancel = new AbortController();
  const request = { name: 'shell', arguments: { command: 'touch begun; sleep 600', timeout_ms: 600_000 } };
  const running = client.callTool(request, undefined, { signal: cancel.signal });
  await expect.poll(async () => (await call('list_files')).text).toContain('begun');
  cancel.abort();
  await expect(running).rejects.toThrow();
  expect((await call('shell', { command: 'echo free' })).text).toContain('free');
});

test('records its page calls as a draft skill', async () => {
  const { call } = await overHttp(stage.daemon, stage.session.name);
  await call('start_recording');
  await call('navigate', { url: stage.site.url(stage.serve('<input aria-label="Tree">')) });
  await call('fill', { name: 'Tree', text: 'cedar' });
  await call('finish_recording', { name: 'name-a-tree', params: { tree: 'cedar' } });
  const { json } = await stage.daemon.request('GET', '/computers/work/v1/skills/drafts');
  expect(json.drafts).toMatchObject([{ name: 'name-a-tree' }]);
});

test('a long call tells of its progress, and a canceled one gets no answer', async () => {
  const { client } = await overStdio(stage.daemon, 'work/patient');
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const stop = new AbortController();
  const waiting = client.callTool({ name: 'shell', arguments: { command: 'sleep 600' } }, undefined, {
    signal: stop.signal,
    onprogress: () => stop.abort(),
  });
  await expect(waiting).rejects.toThrow(/abort/i);
  const { content } = await client.callTool(
    { name: 'shell', arguments: { command: 'echo free' } },
    undefined,
    { onprogress() {} },
  );
  expect([content[0].text.trim(), errors]).toEqual([expect.stringContaining('free'), []]);
});

test('a session that comes back for its client, after a restart or its end, has its limits', async () => {
  const limits = { allowed_sites: ['host.internal'], changes: 'refuse' };
  await stage.computer.sessions.create({ name: 'limited', ...limits });
  const { client, call } = await overStdio(stage.daemon, 'work/limited');
  const restart = () => stage.daemon.stop().then(() => stage.daemon.start());
  for (const end of [restart, () => stage.computer.session('limited').destroy({ clean: true })]) {
    await end();
    await expect
      .poll(() => call('navigate', { url: stage.site.url(stage.serve('Open')) }).catch(() => {}))
      .toBeTruthy();
    const { content } = await client.callTool({ name: 'navigate', arguments: { url: stage.otherOrigin } });
    expect(content[0].text).toContain('site-not-allowed');
    expect(await stage.computer.session('limited').get()).toMatchObject(limits);
  }
  stage.session = await stage.computer.sessions.create();
});
