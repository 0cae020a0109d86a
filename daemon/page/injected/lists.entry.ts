// Custom lists and comboboxes. Many mark their options up badly or not at all, so an option is whatever has its
// text and lies in what the control names as its list, or appeared when the control was opened.
import type { ListScript } from '../list-types.ts';
import { isDisabled, isTextField } from './dom/fields.ts';
import { collapse, isNamedByChoice, labelOf, proseOf, textOf } from './dom/names.ts';
import { ariaRole } from './dom/roles.ts';
import { ancestorsOf, elementsIn, focusedElement, isVisible } from './dom/tree.ts';
import { coverBy, isSeen } from './dom/visibility.ts';
import { fieldValue } from './input/field-value.ts';
import { mayBeHiddenValue, withGroup } from './input/options.ts';
import { ownText, valueHolders, widgetOf } from './input/widget.ts';
import { nextFrame } from './page-timing.ts';
import { elementOf, lookUp, refOf } from './refs.ts';

const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem], [role=radio], option, li';
const LISTS = '[role=listbox], [role=menu], [role=tree], [role=radiogroup]';
const MOST_SEEN = 200;
const DRAW_MS = 1000;
/** The rest of a list's view may hold a heading or a search field. */
const LEAST_COVER = 0.7;

let shownBefore = new WeakSet<Element>();

const isDrawn = (element: Element) => element.checkVisibility({ visibilityProperty: true });

/** The lists that markup ties to the control. One kept for screen readers alone stands for the box round it. */
function namedLists(control: Element): Element[] {
  if (control.matches(LISTS)) return [control];
  const holders = [
    control,
    control.closest('[role=combobox]'),
    control.querySelector('[aria-controls], [aria-owns]'),
  ];
  const ids = holders.flatMap((holder) =>
    ['aria-controls', 'aria-owns'].flatMap((name) => holder?.getAttribute(name)?.split(/\s+/) ?? []),
  );
  return ids.flatMap((id) => {
    const list = (control.getRootNode() as Document).getElementById(id) ?? document.getElementById(id);
    const box = list && isDrawn(list) ? ancestorsOf(list).slice(0, 3).find(isSeen) : undefined;
    return box && !box.contains(control) ? box : [];
  });
}

function inPopup(control: Element): Element[] {
  const [named, widget] = [namedLists(control), widgetOf(control)];
  const fresh = elementsIn().filter((element) => !shownBefore.has(element) && isDrawn(element));
  // What the control's own box has gained is a chosen value, unless it is marked as a list.
  const opened = fresh.filter(
    (element) => !widget.contains(element) || element.closest(`${LISTS}, ${OPTIONS}`),
  );
  const all = new Set([...named.flatMap((list) => [list, ...elementsIn(list)]), ...opened]);
  return [...all].filter(
    (element) => !element.closest(`[aria-live]:not(${LISTS}), [role=status], [role=alert]`),
  );
}

/** A match that the page marks within an option, as in <b>Net</b> 30, is no option of its own. */
function optionsIn(popup: Element[]): Element[] {
  const marked = popup.filter(
    (element) => element.matches(OPTIONS) && !element.querySelector(OPTIONS) && isSeen(element),
  );
  if (marked.some((element) => element.localName !== 'li')) return marked;
  const lines = popup.filter((element) => ownText(element) && isSeen(element));
  const blockOf = (element: Element) =>
    ancestorsOf(element).find((outer) => getComputedStyle(outer).display !== 'inline') ?? element;
  return [
    ...new Set([
      ...marked,
      ...lines.filter((line) => !marked.some((item) => item.contains(line))).map(blockOf),
    ]),
  ];
}

const isInline = (node: Node | null) =>
  node instanceof Text || (node instanceof Element && getComputedStyle(node).display === 'inline');

/** The options that fit best. A list that was `searched` may mark the match, with any tag, within a longer label. */
function pick(options: Element[], value: string, searched = false): Element[] {
  const wanted = collapse(value);
  const same = (text: string) => text.toLowerCase() === wanted.toLowerCase();
  const tests = [
    (option: Element) => textOf(option) === wanted,
    (option: Element) => same(textOf(option)) || same(labelOf(option)),
    (option: Element) => same(withGroup(option, textOf(option))),
    // An option often has a second line, or a count, that describes it.
    (option: Element) =>
      same(proseOf(option).split('\n')[0] ?? '') ||
      elementsIn(option).some(
        (part) =>
          same(textOf(part)) &&
          textOf(option).startsWith(textOf(part)) &&
          !/^(b|em|mark|strong)$/.test(part.localName) &&
          !(searched && isInline(part) && isInline(part.nextSibling)) &&
          ownText(option) === '',
      ),
    // As in "Ann Reed <ann@example.com>".
    (option: Element) => same(textOf(option).replace(/ (<\S+>|\(\S+@\S+\))$/, '')),
    (option: Element) =>
      ['data-value', 'value'].some((name) => option.getAttribute(name) === value) &&
      mayBeHiddenValue(value, options.map(textOf)),
  ];
  const fitting = tests.map((test) => options.filter(test)).find(({ length }) => length) ?? [];
  // Some lists repeat their commonest options at the top.
  const idOf = (option: Element) =>
    option.getAttribute('data-value') ?? option.getAttribute('value') ?? option;
  return fitting.filter(
    (option, index) => fitting.findIndex((other) => idOf(other) === idOf(option)) === index,
  );
}

