import { setTimeout as delay } from 'node:timers/promises';
import { Progress } from '../../util/progress.ts';
import type { Operation } from '../operation.ts';
import { type Key, keyFor, MODIFIER_BITS, type Modifier, namedKey } from './key-definitions.ts';

/** A key that rises before its form has left makes guards of unsaved changes ask whether to leave the page. */
const ENTER_HELD_MS = 50;
const RELEASE_WAIT_MS = 500;

export function bitsOf(modifiers: Modifier[] = []): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

/** Once begun it ignores the operation's signal, so that no interruption can leave a key down. */
export async function pressKey(operation: Operation, key: Key, held: Modifier[] = []): Promise<void> {
  operation.signal.throwIfAborted();
  const send = (direction: 'down' | 'up', { key, code, keyCode, text }: Key, modifiers: number) => {
    const types = direction === 'down' && text !== undefined && !(modifiers & ~MODIFIER_BITS.Shift);
    return operation.tab.session.send('Input.dispatchKeyEvent', {
      type: direction === 'up' ? 'keyUp' : types ? 'keyDown' : 'rawKeyDown',
      text: types ? text : undefined,
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      modifiers,
    });
  };
  const all = bitsOf(key.shifted ? [...held, 'Shift'] : held);
  const down = Promise.all([
    ...held.map((modifier, index) => send('down', namedKey(modifier), bitsOf(held.slice(0, index + 1)))),
    send('down', key, all),
  ]);
  const release = () =>
    Promise.all([
      send('up', key, all),
      ...held.map((modifier, index) => send('up', namedKey(modifier), bitsOf(held.slice(index + 1)))),
    ]);
  if (key.key !== 'Enter') return void (await Promise.all([down, release()]));
  await down;
  await delay(ENTER_HELD_MS);
  // Enter may have closed the tab, or replaced a frame, which then never answers.
  await Progress.atMost(
    RELEASE_WAIT_MS,
    release().catch(() => {}),
  );
}

export async function typeKeys(operation: Operation, text: string, pauseMs = 0): Promise<void> {
  for (const character of text.replace(/\r\n?/g, '\n')) {
    await pressKey(operation, keyFor(character));
    if (pauseMs) await operation.sleep(pauseMs);
    operation.extend();
  }
}
