import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { spawn as spawnTerminal } from 'node-pty';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI, startDaemon } from '../support/daemon.ts';
import { call, MODEL_KEY, startModel } from '../support/model.ts';
import { heldLine } from './rig.ts';

let model;
let daemon;
let computer;
beforeAll(async () => {
  model = await startModel();
  daemon = await startDaemon({ env: { ANTHROPIC_API_KEY: MODEL_KEY, ANTHROPIC_BASE_URL: model.url } });
  computer = await daemon.conifer.computers.create({ name: 'work' });
});
afterAll(() => Promise.all([daemon.close(), model.close()]));

const fresh = async () => `work/${(await computer.sessions.create({ browser: false })).name}`;
const ask = call('ask_user', { question: 'Which colour?', options: ['Red', 'Blue'] });

test('run shows progress, takes an answer from its input, and prints the report', async () => {
  const heard = model.script('Paint it', [
    { text: 'Looking\x1b[2J round.', ...call('shell', { command: 'env; cat /proc/*/environ' }) },
    ask,
    'Painted.',
  ]);
  const { code, stdout, stderr } = await daemon.cli(
    ['agent', 'run', await fresh(), 'Paint', 'it', '--secret', 'PW'],
    {
      input: '2\r\n',
      env: { PW: 'hunter-2' },
    },
  );
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Which colour?\n  1. Red\n  2. Blue\nPainted.\n' });
  expect(stderr).toContain('Looking [2J round.\n  ✓ Run a command\n');
  expect(heard[0].news).toContain('{{secret:PW}}');
  expect(heard[1].news).toContain('CONIFER_SESSION');
  expect(heard[1].news).not.toMatch(/ANTHROPIC|\[key\]/);
  expect(heard[2].news).toContain('\nBlue\n');
});

test('a question that nobody answers stays open for a later command', async () => {
  const session = await fresh();
  model.script('Ask me', [ask, 'Thanks.']);
  const first = await daemon.cli(['agent', 'run', session, 'Ask me']);
  expect(first).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(`conifer agent answer ${session}`),
  });
  expect(await daemon.cli(['agent', 'answer', session, 'Red'])).toMatchObject({
    code: 0,
    stdout: 'Thanks.\n',
  });
  expect((await daemon.cli(['agent', 'turns', session])).stdout).toMatch(
    /answered.*Which colour\?\n.*completed/,
  );
});

test('at a terminal, a typed line steers, and then answers', async () => {
  const held = heldLine();
  const heard = model.script('Take orders', [held.line, ask, 'Finished.']);
  const session = await fresh();
  const terminal = spawnTerminal(
    process.execPath,
    [CLI, '--home', daemon.home, 'agent', 'run', session, 'Take orders'],
    {},
  );
  let screen = '';
  terminal.onData((text) => {
    screen += text;
  });
  const exit = new Promise((done) => terminal.onExit(done));
  await expect.poll(() => heard.length).toBe(1);
  terminal.write('Be brief\r');
  const { agent } = computer.session(session.slice(5));
  await expect.poll(async () => (await agent.eventPage()).events.at(-1).payload.kind).toBe('steer');
  held.say('Starting.');
  await expect.poll(() => screen).toMatch(/> $/);
  terminal.write('Green\r');
  expect((await exit).exitCode).toBe(0);
  expect(heard.slice(1).map(({ news }) => news)).toEqual([
    expect.stringMatching(/^Be brief/),
    expect.stringContaining('Green'),
  ]);
});

test('Ctrl-C cancels the turn', async () => {
  model.script('Take ages', [{ text: 'Sleeping.', ...call('shell', { command: 'sleep 600' }) }]);
  const session = await fresh();
  const child = spawn(process.execPath, [CLI, '--home', daemon.home, 'agent', 'run', session, 'Take ages']);
  await once(child.stderr, 'data');
  child.kill('SIGINT');
  expect((await once(child, 'exit'))[0]).toBe(130);
  expect((await computer.session(session.slice(5)).agent.task()).turn.state).toBe('canceled');
});

test('with no model, run says how to set one, and the rest works', async () => {
  await daemon.stop();
  await daemon.start({ agent: { provider: 'openai' } });
  await computer.start();
  const session = await fresh();
  const { code, stderr } = await daemon.cli(['agent', 'run', session, 'Anything']);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('OPENAI_API_KEY') });
  expect(await daemon.cli(['agent', 'turns', session])).toMatchObject({ code: 0 });
});
