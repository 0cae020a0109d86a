// Tells the daemon what a person does in this document. Events that a page's script made up are ignored.
import type { Action, ElementDescriptor } from '../../contract/handoffs.ts';
import { boxFor, tickOf } from '../../page/injected/dom/boxes.ts';
import { isFileInput, isTextField } from '../../page/injected/dom/fields.ts';
import { collapse } from '../../page/injected/dom/names.ts';
import { atNextChange } from '../../page/injected/dom/next-change.ts';
import { ariaRole, CONTROLS } from '../../page/injected/dom/roles.ts';
import { isSensitive, noteSensitive } from '../../page/injected/dom/sensitive.ts';
import { elementAt, elementsIn, focusedElement, shadowOf } from '../../page/injected/dom/tree.ts';
import { withGroup } from '../../page/injected/input/options.ts';
import type { Report } from '../script-types.ts';
import { describeElement, showing } from './describe-element.ts';
import { watchState } from './element-state.ts';
import { commandKey, isChoice, mannerOf, meant, pressesButton, takesText } from './input-intent.ts';
import { copiedBy } from './pointing.ts';

const REACTION_MS = 500;
/** Time for the page to draw a click's effect, and too little for a hand to give the next. */
const STATE_MS = 100;
const DRAG_PIXELS = 12;

interface Press {
  element: Element;
  descriptor: ElementDescriptor;
  event: PointerEvent;
  id: string;
  checked?: boolean;
  state(): string[] | undefined;
}

export class InputRecorder {
  readonly ending = new AbortController();
  private readonly prefix = Math.random().toString(36).slice(2);
  private count = 0;
  private readonly ids = new WeakMap<Element, string>();
  private readonly examined = new WeakSet<Element>();
  private typing?: { field: Element; element: ElementDescriptor };
  private press?: Press;
  private ticked?: Element;

  private listening = new AbortController();

  constructor(private readonly report: (report: Report) => void) {
    this.listen();
    // An editor writes its frame's document anew, which takes the window's listeners away.
    const rewrites = new MutationObserver(() => this.listen());
    rewrites.observe(document, { childList: true });

    // A "show password" button may be used before the first key or after the last.
    const toggles = new MutationObserver((changes) => {
      for (const { target, oldValue } of changes) {
        if (oldValue === 'password') noteSensitive(target as Element);
        this.tellIfSensitive(target as Element);
      }
    });
    toggles.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
    this.ending.signal.addEventListener('abort', () => {
      for (const observer of [toggles, rewrites]) observer.disconnect();
      this.listening.abort();
    });
  }

  private listen(): void {
    this.listening.abort();
    this.listening = new AbortController();
    this.on('pointerover', this.pointerOver);
    this.on('pointerdown', this.pointerDown);
    this.on('pointerup', this.pointerUp);
    this.on('dblclick', this.doubleClick);
    this.on('drop', this.drop);
    this.on('keydown', this.keyDown);
    this.on('input', this.input);
    this.on('copy', this.copy);
    this.on('submit', this.submit);
  }

  private on<Type extends keyof WindowEventMap>(type: Type, handle: (event: WindowEventMap[Type]) => void) {
    const listener = (event: WindowEventMap[Type]) => event.isTrusted && handle.call(this, event);
    addEventListener(type, listener, { capture: true, passive: true, signal: this.listening.signal });
  }

  private idOf(element: Element): string {
    const id = this.ids.get(element) ?? `${this.prefix}${++this.count}`;
    this.ids.set(element, id);
    return id;
  }

  private tell(action: Action, id?: string): void {
    this.report({ kind: 'action', action, id });
  }

  private tellIfSensitive(field: Element): void {
    if (!isTextField(field) || !isSensitive(field) || !field.value) return;
    this.report({ kind: 'sensitive', id: this.idOf(field), value: field.value, field: field.name });
  }

  /** Also covers what was filled in before the hand-off, and fields in shadow trees. */
  private tellSensitive(): void {
    for (const element of elementsIn()) this.tellIfSensitive(element);
  }

  /** What is drawn in an element that seems empty may be in a closed shadow root that came after the load. */
  private pointerOver({ clientX, clientY }: PointerEvent): void {
    const hit = elementAt(clientX, clientY);
    if (!hit || shadowOf(hit) || this.examined.has(hit)) return;
    this.examined.add(hit);
    if (hit.localName.includes('-') || (!hit.firstChild && hit.matches('div, span, section, p')))
      this.report({ kind: 'unseen' });
  }

  private pointerDown(event: PointerEvent): void {
    this.typing = undefined;
    this.press = undefined;
    this.tellSensitive();
    const hit = elementAt(event.clientX, event.clientY);
    const onScrollbar = hit === event.target && hit.clientWidth > 0 && event.offsetX > hit.clientWidth;
    if (!hit || onScrollbar || event.button > 2) return;
    const element = meant(hit);
    if (element.matches('select, option') || isFileInput(element)) return;
    // By the time the button comes up, the element may be gone.
    const press: Press = {
      element,
      descriptor: describeElement(element, 'act'),
      event,
      id: `${this.prefix}${++this.count}`,
      state: watchState(element),
    };
    if (isChoice(element))
      press.checked = /radio/.test(ariaRole(boxFor(element) ?? element)) || !tickOf(element);
    this.press = press;
    this.ticked = boxFor(element) === element ? undefined : boxFor(element);
    const stop = atNextChange(() => this.report({ kind: 'reaction', id: press.id }));
    setTimeout(stop, REACTION_MS);
  }

