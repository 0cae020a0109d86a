import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';

/** What can go wrong with a request that writes. */
export const FAULTS = ['fails', 'loses its answer', 'is slow'];

function log(traffic, { method, url, headers }, sent, answer) {
  const entry = { text: `${method} ${url}` };
  const chunks = [];
  traffic.push(entry);
  answer.on('data', (chunk) => chunks.push(chunk));
  answer.on('end', () => {
    const body = (parts, encoding) =>
      (encoding === 'gzip' ? gunzipSync : (bytes) => bytes)(Buffer.concat(parts)).toString();
    const { location = '', 'content-type': type = '', 'content-encoding': encoding } = answer.headers;
    if (sent.length) entry.text += `\n  > ${headers['content-type']}\n  > ${body(sent)}`;
    entry.text += `\n  < ${answer.statusCode} ${type} ${location}\n  < ${body(chunks, encoding).replace(/\s+/g, ' ').slice(0, 600)}`;
  });
}

const ASSET = /^(image|font)\/|^text\/css|javascript|font-|octet-stream/;

/**
 * A proxy before an application, which can make its server fail. Set `target` to the application's port. While `traffic`
 * is a list, it gets each exchange that is not for an asset.
 */
export async function startFront() {
  const front = { target: 0, fault: undefined, traffic: undefined };
  const writes = new Set();
  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const fault = method !== 'GET' && front.fault;
    if (fault === 'fails') return response.writeHead(503).end('Service unavailable');
    if (fault === 'is slow') await delay(2500);
    const sent = [];
    incoming.on('data', (chunk) => sent.push(chunk));
    const outgoing = request({ host: '127.0.0.1', port: front.target, method, path, headers }, (answer) => {
      if (front.traffic && (method !== 'GET' || !ASSET.test(answer.headers['content-type'] ?? '')))
        log(front.traffic, incoming, sent, answer);
      const { connection: _, 'keep-alive': __, ...passed } = answer.headers;
      if (fault !== 'loses its answer') return answer.pipe(response.writeHead(answer.statusCode, passed));
      answer.resume();
      response.writeHead(504).end('Gateway timeout');
    });
    if (method !== 'GET') {
      writes.add(outgoing);
      outgoing.on('response', () => writes.delete(outgoing)).on('close', () => writes.delete(outgoing));
    }
    response.on('close', () => method === 'GET' && outgoing.destroy());
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  // As a real site's does, it keeps the connections that a development server would close.
  server.keepAliveTimeout = 75_000;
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
    /** Resolves once the application has answered each write that reached it. */
    async answered() {
      while (writes.size) await delay(20);
    },
    close: () => server.close().closeAllConnections(),
  });
}
