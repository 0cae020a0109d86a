import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AgentEvent, Turn } from '../../daemon/contract/agent.ts';
import { call, MODEL_KEY } from '../support/model.ts';
import { eventsOf, heldLine, startRig, storedText, threeCalls, threeResults } from './rig.ts';

let rig;
beforeAll(async () => {
  rig = await startRig({
    limits: { event_history: 40, turn_history: 8 },
    agent: { prices: { input: 3, output: 15, cache_read: 0 } },
  });
});
afterAll(() => rig.close());

const slug = (slug) => ({ slug });
const route = (session, path = '') => `/computers/work/v2/sessions/${session.name}/agent${path}`;

describe('a turn', () => {
  test('works with the shell and files, and reports its result, artifacts and usage', async () => {
    const session = await rig.shellSession();
    const { turn, result, heard } = await rig.run(
      session,
      [
        { text: 'Writing it down.', ...call('write_file', { path: 'a/in.txt', content: 'pine 🌲' }) },
        call('shell', { command: 'tr p v < a/in.txt | tee out.txt; exit 4', timeout_ms: null }),
        {
          calls: [
            { name: 'list_files', input: { pattern: '**/*.txt' } },
            { name: 'read_file', input: { path: '/work/out.txt' } },
            { name: 'publish_artifact', input: { path: 'out.txt' } },
          ],
        },
        'It is done.',
      ],
      { context: 'Some background' },
    );
    expect(Turn.parse(turn)).toMatchObject({ state: 'completed', result: { summary: 'It is done.' } });
    expect(heard[0].news).toContain('Some background');
    expect(heard[0].tools.map(({ name }) => name)).not.toContain('click');
    expect(heard[2].news).toMatch(/^vine 🌲\n\[Exit code 4\]/);
    expect(heard[3].results.map(({ text }) => text)).toEqual([
      expect.stringContaining('a/in.txt (9 bytes)'),
      'vine 🌲',
      expect.stringContaining('Published out.txt'),
    ]);
    const [artifact] = await rig.computer.artifacts.list();
    expect(artifact).toMatchObject({ turn_id: turn.turn_id, created_by: 'agent' });
    expect(result.artifacts).toMatchObject([{ root: 'artifact_store', id: artifact.id, size: 9 }]);

    const { llm, cost, steps } = result.usage;
    expect({ steps, ...llm }).toMatchObject({ steps: 4, output_tokens: 80, cache_read_tokens: 400 });
    expect(llm.total_tokens).toBe(llm.input_tokens + 480);
    expect(cost.total).toBeCloseTo((llm.input_tokens * 3 + 80 * 15) / 1e6, 6);

    const events = (await eventsOf(session)).map((event) => AgentEvent.parse(event));
    expect(events[0]).toMatchObject({ type: 'input', event_id: turn.first_event_id });
    expect(events.at(-1)).toMatchObject({ type: 'result', event_id: turn.last_event_id, payload: result });
    expect(await eventsOf(session, 'progress')).toEqual([{ text: 'Writing it down.' }]);
    expect(JSON.stringify(events)).not.toMatch(/tr p v|vine|🌲|Let me think/);
    expect(heard[1].raw).toContain('Let me think');
  });

  test('tells the model what was wrong with a call, and goes on', async () => {
    const calls = [
      { name: 'teleport', input: {} },
      { name: 'shell', input: { cmd: 'ls' } },
      { name: 'read_file', input: { path: 'missing' } },
      { name: 'read_file', input: { path: '../state/agent.db' } },
    ];
    // A call that is no JSON is asked for again, and is not run as one without fields.
    const lines = [call('list_files', 'ls'), ...calls.map((each) => ({ calls: [each] })), 'Well.'];
    const { heard, turn } = await rig.run(await rig.shellSession(), lines);
    expect(heard.flatMap(({ results }) => results.map(({ text }) => text))).toEqual([
      'There is no tool teleport.',
      expect.stringMatching(/^Invalid input.*cmd/),
      expect.stringMatching(/^file-not-found/),
      expect.stringMatching(/^(invalid-filename|forbidden)/),
    ]);
    expect(turn.state).toBe('completed');
  });

  test('does not run a call that the length limit cut off', async () => {
    const session = await rig.shellSession();
    const calls = ['touch whole', 'touch hal'].flatMap((command) => call('shell', { command }).calls);
    const { heard } = await rig.run(session, [{ calls, cutOff: true }, 'Shorter, then.']);
    expect(heard[1].results[1].text).toMatch(/^Not run.*length limit/);
    expect((await session.shell.exec('ls')).output).toBe('whole\n');
  });

  test('cuts long output and files between characters, and says how to read on', async () => {
    const { heard } = await rig.run(await rig.shellSession(), [
      call('shell', { command: 'printf x > f; for i in {1..15000}; do printf 😀; done >> f; cat f' }),
      call('read_file', { path: 'f' }),
      ({ news }) => call('read_file', { path: 'f', offset: Number(/offset (\d+)/.exec(news)[1]) }),
      'Read.',
    ]);
    expect(heard[1].news).toMatch(/characters are left out.*read_file/);
    expect(heard[2].news.split('\n')[0] + heard[3].news).toBe(`x${'😀'.repeat(15_000)}`);
  });

  test.each([
    ['gives up', [call('give_up', { reason: 'No such shop.' })], {}, 'failed'],
    ['is cut off', [{ text: 'The answer i', cutOff: true }], {}, 'incomplete'],
    ['stays silent', [{}, {}], {}, 'incomplete'],
    ['uses up its tokens', [call('list_files')], { max_tokens: 100 }, 'budget'],
    ['uses up its steps', [call('list_files'), call('list_files')], { max_steps: 2 }, 'budget'],
  ])('fails when the model %s, and the next turn works', async (_, lines, constraints, reason) => {
    const session = await rig.shellSession();
    const { turn, heard } = await rig.run(session, lines, { constraints });
    expect(turn).toMatchObject({ state: 'failed', result: { terminal_reason: reason } });
    expect(heard).toHaveLength(lines.length);
    expect((await rig.run(session, ['Fine.'])).turn.state).toBe('completed');
  });

  test('ends at its time budget, even while the model is silent', async () => {
    const { turn } = await rig.run(await rig.shellSession(), [heldLine().line], {
      constraints: { max_wall_ms: 300 },
    });
    expect(turn).toMatchObject({ state: 'failed', result: { terminal_reason: 'timeout' } });
  });

  test('runs one at a time, and a repeated key returns the same one', async () => {
    const session = await rig.shellSession();
    const held = heldLine();
    rig.model.script('Keyed goal', [held.line]);
    const run = (goal, idempotencyKey) => session.agent.run({ goal }, { idempotencyKey });
    const [first, twin] = await Promise.all([run('Keyed goal', 'k1'), run('Keyed goal', 'k1')]);
    expect(twin.turn_id).toBe(first.turn_id);
    await expect(run('Another', 'k2')).rejects.toMatchObject(slug('session-busy'));
    await expect(session.agent.reset()).rejects.toMatchObject(slug('session-busy'));
    expect(await session.agent.turn(first.turn_id, { waitSeconds: 1 })).toMatchObject({
      state: 'running',
      result: null,
    });
    held.say('Done.');
    await rig.end(session, first.turn_id);
    expect(await run('A different body', 'k1')).toMatchObject({ turn_id: first.turn_id, state: 'completed' });
    expect(await session.agent.turns()).toHaveLength(1);
  });

  test('reads a steering message before it acts on what it had planned', async () => {
    const session = await rig.shellSession();
    const held = heldLine();
    const { id, heard } = await rig.begin(session, [held.line, 'Left it.']);
    await expect.poll(() => heard.length).toBe(1);
    await session.agent.steer(id, 'Do not send it after all');
    held.say(call('shell', { command: 'touch sent' }));
    await rig.end(session, id);
    expect(heard[1].news).toMatch(/^Not run.*\nDo not send it after all/);
    expect((await session.shell.exec('ls')).output).toBe('');
    await expect(session.agent.steer(id, 'Late')).rejects.toMatchObject(slug('no-active-turn'));
  });

  test('waits while its Computer is paused', async () => {
    const session = await rig.shellSession();
    const held = heldLine();
    const { id, heard } = await rig.begin(session, [held.line, 'Done.']);
    await expect.poll(() => heard.length).toBe(1);
    const feed = session.agent.events();
    await feed.next();
    await rig.computer.pause();
    held.say(call('shell', { command: 'echo awake' }));
    for await (const { payload } of feed) if (payload.reason === 'paused') break;
    await rig.computer.resume();
    await rig.end(session, id);
    expect(heard[1].news).toContain('awake');
  });
});

