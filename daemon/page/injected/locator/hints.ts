// Chooses among look-alikes by what was recorded of the element. Nothing here picks a best guess.
import type { Hints, Target } from '../../../contract/target.ts';
import { MARKS, marksOf } from './marks.ts';
import { hasWords, recordedRow } from './signals.ts';
import { titlesAbove } from './surroundings.ts';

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
export function recognised(elements: Element[], target: Target): Element[] {
  const { hints, column, css, near, position } = target;
  if (!hints || hasWords(target) || (column ?? css ?? near ?? position ?? target.rows)) return elements;
  // A shared class doesn't make up for another icon, or another field's name.
  const plausible = elements.filter((element) =>
    (['icon', 'field'] as const).every(
      (key) => !hints[key] || hints[key] === (marksOf(element)[key] ?? hints[key]),
    ),
  );
  const marked = plausible.filter((element) => MARKS.some((key) => agreeing(element, hints).includes(key)));
  return marked.length || !hints.only ? marked : plausible;
}

function leadToOnePage(elements: Element[]): boolean {
  const [first] = elements;
  if (!(first instanceof HTMLAnchorElement) || !/^https?:/.test(first.href)) return false;
  // A fragment such as #edit may open a dialog for each row's own record. A route, or the link's own words, is a page.
  const isPage =
    /^#!?\/./.test(first.hash) ||
    new URLSearchParams(`name=${first.hash.slice(1)}`).get('name') === first.textContent.trim();
  if (first.href.includes('#') && !isPage) return false;
  return (
    first.href !== location.href && elements.every((link) => (link as HTMLAnchorElement).href === first.href)
  );
}

/** Of several that fit, one is meant only if the evidence for it includes all that for the others. */
export function choose(elements: Element[], target: Target): Element[] {
  const { position, hints } = target;
  if (position !== undefined) {
    const [, index, count = elements.length] = /^([1-9]\d*)(?:st|nd|rd|th| of (\d+))?$/.exec(position) ?? [];
    if (!index) return [];
    if (elements.length === Number(count)) return elements.slice(Number(index) - 1, Number(index));
    return elements.length > 1 ? elements : [];
  }
  if (elements.length === 1) return elements;
  if (target.rows && !target.any) return elements;
  if (target.any) return elements.slice(0, 1);
  // A bar of controls may stand above a list and again below it. A record's id would have a number.
  const named = elements.filter(({ id }) => id === hints?.id && !/\d/.test(id));
  if (target.row && named.length === 1) return named;
  if (target.row && new Set(elements.map((each) => recordedRow(each, target))).size > 1) return elements;
  if (!target.row && leadToOnePage(elements)) return elements.slice(0, 1);
  if (!hints) return elements;
  const evidence = elements.map((element) => agreeing(element, hints));
  const complete = new Set(evidence.flat()).size;
  const best = elements.filter((_, index) => evidence[index]?.length === complete);
  return best.length ? best : elements;
}
