// Describes an element with the fewest signals that tell it from all others on the page.
import type { ElementDescriptor, Part } from '../../contract/handoffs.ts';
import type { Hints, Target } from '../../contract/skill-steps.ts';
import { isTextField } from '../../page/injected/dom/fields.ts';
import {
  collapse,
  isNamedByChoice,
  labelOf,
  labelsOf,
  nameOf,
  proseOf,
  textOf,
} from '../../page/injected/dom/names.ts';
import { ariaRole, CONTROLS, roleOf } from '../../page/injected/dom/roles.ts';
import { isSensitive } from '../../page/injected/dom/sensitive.ts';
import { ancestorsOf, elementsIn } from '../../page/injected/dom/tree.ts';
import { isShown } from '../../page/injected/dom/visibility.ts';
import { memberOf } from '../../page/injected/input/field-value.ts';
import { dateOf, turnsMonth } from '../../page/injected/locator/calendar.ts';
import { renumbered } from '../../page/injected/locator/compare.ts';
import { agreeing } from '../../page/injected/locator/hints.ts';
import { locate } from '../../page/injected/locator/locate.ts';
import {
  attributesOf,
  hostNames,
  hostsOf,
  MARKS,
  marksOf,
  selectorOf,
} from '../../page/injected/locator/marks.ts';
import {
  columnsOf,
  hasSimilarSibling,
  isListed,
  placeOf,
  rowOf,
  similarSiblings,
} from '../../page/injected/locator/rows.ts';
import { hasWords, labelsFor } from '../../page/injected/locator/signals.ts';
import {
  isField,
  LONGEST_TEXT,
  partsOf,
  textsBeside,
  titlesAbove,
} from '../../page/injected/locator/surroundings.ts';
import type { Purpose } from '../script-types.ts';
import { goesOn, inLists, selectorFor, slotIn, tickedList } from './lists.ts';
import { isNewControl } from './new-controls.ts';
import { turnsPage } from './openers.ts';

const EVERY_EXACT_MATCH = { recorded: true, all: true, exact: true };

const MOST_OPTIONS = 50;

const TIME_SINCE = /^((just )?now|today|yesterday|.{1,20} ago)$/i;

const hasLetters = ({ text }: Part) => /\p{L}/u.test(text);

function partsIn(root: Element, except?: Element): Part[] {
  return partsOf(root, except).map(({ text, holder }) => ({ text, in: placeOf(holder, root) }));
}

function listedRowOf(element: Element): Element | undefined {
  const row = rowOf(element);
  return row && isListed(row) ? row : undefined;
}

/** What comes before a row is the list's header or the row above, so it changes with the row's place. */
function isOfAnotherRow(element: Element, text: string): boolean {
  const row = listedRowOf(element);
  if (!row || !textsBeside(element).includes(text)) return false;
  return !textOf(row).includes(text);
}

function rankOf(element: Element, purpose: Purpose): ElementDescriptor['around']['rank'] {
  const css = selectorOf(element);
  const { elements } = locate(
    { role: ariaRole(element) || undefined, css },
    { ...EVERY_EXACT_MATCH, purpose },
  );
  return elements.length > 1 && elements.includes(element)
    ? { css, index: elements.indexOf(element) + 1 }
    : undefined;
}

/** The first line of the suggestion that a field's keys have reached. */
function highlightedFor(field: Element): string | undefined {
  if (!isTextField(field) || isSensitive(field)) return undefined;
  const list = field.ariaControlsElements?.[0];
  const option =
    field.ariaActiveDescendantElement ?? list?.querySelector('[role=option][aria-selected=true]');
  return option && isShown(option) ? proseOf(option).split('\n')[0] : undefined;
}

export function describeElement(element: Element, purpose: Purpose): ElementDescriptor {
  const row = rowOf(element);
  const around: ElementDescriptor['around'] = {
    own: purpose === 'read' || isField(element) ? [] : partsIn(element),
    row: row ? partsIn(row, element) : [],
    row_depth: row && ancestorsOf(element).indexOf(row),
    column: columnsOf(element)[0],
    near: textsBeside(element),
    within: titlesAbove(element),
    date: dateOf(element),
    rank: rankOf(element, purpose),
    attributes: attributesOf(element),
  };
  const name = nameOf(element);
  const twins = row ? [...similarSiblings(element, row)].slice(0, 20) : [];
  const narrowing = new Narrowing(element, purpose);
  const target = narrowing.describe(around, row);
  const words = { role: target.role, name: target.name, label: target.label, column: target.column };
  return {
    target,
    alike:
      target.row || target.position
        ? locate(words, { ...EVERY_EXACT_MATCH, purpose }).elements.length
        : undefined,
    hasTwins: narrowing.hasTwins || undefined,
    around,
    repeated: ancestorsOf(element)
      .slice(0, 4)
      .some((outer) => hasSimilarSibling(element, outer)),
    varies:
      ariaRole(element) !== 'button' && twins.length > 0 && twins.every(({ twin }) => nameOf(twin) !== name),
    turns: turnsMonth(element) ? 'month' : turnsPage(element) ? 'page' : undefined,
    lists: inLists(element, purpose),
    slot: row && slotIn(row, element),
    highlighted: highlightedFor(element),
    isNew: (purpose === 'act' && isNewControl(element)) || undefined,
    member: memberOf(element)?.value,
    options:
      element instanceof HTMLSelectElement && !isSensitive(element)
        ? [...element.options]
            .filter(({ selected }, at) => selected || at < MOST_OPTIONS)
            .flatMap(({ label, value }) => (value && collapse(label)) || [])
        : undefined,
    ticksAll: tickedList(element) && (goesOn(element) ? 'page' : 'list'),
    origin,
  };
}

