import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { cdpOn } from '../support/playwright.ts';
import { byAddress, startSite } from '../support/site.ts';

/** One daemon, Computer and site for a file, and a fresh session for each test. */
export function useStage() {
  let pages = 0;
  let client;
  const stage = {
    site: undefined,
    daemon: undefined,
    computer: undefined,
    session: undefined,
    /** The test site under another name, so Chromium gives it a process of its own. */
    otherOrigin: '',

    /** Serves a page, and returns its path. `log(x)` in it records what happened. */
    serve(html) {
      const path = `/page-${++pages}`;
      stage.site.pages[path] = `<!doctype html><script>
        const log = (entry) => top.postMessage(entry, '*');
        const logged = [];
        addEventListener('message', ({ data }) => logged.push(data));
      </script>${html}`;
      return path;
    },

    open: (html) => stage.session.page.navigate(stage.site.url(stage.serve(html))),
    run: (action, fields = {}) => stage.session.page.run({ action, ...fields }),

    /** The error of a tool call that must fail. */
    refused: (action, fields = {}) =>
      stage.run(action, fields).then(
        ({ text }) => expect.unreachable(`${action} succeeded: ${text}`),
        (error) => error,
      ),

    /** Evaluates in the page's own world, as an outside CDP client. */
    async evaluate(expression) {
      client ??= await cdpOn(stage.session);
      return (await client.attach((await stage.session.get()).browser.active_tab_id)).evaluate(expression);
    },

    logged: () => stage.evaluate('logged'),
  };

  beforeAll(async () => {
    stage.site = await startSite();
    stage.daemon = await startDaemon({ config: { network: { host_ports: [stage.site.port] } } });
    stage.computer = await stage.daemon.conifer.computers.create({ name: 'work' });
    stage.otherOrigin = await byAddress(
      await stage.computer.sessions.create({ browser: false }),
      stage.site.url(''),
    );
  });
  beforeEach(async () => {
    client = undefined;
    stage.session = await stage.computer.sessions.create();
  });
  afterEach(() => stage.session.destroy({ clean: true }));
  afterAll(async () => {
    await stage.daemon?.close();
    stage.site.close();
  });
  return stage;
}

/** The refs on the lines that hold `words`. */
export function refsOf({ text }, words) {
  const lines = text.split('\n').filter((line) => line.includes(words) && !line.startsWith('-'));
  return lines.flatMap((line) => /\[ref=(\w+)\]/.exec(line)?.[1] ?? []);
}

export function refOf(result, words) {
  const refs = [...new Set(refsOf(result, words))];
  expect(refs, `one line with ${words} in:\n${result.text}`).toHaveLength(1);
  return refs[0];
}

/** A result's text below its heading, without the numbers of its refs. */
export const outline = ({ text }) => text.replace(/^[\s\S]*?^Page .*\n/m, '').replace(/ref=\w+/g, 'ref');
