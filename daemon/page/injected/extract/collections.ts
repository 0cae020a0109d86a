// What on a page is a run of records: a table, a grid, or boxes that repeat.

import { nameColumns } from '../../column-names.ts';
import type { Drawn } from '../../extract-types.ts';
import { checkedOf, isTextField, shownValue } from '../dom/fields.ts';
import { collapse, isInline, labelOf, textOf } from '../dom/names.ts';
import { ariaRole } from '../dom/roles.ts';
import {
  countIn,
  headersAt,
  isHeaderRow,
  isTable,
  layoutOf,
  type TableLayout,
  type TableRow,
} from '../dom/tables.ts';
import {
  ancestorsOf,
  childrenOf,
  elementsIn,
  isCollapsed,
  isVisible,
  parentOf,
  shadowOf,
} from '../dom/tree.ts';
import { valueIn } from '../dom/values.ts';
import { bySelector } from '../locator/candidates.ts';
import { classesOf } from '../locator/marks.ts';
import { elementChildren, lookAlike } from '../locator/surroundings.ts';

const AROUND_CONTENT = 'nav, header, footer, aside, select, [role=navigation], [role=menu], [role=tablist]';

const LOOKS =
  /^((tw|gt|css|sc|jsx|text|font|flex|col|items|justify|align|bg|border|rounded|is|has)-(?!item-)|(flex|grid|block|inline|row|col|cell|bold|italic|muted|small|large|left|right|center|truncate|ellipsis|nowrap|relative|absolute|grey|gray|light|dark)$)/;
const TOTAL =
  /^((sub-?|grand |page )?totals?|sum|(gesamt|zwischen)?summe|gesamt|totale|totaal|suma|razem|toplam|итого|всего|合計|合计|总计)\s*(\(.*\))?:?$/i;

export interface Collection {
  root: Element;
  /** How much it says. The heaviest is taken for the one that is meant. */
  weight: number;
  /** The elements of the rows that are drawn now. */
  items(): Element[];
  /** A selector named it. Its times are then read from their markup, which doesn't say "an hour ago". */
  named?: boolean;
}

export function repeatedIn(parent: Element): Element[] {
  const children = elementChildren(parent).filter(
    (child) => child.textContent.trim() && getComputedStyle(child).display !== 'inline',
  );
  const samples = [children[0], children[1], children[children.length >> 1]];
  const groups = samples.map((sample) => children.filter((child) => sample && lookAlike(child, sample)));
  return groups.reduce((best, group) => (group.length > best.length ? group : best)).filter(isVisible);
}

export function collectionsIn(scope: Element): Collection[] {
  // To ask this for each row would search a long table as many times.
  const layouts = new Set(document.querySelectorAll('table:has(table):not([role=grid], [role=table])'));
  const isInData = (element: Element) => {
    const table = element.closest('table, [role=grid], [role=table]');
    return table !== null && !layouts.has(table);
  };
  return [scope, ...elementsIn(scope)].flatMap((root): Collection | [] => {
    if (isTable(root)) {
      // A table that holds another lays the page out.
      if (!isVisible(root) || root.querySelector('table:not([role=none], [role=presentation])')) return [];
      const items = () => layoutOf(root).rows.flatMap(({ elements }) => elements.at(-1) ?? []);
      return {
        root,
        items,
        weight: 4 * (items().length + 0.1) * Math.max(1, layoutOf(root).rows[0]?.cells.length ?? 0),
      };
    }
    const isList = root.matches('ul, ol, [role=list]');
    if (root.childElementCount < (isList ? 1 : 2) || isInData(root)) return [];
    if (root !== scope && root.closest(AROUND_CONTENT)) return [];
    const items = repeatedIn(root);
    const shapes = items.slice(0, 5).map((item) => Object.keys(fieldsOf(item, false)));
    const shared = (shapes[0] ?? []).filter((key) => shapes.every((shape) => shape.includes(key))).length;
    if (items.length < (isList ? 1 : 2) || !shared) return [];
    return { root, items: () => repeatedIn(root), weight: items.length * Math.min(shared, 6) };
  });
}

