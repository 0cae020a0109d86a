// A control that stands alone below a list may bring more rows, whatever its words.
import { collapse, nameOf, textOf } from '../dom/names.ts';
import { roleOf } from '../dom/roles.ts';
import { ancestorsOf, childrenOf, elementsIn, isVisible, parentOf } from '../dom/tree.ts';
import type { Collection } from './collections.ts';
import { isUsable, LONGEST_COUNT } from './pager.ts';

const PRESSED = /^(button|link|clickable)$/;
/** These begin another part of the page. */
const APART =
  /^(heading|textbox|searchbox|combobox|listbox|checkbox|radio|switch|spinbutton|tab|table|grid)$/;
const LONGEST_BLOCK = 2 * LONGEST_COUNT;

/** The innermost controls, headings and fields. */
function partsOf(block: Element): Element[] {
  const parts = [block, ...elementsIn(block)].filter(
    (each) => [PRESSED, APART].some((roles) => roles.test(roleOf(each))) && isVisible(each),
  );
  return parts.filter((outer) => !parts.some((inner) => inner !== outer && outer.contains(inner)));
}

/** The list's own button may be built like a row. */
function isOnlyButton(item: Element | undefined): boolean {
  const [part, other] = item ? partsOf(item) : [];
  return !!item && !!part && !other && roleOf(part) === 'button' && textOf(part) === textOf(item);
}

/** Its markup says that it does something else. */
function isExplained(control: Element): boolean {
  if (control.matches('[download], [aria-haspopup]:not([aria-haspopup=false]), [type=reset]')) return true;
  const link = control.closest('a[href]');
  if (!(link instanceof HTMLAnchorElement) || link.protocol === 'javascript:') return false;
  if (link.origin !== location.origin) return true;
  // A further page has the list's address, with another query or with a number.
  const [own = '', its = ''] = [location, link].map(({ pathname, hash }) =>
    (pathname + (hash.startsWith('#/') ? hash.slice(1) : '')).replace(/\?.*/, '').replace(/\/$/, ''),
  );
  if (its !== own) return !(/\d$/.test(its) && its.startsWith(own.replace(/\d+$/, '')));
  return link.search === location.search && /^#[^/]/.test(link.hash);
}

function* nodesAfter(element: Element): Generator<Node> {
  for (const outer of ancestorsOf(element)) {
    const parent = parentOf(outer);
    const siblings = parent ? childrenOf(parent) : [];
    yield* siblings.slice(siblings.indexOf(outer) + 1);
  }
}

/** The words of the lone control that directly follows the rows, if nothing explains it. */
export function followerOf({ items }: Collection): string | undefined {
  const rows = items();
  const last = rows.at(isOnlyButton(rows.at(-1)) && !isOnlyButton(rows[0]) ? -2 : -1);
  if (!last) return undefined;
  let between = '';
  for (const node of nodesAfter(last)) {
    const block = node instanceof Element && isVisible(node) ? node : undefined;
    between += block ? textOf(block) : node instanceof Text ? collapse(node.data) : '';
    if (between.length > LONGEST_BLOCK) break;
    const [control, other] = block ? partsOf(block) : [];
    if (!control) continue;
    if (other || !PRESSED.test(roleOf(control)) || !isUsable(control) || isExplained(control)) break;
    const isBelow = control.getBoundingClientRect().top >= last.getBoundingClientRect().top;
    return isBelow ? nameOf(control) || textOf(control) || roleOf(control) : undefined;
  }
  return undefined;
}
