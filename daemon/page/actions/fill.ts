// Replaces a field's text as a person would, and reads it back.
import { ConiferError } from '../../contract/errors.ts';
import type { Located } from '../hooks.ts';
import { assertDelivered, withOtherFramesClosed } from '../input/guarded-keys.ts';
import { aim } from '../input/hit-point.ts';
import { keyFor, namedKey } from '../input/key-definitions.ts';
import { pressKey, typeKeys } from '../input/keyboard.ts';
import { located, unwrap, withTarget } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import type { PageScript } from '../script-api.ts';
import { type Entered, type Filling, isObstacle, type Obstacle } from '../script-types.ts';
import { mention } from '../snapshot/render.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { clip } from '../text-parts.ts';
import type { Handlers } from './handlers.ts';
import { andEnter, type Entry, entryFor, finishText } from './text-input.ts';

/** Masks and suggestions listen for keys. Longer text is prose, which people paste too. */
const MOST_KEYS = 64;
const SHORT_LINE = new RegExp(`^\\P{Cc}{1,${MOST_KEYS}}$`, 'u');
/** Masks shape digits and short codes, and a list of tags parts at these marks. Neither takes words. */
const WORDS = /^(?=.*\p{L}\p{Ll}{3})\p{L}[^,;]+$/u;
const KEY_PAUSE_MS = 15;
const STEALS_BEFORE_GIVING_UP = 2;

type ReadBack = Awaited<ReturnType<PageScript['endFill']>>;

async function insertText(operation: Operation, text: string): Promise<void> {
  operation.signal.throwIfAborted();
  await operation.tab.session.send('Input.insertText', { text });
}

/** Words begin and end with a key, for a page that filters by key or looks at the text when one comes. */
async function typeAtOnce(operation: Operation, { role }: Located, text: string): Promise<void> {
  const keys = [...text];
  const press = (character: string) => pressKey(operation, keyFor(character));
  if (role === 'combobox' || !WORDS.test(text)) return void (await Promise.all(keys.map(press)));
  await Promise.all([
    ...keys.slice(0, 1).map(press),
    insertText(operation, keys.slice(1, -1).join('')),
    ...keys.slice(-1).map(press),
  ]);
}

const selectAll = (operation: Operation) => pressKey(operation, keyFor('a'), ['Control']);

/** An editor hears of a new selection, and draws a change, only after the task that made it. */
async function emptyEditor(operation: Operation, { frame }: Located): Promise<void> {
  await frame.ask('awaitFrames', 1);
  await selectAll(operation);
  await frame.ask('awaitFrames', 1);
  // Keys make it drop the text from its model too, and not only from the page.
  await pressKey(operation, namedKey('Backspace'));
  await frame.ask('awaitFrames', 1);
}

async function enter(
  operation: Operation,
  field: Located,
  filling: Filling,
  { text, secretFor }: Entry,
  slowly: boolean,
): Promise<void> {
  // Digits replace what it holds, and the last one may move the focus on.
  if (filling === 'segment' && !secretFor)
    return text ? typeKeys(operation, text) : pressKey(operation, namedKey('Backspace'));
  const isEditor = filling !== 'line' && filling !== 'lines';
  // Select-all and Backspace would reach the blocks round an empty one. Any key gives an editor its caret.
  if (filling === 'empty editor') await pressKey(operation, namedKey('End'));
  else if (filling === 'editor') await emptyEditor(operation, field);
  else {
    // A code editor keeps a selection of its own, and a mask moves the caret as it gets the focus.
    if (isEditor || slowly) await selectAll(operation);
    if (!text || slowly) await pressKey(operation, namedKey('Backspace'));
  }
  if (!text) return;
  if (secretFor) {
    const refused = await secretFor.call<Obstacle | undefined>('insertSecret', [{ value: text }]);
    if (refused) operation.markInputBlocked();
    return unwrap(operation, field, refused);
  }
  if (filling === 'line' && SHORT_LINE.test(text)) {
    if (slowly) return typeKeys(operation, text, KEY_PAUSE_MS);
    return typeAtOnce(operation, field, text);
  }
  // A code editor would indent what is typed, and close its brackets.
  if (filling !== 'code' || !(await field.frame.ask('paste', text))) await insertText(operation, text);
  // Some pages look at the text only when a key comes.
  await pressKey(operation, namedKey(isEditor ? 'End' : 'Shift'));
}