/** The option, or the item that its words are in, if that has a tick. */
const tickedItem = (option: Element) =>
  option.matches(':has(input:checked)')
    ? option
    : ancestorsOf(option)
        .slice(0, 4)
        .find((outer) => outer.matches('.checked'));
const isTicked = (option: Element) => tickedItem(option) !== undefined;

const isMarked = (option: Element) =>
  option.closest('[aria-selected=true], [aria-checked=true]')?.matches(`${OPTIONS}, [title]`) === true ||
  isTicked(option);

function isSelected(option: Element, control: Element): boolean {
  const isHighlighted = focusedElement()?.ariaActiveDescendantElement?.contains(option);
  return isMarked(option) && (isTicked(option) || !isHighlighted || control.matches(LISTS));
}

/** A box may keep its combobox in its closed list. One that has or follows a native list is another field's. */
function boxBefore(native: Element): Element | undefined {
  const box = native.previousElementSibling;
  if (!box || box.querySelector('select') || box.previousElementSibling?.matches('select')) return undefined;
  const search = box.querySelector('[role=combobox]');
  return search && !isVisible(search) ? box : undefined;
}

/** A box with a native list or a caption of its own is the next field. So is each next one, in a run of pairs that ends with a list. */
function controlAfter(native: Element): Element | undefined {
  const comboboxOf = (box: Element | null) =>
    (box?.matches('[role=combobox]') ? box : box?.querySelector('[role=combobox]')) ?? undefined;
  const box = native.nextElementSibling;
  const combobox = comboboxOf(box);
  if (!box || !combobox || box.querySelector('select')) return undefined;
  const { top } = combobox.getBoundingClientRect();
  const showsChoice = (part: Element) =>
    fieldValue(native)?.chosen?.some((label) => label && textOf(part).includes(label));
  const isCaption = (part: Element) =>
    !part.contains(combobox) &&
    isVisible(part) &&
    !['', labelOf(native)].includes(textOf(part)) &&
    !showsChoice(part) &&
    (part.matches('label, legend') || part.getBoundingClientRect().bottom <= top);
  if (box !== combobox && [...box.children].some(isCaption)) return undefined;
  for (let list = box.nextElementSibling; list?.matches('select') && !isSeen(list); ) {
    if (!comboboxOf(list.nextElementSibling)) return undefined;
    list = list.nextElementSibling?.nextElementSibling ?? null;
  }
  return combobox;
}

export const twinOf: ListScript['twinOf'] = (ref) => {
  const native = elementOf(ref);
  // A twin has the list's label, its own value for one, or none.
  const isAnotherField = (combobox: Element) =>
    !isNamedByChoice(combobox) && !['', labelOf(native), textOf(combobox)].includes(labelOf(combobox));
  const twin = [
    native.parentElement?.closest('[role=combobox]'),
    controlAfter(native),
    boxBefore(native),
  ].find((each) => each && isSeen(widgetOf(each)) && !isAnotherField(each));
  return twin ? refOf(twin) : undefined;
};

export const beginChoice: ListScript['beginChoice'] = (ref, again) => {
  const control = elementOf(ref);
  if (again && optionsIn(inPopup(control)).some((option) => option.matches('[role=option]'))) return {};
  shownBefore = new WeakSet(elementsIn().filter(isDrawn));
  const isOpen =
    control.matches(LISTS) ||
    (control.closest('[aria-expanded]')?.ariaExpanded === 'true' && namedLists(control).length > 0);
  return isOpen ? {} : { opener: refOf(widgetOf(control)) };
};

export const findOption: ListScript['findOption'] = (ref, value, typed) => {
  const control = elementOf(ref);
  const popup = inPopup(control);
  const options = optionsIn(popup);
  const focused = focusedElement();
  const narrows =
    focused &&
    isTextField(focused) &&
    !focused.readOnly &&
    focused.inputMode !== 'none' &&
    (widgetOf(control).contains(focused) || popup.includes(focused));
  const filter = narrows ? focused.value : undefined;
  // Marks may outlast the search's text.
  const fitting = pick(options, value, typed || !!filter);
  const [found] = fitting;
  const disabled =
    !!found && (isDisabled(found) || found.closest('[class*=disabled]:not(:has([role=combobox]))') !== null);
  return {
    option: found && {
      ref: refOf(found),
      label: proseOf(found).split('\n')[0] || labelOf(found),
      marked: isMarked(found),
      selected:
        isSelected(found, control) &&
        (control.matches(LISTS) ||
          found.matches('[aria-multiselectable=true] *, [aria-checked], .checked, .checked *, :has(input)')),
      disabled,
      namesakes: fitting.length - 1,
    },
    seen: found ? [] : options.slice(0, MOST_SEEN).map(textOf),
    filter,
  };
};

