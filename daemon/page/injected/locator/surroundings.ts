// What stands round an element: the texts in it, the text beside it and the titles above it.
import { isTextField } from '../dom/fields.ts';
import { collapse, isInline, labelOf, proseOf, textOf } from '../dom/names.ts';
import { ariaRole, CONTROLS } from '../dom/roles.ts';
import { isSensitive } from '../dom/sensitive.ts';
import { ancestorsOf, childrenOf, elementsIn, isCollapsed, isVisible, parentOf } from '../dom/tree.ts';
import { classesOf } from './marks.ts';

export const LONGEST_TEXT = 200;
const LONGEST_LABEL = 60;
const SENTENCE = /(\s\S+){3}[.!]$/;
const MAX_PARTS = 60;
const FIELDS = 'input:not([type=hidden], [type=submit], [type=button]), select, textarea, [contenteditable]';
const TITLES = 'h1, h2, h3, h4, h5, h6, legend, caption, summary, [role=heading]';
const SECTIONS = 'section, fieldset, article, form, details, dialog, table';
const MOST_HEADER_LINES = 3;

export const isField = (element: Element): boolean => element.matches(FIELDS);

export const elementChildren = (element: Element): Element[] =>
  childrenOf(element).filter((node) => node instanceof Element);

export interface TextPart {
  text: string;
  holder: Element;
}

/** The texts that a reader would take as separate, in order. What is in `except` is left out. */
export function partsOf(root: Element, except?: Element, withValues = except !== undefined): TextPart[] {
  const parts: TextPart[] = [];
  const avoided = except ? ancestorsOf(except) : [];
  const add = (holder: Element, text: string) => {
    if (text && text.length <= LONGEST_TEXT) parts.push({ text, holder });
  };
  const visit = (element: Element) => {
    if (parts.length >= MAX_PARTS || element === except || isCollapsed(element, getComputedStyle(element)))
      return;
    if (isTextField(element))
      return add(element, withValues && !isSensitive(element) ? collapse(element.value) : '');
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

export const lookAlike = (a: Element, b: Element): boolean => {
  if (a.localName !== b.localName) return false;
  const [first, second] = [classesOf(a), classesOf(b)];
  return first.length ? first.some((name) => second.includes(name)) : !second.length;
};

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

/** The title that an element is, or that it holds as a card's header does. A section of its own titles nothing else. */
function titleIn(element: Element): Element | undefined {
  if (element.matches(TITLES)) return element;
  if (element.matches(SECTIONS) || element.querySelector(`${SECTIONS}, ${FIELDS}`)) return undefined;
  const title = element.querySelector(TITLES);
  return title && proseOf(element).split('\n').length <= MOST_HEADER_LINES ? title : undefined;
}

/** The titles of the sections that hold the element. A heading's section ends at the next heading of its rank. */
export function sectionTitles(element: Element): string[] {
  const titles: string[] = [];
  let rank = Number.POSITIVE_INFINITY;
  for (const inner of ancestorsOf(element)) {
    const outer = parentOf(inner);
    if (!outer) break;
    const siblings = elementChildren(outer);
    // What is built like the element's own box is the card before it, and not a header.
    const isCard = (sibling: Element) => classesOf(sibling).length > 0 && lookAlike(sibling, inner);
    for (const sibling of siblings.slice(0, siblings.indexOf(inner)).reverse()) {
      const title = !isCard(sibling) && titleIn(sibling);
      if (!title || !isVisible(title)) continue;
      const level = Number(title.getAttribute('aria-level') ?? /\d/.exec(title.localName)?.[0] ?? 0);
      if (level >= rank) continue;
      if (level) rank = level;
      titles.push(textOf(title));
    }
    if (outer.localName !== 'label') titles.push(labelOf(outer));
  }
  return titles.filter(Boolean);
}

/** The titles above the element, innermost first. Skill files hold this wider reading, so it must not change. */
export function titlesAbove(element: Element): string[] {
  const ancestors = ancestorsOf(element);
  const titles = ancestors.slice(1).flatMap((outer, index) => {
    const earlier = elementChildren(outer);
    earlier.length = Math.max(0, earlier.indexOf(ancestors[index] as Element));
    const heading = earlier.findLast((child) => child.matches(TITLES));
    // A card's title is often wrapped in a header, which has nothing like the element in it.
    const first = earlier[0];
    const wrapped = first && !lookAlike(first, ancestors[index] as Element) && first.querySelector(TITLES);
    const title = heading ?? wrapped;
    return [outer.localName === 'label' ? '' : labelOf(outer), title ? textOf(title) : ''];
  });
  return [...new Set(titles.filter((title) => title && title.length <= LONGEST_TEXT))].slice(0, 6);
}
