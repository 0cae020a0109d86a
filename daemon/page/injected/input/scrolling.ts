import type { Direction, Scrolled } from '../../script-types.ts';
import { ancestorsOf, elementAt } from '../dom/tree.ts';

function room(element: Element, vertical: boolean): number {
  return vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
}

/**
 * Scrolls the nearest box round `from` that can scroll. Without it, the page, or else the pane in its middle.
 * Undefined if there is none: a frame, a map or a grid that draws itself takes only the wheel.
 */
export function scrollFrom(
  from: Element | undefined,
  direction: Direction,
  pixels: number | undefined,
): Scrolled | undefined {
  const vertical = direction === 'up' || direction === 'down';
  const sign = direction === 'up' || direction === 'left' ? -1 : 1;
  const page = document.scrollingElement ?? document.documentElement;
  const overflow = (element: Element) => getComputedStyle(element)[vertical ? 'overflowY' : 'overflowX'];
  // A page locks itself while it shows a dialog.
  const locked = [document.documentElement, document.body].some(
    (root) => root && overflow(root) === 'hidden',
  );
  const pageScrolls = room(page, vertical) > 1 && !locked;
  const start = from ?? (pageScrolls ? page : (elementAt(innerWidth / 2, innerHeight / 2) ?? page));
  if (/^(iframe|frame|canvas)$/.test(start.localName)) return undefined;
  const canScroll = (element: Element) =>
    room(element, vertical) > 1 && /auto|scroll/.test(overflow(element));
  const box = ancestorsOf(start).find(canScroll) ?? (pageScrolls ? page : undefined);
  if (!box) return undefined;
  const position = () => (vertical ? box.scrollTop : box.scrollLeft);
  const before = position();
  const distance = sign * (pixels ?? 0.8 * (vertical ? box.clientHeight : box.clientWidth));
  box.scrollBy({ [vertical ? 'top' : 'left']: distance, behavior: 'instant' });
  return {
    moved: Math.round(Math.abs(position() - before)),
    remaining: Math.round(Math.abs(sign < 0 ? position() : room(box, vertical) - position())),
  };
}
