// Whether a box is ticked, also where what one clicks is its label or a drawing of it.
import { checkedOf } from './fields.ts';
import { ariaRole, CONTROLS } from './roles.ts';
import { ancestorsOf, elementsIn } from './tree.ts';

const BOXES = 'input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch]';
const DRAWN = /(^|[\s_-])(check-?box|tick-?box|tick|switch|toggle-?box|check|chk|cb)($|\s)/i;
const ON = /(^|[\s_-])(checked|ticked|on|active|selected)($|\s)/i;
const LEVELS = 3;

/** The one box that a click on this element works: a label's, or the one that it stands in for. */
export function boxFor(element: Element): Element | undefined {
  for (const outer of ancestorsOf(element).slice(0, LEVELS)) {
    if (outer.localName === 'form') break;
    if (outer instanceof HTMLLabelElement && outer.control)
      return outer.control.matches(BOXES) ? outer.control : undefined;
    if (outer.matches(BOXES)) return outer;
    const controls = elementsIn(outer).filter((each) => CONTROLS.has(ariaRole(each)));
    const [only, other] = controls;
    if (other || CONTROLS.has(ariaRole(outer)) || /^(row|cell|gridcell|listitem)$/.test(ariaRole(outer)))
      break;
    if (!only) continue;
    const isHidden = !only.checkVisibility({ opacityProperty: true }) || only.clientWidth < 3;
    return only.matches(BOXES) && isHidden && outer !== document.body ? only : undefined;
  }
  return undefined;
}

/** Undefined for what is no box. */
export function tickOf(element: Element): boolean | 'mixed' | undefined {
  const box = boxFor(element) ?? element;
  const stated = checkedOf(box, ariaRole(box));
  if (stated !== undefined || element.localName === 'form' || CONTROLS.has(ariaRole(element))) return stated;
  const glyph = /^\s*([☐☑☒])/.exec(element.textContent)?.[1];
  if (glyph) return glyph !== '☐';
  const drawn = [element, ...element.children].find((each) => DRAWN.test(each.getAttribute('class') ?? ''));
  if (!drawn || element.querySelector('a, button, input, select')) return undefined;
  const classes = `${element.getAttribute('class')} ${drawn.getAttribute('class')}`;
  if (ON.test(classes) || drawn.matches('[data-state=checked], [data-checked=true]')) return true;
  return /[✓✔]/.test(drawn.textContent);
}
