// The state that a click gives its element: a fold's or a switch's, as its markup and that of the boxes round it show.
import { ancestorsOf } from '../../page/injected/dom/tree.ts';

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

/** Returns what gives the selectors that the element has come to match since. */
export function watchState(element: Element): () => string[] | undefined {
  const boxes = ancestorsOf(element)
    .slice(0, LEVELS)
    .filter((box) => !box.matches('body, html, form'));
  const before = boxes.map(marksOf);
  return () => {
    const changes = boxes.flatMap((box, level) => {
      const [was = [], is] = [before[level], marksOf(box)];
      const gained = is.filter((mark) => !was.includes(mark));
      const lost = gained.length
        ? []
        : was.filter((mark) => !is.includes(mark)).map((mark) => `:not(${mark})`);
      return [...gained, ...lost].map((mark) => mark + ' > *'.repeat(level));
    });
    const own = changes.filter((selector) => element.isConnected && element.matches(selector));
    return own.length ? own.slice(0, MOST) : undefined;
  };
}
