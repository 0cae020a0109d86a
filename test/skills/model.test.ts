import { afterAll, expect, test } from 'vitest';
import { call, startModel } from '../support/model.ts';
import { briefly, completed, folderOf, skillMd, useStage } from './stage.ts';

const model = await startModel();
const stage = useStage(async () => ({ agent: model.config('anthropic') }));
afterAll(() => model.close());

const prose = { description: 'Books a room for a guest.', instructions: '# Booking\n\nAsk for the guest.' };
const ended = (session, turn_id) =>
  expect.poll(async () => (await session.agent.turn(turn_id)).state).toBe('completed');

test("learns from a turn: the model writes the prose and drops a detour, and never sees the turn's secret", async () => {
  const page =
    stage.page(`<button onclick="did('help')">Help</button><input id="guest" aria-label="Guest"><input id="pin" aria-label="Door">
    <button onclick="did(guest.value + ' ' + pin.value)">Book</button>`);
  const session = await stage.session();
  await expect(session.skills.learn()).rejects.toMatchObject({ slug: 'task-not-found' });
  model.script('Book a room for Ada', [
    call('navigate', { url: page.url }),
    call('click', { name: 'Help' }),
    call('fill', { name: 'Guest', text: 'Ada' }),
    call('fill', { name: 'Door', text: '{{secret:DOOR}}' }),
    call('click', { name: 'Book' }),
    'Booked.',
    call('submit', { ...prose, detours: [2, 3] }),
  ]);
  await ended(
    session,
    (await session.agent.run({ goal: 'Book a room for Ada', secrets: { DOOR: 'open-sesame' } })).turn_id,
  );

  const draft = await session.skills.learn({ params: { guest: 'Ada' } });
  expect(draft).toMatchObject({
    name: 'book-room',
    origin: 'learn',
    description: prose.description,
    tainted: true,
  });
  expect(draft.body).toContain(prose.instructions);
  expect(JSON.stringify([draft, model.requests])).not.toContain('sesame');

  const asked = model.requests.length;
  const { run } = await stage.runner(session, draft, page);
  completed(await run({ guest: 'Bo' }));
  expect(page.done).toEqual(['Bo open-sesame']);
  expect(model.requests).toHaveLength(asked);

  const path = `/computers/work/v1/sessions/${session.name}/skills/book-room/run`;
  const borrowed = await stage.daemon.request('POST', path, {
    token: await session.createToken(),
    json: { params: { guest: 'Bo' } },
  });
  expect(borrowed.json.detail).toContain('needs the secret DOOR');
  await expect(
    stage.computer.skills.import(folderOf('told', undefined, 'Say open-sesame.')),
  ).rejects.toMatchObject({ slug: 'secret-in-skill' });
});

test('after a stop the agent goes on, and its repair waits for review', async () => {
  const body = (button) =>
    `<input id="guest" aria-label="Guest"><button onclick="did(guest.value)">${button}</button>`;
  const page = stage.page(body('Reserve'));
  const { run, session, draft } = await stage.written(
    page,
    `params: { guest: { type: string } }
steps:
  - { action: fill, target: { label: Guest }, value: '{{guest}}' }
  - { action: click, target: { role: button, name: Book } }
`,
  );
  expect(await run({ guest: 'Ada' }, { ...briefly, repair: false })).not.toHaveProperty('repair_turn_id');

  model.script('Finish the run of the skill', [
    call('click', { name: 'Reserve' }),
    'The button has a new name.',
  ]);
  const { stopped, repair_turn_id } = await run({ guest: 'Ada' }, briefly);
  expect(stopped).toMatchObject({ step: 2, reason: 'not_found' });
  await ended(session, repair_turn_id);
  expect(page.done).toEqual(['Ada']);
  expect(await stage.computer.skills.versions(draft.name)).toMatchObject([
    { status: 'active' },
    { status: 'pending', origin: 'repair' },
  ]);

  completed(await run({ guest: 'Bo' }, { trial: true }));
  expect(page.done).toEqual(['Bo']);
});

test('refines on guidance, and has the model mend its own mistake', async () => {
  const session = await stage.session({ browser: false });
  const steps = (action) => `steps:\n  - { action: ${action}, target: { name: Go } }\n`;
  await stage.computer.skills.import(folderOf('refined', steps('click')));
  const answer = (action) => call('submit', { skill_md: skillMd('refined'), steps_yaml: steps(action) });
  const heard = model.script('Only point at it', [answer('point'), answer('hover')]);

  const draft = await session.skills.refine({ name: 'refined', version: 1, guidance: 'Only point at it' });
  expect(draft).toMatchObject({
    version: 2,
    status: 'pending',
    origin: 'refine',
    steps_yaml: steps('hover'),
  });
  expect(heard[1].raw).toContain('steps.yaml:2:');
});

test('makes one draft at a time, can be canceled, and resumes its feed', async () => {
  const session = await stage.session({ browser: false });
  await stage.computer.skills.import(folderOf('slow'));
  const heard = model.script('Take your time', [() => new Promise(() => {})]);
  const v2 = (method, path, options = {}) =>
    stage.daemon.request(method, `/computers/work/v2/sessions/${session.name}${path}`, options);
  const refine = () =>
    v2('POST', '/refine', { json: { name: 'slow', version: 1, guidance: 'Take your time' } });

  const { status, json } = await refine();
  expect(status).toBe(202);
  await expect.poll(() => heard.length).toBe(1);
  expect((await refine()).json).toMatchObject({ type: '/errors/author-in-flight', retryable: true });
  const job = `/skills/author/${json.author_id}`;
  expect((await v2('POST', `${job}/cancel`, { json: {} })).status).toBe(202);

  const { text } = await v2('GET', `${job}/events`, {
    token: await session.createToken(),
    headers: { 'last-event-id': '1' },
  });
  const [, data] = /^id: 2\nevent: result\ndata: (.*)\n\n$/.exec(text);
  expect(JSON.parse(data)).toMatchObject({
    event_id: 2,
    type: 'result',
    payload: { terminal_reason: 'canceled' },
  });
  expect(await stage.computer.skills.versions('slow')).toHaveLength(1);
  expect((await v2('GET', '/skills/author/none/events')).json.type).toBe('/errors/author-not-found');
});
