import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json as jsonOf } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { runCli, startDaemon } from '../support/daemon.ts';

let daemon;
beforeAll(async () => {
  const config = { allowed_origins: ['https://app.example'], limits: { json_body_mb: 1, connections: 20 } };
  daemon = await startDaemon({ config });
});
afterAll(() => daemon.close());

test('status gives the version, address, runtime and load', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  const status = await daemon.conifer.status();
  expect(status).toMatchObject({ version, url: daemon.url, runtime: 'bubblewrap', pid: daemon.process.pid });
  expect(status.host.memory_total_bytes).toBeGreaterThan(status.host.memory_available_bytes);
  expect(status.host.memory_available_bytes).toBeGreaterThan(0);
});

test("the socket, the records and the Computers are for the daemon's user alone", () => {
  for (const name of ['conifer.sock', 'conifer.db', 'conifer.db-wal', 'audit.log', 'computers']) {
    expect(statSync(join(daemon.home, name)).mode & 0o077, name).toBe(0);
  }
});

test('a second daemon on the home is refused, and the first goes on', async () => {
  const { code, stderr } = await daemon.cli(['serve', '--listen', '127.0.0.1:0']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Another daemon is already running')]);
  expect(await daemon.conifer.computers.list()).toEqual([]);
});

test('a port in use is named, with the remedy', async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const { code, stderr } = await runCli(['serve', '--home', home, '--listen', new URL(daemon.url).host]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/EADDRINUSE.*--listen/)]);
});

test('a home from a newer release is refused untouched', async () => {
  const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const file = join(home, 'conifer.db');
  new Database(file).exec('PRAGMA user_version = 999').close();
  const before = readFileSync(file);
  const { code, stderr } = await runCli(['serve', '--home', home, '--listen', '127.0.0.1:0']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('format 999, from a newer Conifer')]);
  expect(readFileSync(file)).toEqual(before);
});

test.each([
  ['POST', '/computers', '{"name": ', 400, 'malformed-json'],
  ['POST', '/computers', Buffer.from([0x22, 0xff, 0x22]), 400, 'malformed-json'],
  ['POST', '/keys', `{"more": ${'['.repeat(9999)}${']'.repeat(9999)}}`, 400, 'malformed-json'],
  ['POST', '/computers', '{"idleTimeoutSeconds": 60}', 400, 'invalid-field'],
  ['POST', '/computers', '{"Persistent": false}', 400, 'invalid-field'],
  ['POST', '/computers', '[]', 400, 'invalid-field'],
  ['POST', '/computers', '{"name": "a/b"}', 400, 'invalid-field'],
  ['POST', '/computers', '{"persistent": "yes"}', 400, 'invalid-field'],
  ['POST', '/keys', JSON.stringify({ name: 'x'.repeat(1024 * 1024) }), 413, 'body-too-large'],
  ['GET', '/computers/none', undefined, 404, 'computer-not-found'],
  ['GET', '/computers/%E0%A4%A', undefined, 400, 'malformed-request'],
  ['GET', '/nothing', undefined, 404, 'route-not-found'],
  ['DELETE', '/keys/none', undefined, 404, 'key-not-found'],
])('bad input gets a problem: %s %s, case %#', async (method, path, body, status, slug) => {
  const response = await daemon.request(method, path, { body });
  expect(response.headers.get('content-type')).toContain('application/problem+json');
  expect(response.json).toMatchObject({
    type: `/errors/${slug}`,
    status,
    retryable: false,
    request_id: response.headers.get('x-request-id'),
  });
  expect(await daemon.conifer.computers.list()).toEqual([]);
});

test('a body is read as JSON whatever its type says, also after a BOM', async () => {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const { json } = await daemon.request('POST', '/keys', {
    body: '\uFEFF{"name": "curl", "from_a_newer_client": 1}',
    headers,
  });
  expect(json.key.name).toBe('curl');
});

