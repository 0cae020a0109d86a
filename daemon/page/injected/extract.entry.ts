import type { Drawn, ExtractScript } from '../extract-types.ts';
import { ancestorsOf } from './dom/tree.ts';
import { type Collection, collectionsIn, readCollection } from './extract/collections.ts';
import { pagerFor, isUsable as usable } from './extract/pager.ts';
import { nextFrame } from './page-timing.ts';
import { elementOf, lookUp, refOf } from './refs.ts';

let found: Collection | undefined;
let scope: Element | undefined;

const largest = (all: Collection[]) =>
  all.reduce<Collection | undefined>(
    (best, each) => (each.weight > (best?.weight ?? -1) ? each : best),
    undefined,
  );

/** A page may draw the collection anew, as it does for the next page of rows. */
function current(): Collection | undefined {
  if (!found?.root.isConnected) found = largest(collectionsIn(scope?.isConnected ? scope : document.body));
  return found;
}

export const findCollection: ExtractScript['findCollection'] = (ref) => {
  found = undefined;
  for (scope of ref ? ancestorsOf(elementOf(ref)) : [document.body]) {
    found = scope ? largest(collectionsIn(scope)) : undefined;
    if (found) break;
  }
  return found?.weight ?? -1;
};

export const readRows: ExtractScript['readRows'] = (urls): Drawn | undefined => {
  const collection = current();
  return collection && readCollection(collection, urls, paneOf('down'));
};

function paneOf(way: 'down' | 'right'): Element | undefined {
  const item = current()?.items().at(-1);
  const scrolls = (outer: Element) => {
    const { overflowX, overflowY } = getComputedStyle(outer);
    const room =
      way === 'down' ? outer.scrollHeight - outer.clientHeight : outer.scrollWidth - outer.clientWidth;
    return (
      room > 4 &&
      (outer === document.scrollingElement ||
        /auto|scroll|hidden/.test(way === 'down' ? overflowY : overflowX))
    );
  };
  return item && ancestorsOf(item).slice(1).find(scrolls);
}

export const scrollRows: ExtractScript['scrollRows'] = async (way) => {
  const pane = paneOf(way === 'top' || way === 'down' ? 'down' : 'right');
  if (!pane) return false;
  const [top, left] = [pane.scrollTop, pane.scrollLeft];
  // Rows that are drawn already need not be scrolled past one screen at a time.
  const paneTop = pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top;
  const lowest =
    current()
      ?.items()
      .reduce((most, item) => Math.max(most, item.getBoundingClientRect().top), paneTop) ?? paneTop;
  const down = Math.max(pane.clientHeight * 0.8, lowest - paneTop);
  const to = {
    top: { top: 0 },
    down: { top: top + down },
    start: { left: 0 },
    right: { left: left + pane.clientWidth * 0.8 },
  }[way];
  pane.scrollTo({ ...to, behavior: 'instant' });
  const moved = pane.scrollTop !== top || pane.scrollLeft !== left;
  for (let frame = 0; moved && frame < 2; frame++) await nextFrame();
  return moved;
};

export const nextPage: ExtractScript['nextPage'] = () => {
  const root = current()?.root;
  const next = root && pagerFor(root);
  return next && refOf(next);
};

export const isUsable: ExtractScript['isUsable'] = (ref) => {
  const control = lookUp(ref);
  return !!control && usable(control);
};
