// Hides elements for the length of a screenshot. An animation does so without touching the DOM.
import { isTextField } from './dom/fields.ts';
import { elementsIn } from './dom/tree.ts';
import { registry } from './shared-state.ts';

let candidates: Element[] = [];
let blanks: Animation[] = [];

const hasOwnText = (element: Element) =>
  [...element.childNodes].some((node) => node instanceof Text && node.data.trim());

/** The text of each element that shows some. The daemon picks from these, so secrets stay out of the page. */
export function shownTexts(): string[] {
  candidates = elementsIn().filter(
    (element) =>
      ((isTextField(element) && element.type !== 'password') || hasOwnText(element)) &&
      element.checkVisibility(),
  );
  return candidates.map((element) => (isTextField(element) ? element.value : element.textContent));
}

export function blank(indexes: number[]): void {
  const picked = new Set(indexes);
  const hidden = candidates.filter(
    (element, index) => picked.has(index) || registry.secretFields.has(element),
  );
  blanks.push(...hidden.map((element) => element.animate({ opacity: [0, 0] }, { duration: 60_000 })));
  candidates = [];
}

export function unblank(): void {
  for (const animation of blanks) animation.cancel();
  blanks = [];
}
