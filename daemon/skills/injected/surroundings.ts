// What stands round an element: its row, its column, the text beside it and the titles above it.
import { isTextField } from '../../page/injected/dom/fields.ts';
import { collapse, isInline, labelOf, proseOf, textOf } from '../../page/injected/dom/names.ts';
import { ariaRole, CELLS, CONTROLS } from '../../page/injected/dom/roles.ts';
import {
  ancestorsOf,
  childrenOf,
  elementsIn,
  isCollapsed,
  isVisible,
  parentOf,
} from '../../page/injected/dom/tree.ts';
import { classesOf } from './marks.ts';
import { isSensitive } from './sensitive.ts';

export const LONGEST_TEXT = 200;
const LONGEST_LABEL = 60;
const SENTENCE = /(\s\S+){3}[.!]$/;
const MAX_PARTS = 60;
const FIELDS = 'input:not([type=hidden], [type=submit], [type=button]), select, textarea, [contenteditable]';
const TITLES = 'h1, h2, h3, h4, h5, h6, legend, caption, summary, [role=heading]';

export const isField = (element: Element): boolean => element.matches(FIELDS);
export const isListed = (element: Element): boolean => /^(row|listitem)$/.test(ariaRole(element));

const elementChildren = (element: Element) => childrenOf(element).filter((node) => node instanceof Element);
const cellOf = (element: Element) => ancestorsOf(element).find((outer) => CELLS.has(ariaRole(outer)));

export function siblingsOf(element: Element): Element[] {
  const parent = parentOf(element);
  return parent ? elementChildren(parent) : [element];
}

export interface TextPart {
  text: string;
  holder: Element;
}

/** The texts that a reader would take as separate, in order. What is in `except` is left out. */
export function partsOf(root: Element, except?: Element): TextPart[] {
  const parts: TextPart[] = [];
  const avoided = except ? ancestorsOf(except) : [];
  const add = (holder: Element, text: string) => {
    if (text && text.length <= LONGEST_TEXT) parts.push({ text, holder });
  };
  const visit = (element: Element) => {
    if (parts.length >= MAX_PARTS || element === except || isCollapsed(element, getComputedStyle(element)))
      return;
    if (isTextField(element))
      return add(element, except && !isSensitive(element) ? collapse(element.value) : '');
    if (element instanceof HTMLImageElement) return add(element, collapse(element.alt));
    const inner = elementChildren(element);
    const oneLine = inner.every((child) => isInline(getComputedStyle(child)));
    const whole = oneLine && !avoided.includes(element) ? textOf(element) : '';
    add(element, whole);
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text && inner.length && collapse(child.data) !== whole)
        add(element, collapse(child.data));
    }
  };
  visit(root);
  return parts;
}

/** Where in `root` a part is, such as `[Owner]>a` or `div:2>span.title`. */
export function placeOf(holder: Element, root: Element): string {
  const lineage = ancestorsOf(holder);
  const steps = lineage.slice(0, lineage.indexOf(root)).map((element) => {
    const header = CELLS.has(ariaRole(element)) && headerOf(element);
    if (header) return `[${header}]`;
    const index = siblingsOf(element)
      .filter(({ localName }) => localName === element.localName)
      .indexOf(element);
    return element.localName + (index > 0 ? `:${index + 1}` : '');
  });
  const classes = holder === root || cellOf(holder) ? [] : classesOf(holder);
  return (steps.reverse().join('>') || 'self') + classes.map((name) => `.${name}`).join('');
}

const lookAlike = (a: Element, b: Element) => {
  if (a.localName !== b.localName) return false;
  const [first, second] = [classesOf(a), classesOf(b)];
  return first.length ? first.some((name) => second.includes(name)) : !second.length;
};

/** What stands in the element's place in the siblings of `outer`, one of its ancestors or itself. */
export function* similarSiblings(
  element: Element,
  outer: Element,
): Generator<{ twin: Element; outer: Element }> {
  const lineage = ancestorsOf(element);
  const path = lineage.slice(0, lineage.indexOf(outer)).reverse();
  for (const sibling of siblingsOf(outer)) {
    if (sibling === outer || !lookAlike(sibling, outer) || !sibling.checkVisibility()) continue;
    let level = [sibling];
    for (const step of path) level = level.flatMap(elementChildren).filter((child) => lookAlike(child, step));
    for (const twin of level) yield { twin, outer: sibling };
  }
}

