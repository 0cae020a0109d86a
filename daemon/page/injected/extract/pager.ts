import { isDisabled } from '../dom/fields.ts';
import { nameOf } from '../dom/names.ts';
import { ariaRole, roleOf } from '../dom/roles.ts';
import { ancestorsOf, elementsIn, isVisible } from '../dom/tree.ts';

const NEXT =
  /^[\s›»>→]*((go to )?(the )?next( page| \d+| results)?|older( posts)?|(load|show) more|weiter|nächste( seite)?|suivante?|page suivante|siguiente|avanti|próxim[ao]|volgende|далее|次へ|下一页|다음)(\s?\(.*\))?[\s›»>→]*$|^[›>→]$/i;
const DEEPEST_CONTROL = 3;

/** Many pagers disable a control by a class on it or on its list item. */
export function isUsable(control: Element): boolean {
  const hasClass = (outer: Element) => /(^|[\s_-])disabled(\s|$)/.test(outer.getAttribute('class') ?? '');
  return (
    isVisible(control) &&
    !isDisabled(control) &&
    !ancestorsOf(control).slice(0, DEEPEST_CONTROL).some(hasClass)
  );
}

function leadsOn(element: Element): boolean {
  if (element.matches('a[rel~=next]')) return true;
  const isControl =
    /^(link|button)$/.test(ariaRole(element)) || (element.hasAttribute('title') && roleOf(element) !== '');
  return (
    isControl && [nameOf(element), element.getAttribute('title') ?? ''].some((words) => NEXT.test(words))
  );
}

/** The control for the next page that is nearest to the rows, and in none of them. Undefined on the last page. */
export function pagerFor(root: Element): Element | undefined {
  for (const outer of ancestorsOf(root)) {
    const controls = elementsIn(outer).filter(
      (element) => !element.closest('tbody, [role=row]')?.contains(element) || !root.contains(element),
    );
    const leading = controls.filter((element) => leadsOn(element) && isVisible(element));
    if (leading.length) return leading.findLast(isUsable);
  }
  return undefined;
}