/** A request with headers that `fetch` won't send, whose body the test ends. */
function begin(method, path, token, headers = {}) {
  const sent = request(daemon.url + path, {
    method,
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  return { sent, answer: once(sent, 'response').then(([response]) => jsonOf(response)) };
}

test("an offer of HTTP/2, as Java's client makes, gets a plain answer", async () => {
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const { sent, answer } = begin('POST', '/keys', daemon.key, headers);
  sent.end('{"name": "java"}');
  expect(await answer).toMatchObject({ key: { name: 'java' } });
});

test("headers past Node's limit get a problem", async () => {
  const { json } = await daemon.request('GET', `/computers/${'x'.repeat(20_000)}`);
  expect(json.type).toBe('/errors/malformed-request');
});

test('a WebSocket to a plain route is refused, and its token is not logged', async () => {
  const [error] = await once(new WebSocket(`${daemon.url}/status?token=${daemon.key}`), 'error');
  expect(error.message).toContain('400');
  expect(daemon.log).not.toContain(daemon.key);
});

test('a call whose key is revoked while its body is on the way does nothing', async () => {
  const { id, token } = await daemon.conifer.keys.create();
  const { sent, answer } = begin('POST', '/keys', token, { expect: '100-continue' });
  await once(sent, 'continue');
  await daemon.conifer.keys.revoke(id);
  sent.end('{"name": "successor"}');
  expect(await answer).toMatchObject({ type: '/errors/unauthorized' });
  expect((await daemon.conifer.keys.list()).map(({ name }) => name)).not.toContain('successor');
});

test('pages may call only from allowed origins', async () => {
  const from = (origin, method = 'GET') => daemon.request(method, '/computers', { headers: { origin } });
  expect((await from(daemon.url)).status).toBe(200);
  expect((await from('https://app.example')).headers.get('access-control-allow-origin')).toBe(
    'https://app.example',
  );
  expect((await from('https://app.example', 'OPTIONS')).status).toBe(204);
  for (const origin of ['https://other.example', 'null', `${daemon.url}0`]) {
    expect((await from(origin)).json.type).toBe('/errors/forbidden');
  }
});

test('keys are stored as hashes, outlast a restart, and end when revoked', async () => {
  const { id, token } = await daemon.conifer.keys.create({ name: 'backend' });
  const made = (await daemon.request('POST', '/keys', { token })).json.key;
  expect(await daemon.stop('SIGHUP')).toBe(0);
  const files = readdirSync(daemon.home, { withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter(({ name }) => readFileSync(join(daemon.home, name)).includes(token))).toEqual([]);
  expect(readFileSync(join(daemon.home, 'audit.log'), 'utf8')).toContain(
    `"action":"POST /keys","token":"${id}","id":"${made.id}"`,
  );
  expect(daemon.log).not.toContain(token);

  await daemon.start();
  expect((await daemon.request('GET', '/keys', { token })).json.keys).toContainEqual(
    expect.objectContaining({ id, name: 'backend' }),
  );
  await daemon.conifer.keys.revoke(id);
  expect((await daemon.request('GET', '/keys', { token })).status).toBe(401);
});

test('past the connection limit TCP callers are refused, and the socket still answers', async () => {
  const sockets = Array.from({ length: 21 }, () => connect(Number(new URL(daemon.url).port), '127.0.0.1'));
  await Promise.all(sockets.map((socket) => once(socket, 'connect')));
  const ask = async () => (await daemon.request('GET', '/computers')).status;
  await expect.poll(ask).toBe(429);
  expect(await daemon.conifer.computers.list()).toEqual([]);
  for (const socket of sockets) socket.destroy();
  await expect.poll(ask).toBe(200);
});

test('the OpenAPI document describes bodies and replies from the contract', async () => {
  const { json } = await daemon.request('GET', '/openapi.json', { token: null });
  const create = json.paths['/computers/{computer}/sessions'].post;
  expect(create.requestBody.content['application/json'].schema.properties).toHaveProperty('cookie_access');
  expect(create.responses[201].content['application/json'].schema.properties.session.required).toContain(
    'token',
  );
  const ids = Object.values(json.paths).flatMap((path) =>
    Object.values(path).map((call) => call.operationId),
  );
  expect(new Set(ids).size).toBe(ids.length);
});
