import { ConiferError } from '../../contract/errors.ts';
import type { Target } from '../../contract/page.ts';
import type { Located } from '../hooks.ts';
import { aim } from '../input/hit-point.ts';
import { keyFor, namedKey, parseChord } from '../input/key-definitions.ts';
import { pressKey, typeKeys } from '../input/keyboard.ts';
import { focused, hasTarget, unwrap, withTarget } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { type Filling, isObstacle, type Obstacle } from '../script-types.ts';
import { mention, render } from '../snapshot/render.ts';
import type { Frame } from '../tabs/frame.ts';
import { Gone, ignoreGone, type World } from '../tabs/isolated-world.ts';
import { retryRead } from '../tabs/read-frames.ts';
import type { Handlers } from './handlers.ts';
import { settle } from './settle.ts';

/** Longer than most pages wait for another key. */
const TYPING_PAUSE_MS = 400;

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
    const text =
      operation.settings.reveal?.(written, world.origin, { password: field?.password === true }) ?? written;
    return text === written ? { text } : { text, secretFor: world };
  });
}

async function insertSecret(operation: Operation, world: World, text: string): Promise<void> {
  operation.signal.throwIfAborted();
  if (isObstacle(await world.call('insertSecret', [{ value: text }])))
    throw new ConiferError(
      'target-not-ready',
      'No text field has the focus, so the secret was not entered. Use fill with a ref.',
    );
}

export async function typeEntry(operation: Operation, { text, secretFor }: Entry): Promise<void> {
  if (!secretFor) return typeKeys(operation, text);
  // One by one, since a row of boxes for a code moves the focus along.
  for (const character of text) await insertSecret(operation, secretFor, character);
}

async function replaceText(
  operation: Operation,
  frame: Frame,
  filling: Filling,
  { text, secretFor }: Entry,
): Promise<void> {
  if (filling !== 'selected') await pressKey(operation, keyFor('a'), ['Control']);
  if (secretFor) return insertSecret(operation, secretFor, text);
  if (!text) return pressKey(operation, namedKey('Delete'));
  if (filling === 'code' && (await frame.ask('paste', text))) return;
  operation.signal.throwIfAborted();
  await operation.tab.session.send('Input.insertText', { text });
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
    operation.activity.watch(found.frame.session);
    await aim(operation, found, { need: 'keys' }, tries);
    unwrap(operation, found, await found.frame.ask('focus', found.ref));
    await act(found.frame, found);
  });
}

/** Waits for what a field suggests or finds once the typing has paused, if the page has set a timer for that. */
async function awaitSuggestions(operation: Operation, frame: Frame): Promise<void> {
  if (await frame.ask('pageSetTimer').catch(ignoreGone))
    await operation.untilTab(() => operation.activity.requests.size > 0, TYPING_PAUSE_MS);
}

async function finishText(
  operation: Operation,
  frame: Frame,
  field: Located | undefined,
  submit = false,
): Promise<void> {
  if (!submit) return operation.reporting ? awaitSuggestions(operation, frame) : undefined;
  // There Enter picks the first suggestion, which must not be one for the text before.
  if (field?.role === 'combobox') {
    await awaitSuggestions(operation, frame);
    await settle(operation);
    if (operation.tab.documents !== operation.documentsBefore) throw new Gone();
  }
  await pressKey(operation, namedKey('Enter'));
}

const andEnter = (submit?: boolean) => (submit ? ' and pressed Enter' : '');

export const textInputActions: Handlers<'fill' | 'type' | 'press' | 'select'> = {
  fill: (operation, { text: written, submit, ...target }) =>
    withTarget(operation, target, async (found, tries) => {
      const { frame, ref } = found;
      operation.activity.watch(frame.session);
      await aim(operation, found, { need: 'text' }, tries);
      const { text, secretFor } = await entryFor(operation, frame, written, found);
      await operation.beginInput(`Filled ${mention(found)}${andEnter(submit)}.`, found);
      const begun = await (secretFor?.call<Filling | Obstacle>('beginFill', [
        { value: ref },
        { value: text },
      ]) ?? frame.ask('beginFill', ref, text));
      if (isObstacle(begun)) operation.markInputBlocked();
      const filling = unwrap(operation, found, begun);
      if (filling !== 'done') await replaceText(operation, frame, filling, { text, secretFor });
      await finishText(operation, frame, found, submit);
      if (!submit && !secretFor && filling === 'selected') operation.filled = text.replaceAll('\r\n', '\n');
    }),

  type: (operation, { text, submit, ...target }) =>
    withFocus(operation, target, async (frame, element) => {
      const entry = await entryFor(operation, frame, text, element);
      const where = element ? mention(element) : 'the page, where no field has the focus';
      await operation.beginInput(`Typed into ${where}${andEnter(submit)}.`, element);
      await typeEntry(operation, entry);
      await finishText(operation, frame, element, submit);
    }),

  press(operation, { key: chord, ...target }) {
    const { key, modifiers } = parseChord(chord);
    return withFocus(operation, target, async (_frame, element) => {
      await operation.beginInput(`Pressed ${chord}${element ? ` in ${mention(element)}` : ''}.`, element);
      await pressKey(operation, key, modifiers);
      if (key.key !== 'Tab') return;
      const next = (await retryRead(operation, () => focused(operation))).element;
      if (next) operation.summary += ` The focus is now in ${mention(next)}.`;
    });
  },

  select: (operation, { values, ...target }) =>
    withTarget(operation, target, async (found, tries) => {
      const { frame, ref } = found;
      operation.activity.watch(frame.session);
      await aim(operation, found, { need: 'choice' }, tries);
      await operation.beginInput(`Chose in ${mention(found)}.`, found);
      const chosen = await frame.inWorld((world) => {
        const revealed = values.map((value) => operation.settings.reveal?.(value, world.origin) ?? value);
        return world.call<string[]>('choose', [{ value: ref }, { value: revealed }]);
      });
      if (isObstacle(chosen)) operation.markInputBlocked();
      const labels = unwrap(operation, found, chosen).map((name) =>
        render({ depth: 0, role: 'text', name }, operation.style),
      );
      operation.summary = `Chose ${labels.join(', ') || 'nothing'} in ${mention(found)}.`;
    }),
};
