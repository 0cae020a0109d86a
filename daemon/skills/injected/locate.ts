// Finds the elements that a target means. Each signal only ever narrows: nothing here picks a "best guess".
import type { Hints, Target } from '../../contract/skill-steps.ts';
import { collapse, labelOf, nameOf } from '../../page/injected/dom/names.ts';
import { ariaRole, CONTROLS, roleOf } from '../../page/injected/dom/roles.ts';
import { ancestorsOf, elementsIn } from '../../page/injected/dom/tree.ts';
import { isShown } from '../../page/injected/locator/search.ts';
import type { Purpose } from '../script-types.ts';
import { daysFor } from './calendar.ts';
import { classesOf, hostNames, hostsOf, MARKS, marksOf } from './marks.ts';
import { columnsOf, partsOf, placeOf, rowOf, textsBeside, titlesAbove } from './surroundings.ts';

type Same = (found: string, wanted: string) => boolean;

const tidy = (text: string) =>
  collapse(text)
    .normalize()
    .replace(/(?<=.)[\s:*]+$/, '');
const slacken = (text: string) =>
  tidy(text)
    .toLowerCase()
    .replace(/(?<=.)(\s*\(\d+\)|…|\.\.\.)$/, '')
    .replace(/[‘’]/g, "'");

const exactly: Same = (found, wanted) => tidy(found) === tidy(wanted);
/** Letter case and a count in brackets may differ. A part of a text is never enough. */
const loosely: Same = (found, wanted) => slacken(found) === slacken(wanted);

export const renumbered: Same = (found, wanted) =>
  loosely(found.replace(/\d+/g, '0'), wanted.replace(/\d+/g, '0'));

export interface Found {
  elements: Element[];
  loose: boolean;
}

export const hasWords = ({ name, label, text }: Target): boolean => (name ?? label ?? text) !== undefined;

/** With `all`, every element that fits is given, and hints choose nothing. */
export function locate(target: Target, purpose: Purpose, { shown = isShown, all = false } = {}): Found {
  if (target.date !== undefined) return { elements: daysFor(target.date), loose: false };
  const kin = ofKind(target, purpose, shown);
  const anonymous = !hasWords(target) && !(target.column ?? target.css ?? target.near ?? target.position);
  const alone = target.hints?.only && target.name !== undefined && !target.row;
  for (const same of alone ? [exactly, loosely, renumbered] : [exactly, loosely]) {
    const matching = kin.filter((element) => fits(element, target, same));
    const fitting = hasWords(target) ? plainest(matching) : matching;
    if (all) return { elements: fitting, loose: false };
    const known = anonymous ? recognised(fitting, target.hints) : fitting;
    if (known.length) return { elements: choose(known, target), loose: same !== exactly };
  }
  return { elements: [], loose: false };
}

/** The elements of the target's role. Where it has none, its tag and class have to do. */
function ofKind(target: Target, purpose: Purpose, shown: (element: Element) => boolean): Element[] {
  const { role, css, hints = {} } = target;
  const all = css ? elementsIn().filter((element) => element.matches(css)) : elementsIn();
  if (role && role !== 'clickable') {
    const family = (name: string) => (name === 'searchbox' ? 'textbox' : name);
    return all.filter((element) => family(ariaRole(element)) === family(role) && shown(element));
  }
  const tagged = all.filter((element) => (!hints.tag || element.localName === hints.tag) && shown(element));
  const classes = hints.class?.split(' ') ?? [];
  const classed = tagged.filter((element) => classesOf(element).some((name) => classes.includes(name)));
  if (classed.length && hasWords(target)) return classed;
  if (role) return tagged.filter((element) => classed.includes(element) || roleOf(element));
  if (hints.tag || css || purpose === 'read' || target.label === undefined) return tagged;
  return tagged.filter((element) => element.matches('input, select, textarea, [contenteditable]'));
}

export function labelsFor(element: Element): string[] {
  const tied = labelOf(element);
  const attributes = ['placeholder', 'title'].flatMap((name) => element.getAttribute(name) || []);
  return [...(tied ? [tied] : textsBeside(element)), ...attributes];
}

