import type { Filling, Obstacle } from '../../script-types.ts';
import { isCodeInput, isEditor, isTextField } from '../dom/fields.ts';
import { collapse } from '../dom/names.ts';
import { ancestorsOf, focusedElement } from '../dom/tree.ts';
import { lineOf } from '../outline.ts';
import { registry } from '../shared-state.ts';
import { invalidTarget, notReady } from './actionability.ts';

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

function hasFocus(element: Element): boolean {
  const focused = focusedElement();
  if (!focused) return false;
  return ancestorsOf(focused).includes(element) || (isEditor(focused) && focused.contains(element));
}

/** `keep` leaves the caret of a focused element alone, and otherwise puts it at the end. */
export function focus(element: Element, selection: 'all' | 'keep'): Obstacle | undefined {
  if (selection === 'keep' && hasFocus(element)) return undefined;
  const host = isEditor(element) ? ancestorsOf(element).findLast(isEditor) : element;
  (host as HTMLElement).focus();
  if (!hasFocus(element)) return notReady('does not take the focus');
  if (isTextField(element)) element.select();
  else if (isEditor(element)) getSelection()?.selectAllChildren(element);
  else return undefined;
  // Unlike setSelectionRange, this also works in email and number inputs.
  if (selection === 'keep') getSelection()?.modify('move', 'forward', 'documentboundary');
  return undefined;
}

/** Readies a field to have its text replaced. One with a picker is set here and now. */
export function beginFill(element: Element, text: string): Filling | Obstacle {
  if (isCodeInput(element)) return focus(element, 'keep') ?? 'code';
  if (isEditor(element) && element.hasAttribute('contenteditable')) return focus(element, 'all') ?? 'editor';
  const example =
    element instanceof HTMLInputElement && (element.type === 'number' ? '42' : PICKED[element.type]);
  if (!example) return focus(element, 'all') ?? 'selected';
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
  if (element.type === 'number') return focus(element, 'all') ?? 'selected';
  element.focus();
  element.value = value;
  announce(element);
  return 'done';
}

/** Pastes without a clipboard, which is not ours to overwrite. */
export function paste(text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const event = new ClipboardEvent('paste', {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  return focusedElement()?.dispatchEvent(event) === false;
}

/** Inserts in this document only. Key events would go to whichever frame had the focus by then. */
export function insertSecret(text: string): Obstacle | undefined {
  const field = focusedElement();
  if (!field || !(isTextField(field) || isEditor(field))) return notReady('lost the focus');
  registry.secretFields.add(field);
  document.execCommand('insertText', false, text);
  return undefined;
}

/** Returns the labels chosen. */
export function choose(select: HTMLSelectElement, values: string[]): string[] | Obstacle {
  if (!select.multiple && values.length !== 1) return invalidTarget('takes exactly one value');
  const options = [...select.options];
  const chosen: HTMLOptionElement[] = [];
  for (const [index, value] of values.entries()) {
    const label = collapse(value);
    const option =
      options.find((option) => collapse(option.label) === label) ??
      options.find((option) => option.value === value) ??
      options.find((option) => collapse(option.label).toLowerCase() === label.toLowerCase());
    const which = values.length > 1 ? `value ${index + 1}` : 'that value';
    if (!option)
      return {
        obstacle: 'element-not-found',
        reason: `has no option for ${which}. It is`,
        other: lineOf(select),
      };
    if (option.matches(':disabled')) return notReady(`has its option for ${which} disabled`);
    chosen.push(option);
  }
  select.focus();
  for (const option of options) option.selected = chosen.includes(option);
  announce(select);
  return chosen.map(({ label }) => label);
}
