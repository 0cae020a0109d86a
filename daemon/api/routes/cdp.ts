import type { WebSocket } from 'ws';
import type { SessionBrowser } from '../../browser/session-browser.ts';
import { MIB } from '../../contract/config/limits.ts';
import { cdpRoutes } from '../../contract/routes/cdp.ts';
import { cdpUrl } from '../addresses.ts';
import { implement, type SessionContext } from '../handlers.ts';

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

async function describeEndpoint(call: SessionContext) {
  const { product, protocolVersion, userAgent, jsVersion } = await call.session.browser.version();
  return {
    Browser: product,
    'Protocol-Version': protocolVersion,
    'User-Agent': userAgent,
    'V8-Version': jsVersion,
    webSocketDebuggerUrl: cdpUrl(call, call.session),
  };
}

export const cdpHandlers = implement(cdpRoutes, {
  connect({ session: { browser, changes } }) {
    browser.assertNotBlind();
    return (socket) => {
      socket.on('message', () => changes.noteProgram());
      serve(browser, socket);
    };
  },
  version: describeEndpoint,
  versionWithSlash: describeEndpoint,
});