function fits(element: Element, target: Target, same: Same): boolean {
  const { name, label, text, row, column, near, within, shadow } = target;
  const among = (wanted: string | undefined, found: () => string[]) =>
    wanted === undefined || found().some((each) => same(each, wanted));
  const holds = (root: Element | undefined, wanted: string[], except?: Element) => {
    const parts = root ? partsOf(root, except) : [];
    return wanted.every((each) =>
      parts.some((part) => same(part.text, each) && isAt(part.holder, root as Element, target.text_in)),
    );
  };
  return (
    among(name, () => [nameOf(element)]) &&
    among(label, () => labelsFor(element)) &&
    among(column, () => columnsOf(element)) &&
    (!text || holds(element, text)) &&
    (!row || holds(rowFor(element, target), row, element)) &&
    among(near, () => textsBeside(element)) &&
    among(within, () => titlesAbove(element)) &&
    (!shadow || isInside(hostsOf(element), shadow))
  );
}

const isInside = (hosts: Element[], names: string[]) =>
  hosts.length === names.length && hosts.every((host, index) => hostNames(host).includes(names[index] ?? ''));

/** Cedar as a row's owner is not the row Cedar. The path to a part may change, or its classes, but not both. */
function isAt(holder: Element, root: Element, places: string[] | undefined): boolean {
  if (!places) return true;
  const split = (place: string) => /^(.*?)((?:\.[\w-]+)*)$/s.exec(place)?.slice(1) ?? [];
  const [path, classes] = split(placeOf(holder, root));
  return places.map(split).some((wanted) => wanted[0] === path || (classes && wanted[1] === classes));
}

/** A card that is the last of its list has no siblings to show that it is one. */
function rowFor(element: Element, { hints, text_in }: Target): Element | undefined {
  const row = rowOf(element);
  const lineage = ancestorsOf(element);
  const depth = text_in && hints?.row_depth;
  return depth && (!row || lineage.indexOf(row) > depth) ? lineage[depth] : row;
}

/** A wrapper says what it wraps, and a heading may say what a button does. Neither is meant. */
function plainest(elements: Element[]): Element[] {
  const controls = elements.filter((element) => CONTROLS.has(ariaRole(element)));
  const likely = controls.length ? controls : elements;
  const outer = new Set(likely.flatMap((element) => ancestorsOf(element).slice(1)));
  return likely.filter((element) => !outer.has(element));
}

/** The hints that the element bears out. */
export function agreeing(element: Element, hints: Hints): string[] {
  const own = marksOf(element);
  const classes = own.class?.split(' ') ?? [];
  const agrees: Record<string, boolean | undefined> = {
    ...Object.fromEntries(
      [...MARKS, 'tag', 'type'].map((key) => [key, own[key as 'id'] === hints[key as 'id']]),
    ),
    class: hints.class?.split(' ').every((name) => classes.includes(name)),
    within: Boolean(hints.within && titlesAbove(element).includes(hints.within)),
  };
  return Object.keys(agrees).filter((key) => agrees[key] && hints[key as keyof Hints] !== undefined);
}

/** An element without words is known by a mark that was its alone, or by being the only one of its kind. */
function recognised(elements: Element[], hints: Hints | undefined): Element[] {
  if (!hints) return elements;
  const plausible = elements.filter(
    (element) => !hints.icon || hints.icon === (marksOf(element).icon ?? hints.icon),
  );
  const marked = plausible.filter((element) => MARKS.some((key) => agreeing(element, hints).includes(key)));
  return marked.length || !hints.only ? marked : plausible;
}

/** Of several that fit, one is meant only if the evidence for it includes all that for the others. */
function choose(elements: Element[], target: Target): Element[] {
  const { position, hints } = target;
  if (position !== undefined) {
    const [, index, count = elements.length] = /^([1-9]\d*)(?:st|nd|rd|th| of (\d+))?$/.exec(position) ?? [];
    if (!index) return [];
    if (elements.length === Number(count)) return elements.slice(Number(index) - 1, Number(index));
    return elements.length > 1 ? elements : [];
  }
  if (elements.length === 1) return elements;
  if (target.any) return elements.slice(0, 1);
  if (target.row && new Set(elements.map((element) => rowFor(element, target))).size > 1) return elements;
  if (!target.row && leadToOnePage(elements)) return elements.slice(0, 1);
  if (!hints) return elements;
  const evidence = elements.map((element) => agreeing(element, hints));
  const complete = new Set(evidence.flat()).size;
  const best = elements.filter((_, index) => evidence[index]?.length === complete);
  return best.length ? best : elements;
}

function leadToOnePage(elements: Element[]): boolean {
  const [first] = elements;
  if (!(first instanceof HTMLAnchorElement) || !/^https?:[^#]*$/.test(first.href)) return false;
  return (
    first.href !== location.href && elements.every((link) => (link as HTMLAnchorElement).href === first.href)
  );
}
