import type { FrameOutline, Line } from '../script-types.ts';
import { isCodeInput } from './dom/code-editors.ts';
import { isEditor, isPickedInput, isSecret, problemOf, shownValue, stateOf } from './dom/fields.ts';
import { floatingAbove, topModal } from './dom/modal.ts';
import { collapse, isInline, labelOf, nameOf, proseOf } from './dom/names.ts';
import {
  ariaRole,
  CELLS,
  CONTROLS,
  GROUPS,
  invitesClick,
  roleOf,
  scrolls,
  showsPointer,
} from './dom/roles.ts';
import { childrenOf, isCollapsed, isVisible } from './dom/tree.ts';
import { isOutOfSight } from './dom/visibility.ts';
import { isLongList, keepRow, recallRow, reviewRows } from './kept-rows.ts';
import { lookUp, refOf } from './refs.ts';

/** Beyond this a name is cut when shown, so the content that made it is listed as well. */
const LONG_NAME = 120;
/** Groups that say nothing without a name, and those that say nothing round a single line. */
const NEED_NAME = new Set(['form', 'region', 'group', 'img', 'tabpanel']);
const NEED_SEVERAL = new Set(['listitem', 'article']);
/** What listens for clicks round a single control is that control. */
const SAYS_NOTHING = new Set(['clickable', 'cell', 'gridcell', 'listitem']);
/** Groups whose first text goes on their own line. */
const LED_BY_TEXT = new Set(['heading', 'row', 'listitem', 'alert', 'status', 'tooltip']);

const MOST_NAMELESS = 12;
/** No panel slides in from further off. */
const PARKED_PX = 5000;

const fileIn = (element: Element) =>
  /^https?:.*/.exec((element as HTMLEmbedElement).src ?? (element as HTMLObjectElement).data)?.[0];

/** Some pages put a closed picker far off their edge, where no scrolling reaches it. */
function isParked(element: Element, { position, left, top }: CSSStyleDeclaration): boolean {
  const isFar =
    position === 'absolute' && Math.min(Number.parseFloat(left), Number.parseFloat(top)) < -PARKED_PX;
  if (!isFar || !isOutOfSight(element)) return false;
  // A large canvas or map may begin that far off, and have its content in view.
  return [...element.children].every((child) => !isVisible(child) || isOutOfSight(child));
}

const outlined = new WeakSet<Element>();

interface Context {
  depth: number;
  /** An ancestor shows the pointer, so a descendant that does is nothing new. */
  pointer: boolean;
  /** A row's text runs on, across blocks. */
  inRow: boolean;
}

