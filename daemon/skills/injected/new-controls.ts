// Whether a control came into view only after the last input, as one behind a fold or a switch does.
import { nameOf } from '../../page/injected/dom/names.ts';
import { elementsIn } from '../../page/injected/dom/tree.ts';
import { isShown } from '../../page/injected/dom/visibility.ts';
import { isControl } from '../../page/injected/locator/rules.ts';

const MOST = 1000;

let last: { element: Element; isNew: boolean; names?: Set<string> } | undefined;

/** Call it before each input. A control is known by its name, since a page may draw the same one anew. */
export function isNewControl(element: Element): boolean {
  if (last?.element === element) return last.isNew;
  const isNew = isControl(element) && last?.names?.has(nameOf(element)) === false;
  const controls = elementsIn().filter(isControl);
  const names =
    controls.length > MOST ? undefined : new Set(controls.filter(isShown).map((each) => nameOf(each)));
  last = { element, isNew, names };
  return isNew;
}
