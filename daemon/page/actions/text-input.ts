import { ConiferError } from '../../contract/errors.ts';
import type { Target } from '../../contract/page.ts';
import { TYPING_PAUSE_MS } from '../../contract/page-events.ts';
import type { Located } from '../hooks.ts';
import { assertDelivered, withOtherFramesClosed } from '../input/guarded-keys.ts';
import { aim } from '../input/hit-point.ts';
import { namedKey, parseChord } from '../input/key-definitions.ts';
import { pressKey, typeKeys } from '../input/keyboard.ts';
import { focused, hasTarget, unwrap, withTarget } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { isObstacle } from '../script-types.ts';
import { mention } from '../snapshot/render.ts';
import type { Frame } from '../tabs/frame.ts';
import { Gone, ignoreGone, type World } from '../tabs/isolated-world.ts';
import { retryRead } from '../tabs/read-frames.ts';
import type { Handlers } from './handlers.ts';
import { settle } from './settle.ts';

const TIMER_POLL_MS = 20;

/** Text on its way to a document. A secret is bound to the world whose origin it was revealed for. */
export interface Entry {
  text: string;
  secretFor?: World;
}

export function entryFor(
  operation: Operation,
  frame: Frame,
  written: string,
  field?: Located,
): Promise<Entry> {
  return frame.inWorld(async (world) => {
    const password = field?.password === true;
    const text = operation.settings.reveal?.(written, world.origin, { password }) ?? written;
    return text === written && !password ? { text } : { text, secretFor: world };
  });
}

export async function typeEntry(operation: Operation, { text, secretFor }: Entry): Promise<void> {
  if (!secretFor) return typeKeys(operation, text);
  // One by one, since a row of boxes for a code moves the focus along.
  for (const character of text) {
    operation.signal.throwIfAborted();
    if (!isObstacle(await secretFor.call('insertSecret', [{ value: character }]))) continue;
    const message =
      'No text field has the focus, or another has taken it, so the secret was not entered. Use fill with a ref.';
    throw new ConiferError('target-not-ready', message);
  }
}

/** Gives the target the focus, if there is one, and then acts on whatever has it. */
async function withFocus(
  operation: Operation,
  target: Target,
  act: (frame: Frame, element?: Located) => Promise<void>,
): Promise<void> {
  if (!hasTarget(target)) {
    const { frame, element } = await retryRead(operation, () => focused(operation));
    return act(frame, element);
  }
  await withTarget(operation, target, async (found, tries) => {
    await aim(operation, found, { need: 'keys' }, tries);
    unwrap(operation, found, await found.frame.ask('focus', found.ref));
    await act(found.frame, found);
  });
}

/** Sends keys that count only while the element has the focus. */
async function sendTo(
  operation: Operation,
  element: Located | undefined,
  send: () => Promise<void>,
): Promise<void> {
  if (!element) return send();
  const { frame, ref } = element;
  const { prefix } = frame;
  await frame.ask('armKeys', ref);
  await withOtherFramesClosed(operation, frame, send);
  if (frame.prefix === prefix)
    assertDelivered(operation, element, await frame.ask('disarmKeys').catch(ignoreGone));
}

/** Waits out a timer that the page set as text was typed at that time, unless `isOver` says that it has fired. */
async function awaitTypingPause(operation: Operation, frame: Frame, typedAt: number, isOver = () => false) {
  const isFresh = () => Date.now() < typedAt + TYPING_PAUSE_MS && operation.remainingMs > 0;
  while (isFresh() && (await frame.ask('hasShortTimer').catch(ignoreGone)))
    if (await operation.untilTab(isOver, TIMER_POLL_MS)) return;
}

/** A field may suggest or find only once the typing has paused. */
const awaitSuggestions = (operation: Operation, frame: Frame) =>
  awaitTypingPause(operation, frame, Date.now(), () => operation.activity.requests.length > 0);

/** A page may copy typed text into its form only after a pause, which a person's hand always leaves it. */
export async function awaitTypedText(operation: Operation): Promise<void> {
  const { typed } = operation.tab;
  if (typed && operation.tab.frames().includes(typed.frame))
    await awaitTypingPause(operation, typed.frame, typed.at);
}

export async function finishText(
  operation: Operation,
  frame: Frame,
  field: Located | undefined,
  submit = false,
): Promise<void> {
  operation.tab.typed = submit ? undefined : { frame, at: Date.now() };
  if (!submit)
    return operation.reporting || operation.settings.awaitSuggestions
      ? awaitSuggestions(operation, frame)
      : undefined;
  // There Enter picks the first suggestion, which must not be one for the text before.
  if (field?.role === 'combobox') {
    await awaitSuggestions(operation, frame);
    await settle(operation);
    if (operation.tab.documents !== operation.documentsBefore) throw new Gone();
  }
  await pressKey(operation, namedKey('Enter'));
}

export const andEnter = (submit?: boolean) => (submit ? ' and pressed Enter' : '');

export const textInputActions: Handlers<'type' | 'press'> = {
  type: (operation, { text, submit, ...target }) =>
    withFocus(operation, target, async (frame, element) => {
      const revealed = await entryFor(operation, frame, text, element);
      // Whoever types a password of their own asks for its keys.
      const entry = revealed.text === text ? { text } : revealed;
      const where = element ? mention(element) : 'the page, where no field has the focus';
      await operation.beginInput(`Began to type into ${where}.`, element);
      await sendTo(operation, element, () => typeEntry(operation, entry));
      operation.summary = `Typed into ${where}${andEnter(submit)}.`;
      await finishText(operation, frame, element, submit);
    }),

  press(operation, { key: chord, ...target }) {
    const { key, modifiers } = parseChord(chord);
    return withFocus(operation, target, async (_frame, element) => {
      await operation.beginInput(`Pressed ${chord}${element ? ` in ${mention(element)}` : ''}.`, element);
      await sendTo(operation, hasTarget(target) ? element : undefined, () =>
        pressKey(operation, key, modifiers),
      );
      if (key.key !== 'Tab') return;
      const next = (await retryRead(operation, () => focused(operation))).element;
      if (next) operation.summary += ` The focus is now in ${mention(next)}.`;
    });
  },
};