/** The table that a selector matches, or the list of the items that it does. With no item, the list must be there. */
export function collectionAt(selector: string): Collection | undefined {
  const matches = bySelector({ selector }).filter(isVisible);
  const [first, other] = matches;
  if (first && isTable(first)) {
    const [table] = other ? [] : collectionsIn(first).filter(({ root }) => root === first);
    return table && { ...table, named: true };
  }
  const [outer] = bySelector({ selector: /^(.+) > [^>]+$/.exec(selector)?.[1] ?? ':not(*)' });
  // Items that are built in another way than they were are not none.
  const isEmpty =
    outer && !/(^|\s)table[^>]*$/.test(selector) && (!outer.children[0] || repeatedIn(outer).length < 2);
  const root = first ? parentOf(first) : isEmpty ? outer : undefined;
  const items = () => bySelector({ selector }).filter(isVisible);
  return root && { root, items, weight: matches.length, named: true };
}

const timeOf = (element: Element) =>
  (/time/.test(element.localName) && element.getAttribute('datetime')) || '';

function contentOf(cell: Element, named = false): string {
  const time = named && elementsIn(cell).find((each) => timeOf(each) && textOf(each) === textOf(cell));
  if (time) return timeOf(time);
  if (!cell.firstElementChild && !shadowOf(cell)) return textOf(cell);
  const fields = elementsIn(cell).filter(
    (element) =>
      element.matches('input, select, textarea, [role=checkbox], [role=switch]') && element.checkVisibility(),
  );
  const values = fields.map((field) =>
    isTextField(field) || field.localName === 'select'
      ? shownValue(field)
      : String(checkedOf(field, ariaRole(field)) ?? ''),
  );
  const picture = cell.querySelector('img[alt], [aria-label]');
  return (
    collapse([valueIn(cell), ...(textOf(cell) && !fields.some(isTextField) ? [] : values)].join(' ')) ||
    (picture ? labelOf(picture) : '')
  );
}

/** A class that says what a text is, and neither how it looks nor what a build tool called it. */
const meaningOf = (element: Element) =>
  element.getAttribute('itemprop') ??
  element.getAttribute('data-label') ??
  classesOf(element).findLast((name) => /^[a-z]{3,}([-_]+[a-z]{2,})*$/i.test(name) && !LOOKS.test(name));

/** A box's texts, each under the name of the element that holds it. `holders` gets those elements. */
function fieldsOf(
  item: Element,
  urls: boolean,
  named = false,
  holders?: Map<string, Element>,
): Record<string, string> {
  const fields: Record<string, string> = {};
  const counts = new Map<string, number>();
  const add = (holder: Element, text: string, given?: string) => {
    if (!/[\p{L}\p{N}]/u.test(text)) return;
    const above = ancestorsOf(holder);
    // A text without a name of its own would move up a column in a row that lacks the one before it.
    const lineage = above.slice(0, Math.min(above.indexOf(item), named ? Infinity : 1));
    const base =
      given ??
      (lineage.map(meaningOf).find(Boolean) ||
        (holder.localName === 'a' ? 'link' : /^h\d$/.test(holder.localName) ? 'title' : 'text'));
    let name = base;
    let number = counts.get(base) ?? 1;
    while (name in fields) name = `${base} ${++number}`;
    counts.set(base, number);
    fields[name] = text;
    holders?.set(name, holder);
    const link = urls && (holder.closest('a[href]') ?? holder.querySelector('a[href]'));
    if (link) fields[`${name} URL`] = (link as HTMLAnchorElement).href;
  };
  const visit = (element: Element) => {
    if (isCollapsed(element, getComputedStyle(element))) return;
    const nodes = childrenOf(element);
    const hasOwnText = nodes.some((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data));
    const isLine = elementChildren(element).every((child) => isInline(getComputedStyle(child)));
    if (named && timeOf(element)) return;
    const isPrice = isLine && element.querySelector(':scope > :is(sup, del, s)');
    if ((hasOwnText && isLine) || isPrice) return add(element, collapse(valueIn(element)));
    for (const node of nodes) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text) add(element, collapse(node.data));
    }
  };
  visit(item);
  for (const time of named ? elementsIn(item).filter(timeOf) : []) add(time, timeOf(time), 'date');
  return fields;
}

const numberOf = (item: Element | undefined) =>
  item && (countIn(item, 'aria-rowindex') ?? countIn(item, 'aria-posinset'));

/** A virtual list reuses its elements, so a row is known by its number, or else by how far down the pane it is. */
function positionOf(item: Element, pane: Element | undefined): number {
  const stated = numberOf(item);
  if (stated) return stated;
  const { top, left } = (
    item.getClientRects().length ? item : (item.firstElementChild ?? item)
  ).getBoundingClientRect();
  const origin = pane && pane !== document.scrollingElement ? pane.getBoundingClientRect().top : 0;
  // Cards in a grid stand side by side.
  return (
    Math.round(top - origin + (pane?.scrollTop ?? 0)) +
    (item.matches('tr, [role=row]') ? 0 : Math.round(left) / 100_000)
  );
}

