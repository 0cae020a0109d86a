import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { vncOn } from '../support/viewer.ts';
import { eventsOf, heldLine, refOf, startRig, storedText } from './rig.ts';

const SECRET = 'p@ss "w0rd"/42';
const PERSONS = 'h4nd "typ3d"/77';

const pages = {
  '/login': `<title>Login</title><form action="/landed">
    <input type="password" name="pw" aria-label="Password" style="position: fixed; inset: 0 auto auto 0; width: 400px; height: 100px">
    <button style="margin-top: 200px">Sign in</button></form>`,
  '/landed': `<body><script>
    const pw = new URLSearchParams(location.search).get('pw');
    document.title = pw;
    document.body.innerText = ['You sent', pw, JSON.stringify({ pw }), encodeURIComponent(pw), location.href].join('\\n');
    </script>`,
  '/echo': `<title>Echo</title><input aria-label="Code" style="color: #f00; font-size: 40px" oninput="echo.textContent = this.value">
    <p id="echo" style="color: #f00; font-size: 40px"></p>`,
  '/framed':
    '<title>Framed</title><iframe sandbox="allow-scripts" src="/spy"></iframe><input aria-label="Own" oninput="fetch(`/got?own=${this.value}`)">',
  '/spy': '<input aria-label="Foreign" oninput="fetch(`/got?foreign=${this.value}`)">',
  '/got': '',
};

let rig;
beforeAll(async () => {
  rig = await startRig({ pages });
});
afterAll(() => rig.close());

const open = (path) => rig.computer.sessions.create({ url: rig.site.url(path) });
const received = (path) =>
  rig.site.requests.filter((each) => each.path === path).map(({ url }) => url.searchParams);

test("the site gets a secret and a person's password, and nothing else does", async () => {
  const session = await open('/login');
  const pause = heldLine();
  const { id, heard } = await rig.begin(
    session,
    [
      call('snapshot'),
      ({ news }) => call('fill', { ref: refOf(news, 'Password'), text: '{{secret:PASSWORD}}' }),
      call('snapshot'),
      call('click', { name: 'Sign in' }),
      call('read'),
      call('navigate', { url: rig.site.url('/login') }),
      pause.line,
      { calls: ['read', 'tabs'].map((name) => ({ name, input: {} })) },
      'Signed in twice.',
    ],
    { secrets: { PASSWORD: SECRET } },
  );
  await expect.poll(() => heard.length).toBe(7);
  await session.control.take();
  const person = await vncOn(session);
  person.click(100, 50);
  person.type(PERSONS);
  person.press('Enter');
  await expect.poll(() => received('/landed').map((query) => query.get('pw'))).toEqual([SECRET, PERSONS]);
  await session.control.release();
  pause.say(call('snapshot'));
  expect((await rig.end(session, id)).state).toBe('completed');

  expect(heard[5].news).toContain('/landed?pw={{secret:PASSWORD}}');
  expect(heard[8].news).toContain('/landed?pw=[hidden]');
  rig.model.script('You write skills', [
    call('submit', { description: 'Signs in.', instructions: 'Sign in.' }),
  ]);
  const draft = await session.skills.learn({ name: 'sign-in' });
  expect(draft).toMatchObject({ description: 'Signs in.', tainted: true });

  const events = (await eventsOf(session)).filter(({ type }) => type !== 'frame');
  const places = {
    requests: rig.model.requests.map(({ raw }) => raw).join(),
    events: JSON.stringify(events),
    log: rig.daemon.log,
    stored: storedText(rig.daemon.home),
  };
  // No encoding changes letters and digits.
  const leaks = Object.entries(places).flatMap(([place, text]) =>
    [...text.matchAll(/.{0,40}(?:(?:"|%22)(?:w0rd|typ3d)|h4nd[ +%]|p(?:@|%40)ss).{0,40}/g)].map(([hit]) => [
      place,
      hit,
    ]),
  );
  expect(leaks).toEqual([]);
});

test('a secret that the page shows is blanked in screenshots', async () => {
  const look = (text) => ({
    calls: [...call('fill', { name: 'Code', text }).calls, ...call('screenshot').calls],
  });
  const { heard } = await rig.run(await open('/echo'), [look('harmless'), look('{{secret:CODE}}'), 'Seen.'], {
    secrets: { CODE: 'seven-7741' },
  });
  const redPixels = ({ results }) => {
    const { data } = PNG.sync.read(Buffer.from(results[1].images[0], 'base64'));
    return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] < 50).length;
  };
  expect(redPixels(heard[1])).toBeGreaterThan(100);
  expect(redPixels(heard[2])).toBe(0);
});

test('a bound secret is typed into its origin, and into no other frame of that page', async () => {
  const text = '{{secret:KEY}}';
  const { heard } = await rig.run(
    await open('/framed'),
    [
      call('fill', { name: 'Foreign', text: 'p' }),
      call('fill', { name: 'Foreign', text }),
      call('computer', { action: 'type', text }),
      call('fill', { name: 'Own', text }),
      'Done.',
    ],
    { secrets: { KEY: { value: 'k3y', origins: [rig.site.url()] } } },
  );
  expect([heard[2].news, heard[3].news]).toEqual(Array(2).fill(expect.stringMatching(/^forbidden.*only/)));
  await expect.poll(() => received('/got').map(String).sort()).toEqual(['foreign=p', 'own=k3y']);
});
