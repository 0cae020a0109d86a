import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { cdpOn } from '../support/playwright.ts';
import { byAddress, startSite } from '../support/site.ts';
import { vncOn } from '../support/viewer.ts';

export const skillMd = (name, description = 'Does a thing.') =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\nProse.\n`;

export const folderOf = (name, steps = undefined, description = undefined) => ({
  files: [
    { path: 'SKILL.md', content: skillMd(name, description) },
    ...(steps ? [{ path: 'steps.yaml', content: steps }] : []),
  ],
});

/** One daemon, Computer and site for a file. A page's `did(what)` tells the site, and shows it. */
export function useStage(configure = async () => ({})) {
  let count = 0;
  const stage = {
    site: undefined,
    otherSite: undefined,
    daemon: undefined,
    computer: undefined,

    /** A page of its own for one test. `html` may be changed later. */
    page(html) {
      const path = `/page-${++count}`;
      const script = `<script>function did(what) {
        document.body.append(document.createElement('hr'));
        return fetch('${path}/did', { method: 'POST', body: what });
      }</script>`;
      const page = { html, path, url: stage.site.url(path), done: [] };
      stage.site.pages[path] = () => `<!doctype html>${script}${page.html}`;
      stage.site.pages[`${path}/did`] = ({ body }) => String(page.done.push(body));
      return page;
    },

    async session(options = {}) {
      const session = await stage.computer.sessions.create(options);
      onTestFinished(() => session.destroy().catch(() => {}));
      return session;
    },

    onAnotherDomain: async (path) =>
      byAddress(await stage.session({ browser: false }), stage.otherSite.url(path)),

    /** Records `work` on the page and activates the draft. `run` loads the page afresh first. */
    async record(page, params, work) {
      const session = await stage.session();
      await session.page.navigate(page.url);
      await session.skills.startRecording();
      await work(session.page, session);
      const draft = await session.skills.finishRecording({ name: `skill-${++count}`, params });
      return { draft, ...(await stage.runner(session, draft, page)) };
    },

    /** The same for steps that are written by hand. */
    async written(page, steps) {
      const draft = await stage.computer.skills.import(folderOf(`skill-${++count}`, steps));
      return { draft, ...(await stage.runner(await stage.session(), draft, page)) };
    },

    async runner(session, draft, page) {
      await stage.computer.skills.activate(draft.name, draft.version);
      async function run(values = {}, options = {}) {
        page.done.length = 0;
        await session.page.navigate(page.url);
        return session.skills.run(draft.name, values, options);
      }
      return { session, run };
    },
  };
  beforeAll(async () => {
    [stage.site, stage.otherSite] = [await startSite(), await startSite()];
    const network = { host_ports: [stage.site.port, stage.otherSite.port] };
    stage.daemon = await startDaemon({ config: { network, ...(await configure()) } });
    stage.computer = await stage.daemon.conifer.computers.create({ name: 'work' });
  });
  afterAll(async () => {
    await stage.daemon?.close();
    stage.site.close();
    stage.otherSite.close();
  });
  return stage;
}

/** A wait that is meant to run out. */
export const briefly = { timeout_ms: 700 };

export const completed = (run) => expect(run.stopped?.message ?? run.status).toBe('completed');

const DIALOG_BUTTON = 0x0b57d0;

/** A person who has taken control, and who sees where things are. Their input goes through the live view. */
export async function takeOver(session) {
  const cdp = await cdpOn(session);
  const eyes = await cdp.attach();
  await session.control.take();
  const person = await vncOn(session);
  const see = (expression) => eyes.evaluate(expression).catch(() => undefined);
  return {
    ...person,
    see,
    until: (expression) =>
      expect.poll(() => see(`Boolean(${expression})`), { message: expression }).toBe(true),
    dialog: () => expect.poll(() => person.count(DIALOG_BUTTON)).toBeGreaterThan(500),
    clickAt: person.click,
    /** `element` is a selector, or an expression in brackets. */
    async click(element) {
      const found = element.startsWith('(') ? element : `document.querySelector(${JSON.stringify(element)})`;
      const aim = `(async () => {
        const box = () => ${found}.getBoundingClientRect();
        const before = JSON.stringify(box());
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const { x, y, width, height } = box();
        return document.readyState === 'complete' && width && before === JSON.stringify(box()) && [x + width / 2, y + height / 2];
      })()`;
      let point;
      await expect.poll(async () => (point = await see(aim)), { message: element }).toBeTruthy();
      const [x, y] = point.map(Math.round);
      // Chromium drops a person's input until it has shown the page.
      let [turn, pointed] = [0, false];
      const moved = `new Promise((done) => addEventListener('pointermove', () => done(true), { capture: true, once: true }))`;
      const hover = () => {
        void see(moved).then((answer) => (pointed ||= answer));
        person.point(x + (++turn % 2), y);
        return pointed;
      };
      await expect.poll(hover, { message: element, interval: 10 }).toBe(true);
      person.click(x, y);
    },
  };
}
