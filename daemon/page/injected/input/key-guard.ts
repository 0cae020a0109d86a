// Keys go wherever the focus is, and a page can move that at any time. The guard checks each key as it arrives.
import type { Delivery } from '../../script-types.ts';
import { isCodeInput, surfaceOf } from '../dom/code-editors.ts';
import { isEditor, isTextField } from '../dom/fields.ts';
import { ancestorsOf, focusedElement } from '../dom/tree.ts';

/** If the daemon never asks, a person's keys must not stay blocked. */
const LIFETIME_MS = 5000;
const WIDEST_CODE_BOX = 80;

interface Guard {
  /** The field, and those that the page has rightly moved on to. */
  fields: Element[];
  delivered: boolean;
  missed: boolean;
  /** How far the typed text has come: its first key, then into the field, then out of it again. */
  text?: 'begun' | 'held' | 'gone';
  end: AbortController;
}

let guard: Guard | undefined;

export function hasFocus(element: Element): boolean {
  const focused = focusedElement();
  if (!focused) return false;
  return (
    ancestorsOf(focused).includes(surfaceOf(element) ?? element) ||
    (isEditor(focused) && focused.contains(element))
  );
}

/** A row of boxes for a code or a number moves the focus on, and some pages swap a field as it gets the focus. */
export function continuesIn(field: Element, next: Element | undefined): next is Element {
  if (!(next instanceof HTMLInputElement && field instanceof HTMLInputElement && isTextField(next)))
    return false;
  if (!field.isConnected) return next.type === field.type || next.type === 'search';
  if (!field.value || next.type !== field.type) return false;
  const isBox = next.className === field.className && field.offsetWidth < WIDEST_CODE_BOX && !next.value;
  return isBox || field.value.length === field.maxLength;
}

const holdsText = ({ fields }: Guard) => fields.some((field) => isTextField(field) && field.value);

function followText(armed: Guard): void {
  const holds = holdsText(armed);
  // At the first key, a field still has its old text.
  if (!armed.text) armed.text = 'begun';
  else if (armed.text === 'begun' && holds) armed.text = 'held';
  else if (armed.text === 'held' && !holds) armed.text = 'gone';
}

/** Whether the page has emptied the field of text that it had let in. */
export function wasEmptied(): boolean {
  if (guard) followText(guard);
  return guard?.text === 'gone';
}

/** Swallows the coming keys unless the field has the focus. Without a field, it swallows them all. */
export function armKeys(field: Element | undefined): void {
  disarmKeys();
  const armed: Guard = {
    fields: field ? [field] : [],
    delivered: false,
    missed: false,
    end: new AbortController(),
  };
  guard = armed;
  // A key on anything else may well be meant to move the focus, as in a grid or a menu.
  const takesText = field && (isTextField(field) || isEditor(field) || isCodeInput(field));
  let expiry = setTimeout(() => armed.end.abort(), LIFETIME_MS);
  const check = (event: Event) => {
    if (!event.isTrusted) return;
    clearTimeout(expiry);
    expiry = setTimeout(() => armed.end.abort(), LIFETIME_MS);
    const [current, focused] = [armed.fields.at(-1), focusedElement()];
    const moved = !current || !hasFocus(current);
    if (current && moved && !armed.missed && continuesIn(current, focused)) armed.fields.push(focused);
    else armed.missed ||= moved;
    if (armed.missed) {
      event.preventDefault();
      event.stopImmediatePropagation();
      return;
    }
    const { key = '', ctrlKey } = event as KeyboardEvent;
    if (/^(Shift|Control|Alt|Meta)$/.test(key)) return;
    armed.delivered = true;
    if (key.length === 1 && !ctrlKey) followText(armed);
    if (!takesText || key === 'Tab' || key === 'Enter') armed.end.abort();
  };
  for (const type of ['keydown', 'beforeinput'])
    addEventListener(type, check, { capture: true, signal: armed.end.signal });
  // A secret or a long text comes whole, with no key. This listener sees it before the page can take it.
  const noteWhole = ({ isTrusted }: Event) => {
    if (isTrusted && holdsText(armed)) armed.text ??= 'held';
  };
  addEventListener('input', noteWhole, { capture: true, signal: armed.end.signal });
  armed.end.signal.addEventListener('abort', () => clearTimeout(expiry));
}

export function guardedFields(): Element[] {
  return guard?.fields ?? [];
}

export function disarmKeys(): Delivery {
  const { delivered, missed, end } = guard ?? {};
  end?.abort();
  guard = undefined;
  if (missed) return delivered ? 'partly' : 'blocked';
  // A page can keep keys from this listener, so their absence proves nothing.
  return delivered ? 'delivered' : 'unknown';
}