class Narrowing {
  hasTwins = false;
  private target: Target;
  private readonly marks: Hints;
  private rivals: Element[];

  constructor(
    private readonly element: Element,
    private readonly purpose: Purpose,
  ) {
    const role = purpose === 'read' ? ariaRole(element) : roleOf(element);
    const hosts = hostsOf(element).map(({ localName }) => localName);
    this.marks = marksOf(element);
    this.target = {
      role: role && role !== 'scrollable' ? role : undefined,
      shadow: hosts.length ? hosts : undefined,
    };
    this.rivals = [];
  }

  describe(around: ElementDescriptor['around'], row: Element | undefined): Target {
    const { element, purpose } = this;
    if (element === document.body || element === document.documentElement) return { css: 'body' };
    const inCell = row && around.column && (purpose === 'read' || !this.words(around).length);
    if (inCell && (purpose === 'read' || isField(element))) this.adopt([{ column: around.column }]);
    else this.adopt(this.words(around));

    // "Remove" means its row's, also while the list has no other row.
    const leads = row && partsOf(row)[0]?.text === around.own[0]?.text;
    const belongs = row && isListed(row) && !leads && this.target.label === undefined;
    const rows = around.row
      .filter(({ text }) => !TIME_SINCE.test(text))
      .toSorted((a, b) => Number(hasLetters(b)) - Number(hasLetters(a)))
      .slice(0, 8);
    const text_in = (part: Part) => [...(this.target.text_in ?? []), part.in];
    const byRow = rows.map((part) => ({ row: [part.text], text_in: text_in(part) }));
    if (belongs) this.adopt(byRow);
    else this.narrow(byRow);

    if (hasWords(this.target) || !this.ownMarks().length) this.tellApart(around);
    return { ...this.target, hints: this.hints(around) };
  }

  private tellApart(around: ElementDescriptor['around']): void {
    const hosts = hostsOf(this.element).map(hostNames);
    const [bare, lookAlikes] = [{ ...this.target }, this.rivals];
    this.narrow(around.within.map((within) => ({ within })));
    this.narrow([{ column: around.column }]);
    const row = listedRowOf(this.element);
    this.hasTwins = this.rivals.length > 0 && this.rivals.every((rival) => listedRowOf(rival) === row);
    this.narrow(
      [0, 1, -1].map((rank) => ({ shadow: hosts.map((names) => names.at(rank) ?? names[0] ?? '') })),
    );
    this.narrow(around.near.map((near) => ({ near })));
    const attributes = ['data-testid', 'name', 'href', 'id'].flatMap((name) => {
      const value = this.element.getAttribute(name);
      return value && !/[\d?]/.test(value) ? [{ css: `[${name}=${JSON.stringify(value)}]` }] : [];
    });
    this.narrow(attributes);
    // Without words, its own box says more than its place among all of the page's.
    const box = this.rivals.length && !hasWords(bare) && this.element.parentElement;
    const path = box && selectorFor(box);
    if (path && !path.includes(':nth')) {
      [this.target, this.rivals] = [bare, lookAlikes];
      this.adopt([{ css: `${path} > ${this.element.localName}` }]);
    }
    if (!this.rivals.length) return;
    const all = this.matches(this.target);
    this.target.position = `${all.indexOf(this.element) + 1} of ${all.length}`;
  }

