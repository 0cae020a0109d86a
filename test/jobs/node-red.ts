import { startNodeRed } from '../apps/node-red.ts';
import { button, click, count, fill, slug, words } from './calls.ts';

export async function start(front) {
  const app = await startNodeRed();
  const flows = () => app.api('GET', '/flows');
  const reset = ({ flow = 'Garden', node = 'Pump' }) =>
    app.api('POST', '/flows', [
      { id: 'tab', type: 'tab', label: flow },
      { id: 'other', type: 'tab', label: 'Shed' },
      {
        id: 'node',
        type: 'function',
        z: 'tab',
        name: node,
        func: 'return msg;',
        outputs: 1,
        x: 200,
        y: 120,
        wires: [[]],
      },
    ]);
  const open = (selector) => click({ selector }, { count: 2, timeout_ms: 30_000 });
  const deploy = [button('Done'), click('Deploy')];
  const jobs = {
    'rename-flow': {
      values: (n) => ({ name: words(n, 'flow') }),
      calls: ({ name }) => [open('#red-ui-tab-tab a'), fill('Name', name), ...deploy],
      found: async ({ name }) => count(await flows(), ({ label }) => label === name),
    },
    'rename-node': {
      values: (n) => ({ name: words(n, 'valve') }),
      calls: ({ name }) => [open('g#node'), fill({ selector: '#node-input-name' }, name), ...deploy],
      found: async ({ name }) => count(await flows(), (each) => each.name === name),
    },
    'write-function': {
      values: (n) => ({ code: `if (msg.payload) {\n    msg.topic = '${slug(n, 'tree')}';\n}\nreturn msg;` }),
      calls: ({ code }) => [
        open('g#node'),
        fill({ selector: '#node-input-func-editor .monaco-editor' }, code),
        ...deploy,
      ],
      found: async ({ code }) => count(await flows(), ({ func }) => func === code),
      awkward: { code: 'if (' },
    },
    'describe-flow': {
      values: (n) => ({ text: `${words(n, 'waters')}\n- daily` }),
      calls: ({ text }) => [
        open('#red-ui-tab-tab a'),
        fill({ selector: '#node-input-info .monaco-editor' }, text),
        ...deploy,
      ],
      found: async ({ text }) => count(await flows(), ({ info }) => info === text),
    },
  };
  for (const job of Object.values(jobs)) Object.assign(job, { path: '/', prepare: reset });
  const signIn = [
    ['navigate', { url: front.url() }],
    fill('Username', app.user, { timeout_ms: 30_000 }),
    fill('Password', app.password, { submit: true }),
    ['wait', { text: 'Deploy', timeout_ms: 30_000 }],
  ];
  return { app, signIn, jobs };
}
