import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { Window } from '../../daemon/browser/window.ts';
import { useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused } = stage;

test('a time-out says what was being waited for, and whether input was sent', async () => {
  await open('<button onclick="for (;;);">Hang</button>');
  expect(await refused('click', { name: 'Hang', timeout_ms: 300 })).toMatchObject({
    message: expect.stringContaining('while waiting for it to take the input'),
    retryable: false,
    extensions: { input_sent: true },
  });
});

test('a click whose frame goes away under it is not made again', async () => {
  const frame = stage.serve(`<button onclick="top.again()">Pay</button>`);
  await open(`<iframe src="${frame}"></iframe><script>
    function again() {
      logged.push('paid');
      const old = document.querySelector('iframe');
      old.replaceWith(old.cloneNode());
    }
  </script>`);
  await run('click', { name: 'Pay' });
  expect(await stage.logged()).toEqual(['paid']);
  expect((await run('tabs')).text).toMatch(/^Tabs:\n/);
});

// Chromium can't be made to refuse one window and open the next, so its side is scripted here.
test('a window that fails to open again is tried once more', async () => {
  const tabOf = (id, closed) =>
    Object.assign(new EventEmitter(), {
      id,
      closed,
      session: new EventEmitter(),
      sessions: [],
      applyRules() {},
      release() {},
    });
  const answers = [
    () => Promise.reject(new Error('No window')),
    async () => ({ windowId: 2, tab: tabOf('second', new Promise(() => {})) }),
  ];
  const tracker = { addOwner() {}, assign() {}, openWindow: () => answers.shift()() };
  const window = new Window({}, {}, tracker, { warn() {} }, {}, { follow() {} });
  window.attach({ windowId: 1, tab: tabOf('first', Promise.resolve()) });
  await expect.poll(() => [...window.tabs.keys()]).toEqual(['second']);
});
