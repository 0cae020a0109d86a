import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';
import { startEmbedder } from '../support/viewer.ts';

/** A page of one colour, as 0xRRGGBB. */
export const painted = (color, body = '') =>
  `<!doctype html><body style="margin:0;height:100vh;background:#${color.toString(16).padStart(6, '0')}">${body}`;

/** Styles an element to lie at these pixels of the window. */
export const at = (left, top, width = 300, height = 40) =>
  `style="position:absolute;box-sizing:border-box;left:${left}px;top:${top}px;width:${width}px;height:${height}px"`;

/** One daemon, Computer and site for a file's tests; with `embedder`, a person's browser too. */
export function useStage({ embedder = false, ports = async () => [] } = {}) {
  let pages = 0;
  const stage = {
    site: undefined,
    daemon: undefined,
    computer: undefined,
    embedder: undefined,

    /** The address of a new page with this HTML. */
    serve(html) {
      stage.site.pages[`/${++pages}`] = html;
      return stage.site.url(`/${pages}`);
    },

    /** A session at a page with this HTML, until the test ends. */
    async open(html = undefined, options = {}) {
      const session = await stage.computer.sessions.create({ url: html && stage.serve(html), ...options });
      onTestFinished(() => session.destroy({ clean: true }).catch(() => {}));
      return session;
    },

    /** What pages have sent with `fetch('/tell/NAME', {method: 'POST', body})`. It works for blind ones too. */
    told: (name) =>
      stage.site.requests.filter(({ path }) => path === `/tell/${name}`).map(({ body }) => body),
  };
  beforeAll(async () => {
    let more;
    [stage.site, stage.embedder, more] = await Promise.all([
      startSite(),
      embedder ? startEmbedder() : undefined,
      ports(),
    ]);
    const network = { host_ports: [stage.site.port, ...more] };
    stage.daemon = await startDaemon({
      config: { network, allowed_origins: embedder ? [stage.embedder.origin] : [] },
    });
    stage.computer = await stage.daemon.conifer.computers.create({ name: 'desk' });
    // A daemon's first X server would hide state that is wrongly carried from one to the next.
    await stage.computer.stop();
    await stage.computer.start();
  });
  afterAll(async () => {
    await Promise.all([stage.daemon?.close(), stage.embedder?.close()]);
    stage.site?.close();
  });
  return stage;
}