export const hasSimilarSibling = (element: Element, outer: Element): boolean =>
  !similarSiblings(element, outer).next().done;

/** The nearest table row, list item or repeated card round the element that says something besides it. */
export function rowOf(element: Element): Element | undefined {
  return ancestorsOf(element)
    .slice(1, 9)
    .find(
      (outer) =>
        !CELLS.has(ariaRole(outer)) &&
        (isListed(outer) || hasSimilarSibling(element, outer)) &&
        partsOf(outer, element).length > 0,
    );
}

function cellsOf(row: Element): Element[] {
  return elementChildren(row).flatMap((cell) =>
    Array<Element>(Math.min((cell as HTMLTableCellElement).colSpan || 1, 100)).fill(cell),
  );
}

function headerOf(cell: Element): string | undefined {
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

/** The header of the element's column, if it has one, and then the column's number. */
export function columnsOf(element: Element): string[] {
  const cell = cellOf(element);
  const row = cell && parentOf(cell);
  if (!cell || !row) return [];
  return [headerOf(cell) ?? [], String(cellsOf(row).indexOf(cell) + 1)].flat();
}

const isControl = (element: Element) => CONTROLS.has(ariaRole(element)) && ariaRole(element) !== 'link';

/** The first text among the nodes. False if a control comes first, or a block too large for a label. */
function firstText(nodes: Node[]): string | false | undefined {
  for (const node of nodes) {
    if (node instanceof Text && collapse(node.data)) return collapse(node.data);
    if (!(node instanceof Element) || !isVisible(node)) continue;
    if ((node as HTMLLabelElement).control || [node, ...elementsIn(node)].some(isControl)) return false;
    const [text = '', ...more] = proseOf(node).split('\n');
    if (more.length > 1 || text.includes('\t')) return false;
    if (/[\p{L}\p{N}]/u.test(text)) return text;
  }
  return undefined;
}

/** The short texts that stand beside the element and may label it, nearest first. */
export function textsBeside(element: Element): string[] {
  const texts: (string | false | undefined)[] = [];
  const trailing = /^(checkbox|radio|switch)$/.test(ariaRole(element));
  for (const inner of ancestorsOf(element).slice(0, 4)) {
    const outer = parentOf(inner);
    if (!outer) break;
    const nodes = childrenOf(outer);
    const index = nodes.indexOf(inner);
    const before = firstText(nodes.slice(0, index).reverse());
    const after = () => firstText(nodes.slice(index + 1));
    const alone = isField(element) && !elementsIn(outer).some((other) => other !== element && isField(other));
    if (trailing && (alone || !firstText(nodes.slice(0, nodes.findIndex(isFieldNode))))) texts.push(after());
    else if (alone && before === undefined && inner === element) texts.push(after());
    if (!trailing || !texts.some(Boolean)) texts.push(before);
    if (before !== undefined || outer.localName === 'form' || (isField(element) && !alone)) break;
  }
  return texts.flatMap((text) => (text && text.length <= LONGEST_LABEL && !SENTENCE.test(text) ? text : []));
}

const isFieldNode = (node: Node) => node instanceof Element && isField(node);

/** The titles of the sections round the element, innermost first. */
export function titlesAbove(element: Element): string[] {
  const lineage = ancestorsOf(element);
  const titles = lineage.slice(1).flatMap((outer, index) => {
    const earlier = elementChildren(outer);
    earlier.length = Math.max(0, earlier.indexOf(lineage[index] as Element));
    const heading = earlier.findLast((child) => child.matches(TITLES));
    // A card's title is often wrapped in a header, which has nothing like the element in it.
    const first = earlier[0];
    const wrapped = first && !lookAlike(first, lineage[index] as Element) && first.querySelector(TITLES);
    const title = heading ?? wrapped;
    return [outer.localName === 'label' ? '' : labelOf(outer), title ? textOf(title) : ''];
  });
  return [...new Set(titles.filter((title) => title && title.length <= LONGEST_TEXT))].slice(0, 6);
}
