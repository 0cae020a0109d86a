import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { call, startModel } from '../support/model.ts';
import { startSite } from '../support/site.ts';
import { outcome, pineClient } from './client.ts';

const site = await startSite({
  '/sign-in': (_request, response) => {
    response.setHeader('set-cookie', 'user=ash; HttpOnly');
    return '<title>Signed in</title>';
  },
  '/me': (request) => `<title>${request.headers.cookie ?? 'nobody'}</title>`,
});
const model = await startModel();
const daemon = await startDaemon({ config: { network: { host_ports: [site.port] }, agent: model.config() } });
const pine = pineClient(daemon);
afterAll(async () => {
  await daemon.close();
  site.close();
  await model.close();
});

const stateOf = async ({ id }) =>
  (await pine.lifecycle('GET', `/sandboxes/${id}`)).json.status?.state ?? 'gone';

async function titleAt(sandbox, path) {
  const { name, token } = await sandbox.createSession({ browser: true });
  const { tab } = (await sandbox.call(token, 'POST', `/sessions/${name}/tabs`, { url: site.url(path) })).json;
  return async () =>
    (await sandbox.call(token, 'GET', `/sessions/${name}/tabs`)).json.tabs.find(
      (one) => one.target_id === tab.target_id,
    ).title;
}

describe('the life cycle', () => {
  test('keeps a sign-in across a stop and a new attach, and across a restart of the daemon', async () => {
    const first = await pine.attach();
    expect(first.binding).toEqual({
      computer_token: expect.stringMatching(/^ct_/),
      epoch: 1,
      persistence_mode: 'persistent',
    });
    await expect.poll(await titleAt(first, '/sign-in')).toBe('Signed in');
    expect(outcome(await first.call(first.ct, 'GET', '/state'))).toBe('404 no-snapshot');
    const { snapshot_id } = (await first.call(first.ct, 'POST', '/v1/coord/capture', {})).json;
    const state = (await first.call(first.ct, 'GET', '/state')).json;
    expect(state).toMatchObject({
      snapshot_id,
      computer_id: first.computerId,
      envelope_version: 2,
      component: 'live',
    });
    expect(state.size_bytes).toBeGreaterThan(0);

    expect((await pine.lifecycle('DELETE', `/sandboxes/${first.id}`)).status).toBe(204);
    expect(await stateOf(first)).toBe('gone');
    expect(outcome(await first.call(first.ct, 'GET', '/sessions'))).toBe('404 sandbox-not-found');
    expect(outcome(await first.bind())).toBe('404 sandbox-not-found');

    const second = await pine.attach({ computerId: first.computerId, revision: 1 });
    expect(outcome(await second.call(first.ct, 'GET', '/sessions'))).toBe('401 unauthorized');
    await daemon.stop();
    await daemon.start();
    await expect.poll(() => stateOf(second)).toBe('Running');
    await expect.poll(await titleAt(second, '/me')).toBe('user=ash');

    expect((await pine.portal('DELETE', `/v1/computers/${first.computerId}`)).status).toBe(204);
    expect(await stateOf(second)).toBe('gone');
    expect((await pine.authorize({ computerId: first.computerId, revision: 2 })).credentials.status).toBe(
      404,
    );
  });

  test('pauses, changes its idle time-out and stops as later clients ask', async () => {
    const sandbox = await pine.attach();
    const path = `/sandboxes/${sandbox.id}`;
    const { headers, json } = await pine.lifecycle('GET', path);
    expect(json).toMatchObject({ metadata: { run: 'test' }, lifecycle: { idle_timeout_seconds: 300 } });

    const held = pine.lifecycle('GET', path, undefined, { 'if-none-match': headers.etag });
    await pine.lifecycle('POST', `${path}/pause`);
    expect((await held).json.status.state).toBe('Paused');
    await pine.lifecycle('POST', `${path}/resume`);

    const retime = () =>
      pine.lifecycle('PUT', `${path}/idle-timeout`, { seconds: 900 }, { 'if-match': headers.etag });
    expect((await retime()).json.lifecycle.idle_timeout_seconds).toBe(900);
    expect(await retime()).toMatchObject({
      status: 412,
      json: { code: 'PRECONDITION_FAILED', message: expect.any(String) },
    });

    const registered = () => pine.portal('GET', `/v1/computers/${sandbox.computerId}`);
    expect((await registered()).json).toEqual({
      computer_id: sandbox.computerId,
      binding_revision: 1,
      sandbox_id: sandbox.id,
    });
    expect((await pine.lifecycle('POST', `${path}/stop`, { id: randomUUID() })).status).toBe(202);
    await expect.poll(() => stateOf(sandbox)).toBe('gone');
    expect((await registered()).json).not.toHaveProperty('sandbox_id');
  });

  test('ends an idle sandbox', async () => {
    const sandbox = await pine.attach({ timeout: 1, persistence_mode: 'ephemeral' });
    expect(sandbox.binding.persistence_mode).toBe('ephemeral');
    await expect.poll(() => stateOf(sandbox)).toBe('gone');
  });

  test('names the same sandbox for a repeated create_id', async () => {
    const create = async (create_id) =>
      (await pine.lifecycle('POST', '/computer-sandboxes', { create_id })).json.id;
    const id = await create('one');
    expect([await create('one'), await create('two')]).toEqual([id, expect.not.stringContaining(id)]);
  });

  test('takes only a control token, which ends with its key', async () => {
    const key = await daemon.conifer.keys.create({ name: 'short' });
    const { token } = (await pine.portal('POST', '/v1/control-token', undefined, key.token)).json;
    const create = async (bearer) => (await pine.portal('POST', '/computer-sandboxes', {}, bearer)).status;
    expect([await create(token), await create('made-up')]).toEqual([201, 401]);
    expect((await pine.portal('GET', '/computers', undefined, token)).status).toBe(401);
    await daemon.conifer.keys.revoke(key.id);
    expect(await create(token)).toBe(401);
  });
});

