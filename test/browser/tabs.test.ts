import { describe, expect, test } from 'vitest';
import { cdpOn, playwrightOn, puppeteerOn } from '../support/playwright.ts';
import { script, useComputer } from './computer.ts';

const world = useComputer({
  '/': '<title>Home</title><input><a href="/other" target="_blank" rel="noopener">Other</a> <a id="plain" href="/other">Plain</a>',
  '/other': '<title>Other</title>',
  '/hung':
    '<title>Hung</title><script>onload = () => setTimeout(() => { navigator.sendBeacon("/hanging"); for (;;); })</script>',
  '/framing': () => `<title>Framing</title><iframe src="${world.site.url('/other')}"></iframe>`,
  '/workers': `<script>
    const heard = (source) => new Promise((resolve) => source.addEventListener('message', ({ data }) => resolve(data)));
    const dedicated = heard(new Worker('/worker.js'));
    const service = navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready);
    window.started = Promise.all([dedicated, service.then(() => 'service')]);
  </script>`,
  '/worker.js': script('postMessage("dedicated")'),
  '/service.js': script(''),
  '/broken': (request) => void request.socket.destroy(),
});

const ids = async (session) => (await session.tabs.list()).map((tab) => tab.target_id);
const titles = async (session) => (await session.tabs.list()).map((tab) => tab.title);

test('a tab behind the others goes on drawing after it has left its first page', async () => {
  const { site } = world;
  site.pages['/first'] = '<script>onload = () => setTimeout(() => (location = "/drawing"), 300)</script>';
  site.pages['/drawing'] = `<script>let left = 100;
    (function draw() { left-- ? requestAnimationFrame(draw) : fetch('/drawn') })()</script>`;
  const session = await world.session();
  const cdp = await cdpOn(session);
  await cdp.send('Target.createTarget', { url: site.url('/first'), background: true });
  await expect.poll(() => site.requests.map(({ path }) => path)).toContain('/drawn');
});

describe('the tabs API', () => {
  test('opens, labels, activates and closes tabs', async () => {
    const session = await world.session({ url: world.site.url() });
    const tab = await session.tabs.open(world.site.url('/other'), { label: '<b>notes</b>' });
    expect(tab).toMatchObject({ title: 'Other', label: '<b>notes</b>', active: true, primary: false });

    const { primary_tab_id: first } = await session.tabs.epoch();
    await session.tabs.update(first, { active: true, label: 'home' });
    expect(await session.tabs.list()).toMatchObject([
      { label: 'home', active: true, primary: true },
      { active: false },
    ]);
    expect((await session.get()).browser).toMatchObject({
      active_tab_id: first,
      owned_tab_ids: [first, tab.target_id],
    });

    await session.tabs.close(first);
    await session.tabs.close(tab.target_id);
    expect(await session.tabs.list()).toMatchObject([{ url: 'about:blank', active: true, primary: true }]);
    await expect(session.tabs.close(first)).rejects.toMatchObject({ slug: 'tab-not-found' });
  });

  test('leaves no tab and no session behind when an address does not open', async () => {
    const session = await world.session();
    const failures = {
      'not a url': 'invalid-field',
      'chrome://version': 'invalid-field',
      [world.site.url('/broken')]: 'navigation-failed',
    };
    for (const [url, slug] of Object.entries(failures)) {
      await expect(session.tabs.open(url)).rejects.toMatchObject({ slug });
      await expect(world.session({ url })).rejects.toMatchObject({ slug });
    }
    expect(await ids(session)).toHaveLength(1);
    expect(await world.computer.sessions.list()).toHaveLength(1);
  });

  test('names the cause when a tab or its session ends under a call', async () => {
    const session = await world.session();
    const { target_id: id } = await session.tabs.open('about:blank');
    const outcomes = await Promise.allSettled([
      session.tabs.close(id),
      session.tabs.update(id, { active: true }),
    ]);
    outcomes.push(...(await Promise.allSettled([session.tabs.open(world.site.url()), session.destroy()])));
    for (const { reason } of outcomes)
      expect(reason?.slug ?? 'done').toMatch(/^(done|(tab|session)-not-found)$/);
  });

  test('gives a new window, and a new epoch, when a page closes the last tab', async () => {
    const session = await world.session();
    const before = await session.tabs.epoch();
    void (await (await cdpOn(session)).attach()).evaluate('close()').catch(() => {});
    await expect.poll(async () => (await session.tabs.epoch()).epoch).toBeGreaterThan(before.epoch);
    await session.tabs.open(world.site.url());
    expect(await titles(session)).toEqual(['about:blank', 'Home']);
  });

  test('is on the command line', async () => {
    const { name } = await world.session();
    const opened = await world.daemon.cli(['open', `work/${name}`, `host.internal:${world.site.port}/other`]);
    expect(opened.stdout).toContain('Other');
    expect((await world.daemon.cli(['tabs', `work/${name}`])).stdout).toMatch(/^\* .* Other /m);
    const { stdout } = await world.daemon.cli(['cdp-url', `work/${name}`]);
    const { page } = await playwrightOn({ cdpUrl: () => stdout.trim() });
    expect(page.context().pages()).toHaveLength(2);
  });
});

