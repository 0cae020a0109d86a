import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import * as subjects from '../../daemon/contract/routes/index.ts';
import { startDaemon } from '../support/daemon.ts';
import { rows } from './table.ts';

let daemon;
let tokens;
beforeAll(async () => {
  daemon = await startDaemon();
  const [own, other] = await Promise.all(
    ['own', 'other'].map((name) => daemon.conifer.computers.create({ name })),
  );
  const session = await own.sessions.create({ name: 'mine' });
  const revoked = await daemon.conifer.keys.create();
  await daemon.conifer.keys.revoke(revoked.id);
  tokens = {
    none: null,
    unknown: `pk_${'A'.repeat(43)}`,
    revoked: revoked.token,
    dt: (await daemon.request('POST', '/computers/own/v1/sessions/mine/desktop-token')).json.token,
    ps: session.info.token,
    "a neighbour's ps": (await own.sessions.create({ name: 'theirs', browser: false })).info.token,
    "another Computer's ps": (await other.sessions.create({ name: 'mine', browser: false })).info.token,
    ct: own.info.token,
    "another Computer's ct": other.info.token,
    pk: daemon.key,
  };
});
afterAll(() => daemon.close());

const STRANGERS = ['none', 'unknown', 'revoked', 'dt'];
const ADMITTED = { pk: ['pk'], ct: ['pk', 'ct'], ps: ['pk', 'ct', 'ps'] };

const pathOf = (route) =>
  route
    .split(' ')[1]
    .replace('…', '/computers/own')
    .replace('{computer}', 'own')
    .replace('{session}', 'mine')
    .replace(/{\w+}/g, '1');

/** The body is not JSON, so a call that gets past the token check stops there and changes nothing. */
async function outcome(route, token) {
  const [method] = route.split(' ');
  const response = await fetch(daemon.url + pathOf(route), {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: method === 'GET' ? undefined : '{',
  });
  await response.body?.cancel();
  if (response.status === 500) return 'failed';
  return { 401: 'unauthorized', 403: 'forbidden' }[response.status] ?? (response.ok ? 'served' : 'admitted');
}

test('the table holds every route', async () => {
  const { json } = await daemon.request('GET', '/openapi.json');
  const served = Object.entries(json.paths).flatMap(([path, calls]) =>
    Object.keys(calls).map(
      (method) => `${method.toUpperCase()} ${path.replace(/^\/computers\/{computer}(?=\/)/, '…')}`,
    ),
  );
  expect(rows.map(({ route }) => route).sort()).toEqual(served.sort());
});

test('every route that the SDK can name is served', () => {
  const shape = (route) => route.replace(/:\w+|\*|{\w+}/g, '*').replace('…', '/computers/*');
  const defined = Object.values(subjects)
    .flatMap(Object.values)
    .map(({ method, scope, path }) => `${method} ${scope === 'daemon' ? '' : '…'}${path}`);
  expect(rows.map(({ route }) => shape(route))).toEqual(expect.arrayContaining(defined.map(shape)));
});

// tickets.test.ts has the rest.
test.each(rows.filter(({ needs }) => needs !== 'ticket'))('$route needs $needs', async ({ route, needs }) => {
  for (const [who, token] of Object.entries(tokens)) {
    const refusal = STRANGERS.includes(who) ? /^unauthorized$/ : /^forbidden$/;
    const passes = needs === 'none' || ADMITTED[needs].includes(who);
    expect(await outcome(route, token), who).toMatch(passes ? /^(served|admitted)$/ : refusal);
  }
});

test.each(['cdp', 'terminal'])(
  'the %s WebSocket checks its token and origin before the upgrade',
  async (route) => {
    const status = (token, origin = undefined) =>
      new Promise((resolve) => {
        const url = `${daemon.url}/computers/own/sessions/mine/${route}${token ? `?token=${token}` : ''}`;
        const socket = new WebSocket(url, { origin }).on('error', () => {});
        socket.on('open', () => resolve(101, socket.close()));
        socket.on('unexpected-response', (_request, response) =>
          resolve(response.statusCode, socket.terminate()),
        );
      });
    for (const [who, token] of Object.entries(tokens)) {
      expect(await status(token), who).toBe(
        ADMITTED.ps.includes(who) ? 101 : STRANGERS.includes(who) ? 401 : 403,
      );
    }
    expect(await status(tokens.ps, 'https://other.example')).toBe(403);
  },
);

test('a token in the URL counts only for a WebSocket', async () => {
  expect((await daemon.request('GET', `/computers?token=${daemon.key}`, { token: null })).status).toBe(401);
});

test('revoking a key closes its WebSockets', async () => {
  const { id, token } = await daemon.conifer.keys.create();
  const socket = new WebSocket(`${daemon.url}/computers/own/sessions/mine/cdp?token=${token}`);
  await expect.poll(() => socket.readyState).toBe(WebSocket.OPEN);
  await daemon.conifer.keys.revoke(id);
  await expect.poll(() => socket.readyState).toBe(WebSocket.CLOSED);
});
