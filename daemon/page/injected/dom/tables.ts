// A table or ARIA grid as rows and columns, whatever its spans, pinned columns or separate header.
import { labelOf, textOf } from './names.ts';
import { ariaRole, CELLS } from './roles.ts';
import { ancestorsOf, childrenOf } from './tree.ts';

const TABLES = new Set(['table', 'grid', 'treegrid']);
const WIDEST = 1000;
/** How far up a table and the one that holds its fixed header may meet. */
const HEADER_LEVELS = 4;

export interface TableRow {
  /** A grid with pinned columns draws one row as several elements. */
  elements: Element[];
  /** By column, from 0. A cell that spans is in each of its places; a column that is not drawn has none. */
  cells: (Element | undefined)[];
  /** Its `aria-rowindex`. */
  index?: number;
}

export interface TableLayout {
  headerRows: TableRow[];
  rows: TableRow[];
  rowOf: Map<Element, TableRow>;
}

export const isTable = (element: Element): boolean => TABLES.has(ariaRole(element));
export const isCell = (element: Element): boolean => CELLS.has(ariaRole(element));
export const cellOf = (element: Element): Element | undefined => ancestorsOf(element).find(isCell);

/** An attribute's value, if it is a whole number above 0. */
export function countIn(element: Element, attribute: string): number | undefined {
  const value = Number(element.getAttribute(attribute));
  return Number.isInteger(value) && value > 0 ? value : undefined;
}

const isDrawn = (element: Element) =>
  element.checkVisibility() || getComputedStyle(element).display === 'contents';

/** The outermost drawn elements below `root` that pass the test, leaving out nested tables. */
function outermost(root: Element, test: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of childrenOf(root)) {
    if (!(child instanceof Element) || !isDrawn(child)) continue;
    if (test(child)) found.push(child);
    else if (!isTable(child)) outermost(child, test, found);
  }
  return found;
}

function rowsIn(table: Element): TableRow[] {
  const rows: TableRow[] = [];
  const byIndex = new Map<number | undefined, TableRow>();
  let spans: { cell: Element; column: number; last: number }[] = [];
  for (const element of outermost(table, (each) => each.localName === 'tr' || ariaRole(each) === 'row')) {
    // Libraries measure their columns with a hidden row of no height.
    if ((element.ariaHidden === 'true' || element.matches('thead[role=none] > *')) && !element.clientHeight)
      continue;
    const index = countIn(element, 'aria-rowindex');
    const known = byIndex.get(index);
    const row = known ?? { elements: [], cells: [], index };
    if (!known) rows.push(row);
    if (index) byIndex.set(index, row);
    row.elements.push(element);
    spans = spans.filter(({ cell, last }) => last >= rows.length && sameGroup(cell, element));
    for (const { cell, column } of spans) row.cells[column] = cell;

    let column = 0;
    for (const cell of outermost(element, (each) => /^t[dh]$/.test(each.localName) || isCell(each))) {
      while (row.cells[column]) column++;
      column = Math.min(countIn(cell, 'aria-colindex') ?? column + 1, WIDEST) - 1;
      const end = Math.min(column + (countIn(cell, 'colspan') ?? countIn(cell, 'aria-colspan') ?? 1), WIDEST);
      const height = cell.getAttribute('rowspan') === '0' ? Infinity : (countIn(cell, 'rowspan') ?? 1);
      for (; column < end; column++) {
        row.cells[column] = cell;
        if (height > 1) spans.push({ cell, column, last: rows.length + height - 1 });
      }
    }
  }
  // A virtual grid reuses its elements in any order.
  return rows.every(({ index }) => index) ? rows.sort((a, b) => Number(a.index) - Number(b.index)) : rows;
}

const sameGroup = (cell: Element, row: Element) => cell.parentElement?.parentElement === row.parentElement;