  private pointerUp(event: PointerEvent): void {
    const { press } = this;
    this.press = undefined;
    if (!press) return;
    const { descriptor: element, checked, event: down } = press;
    const moved = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PIXELS;
    if (moved && (takesText(press.element) || getSelection()?.toString())) return;
    if (moved) this.tellDrag(press, event);
    else if (checked !== undefined) this.tell({ type: 'check', element, checked });
    else this.tell({ type: 'click', element, ...mannerOf(down) }, press.id);
    setTimeout(() => {
      const sets = press.state();
      if (sets) this.report({ kind: 'state', id: press.id, sets });
    }, STATE_MS);
  }

  private doubleClick({ clientX, clientY }: MouseEvent): void {
    const hit = elementAt(clientX, clientY);
    // Two quick presses of a button are two clicks, and in a field they only select a word.
    if (hit && !CONTROLS.has(ariaRole(meant(hit)))) this.report({ kind: 'double' });
  }

  private drop(event: DragEvent): void {
    if (this.press) this.tellDrag(this.press, event);
    this.press = undefined;
  }

  private tellDrag({ element, descriptor }: Press, { clientX, clientY }: MouseEvent): void {
    const under = document.elementsFromPoint(clientX, clientY).find((other) => !element.contains(other));
    if (under) this.tell({ type: 'drag', element: descriptor, to: describeElement(meant(under), 'act') });
  }

  private keyDown(event: KeyboardEvent): void {
    const focused = focusedElement();
    if (!focused) return;
    this.ticked = undefined;
    if (event.key === 'Enter') this.tellSensitive();
    if (pressesButton(event, focused)) this.tell({ type: 'click', element: describeElement(focused, 'act') });
    const key = commandKey(event, focused);
    const aimed = key && (takesText(focused) || CONTROLS.has(ariaRole(focused)));
    if (key) this.tell({ type: 'press', element: aimed ? describeElement(focused, 'act') : undefined, key });
  }

  private input(event: Event): void {
    const [seen] = event.composedPath();
    const field = seen instanceof Element && !shadowOf(seen) ? seen : focusedElement();
    if (!field) return;
    if (field instanceof HTMLSelectElement) {
      const hasNamesake = ({ label, value }: HTMLOptionElement) =>
        [...field.options].some((other) => other.label === label && other.value !== value);
      const values = [...field.selectedOptions].map((option) =>
        hasNamesake(option) ? withGroup(option, option.label) : collapse(option.label),
      );
      const element = describeElement(field, 'act');
      if (isSensitive(field))
        this.report({
          kind: 'entry',
          id: this.idOf(field),
          element,
          value: values.join(),
          sensitive: true,
          shown_in: [],
        });
      else this.tell({ type: 'select', element, values });
    } else if (field instanceof HTMLInputElement && field.files) {
      this.tell({
        type: 'upload',
        element: describeElement(field, 'act'),
        files: [...field.files].map(({ name }) => name),
      });
    } else if (field instanceof HTMLInputElement && isChoice(field)) {
      // A click on its drawing has been told already.
      if (this.ticked !== field)
        this.tell({ type: 'check', element: describeElement(field, 'act'), checked: field.checked });
    } else if (takesText(field)) {
      if (this.typing?.field !== field) this.typing = { field, element: describeElement(field, 'act') };
      // biome-ignore lint/performance/useDomNodeTextContent: an editor's line breaks are in its layout
      const value = isTextField(field) ? field.value : (field as HTMLElement).innerText.trimEnd();
      const sensitive = isSensitive(field);
      const shown_in = sensitive || value.length < 2 ? [] : showing(value, field);
      this.report({
        kind: 'entry',
        id: this.idOf(field),
        element: this.typing.element,
        value,
        sensitive,
        shown_in,
      });
    }
  }

  private copy(): void {
    const selection = getSelection();
    const focused = focusedElement();
    if (focused && isTextField(focused)) {
      const { value, selectionStart, selectionEnd } = focused;
      if (value && !isSensitive(focused) && !selectionStart && selectionEnd === value.length)
        this.tell({ type: 'read', element: describeElement(focused, 'read'), value });
      return;
    }
    const copied = selection?.rangeCount && !selection.isCollapsed && copiedBy(selection);
    if (copied) this.tell(copied);
  }

  private submit({ target }: SubmitEvent): void {
    this.tellSensitive();
    const form = target as HTMLFormElement;
    // Hidden fields hold tokens, and nothing that the person entered.
    const fields = [...form.querySelectorAll('[name]')].filter(isTextField).map((field) => ({
      name: field.name,
      ...(isSensitive(field) ? { redacted: true } : { value: field.value }),
    }));
    // A field named "action" or "method" hides the form's own property.
    const url = new URL(form.getAttribute('action') ?? '', document.baseURI).href;
    this.report({
      kind: 'submit',
      form: { url, method: form.getAttribute('method')?.toUpperCase() ?? 'GET', fields },
    });
  }
}
