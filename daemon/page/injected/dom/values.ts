// The value that a cell or a label shows, which is not always all of its text.
import { collapse, proseOf, textOf } from './names.ts';
import { elementsIn } from './tree.ts';

const isStruck = (element: Element) => getComputedStyle(element).textDecorationLine.includes('line-through');
const isRaised = (element: Element) => getComputedStyle(element).verticalAlign === 'super';

/** Without a price that is struck out, and with raised cents after a point. Any other raised number stands apart. */
export function valueIn(element: Element): string {
  const text = proseOf(element);
  if (!element.firstElementChild || !/\d/.test(text)) return text;
  const marked = elementsIn(element).filter(
    (each) => (isStruck(each) || isRaised(each)) && /\d/.test(textOf(each)),
  );
  if (!marked.length) return text;
  const value = proseOf(element, (part, before) => {
    if (!marked.includes(part)) return undefined;
    if (isStruck(part)) return ' ';
    const raised = textOf(part);
    if (!/\d$/.test(before) || !/^\d/.test(raised)) return undefined;
    const isCents = /^\d\d$/.test(raised) && /\p{Sc}|\b[A-Z]{3}\b/u.test(text) && !/[.,]\d\d?$/.test(before);
    return isCents ? `${/\.\d{3}$/.test(before) ? ',' : '.'}${raised}` : `^${raised}`;
  });
  return collapse(value) ? value : text;
}
