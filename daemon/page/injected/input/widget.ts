// A custom control is a small input, or none, inside a box that the page draws. This finds the box and reads it.
import { isSliver } from '../dom/code-editors.ts';
import { isTextField } from '../dom/fields.ts';
import { collapse, labelsOf } from '../dom/names.ts';
import { ancestorsOf, childrenOf, isCollapsed, isVisible } from '../dom/tree.ts';
import { isSeen } from '../dom/visibility.ts';

const DEEPEST_INPUT = 4;
const FIELDS = 'input, select, textarea, [role=combobox]';
const LAYOUT = /^(body|main|form|fieldset|dialog|tr)$/;
const POPUPS =
  '[role=listbox], [role=menu], [role=tree], [role=option], [role=menuitem], [popover], [aria-live]';

function hasFrame(element: Element): boolean {
  const { borderBottomWidth, boxShadow } = getComputedStyle(element);
  return !isSliver(element) && (borderBottomWidth !== '0px' || boxShadow !== 'none');
}

/** The box that a person takes for the control: it holds the input, the chosen values and an arrow. */
export function widgetOf(control: Element, isLabel: (label: Element) => boolean = () => true): Element {
  if (!isTextField(control) && !isSliver(control)) return control;
  const labels = labelsOf(control).filter(isLabel);
  const isRival = (field: Element) =>
    !field.contains(control) && !field.closest(`[aria-hidden=true], ${POPUPS}`) && isVisible(field);
  let widget = control;
  for (const outer of ancestorsOf(control).slice(1, 1 + DEEPEST_INPUT)) {
    if (hasFrame(widget) || LAYOUT.test(outer.localName)) break;
    if (labels.some((label) => label !== outer && outer.contains(label))) break;
    if ([...outer.querySelectorAll(FIELDS)].some(isRival)) break;
    widget = outer;
  }
  return widget;
}

/** The text that stands directly in an element, outside its children. */
export function ownText(element: Element): string {
  return collapse(
    childrenOf(element)
      .map((child) => (child instanceof Text ? child.data : ''))
      .join(''),
  );
}

/** What a person can see from `root` down, in page order, less the subtrees that `skip` picks. */
export function seenIn(root: Element, skip?: (element: Element) => boolean): Element[] {
  const seen: Element[] = [];
  const visit = (element: Element) => {
    const style = getComputedStyle(element);
    if (style.opacity === '0' || isCollapsed(element, style) || skip?.(element)) return;
    // This is how text is kept for screen readers alone.
    if (style.overflowX !== 'visible' && element.clientWidth === 1) return;
    if (style.visibility === 'visible') seen.push(element);
    for (const child of childrenOf(element)) if (child instanceof Element) visit(child);
  };
  visit(root);
  return seen;
}

/** The elements whose text is a custom list's value. Its label, placeholder and open options are not. */
export function valueHolders(control: Element, popups: Element[] = []): Element[] {
  // A label for screen readers alone may lie inside the box, beside the values.
  const widget = widgetOf(control, isSeen);
  const isNoValue = (element: Element) =>
    element !== widget &&
    (popups.includes(element) ||
      element.matches(`${POPUPS}, legend, [class*=placeholder i]:not(:has(${FIELDS}))`));
  return seenIn(widget, isNoValue).filter(
    (element) => element.localName !== 'label' && /[\p{L}\p{N}]/u.test(ownText(element)),
  );
}
