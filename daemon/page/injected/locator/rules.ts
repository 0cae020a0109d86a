// The ways to read a target, in the order in which they are tried.
import type { Purpose, Target } from '../../../contract/target.ts';
import { collapse, nameOf, proseOf, textOf } from '../dom/names.ts';
import { ariaRole, CONTROLS, roleOf } from '../dom/roles.ts';
import { isCell, positionOf } from '../dom/tables.ts';
import { ancestorsOf, elementsIn } from '../dom/tree.ts';
import { isOutOfSight, isShown } from '../dom/visibility.ts';
import { type Comparison, exactly, inAnyCase, loosely, renumbered } from './compare.ts';
import { isListed } from './rows.ts';
import { isField } from './surroundings.ts';

/** What a person presses, as opposed to types in. */
const PRESSED = /^(link|button|option|tab|menuitem)$/;
/** How far up a control for screen readers and its drawn twin may meet. */
const STAND_IN_LEVELS = 3;

export interface Rule {
  /** The candidates that have the target's name, or are of the kind that a target without one means. */
  select(candidates: Element[]): Element[];
  /** Compares the target's other texts. */
  same: Comparison;
  /** From an element that fits to the one that is meant. */
  resolve?(element: Element): Element;
  /** The page's words differ a little from the target's, so an exact match may yet appear. */
  loose?: boolean;
}

export const isControl = (element: Element): boolean => CONTROLS.has(ariaRole(element));

/** A wrapper says the same as what it wraps, and is no second match. */
export function innermost(elements: Element[], shown = isShown): Element[] {
  if (elements.length < 2) return elements;
  const outer = new Set(elements.filter(shown).flatMap((element) => ancestorsOf(element).slice(1)));
  return elements.filter((element) => !outer.has(element));
}

/** A recorded target has the page's own spelling, but the page may have changed a little since. */
export function recordedRules({ name, row, hints }: Target): Rule[] {
  const alone = hints?.only && name !== undefined && !row;
  return (alone ? [exactly, loosely, renumbered] : [exactly, loosely]).map((same) => ({
    select: (all) => (name === undefined ? all : all.filter((element) => same(nameOf(element), name))),
    same,
    loose: same !== exactly,
  }));
}

function nameRules(name: string, role: string | undefined): Omit<Rule, 'same'>[] {
  const wanted = collapse(name).toLowerCase();
  const squeezed = wanted.replaceAll(' ', '');
  const called = (element: Element) => nameOf(element).toLowerCase() === wanted;
  const calledButForMark = (element: Element) => isField(element) && inAnyCase(nameOf(element), name);
  const begins = (element: Element) =>
    !nameOf(element) && proseOf(element).split('\n')[0]?.toLowerCase() === wanted;
  // The test on textContent is cheap, and spares most elements the walk that textOf makes.
  const says = (element: Element) =>
    element.textContent.replace(/\s+/g, '').toLowerCase().includes(squeezed) &&
    textOf(element).toLowerCase() === wanted;
  const labelled = (element: Element) =>
    ['aria-label', 'title', 'alt'].some((name) => element.hasAttribute(name)) && called(element);
  const showing = (all: Element[]) => innermost(all.filter((each) => says(each) || labelled(each)));
  const pressedThrough = (text: Element) =>
    (isShown(text) && ancestorsOf(text).find((outer) => PRESSED.test(ariaRole(outer)))) || text;

  /** Some widgets keep their roles on unseen copies, and draw plain boxes beside them for the pointer. */
  const standIn = (control: Element) => {
    if (!PRESSED.test(ariaRole(control)) || !isOutOfSight(control)) return control;
    for (const outer of ancestorsOf(control).slice(1, 1 + STAND_IN_LEVELS)) {
      const [twin, other] = showing(elementsIn(outer).filter((each) => isShown(each) && !isOutOfSight(each)));
      if (twin) return other || ancestorsOf(control).includes(twin) ? control : twin;
    }
    return control;
  };

  // A field's name may end in the colon or the star of its label.
  const field = { select: (all: Element[]) => all.filter(calledButForMark) };
  if (role)
    return [{ select: (all) => all.filter((each) => called(each) || begins(each)), resolve: standIn }, field];
  return [
    { select: (all) => all.filter((each) => isControl(each) && called(each)), resolve: standIn },
    { select: showing, resolve: pressedThrough },
    field,
  ];
}

/** A cell's only field, or the control that is all that it shows; otherwise the cell. */
function contentOf(cell: Element): Element {
  const controls = elementsIn(cell).filter((each) => isControl(each) && isShown(each));
  const fields = controls.filter(isField);
  const [only, other] = fields.length ? fields : controls;
  if (!only || other) return cell;
  const textBeside = textOf(only) !== textOf(cell);
  // A checkbox or a button beside the cell's text is not what the cell is about.
  return textBeside && !/box$|^spinbutton$/.test(ariaRole(only).replace('checkbox', '')) ? cell : only;
}

function kindRules({ label, role, selector, column }: Target, purpose: Purpose): Omit<Rule, 'same'>[] {
  const only = (test: (element: Element) => unknown) => ({ select: (all: Element[]) => all.filter(test) });
  const anything = only(() => true);
  if (role !== undefined || selector !== undefined) return [anything];
  if (label !== undefined) {
    const fields = only((each) => isField(each) || /box$|^(switch|slider|radio)$/.test(ariaRole(each)));
    return [
      fields,
      purpose === 'read' ? anything : only((each) => isControl(each) || roleOf(each) === 'clickable'),
    ];
  }
  if (column === undefined) return [only(isListed)];
  const inBody = (cell: Element) => {
    const position = positionOf(cell);
    return !position?.layout.headerRows.includes(position.row);
  };
  return [{ ...only((each) => isCell(each) && inBody(each)), resolve: contentOf }];
}

/** A caller describes the page as it is now, in any letter case. */
export function currentRules(target: Target, purpose: Purpose): Rule[] {
  const rules = target.name === undefined ? kindRules(target, purpose) : nameRules(target.name, target.role);
  return rules.map((rule) => ({ ...rule, same: inAnyCase }));
}