export function isHeaderRow({ elements, cells }: TableRow): boolean {
  if (elements[0]?.parentElement?.localName === 'thead') return true;
  const heads = (cell?: Element) =>
    cell && ariaRole(cell) === 'columnheader' && !/^row/.test(cell.getAttribute('scope') ?? '');
  return cells.some(heads) && cells.every((cell) => !cell || heads(cell) || !cell.textContent.trim());
}

/** A header may come last in the markup, so as to be drawn over the rows. A footer lies below the last of them. */
function headerFirst(rows: TableRow[]): TableRow[] {
  const [last, before] = [rows.at(-1), rows.at(-2)];
  const topOf = ({ elements: [element] }: TableRow) => element?.getBoundingClientRect().top ?? 0;
  return last && before && isHeaderRow(last) && topOf(last) < topOf(before)
    ? [last, ...rows.slice(0, -1)]
    : rows;
}

function split(all: TableRow[]): [headers: TableRow[], body: TableRow[]] {
  const rows = headerFirst(all);
  const groupOf = (row?: TableRow) => row?.elements[0]?.closest('thead, tbody, [role=rowgroup]');
  const headerGroup = rows[0] && isHeaderRow(rows[0]) && groupOf(rows[0]);
  // A row of filters has plain cells, but sits in the header's own group.
  const apart = headerGroup && headerGroup.localName !== 'tbody' && groupOf(rows.at(-1)) !== headerGroup;
  const start = rows.findIndex((row) => (apart ? groupOf(row) !== headerGroup : !isHeaderRow(row)));
  return start < 0 ? [rows, []] : [rows.slice(0, start), rows.slice(start)];
}

/** A header that stays while the rows scroll is often a table of its own, just before theirs. */
function separateHeader(table: Element, width: number): TableRow[] {
  for (const outer of ancestorsOf(table).slice(1, 1 + HEADER_LEVELS)) {
    const tables = outermost(outer, isTable);
    const before = tables[tables.indexOf(table) - 1];
    if (!before) continue;
    const [headers, body] = split(rowsIn(before));
    // It may have one more column, above the scroll bar.
    const extra = (headers.at(-1)?.cells.length ?? 0) - width;
    return !body.length && (extra === 0 || extra === 1) ? headers : [];
  }
  return [];
}

const layouts = new Map<Element, TableLayout>();

/** The answer is kept until the running script ends, so that a search lays each table out once. */
export function layoutOf(table: Element): TableLayout {
  const known = layouts.get(table);
  if (known) return known;
  const [own, rows] = split(rowsIn(table));
  const headerRows = own.length || !rows[0] ? own : separateHeader(table, rows[0].cells.length);
  const rowOf = new Map([...own, ...rows].flatMap((row) => row.elements.map((each) => [each, row] as const)));
  if (!layouts.size) void Promise.resolve().then(() => layouts.clear());
  layouts.set(table, { headerRows, rows, rowOf });
  return { headerRows, rows, rowOf };
}

/** The texts above a column, from the top. */
export function headersAt({ headerRows }: TableLayout, column: number): string[] {
  const cells = new Set(headerRows.flatMap(({ cells }) => cells[column] ?? []));
  return [...cells].flatMap((cell) => textOf(cell) || labelOf(cell) || []);
}

/** Where in its table an element is. */
export function positionOf(
  element: Element,
): { layout: TableLayout; row: TableRow; column: number } | undefined {
  const ancestors = ancestorsOf(element);
  const table = ancestors.slice(1).find(isTable);
  if (!table) return undefined;
  const layout = layoutOf(table);
  const row = ancestors.map((outer) => layout.rowOf.get(outer)).find(Boolean);
  return row && { layout, row, column: row.cells.findIndex((cell) => cell && ancestors.includes(cell)) };
}

/** All the elements that draw this row. */
export function piecesOf(row: Element): Element[] {
  const numbered = row.hasAttribute('aria-rowindex') && ariaRole(row) === 'row';
  return (numbered && positionOf(row)?.row.elements) || [row];
}