describe('a question', () => {
  const ask = call('ask_user', { question: 'Which one?', options: ['Red', 'Blue'] });

  test('ends its turn, and the answer starts the next, once', async () => {
    const session = await rig.shellSession();
    const both = { calls: [...ask.calls, ...call('shell', { command: 'touch early' }).calls] };
    const { id, turn, heard } = await rig.run(session, [both, 'Blue it is.']);
    expect(turn).toMatchObject({
      state: 'needs_input',
      result: { summary: 'Which one?', options: ['Red', 'Blue'] },
    });

    const next = await session.agent.answer(id, 'Blue');
    expect((await rig.end(session, next.turn_id)).result.summary).toBe('Blue it is.');
    expect(heard[1].news).toMatch(/\nNot run.*\nBlue\n/);
    expect(await session.agent.turn(id)).toMatchObject({ state: 'answered', next_turn_id: next.turn_id });
    expect((await session.agent.answer(id, 'Blue')).turn_id).toBe(next.turn_id);
    await expect(session.agent.answer(id, 'Red')).rejects.toMatchObject(slug('stale-turn'));
    await expect(session.agent.cancel(id)).rejects.toMatchObject(slug('stale-turn'));
    await expect(session.agent.answer(next.turn_id, 'Red')).rejects.toMatchObject(slug('no-pending-request'));
    expect((await session.agent.cancel(next.turn_id)).state).toBe('completed');
    await expect(session.agent.turn('turn_0')).rejects.toMatchObject(slug('turn-not-found'));
  });

  test('is closed by a cancel or by another run', async () => {
    const session = await rig.shellSession();
    expect((await session.agent.cancel((await rig.run(session, [ask])).id)).state).toBe('canceled');
    const { id } = await rig.run(session, [ask]);
    await rig.run(session, ['Something else.']);
    await expect(session.agent.answer(id, 'Red')).rejects.toMatchObject(slug('stale-turn'));
    expect((await session.agent.turns()).map(({ state }) => state)).toEqual([
      'canceled',
      'canceled',
      'completed',
    ]);
  });
});