export function readCollection(collection: Collection, urls: boolean, pane: Element | undefined): Drawn {
  const drawn = readInAnyOrder(collection, urls, pane);
  drawn.rows.sort((a, b) => a.position - b.position);
  return { ...drawn, numbered: collection.items().every(numberOf) };
}

/** Leaves out a note such as "No data" or a group's title, which span the row, the header again, and totals. */
function recordsIn({ headerRows, rows }: TableLayout): TableRow[] {
  const textsOf = ({ cells }: TableRow) => cells.map((cell) => collapse(cell?.textContent ?? ''));
  const headers = headerRows.map((row) => textsOf(row).join('\t'));
  const isWide = [...headerRows, ...rows].some(({ cells }) => cells.length > 1);
  return rows.filter((row) => {
    const [texts, cells] = [textsOf(row), new Set(row.cells.filter(Boolean))];
    if (row.elements[0]?.closest('tfoot') || (isWide && cells.size < 2)) return false;
    if (headers.includes(texts.join('\t')) || (isWide && headers.length && isHeaderRow(row))) return false;
    // A customer may be called Total, but then the row is like any other.
    const standsOut = row === rows.at(-1) || cells.size < texts.length || texts.includes('');
    return !(standsOut && TOTAL.test(texts.find(Boolean) ?? ''));
  });
}

export interface NamedRow {
  /** A grid with pinned columns draws one row as several. */
  elements: Element[];
  cells: Record<string, string>;
  holders: Map<string, Element>;
}

/** The rows that are drawn now, with the columns' names that `extract` gives. */
export function namedRows({ root, items, named }: Collection): NamedRow[] {
  if (!isTable(root))
    return items().map((item) => {
      const holders = new Map<string, Element>();
      return { elements: [item], cells: fieldsOf(item, false, named, holders), holders };
    });
  const layout = layoutOf(root);
  const width = layout.rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const names = nameColumns(
    Array.from({ length: width }, (_, at) => [String(at), headersAt(layout, at).join(' ')]),
  );
  return recordsIn(layout).map(({ elements, cells }) => {
    const holders = new Map(cells.flatMap((cell, at) => (cell ? [[names[at] ?? '', cell] as const] : [])));
    const texts = [...holders].map(([name, cell]) => [name, contentOf(cell, named)]);
    return { elements, cells: Object.fromEntries(texts), holders };
  });
}

function readInAnyOrder(
  { root, items, named }: Collection,
  urls: boolean,
  pane: Element | undefined,
): Omit<Drawn, 'numbered'> {
  if (!isTable(root)) {
    const rows = items().map((item) => ({
      position: positionOf(item, pane),
      cells: fieldsOf(item, urls, named),
    }));
    const names = new Set(rows.flatMap(({ cells }) => Object.keys(cells)));
    const [first] = items();
    return {
      columns: [...names].map((name) => [name, name]),
      rows,
      total: first && countIn(first, 'aria-setsize'),
    };
  }
  const layout = layoutOf(root);
  const columns = new Map<string, string>();
  const width = [...layout.headerRows, ...layout.rows].reduce(
    (most, { cells }) => Math.max(most, cells.length),
    0,
  );
  const keyOf = (column: number, suffix = '') => String(column).padStart(4, '0') + suffix;
  const nameAt = (column: number) => headersAt(layout, column).join(' ');
  for (let column = 0; column < width; column++)
    if (nameAt(column)) columns.set(keyOf(column), nameAt(column));
  const rows = recordsIn(layout).map(({ elements: [element], cells: drawn }) => {
    const cells: Record<string, string> = {};
    for (const [column, cell] of drawn.entries()) {
      if (!cell) continue;
      cells[keyOf(column)] = contentOf(cell, named);
      if (!columns.has(keyOf(column))) columns.set(keyOf(column), '');
      const link = urls && cell.querySelector<HTMLAnchorElement>('a[href]');
      if (!link) continue;
      cells[keyOf(column, ' URL')] = link.href;
      columns.set(keyOf(column, ' URL'), `${nameAt(column) || `Column ${column + 1}`} URL`);
    }
    return { position: positionOf(element as Element, pane), cells };
  });
  const stated = countIn(root, 'aria-rowcount');
  const others = layout.headerRows.length + layout.rows.length - rows.length;
  return {
    columns: [...columns],
    rows,
    total: stated && stated - others,
    width: countIn(root, 'aria-colcount'),
  };
}
