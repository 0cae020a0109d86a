// The lists that an element is in, and how to find each list, its rows and that element again on other data.
import type { InList } from '../../contract/handoffs.ts';
import type { Target } from '../../contract/skill-steps.ts';
import { nameOf, textOf } from '../../page/injected/dom/names.ts';
import { ariaRole } from '../../page/injected/dom/roles.ts';
import { isSensitive } from '../../page/injected/dom/sensitive.ts';
import { cellOf, isCell, isTable } from '../../page/injected/dom/tables.ts';
import { ancestorsOf, elementsIn, parentOf } from '../../page/injected/dom/tree.ts';
import {
  type Collection,
  collectionAt,
  type NamedRow,
  namedRows,
  repeatedIn,
} from '../../page/injected/extract/collections.ts';
import { followerOf } from '../../page/injected/extract/follower.ts';
import { pagerFor } from '../../page/injected/extract/pager.ts';
import { bySelector } from '../../page/injected/locator/candidates.ts';
import { locate } from '../../page/injected/locator/locate.ts';
import { classesOf } from '../../page/injected/locator/marks.ts';
import { columnsOf, siblingsOf } from '../../page/injected/locator/rows.ts';
import { isField, lookAlike } from '../../page/injected/locator/surroundings.ts';
import type { Purpose } from '../script-types.ts';

const LEVELS = 14;
const MOST_ROWS = 1000;

export interface List {
  selector: string;
  collection: Collection;
  rows: NamedRow[];
}

const withClass = ({ localName }: Element, name?: string) => localName + (name ? `.${CSS.escape(name)}` : '');
const lastingClasses = (element: Element) => classesOf(element).filter((name) => !/\d/.test(name));
const hasOwnId = (element: Element) => /^[A-Za-z][A-Za-z_-]*$/.test(element.getAttribute('id') ?? '');

/** The element among its siblings: by its id or a class of its own, or else by its place. */
function stepTo(element: Element): string {
  if (hasOwnId(element)) return `${element.localName}#${element.getAttribute('id')}`;
  const others = siblingsOf(element).filter(
    (other) => other !== element && other.localName === element.localName,
  );
  const own = lastingClasses(element).find(
    (name) => !others.some(({ classList }) => classList.contains(name)),
  );
  if (own || !others.length) return withClass(element, own);
  const place = siblingsOf(element)
    .filter(({ localName }) => localName === element.localName)
    .indexOf(element);
  return `${element.localName}:nth-of-type(${place + 1})`;
}

