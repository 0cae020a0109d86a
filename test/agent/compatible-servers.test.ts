import { afterAll, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';

const requests = [];
const shellCall = {
  id: 'call_1',
  type: 'function',
  function: { name: 'shell', arguments: '{"command":"echo fir"}' },
  extra_content: { google: { thought_signature: 'c2lnbmVk' } },
};

/**
 * It returns reasoning and refuses it in a history, as some do, and wants its signature back, as Gemini does.
 * Like older servers, it refuses a stream, and a user's message straight after a result.
 */
const server = await startSite({
  '/v1/chat/completions': ({ body }, response) => {
    const reply = (status, json) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    requests.push(body);
    const { stream, messages } = JSON.parse(body);
    if (stream) return reply(500, { error: { message: 'Cannot use tools with stream' } });
    if (messages.some(({ role }, index) => role === 'user' && messages[index - 1]?.role === 'tool'))
      return reply(400, { error: { message: "Unexpected role 'user' after role 'tool'" } });
    if (body.includes('reasoning_content'))
      return reply(400, { error: { message: "property 'reasoning_content' is unsupported" } });
    const isSecond = body.includes('"role":"tool"');
    if (isSecond && !body.includes('c2lnbmVk'))
      return reply(400, { error: { message: 'The call lacks its thought_signature' } });
    const message = isSecond
      ? { content: 'A fir.' }
      : { content: null, reasoning_content: 'Hm.', tool_calls: [shellCall] };
    reply(200, {
      choices: [
        { message: { role: 'assistant', ...message }, finish_reason: isSecond ? 'stop' : 'tool_calls' },
      ],
    });
  },
});
const daemon = await startDaemon({
  config: { agent: { base_url: server.hostUrl('/v1'), model: 'small', context_tokens: 8000 } },
});
afterAll(() => daemon.close().then(server.close));

test("a small model's first request is short, and its signature goes back without the reasoning", async () => {
  const computer = await daemon.conifer.computers.create();
  const run = await computer.runs.wait((await computer.runs.start({ goal: 'Name a tree' })).id);
  expect(run).toMatchObject({ state: 'completed', reason: 'A fir.' });
  expect(requests[0].length).toBeLessThan(5000);
  expect(requests[0]).toContain('The page is empty');
  expect(JSON.parse(requests[0]).tools.map((tool) => tool.function.name)).toEqual(
    expect.arrayContaining(['navigate', 'fill', 'ask_user']),
  );
});

test("a turn goes on from one that ended with a result, where a user's message may not follow that", async () => {
  const computer = await daemon.conifer.computers.create();
  const { agent } = await computer.sessions.create({ browser: false });
  const run = async (request) => (await agent.wait((await agent.run(request)).turn_id)).result;
  expect(await run({ goal: 'Name a tree', constraints: { max_steps: 1 } })).toMatchObject({
    terminal_reason: 'budget',
  });
  expect(await run({ goal: 'Go on' })).toMatchObject({ terminal_reason: 'completed', summary: 'A fir.' });
});
