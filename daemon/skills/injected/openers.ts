// What stands between a person and an element that is not in view: a menu, a tab, a fold, another page.
import { nameOf } from '../../page/injected/dom/names.ts';
import { ariaRole } from '../../page/injected/dom/roles.ts';
import { ancestorsOf, elementsIn, isVisible } from '../../page/injected/dom/tree.ts';

const PAGER = /pagin|pager|paging/i;

/** The tab or the heading that shows this section. Nothing else is known to be harmless to click. */
function switchOf(section: Element): Element | undefined {
  const details = section.parentElement;
  if (details?.matches('details:not([open])')) return details.querySelector(':scope > summary') ?? undefined;
  if (!section.id || !/^(tabpanel|region|)$/.test(ariaRole(section))) return undefined;
  const control = elementsIn().find(
    (element) =>
      element.getAttribute('aria-controls') === section.id &&
      element.matches('[role=tab], [aria-expanded=false]:not([aria-haspopup])') &&
      isVisible(element),
  );
  return control?.querySelector('a, button') ?? control;
}

export function openerOf(hidden: Element, mayClick: boolean) {
  const lineage = ancestorsOf(hidden);
  const depth = lineage.findIndex(isVisible);
  const [section, outer] = [lineage[depth - 1], lineage[depth]];
  const control = mayClick && section && switchOf(section);
  if (control) return { action: 'click', element: control } as const;
  return section && outer && outer !== document.body
    ? ({ action: 'hover', element: outer } as const)
    : undefined;
}

/** Whether it only shows more of a list. The Next of a form in several parts does not. */
export function turnsPage(element: Element): boolean {
  const name = nameOf(element);
  if (element.matches('a[rel~=next]') || /^(load|show) more$|^next page$/i.test(name)) return true;
  const marks = (outer: Element) =>
    ['class', 'id', 'aria-label'].map((key) => outer.getAttribute(key)).join();
  const paged = ancestorsOf(element)
    .slice(0, 4)
    .some((outer) => PAGER.test(marks(outer)));
  return paged && /^(next|older)\b|^[›>→]$/i.test(name);
}
