import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

/** What can go wrong with a request that writes. */
export const FAULTS = ['fails', 'loses its answer', 'is slow'];

/** A proxy before an application, which can make its server fail. Set `target` to the application's port. */
export async function startFront() {
  const front = { target: 0, fault: undefined };
  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const fault = method !== 'GET' && front.fault;
    if (fault === 'fails') return response.writeHead(503).end('Service unavailable');
    if (fault === 'is slow') await delay(2500);
    const outgoing = request({ host: '127.0.0.1', port: front.target, method, path, headers }, (answer) => {
      if (fault !== 'loses its answer')
        return answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      answer.resume();
      response.writeHead(504).end('Gateway timeout');
    });
    response.on('close', () => method === 'GET' && outgoing.destroy());
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  server.on('upgrade', ({ url, headers }, socket) => {
    const upstream = connect(front.target, '127.0.0.1');
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream.on('error', () => socket.destroy()))
      .pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return Object.assign(front, {
    port,
    url: (path = '/') => `http://host.internal:${port}${path}`,
    close: () => server.close().closeAllConnections(),
  });
}
