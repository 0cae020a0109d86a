import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { outcome, pineClient } from '../pine/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';
import { rows } from './table.ts';

let daemon;
let site;
let computer;
let pine;
let tokens;
beforeAll(async () => {
  site = await startSite({ '/': '<title>Sign in</title>' });
  daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
  pine = pineClient(daemon);
  computer = await daemon.conifer.computers.create({ name: 'own' });
  const session = await computer.sessions.create({ name: 'mine' });
  tokens = { none: '', pk: daemon.key, ct: computer.info.token, ps: session.info.token };
});
afterAll(() => Promise.all([daemon.close(), site.close()]));

const codeOf = ({ link }) => link.split('#code=')[1];
const post = async (path, json) => outcome(await daemon.request('POST', path, { token: null, json }));

const desktopToken = async () => (await computer.session('mine').control.desktopToken()).token;
const consoleCode = async () => codeOf((await daemon.request('POST', '/console/links')).json);
const signInCode = async () => {
  for (const { session, ended_at } of await computer.signIns.list())
    if (!ended_at) await computer.signIns.cancel(session);
  return codeOf(await computer.signIns.begin({ url: site.url('/') }));
};
const pass = async () =>
  (await daemon.request('POST', '/login/open', { json: { code: await signInCode() } })).json.pass;
const controlToken = async () => (await pine.portal('POST', '/v1/control-token')).json.token;

const viewer = (prefix) => ({
  ticket: desktopToken,
  send: (token) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`${daemon.url}${prefix}/vnc/connect?token=${token}`).on('error', () => {});
      socket.on('open', () => resolve('101', socket.close()));
      socket.on('unexpected-response', (_, { statusCode }) => resolve(`${statusCode}`, socket.terminate()));
    }),
  accepted: '101',
  refused: '401',
});

// Its ticket comes only with a page's file chooser, and so is tried with the element's tests.
const viewerUpload = (prefix) => ({
  send: async (token) =>
    outcome(await daemon.request('PUT', `${prefix}/vnc/files?name=a`, { token, body: 'a' })),
  refused: '401 unauthorized',
});

const link = (path, ticket, bodyOf, accepted) => ({
  ticket,
  send: (token) => post(path, bodyOf(token)),
  accepted,
  refused: '410 link-expired',
});

const sandbox = (method, path, json = undefined, accepted = '404 sandbox-not-found') => ({
  ticket: controlToken,
  send: async (token) => outcome(await pine.portal(method, path, json, token)),
  accepted,
  refused: '401 unauthorized',
});

let reserved;
const bind = {
  async ticket() {
    reserved = await pine.authorize();
    return reserved.credentials.json.bind_token;
  },
  send: async (token) => outcome(await reserved.bind({ bind_token: token })),
  accepted: '200',
  refused: '401 bind-rejected',
};

/** How to send each route a request that is right in all but its ticket. */
const requests = {
  'GET /vnc/connect': viewer(''),
  'GET …/vnc/connect': viewer('/computers/own'),
  'PUT /vnc/files': viewerUpload(''),
  'PUT …/vnc/files': viewerUpload('/computers/own'),
  'POST /login/open': link('/login/open', signInCode, (code) => ({ code }), '200'),
  'POST /login/view': link('/login/view', pass, (pass) => ({ pass }), '200'),
  'POST /login/control': link('/login/control', pass, (pass) => ({ pass }), '204'),
  'POST /login/stakes': link('/login/stakes', pass, (pass) => ({ pass }), '200'),
  'POST /login/done': link('/login/done', pass, (pass) => ({ pass }), '200'),
  'POST /login/finish': link('/login/finish', pass, (pass) => ({ pass, state: 'canceled' }), '204'),
  'POST /console/sign-in': link('/console/sign-in', consoleCode, (code) => ({ code }), '201'),
  'POST /v1/coord/bind': bind,
  'POST /computer-sandboxes': sandbox('POST', '/computer-sandboxes', {}, '201'),
  'GET /sandboxes/{id}': sandbox('GET', '/sandboxes/1'),
  'DELETE /sandboxes/{id}': sandbox('DELETE', '/sandboxes/1'),
  'POST /sandboxes/{id}/stop': sandbox('POST', '/sandboxes/1/stop'),
  'PUT /sandboxes/{id}/idle-timeout': sandbox('PUT', '/sandboxes/1/idle-timeout', { seconds: 60 }),
  'POST /sandboxes/{id}/pause': sandbox('POST', '/sandboxes/1/pause'),
  'POST /sandboxes/{id}/resume': sandbox('POST', '/sandboxes/1/resume'),
};

test.each(rows.filter(({ needs }) => needs === 'ticket'))(
  '$route takes its own ticket, and no other token however high',
  async ({ route }) => {
    expect(Object.keys(requests)).toContain(route);
    const { ticket, send, accepted, refused } = requests[route];
    const own = await ticket?.();
    const otherTicket = await (ticket === desktopToken ? consoleCode() : desktopToken());
    for (const [who, token] of Object.entries({ ...tokens, otherTicket }))
      expect(await send(token), who).toBe(refused);
    if (own) expect(await send(own)).toBe(accepted);
  },
);