describe('the task', () => {
  test('passes to a new session of the same name, unless that was removed clean', async () => {
    let session = await rig.shellSession({ name: 'again' });
    const { goal, heard } = await rig.begin(session, [heldLine().line]);
    await expect.poll(() => heard.length).toBe(1);
    await session.destroy();
    session = await rig.shellSession({ name: 'again' });
    expect((await session.agent.task()).turn.state).toBe('canceled');
    expect((await rig.run(session, ['Yes.'])).heard[0].raw).toContain(goal);
    await session.destroy({ clean: true });
    expect(await (await rig.shellSession({ name: 'again' })).agent.turns()).toEqual([]);
  });

  test('is forgotten at a reset, which callers can detect', async () => {
    const session = await rig.shellSession();
    const { goal } = await rig.run(session, ['One.']);
    const expectedTaskId = (await session.agent.task()).task_id;
    const feed = session.agent.events({ expectedTaskId });
    await feed.next();
    const task = await session.agent.reset({ expectedTaskId });
    expect(task).toMatchObject({ turn: null, session: session.name });
    for await (const event of feed) expect(event.task_id).toBe(expectedTaskId);
    for (const method of ['task', 'turns', 'eventPage', 'reset'])
      await expect(session.agent[method]({ expectedTaskId })).rejects.toMatchObject(slug('stale-task'));
    expect((await rig.run(session, ['Two.'])).heard[0].raw).not.toContain(goal);
  });
});

describe('events', () => {
  test('resume after a cursor, come in pages, and expire', async () => {
    const session = await rig.shellSession();
    await rig.run(session, [call('list_files'), 'One.']);
    const all = await eventsOf(session);
    const first = await session.agent.eventPage({ limit: 2 });
    const rest = await session.agent.eventPage({ after: first.next_after });
    expect([...first.events, ...rest.events]).toEqual(all);
    expect(rest).toMatchObject({ next_after: all.length, latest_event_id: all.length });

    const feed = session.agent.events({ after: all.length - 1 });
    expect((await feed.next()).value).toEqual(all.at(-1));
    const live = feed.next();
    await rig.run(session, [...Array(13).fill(call('list_files')), 'Two.']);
    expect((await live).value).toMatchObject({ event_id: all.length + 1, type: 'input' });
    await feed.return();

    expect(await eventsOf(session)).toHaveLength(40);
    await expect(session.agent.eventPage({ after: 1 })).rejects.toMatchObject(slug('history-expired'));
    await expect(session.agent.events({ after: 1 }).next()).rejects.toMatchObject({ status: 410 });
  });
});

