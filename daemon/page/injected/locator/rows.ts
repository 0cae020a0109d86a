// The row and the column that an element is in: of a table, a list, or cards that repeat.
import { textOf } from '../dom/names.ts';
import { ariaRole } from '../dom/roles.ts';
import { cellOf, headersAt, isCell, piecesOf, positionOf } from '../dom/tables.ts';
import { ancestorsOf, parentOf } from '../dom/tree.ts';
import { classesOf } from './marks.ts';
import { elementChildren, lookAlike, partsOf } from './surroundings.ts';

const RECORDED_ROW_LEVELS = 9;
const ROW_LEVELS = 14;

export const isListed = (element: Element): boolean => /^(row|listitem)$/.test(ariaRole(element));

export function siblingsOf(element: Element): Element[] {
  const parent = parentOf(element);
  return parent ? elementChildren(parent) : [element];
}

/** What stands in the element's place in the siblings of `outer`, one of its ancestors or itself. */
export function* similarSiblings(
  element: Element,
  outer: Element,
): Generator<{ twin: Element; outer: Element }> {
  const ancestors = ancestorsOf(element);
  const path = ancestors.slice(0, ancestors.indexOf(outer)).reverse();
  for (const sibling of siblingsOf(outer)) {
    if (sibling === outer || !lookAlike(sibling, outer) || !sibling.checkVisibility()) continue;
    let level = [sibling];
    for (const step of path) level = level.flatMap(elementChildren).filter((child) => lookAlike(child, step));
    for (const twin of level) yield { twin, outer: sibling };
  }
}

export const hasSimilarSibling = (element: Element, outer: Element): boolean =>
  !similarSiblings(element, outer).next().done;

function isRowOf(element: Element, outer: Element): boolean {
  if (isCell(outer) || !(isListed(outer) || hasSimilarSibling(element, outer))) return false;
  return piecesOf(outer).some((piece) => partsOf(piece, element).length > 0);
}

/** The nearest table row, list item or repeated card round the element that says something besides it. */
export function rowOf(element: Element): Element | undefined {
  return ancestorsOf(element)
    .slice(1, RECORDED_ROW_LEVELS)
    .find((outer) => isRowOf(element, outer));
}

/**
 * The texts by which a caller may name the element's row. A row's buttons often sit in a repeated box of their own,
 * so boxes are followed outwards, up to a true row or list item. The texts of other rows never count.
 */
export function rowTexts(element: Element): string[] {
  const ancestors = ancestorsOf(element);
  const others: Element[] = [];
  const texts: string[] = [];
  for (const outer of ancestors.slice(0, ROW_LEVELS)) {
    if (outer === element ? !isListed(outer) : !isRowOf(element, outer)) continue;
    const role = ariaRole(outer);
    for (const piece of piecesOf(outer))
      for (const { text, holder } of partsOf(piece, undefined, true)) {
        const above = ancestorsOf(holder);
        const between = above.slice(0, above.indexOf(piece));
        const nested = (each: Element) =>
          isListed(each) && ariaRole(each) === role && !ancestors.includes(each);
        if (!between.some((each) => others.includes(each) || nested(each))) texts.push(text);
      }
    if (isListed(outer)) break;
    others.push(...siblingsOf(outer).filter((sibling) => sibling !== outer && lookAlike(sibling, outer)));
  }
  return texts;
}

/** The ways to name the element's column: each header above it, all of them together, and its number. */
export function columnNames(element: Element): string[] {
  const position = positionOf(element);
  if (!position || position.column < 0) return columnsOf(element);
  const headers = headersAt(position.layout, position.column);
  return [...headers, headers.join(' '), String(position.column + 1)];
}

function cellsOf(row: Element): Element[] {
  return elementChildren(row).flatMap((cell) =>
    Array<Element>(Math.min((cell as HTMLTableCellElement).colSpan || 1, 100)).fill(cell),
  );
}

/** Skill files hold this reading of a header, which only counts cells, so it must not change. */
function recordedHeader(cell: Element): string | undefined {
  const row = parentOf(cell);
  const table = cell.closest('table, [role=table], [role=grid], [role=treegrid]');
  const head =
    table?.querySelector(':scope > thead > tr:last-child') ?? table?.querySelector('tr, [role=row]');
  if (!row || !head || head === row) return undefined;
  const headers = cellsOf(head);
  const heads = (element: Element) => ariaRole(element) === 'columnheader' || !textOf(element);
  if (head.parentElement?.localName !== 'thead' && !headers.every(heads)) return undefined;
  const header = headers[cellsOf(row).indexOf(cell)];
  return (header && textOf(header)) || undefined;
}

function laidOutHeader(cell: Element): string | undefined {
  const position = positionOf(cell);
  if (!position || position.layout.headerRows.includes(position.row)) return undefined;
  return headersAt(position.layout, position.column).at(-1);
}

/** The column as a skill records it: its header, if it has one, and then its number. */
export function columnsOf(element: Element): string[] {
  const cell = cellOf(element);
  const row = cell && parentOf(cell);
  if (!cell || !row) return [];
  const header = (!cell.hasAttribute('aria-colindex') && recordedHeader(cell)) || laidOutHeader(cell);
  return [header ?? [], String(cellsOf(row).indexOf(cell) + 1)].flat();
}

/** Where in `root` a part is, such as `[Owner]>a` or `div:2>span.title`. */
export function placeOf(holder: Element, root: Element): string {
  const ancestors = ancestorsOf(holder);
  const steps = ancestors.slice(0, ancestors.indexOf(root)).map((element) => {
    const header = isCell(element) && recordedHeader(element);
    if (header) return `[${header}]`;
    const index = siblingsOf(element)
      .filter(({ localName }) => localName === element.localName)
      .indexOf(element);
    return element.localName + (index > 0 ? `:${index + 1}` : '');
  });
  const classes = holder === root || cellOf(holder) ? [] : classesOf(holder);
  return (steps.reverse().join('>') || 'self') + classes.map((name) => `.${name}`).join('');
}