/** The open list's scroller, and whether options fill its view. */
function viewOf(control: Element): { scroller?: Element; drawn: boolean } {
  const popup = inPopup(control);
  const options = optionsIn(popup);
  if (!options[0]) return { drawn: false };
  // A virtual list may hide its overflow and draw its own scroll bar.
  const scroller = ancestorsOf(options[0]).find(
    (outer) =>
      outer.scrollHeight > outer.clientHeight + 4 &&
      outer.clientHeight > 0 &&
      getComputedStyle(outer).overflowY !== 'visible' &&
      !outer.matches(OPTIONS),
  );
  if (!scroller || (!popup.includes(scroller) && scroller.contains(control))) return { drawn: true };
  const { top, bottom } = scroller.getBoundingClientRect();
  const boxes = options.map((option) => option.getBoundingClientRect());
  return { scroller, drawn: coverBy(boxes, top, bottom) >= LEAST_COVER };
}

/** A list has no size as it begins to open, and a virtual one may draw well after it was scrolled. */
async function drawnView(control: Element): Promise<ReturnType<typeof viewOf>> {
  for (const until = performance.now() + DRAW_MS; ; await nextFrame()) {
    const view = viewOf(control);
    if (view.drawn || performance.now() > until) return view;
  }
}

export const scrollOptions: ListScript['scrollOptions'] = async (ref, toTop) => {
  const control = elementOf(ref);
  const { scroller, drawn } = await drawnView(control);
  if (!scroller) return { moved: false, drawn };
  const before = scroller.scrollTop;
  scroller.scrollTo({ top: toTop ? 0 : before + scroller.clientHeight * 0.9, behavior: 'instant' });
  // A list that is still opening may scroll back to its chosen option, which is not its end.
  const moved = scroller.scrollTop !== before;
  for (let frame = 0; frame < 2; frame++) await nextFrame();
  return { moved, drawn: (await drawnView(control)).drawn };
};

export const chosenIn: ListScript['chosenIn'] = (ref, optionRef) => {
  const control = lookUp(ref);
  if (!control || !isVisible(widgetOf(control))) return undefined;
  const option = optionRef ? lookUp(optionRef) : undefined;
  const open = !!option && isSeen(option) && !control.matches(LISTS);
  const { chosen = [], text = '' } = fieldValue(control) ?? {};
  const drawn =
    ariaRole(control) === 'listbox' ? [] : valueHolders(control, namedLists(control)).map(ownText);
  // Text that can't have been typed is a choice.
  const fixed = isTextField(control) && control.readOnly && text ? [collapse(text)] : [];
  // A closed control may mark its value up as a chosen option.
  const marked = [
    ...widgetOf(control).querySelectorAll('[aria-expanded=false] [role=option][aria-selected=true]'),
  ];
  const others = [...fixed, ...drawn, ...marked.filter(isSeen).map(textOf)];
  return {
    shown: [...new Set([...chosen.filter((label) => label !== collapse(text)), ...others])],
    text,
    selected: !!option && (open ? isSelected(option, control) : isMarked(option)),
    ticked: !!option && isTicked(option),
    open,
  };
};

const REMOVERS =
  '[aria-label*=remove i], [title*=remove i], [aria-label*=delete i], [class*=remove i], [class*=close i], [class*=delete i], button';

export const surplus: ListScript['surplus'] = (ref, wanted) => {
  const control = lookUp(ref);
  if (!control) return undefined;
  const isWanted = (element: Element) => wanted.some((value) => pick([element], value).length);
  const ticked = optionsIn(inPopup(control)).filter(
    (option) =>
      isTicked(option) ||
      option.matches('[aria-multiselectable=true] [aria-selected=true], [aria-checked=true]'),
  );
  // Only a list of several choices has another ticked beside the one that was just chosen.
  const itemOf = (option: Element) => tickedItem(option) ?? option;
  const listOf = (option: Element) => option.closest(LISTS) ?? itemOf(option).parentElement;
  const kept = ticked.filter(isWanted);
  const option = ticked.find(
    (each) =>
      kept.some((other) => listOf(other) === listOf(each)) &&
      !kept.some((other) => itemOf(other).contains(each)),
  );
  if (option) return { ref: refOf(option), label: proseOf(option).split('\n')[0] ?? '' };
  const holders = valueHolders(control, namedLists(control));
  for (const holder of holders.some(isWanted) ? holders.filter((each) => !isWanted(each)) : []) {
    const isOwn = (outer: Element) =>
      !outer.contains(control) && !holders.some((other) => other !== holder && outer.contains(other));
    const remover = ancestorsOf(holder).filter(isOwn).at(-1)?.querySelector(REMOVERS);
    if (remover) return { ref: refOf(remover), label: ownText(holder) };
  }
  return undefined;
};

export const closerOf: ListScript['closerOf'] = (ref) => {
  const control = lookUp(ref);
  return control?.ariaExpanded === 'true' ? refOf(widgetOf(control)) : undefined;
};

export const leave: ListScript['leave'] = () => (focusedElement() as HTMLElement | undefined)?.blur();