describe('the routes', () => {
  test("let a session's own token read but not run, and a neighbour's do neither", async () => {
    const [session, neighbour] = [await rig.shellSession(), await rig.shellSession()];
    const [token, other] = [await session.createToken(), await neighbour.createToken()];
    const status = async (...call) => (await rig.daemon.request(...call)).status;
    expect(await status('GET', route(session, '/turns'), { token })).toBe(200);
    expect(await status('GET', route(session, '/turns'), { token: other })).toBe(403);
    for (const path of ['/run', '/steer', '/answer', '/cancel', '/reset'])
      expect(await status('POST', route(session, path), { token, json: {} })).toBe(403);
  });

  test.each([
    [{}, 'goal'],
    [{ goal: ' \n' }, 'goal'],
    [{ goal: 'x'.repeat(200_001) }, '200,000'],
    [{ goal: 'Go', constraints: { max_tokens: -1 } }, 'max_tokens'],
    [{ goal: 'Go', secrets: { PINE_KEY: 'x' } }, 'PINE_'],
    [{ goal: 'Go', secrets: { 'a-b': 'x' } }, 'names of letters'],
    [{ goal: 'Go', secrets: { A: 'two\nlines' } }, 'one line'],
    [{ goal: 'Go', secrets: { A: { value: 'x', origins: ['example.com'] } } }, 'https://example.com'],
    [{ goal: 'Go', secrets: { A: 'x'.repeat(33_000) } }, '32 KiB'],
    [{ goal: 'Go', skills: ['unknown'] }, 'unknown'],
  ])('refuse a bad run and start nothing (%#)', async (json, hint) => {
    const session = await rig.shellSession();
    const { status, json: problem } = await rig.daemon.request('POST', route(session, '/run'), { json });
    expect([400, 404]).toContain(status);
    expect(problem.detail).toContain(hint);
    expect(await session.agent.turns()).toEqual([]);
  });
});

test("the shell gets only the secrets meant for it, never the model's key, and cannot echo them", async () => {
  const session = await rig.shellSession({ name: 'keys' });
  const secrets = { TYPED: 'only-typed-7731', TOKEN: { value: "it's $5 & up", shell: true } };
  const command = '. "$SESSION_SECRETS"; echo "[$TOKEN] ${#TOKEN} ${#TYPED}"; env';
  const { heard } = await rig.run(session, [call('shell', { command }), 'Done.'], {
    secrets,
    goal: 'The password is only-typed-7731',
  });
  expect(heard[0].news).toContain('The password is {{secret:TYPED}}');
  expect(heard[1].news).toContain('[{{secret:TOKEN}}] 12 0');
  expect(heard[1].raw).not.toContain(MODEL_KEY);
  expect(storedText(rig.daemon.home)).toContain('The password is {{secret:TYPED}}');
  expect(storedText(rig.daemon.home)).not.toMatch(/only-typed-7731|\$5 & up/);

  await session.destroy();
  const again = await rig.shellSession({ name: 'keys' });
  expect((await again.shell.exec('cat "$SESSION_SECRETS"')).output).not.toContain('TOKEN');
});

test('a killed daemon leaves one result for each call, for a new session of that name', async () => {
  const session = await rig.shellSession({ name: 'killed' });
  const { id } = await rig.begin(session, [threeCalls]);
  await expect.poll(() => rig.marks(session)).toBe('x\n');
  await rig.daemon.stop('SIGKILL');
  await rig.daemon.start();
  await rig.computer.start();
  await rig.shellSession({ name: 'killed' });
  expect(await session.agent.turn(id)).toMatchObject({
    state: 'failed',
    result: { terminal_reason: 'coordinator_restarted', usage: { steps: 1 } },
  });
  expect((await eventsOf(session, 'activity')).at(-1).state).toBe('interrupted');
  const { heard } = await rig.run(session, ['Going on.']);
  expect(heard[0].results.map(({ text }) => text)).toEqual(threeResults);
  expect(await rig.marks(session)).toBe('x\n');
});

test('old turns are pruned, and the rest are listed by pages', async () => {
  const session = await rig.shellSession();
  const ids = [];
  for (let count = 0; count < 10; count++) ids.push((await rig.run(session, ['Done.'])).id);
  const listed = async (query) =>
    (await rig.daemon.request('GET', route(session, `/turns${query}`))).json.turns
      .map(({ turn_id }) => turn_id)
      .sort();
  expect(await listed('')).toEqual(ids.slice(2).sort());
  expect(await listed(`?limit=2&before=${ids[8]}`)).toEqual(ids.slice(6, 8).sort());
});
