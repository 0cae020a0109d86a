import { afterAll, expect, test } from 'vitest';
import { checkModel } from '../../daemon/agent/model-check.ts';
import { Config } from '../../daemon/contract/config/index.ts';
import { startSite } from '../support/site.ts';

let answer: [number, object];
const server = await startSite({
  '/v1/chat/completions': (_request, response) =>
    void response.writeHead(answer[0], { 'content-type': 'application/json' }).end(JSON.stringify(answer[1])),
});
afterAll(() => server.close());

const says = (message, finish_reason = 'stop') => ({
  choices: [{ message: { role: 'assistant', ...message }, finish_reason }],
});
const calls = (input) =>
  says({ tool_calls: [{ id: '1', type: 'function', function: { name: 'echo', arguments: input } }] });

test.each([
  ['called a tool', 'ok', 200, calls('{"word":"juniper"}')],
  ['did not call the tool as', 'warn', 200, calls('{}')],
  ['answered in words', 'warn', 200, says({ content: 'juniper' })],
  ['ran out of output', 'warn', 200, says({ content: 'Let me' }, 'length')],
  ["Check the model's API key", 'warn', 401, { error: { message: 'No' } }],
  ['answered 503: Loading', 'warn', 503, { error: { message: 'Loading' } }],
])('the check of a model says "%s"', async (words, status, code, body) => {
  answer = [code, body];
  const { agent } = Config.parse({ agent: { base_url: server.hostUrl('/v1'), model: 'small' } });
  expect(await checkModel(agent)).toMatchObject({ status, detail: expect.stringContaining(words) });
});