async function readBack(
  operation: Operation,
  { frame }: Located,
  filling: Filling,
  { text, secretFor }: Entry,
): Promise<ReadBack | undefined> {
  // A code editor draws only some of its lines, so it is asked to copy them all.
  const selected = text !== '' && (filling === 'code' || (filling.endsWith('editor') && text.includes('\n')));
  if (selected) await selectAll(operation);
  const read = await (
    secretFor?.call<ReadBack>('endFill', [{ value: text }, { value: selected }]) ??
    frame.ask('endFill', text, selected)
  ).catch(ignoreGone);
  if (selected && read?.delivery === 'delivered') await pressKey(operation, namedKey('End'), ['Control']);
  return read;
}

async function fillOnce(operation: Operation, field: Located, entry: Entry, slowly: boolean) {
  const { frame, ref } = field;
  const begun = await (entry.secretFor?.call<Filling | Obstacle>('beginFill', [
    { value: ref },
    { value: entry.text },
  ]) ?? frame.ask('beginFill', ref, entry.text));
  if (isObstacle(begun) && !slowly) operation.markInputBlocked();
  const filling = unwrap(operation, field, begun);
  return withOtherFramesClosed(operation, frame, async () => {
    if (filling !== 'done') await enter(operation, field, filling, entry, slowly);
    return { filling, ...(await readBack(operation, field, filling, entry)) };
  });
}

/** A script that the focus or a key set off may have come between the keys, so it fills again, slowly. */
async function fillUntilWhole(operation: Operation, field: Located, entry: Entry) {
  let result = await fillOnce(operation, field, entry, false);
  for (let again = 0; again < retriesFor(result); again++) {
    result = await fillOnce(operation, field, entry, true);
    if (result.delivery === 'blocked') result.delivery = 'partly';
  }
  return result;
}

function retriesFor({ filling, delivery, entered }: Awaited<ReturnType<typeof fillOnce>>): number {
  // The page may have used what it took out, and would use it twice.
  if (entered?.emptied) return 0;
  if (delivery === 'partly') return STEALS_BEFORE_GIVING_UP;
  if (entered?.replaced) return 0;
  return Number(filling === 'line' && delivery !== 'blocked' && entered?.match === 'different');
}

function judge(operation: Operation, field: Located, { match, text, emptied, problem }: Entered): void {
  if (problem) operation.notes.push(`The page will refuse or change that value: ${problem}`);
  const holds = text
    ? JSON.stringify(clip(operation.redact(text), 300))
    : text === undefined
      ? 'something else'
      : 'nothing';
  if (match === 'reformatted')
    operation.notes.push(`The page reformatted the text${text ? ` as ${holds}` : ''}.`);
  if (match !== 'different') return;
  if (operation.settings.mayRewrite) return void operation.notes.push('The page altered or cut the text.');
  const message = emptied
    ? `The page emptied the ${mention(field)}, and may have taken the text as tags or a code. It now holds ${holds}. Look at the page before you repeat it.`
    : `The page altered, cut or dropped the text: the ${mention(field)} now holds ${holds}. Check its format and limits, or use type or select.`;
  throw new ConiferError('value-not-accepted', message);
}

/** In many comboboxes the text is only a search, which goes with the focus. */
async function noteOpenList(operation: Operation, { frame, ref }: Located): Promise<void> {
  const now = await frame.ask('inspect', ref).catch(ignoreGone);
  if (now && !isObstacle(now) && now.line.state?.includes('expanded'))
    operation.notes.push('Its list is open, and no option has been chosen. To choose one, use select.');
}

const TAKE_NO_TEXT = ['link', 'button', 'checkbox', 'radio', 'switch', 'tab', 'menuitem'];

export const filling: Handlers<'fill'> = {
  fill: (operation, { text: written, submit, ...target }) =>
    withTarget(
      operation,
      target,
      async (given, tries) => {
        const inner = /box$|^spinbutton$/.test(given.role)
          ? undefined
          : await given.frame.ask('editorIn', given.ref);
        const found = inner ? located(operation, given.frame, inner) : given;
        const point = await aim(operation, found, { need: 'text' }, tries);
        const entry = await entryFor(operation, found.frame, written, found);
        await operation.beginInput(`Began to fill ${mention(found)}.`, found);
        operation.tab.mouse.follow(point);
        const result = await fillUntilWhole(operation, found, entry);
        assertDelivered(operation, found, result.delivery);
        if (result.entered) judge(operation, found, result.entered);
        operation.summary = result.entered
          ? `Filled ${mention(found)}${andEnter(submit)}.`
          : `Typed into ${mention(found)}${andEnter(submit)}. The field has gone, so it could not be read back.`;
        await finishText(operation, found.frame, found, submit);
        if (found.role === 'combobox' && written && !submit)
          operation.afterSettling = () => noteOpenList(operation, found);
      },
      { unfitRoles: TAKE_NO_TEXT },
    ),
};
