// What a person meant by a click or a key.
import { tickOf } from '../../page/injected/dom/boxes.ts';
import { isEditor, isFileInput, isTextField } from '../../page/injected/dom/fields.ts';
import { textOf } from '../../page/injected/dom/names.ts';
import { ariaRole, CONTROLS, roleOf } from '../../page/injected/dom/roles.ts';
import { ancestorsOf } from '../../page/injected/dom/tree.ts';
import { hasSimilarSibling } from '../../page/injected/locator/rows.ts';

/** F5, F11 and F12 are the browser's. */
const NAMED_KEYS = /^(Enter|Escape|Tab|Delete|Backspace|Arrow\w+|F[1-46-9]|F10)$/;
/** With Control or Meta, these edit text or belong to the browser. */
const OWN_SHORTCUTS = /^[acvxzylrtwnf0+=-]$|^(Tab|Delete|Backspace|Home|End|Arrow\w+|Page\w+)$/i;

export const takesText = (element: Element) => isTextField(element) || isEditor(element);
export const isChoice = (element: Element) => tickOf(element) !== undefined;

/** What a click on `hit` was meant for. */
export function meant(hit: Element): Element {
  const lineage = ancestorsOf(hit.closest('svg:not(:has(text))') ?? hit);
  const [inner = hit] = lineage;
  for (const element of lineage) {
    if (element instanceof HTMLLabelElement && element.control) return element.control;
    if (CONTROLS.has(ariaRole(element))) return element;
    if (roleOf(element) !== 'clickable') continue;
    // One handler may serve a whole toolbar, and then it matters which part was hit.
    const isItem = hasSimilarSibling(element, element) && !element.querySelector('table, form, h1');
    const whole = textOf(element) === textOf(inner) || (textOf(inner) && isItem);
    const control = lineage.slice(0, 4).find((outer) => CONTROLS.has(ariaRole(outer)));
    return whole ? element : (control ?? inner);
  }
  return inner;
}

function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent | MouseEvent) {
  const held = { Control: ctrlKey, Meta: metaKey, Alt: altKey, Shift: shiftKey };
  return (Object.keys(held) as (keyof typeof held)[]).filter((name) => held[name]);
}

export function mannerOf(event: MouseEvent) {
  const modifiers = modifiersOf(event);
  return {
    button: ([undefined, 'middle', 'right'] as const)[event.button],
    modifiers: modifiers.length ? modifiers : undefined,
  };
}

// Control with Alt is how Windows reports AltGr, which types a character.
const isShortcut = ({ key, ctrlKey, metaKey, altKey }: KeyboardEvent) =>
  (ctrlKey || metaKey) && !altKey && !/^(Control|Meta|Shift)$/.test(key);

export function pressesButton(event: KeyboardEvent, focused: Element): boolean {
  const role = ariaRole(focused);
  const activates =
    event.key === 'Enter' ? role === 'button' || role === 'link' : event.key === ' ' && role === 'button';
  return activates && !isShortcut(event) && !isFileInput(focused);
}

/** The chord, if it tells the page to do something. A printable key never is: it may be part of a password. */
export function commandKey(event: KeyboardEvent, focused: Element): string | undefined {
  const { key } = event;
  if (event.isComposing || focused.localName === 'select' || pressesButton(event, focused)) return undefined;
  const commands = isShortcut(event)
    ? !OWN_SHORTCUTS.test(key)
    : NAMED_KEYS.test(key) && !edits(focused, key);
  return commands ? [...modifiersOf(event), key].join('+') : undefined;
}

/** Whether the key only changes the field's value, which is told as a whole. */
function edits(field: Element, key: string): boolean {
  if (/^(Escape|Tab|F\d+)$/.test(key)) return false;
  if (isChoice(field)) return key !== 'Enter';
  if (!takesText(field)) return false;
  if (!(field instanceof HTMLInputElement)) return true;
  return key !== 'Enter' && !(/^Arrow(Up|Down)$/.test(key) && /^(text|search)$/.test(field.type));
}
