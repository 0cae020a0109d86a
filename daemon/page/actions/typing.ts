import { ConiferError } from '../../contract/errors.ts';
import type { Target } from '../../contract/page.ts';
import { aim } from '../aim.ts';
import type { Call } from '../call.ts';
import type { Frame } from '../frame.ts';
import type { Located } from '../hooks.ts';
import { pressKey, typeKeys } from '../keyboard.ts';
import { keyFor, namedKey, parseChord } from '../keys.ts';
import { cleared, focused, hasTarget, withTarget } from '../locate.ts';
import { reread } from '../outline.ts';
import { mention, render } from '../render.ts';
import { settle } from '../settle.ts';
import { type Filling, isObstacle, type Obstacle } from '../shapes.ts';
import { Gone, ignoreGone, type World } from '../world.ts';
import type { Handlers } from './outcome.ts';

/** Longer than most pages wait for another key. */
const TYPING_PAUSE_MS = 400;

/** Text on its way to a document. A secret is bound to the world whose origin it was revealed for. */
export interface Entry {
  text: string;
  secretFor?: World;
}

export function entryFor(call: Call, frame: Frame, written: string): Promise<Entry> {
  return frame.inWorld(async (world) => {
    const text = call.settings.reveal?.(written, world.origin) ?? written;
    return text === written ? { text } : { text, secretFor: world };
  });
}

async function insertSecret(call: Call, world: World, text: string): Promise<void> {
  call.signal.throwIfAborted();
  if (isObstacle(await world.call('insertSecret', [{ value: text }])))
    throw new ConiferError(
      'target-not-ready',
      'No text field has the focus, so the secret was not entered. Use fill with a ref.',
    );
}

export async function typeEntry(call: Call, { text, secretFor }: Entry): Promise<void> {
  if (!secretFor) return typeKeys(call, text);
  // One by one, since a row of boxes for a code moves the focus along.
  for (const character of text) await insertSecret(call, secretFor, character);
}

async function replaceText(
  call: Call,
  frame: Frame,
  filling: Filling,
  { text, secretFor }: Entry,
): Promise<void> {
  if (filling !== 'selected') await pressKey(call, keyFor('a'), ['Control']);
  if (secretFor) return insertSecret(call, secretFor, text);
  if (!text) return pressKey(call, namedKey('Delete'));
  if (filling === 'code' && (await frame.ask('paste', text))) return;
  call.signal.throwIfAborted();
  await call.tab.session.send('Input.insertText', { text });
}

/** Gives the target the focus, if there is one, and then acts on whatever has it. */
async function withFocus(
  call: Call,
  target: Target,
  act: (frame: Frame, element?: Located) => Promise<void>,
): Promise<void> {
  if (!hasTarget(target)) {
    const { frame, element } = await reread(call, () => focused(call));
    return act(frame, element);
  }
  await withTarget(call, target, async (found, tries) => {
    call.activity.watch(found.frame.session);
    await aim(call, found, { need: 'keys' }, tries);
    cleared(call, found, await found.frame.ask('focus', found.ref));
    await act(found.frame, found);
  });
}

/** Waits for what a field suggests or finds once the typing has paused, if the page has set a timer for that. */
async function awaitSuggestions(call: Call, frame: Frame): Promise<void> {
  if (await frame.ask('setTimer').catch(ignoreGone))
    await call.until(() => call.activity.requests.size > 0, TYPING_PAUSE_MS);
}

async function finishText(
  call: Call,
  frame: Frame,
  field: Located | undefined,
  submit = false,
): Promise<void> {
  if (!submit) return call.reporting ? awaitSuggestions(call, frame) : undefined;
  // There Enter picks the first suggestion, which must not be one for the text before.
  if (field?.role === 'combobox') {
    await awaitSuggestions(call, frame);
    await settle(call);
    if (call.tab.documents !== call.documentsBefore) throw new Gone();
  }
  await pressKey(call, namedKey('Enter'));
}

const andEnter = (submit?: boolean) => (submit ? ' and pressed Enter' : '');

export const typing: Handlers<'fill' | 'type' | 'press' | 'select'> = {
  fill: (call, { text: written, submit, ...target }) =>
    withTarget(call, target, async (found, tries) => {
      const { frame, ref } = found;
      call.activity.watch(frame.session);
      await aim(call, found, { need: 'text' }, tries);
      const { text, secretFor } = await entryFor(call, frame, written);
      await call.commit(`Filled ${mention(found)}${andEnter(submit)}.`, found);
      const begun = await (secretFor?.call<Filling | Obstacle>('beginFill', [
        { value: ref },
        { value: text },
      ]) ?? frame.ask('beginFill', ref, text));
      if (isObstacle(begun)) call.retract();
      const filling = cleared(call, found, begun);
      if (filling !== 'done') await replaceText(call, frame, filling, { text, secretFor });
      await finishText(call, frame, found, submit);
      if (!submit && !secretFor && filling === 'selected') call.filled = text.replaceAll('\r\n', '\n');
    }),

  type: (call, { text, submit, ...target }) =>
    withFocus(call, target, async (frame, element) => {
      const entry = await entryFor(call, frame, text);
      const where = element ? mention(element) : 'the page, where no field has the focus';
      await call.commit(`Typed into ${where}${andEnter(submit)}.`, element);
      await typeEntry(call, entry);
      await finishText(call, frame, element, submit);
    }),

  press(call, { key: chord, ...target }) {
    const { key, modifiers } = parseChord(chord);
    return withFocus(call, target, async (_frame, element) => {
      await call.commit(`Pressed ${chord}${element ? ` in ${mention(element)}` : ''}.`, element);
      await pressKey(call, key, modifiers);
      if (key.key !== 'Tab') return;
      const next = (await reread(call, () => focused(call))).element;
      if (next) call.summary += ` The focus is now in ${mention(next)}.`;
    });
  },

  select: (call, { values, ...target }) =>
    withTarget(call, target, async (found, tries) => {
      const { frame, ref } = found;
      call.activity.watch(frame.session);
      await aim(call, found, { need: 'choice' }, tries);
      await call.commit(`Chose in ${mention(found)}.`, found);
      const chosen = await frame.inWorld((world) => {
        const revealed = values.map((value) => call.settings.reveal?.(value, world.origin) ?? value);
        return world.call<string[]>('choose', [{ value: ref }, { value: revealed }]);
      });
      if (isObstacle(chosen)) call.retract();
      const labels = cleared(call, found, chosen).map((name) =>
        render({ depth: 0, role: 'text', name }, call.style),
      );
      call.summary = `Chose ${labels.join(', ') || 'nothing'} in ${mention(found)}.`;
    }),
};
