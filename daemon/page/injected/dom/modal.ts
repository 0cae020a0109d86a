// Which dialog shuts the rest of the page off, and what lies in front of it all the same.
import { ariaRole } from './roles.ts';
import { ancestorsOf, boxesOf, childrenOf, elementAt, focusedElement, isCollapsed } from './tree.ts';

/** Points of the viewport, as fractions of it: its middle, then round its edge. */
const PROBES = [0.5, 0.02, 0.98].flatMap((y) => [0.5, 0.02, 0.97].map((x) => ({ x, y })));
const DIALOGS = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]';
/** A toast or a menu may lie over some of the probes. */
const FEWEST_BLOCKED = 7;

const isDialog = (element: Element) =>
  /dialog$/.test(ariaRole(element)) || element.getAttribute('aria-modal') === 'true';

const isInside = (inner: Element | undefined, outer: Element) =>
  !!inner && ancestorsOf(inner).includes(outer);

/** Whether the pointer reaches the element at some point of the viewport. */
export function isOnTop(element: Element): boolean {
  return boxesOf(element).some((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) return false;
    return PROBES.slice(0, 4).some(({ x, y }) =>
      isInside(elementAt(left + width * x, top + height * y), element),
    );
  });
}

function fillsViewport(element: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return left <= 1 && top <= 1 && right >= innerWidth * 0.97 && bottom >= innerHeight * 0.97;
}

/** A backdrop is an empty sheet over the viewport, or one that holds the dialog and little else. */
function isBackdrop(hit: Element, dialog: Element): boolean {
  if (!fillsViewport(hit) || hit === document.body || hit === document.documentElement) return false;
  const floats = ancestorsOf(hit).some((outer) => /fixed|absolute/.test(getComputedStyle(outer).position));
  const own = hit.contains(dialog) ? dialog.textContent.trim() : '';
  return floats && hit.textContent.trim() === own;
}

/** Markup's word is not enough: many a cookie banner calls itself modal and blocks nothing. */
function blocksPage(dialog: Element): boolean {
  if (dialog.matches('dialog:modal')) return true;
  const blocked = PROBES.filter(({ x, y }) => {
    const hit = elementAt(x * innerWidth, y * innerHeight);
    return hit && (isInside(hit, dialog) || isBackdrop(hit, dialog));
  });
  return blocked.length >= FEWEST_BLOCKED;
}

/** The dialog in front, if it keeps the pointer from the rest of the page. */
export function topModal(): Element | undefined {
  // A dialog in a shadow root is found by having the focus or the middle of the screen.
  const focus = focusedElement();
  const hasShadow = (element?: Element) =>
    element && (element.shadowRoot || element.getRootNode() !== document);
  const dialogs = [...document.querySelectorAll(DIALOGS)].filter((each) => each.checkVisibility());
  if (focus && hasShadow(focus)) dialogs.push(...ancestorsOf(focus).filter(isDialog).reverse());
  else if (focus?.assignedSlot) dialogs.push(...ancestorsOf(focus).filter(isDialog).reverse());
  const front = dialogs.filter((dialog) => isOnTop(dialog) && blocksPage(dialog));
  // A picker that a modal opens is a dialog too, and shares its backdrop.
  return front.findLast((each) => each.matches('dialog:modal, [aria-modal=true]')) ?? front[0];
}

/** False for what is inert, or behind a modal. A menu or toast that floats in front of the modal takes input. */
export function takesInput(element: Element, modal: Element | undefined): boolean {
  const ancestors = ancestorsOf(element);
  if (ancestors.some((each) => each.hasAttribute('inert'))) return false;
  return !modal || ancestors.includes(modal) || isOnTop(element);
}

/** The lists, pickers and messages that lie outside a modal in the document, and in front of it on the screen. */
export function floatingAbove(modal: Element): Element[] {
  const round = ancestorsOf(modal);
  const found: Element[] = [];
  const visit = (element: Element) => {
    const style = getComputedStyle(element);
    if (element === modal || isCollapsed(element, style)) return;
    const floats =
      !round.includes(element) && /fixed|absolute/.test(style.position) && element.textContent.trim() !== '';
    // A toast often lets the pointer through, and so can't be found under it.
    const isMessage =
      element.matches('[role=alert], [role=status]') ||
      (floats && style.position === 'fixed' && style.pointerEvents === 'none');
    if (isMessage || (floats && isOnTop(element))) found.push(element);
    else for (const child of childrenOf(element)) if (child instanceof Element) visit(child);
  };
  visit(document.body);
  return found;
}
