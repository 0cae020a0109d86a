import type { Drawn, ExtractScript } from '../extract-types.ts';
import { atNextChange } from './dom/next-change.ts';
import { piecesOf } from './dom/tables.ts';
import { ancestorsOf, elementsIn, isVisible } from './dom/tree.ts';
import { coverBy } from './dom/visibility.ts';
import { type Collection, collectionAt, collectionsIn, readCollection } from './extract/collections.ts';
import { followerOf } from './extract/follower.ts';
import { offersMore, pagerFor, isUsable as usable } from './extract/pager.ts';
import { isValidSelector } from './locator/candidates.ts';
import { nextFrame } from './page-timing.ts';
import { elementOf, lookUp, refOf } from './refs.ts';

/** How much of a pane's height a step leaves in view, so that its rows can be joined to those before. */
const OVERLAP = 0.3;
/** After a step, a list has this many frames to cover nearly all of its pane with rows. */
const FULL_COVER = 0.95;
const MOST_FRAMES = 12;

let found: Collection | undefined;
let scope: Element | undefined;
let selector: string | undefined;

/** A long table that scrolling doesn't change is laid out and read once. */
let unchanged: { items: Element[]; read?: { fields: string; drawn: Drawn }; end(): void } | undefined;
let wasScrolled = false;

function forget(): void {
  unchanged?.end();
  unchanged = undefined;
}

function known(): NonNullable<typeof unchanged> {
  unchanged ??= { items: current()?.items() ?? [], end: atNextChange(forget) };
  return unchanged;
}

/** A script sets these without a mutation. */
const fieldsIn = (root: Element) =>
  JSON.stringify(
    elementsIn(root).flatMap((each) =>
      'form' in each ? [(each as HTMLInputElement).value, (each as HTMLInputElement).checked] : [],
    ),
  );

const largest = (all: Collection[]) =>
  all.reduce<Collection | undefined>(
    (best, each) => (each.weight > (best?.weight ?? -1) ? each : best),
    undefined,
  );

/** A page may draw the collection anew, as it does for the next page of rows. */
function current(): Collection | undefined {
  if (selector) found = found?.root.isConnected ? found : collectionAt(selector);
  else if (!found?.root.isConnected)
    found = largest(collectionsIn(scope?.isConnected ? scope : document.body));
  return found;
}

const HEADINGS = 'h1, h2, h3, h4, h5, h6, [role=heading], legend, summary';
const levelOf = (heading: Element) => Number(heading.ariaLevel ?? /\d/.exec(heading.localName)?.[0] ?? 7);

/** Whether the collection is in the element, round it, or under it as its heading. */
function isMeantBy(element: Element, root: Element): boolean {
  if (ancestorsOf(root).includes(element) || ancestorsOf(element).includes(root)) return true;
  const heading = element.closest(HEADINGS);
  if (!heading) return false;
  const all = elementsIn(document.body);
  const above = all.slice(0, all.indexOf(root)).filter((each) => each.matches(HEADINGS) && isVisible(each));
  return above.findLast((each) => levelOf(each) <= levelOf(heading)) === heading;
}

export const findCollection: ExtractScript['findCollection'] = (ref, rows) => {
  forget();
  found = undefined;
  selector = rows && isValidSelector({ rows }) ? rows : undefined;
  if (rows) return selector ? (current()?.weight ?? -1) : -1;
  for (scope of ref ? ancestorsOf(elementOf(ref)) : [document.body]) {
    found = scope ? largest(collectionsIn(scope)) : undefined;
    if (found) break;
  }
  // A list that is empty may have given way to a message, and the next one on the page is not it.
  if (ref && found && !isMeantBy(elementOf(ref), found.root)) [found, scope] = [undefined, elementOf(ref)];
  return found?.weight ?? -1;
};

export const readRows: ExtractScript['readRows'] = (urls) => {
  if (!wasScrolled) forget();
  wasScrolled = false;
  const collection = current();
  const pane = paneOf('down');
  if (!collection) return undefined;
  // In a pane that holds more than the rows, something else may take up the room.
  const isOwn =
    pane &&
    (collection.root.contains(pane) || pane.textContent.trim() === collection.root.textContent.trim());
  const [state, fields] = [known(), fieldsIn(collection.root)];
  if (state.read?.fields !== fields) state.read = { fields, drawn: readCollection(collection, urls, pane) };
  return JSON.stringify({ ...state.read.drawn, blank: isOwn && !coverOf(pane) });
};

function paneOf(way: 'down' | 'right'): Element | undefined {
  const item = known().items.at(-1);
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
  const panes = (item ? piecesOf(item) : []).flatMap(
    (piece) => ancestorsOf(piece).slice(1).find(scrolls) ?? [],
  );
  // Frozen columns have a pane of their own, which only follows the one with the scroll bar.
  const hasBar = (pane: Element) =>
    /auto|scroll/.test(getComputedStyle(pane)[way === 'down' ? 'overflowY' : 'overflowX']);
  return panes.findLast(hasBar) ?? panes.at(-1);
}

const topOf = (pane: Element) => (pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top);

/** A row of a CSS grid has no box of its own. */
const rowBoxes = () =>
  known().items.map((item) =>
    (item.getClientRects().length ? item : (item.firstElementChild ?? item)).getBoundingClientRect(),
  );

/** What share of the collection's stretch in view lies between drawn rows. A short stretch counts as covered. */
function coverOf(pane: Element): number {
  const [root, boxes] = [current()?.root, rowBoxes()];
  if (!root || !boxes.length) return 1;
  const own = root.getBoundingClientRect();
  const start = root === pane ? topOf(pane) : Math.max(topOf(pane), own.top);
  const end = Math.min(topOf(pane) + pane.clientHeight, own.bottom);
  return end - start < pane.clientHeight / 2 ? 1 : coverBy(boxes, start, end);
}

export const scrollRows: ExtractScript['scrollRows'] = async (way) => {
  wasScrolled = true;
  const pane = paneOf(way === 'start' || way === 'right' ? 'right' : 'down');
  if (!pane) return false;
  const [top, left] = [pane.scrollTop, pane.scrollLeft];
  // Rows that are drawn already need not be scrolled past one screen at a time.
  const lowest = rowBoxes().reduce((most, box) => Math.max(most, box.top - topOf(pane)), pane.clientHeight);
  const overlap = pane.clientHeight * OVERLAP;
  const to = {
    top: { top: 0 },
    down: { top: top + lowest - overlap },
    back: { top: top - overlap },
    start: { left: 0 },
    right: { left: left + pane.clientWidth * 0.8 },
  }[way];
  pane.scrollTo({ ...to, behavior: 'instant' });
  const moved = pane.scrollTop !== top || pane.scrollLeft !== left;
  for (let frame = 0; moved && (frame < 2 || (frame < MOST_FRAMES && coverOf(pane) < FULL_COVER)); frame++)
    await nextFrame();
  return moved;
};

export const nextPage: ExtractScript['nextPage'] = () => {
  const root = current()?.root;
  const next = root && pagerFor(root);
  return next && refOf(next);
};

export const follower: ExtractScript['follower'] = () => {
  const collection = current();
  return collection && followerOf(collection);
};

export const addsRows: ExtractScript['addsRows'] = (ref) => {
  const control = lookUp(ref);
  return !!control && offersMore(control);
};

export const isUsable: ExtractScript['isUsable'] = (ref) => {
  const control = lookUp(ref);
  return !!control && usable(control);
};
