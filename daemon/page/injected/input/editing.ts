import { compareText } from '../../same-text.ts';
import type { Entered, Filling, Obstacle } from '../../script-types.ts';
import { isCodeInput, surfaceOf } from '../dom/code-editors.ts';
import { isEditor, isSecret, isTextField } from '../dom/fields.ts';
import { collapse } from '../dom/names.ts';
import { ariaRole } from '../dom/roles.ts';
import { ancestorsOf, elementsIn, focusedElement, isVisible } from '../dom/tree.ts';
import { lineOf } from '../outline.ts';
import { nextFrame } from '../page-timing.ts';
import { registry } from '../shared-state.ts';
import { invalidTarget, notReady } from './actionability.ts';
import { textIn } from './field-value.ts';
import { armKeys, continuesIn, guardedFields, hasFocus, wasEmptied } from './key-guard.ts';
import { mayBeHiddenValue, withGroup } from './options.ts';

const PASTE_MS = 1000;

/** Inputs that are set through a picker, each with an example of its value. */
const PICKED: Record<string, string> = {
  color: '#336699',
  date: '2031-04-25',
  'datetime-local': '2031-04-25T14:30',
  month: '2031-04',
  range: '50',
  time: '14:30',
  week: '2031-W17',
};

function announce(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** `keep` leaves the caret of a focused element alone, and otherwise puts it at the end. */
export function focus(element: Element, selection: 'all' | 'keep'): Obstacle | undefined {
  if (selection === 'keep' && hasFocus(element)) return undefined;
  const host = isEditor(element) ? ancestorsOf(element).findLast(isEditor) : element;
  (host as HTMLElement).focus();
  if (!hasFocus(element)) return notReady('does not take the focus');
  if (isCodeInput(element)) return undefined;
  if (isTextField(element)) element.select();
  else if (isEditor(element)) getSelection()?.selectAllChildren(element);
  else return undefined;
  // Unlike setSelectionRange, this also works in email and number inputs.
  if (selection === 'keep') getSelection()?.modify('move', 'forward', 'documentboundary');
  return undefined;
}

/** The one editor in a box, which is what a person means by the box. */
export function editorIn(box: Element): Element | undefined {
  const isHost = (element: Element) =>
    isEditor(element) && element.hasAttribute('contenteditable') && isVisible(element);
  const [editor, other] = elementsIn(box).filter((element) => surfaceOf(element) || isHost(element));
  return other ? undefined : editor;
}

/** Readies a field to have its text replaced. One with a picker is set here and now. */
export function beginFill(given: Element, text: string): Filling | Obstacle {
  let [element, filling] = [given, readyField(given, text)];
  // Some fields show a formatted twin, and put the real one in its place at the focus.
  const focused = focusedElement();
  if (
    typeof filling !== 'string' &&
    focused &&
    isTextField(focused) &&
    focused.parentElement === given.parentElement &&
    !isVisible(given)
  )
    [element, filling] = [focused, readyField(focused, text)];
  if (typeof filling !== 'string') return filling;
  armKeys(element);
  registry.lastFilled = element instanceof HTMLInputElement ? new WeakRef(element) : undefined;
  return filling;
}

/** In an editor of blocks, select-all takes every block if this one is empty or already selected. */
function readyEditor(editor: Element): Filling | Obstacle {
  const obstacle = focus(editor, 'all');
  if (obstacle) return obstacle;
  if (ariaRole(editor) === 'spinbutton') return 'segment';
  getSelection()?.collapseToEnd();
  const isEmpty = !textIn(editor)?.trim() && !editor.querySelector('img[src], table, hr, iframe, video');
  return isEmpty ? 'empty editor' : 'editor';
}

function readyField(element: Element, text: string): Filling | Obstacle {
  if (isCodeInput(element)) return focus(element, 'keep') ?? 'code';
  if (isEditor(element) && element.hasAttribute('contenteditable')) return readyEditor(element);
  const example =
    element instanceof HTMLInputElement && (element.type === 'number' ? '42' : PICKED[element.type]);
  if (!example) return focus(element, 'all') ?? (element instanceof HTMLInputElement ? 'line' : 'lines');
  const trial = element.cloneNode() as HTMLInputElement;
  const value = text.trim();
  trial.value = value;
  const taken =
    trial.value.toLowerCase() === value.toLowerCase() || (element.type === 'datetime-local' && trial.value);
  const { min, max, step } = element;
  const range = `number from ${min || 0} to ${max || 100}, in steps of ${step || 1}`;
  if (!taken)
    return invalidTarget(
      `can't hold that text. It takes a ${element.type === 'range' ? range : `value such as ${example}`}`,
    );
  if (element.type === 'number') return focus(element, 'all') ?? 'line';
  element.focus();
  element.value = value;
  announce(element);
  return 'done';
}

/** A clipboard event with a clipboard of its own, since the desktop's is not ours to use. Undefined if unhandled. */
function clipboardEvent(type: 'copy' | 'paste', text?: string): string | undefined {
  const [field] = guardedFields();
  if (!field || !hasFocus(field)) return undefined;
  const clipboardData = new DataTransfer();
  if (text !== undefined) clipboardData.setData('text/plain', text);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return focusedElement()?.dispatchEvent(event) === false ? clipboardData.getData('text/plain') : undefined;
}

/** An editor may apply a paste later, and drops it if a key comes first. */
export async function paste(text: string): Promise<boolean> {
  const [field] = guardedFields();
  const before = field && textIn(field);
  if (!field || clipboardEvent('paste', text) === undefined) return false;
  for (const until = Date.now() + PASTE_MS; textIn(field) === before && Date.now() < until; )
    await nextFrame();
  return true;
}

/** Checks the focus and inserts in one task. Key events would go to whichever frame had the focus by then. */
export function insertSecret(text: string): Obstacle | undefined {
  const [fields, field] = [guardedFields(), focusedElement()];
  const meant = fields.at(-1);
  if (meant && !hasFocus(meant)) {
    if (!continuesIn(meant, field)) return notReady('lost the focus, so the text was not entered');
    fields.push(field);
  }
  if (!field || !(isTextField(field) || isEditor(field))) return notReady('lost the focus');
  registry.secretFields.add(field);
  document.execCommand('insertText', false, text);
  return undefined;
}

/** The field that the page has drawn in the place of one that has gone. */
function successorOf(gone: Element): Element[] {
  const isLike = (other: Element) =>
    other.localName === gone.localName &&
    ['id', 'name'].some(
      (key) => gone.getAttribute(key) && gone.getAttribute(key) === other.getAttribute(key),
    );
  const like = elementsIn().filter((other) => isLike(other) && isVisible(other));
  return like.length === 1 ? like : [];
}

/** Reads back what the guarded field holds. With `selected`, an editor is asked for its own copy of the selection. */
export function compareEntry(entered: string, selected: boolean): Entered | undefined {
  const last = guardedFields().at(-1);
  const present = guardedFields().filter((field) => field.isConnected);
  const replaced = !present.length;
  const fields = replaced && last ? successorOf(last) : present;
  const [field] = fields;
  if (!field) return undefined;
  const drawn = fields.map((each) => textIn(each) ?? '').join('');
  // An older code editor puts its selection in its textarea.
  const copied = selected ? (clipboardEvent('copy') ?? (isTextField(field) ? field.value : '')) : '';
  const text = copied || drawn;
  // Editors keep blanks and blank lines in their own ways.
  const tidy = (words: string) => words.replace(/\s+/g, ' ').trim();
  const match = isEditor(field) && tidy(text) === tidy(entered) ? 'same' : compareText(entered, text);
  const emptied = replaced ? !text : wasEmptied();
  if ([...guardedFields(), ...fields].some(isSecret)) return { match, emptied, replaced };
  const { validity, validationMessage } = field as Partial<HTMLInputElement>;
  const isOutOfRange = validity?.rangeOverflow || validity?.rangeUnderflow;
  return { match, text, emptied, replaced, problem: isOutOfRange ? validationMessage : undefined };
}

/** Returns the labels chosen. */
export function choose(
  select: HTMLSelectElement,
  values: string[],
  labelsOnly: boolean,
): string[] | Obstacle {
  if (!select.multiple && values.length !== 1) return invalidTarget('takes exactly one value');
  // Some pages draw the options anew as the field before them loses the focus.
  select.focus();
  const options = [...select.options];
  const labels = options.map(({ label }) => label);
  const chosen: HTMLOptionElement[] = [];
  for (const [index, value] of values.entries()) {
    const label = collapse(value);
    const tests = [
      (option: HTMLOptionElement) => collapse(option.label) === label,
      (option: HTMLOptionElement) => withGroup(option, option.label) === label,
      (option: HTMLOptionElement) => collapse(option.label).toLowerCase() === label.toLowerCase(),
      (option: HTMLOptionElement) => !labelsOnly && option.value === value && mayBeHiddenValue(value, labels),
    ];
    const fitting = tests.map((test) => options.filter(test)).find(({ length }) => length) ?? [];
    const [option] = fitting;
    const which = values.length > 1 ? `value ${index + 1}` : 'that value';
    // Some lists repeat their commonest options at the top.
    if (fitting.some((other) => other.value !== option?.value))
      return {
        obstacle: 'ambiguous-target',
        reason: `has ${fitting.length} options for ${which}. If they are in groups, write it as "Group > Option"`,
      };
    if (!option)
      return {
        obstacle: 'element-not-found',
        reason: `has no option for ${which}. It is`,
        other: lineOf(select),
      };
    if (option.matches(':disabled')) return notReady(`has its option for ${which} disabled`);
    chosen.push(option);
  }
  for (const option of options) option.selected = chosen.includes(option);
  announce(select);
  return chosen.map(({ label }) => label);
}
