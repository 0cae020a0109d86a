import { isCodeInput } from '../../page/injected/dom/code-editors.ts';
import { isTextField } from '../../page/injected/dom/fields.ts';
import { collapse, nameOf, textOf } from '../../page/injected/dom/names.ts';
import { isSensitive } from '../../page/injected/dom/sensitive.ts';
import { ancestorsOf, isVisible } from '../../page/injected/dom/tree.ts';
import { valueIn } from '../../page/injected/dom/values.ts';
import { collectionAt, collectionsIn, namedRows } from '../../page/injected/extract/collections.ts';
import { isUsable, pagerFor } from '../../page/injected/extract/pager.ts';
import { textIn } from '../../page/injected/input/field-value.ts';
import { arrowTowards } from '../../page/injected/locator/calendar.ts';
import { isValidSelector } from '../../page/injected/locator/candidates.ts';
import { locate } from '../../page/injected/locator/locate.ts';
import * as marks from '../../page/injected/locator/marks.ts';
import { rowOf } from '../../page/injected/locator/rows.ts';
import { hasWords } from '../../page/injected/locator/signals.ts';
import { elementOf, lookUp, refOf, rowKey } from '../../page/injected/refs.ts';
import { compareText } from '../../page/same-text.ts';
import type { Match, SkillScript } from '../script-types.ts';
import { describeElement, showing } from './describe-element.ts';
import { watchState } from './element-state.ts';
import { goesOn } from './lists.ts';
import { openerOf } from './openers.ts';

export { arm, nextChange, reacted } from './mutations.ts';
export { readToTheEnd, scrollOn } from './panes.ts';
export { controlAt, frameAt, listAt, valueAt } from './pointing.ts';
export { rewordingOf, successorsOf } from './successors.ts';

const CHOSEN =
  '[aria-selected=true], [aria-current]:not([aria-current=false]), [aria-pressed=true], :checked, .active, .selected';

function content(element: Element): string {
  if (isSensitive(element)) return '';
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map(({ label }) => label).join(', ');
  return isTextField(element) ? element.value : valueIn(element);
}

let described: ReturnType<typeof watchState> | undefined;

export const stateSince: SkillScript['stateSince'] = () => described?.();

export const hasState: SkillScript['hasState'] = (ref, selectors) =>
  selectors.map((css) => (isValidSelector({ css }) && lookUp(ref)?.matches(css)) ?? null);

export const describe: SkillScript['describe'] = (ref, purpose, entering) => {
  const element = elementOf(ref);
  described = watchState(element);
  const sensitive = isSensitive(element, entering);
  return {
    element: describeElement(element, purpose),
    sensitive,
    shown_in: sensitive ? [] : showing(entering, element),
  };
};

export const frameNames: SkillScript['frameNames'] = (ref) => marks.frameNames(elementOf(ref));

export const search: SkillScript['search'] = (target, purpose) => {
  if (!isValidSelector(target)) return 'bad-selector';
  // A file input is usually hidden behind a button of the page's own.
  const options =
    target.hints?.type === 'file' ? { shown: (element: Element) => element.matches('[type=file]') } : {};
  const { elements, loose } = locate(target, { recorded: true, purpose, ...options });
  const [element] = elements;
  if (!element || elements.length > 1) return { count: elements.length };
  const partial = target.hints?.whole && goesOn(element);
  return { count: 1, match: { ...matchOf(element, loose, purpose === 'read'), partial } };
};

function matchOf(element: Element, loose: boolean, withText: boolean): Match {
  const chosen = ancestorsOf(element)
    .slice(0, 2)
    .some((each) => each.matches(CHOSEN));
  const suggests = element.matches(
    '[role=combobox], [aria-autocomplete], [list], [autocomplete=off], [class*=autocomplete i]',
  );
  // A row's actions may lie far off the page until the pointer is on the row.
  const isOff = (each: Element) => each.getBoundingClientRect().right + scrollX < -innerWidth;
  const cover = isOff(element) && ancestorsOf(element).find((outer) => !isOff(outer) && isVisible(outer));
  return {
    ref: refOf(element),
    shownBy: cover ? refOf(cover) : undefined,
    loose,
    chosen,
    text: withText ? content(element) : '',
    disabled: !isUsable(element),
    suggests,
  };
}

export const searchAll: SkillScript['searchAll'] = (target) =>
  (isValidSelector(target) ? locate(target, { recorded: true, all: true, exact: true }).elements : []).map(
    (element, index) => {
      const box = rowOf(element) ?? element;
      const [name, row, id] = [nameOf(element), rowKey(element), idIn(box)];
      const key = [name, row, id].join('\n');
      const partial = !index && target.hints?.whole && goesOn(element);
      return {
        ...matchOf(element, false, true),
        name,
        row,
        id,
        key,
        print: `${key}\n${textOf(box)}`,
        partial,
      };
    },
  );

/** Rows that begin with one word mostly have a number of their own in their markup. */
function idIn(row: Element): string {
  const marked = '[data-id], a[href], input[type=checkbox][value]';
  const holder = row.matches(marked) ? row : row.querySelector(marked);
  const [value] = ['data-id', 'href', 'value'].flatMap((name) => holder?.getAttribute(name) ?? []);
  return (
    value
      ?.replace(/[?#].*/, '')
      .match(/\d+/g)
      ?.join() ?? ''
  );
}

export const pagerOf: SkillScript['pagerOf'] = (rows) => {
  const list = collectionAt(rows);
  const next = list && pagerFor(list.root);
  return list && { ref: next && refOf(next), key: list.root.textContent };
};

export const largestList: SkillScript['largestList'] = () => {
  const [list] = collectionsIn(document.body).sort((a, b) => b.weight - a.weight);
  const rows = list ? namedRows(list).map(({ cells }) => cells) : [];
  return {
    columns: [...new Set(rows.flatMap(Object.keys))],
    rows: rows.map((row) => JSON.stringify(row)),
    text: list ? JSON.stringify(rows) : textOf(document.body),
  };
};

export const opener: SkillScript['opener'] = (target, mayClick) => {
  if (target.date) {
    const turn = arrowTowards(target.date);
    return turn ? { action: 'click', ref: refOf(turn.arrow), key: turn.from } : null;
  }
  const [hidden, other] = hasWords(target)
    ? locate(target, { recorded: true, shown: () => true }).elements
    : [];
  const found = hidden && !other && openerOf(hidden, mayClick);
  return found ? { action: found.action, ref: refOf(found.element), key: refOf(found.element) } : null;
};

export const contentOf: SkillScript['contentOf'] = (ref) => content(elementOf(ref));

export const took: SkillScript['took'] = (ref, text) => {
  const field = lookUp(ref);
  if (!field) return null;
  // A page that moves on as soon as a field is complete has taken it. So has an editor that draws it elsewhere.
  if (!isVisible(field) || isCodeInput(field) || getComputedStyle(field).opacity === '0') return true;
  const value = textIn(field) ?? textOf(field);
  if (text === null) return value !== '';
  return compareText(text, value) !== 'different' || (value !== '' && Number(value) === Number(text));
};

export const shows: SkillScript['shows'] = (text) =>
  document.body !== null && textOf(document.body).toLowerCase().includes(collapse(text).toLowerCase());
