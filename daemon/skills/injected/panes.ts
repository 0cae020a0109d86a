import { topModal } from '../../page/injected/dom/modal.ts';
import { elementsIn, isVisible } from '../../page/injected/dom/tree.ts';
import { nextFrame } from '../../page/injected/page-timing.ts';

/** A pane whose rows stay the same for this many screens draws them all, and needs no scrolling. */
const SCREENS_WITHOUT_NEWS = 2;

let waiting: Element[] = [];
let unchanged = 0;
let startedAt: number | undefined;

function panes(): Element[] {
  const scrolls = (element: Element) =>
    element.scrollHeight > element.clientHeight + 20 &&
    element.clientHeight > 40 &&
    (element === document.scrollingElement ||
      (getComputedStyle(element).overflowY !== 'visible' && isVisible(element)));
  // What was added to the document last lies in front, as an open list does.
  return elementsIn()
    .filter((element) => scrolls(element) && !(element === document.scrollingElement && topModal()))
    .reverse();
}

export async function scrollOn(restart: boolean): Promise<boolean> {
  if (restart) [waiting, startedAt] = [panes(), undefined];
  for (let pane = waiting[0]; pane; pane = waiting[0]) {
    const [before, text] = [pane.scrollTop, pane.textContent];
    const isFirst = startedAt === undefined;
    if (isFirst) [startedAt, unchanged] = [before, 0];
    // The page itself is tried at its end, where it may load more.
    const step = pane === document.scrollingElement ? pane.scrollHeight : pane.clientHeight * 0.8;
    pane.scrollTo({ top: isFirst && before > 0 ? 0 : before + step, behavior: 'instant' });
    for (let frame = 0; frame < 2; frame++) await nextFrame();
    unchanged = pane.textContent === text ? unchanged + 1 : 0;
    if (pane.scrollTop !== before && unchanged <= SCREENS_WITHOUT_NEWS) return true;
    if (unchanged > SCREENS_WITHOUT_NEWS) pane.scrollTo({ top: startedAt, behavior: 'instant' });
    [waiting, startedAt] = [waiting.slice(1), undefined];
  }
  return false;
}

export function readToTheEnd(): void {
  for (const pane of panes()) pane.scrollTo({ top: pane.scrollHeight, behavior: 'instant' });
}
