import type { WebSocket } from 'ws';
import type { SessionBrowser } from '../browser/session-browser.ts';
import { MIB } from '../contract/config/limits.ts';
import { CdpVersion } from '../contract/tabs.ts';
import { sessionRoute } from './route.ts';
import { cdpUrl } from './sessions.ts';

/** Chromium's one pipe can't wait for one client, so a client this far behind is dropped. */
const BACKLOG_BYTES = 64 * MIB;
const GOING_AWAY = 1001;

function serve(browser: SessionBrowser, socket: WebSocket): void {
  const client = browser.serve({
    send(message) {
      if (socket.bufferedAmount > BACKLOG_BYTES) socket.terminate();
      else socket.send(message, { binary: false });
    },
    close: (reason) => socket.close(GOING_AWAY, reason?.slug),
  });
  let waiting = 0;
  socket.on('message', (data) => {
    const handled = client.receive(data.toString());
    if (!handled) return;
    if (waiting++ === 0) socket.pause();
    void handled.then(() => --waiting === 0 && socket.resume());
  });
  socket.on('close', () => client.close());
}

export const cdpRoutes = [
  sessionRoute({
    method: 'GET',
    path: '/sessions/:session/cdp',
    needs: 'ps',
    summary: "The Chrome DevTools Protocol, over the session's tabs",
    upgrade({ session: { browser } }) {
      browser.assertNotBlind();
      return (socket) => serve(browser, socket);
    },
  }),
  // Playwright adds the slash.
  ...['/sessions/:session/cdp/json/version', '/sessions/:session/cdp/json/version/'].map((path) =>
    sessionRoute({
      method: 'GET',
      path,
      needs: 'ps',
      summary: 'Find the CDP endpoint, for clients that take an http address',
      returns: CdpVersion,
      async handle(call) {
        const { product, protocolVersion, userAgent, jsVersion } = await call.session.browser.version();
        return {
          Browser: product,
          'Protocol-Version': protocolVersion,
          'User-Agent': userAgent,
          'V8-Version': jsVersion,
          webSocketDebuggerUrl: cdpUrl(call, call.session),
        };
      },
    }),
  ),
];
