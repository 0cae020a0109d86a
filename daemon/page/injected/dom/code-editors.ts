// A code editor draws its own text, and takes input through a sliver of a textarea or an edit context.

/** Too small for a person to aim at. */
export function isSliver(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width < 16 || height < 8;
}

const isTiny = (element: HTMLElement) => Math.min(element.offsetWidth, element.offsetHeight) < 3;

export function isCodeInput(element: Element): boolean {
  if (!(element instanceof HTMLTextAreaElement))
    return 'editContext' in element && element.editContext !== null;
  const holder = element.parentElement;
  return isTiny(element) || (!!holder && isTiny(holder) && getComputedStyle(holder).overflowY === 'hidden');
}

/** The area in which the editor draws, if the element is the input of one that is shown. */
export function surfaceOf(element: Element): Element | undefined {
  if (
    !isCodeInput(element) ||
    !element.checkVisibility() ||
    element.matches('[aria-hidden=true], [tabindex="-1"]:not([role])')
  )
    return undefined;
  if (!(element instanceof HTMLTextAreaElement) && !isSliver(element) && element.firstChild) return element;
  let outer = element.parentElement;
  while (outer && isSliver(outer)) outer = outer.parentElement;
  // A page's helper for the clipboard looks the same, but sits in no box of its own.
  return outer && outer !== document.body && getComputedStyle(outer).position !== 'static'
    ? outer
    : undefined;
}
