// The elements that a target's selector, role and hints allow, before any text is compared.
import type { Purpose, Target } from '../../../contract/target.ts';
import { ariaRole, CONTROLS, roleOf } from '../dom/roles.ts';
import { elementsIn, shadowOf } from '../dom/tree.ts';
import { classesOf } from './marks.ts';
import { hasWords } from './signals.ts';

export function isValidSelector({ selector, css, rows }: Target): boolean {
  try {
    document.createDocumentFragment().querySelector(rows ?? '*');
    document.createDocumentFragment().querySelector(selector ?? (css || '*'));
    return true;
  } catch {
    return false;
  }
}

/** In the order of the page, with each shadow tree after its host. */
export function bySelector({ selector, css }: Target): Element[] {
  const all = elementsIn();
  const wanted = selector ?? css;
  if (!wanted) return all;
  const roots = [document, ...all.flatMap((element) => shadowOf(element) ?? [])];
  const matches = new Set(roots.flatMap((root) => [...root.querySelectorAll(wanted)]));
  return all.filter((element) => matches.has(element));
}

/** Those of the role that a snapshot shows, drawn or not. */
export function currentCandidates(target: Target): Element[] {
  const role = target.role?.toLowerCase();
  if (!role) return bySelector(target);
  return bySelector(target).filter((each) => (CONTROLS.has(role) ? ariaRole(each) : roleOf(each)) === role);
}

/** The shown ones of the recorded role. Where the element had none, its tag and class have to do. */
export function recordedCandidates(
  target: Target,
  purpose: Purpose,
  shown: (element: Element) => boolean,
): Element[] {
  const { role, css, hints = {} } = target;
  const all = bySelector(target);
  const classes = hints.class?.split(' ') ?? [];
  if (role && role !== 'clickable') {
    const family = (name: string) => (name === 'searchbox' ? 'textbox' : name);
    // Some lists give a role only to the item that has the focus. The others have the same markup without it.
    const isSibling = (element: Element) =>
      classes.length > 0 &&
      hasWords(target) &&
      element.localName === hints.tag &&
      classes.every((name) => element.classList.contains(name)) &&
      !ariaRole(element);
    return all.filter((each) => (family(ariaRole(each)) === family(role) || isSibling(each)) && shown(each));
  }
  const tagged = all.filter((element) => (!hints.tag || element.localName === hints.tag) && shown(element));
  const classed = tagged.filter((element) => classesOf(element).some((name) => classes.includes(name)));
  if (classed.length && hasWords(target)) return classed;
  if (role) return tagged.filter((element) => classed.includes(element) || roleOf(element));
  if (hints.tag || css || purpose === 'read' || target.label === undefined) return tagged;
  return tagged.filter((element) => element.matches('input, select, textarea, [contenteditable]'));
}
