import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { sized } from '../support/size.ts';
import { eventsOf, startRig, threeCalls, threeResults } from './rig.ts';

const rows = Array.from({ length: sized(8000, 50_000) }, (_, row) => `<tr><td>${row} 😀🌲🎄`).join('');
const pages = {
  '/table': `<title>Table</title><table style="table-layout: fixed; width: 100%">${rows}</table>`,
  '/small': '<title>Small</title><h1>Small</h1>',
};

describe.each(['anthropic', 'openai', 'openai-compatible', 'google'])('with %s', (provider) => {
  let rig;
  beforeAll(async () => {
    rig = await startRig({ provider, pages, agent: { context_tokens: 40_000, frames: false } });
  });
  afterAll(() => rig.close());

  test('a screenshot reaches the model as an image, and each request extends the one before', async () => {
    const session = await rig.computer.sessions.create({ url: rig.site.url('/small') });
    const first = await rig.run(session, [call('screenshot'), call('snapshot'), 'Seen.']);
    const second = await rig.run(session, ['Again.']);
    const requests = [...first.heard, ...second.heard];
    expect(requests[1].news).toMatch(/^A screenshot/);
    const [image] = requests[1].messages.flatMap(({ images }) => images);
    expect(Buffer.from(image, 'base64').subarray(1, 4).toString()).toBe('PNG');
    for (const [index, { system, tools, messages }] of requests.slice(0, -1).entries()) {
      expect(requests[index + 1]).toMatchObject({ system, tools });
      expect(requests[index + 1].messages.slice(0, messages.length)).toEqual(messages);
    }
    expect(first.result.usage.llm).toMatchObject({ output_tokens: 60, cache_read_tokens: 300 });
    if (provider === 'anthropic') {
      const { system, messages } = JSON.parse(requests[2].raw);
      for (const blocks of [system, messages.at(-1).content])
        expect(blocks.at(-1).cache_control).toBeDefined();
    }
  });

  const endings = {
    anthropic: ['refusal', 'failed'],
    'openai-compatible': ['abort', 'completed'],
    google: ['MALFORMED_FUNCTION_CALL', 'completed'],
  };
  test.runIf(endings[provider])(
    'an answer that did not end well is retried or fails, and is never acted on',
    async () => {
      const [finish, state] = endings[provider];
      const session = await rig.shellSession();
      const broken = {
        text: 'I will now click Save.',
        ...call('write_file', { path: 'saved', content: '' }),
        finish,
      };
      const { turn } = await rig.run(session, [broken, 'Second try.']);
      expect(turn).toMatchObject({
        state,
        result: { summary: expect.stringMatching(/^Second try|refused/) },
      });
      expect((await session.shell.exec('ls')).output).not.toContain('saved');
    },
  );

  test('a refused image is dropped, and the turn goes on', async () => {
    const session = await rig.computer.sessions.create({ url: rig.site.url('/small') });
    const refusal = { status: 400, message: 'This model does not support image input' };
    const { heard, turn } = await rig.run(session, [call('screenshot'), refusal, 'Without it.']);
    expect(heard[2].messages.flatMap(({ images }) => images)).toEqual([]);
    expect(turn.state).toBe('completed');
  });

  // The table is slow to draw, so it is read with one provider, and the others read a file.
  const [subject, count, look] =
    provider === 'anthropic'
      ? ['/table', sized(6, 30), (part) => call('snapshot', { part })]
      : ['/small', 6, (part) => call('read_file', { path: 'rows', offset: part * 1001 })];

  test(`${count} long looks with screenshots stay within the context, also after a "too long"`, async () => {
    const session = await rig.computer.sessions.create();
    await session.files.write('rows', rows);
    const looks = Array.from({ length: count }, (_, index) => ({
      calls: [...look(index + 1).calls, ...call('screenshot').calls],
    }));
    const open = call('navigate', { url: rig.site.url(subject), timeout_ms: 120_000 });
    const lines = [open, ...looks.slice(0, 3), { tooLong: true }, ...looks.slice(3), 'All read.'];
    const { heard, goal, result } = await rig.run(session, lines);

    expect(result).toMatchObject({ terminal_reason: 'completed', usage: { steps: count + 2 } });
    for (const { results } of heard.slice(2)) {
      expect(results[0].text).toContain('🎄');
      expect(results[0].text).toMatch(/part|offset/i);
      expect(results[0].text.length).toBeLessThan(30_000);
    }
    const size = ({ messages }) => JSON.stringify(messages.map(({ text }) => text)).length;
    expect(size(heard[5])).toBeLessThan(size(heard[4]));
    for (const { messages } of heard) expect(messages[0].text).toContain(goal);
    const { summaries } = rig.model;
    expect(summaries[0].news).toContain('Call: navigate');
    expect(summaries.at(-1).news).toContain(`Earlier summary: Summary ${summaries.length - 1}.`);
    expect(heard.at(-1).messages[0].text).toContain(`<page>\nSummary ${summaries.length}.\n</page>`);
    await session.destroy();
  }, 280_000);

  test('an answer whose stream breaks off is asked for again, and is never taken for a report', async () => {
    const lines = [{ text: 'It is all paid', breaks: true }, 'It is all paid, but for March.'];
    const { result, heard } = await rig.run(await rig.shellSession(), lines);
    expect(result).toMatchObject({ terminal_reason: 'completed', summary: 'It is all paid, but for March.' });
    expect(heard[1].messages).toEqual(heard[0].messages);
  });

  test('a cancel leaves one result for each call', async () => {
    const session = await rig.shellSession();
    const { id } = await rig.begin(session, [threeCalls]);
    await expect.poll(() => rig.marks(session)).toBe('x\n');
    expect((await session.agent.cancel(id)).state).toBe('canceling');
    expect((await rig.end(session, id)).state).toBe('canceled');
    const { heard } = await rig.run(session, [call('shell', { command: 'pgrep -c sleep' }), 'Fine.']);
    expect(heard[0].results.map(({ text }) => text)).toEqual(threeResults);
    expect(heard[1].news).toMatch(/^0\n/);
    expect(await rig.marks(session)).toBe('x\n');
    const states = (await eventsOf(session, 'activity')).map(({ state }) => state);
    expect(states.slice(0, 4)).toEqual(['running', 'completed', 'running', 'interrupted']);
  });

  test('a rate limit is waited out, at no cost in steps or repeated tools', async () => {
    const session = await rig.shellSession();
    const [retryAfter, count] = provider === 'anthropic' ? [2, 4] : [1, 1];
    const limits = Array(count).fill({ status: 429, retryAfter });
    const lines = [call('shell', { command: 'echo x >> once.txt' }), ...limits, 'Through.'];
    const { heard, result } = await rig.run(session, lines, { constraints: { max_steps: 2 } });
    expect(result).toMatchObject({ terminal_reason: 'completed', usage: { steps: 2 } });
    for (let index = 2; index < heard.length; index++)
      expect(heard[index].at - heard[index - 1].at).toBeGreaterThanOrEqual(retryAfter * 1000);
    expect((await eventsOf(session, 'status')).map(({ state }) => state)).toEqual([
      ...Array(count).fill('waiting'),
      'running',
    ]);
    expect(await rig.marks(session)).toBe('x\n');
  });

  test('a cancel ends the wait for a rate limit', async () => {
    const session = await rig.shellSession();
    const { id } = await rig.begin(session, [{ status: 429, retryAfter: 600 }]);
    await expect
      .poll(() => eventsOf(session, 'status'))
      .toMatchObject([{ state: 'waiting', reason: 'model' }]);
    await session.agent.cancel(id);
    expect((await rig.end(session, id)).state).toBe('canceled');
  });

  test('an overloaded server is tried again, and a goal that can never fit fails clearly', async () => {
    const session = await rig.shellSession();
    const busy = { status: 503, message: 'The request took too long', retryAfter: 0 };
    expect((await rig.run(session, [busy, 'Through.'])).turn.state).toBe('completed');
    const { result } = await rig.run(await rig.shellSession(), [{ tooLong: true }]);
    expect(result).toMatchObject({ terminal_reason: 'error', summary: expect.stringContaining('Shorten') });
  });

  test('a rejected key fails at once, and is not repeated', async () => {
    const message = `Incorrect key ${rig.model.config().api_key}`;
    const { result, heard } = await rig.run(await rig.shellSession(), [{ status: 401, message }]);
    expect(result.terminal_reason).toBe('error');
    expect(result.summary).toMatch(/401: Incorrect key \[key\]\. Check the model's API key/);
    expect(heard).toHaveLength(1);
  });
});
