// What on a page is a run of records: a table, a grid, or boxes that repeat.
import type { Drawn } from '../../extract-types.ts';
import { checkedOf, isTextField, shownValue } from '../dom/fields.ts';
import { collapse, isInline, labelOf, textOf } from '../dom/names.ts';
import { ariaRole } from '../dom/roles.ts';
import { countIn, headersAt, isTable, layoutOf } from '../dom/tables.ts';
import { childrenOf, elementsIn, isCollapsed, isVisible } from '../dom/tree.ts';
import { classesOf } from '../locator/marks.ts';
import { elementChildren, lookAlike } from '../locator/surroundings.ts';

const AROUND_CONTENT = 'nav, header, footer, aside, select, [role=navigation], [role=menu], [role=tablist]';

export interface Collection {
  root: Element;
  /** How much it says. The heaviest is taken for the one that is meant. */
  weight: number;
  /** The elements of the rows that are drawn now. */
  items(): Element[];
}

function repeatedIn(parent: Element): Element[] {
  const children = elementChildren(parent).filter(
    (child) => child.textContent.trim() && !isInline(getComputedStyle(child)),
  );
  const samples = [children[0], children[1], children[children.length >> 1]];
  const groups = samples.map((sample) => children.filter((child) => sample && lookAlike(child, sample)));
  return groups.reduce((best, group) => (group.length > best.length ? group : best)).filter(isVisible);
}

export function collectionsIn(scope: Element): Collection[] {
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
    if (
      root.childElementCount < (isList ? 1 : 2) ||
      root.closest('table:not(:has(table)), [role=grid], [role=table]')
    )
      return [];
    if (root !== scope && root.closest(AROUND_CONTENT)) return [];
    const items = repeatedIn(root);
    const shapes = items.slice(0, 5).map((item) => Object.keys(fieldsOf(item, false)));
    const shared = (shapes[0] ?? []).filter((key) => shapes.every((shape) => shape.includes(key))).length;
    if (items.length < (isList ? 1 : 2) || !shared) return [];
    return { root, items: () => repeatedIn(root), weight: items.length * Math.min(shared, 6) };
  });
}

function contentOf(cell: Element): string {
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
    collapse([textOf(cell), ...(textOf(cell) && !fields.some(isTextField) ? [] : values)].join(' ')) ||
    (picture ? labelOf(picture) : '')
  );
}

/** A box's texts, each under the name of the element that holds it. */
function fieldsOf(item: Element, urls: boolean): Record<string, string> {
  const fields: Record<string, string> = {};
  const add = (holder: Element, text: string) => {
    if (!/[\p{L}\p{N}]/u.test(text)) return;
    const base =
      (holder !== item && classesOf(holder).at(-1)) ||
      (holder.localName === 'a' ? 'link' : /^h\d$/.test(holder.localName) ? 'title' : 'text');
    let name = base;
    for (let number = 2; name in fields; number++) name = `${base} ${number}`;
    fields[name] = text;
    const link = urls && (holder.closest('a[href]') ?? holder.querySelector('a[href]'));
    if (link) fields[`${name} URL`] = (link as HTMLAnchorElement).href;
  };
  const visit = (element: Element) => {
    if (isCollapsed(element, getComputedStyle(element))) return;
    const nodes = childrenOf(element);
    const hasOwnText = nodes.some((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data));
    const isLine = elementChildren(element).every((child) => isInline(getComputedStyle(child)));
    if (hasOwnText && isLine) return add(element, textOf(element));
    for (const node of nodes) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text) add(element, collapse(node.data));
    }
  };
  visit(item);
  return fields;
}

const numberOf = (item: Element | undefined) =>
  item && (countIn(item, 'aria-rowindex') ?? countIn(item, 'aria-posinset'));

/** A virtual list reuses its elements, so a row is known by its number, or else by how far down the pane it is. */
function positionOf(item: Element, pane: Element | undefined): number {
  const stated = numberOf(item);
  if (stated) return stated;
  const { top, left } = item.getBoundingClientRect();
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

function readInAnyOrder(
  { root, items }: Collection,
  urls: boolean,
  pane: Element | undefined,
): Omit<Drawn, 'numbered'> {
  if (!isTable(root)) {
    const rows = items().map((item) => ({ position: positionOf(item, pane), cells: fieldsOf(item, urls) }));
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
  // A note such as "No data", or the title of a group, spans the whole row.
  const records = layout.rows.filter(({ cells }) => width < 2 || new Set(cells.filter(Boolean)).size > 1);
  const rows = records.map(({ elements: [element], cells: drawn }) => {
    const cells: Record<string, string> = {};
    for (const [column, cell] of drawn.entries()) {
      if (!cell) continue;
      cells[keyOf(column)] = contentOf(cell);
      if (!columns.has(keyOf(column))) columns.set(keyOf(column), '');
      const link = urls && cell.querySelector<HTMLAnchorElement>('a[href]');
      if (!link) continue;
      cells[keyOf(column, ' URL')] = link.href;
      columns.set(keyOf(column, ' URL'), `${nameAt(column) || `Column ${column + 1}`} URL`);
    }
    return { position: positionOf(element as Element, pane), cells };
  });
  const stated = countIn(root, 'aria-rowcount');
  return {
    columns: [...columns],
    rows,
    total: stated && stated - layout.headerRows.length,
    width: countIn(root, 'aria-colcount'),
  };
}