describe('ownership', () => {
  test('follows every way of opening a tab, and hides the tabs from a neighbour', async () => {
    const mine = await world.session({ url: world.site.url() });
    // Made last, so that Chromium would put stray tabs in its window.
    const theirs = await world.session();
    const neighbour = await cdpOn(theirs);
    await neighbour.send('Target.setDiscoverTargets', { discover: true, filter: [{}] });
    await neighbour.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: false,
      flatten: true,
    });

    const { context, page } = await playwrightOn(mine);
    const opening = async (open) => (await Promise.all([context.waitForEvent('page'), open()]))[0];
    await opening(() => context.newPage());
    await opening(() => page.click('a'));
    await opening(() => page.click('#plain', { modifiers: ['Control'] }));
    await opening(() => page.click('#plain', { modifiers: ['Shift'] }));
    const popup = await opening(() => page.evaluate('void open("/", "", "width=200,height=200")'));
    await opening(() => popup.click('a'));
    const owned = await ids(mine);
    expect(owned).toHaveLength(7);

    const own = await cdpOn(mine);
    expect((await own.send('Target.getTargets')).targetInfos).toHaveLength(7);
    const listed = await neighbour.send('Target.getTargets');
    expect(listed.targetInfos.map(({ targetId }) => targetId)).toEqual(await ids(theirs));
    for (const id of owned) expect(JSON.stringify(neighbour.heard)).not.toContain(id);

    const { sessionId } = await neighbour.attach();
    const methods = [
      'Target.attachToTarget',
      'Target.activateTarget',
      'Target.closeTarget',
      'Target.getTargetInfo',
      'Browser.getWindowForTarget',
    ];
    for (const method of methods) {
      const attempt = (targetId, via = undefined) =>
        neighbour.send(method, { targetId, flatten: true }, via).catch(String);
      const unknown = await attempt('0'.repeat(32));
      expect(unknown).toContain('No target with given id');
      for (const id of owned)
        expect([await attempt(id), await attempt(id, sessionId)]).toEqual([unknown, unknown]);
    }
    await expect(theirs.tabs.close(owned[0])).rejects.toMatchObject({ slug: 'tab-not-found' });
    const borrowed = neighbour.send('Runtime.evaluate', { expression: '1' }, (await own.attach()).sessionId);
    await expect(borrowed).rejects.toThrow('Session with given id not found');

    await neighbour.send('Browser.close');
    await neighbour.closed;
    expect([await page.title(), await ids(mine), await titles(theirs)]).toEqual([
      'Home',
      owned,
      ['about:blank'],
    ]);
    for (const path of ['/orphans', '/downloads/orphans'])
      expect((await world.daemon.request('GET', `/computers/work${path}`)).json).toEqual({ orphans: [] });
  });

  test("a neighbour's hung tab holds up no one, and can be closed", async () => {
    const stuck = await world.session();
    const hung = await stuck.tabs.open(world.site.url('/hung'));
    await expect.poll(() => world.site.requests.map(({ path }) => path)).toContain('/hanging');

    // The hung site is in a frame here, where Chromium would like to reuse its process.
    const session = await world.session({ url: world.elsewhere('/framing') });
    const { page } = await playwrightOn(session);
    expect([page.context().pages().length, await page.title()]).toEqual([1, 'Framing']);
    await page.waitForLoadState();
    expect(await page.frames()[1].evaluate('document.title')).toBe('Other');
    await page.goto(world.site.url());
    expect(await (await puppeteerOn(session)).page.title()).toBe('Home');

    await stuck.tabs.close(hung.target_id);
    expect(await titles(stuck)).toEqual(['about:blank']);
  });

  test('a client that never resumes pauses only its own new tabs, until it leaves', async () => {
    const mine = await world.session({ url: world.site.url() });
    const pauser = await cdpOn(mine);
    const pausing = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
    await pauser.send('Target.setAutoAttach', pausing);
    const tab = await pauser.attach();
    await tab.send('Target.setAutoAttach', pausing);

    // Service workers need a secure origin, so the neighbour serves the site on its own localhost.
    const theirs = await world.session();
    await theirs.tabs.open(await world.onLocalhost(theirs, '/workers'));
    const workers = await (await cdpOn(theirs)).attach((await ids(theirs))[1]);
    expect(await workers.evaluate('started')).toEqual(['dedicated', 'service']);
    expect(JSON.stringify(pauser.heard)).not.toContain('localhost');

    await tab.evaluate('new Worker("/worker.js").onmessage = ({ data }) => { document.title = data }');
    await tab.evaluate('document.querySelector("a").click()');
    const paused = () => pauser.events('Target.attachedToTarget').filter((event) => event.waitingForDebugger);
    await expect.poll(paused).toHaveLength(2);
    expect(await titles(mine)).not.toContain('Other');
    pauser.socket.close();
    await expect.poll(() => titles(mine)).toEqual(['dedicated', 'Other']);
  });

  test('a tab in the background keeps running, and keeps its text also when frozen', async () => {
    const session = await world.session({ url: world.site.url() });
    const first = await playwrightOn(session);
    await first.page.fill('input', 'half a sentence');
    await first.browser.close();
    await session.tabs.open(world.site.url('/other'));

    const tab = await (await cdpOn(session)).attach();
    expect(
      await tab.evaluate('new Promise(requestAnimationFrame).then(() => document.visibilityState)'),
    ).toBe('visible');
    // Left to itself, Chromium would take a second for each of these frames, and the test would run out of time.
    for (let frame = 0; frame < 130; frame++)
      await tab.evaluate(`document.body.style.margin = '${frame}px'; new Promise(requestAnimationFrame)`);
    await tab.send('Page.setWebLifecycleState', { state: 'frozen' });
    const { context } = await playwrightOn(session);
    const page = context.pages().find((candidate) => candidate.url() === world.site.url());
    expect(await page.evaluate('document.querySelector("input").value')).toBe('half a sentence');
  });
});
