// What a person means by pointing at something, or by copying it. Nothing here changes the page or sends it input.
import type { Action } from '../../contract/handoffs.ts';
import type { Box } from '../../contract/teaching.ts';
import { isTextField, shownValue } from '../../page/injected/dom/fields.ts';
import { collapse, nameOf, textOf } from '../../page/injected/dom/names.ts';
import { ariaRole } from '../../page/injected/dom/roles.ts';
import { isSensitive } from '../../page/injected/dom/sensitive.ts';
import { isTable } from '../../page/injected/dom/tables.ts';
import { ancestorsOf, elementAt } from '../../page/injected/dom/tree.ts';
import { valueIn } from '../../page/injected/dom/values.ts';
import { pagerFor } from '../../page/injected/extract/pager.ts';
import { outOfFrame } from '../../page/injected/input/actionability.ts';
import { refOf } from '../../page/injected/refs.ts';
import type { SkillScript } from '../script-types.ts';
import { describeElement } from './describe-element.ts';
import { meant } from './input-intent.ts';
import { keyOf, listsAround, loneFollower, selectorFor } from './lists.ts';

const LONGEST_VALUE = 2000;

/** In the screen's pixels, which the page's zoom doesn't change. */
function boxOf(element: Element): Box {
  // A row of a CSS grid has no box of its own.
  const contents = document.createRange();
  contents.selectNodeContents(element);
  const { x, y, width, height } = (
    element.getClientRects().length ? element : contents
  ).getBoundingClientRect();
  const scale = devicePixelRatio;
  return { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
}

const hitAt = (x: number, y: number) => elementAt(x / devicePixelRatio, y / devicePixelRatio);

const contentOf = (element: Element) =>
  isSensitive(element)
    ? ''
    : isTextField(element) || element.localName === 'select'
      ? shownValue(element)
      : valueIn(element);

export const frameAt: SkillScript['frameAt'] = (x, y) => {
  const hit = hitAt(x, y);
  if (!hit?.matches('iframe, frame')) return undefined;
  const corner = outOfFrame(hit, { x: 0, y: 0 });
  return { ref: refOf(hit), x: corner.x * devicePixelRatio, y: corner.y * devicePixelRatio };
};

export const valueAt: SkillScript['valueAt'] = (x, y, wider) => {
  const hit = hitAt(x, y);
  if (!hit || isSensitive(hit)) return undefined;
  const saying = ancestorsOf(hit).filter(
    (each) => contentOf(each) && contentOf(each).length <= LONGEST_VALUE,
  );
  const steps = saying.filter((each, at) => !at || contentOf(each) !== contentOf(saying[at - 1] as Element));
  const element = steps[wider % steps.length];
  if (!element || element.matches('html, body')) return undefined;
  return { element: describeElement(element, 'read'), text: contentOf(element), box: boxOf(element) };
};

export const listAt: SkillScript['listAt'] = (x, y, wider) => {
  const hit = hitAt(x, y);
  const lists = hit ? listsAround(hit) : [];
  const list = lists[wider % lists.length];
  if (!hit || !list) return undefined;
  const holders = list.rows.flatMap((row) => [...row.holders]);
  const column = ancestorsOf(hit).flatMap((outer) =>
    holders.filter(([, holder]) => holder === outer),
  )[0]?.[0];
  const cell = list.rows.find(({ elements }) => elements.some((row) => ancestorsOf(hit).includes(row)))
    ?.cells[column ?? ''];
  const next = pagerFor(list.collection.root);
  const rows = list.rows.map(({ cells, elements }) => ({ cells, boxes: elements.map(boxOf) }));
  return {
    selector: list.selector,
    key: keyOf(list),
    rows,
    column,
    cell,
    isTable: isTable(list.collection.root),
    next: next && boxOf(next),
    follower: loneFollower(list),
  };
};

export const controlAt: SkillScript['controlAt'] = (x, y) => {
  const hit = hitAt(x, y);
  if (!hit) return undefined;
  const control = meant(hit);
  const [role, name] = [ariaRole(control), nameOf(control)];
  return { target: role && name ? { role, name } : { css: selectorFor(control) }, box: boxOf(control) };
};

/** Several rows of a list are the list, and a part of a text is that text. */
export function copiedBy(selection: Selection): Action | undefined {
  const range = selection.getRangeAt(0);
  const elementOf = (node: Node) => (node instanceof Element ? node : node.parentElement);
  const [first, last] = [elementOf(range.startContainer), elementOf(range.endContainer)];
  const text = collapse(String(selection));
  if (!first || !text) return undefined;
  const holder = ancestorsOf(first).find((outer) => textOf(outer).toLowerCase().includes(text.toLowerCase()));
  if (holder !== first) {
    const inner = elementOf(range.commonAncestorContainer)?.querySelector('td, li, [role=gridcell]');
    const list = [first, last, inner]
      .flatMap((element) => (element ? listsAround(element).slice(0, 1) : []))
      .find(
        ({ rows }) =>
          rows.filter(({ elements }) => elements.some((row) => range.intersectsNode(row))).length > 1,
      );
    if (list && !(holder && list.rows.some(({ elements }) => elements[0]?.contains(holder))))
      return {
        type: 'rows',
        rows: list.selector,
        key: keyOf(list),
        work: false,
        not_next: loneFollower(list),
      };
  }
  const value = holder && valueIn(holder);
  return value && value.length <= LONGEST_VALUE
    ? { type: 'read', element: describeElement(holder, 'read'), value }
    : undefined;
}