/** The line for one element, whatever it is. */
export function lineOf(element: Element, role = roleOf(element), depth = 0): Line {
  const name = nameOf(element, role);
  const line: Line = { depth, role: role || 'text', name, ref: refOf(element, name) };
  const state = stateOf(element, role);
  const value = isCodeInput(element) ? '' : shownValue(element);
  if (state) line.state = state;
  if (value) line.value = value;
  if (/^(input|select|textarea)$/.test(element.localName)) line.problem = problemOf(element) || undefined;
  // A link that only runs a script leads nowhere, and its id or icon says more.
  if (
    element instanceof HTMLAnchorElement &&
    !/^(#!?|javascript:.*)$/s.test(element.getAttribute('href') ?? '')
  )
    line.url = element.href;
  if (element instanceof HTMLSelectElement) line.options = [...element.options].map(({ label }) => label);
  // A placeholder often gives the format.
  const placeholder = collapse(element.getAttribute('placeholder') ?? '');
  if (!name && role !== 'iframe') line.hint = hintOf(element);
  else if (placeholder && placeholder !== name && !value) line.hint = placeholder;
  return line;
}

function hintOf(element: Element): string | undefined {
  const id = element.getAttribute('name') || element.getAttribute('id');
  if (id) return id;
  const icon = element.querySelector('svg[class], i[class]');
  return (icon?.getAttribute('class') ?? element.getAttribute('class'))?.trim() || undefined;
}

class Outliner {
  readonly lines: Line[] = [];
  sawNew = false;
  private text = '';
  /** Bars between cells, written only if more text follows. */
  private bars = '';

  constructor(
    private readonly limit: number,
    private readonly keepsRows: boolean,
  ) {}

  /** `list` is given for the children of a long one. */
  visit(element: Element, context: Context, list?: Element): void {
    const place = list ? `${context.depth} ${context.pointer}` : '';
    const recalled = list && recallRow(element, place);
    if (recalled) {
      this.flush(context.depth);
      this.lines.push(...recalled);
      return;
    }
    const style = getComputedStyle(element);
    if (isCollapsed(element, style) || element.hasAttribute('inert')) return;
    if (!outlined.has(element)) {
      outlined.add(element);
      this.sawNew = true;
    }
    const { display } = style;
    const tag = element.localName;
    const block = tag === 'br' || !isInline({ display });
    const breaks = block && !context.inRow && (tag === 'br' || !display.startsWith('inline'));
    if (breaks) this.flush(context.depth);
    else if (block) this.text += ' ';

    const pointer = showsPointer(style);
    const inner = pointer === context.pointer ? context : { ...context, pointer };
    const role = ariaRole(element);
    const start = this.lines.length;
    if (style.visibility !== 'visible') this.children(element, inner, false);
    else if (/^(embed|object)$/.test(tag) && fileIn(element)) this.embedded(element, inner);
    else if (CONTROLS.has(role)) this.control(element, role, inner);
    // A grid's cell takes the focus, and is edited or opened there.
    else if (role === 'gridcell' && element.hasAttribute('tabindex')) this.group(element, role, inner, true);
    else if (invitesClick(element, pointer && !context.pointer)) this.clickable(element, role, inner);
    else if (scrolls(element, style) && element !== document.body)
      this.group(element, role || 'scrollable', inner, true);
    else if (GROUPS.has(role)) this.group(element, role, inner, false);
    else if (element instanceof HTMLLabelElement && element.control)
      this.label(element, element.control, inner);
    else if (tag === 'pre' && !element.querySelector('a, button, input')) this.verbatim(element, inner);
    else this.children(element, inner);
    if (tag === 'svg') this.sumUpNameless(start, context.depth);
    else if (this.lines.length - start > MOST_NAMELESS && isParked(element, style))
      this.sumUpParked(start, context.depth);

    if (breaks) this.flush(context.depth);
    else if (block) this.text += ' ';
    if (list && breaks && this.lines.length < this.limit)
      keepRow(list, element, place, this.lines.slice(start));
  }

  flush(depth: number): void {
    const name = this.text && collapse(this.text);
    if (name && name !== '|') this.lines.push({ depth, role: 'text', name });
    this.text = this.bars = '';
  }

  private children(element: Element, context: Context, withText = true): void {
    const list = this.keepsRows && !context.inRow && isLongList(element) ? element : undefined;
    for (const child of childrenOf(element)) {
      if (this.lines.length >= this.limit) return;
      if (child instanceof Element) {
        const before = this.lines.length;
        this.visit(child, context, list);
        if (!context.inRow || !CELLS.has(ariaRole(child))) continue;
        if (this.lines.length === before) this.bars += ' | ';
        else this.flush(context.depth);
      } else if (withText && child instanceof Text) {
        if (this.bars && child.data.trim()) {
          this.text += this.bars;
          this.bars = '';
        }
        this.text += child.data;
      }
    }
  }

  /** Adds the line, and the element's content below it. Returns where that content starts. */
  private nest(line: Line, element: Element, context: Context): number {
    this.flush(context.depth);
    const start = this.lines.push(line);
    const depth = context.depth + 1;
    this.children(element, { depth, pointer: context.pointer, inRow: line.role === 'row' });
    this.flush(depth);
    return start;
  }

  /** Drops lines from `start` on that only repeat a name. */
  private dropEchoes(start: number, name: string): void {
    if (name.length > LONG_NAME) return;
    for (const line of this.lines.splice(start)) {
      const echoes = line.role === 'img' ? name !== '' : line.name !== '' && name.includes(line.name);
      if (line.ref || !echoes) this.lines.push(line);
    }
  }

  private control(element: Element, role: string, context: Context): void {
    const line = lineOf(element, role, context.depth);
    if (!element.firstChild || isEditor(element) || isSecret(element)) {
      this.flush(context.depth);
      this.lines.push(line);
      return;
    }
    const start = this.nest(line, element, { ...context, pointer: true });
    this.dropEchoes(start, line.name);
    const first = this.lines[start];
    if (first) line.hint = undefined;
    // A list that the page draws itself is often known only by what it shows.
    if (line.name || first?.role !== 'text' || first.name.length > LONG_NAME) return;
    line.name = first.name;
    this.lines.splice(start, 1);
  }

  /** Frameworks listen for clicks on the boxes round their controls. One that has no name or cursor of its own is such a box. */
  private clickable(element: Element, role: string, context: Context): void {
    this.flush(context.depth);
    const start = this.lines.length;
    this.group(element, role || 'clickable', context, true);
    const [line, ...inside] = this.lines.slice(start);
    const isOwn = line?.role === 'clickable' && lookUp(line.ref ?? '') === element;
    const controls = inside.filter(({ ref }) => ref);
    const isFieldsBox =
      controls.length === 1 && /^(combobox|textbox|searchbox|spinbutton)$/.test(controls[0]?.role ?? '');
    if (
      !isOwn ||
      line.name ||
      (context.pointer && !isFieldsBox) ||
      element.getAttribute('draggable') === 'true'
    )
      return;
    const hasIcon =
      element.querySelector('svg, img, i') ||
      getComputedStyle(element, '::before').content !== 'none' ||
      getComputedStyle(element).backgroundImage !== 'none';
    if (
      inside.length
        ? !controls.length
        : hasIcon || element.hasAttribute('id') || element.hasAttribute('onclick')
    )
      return;
    this.lines.splice(start, 1);
    for (const each of inside) each.depth--;
  }

  private label(label: Element, control: Element, context: Context): void {
    this.flush(context.depth);
    const start = this.lines.length;
    const standsIn = isPickedInput(control) && !control.checkVisibility({ visibilityProperty: true });
    if (standsIn) this.lines.push(lineOf(control, ariaRole(control), context.depth));
    this.children(label, { ...context, pointer: true });
    this.flush(context.depth);
    if (standsIn || control.checkVisibility()) this.dropEchoes(start, nameOf(control));
  }

  /** Chromium shows no PDF, and going to its address downloads it. */
  private embedded(element: Element, { depth }: Context): void {
    this.flush(depth);
    const name = `${labelOf(element) || 'An embedded file'}. To get it, navigate to ${fileIn(element)}`;
    this.lines.push({ depth, role: 'text', name });
  }

  /** Each bar of a chart may be a link that says nothing. */
  private sumUpNameless(start: number, depth: number): void {
    const isNameless = ({ role, name }: Line) => !name && /^(link|clickable)$/.test(role);
    const count = this.lines.slice(start).filter(isNameless).length;
    if (count <= MOST_NAMELESS) return;
    const named = this.lines.splice(start).filter((line) => !isNameless(line));
    this.lines.push(...named, {
      depth,
      role: 'text',
      name: `(A drawing with ${count} parts to click that have no names.)`,
    });
  }

  private sumUpParked(start: number, depth: number): void {
    const count = this.lines.slice(start).filter(({ ref }) => ref).length;
    if (count > MOST_NAMELESS)
      this.lines.splice(start, Infinity, {
        depth,
        role: 'text',
        name: `(A closed panel with ${count} controls.)`,
      });
  }

  private verbatim(element: Element, { depth }: Context): void {
    this.flush(depth);
    const name = proseOf(element);
    if (name) this.lines.push({ depth, role: 'text', name });
  }

  private group(element: Element, role: string, context: Context, withRef: boolean): void {
    const name = labelOf(element);
    if (!withRef && !name && NEED_NAME.has(role)) {
      this.children(element, context);
      return;
    }
    const line: Line = { depth: context.depth, role, name };
    if (withRef) line.ref = refOf(element);
    const state = stateOf(element, role);
    if (state) line.state = state;
    if (role === 'progressbar' || role === 'meter') line.value = shownValue(element);
    const start = this.nest(line, element, context);
    const caption = this.lines[start];
    if (caption?.role === 'text' && caption.name === name) this.lines.splice(start, 1);

    const first = this.lines[start];
    const count = this.lines.length - start;
    const wrapsOne = count === 1 && (withRef ? SAYS_NOTHING.has(role) && first?.ref : NEED_SEVERAL.has(role));
    if (name || line.value) return;
    if (first && wrapsOne) {
      first.depth = line.depth;
      this.lines.splice(start - 1, 1);
    } else if (first?.role === 'text' && (withRef || LED_BY_TEXT.has(role))) {
      if ((withRef && first.name.length > LONG_NAME) || (role === 'scrollable' && count > 1)) return;
      line.name = first.name;
      this.lines.splice(start, 1);
    } else if (!first && withRef) {
      line.name = nameOf(element);
      if (!line.name) line.hint = hintOf(element);
    } else if (!first) this.lines.pop();
  }
}

/** The outline of an element. It stops soon after `limit` lines. */
export function outlineOf(
  root: Element | null,
  limit: number,
  inFront = false,
  keepsRows = false,
): Omit<FrameOutline, 'title'> {
  if (keepsRows) reviewRows();
  const outliner = new Outliner(limit, keepsRows);
  const modal = inFront ? topModal() : undefined;
  for (const shown of modal ? [modal, ...floatingAbove(modal)] : [root]) {
    if (shown) outliner.visit(shown, { depth: 0, pointer: false, inRow: false });
    outliner.flush(0);
  }
  if (modal && outliner.lines[0]) outliner.lines[0].modal = true;
  return { lines: outliner.lines, sawNew: outliner.sawNew };
}
