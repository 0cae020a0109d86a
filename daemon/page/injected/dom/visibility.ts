// Whether an element is drawn, and whether a person can see it.
import { surfaceOf } from './code-editors.ts';
import { isPickedInput } from './fields.ts';
import { labelsOf } from './names.ts';
import { ancestorsOf, boxesOf, isVisible } from './tree.ts';

/** Drawn, or a hidden checkbox, radio button or file input whose label is. */
export function isShown(element: Element): boolean {
  return isVisible(element) || (isPickedInput(element) && labelsOf(element).some(isVisible));
}

/** Drawn for screen readers alone: in a box of no size, or off the page's edge. */
export function isOutOfSight(element: Element): boolean {
  if (surfaceOf(element)) return false;
  const boxes = boxesOf(element);
  const leftward = getComputedStyle(document.documentElement).direction === 'ltr';
  const offPage = ({ right, bottom }: DOMRect) => (leftward && right + scrollX <= 0) || bottom + scrollY <= 0;
  let position = 'static';
  let scrolled = false;
  for (const outer of ancestorsOf(element)) {
    if (outer === document.body || position === 'fixed') break;
    const style = getComputedStyle(outer);
    scrolled ||= outer.scrollTop !== 0 || outer.scrollLeft !== 0;
    // An absolute box escapes the clipping of ancestors up to the first that is positioned.
    if (style.display === 'contents' || (position === 'absolute' && style.position === 'static')) continue;
    position = style.position;
    if (style.overflowX === 'visible' && style.overflowY === 'visible') continue;
    const { width, height } = outer.getBoundingClientRect();
    if (Math.min(width, height) <= 1) return true;
  }
  return !scrolled && !document.body?.scrollTop && boxes.length > 0 && boxes.every(offPage);
}

export const isSeen = (element: Element): boolean => isVisible(element) && !isOutOfSight(element);

/** What share of a stretch of the screen, from `start` down to `end`, lies between the first and the last of these rows. */
export function coverBy(boxes: DOMRect[], start: number, end: number): number {
  const top = boxes.reduce((least, box) => Math.min(least, box.top), end);
  const bottom = boxes.reduce((most, box) => Math.max(most, box.bottom), start);
  return Math.max(0, Math.min(bottom, end) - Math.max(top, start)) / (end - start);
}
