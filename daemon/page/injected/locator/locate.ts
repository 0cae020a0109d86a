// The locator: from a target to the elements of this document that it means, for page tools and for skills.
import type { Purpose, Target } from '../../../contract/target.ts';
import { takesInput, topModal } from '../dom/modal.ts';
import { ancestorsOf } from '../dom/tree.ts';
import { isOutOfSight, isShown } from '../dom/visibility.ts';
import { collectionAt, namedRows } from '../extract/collections.ts';
import { daysFor } from './calendar.ts';
import { currentCandidates, recordedCandidates } from './candidates.ts';
import { exactly } from './compare.ts';
import { choose, recognised } from './hints.ts';
import { currentRules, innermost, isControl, recordedRules } from './rules.ts';
import { fits, hasWords } from './signals.ts';

export interface LocateOptions {
  purpose?: Purpose;
  /** The target is a skill's: it was written for an earlier visit to the page, and its hints count. */
  recorded?: boolean;
  /** Which elements count as shown. */
  shown?(element: Element): boolean;
  /** Gives every element that fits, in the page's order, and chooses none among them. */
  all?: boolean;
  /** Tries only the strictest reading of the target. */
  exact?: boolean;
}

export interface Matches {
  elements: Element[];
  /** Elements that fit but are not shown. They are given only if none is shown. */
  hidden: Element[];
  /** The page's words differ a little from the target's. */
  loose: boolean;
}

/** Keeps those that pass the test, unless none does. */
function prefer(elements: Element[], test: (element: Element) => boolean): Element[] {
  const preferred = elements.length > 1 ? elements.filter(test) : elements;
  return preferred.length ? preferred : elements;
}

/** Of several that fit a caller's words, those that a person could mean. A bare selector or role means them all. */
function likeliest(elements: Element[], target: Target): Element[] {
  if (elements.length < 2 || !(hasWords(target) || target.row || target.column || target.within))
    return elements;
  const modal = topModal();
  const tests = [
    (element: Element) => takesInput(element, modal),
    (element: Element) => !isOutOfSight(element),
    (element: Element) => fits(element, target, exactly, false),
  ];
  return tests.reduce(prefer, elements);
}

/** Those in a row of the target's list that has its cells. Two such rows make it ambiguous. */
function inRow(elements: Element[], { rows, cells = {} }: Target): Element[] {
  if (!rows) return elements;
  const list = collectionAt(rows);
  const meant = (list ? namedRows(list) : []).filter((row) =>
    Object.entries(cells).every(([name, text]) => row.cells[name] === text),
  );
  const boxes = new Set(meant.flatMap((row) => row.elements));
  return boxes.size
    ? elements.filter((element) => ancestorsOf(element).some((outer) => boxes.has(outer)))
    : [];
}

export function locate(target: Target, options: LocateOptions = {}): Matches {
  const { purpose = 'act', recorded = false, shown = isShown, all = false, exact = false } = options;
  if (target.date !== undefined) return { elements: daysFor(target.date), hidden: [], loose: false };
  const candidates = inRow(
    recorded ? recordedCandidates(target, purpose, shown) : currentCandidates(target),
    target,
  );
  const hidden = new Set<Element>();

  const rules = recorded ? recordedRules(target) : currentRules(target, purpose);
  for (const rule of exact ? rules.slice(0, 1) : rules) {
    const { select, same, resolve = (element) => element, loose = false } = rule;
    const fitting = select(candidates).filter((element) => fits(element, target, same, recorded));
    let elements: Element[] = [];
    for (const element of new Set(fitting.map(resolve)))
      if (recorded || shown(element)) elements.push(element);
      else hidden.add(element);

    // A heading may say what a button does, and a wrapper says what it wraps. Neither is meant.
    if (hasWords(target)) elements = innermost(recorded ? prefer(elements, isControl) : elements, shown);
    if (all && elements.length) return { elements, hidden: [], loose };
    if (recorded) elements = recognised(elements, target);
    if (elements.length)
      return {
        elements: recorded ? choose(elements, target) : likeliest(elements, target),
        hidden: [],
        loose,
      };
  }
  return { elements: [], hidden: [...hidden], loose: false };
}
