import { isDisabled } from '../dom/fields.ts';
import { collapse, nameOf } from '../dom/names.ts';
import { ariaRole, roleOf } from '../dom/roles.ts';
import { ancestorsOf, elementsIn, isVisible } from '../dom/tree.ts';
import { repeatedIn } from './collections.ts';

const NEXT =
  /^[\s›»>→]*((go to )?(the )?next( page| \d+| results)?|older( posts)?|(load|show) more|weiter|nächste( seite)?|suivante?|page suivante|siguiente|avanti|próxim[ao]|volgende|далее|次へ|下一页|다음)(\s?\(.*\))?[\s›»>→]*$|^[›>→]$/i;
/** A button that adds rows. On a link, such words mostly lead to one record or to another list. */
const MORE =
  /^[^\p{L}]*((load|show|view|see)( \d+)? more( (results|items|rows|entries|records))?|load( \d+)? more \p{L}+|more results|(mehr|weitere)( ergebnisse)? (laden|anzeigen)|(charger|afficher|voir) plus( de résultats)?|(cargar|mostrar|ver) más( resultados)?|(carregar|mostrar|ver) mais( resultados)?|(carica|mostra) (altr[io]|di più)|meer (laden|tonen)|(laad|toon) meer|(показать|загрузить) ещ[её]|もっと見る|さらに表示|加载更多|더 ?보기)(\s?\(.*\))?[^\p{L}]*$/iu;
const DEEPEST_CONTROL = 3;
/** Such as "Showing 20 of 45", between a list and its control. */
export const LONGEST_COUNT = 60;

/** Many pagers disable a control by a class on it or on its list item. */
export function isUsable(control: Element): boolean {
  const hasClass = (outer: Element) => /(^|[\s_-])disabled(\s|$)/.test(outer.getAttribute('class') ?? '');
  return (
    isVisible(control) &&
    !isDisabled(control) &&
    !ancestorsOf(control).slice(0, DEEPEST_CONTROL).some(hasClass)
  );
}

/** Of a control that is known to turn the list, the first words are enough. */
export const offersMore = (control: Element): boolean =>
  [nameOf(control), nameOf(control).split(' ', 2).join(' ')].some((words) => MORE.test(words));

/** Filters and texts have such buttons too. A list's own ends it, with at most a count between them. */
function addsTo(root: Element, element: Element): boolean {
  if (ariaRole(element) !== 'button' || !MORE.test(nameOf(element))) return false;
  if (root.contains(element)) return true;
  const between = new Range();
  between.setStartAfter(root);
  between.setEndBefore(element);
  const follows = root.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING;
  return follows && collapse(between.toString()).length <= LONGEST_COUNT;
}

function leadsOn(element: Element): boolean {
  if (
    element.matches(
      'a[rel~=next], :is([class*=pagin i], [class*=pager i]) :is(a.next, button.next, .next > a)',
    )
  )
    return true;
  const isControl =
    /^(link|button)$/.test(ariaRole(element)) || (element.hasAttribute('title') && roleOf(element) !== '');
  return (
    isControl && [nameOf(element), element.getAttribute('title') ?? ''].some((words) => NEXT.test(words))
  );
}

const CURRENT = '[aria-current]:not([aria-current=false]), .active, .current, .selected, strong, b, em';

/** In a pager of bare numbers: the link to the number after the one that is marked, or is no link. */
function nextNumber(elements: Element[]): Element | undefined {
  const numbers = elements.filter(
    (each) => !each.firstElementChild && /^\s*\d{1,4}\s*$/.test(each.textContent),
  );
  const controlOf = (number?: Element) => number?.closest('a[href], button, [role=button]') ?? undefined;
  const isCurrent = (number: Element) =>
    ancestorsOf(number)
      .slice(0, 2)
      .some((outer) => outer.matches(CURRENT)) || !controlOf(number);
  for (const [index, number] of numbers.entries()) {
    const after = numbers[index + 1];
    const control = controlOf(after);
    if (!after || !control || Number(after.textContent) !== Number(number.textContent) + 1) continue;
    const bar = ancestorsOf(number)
      .slice(1, 4)
      .find((outer) => outer.contains(after));
    const isPager =
      bar && bar.textContent.replace(/[^\p{L}]/gu, '').length <= 30 && !bar.closest('table, [role=grid]');
    if (isPager && isCurrent(number) && !isCurrent(after) && isUsable(control)) return control;
  }
  return undefined;
}

/** The control for the next page that is nearest to the rows, and in none of them. Undefined on the last page. */
export function pagerFor(root: Element): Element | undefined {
  const inRows = new Set(elementsIn(root).filter((element) => element.closest('tbody, [role=row]')));
  const unfolds = ({ textContent }: Element) => MORE.test(textContent);
  // A card may have a "Show more" for its own text. The list's own may be built like a card, and says nothing else.
  for (const card of root === document.body ? [] : repeatedIn(root))
    for (const element of elementsIn(card)) if (unfolds(element) && !unfolds(card)) inRows.add(element);
  for (const outer of ancestorsOf(root)) {
    const controls = elementsIn(outer).filter((element) => !inRows.has(element));
    const leading = controls.filter(
      (element) => (leadsOn(element) || addsTo(root, element)) && isVisible(element),
    );
    if (leading.length) return leading.findLast(isUsable);
    const numbered = nextNumber(controls.filter((element) => !root.contains(element)));
    if (numbered) return numbered;
  }
  return undefined;
}
