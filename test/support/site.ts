import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * A site on loopback. `pages` maps a path to HTML, or to `(request, response, url) => HTML | undefined`,
 * and may be added to later. Give `port` to the daemon's `network.host_ports`.
 */
export async function startSite(pages = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const body = await text(request).catch(() => '');
    // Chromium asks for the icon when it likes, and that may arrive after its tab has closed.
    if (url.pathname !== '/favicon.ico')
      requests.push({ method: request.method, path: url.pathname, url, headers: request.headers, body });
    response.setHeader('content-type', 'text/html; charset=utf-8');
    const page = pages[url.pathname];
    if (page === undefined) return response.writeHead(404).end('<title>Not found</title>Not found');
    const html =
      typeof page === 'function' ? await page(Object.assign(request, { body }), response, url) : page;
    if (typeof html === 'string') response.end(html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    port,
    pages,
    requests,
    server,
    /** The address inside a Computer. */
    url: (path = '/') => `http://host.internal:${port}${path}`,
    /** The address on the host. */
    hostUrl: (path = '/') => `http://127.0.0.1:${port}${path}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** With its host as an address, it is another site to Chromium. `session` is any of the Computer's. */
export async function byAddress(session, url) {
  const { output } = await session.shell.exec('getent hosts host.internal');
  return url.replace('host.internal', output.split(/\s/)[0]);
}
