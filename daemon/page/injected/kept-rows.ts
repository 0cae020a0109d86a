// A report outlines a row of a long list again only if something in it may have changed.
import type { Line } from '../script-types.ts';
import { shadowOf } from './dom/tree.ts';
import { ROWS } from './refs.ts';
import { registry } from './shared-state.ts';

const LONG_LIST = 50;
/** These take their words from outside the row, or change in ways that `printOf` doesn't see. */
const UNKEPT =
  '[aria-labelledby], label[for], [id]:is(input, select, textarea, button, output, meter, progress), [multiple], iframe, slot';
const LIVE = ':hover, :focus, :user-invalid';
const SHOWN = { visibilityProperty: true };

interface Kept {
  lines: Line[];
  place: string;
  /** The elements that hold its words and controls. */
  parts: Element[];
  print: string;
}

let kept = new WeakMap<Element, Kept>();
const lists = new Set<Element>();
let [setting, live] = ['', new Set<Element>()];

function note(records: MutationRecord[]): void {
  const holdsList = (node: Node) => [...lists].some((list) => Node.prototype.contains.call(node, list));
  for (const { type, target, addedNodes } of records) {
    if (!lists.size) return;
    // A row's state may come from what is round it, as in a disabled fieldset.
    if ((type === 'attributes' ? [target] : [...addedNodes]).some(holdsList)) forgetRows();
    for (const node of addedNodes) kept.delete(node as Element);
    const element = target instanceof Element ? target : target.parentElement;
    for (const row of element ? rowsRound(element) : []) kept.delete(row);
  }
}

function rowsRound(element: Element): Element[] {
  const row = Element.prototype.closest.call(element, ROWS);
  return row ? [row, ...(row.parentElement ? rowsRound(row.parentElement) : [])] : [];
}

const observer = new MutationObserver(note);

export function forgetRows(): void {
  kept = new WeakMap();
  lists.clear();
  observer.disconnect();
}

/** What a style or a script can change in a row without a mutation. */
function printOf(row: Element, parts: Element[]): string {
  let print = `${row.clientHeight} `;
  for (const part of parts) {
    print += part.checkVisibility(SHOWN) ? '1' : '0';
    if (!('form' in part)) continue;
    const { value = '', checked, indeterminate } = part as HTMLInputElement;
    print += `${checked}${indeterminate}${registry.secretFields.has(part)}${value.length} ${value}`;
  }
  return print;
}

/** Call it before each outline that keeps rows. */
export function reviewRows(): void {
  note(observer.takeRecords());
  const now = `${registry.prefix} ${document.baseURI} ${document.styleSheets.length} ${innerWidth}`;
  if (now !== setting) forgetRows();
  setting = now;
  live = new Set([...document.querySelectorAll(LIVE)].flatMap(rowsRound));
}

export const isLongList = (element: Element): boolean =>
  element.childElementCount >= LONG_LIST && element.getRootNode() === document;

/** The row's lines, if it is as it was. `place` is all that they owe to the outline round them. */
export function recallRow(row: Element, place: string): Line[] | undefined {
  const known = kept.get(row);
  if (known?.place === place && !live.has(row) && known.print === printOf(row, known.parts))
    return known.lines.map((line) => ({ ...line }));
  kept.delete(row);
  return undefined;
}

export function keepRow(list: Element, row: Element, place: string, lines: Line[]): void {
  if (live.has(row) || !row.matches(ROWS) || row.matches(UNKEPT) || row.querySelector(UNKEPT)) return;
  const all = [row, ...row.querySelectorAll('*')];
  if (all.some((each) => shadowOf(each) || String(each.localName).includes('-'))) return;
  // A bare box round one element is shown whenever that is.
  const parts = all.filter(
    (each) => each.childNodes.length !== 1 || !each.firstElementChild || each.hasAttributes(),
  );
  if (!lists.size)
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  lists.add(list);
  kept.set(row, { lines: lines.map((line) => ({ ...line })), place, parts, print: printOf(row, parts) });
}