/** The shortest path that only this element has, and that says more than its tag. */
export function selectorFor(element: Element): string {
  let path = stepTo(element);
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    if (/[#.]/.test(path) && bySelector({ selector: path }).length === 1) break;
    path = `${stepTo(outer)} > ${path}`;
    if (outer === document.body) break;
  }
  return path;
}

function selectorOfListAt(outer: Element): string | undefined {
  if (isTable(outer)) return selectorFor(outer);
  const parent = parentOf(outer);
  if (!parent || isCell(outer) || outer.matches('tr, tbody, thead, tfoot, [role=row], [role=rowgroup]'))
    return undefined;
  const items = repeatedIn(parent);
  if (!items.includes(outer) || (items.length < 2 && outer.localName !== 'li')) return undefined;
  const shared = lastingClasses(outer).find((name) =>
    items.every(({ classList }) => classList.contains(name)),
  );
  return `${selectorFor(parent)} > ${withClass(outer, shared)}`;
}

/** The parts of a page or of a card repeat too, but they have few names in common. */
function weightOf({ rows, collection }: List): number {
  const names = rows.slice(0, 5).map(({ cells }) => Object.keys(cells));
  const shared = (names[0] ?? []).filter((name) => names.every((each) => each.includes(name))).length;
  const likeness = shared / Math.max(1, new Set(names.flat()).size);
  return (isTable(collection.root) ? 4 : likeness) * rows.length * Math.min(shared, 6);
}

/** The likeliest first. */
export function listsAround(element: Element, most = Number.POSITIVE_INFINITY): List[] {
  const lists = ancestorsOf(element)
    .slice(0, LEVELS)
    .flatMap((outer) => {
      const selector = selectorOfListAt(outer);
      const collection = selector && collectionAt(selector);
      if (!selector || !collection || collection.items().length > most) return [];
      return { selector, collection, rows: namedRows(collection).map(withoutSecrets) };
    });
  return lists.filter(weightOf).sort((a, b) => weightOf(b) - weightOf(a));
}

function withoutSecrets(row: NamedRow): NamedRow {
  const isOpen = (name: string) =>
    ![...(row.holders.get(name)?.querySelectorAll('input, textarea') ?? [])].some((field) =>
      isSensitive(field),
    );
  return { ...row, cells: Object.fromEntries(Object.entries(row.cells).filter(([name]) => isOpen(name))) };
}

/** The columns that say which record a row is: its name, and its number if it has one. */
export function keyOf({ rows }: List): string[] {
  const [first] = rows;
  const valuesIn = (name: string) => rows.map(({ cells }) => cells[name] ?? '');
  const filled = Object.keys(first?.cells ?? {}).filter((name) => {
    const values = valuesIn(name);
    const isCounted = values.length > 1 && values.every((value, at) => Number.parseInt(value, 10) === at + 1);
    const isEdited = first?.holders.get(name)?.querySelector('input, select, textarea');
    return (
      values.every((value) => value && !/\bago\b|^\d{4}-\d\d-\d\dT/.test(value)) &&
      !isCounted &&
      !isEdited &&
      !/[|{}]/.test(name)
    );
  });
  const spread = (name: string) => new Set(valuesIn(name)).size;
  const isNumber = (name: string, at: number) =>
    spread(name) === rows.length &&
    valuesIn(name).every((value) => (at ? /^(#|[A-Z]+-?)\d+$/ : /^\S*\d$/).test(value));
  const number = filled.find(isNumber);
  const worded = filled.filter(
    (name) => name !== number && valuesIn(name).every((value) => /\p{L}/u.test(value)),
  );
  const [name] = worded.toSorted(
    (a, b) => Math.min(spread(b), rows.length / 2) - Math.min(spread(a), rows.length / 2),
  );
  const key = [number ?? [], name && (spread(name) > 1 || !number) ? name : []].flat();
  const tellsApart = (names: string[]) =>
    new Set(rows.map(({ cells }) => names.map((each) => cells[each]).join('\t'))).size;
  for (const other of filled)
    if (tellsApart([...key, other]) > tellsApart(key) || !key.length) key.push(other);
  return key;
}

/** The path from a row down to the element. */
function pathIn(row: Element, element: Element): string {
  const lineage = ancestorsOf(element);
  return lineage
    .slice(0, lineage.indexOf(row))
    .reverse()
    .map((each) => stepTo(each).replace(/#.*/, ''))
    .join(' > ');
}

function targetIn(list: List, row: NamedRow, element: Element, purpose: Purpose): Target | undefined {
  const box = row.elements.find((each) => ancestorsOf(element).includes(each));
  if (!box) return undefined;
  const role = ariaRole(element) || undefined;
  const [rows, cells] = [
    list.selector,
    Object.fromEntries(keyOf(list).map((name) => [name, row.cells[name] ?? ''])),
  ];
  const base = { role, hints: { tag: element.localName } };
  const found = (target: Target) =>
    locate({ ...base, ...target, rows }, { recorded: true, all: true, exact: true, purpose }).elements;
  const name = purpose === 'act' && !isField(element) && box !== element && nameOf(element);
  // What only this row says is its data. A button says what it does, unless it names the row.
  const isLasting =
    name &&
    !Object.values(cells).some((text) => name.includes(text)) &&
    (role === 'button' || (role === 'link' && (found({ name }).length > 1 || list.rows.length === 1)));
  const column = isTable(list.collection.root) ? columnsOf(element)[0] : undefined;
  const inner = pathIn(column ? (cellOf(element) ?? box) : box, element);
  const ways: Target[] = [
    ...(isLasting ? [{ name }, { name, column }] : []),
    ...(column ? [{ column }, { column, css: inner || undefined }] : []),
    { css: isTable(list.collection.root) ? inner || undefined : [rows, inner].filter(Boolean).join(' > ') },
  ];
  const way = ways.find((each) => {
    const all = found({ ...each, cells });
    return all.includes(element) && all.filter((other) => ancestorsOf(other).includes(box)).length === 1;
  });
  return way && { ...base, ...way };
}

export function inLists(element: Element, purpose: Purpose): InList[] {
  const lineage = ancestorsOf(element);
  return listsAround(element, MOST_ROWS)
    .slice(0, 3)
    .flatMap((list) => {
      const index = list.rows.findIndex(({ elements }) => elements.some((box) => lineage.includes(box)));
      const row = list.rows[index];
      const target = row && targetIn(list, row, element, purpose);
      if (!target) return [];
      const follower = loneFollower(list);
      return { rows: list.selector, key: keyOf(list), cells: row.cells, index, target, follower };
    });
}

/** The words of a control below a list that has no pager. */
export function loneFollower({ collection }: List): string | undefined {
  const words = followerOf(collection);
  return words && !pagerFor(collection.root) ? words : undefined;
}

/** Where in its row the element is, if a like one with other words stands elsewhere in it, as a code and a title do. */
export function slotIn(row: Element, element: Element): string | undefined {
  const isRival = (other: Element) =>
    other.localName === element.localName &&
    !other.contains(element) &&
    !element.contains(other) &&
    textOf(other);
  if (textOf(element).length < 3 || !elementsIn(row).some(isRival)) return undefined;
  // Among a row's tags, any may be the one.
  const like = siblingsOf(row).filter((other) => lookAlike(other, row));
  const isTag =
    !isCell(element) && new Set(like.map((each) => each.querySelectorAll(element.localName).length)).size > 1;
  return `${row.localName} > ${isTag ? pathIn(row, element).replace(/:nth-of-type\(\d+\)$|(?<=\bli):nth-of-type\(\d+\)/g, '') : pathIn(row, element)}`;
}

/** The list that an element is in, or whose rows a box ticks from above them, if it goes on to another page. */
export function goesOn(element: Element): boolean {
  const root = tickedList(element) ?? listsAround(element, MOST_ROWS)[0]?.collection.root;
  return Boolean(root && pagerFor(root));
}

/** The list whose every row this box ticks. */
export function tickedList(box: Element): Element | undefined {
  if (ariaRole(box) !== 'checkbox') return undefined;
  const lineage = ancestorsOf(box);
  const isInHeader = lineage.some(
    (outer) => outer.localName === 'thead' || ariaRole(outer) === 'columnheader',
  );
  const said = `${nameOf(box)} ${box.getAttribute('class')} ${box.getAttribute('id')}`;
  if (!isInHeader && !/(select|check|toggle|checkbox)[ _-]?all/i.test(said)) return undefined;
  for (const outer of lineage) {
    const other = elementsIn(outer).findLast((each) => each !== box && ariaRole(each) === 'checkbox');
    if (other) return listsAround(other, MOST_ROWS)[0]?.collection.root;
  }
  return undefined;
}
