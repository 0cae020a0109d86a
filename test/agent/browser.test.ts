import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { eventsOf, heldLine, refOf, startRig, threeCalls, threeResults } from './rig.ts';

const button = (name) => `<button id="${name}" onclick="fetch('/fired?' + this.id)">${name}</button>`;
const pages = {
  '/buttons': `<title>Buttons</title><div id="row">${['Keep', 'Archive', 'Delete'].map(button).join('')}</div>
    <button onclick="row.prepend(Object.assign(Keep.cloneNode(), {id: 'New', textContent: 'New'}))">Insert</button>
    <button onclick="Archive.remove()">Take away</button>`,
  '/fired': '',
  '/stuck': `<title>Stuck</title><button onclick="confirm('Sure?')">Ask</button>
    <button onclick="setTimeout(() => { for (;;); })">Spin</button>`,
  '/note': (_request, _response, url) => `<title>Note</title><h1>Note ${url.search.slice(1)}</h1>`,
  '/members': ({ headers }) =>
    `<title>Members</title>${headers.cookie?.includes('member') ? 'Welcome' : 'Sign in first'}`,
  '/private-login':
    '<title>Private</title><script>document.cookie = "member=1"; fetch("/signed-in")</script>',
  '/order': `<title>Order</title><form action="/ordered"><label>Item <input name="item"></label><button>Order</button></form>`,
  '/ordered': '<title>Ordered</title>Ordered',
};

let rig;
beforeAll(async () => {
  rig = await startRig({ pages });
});
afterAll(() => rig.close());

const open = (path, request = {}) => rig.computer.sessions.create({ url: rig.site.url(path), ...request });
const received = (path) =>
  rig.site.requests.filter((each) => each.path === path).map(({ url }) => url.search);

test('a ref keeps to its element, and is refused once that is gone', async () => {
  const session = await open('/buttons');
  let archive;
  const clickArchive = () => call('click', { ref: archive });
  const { heard } = await rig.run(session, [
    call('snapshot'),
    ({ news }) => {
      archive = refOf(news, 'Archive');
      return call('click', { name: 'Insert' });
    },
    call('snapshot'),
    clickArchive,
    call('click', { name: 'Take away' }),
    clickArchive,
    call('reload'),
    clickArchive,
    'Done.',
  ]);
  expect(heard[3].news).toContain('"New"');
  expect([heard[6].news, heard[8].news]).toEqual(Array(2).fill(expect.stringMatching(/^stale-ref/)));
  await expect.poll(() => received('/fired')).toEqual(['?Archive']);

  const activities = await eventsOf(session, 'activity');
  expect(activities[7]).toMatchObject({
    state: 'completed',
    facts: { target: { role: 'button', name: 'Archive' } },
  });
  const [frame] = await eventsOf(session, 'frame');
  expect(Buffer.from(frame.data, 'base64').subarray(8, 12).toString()).toBe('WEBP');
  expect((await session.agent.eventPage()).events.map(({ type }) => type)).not.toContain('frame');
  await session.destroy();
});

test('a turn ends while a dialog is open, and can be canceled while the page hangs', async () => {
  const session = await open('/stuck');
  const asked = await rig.run(session, [call('click', { name: 'Ask' }), 'It asks.']);
  expect(asked.heard[1].news).toContain('Sure?');
  const wait = call('wait', { text: 'never', timeout_ms: 300_000 });
  const spin = call('click', { name: 'Spin', timeout_ms: 1000 });
  const { id } = await rig.begin(session, [call('dialog', { accept: false }), spin, wait]);
  await expect.poll(async () => (await eventsOf(session, 'activity')).at(-1).title).toBe('Wait');
  await session.agent.cancel(id);
  expect((await rig.end(session, id)).state).toBe('canceled');
  await session.destroy();
});

test('three sessions work at once, and each remembers its own turns only', async () => {
  const names = ['ash', 'birch', 'cedar'];
  const gate = heldLine();
  let arrived = 0;
  const together = async () => {
    if (++arrived === names.length) gate.say('Noted.');
    return gate.line();
  };
  await Promise.all(
    names.map(async (name) => {
      const session = await rig.computer.sessions.create();
      const first = await rig.run(session, [
        call('navigate', { url: rig.site.url(`/note?${name}`) }),
        together,
      ]);
      const [{ raw }] = (await rig.run(session, ['Still here.'])).heard;
      expect(raw).toContain(first.goal);
      expect(names.filter((each) => raw.includes(`Note ${each}`))).toEqual([name]);
      expect(raw.match(/Goal number/g)).toHaveLength(2);
      await session.destroy();
    }),
  );
});

test('a blind session has no agent', async () => {
  const { name } = await open('/note', { blind: true });
  const json = { goal: 'Look', turn_id: 't', text: 'Look', answer: 'Look' };
  const calls = [
    ...['/run', '/steer', '/answer', '/cancel', '/reset'].map((path) => ['POST', path, { json }]),
    ...['', '/turns', '/turns/t', '/events', '/events/page'].map((path) => ['GET', path, {}]),
  ];
  for (const [method, path, options] of calls) {
    const reply = await rig.daemon.request(
      method,
      `/computers/work/v2/sessions/${name}/agent${path}`,
      options,
    );
    expect([path, reply.json.type]).toEqual([path, '/errors/blind-session']);
  }
  await rig.computer.session(name).destroy();
});

