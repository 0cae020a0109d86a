// The state that a click gives its element: a fold's or a switch's, as its markup shows, or that round it or in it.
import { ancestorsOf, elementAt } from '../../page/injected/dom/tree.ts';

const STATES = ['aria-expanded', 'aria-pressed', 'aria-selected', 'aria-checked', 'data-state', 'open'];
const LEVELS = 3;
const MOST = 4;
/** These follow the pointer or the focus. */
const PASSING = /hover|focus|ripple|animat/i;

const marksOf = (element: Element) => [
  ...STATES.filter((name) => element.hasAttribute(name)).map(
    (name) => `[${name}="${CSS.escape(element.getAttribute(name) ?? '')}"]`,
  ),
  ...[...element.classList].filter((name) => !PASSING.test(name)).map((name) => `.${CSS.escape(name)}`),
];

const boxesOf = (element: Element) =>
  ancestorsOf(element)
    .slice(0, LEVELS)
    .filter((box) => !box.matches('body, html, form'));

const marksIn = (element: Element) =>
  element.childElementCount > MOST
    ? []
    : [...element.querySelectorAll('*')].slice(0, 2 * MOST).flatMap(marksOf);

/** Returns what gives the selectors that the element has come to match since. */
export function watchState(first: Element): () => string[] | undefined {
  const before = boxesOf(first).map(marksOf);
  const inside = marksIn(first);
  const { x, y, width, height } = first.getBoundingClientRect();
  const { localName, role, textContent } = first;
  // The page may draw it anew in its new state.
  const successor = () => {
    const hit = elementAt(x + width / 2, y + height / 2);
    return (
      hit &&
      ancestorsOf(hit).find(
        (each) => each.localName === localName && each.role === role && each.textContent === textContent,
      )
    );
  };
  return () => {
    const element = first.isConnected ? first : textContent.trim() && successor();
    if (!element) return undefined;
    const boxes = boxesOf(element);
    const changes = boxes.flatMap((box, level) => {
      const [was = [], is] = [before[level], marksOf(box)];
      const gained = is.filter((mark) => !was.includes(mark));
      const lost = gained.length
        ? []
        : was.filter((mark) => !is.includes(mark)).map((mark) => `:not(${mark})`);
      return [...gained, ...lost].map((mark) => mark + ' > *'.repeat(level));
    });
    const inner = marksIn(element).flatMap((mark) => (inside.includes(mark) ? [] : `:has(${mark})`));
    const own = [...new Set(changes.length ? changes : inner)].filter((selector) =>
      element.matches(selector),
    );
    return own.length ? own.slice(0, MOST) : undefined;
  };
}