describe('a bound sandbox', () => {
  let sandbox;
  beforeAll(async () => {
    sandbox = await pine.attach();
  });
  const operate = (method, path, json = undefined, headers = {}) =>
    sandbox.call(sandbox.ct, method, path, json, headers);

  test('was bound only by the token that was issued for it, once', async () => {
    const [other, another] = [await pine.authorize(), await pine.authorize()];
    for (const bind_token of ['made-up', '', another.credentials.json.bind_token, daemon.key])
      expect(outcome(await other.bind({ bind_token }))).toBe('401 bind-rejected');
    expect(outcome(await other.bind({ pod_uid: 'x' }))).toBe('409 wrong-pod-uid');
    expect(outcome(await other.bind({ coord_boot_id: 'x' }))).toBe('409 stale-coord-boot-id');
    expect((await daemon.conifer.computer(other.computerId).get()).state).toBe('stopped');
    expect(outcome(await other.call(daemon.key, 'GET', '/sessions'))).toBe('409 not-bound');

    expect(outcome(await sandbox.bind({ ciphertext: 'another' }))).toBe('401 bind-rejected');
    expect((await sandbox.bind()).json).toEqual(sandbox.binding);
    expect((await sandbox.ask()).json).toEqual(sandbox.credentials.json);
  });

  test('is not taken over by a second attach', async () => {
    const { computerId } = sandbox;
    expect((await pine.authorize({ computerId, revision: 0 })).credentials).toMatchObject({
      status: 412,
      json: {
        type: 'urn:pinesandbox:problem:binding-revision-conflict',
        retryable: false,
        current_binding_revision: 1,
        current_revision: 1,
        current_sandbox_id: sandbox.id,
      },
    });
    const { json } = await (await pine.authorize({ computerId, revision: 1 })).bind();
    expect(json).toMatchObject({
      type: '/errors/bind-restore-failed',
      detail: expect.stringContaining('epoch'),
    });
    expect(await stateOf(sandbox)).toBe('Running');
  });

  test('is chosen by its host, which grants nothing', async () => {
    expect(await sandbox.call(null, 'GET', '/health')).toMatchObject({
      status: 200,
      headers: { 'x-computer-spec-version': '1' },
    });
    expect(outcome(await sandbox.call(null, 'GET', '/sessions'))).toBe('401 unauthorized');
    expect(outcome(await pine.sandbox('unknown').call(null, 'GET', '/health'))).toBe('404 sandbox-not-found');
    const asProxy = await operate('GET', `http://${sandbox.id}.computer.pine.localhost/v1/capabilities`);
    expect(asProxy.json.protocols).toEqual({ agent: [1, 2] });
  });

  test('serves exec, files, control and skills', async () => {
    const { name, token } = await sandbox.createSession({ browser: true });
    const ran = await sandbox.call(token, 'POST', `/sessions/${name}/exec`, {
      command: 'printf hi | tee f; false',
    });
    expect(ran.text).toMatch(/"text":"hi".*"evalue":"1"/s);
    expect((await sandbox.call(token, 'GET', `/v1/sessions/${name}/files?path=f`)).text).toBe('hi');

    const control = `/v1/sessions/${name}/control`;
    const { etag } = (await operate('GET', control)).headers;
    const take = [
      { actor_type: 'user_click', controller: 'human' },
      { 'if-match': etag, 'idempotency-key': 'k' },
    ];
    expect((await sandbox.call(token, 'PATCH', control, ...take)).status).toBe(403);
    expect((await operate('PATCH', control, ...take)).json.controller).toBe('human');

    const skill_md = '---\nname: greet\ndescription: Say hello.\n---\nSay hello.\n';
    await operate('POST', `/v1/sessions/${name}/skills`, { name: 'greet', skill_md, reason: 'test' });
    expect((await operate('POST', '/v1/skills/greet/activate', { version: '1' })).json.active).toBe(1);
    await operate('DELETE', `/sessions/${name}`);
  });

  test('says what it does not support', async () => {
    const answers = [
      pine.portal('GET', '/v1/locations'),
      pine.portal('POST', '/v1/diagnostics', {}),
      pine.portal('POST', '/v1/computers', { computer_id: randomUUID(), location: { country: 'US' } }),
      operate('POST', '/v1/artifacts/links', {}),
    ];
    for (const answer of answers) expect(outcome(await answer)).toBe('501 action-not-implemented');
  });

  describe("the agent's first version", () => {
    async function agentOf(json) {
      const { name, token } = await sandbox.createSession(json);
      const path = `/v1/sessions/${name}/agent`;
      return {
        name,
        act: (verb, body = {}) => operate('POST', `${path}/${verb}`, body),
        read: (end = '') => sandbox.call(token, 'GET', path + end),
        until: async (type, after = 0) =>
          sandbox.events(
            token,
            `${path}/events`,
            (event) => event.type === type,
            after ? { 'last-event-id': after } : {},
          ),
      };
    }

    test('keeps a turn open across its question', async () => {
      const agent = await agentOf({ browser: false });
      model.script('Pick a tree', [
        call('shell', { command: 'true' }),
        call('ask_user', { question: 'Which?' }),
        ({ news }) => `Chose ${news}`,
      ]);
      expect(outcome(await agent.read())).toBe('404 task-not-found');
      const task = (await agent.act('run', { goal: 'Pick a tree', context: { tall: true } })).json;
      expect(task).toMatchObject({ state: 'running', context: '{"tall":true}', turn_attempt: 1 });

      const before = await agent.until('needs_input');
      const ask = before.at(-1);
      expect(ask).toMatchObject({
        turn_id: task.current_turn_id,
        task_state: 'paused',
        terminal: false,
        payload: { question: 'Which?' },
      });
      expect(before.map(({ type }) => type)).toContain('command');
      expect((await agent.read()).json).toMatchObject({ state: 'paused', reason: 'needs_input' });
      const answer = { request_id: ask.payload.request_id, answer: 'cedar', expected_turn_id: ask.turn_id };
      const refused = [
        agent.read('/result'),
        agent.act('run', { goal: 'More' }),
        agent.act('answer', { ...answer, request_id: 'x' }),
        agent.act('answer', { ...answer, expected_turn_id: 'x' }),
      ];
      expect((await Promise.all(refused)).map(outcome)).toEqual([
        '409 task-not-ready',
        '409 session-busy',
        '409 no-pending-request',
        '409 stale-turn',
      ]);

      expect((await agent.act('answer', answer)).json.current_turn_id).toBe(task.current_turn_id);
      const after = await agent.until('result', ask.event_id);
      expect(after[0].event_id).toBeGreaterThan(ask.event_id);
      expect(after.at(-1)).toMatchObject({
        turn_id: task.current_turn_id,
        terminal: true,
        payload: { status: 'ok' },
      });
      expect((await agent.read('/result')).json).toMatchObject({
        status: 'ok',
        terminal_reason: 'completed',
        summary: expect.stringContaining('cedar'),
      });
      expect(outcome(await agent.act('steer', { text: 'Late' }))).toBe('409 no-active-task');
    });

    test('ends a canceled question with a result', async () => {
      const agent = await agentOf({ browser: false });
      model.script('Ask me', [call('ask_user', { question: 'Well?' })]);
      await agent.act('run', { goal: 'Ask me' });
      await agent.until('needs_input');
      expect((await agent.act('cancel')).json.state).toBe('idle');
      expect((await agent.until('result')).at(-1)).toMatchObject({
        terminal: true,
        payload: { terminal_reason: 'canceled' },
      });
      await agent.act('reset');
      expect(outcome(await agent.read())).toBe('404 task-not-found');
    });

    test('learns a draft from a turn, on a feed that ends', async () => {
      const agent = await agentOf({ browser: true });
      model.script('See who I am', [
        call('navigate', { url: site.url('/me') }),
        'Nobody.',
        'Shows who is signed in.',
      ]);
      await agent.act('run', { goal: 'See who I am' });
      await agent.until('result');
      const { status, json } = await operate('POST', `/v1/sessions/${agent.name}/learn`, {});
      const events = await sandbox.events(
        sandbox.ct,
        `/v1/sessions/${agent.name}/skills/author/${json.author_id}/events`,
      );
      expect([status, events.at(-1)]).toMatchObject([
        202,
        {
          schema_version: 1,
          type: 'result',
          terminal: true,
          payload: { status: 'ok', terminal_reason: 'draft_registered' },
        },
      ]);
    });
  });
});