test('a takeover interrupts the calls, and the agent waits and then looks again', async () => {
  const session = await open('/note?left-by-the-person');
  const { id, heard } = await rig.begin(session, [threeCalls, 'Going on.']);
  await expect.poll(() => rig.marks(session)).toBe('x\n');
  await expect(session.page.run({ action: 'reload' })).rejects.toMatchObject({ slug: 'control-not-held' });
  await session.control.take();
  await expect
    .poll(() => eventsOf(session, 'status'))
    .toMatchObject([{ state: 'waiting', reason: 'person' }]);
  await session.agent.steer(id, 'I have mended it');
  expect(heard).toHaveLength(1);
  await session.control.release();
  await rig.end(session, id);

  expect(heard[1].results.map(({ text }) => text)).toEqual(threeResults);
  expect(heard[1].news).toMatch(
    /person had control.*<page>.*Note left-by-the-person.*<\/page>.*I have mended it/s,
  );
  expect(await rig.marks(session)).toBe('x\n');
  const changes = (await eventsOf(session)).filter(({ type }) => type === 'controller_changed');
  expect(changes.map(({ controller }) => controller)).toEqual(['human', 'agent']);
  await session.page.run({ action: 'reload' });
  await session.destroy();
});

describe('asking for a sign-in', () => {
  const request = () => call('request_sign_in', { url: rig.site.url('/private-login') });
  const askedFor = async (session) => {
    await expect.poll(() => eventsOf(session, 'status')).toMatchObject([{ reason: 'sign_in' }]);
    return (await eventsOf(session, 'status'))[0].sign_in.session;
  };

  test('waits for the person, and goes on signed in', async () => {
    const session = await open('/members');
    const { id, heard } = await rig.begin(session, [call('read'), request(), call('reload'), 'In.']);
    const blind = await askedFor(session);
    const { link } = await rig.computer.signIns.link(blind);
    await expect.poll(() => received('/signed-in')).toHaveLength(1);
    await rig.computer.signIns.done(blind);
    await rig.end(session, id);
    expect(heard[1].news).toContain('Sign in first');
    expect(heard[3].news).toContain('Welcome');
    expect(heard[3].raw + JSON.stringify(await eventsOf(session))).not.toContain(link.slice(-20));
    await session.destroy();
  });

  test('is withdrawn when the turn is canceled', async () => {
    const session = await open('/note');
    const { id } = await rig.begin(session, [request()]);
    const blind = await askedFor(session);
    await session.agent.cancel(id);
    await rig.end(session, id);
    expect((await rig.computer.signIns.wait(blind)).state).toBe('canceled');
    await session.destroy();
  });

  test('is refused for a site that the session may not open, as is the page', async () => {
    const session = await open('/note', { allowed_sites: ['host.internal'] });
    const url = 'http://localhost:9/login';
    const { heard } = await rig.run(session, [
      call('request_sign_in', { url }),
      call('navigate', { url }),
      'No.',
    ]);
    expect(heard[0].system).toContain('only these sites: host.internal');
    expect([heard[1].news, heard[2].news]).toEqual(Array(2).fill(expect.stringMatching(/^site-not-allowed/)));
    expect((await eventsOf(session, 'activity')).at(-1).state).toBe('declined');
    await session.destroy();
  });
});

describe('skills', () => {
  async function register(session, name, buttonName) {
    const steps = [
      { action: 'fill', target: { label: 'Item' }, value: '{{item}}' },
      { action: 'click', target: { role: 'button', name: buttonName }, timeout_ms: 500 },
    ];
    return session.skills.register({
      name,
      skill_md: `---\nname: ${name}\ndescription: Orders one item, by ${name}.\n---\nMind the stock.\n`,
      steps_yaml: JSON.stringify({ params: { item: {} }, start: rig.site.url('/order'), steps }),
    });
  }

  test('the agent sees active ones only, reads one, and runs it in one call', async () => {
    const session = await rig.computer.sessions.create();
    // The list of skills is in the prompt, so the turn before had another.
    await rig.run(session, ['None yet.']);
    await register(session, 'only-a-draft', 'Order');
    await rig.computer.skills.activate(
      'order-item',
      (await register(session, 'order-item', 'Order')).version,
    );
    const { heard } = await rig.run(session, [
      call('read_skill', { name: 'order-item' }),
      call('run_skill', { name: 'order-item', params: { item: 'cones' } }),
      call('run_skill', { name: 'only-a-draft', params: { item: 'sap' } }),
      'Ordered.',
    ]);
    expect(heard[0].tools.find(({ name }) => name === 'skill_order_item').description).toContain(
      'Orders one item',
    );
    expect(heard[0].raw).not.toMatch(/only.a.draft/);
    expect(heard[1].news).toMatch(/Mind the stock.*"item".*2\. /s);
    expect(heard[2].news).toContain('did all 2 steps');
    expect(heard[3].news).toMatch(/^skill-not-/);
    expect(received('/ordered')).toEqual(['?item=cones']);
    await session.destroy();
  });

  test('the agent goes on where a replay stopped, and offers the repair as a draft', async () => {
    const session = await rig.computer.sessions.create();
    await rig.computer.skills.activate('outdated', (await register(session, 'outdated', 'Purchase')).version);
    const { heard, result } = await rig.run(session, [
      call('run_skill', { name: 'outdated', params: { item: 'resin' } }),
      call('click', { role: 'button', name: 'Order' }),
      'Ordered by hand.',
    ]);
    expect(heard[1].news).toContain('stopped at step 2');
    expect(received('/ordered')).toContain('?item=resin');
    expect(result.repairs).toEqual([{ name: 'outdated', version: 2 }]);
    const draft = await rig.computer.skills.get('outdated', 2);
    expect(draft.status).toBe('pending');
    expect(draft.steps_yaml).not.toContain('Purchase');
    await session.destroy();
  });
});
