// What form controls hold, and what state they are in.
import { registry } from '../shared-state.ts';

const MASK = '••••••••';
const UNTYPED = new Set(['button', 'checkbox', 'file', 'image', 'radio', 'reset', 'submit', 'hidden']);
const PLAIN_TYPES = new Set(['text', 'search', 'number', 'range', 'email', 'url', 'tel']);
const CHECKABLE = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);
const ARIA_FLAGS = ['selected', 'pressed', 'invalid', 'current', 'modal'];

export type TextField = HTMLInputElement | HTMLTextAreaElement;

export function isTextField(element: Element): element is TextField {
  return element instanceof HTMLInputElement
    ? !UNTYPED.has(element.type)
    : element instanceof HTMLTextAreaElement;
}

export function isEditor(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && element.isContentEditable;
}

export function isFileInput(element: Element): boolean {
  return element instanceof HTMLInputElement && element.type === 'file';
}

/** Pages often hide these inputs, or shrink them to nothing, and style their labels. */
export function isPickedInput(element: Element): boolean {
  return element.matches('input:is([type="checkbox"], [type="radio"], [type="file"])');
}

/** Whether the element's value must never be shown. It stays so when a "show password" button is used. */
export function isSecret(element: Element): boolean {
  if (registry.secretFields.has(element)) return true;
  if (!(element instanceof HTMLInputElement) || UNTYPED.has(element.type)) return false;
  const secret =
    element.type === 'password' ||
    /-password/i.test(element.getAttribute('autocomplete') ?? '') ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (secret) registry.secretFields.add(element);
  return secret;
}

export function isDisabled(element: Element): boolean {
  if (element.localName === 'form') return false;
  return element.matches(':disabled') || element.closest('[aria-disabled="true"]') !== null;
}

/** Some pages cancel a box's click and keep its state in this attribute. Others write it once and forget it. */
function hasLiveAriaChecked(box: Element): boolean {
  const [given, first] = [box.getAttribute('aria-checked'), registry.ariaChecked.get(box)];
  if (given === null) return false;
  const isLive = first !== undefined && first !== given;
  registry.ariaChecked.set(box, isLive ? 'live' : given);
  return isLive;
}

/** Undefined for what can't be checked. */
export function checkedOf(element: Element, role: string): boolean | 'mixed' | undefined {
  const isNative = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
  if (isNative && !hasLiveAriaChecked(element)) return element.indeterminate ? 'mixed' : element.checked;
  const given = element.getAttribute('aria-checked');
  if (given === null && !CHECKABLE.has(role)) return undefined;
  return given === 'mixed' ? given : given === 'true';
}

export function shownValue(element: Element): string {
  let value: string;
  if (isTextField(element)) value = element.value;
  else if (element instanceof HTMLSelectElement)
    value = [...element.selectedOptions].map((option) => option.label).join(', ');
  else if (element instanceof HTMLInputElement)
    value = [...(element.files ?? [])].map((file) => file.name).join(', ');
  else if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    value = `${element.value} of ${element.max}`;
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are its layout
  else if (element.hasAttribute('contenteditable') && isEditor(element)) value = element.innerText.trimEnd();
  else value = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '';
  return isSecret(element) && value ? MASK : value;
}

/** Empty until someone has left the field or tried to send its form. */
export function problemOf(element: Element): string {
  if (!element.matches(':user-invalid')) return '';
  // The message can quote a part of the value.
  return isSecret(element) ? 'The value is not accepted.' : (element as TextField).validationMessage;
}

export function stateOf(element: Element, role: string): string {
  const state: string[] = [];
  if (role === 'heading')
    state.push(`h${element.getAttribute('aria-level') ?? element.localName.match(/\d/) ?? 2}`);
  if (element instanceof HTMLInputElement && !PLAIN_TYPES.has(element.type))
    if (isTextField(element) || isFileInput(element)) state.push(element.type);
  const checked = checkedOf(element, role);
  if (checked) state.push(checked === true ? 'checked' : checked);
  else if (
    checked === undefined &&
    element.localName !== 'form' &&
    element.matches('.checked:not(:has(input))')
  )
    state.push('checked');
  if (element.localName === 'summary')
    state.push(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
  if (role === 'dialog' && element.matches('dialog:modal:not([aria-modal])')) state.push('modal');
  for (const attribute of element.getAttributeNames()) {
    if (attribute === 'required' || attribute === 'readonly') state.push(attribute);
    if (!attribute.startsWith('aria-')) continue;
    const flag = attribute.slice('aria-'.length);
    const value = element.getAttribute(attribute);
    if (flag === 'expanded') state.push(value === 'true' ? flag : 'collapsed');
    else if (ARIA_FLAGS.includes(flag) && value && value !== 'false') state.push(flag);
  }
  if (isDisabled(element)) state.push('disabled');
  if (/^(table|grid|treegrid)$/.test(role)) state.push(...rowsShown(element));
  return state.join(', ');
}

/** A virtual grid draws only the rows in view, and says how many there are. */
function rowsShown(grid: Element): string[] {
  const stated = Number(grid.getAttribute('aria-rowcount'));
  if (!stated) return [];
  const rows = [...grid.querySelectorAll('tr, [role=row]')];
  const count = (some: Element[]) =>
    new Set(some.map((row) => row.getAttribute('aria-rowindex') ?? row)).size;
  const headers = count(rows.filter((row) => row.querySelector('thead th, [role=columnheader]')));
  if (stated < 0) return [`${count(rows) - headers} rows of more are shown`];
  return count(rows) < stated
    ? [`${count(rows) - headers} of ${stated - headers} rows are shown; scroll, or use extract`]
    : [];
}
