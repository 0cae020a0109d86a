import { registry } from '../shared-state.ts';
import { parentOf } from './tree.ts';

const words = (text: string) => new Set(text.split(/\s+/));

/** Roles that always get a ref. */
export const CONTROLS = words(`button link textbox searchbox checkbox radio switch combobox listbox option
  slider spinbutton tab menuitem menuitemcheckbox menuitemradio treeitem iframe canvas video audio`);

export const CELLS = words('cell gridcell columnheader rowheader');

/** Roles that get a line for the sake of what they hold. */
export const GROUPS = words(`heading navigation main banner contentinfo complementary search form region
  article dialog alertdialog alert status tooltip table grid treegrid row listitem group radiogroup menu
  menubar tablist tabpanel toolbar tree img progressbar meter`);

/** These listen on behalf of what is in them. */
const DELEGATES = words('form main nav table tbody');

const BY_TAG = new Map(
  Object.entries({
    article: 'article',
    aside: 'complementary',
    audio: 'audio',
    button: 'button',
    canvas: 'canvas',
    dialog: 'dialog',
    fieldset: 'group',
    form: 'form',
    frame: 'iframe',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    iframe: 'iframe',
    img: 'img',
    li: 'listitem',
    main: 'main',
    meter: 'meter',
    nav: 'navigation',
    option: 'option',
    output: 'status',
    progress: 'progressbar',
    search: 'search',
    summary: 'button',
    table: 'table',
    td: 'cell',
    textarea: 'textbox',
    th: 'columnheader',
    tr: 'row',
    video: 'video',
  }),
);

const BY_INPUT_TYPE: Record<string, string> = {
  button: 'button',
  checkbox: 'checkbox',
  file: 'button',
  image: 'button',
  number: 'spinbutton',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  search: 'searchbox',
  submit: 'button',
};

function nativeRole(element: Element): string {
  const tag = element.localName;
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : '';
  if (tag === 'input') return BY_INPUT_TYPE[(element as HTMLInputElement).type] ?? 'textbox';
  if (tag === 'select') return (element as HTMLSelectElement).multiple ? 'listbox' : 'combobox';
  if (element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable) return 'textbox';
  return BY_TAG.get(tag) ?? '';
}

/** The ARIA role, as far as an outline cares; otherwise ''. */
export function ariaRole(element: Element): string {
  const native = nativeRole(element);
  const given = element.getAttribute('role')?.trim().toLowerCase().split(/\s+/)[0];
  if (!given || native === 'iframe') return native;
  if (CONTROLS.has(given)) return given;
  // No role may hide a control.
  if (CONTROLS.has(native)) return native;
  return GROUPS.has(given) || CELLS.has(given) ? given : '';
}

/** Whether an element that is no control by its role still invites a click or a drag. */
export function invitesClick(element: Element, startsPointer: boolean): boolean {
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (startsPointer) return true;
  if (DELEGATES.has(element.localName)) return false;
  if (registry.listening.has(element) || element.hasAttribute('onclick')) return true;
  return element.getAttribute('draggable') === 'true' || element.getAttribute('tabindex') === '0';
}

export function showsPointer(style: CSSStyleDeclaration): boolean {
  const { cursor } = style;
  return cursor === 'pointer' || cursor === 'grab' || cursor === 'move';
}

export function scrolls(element: Element, style: CSSStyleDeclaration): boolean {
  const { overflowY } = style;
  if (overflowY !== 'auto' && overflowY !== 'scroll') return false;
  return element.scrollHeight > element.clientHeight + 1 && element !== document.scrollingElement;
}

/** The ARIA role; or `clickable` or `scrollable` for an element that has none and is so; or ''. */
export function roleOf(element: Element): string {
  const role = ariaRole(element);
  if (role) return role;
  const style = getComputedStyle(element);
  const parent = parentOf(element);
  if (invitesClick(element, showsPointer(style) && !(parent && showsPointer(getComputedStyle(parent)))))
    return 'clickable';
  return scrolls(element, style) ? 'scrollable' : '';
}
