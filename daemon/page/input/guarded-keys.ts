import { ConiferError } from '../../contract/errors.ts';
import type { Located } from '../hooks.ts';
import { unwrap } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import type { Delivery } from '../script-types.ts';
import { mention } from '../snapshot/render.ts';
import type { Frame } from '../tabs/frame.ts';

/** Sends keys while the other frames refuse them. One that hangs must not hold the keys up, so none is waited for. */
export async function withOtherFramesClosed<Result>(
  operation: Operation,
  frame: Frame,
  send: () => Promise<Result>,
): Promise<Result> {
  const others = operation.tab.frames().filter((other) => other !== frame && other.prefix && !other.stalled);
  for (const other of others) other.ask('armKeys', null).catch(() => {});
  try {
    return await send();
  } catch (error) {
    others.push(frame);
    throw error;
  } finally {
    for (const other of others) if (other.prefix) other.ask('disarmKeys').catch(() => {});
  }
}

/** If no key got through, the action can be tried again. */
export function assertDelivered(operation: Operation, field: Located, delivery: Delivery | undefined): void {
  if (delivery === 'partly') {
    const message = `The page took the focus from the ${mention(field)} in the middle of the text. The rest went nowhere.`;
    throw new ConiferError('input-not-received', message);
  }
  if (delivery !== 'blocked') return;
  operation.markInputBlocked();
  unwrap(operation, field, {
    obstacle: 'target-not-ready',
    reason: 'does not keep the focus, so no key was entered',
  });
}