  /** The ways to say what the element itself says, best first. */
  private words(around: ElementDescriptor['around']): Target[] {
    const { element } = this;
    if (isField(element) || this.purpose === 'read') return this.labels();
    // Another record has another choice, so only what stands before the list lasts.
    if (isNamedByChoice(element)) return around.near.slice(0, 1).map((near) => ({ near }));
    const showsChoice =
      element.localName === 'button' && (element.ariaHasPopup === 'listbox' || labelsOf(element).length > 0);
    if (showsChoice && this.labels().length) return this.labels();
    const name = nameOf(element);
    const byName = name && name.length <= LONGEST_TEXT ? [{ name }] : [];
    const pieces = new Set(around.own.map(({ text }) => text));
    const byPart = (part: Part) => ({ text: [part.text], text_in: [part.in] });
    // A list that the page draws itself has no name but its label, or what it shows while closed.
    if (!name && ariaRole(element) === 'combobox')
      return [...this.labels(), ...around.own.slice(0, 2).map(byPart)];
    if (labelOf(element) || pieces.size <= 1) return byName;
    // A click on a panel's background is not about any of the texts in it.
    const inert = !CONTROLS.has(ariaRole(element)) && roleOf(element) !== 'clickable';
    if (inert && pieces.size > 4) return [];
    // "Issues 12" and a card's several lines change with the data, so one lasting part is better.
    const composite = !pieces.has(name) || around.own.some((part) => !hasLetters(part));
    const lasting = around.own.filter((part) => hasLetters(part) && part.text !== name).slice(0, 4);
    return [...(composite ? lasting : []).map(byPart), ...byName];
  }

  private labels(): Target[] {
    const { element } = this;
    const placeholder = element.getAttribute('placeholder');
    // Text that only stands beside a field may be data, or a question that changes.
    const lasting = (label: string) =>
      labelOf(element) || !(/\d|: \S|(\s\S+){5}/.test(label) || isOfAnotherRow(element, label));
    const labels = labelsFor(element).filter((label) => label.length <= LONGEST_TEXT && lasting(label));
    if (placeholder && !labelOf(element)) labels.unshift(placeholder);
    return labels.map((label) => ({ label: label.replace(/(?<=.)[\s:*]+$/, '') }));
  }

  /** Takes the first of these signals that leaves the fewest look-alikes. */
  private adopt(options: Target[]): void {
    const best = this.best(options);
    if (best) this.target = best.target;
    this.rivals = best?.rivals ?? this.matches(this.target).filter((other) => other !== this.element);
  }

  /** The same, but only if it is needed. */
  private narrow(options: Target[]): void {
    const best = this.rivals.length ? this.best(options) : undefined;
    if (!best || best.rivals.length >= this.rivals.length) return;
    this.target = best.target;
    this.rivals = best.rivals;
  }

  private best(options: Target[]) {
    let best: { target: Target; rivals: Element[] } | undefined;
    for (const option of options) {
      const target = { ...this.target, ...option };
      const all = this.matches(target);
      if (!all.includes(this.element) || (best && best.rivals.length < all.length)) continue;
      best = { target, rivals: all.filter((other) => other !== this.element) };
      if (!best.rivals.length) break;
    }
    return best;
  }

  private matches(target: Target): Element[] {
    const { tag, class: classes } = this.marks;
    const shown = (element: Element) => element === this.element || isShown(element);
    return locate(
      { ...target, hints: { tag, class: classes } },
      { ...EVERY_EXACT_MATCH, purpose: this.purpose, shown },
    ).elements;
  }

  /** The marks that no look-alike shares. */
  private ownMarks() {
    const shared = new Set(this.rivals.slice(0, 200).flatMap((rival) => agreeing(rival, this.marks)));
    return MARKS.filter((key) => this.marks[key] !== undefined && !shared.has(key));
  }

  private hints(around: ElementDescriptor['around']): Hints {
    const hints: Hints = { ...this.marks, within: this.target.within ? undefined : around.within[0] };
    if (this.target.row) hints.row_depth = around.row_depth;
    if (hasWords(this.target)) {
      // Unfolding the only section of that name harms nothing, whatever its number.
      const namesake = (other: Element) => renumbered(nameOf(other), this.target.name ?? '');
      const only =
        this.element.matches('[aria-expanded], summary') &&
        this.matches({ role: this.target.role }).filter(namesake).length === 1;
      return { ...hints, only: only || undefined };
    }
    const own = this.ownMarks();
    for (const key of MARKS) if (!own.includes(key)) hints[key] = undefined;
    return { ...hints, only: !this.rivals.length || undefined };
  }
}

/** The elements, other than `field`, whose whole text is this: where an entered value may have been read. */
export function showing(value: string, field: Element): ElementDescriptor[] {
  const wanted = collapse(value);
  if (!wanted) return [];
  const shows = (element: Element) => {
    if (isTextField(element)) return collapse(element.value) === wanted && !isSensitive(element);
    if (element.childElementCount || element.textContent.length > value.length + 200) return false;
    return collapse(element.textContent) === wanted && textOf(element) === wanted;
  };
  return elementsIn()
    .filter((element) => shows(element) && !ancestorsOf(element).includes(field) && isShown(element))
    .slice(0, 3)
    .map((element) => describeElement(element, 'read'));
}
