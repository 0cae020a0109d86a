// The tree as it is rendered: through shadow roots and slots.

import { registry } from '../shared-state.ts';
import { surfaceOf } from './code-editors.ts';

const NEVER_SHOWN = new Set(['head', 'script', 'style', 'noscript', 'template', 'title', 'desc', 'defs']);
const OPAQUE = new Set(['select', 'textarea', 'iframe', 'video', 'audio', 'canvas']);

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? registry.closedRoots.get(element);
}

export function childrenOf(node: Node): Node[] {
  let parent = node;
  if (node instanceof Element) {
    const tag = node.localName;
    if (OPAQUE.has(tag)) return [];
    if (tag === 'slot' && node instanceof HTMLSlotElement) {
      const assigned = node.assignedNodes();
      if (assigned.length) return assigned;
    }
    if (tag === 'details' && !node.hasAttribute('open'))
      return [...node.querySelectorAll(':scope > summary')];
    parent = shadowOf(node) ?? node;
  }
  const children: Node[] = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | undefined {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return undefined;
  // `assignedSlot` is null when the slot's root is closed.
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element and its ancestors, innermost first. */
export function ancestorsOf(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let next: Element | undefined = element; next; next = parentOf(next)) ancestors.push(next);
  return ancestors;
}

/** Every element below the root, shown or not, with each shadow tree after its host. */
export function elementsIn(root: ParentNode = document, found: Element[] = []): Element[] {
  const own = root instanceof Element && shadowOf(root);
  if (own) elementsIn(own, found);
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    const shadow = shadowOf(element);
    if (shadow) elementsIn(shadow, found);
  }
  return found;
}

/** Whether neither the element nor anything in it is shown. */
export function isCollapsed(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === 'none' || NEVER_SHOWN.has(element.localName)) return true;
  if (element.getAttribute('hidden') === 'until-found') return true;
  if (style.overflowY === 'visible' || style.display === 'contents' || element === document.body)
    return false;
  const { width, height } = element.getBoundingClientRect();
  if ((width !== 0 && height !== 0) || element === document.documentElement) return false;
  return !surfaceOf(element.childElementCount === 1 ? (element.firstElementChild as Element) : element);
}

/** The element's boxes, or its content's if it has no area of its own. */
export function boxesOf(element: Element): DOMRect[] {
  const solid = (rects: DOMRectList) => [...rects].filter(({ width, height }) => width > 0 && height > 0);
  const own = solid((surfaceOf(element) ?? element).getClientRects());
  if (own.length || isCollapsed(element, getComputedStyle(element))) return own;
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return boxesOf(child);
    const range = document.createRange();
    range.selectNode(child);
    return solid(range.getClientRects());
  });
}

export function isVisible(element: Element): boolean {
  const { display, visibility } = getComputedStyle(element);
  if (visibility !== 'visible' || (display !== 'contents' && !element.checkVisibility())) return false;
  return boxesOf(element).length > 0;
}

export function elementAt(x: number, y: number): Element | undefined {
  let hit = document.elementFromPoint(x, y) ?? undefined;
  for (let root = hit && shadowOf(hit); root; root = hit && shadowOf(hit)) {
    let inner = root.elementFromPoint(x, y) ?? undefined;
    // Slotted text counts as the host's, though it is drawn inside an element of the shadow tree.
    if (inner === hit) inner = root.elementsFromPoint(x, y).find((element) => root.contains(element));
    if (!inner) break;
    hit = inner;
  }
  return hit;
}

export function focusedElement(): Element | undefined {
  let focused = document.activeElement ?? undefined;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? undefined) focused = inner;
  return focused;
}
