// Reads back what a control holds, without sending it any input.

import type { FieldValue } from '../../script-types.ts';
import { isCodeInput, surfaceOf } from '../dom/code-editors.ts';
import { checkedOf, isEditor, isSecret, isTextField, type TextField } from '../dom/fields.ts';
import { collapse, proseOf, textOf } from '../dom/names.ts';
import { ariaRole } from '../dom/roles.ts';
import { ownText, seenIn, valueHolders } from './widget.ts';

/** The text in a field or an editor, secret or not. Undefined for any other element. */
export function textIn(element: Element): string | undefined {
  if (isCodeInput(element)) return proseOf(surfaceOf(element) ?? element);
  if (isTextField(element)) return element.value;
  if (!isEditor(element)) return undefined;
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are its layout
  let text = element.innerText;
  // Some editors draw their placeholder as a part of the content.
  for (const hint of element.querySelectorAll(
    '[contenteditable=false][aria-hidden=true], [contenteditable=false][class*=placeholder i], [data-slate-placeholder]',
  ))
    text = text.replace(hint.textContent, '');
  return text.replace(/[\u200b\u2060\ufeff]/g, '').trimEnd();
}

function chosenIn(element: Element, role: string): string[] | undefined {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label);
  if (role === 'listbox')
    return seenIn(element)
      .filter((option) => option.matches('[aria-selected=true], [aria-checked=true]'))
      .map(textOf);
  if (role !== 'combobox' && element.getAttribute('aria-haspopup') !== 'listbox') return undefined;
  const typed = isTextField(element) && !isSecret(element) ? collapse(element.value) : '';
  return [...valueHolders(element).map(ownText), typed].filter(Boolean);
}

function problemOf(element: Element): string | undefined {
  const { willValidate, validationMessage } = element as Partial<TextField>;
  // The browser's message can quote a part of the value.
  if (willValidate && validationMessage && !isSecret(element)) return validationMessage;
  const invalid = (willValidate && validationMessage) || element.getAttribute('aria-invalid') === 'true';
  return invalid ? 'The value is not accepted.' : undefined;
}

/** Boxes that share a name each add their own value to one list. */
export function memberOf(box: Element): FieldValue['member'] {
  if (
    !(box instanceof HTMLInputElement) ||
    box.type !== 'checkbox' ||
    !box.name ||
    !box.hasAttribute('value')
  )
    return undefined;
  const [root, group] = [box.form ?? document, `[type=checkbox][name="${CSS.escape(box.name)}"]`];
  // Only the first box has them all counted, since a long list has one in each row.
  const first = root.querySelector(group);
  const hasOthers = first === box ? root.querySelectorAll(group).length > 1 : first !== null;
  return hasOthers ? { name: box.name, value: box.value } : undefined;
}

/** Undefined for an element that holds no value. */
export function fieldValue(element: Element): FieldValue | undefined {
  const role = ariaRole(element);
  const [text, chosen, checked] = [textIn(element), chosenIn(element, role), checkedOf(element, role)];
  if (text === undefined && !chosen && checked === undefined) return undefined;
  const secret = isSecret(element);
  return {
    text: secret ? undefined : text,
    chosen,
    checked,
    member: memberOf(element),
    secret,
    empty: !text && !chosen?.length && !checked,
    partial: isCodeInput(element),
    problem: problemOf(element),
  };
}
