import type { Target } from '../../../contract/page.ts';
import { isPickedInput } from '../dom/fields.ts';
import { collapse, labelsOf, nameOf, proseOf, textOf } from '../dom/names.ts';
import { ariaRole, CONTROLS, roleOf } from '../dom/roles.ts';
import { ancestorsOf, elementsIn, isVisible, shadowOf } from '../dom/tree.ts';

export function isShown(element: Element): boolean {
  return isVisible(element) || (isPickedInput(element) && labelsOf(element).some(isVisible));
}

/** False for what is inert, such as the page behind a modal `<dialog>`. */
export function takesInput(element: Element): boolean {
  const ancestors = ancestorsOf(element);
  if (ancestors.some((each) => each.hasAttribute('inert'))) return false;
  return !document.querySelector('dialog:modal') || ancestors.some((each) => each.localName === 'dialog');
}

function bySelector(selector: string): Element[] {
  const roots = [document, ...elementsIn().flatMap((element) => shadowOf(element) ?? [])];
  return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** A wrapper says the same as what it wraps, and is no second match. */
function innermost(elements: Element[]): Element[] {
  const outer = new Set(elements.filter(isShown).flatMap((element) => ancestorsOf(element).slice(1)));
  return elements.filter((element) => !outer.has(element));
}

/** The link or button that a piece of text is part of. */
function pressedThrough(text: Element): Element | undefined {
  return ancestorsOf(text).find((element) => /^(link|button|option|tab|menuitem)$/.test(ariaRole(element)));
}

function byName(name: string, role: string | undefined): Element[] {
  const wanted = collapse(name).toLowerCase();
  const all = elementsIn();
  const called = (element: Element) => nameOf(element).toLowerCase() === wanted;
  if (role) {
    const shows = (element: Element) =>
      !nameOf(element) && proseOf(element).split('\n')[0]?.toLowerCase() === wanted;
    return innermost(all.filter((element) => hasRole(element, role) && (called(element) || shows(element))));
  }
  const controls = all.filter((element) => CONTROLS.has(ariaRole(element)) && called(element));
  if (controls.some(isShown)) return innermost(controls);
  const squeezed = wanted.replaceAll(' ', '');
  // The test on textContent is cheap, and spares most elements the walk that textOf makes.
  const says = (element: Element) =>
    element.textContent.replace(/\s+/g, '').toLowerCase().includes(squeezed) &&
    textOf(element).toLowerCase() === wanted;
  const labelled = (element: Element) =>
    ['aria-label', 'title', 'alt'].some((name) => element.hasAttribute(name)) && called(element);
  const texts = innermost(all.filter((element) => says(element) || labelled(element)));
  return [...new Set([...controls, ...texts.map((text) => (isShown(text) && pressedThrough(text)) || text)])];
}

function hasRole(element: Element, role: string): boolean {
  return (CONTROLS.has(role) ? ariaRole(element) : roleOf(element)) === role;
}

/** What a target names in this document, shown or not. */
export function matching({ selector, name, role }: Target): Element[] {
  const wanted = role?.toLowerCase();
  if (name !== undefined) return byName(name, wanted);
  const found = selector === undefined ? elementsIn() : bySelector(selector);
  return wanted ? found.filter((element) => hasRole(element, wanted)) : found;
}
