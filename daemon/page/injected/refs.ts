import { isEditor, isTextField } from './dom/fields.ts';
import { labelOf, nameOf } from './dom/names.ts';
import { ariaRole, scrolls } from './dom/roles.ts';
import { registry } from './shared-state.ts';

export const ROWS = 'tr, li, [role="row"], [role="listitem"]';

const DEEPEST_IN_BOX = 4;
const WIDEST_BOX = 12;

/** A box stays a row when its twins have gone, since that is when it may have been given their content. */
const boxRows = new WeakMap<Element, Element>();

/** In a list made of plain boxes: the nearest box whose neighbour has a look-alike in the same place. */
function boxRowOf(element: Element): Element | undefined {
  const known = boxRows.get(element);
  if (known?.contains(element)) return known;
  if (isTextField(element) || element.localName === 'form') return undefined;
  const path: number[] = [];
  const words = element.textContent;
  for (let child = element, box = child.parentElement; box; child = box, box = box.parentElement) {
    if (path.length === DEEPEST_IN_BOX || !(box.childElementCount <= WIDEST_BOX)) break;
    path.unshift(Array.prototype.indexOf.call(box.children, child));
    const twinned = [box.previousElementSibling, box.nextElementSibling].some((other) => {
      if (other?.localName !== box?.localName) return false;
      const twin = path.reduce<Element | null | undefined>((outer, index) => outer?.children[index], other);
      return twin?.localName === element.localName && twin.textContent === words;
    });
    if (!twinned || box.textContent.trim() === words.trim()) continue;
    boxRows.set(element, box);
    return box;
  }
  return undefined;
}

/** The first words of the element's row, which tell one "Remove" from the next. */
export function rowKey(element: Element): string {
  const row = Element.prototype.closest.call(element, ROWS) ?? boxRowOf(element);
  if (!row) return '';
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const words = text.nodeValue?.trim();
    // Its own words are its name's business, unless it is the row.
    if (!words || (row !== element && element.contains(text))) continue;
    return text.parentElement && isEditor(text.parentElement) ? '' : words;
  }
  return '';
}

/** Frameworks reuse a node for other content, so a ref holds only while the node says the same. */
export function identityOf(element: Element, name = nameOf(element)): string {
  // A pane that scrolls is the same pane whatever it now holds.
  const isPane = element.firstElementChild !== null && scrolls(element, getComputedStyle(element));
  // So is a box round a form's fields.
  const isWrapper =
    !ariaRole(element) && element.querySelector('input, select, textarea, [contenteditable]') !== null;
  return `${isPane || isWrapper ? labelOf(element) : name}\n${rowKey(element)}`;
}

export function refOf(element: Element, name?: string): string {
  const identity = identityOf(element, name);
  const known = registry.byElement.get(element);
  if (known?.identity === identity) return known.ref;
  const binding = { ref: `${registry.prefix}${++registry.count}`, element: new WeakRef(element), identity };
  registry.byElement.set(element, binding);
  registry.byRef.set(binding.ref, binding);
  registry.collected.register(element, binding.ref);
  return binding.ref;
}

export function lookUp(ref: string): Element | undefined {
  const element = registry.byRef.get(ref)?.element.deref();
  return element?.isConnected ? element : undefined;
}

export function elementOf(ref: string): Element {
  const element = lookUp(ref);
  if (!element) throw new Error('stale-ref');
  return element;
}

/** Lets a ref follow its element through a change that acting on it caused, such as Follow to Unfollow. */
export function renew(ref: string): void {
  const binding = registry.byRef.get(ref);
  const element = lookUp(ref);
  if (!binding || !element) return;
  // If the row is another, the action removed or moved the one that the caller meant.
  if (!binding.identity.endsWith(`\n${rowKey(element)}`)) return;
  binding.identity = identityOf(element);
  registry.byElement.set(element, binding);
}
