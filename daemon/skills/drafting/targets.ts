import type { ElementDescriptor, Part, RecordedAction } from '../../contract/handoffs.ts';
import { type Hints, Target } from '../../contract/skill-steps.ts';
import { literal, mapStrings } from '../format/template.ts';
import type { ExampleValues } from './example-values.ts';

/** The element itself, or emphasis, which may mark any piece of a longer name. */
const UNSLOTTED = /^(self|b|strong|em|i|u|mark)\b/;

/** Turns elements as they were seen into targets, with a parameter wherever its value picked one out. */
export class Targets {
  private readonly entered = new Set<string>();
  private readonly named = new Set<string>();

  constructor(
    private readonly example: ExampleValues,
    actions: RecordedAction[],
  ) {
    for (const action of actions) {
      if (action.type !== 'read' && 'value' in action) this.entered.add(action.value);
      if ('values' in action) for (const value of action.values) this.entered.add(value);
      if (action.type === 'click') for (const { text } of action.element.around.own) this.named.add(text);
    }
  }

  /** A quantity of 1 that was typed is not the 1 in some row or URL. */
  readonly trusted = (value: string): boolean =>
    !this.entered.has(value) || !/^(\d{1,3}|.{1,2})$/.test(value);

  private readonly untyped = (value: string): boolean => !this.entered.has(value);

  /** Whether nothing else in the recording accounts for the value. */
  private readonly spare = (value: string): boolean => !this.entered.has(value) && !this.named.has(value);

  /** After Ada's mail was opened, "Delete Ada" is about her. Left as it is, it would stay so in every run. */
  private readonly meant = (value: string): boolean =>
    this.spare(value) || (value.length >= 3 && this.example.isUsed(value));

  of(descriptor: ElementDescriptor): { target: Target; picked: boolean } {
    const recorded = mapStrings(descriptor.target, literal);
    const { date } = descriptor.around;
    const given = date && this.example.findDate(date);
    if (given) return { target: { date: given, frame: recorded.frame }, picked: true };
    const own = this.byOwnText(descriptor) ?? this.byMarkup(descriptor);
    if (date && !own) return { target: { date, frame: recorded.frame }, picked: false };
    const outer = this.bySurroundings(descriptor, own !== undefined);
    const hints = this.lastingHints(recorded.hints, Boolean(own ?? outer));
    const mark = own ? undefined : this.byClass(descriptor);
    if (mark && hints) Object.assign(hints, { class: mark, icon: undefined, id: undefined, only: undefined });
    if (!own && !outer) return { target: { ...recorded, hints }, picked: false };

    // What told the example's element from its look-alikes says nothing of the one that another value picks.
    const target: Target = { ...recorded, position: undefined, css: undefined, near: undefined };
    const labelled = outer?.near && descriptor.around.near[0]?.endsWith(':') && recorded.role !== 'button';
    const dropWords = own || labelled || (outer?.row && descriptor.varies);
    const wordPlaces = recorded.text ? recorded.text_in?.slice(0, 1) : undefined;
    if (dropWords) Object.assign(target, { name: undefined, label: undefined, text: undefined });
    if (own || outer?.row)
      Object.assign(target, { row: undefined, text_in: dropWords ? undefined : wordPlaces });
    if (dropWords && !own) Object.assign(target, { column: descriptor.around.column });
    if (dropWords && hints) Object.assign(hints, { icon: undefined, only: own ? undefined : hints.only });
    if (outer?.row && hints) hints.row_depth = descriptor.around.row_depth;
    const places = [target, own, outer].flatMap((signals) => signals?.text_in ?? []);
    return {
      // Parsing puts the signals in their usual order.
      target: Target.parse({
        ...target,
        ...own,
        ...outer,
        text_in: places.length ? places : undefined,
        hints,
      }),
      picked: true,
    };
  }

  private byOwnText({ target, around, repeated }: ElementDescriptor): Target | undefined {
    const label =
      target.label && this.example.findShown(target.label, { whole: this.untyped, part: this.meant });
    if (label) return { label };
    // "Issue" as a title that is yet to be typed is not what makes a button say "New Issue".
    const part = (value: string) =>
      this.meant(value) || (repeated && target.role !== 'button' && value.length >= 4);
    for (const search of [
      { whole: this.trusted, part: () => false },
      { whole: this.trusted, part },
    ]) {
      const name = target.name && this.example.findShown(target.name, search);
      // Where the name has a place of its own in a list's item, other items may say more beside it.
      const slot = repeated && around.own.find((own) => own.text === target.name && !UNSLOTTED.test(own.in));
      if (name) return slot ? { text: [name], text_in: [literal(slot.in)] } : { name };
      const parts = this.among(around.own, (text) => this.example.findShown(text, search));
      if (parts) return { text: parts.texts, text_in: parts.places };
    }
    return undefined;
  }

  /** A value that the page does not show may be the element's place in its list, or one of its attributes. */
  private byMarkup({
    target: { role, name, text, label },
    around,
    repeated,
  }: ElementDescriptor): Target | undefined {
    // What a button says is what it does, wherever it stands.
    if ((name ?? text ?? label) && (role === 'button' || !repeated)) return undefined;
    const position = around.rank && this.example.findPlace(around.rank.index);
    if (position) return { css: around.rank?.css, position };
    const fit = (value: string) =>
      this.spare(value) && this.isLeftOver(value) && !around.row.some((part) => part.text === value);
    for (const attribute of around.attributes) {
      const template = this.example.find(attribute.value, { whole: fit, part: () => false });
      if (template) return { css: `[${attribute.name}="${template}"]` };
    }
    return undefined;
  }

  /** An icon has no words, but its class may be the word for it. */
  private byClass({ target: { name, label, text, hints } }: ElementDescriptor): string | undefined {
    if (name ?? label ?? text) return undefined;
    const fit = (value: string) => this.spare(value) && this.isLeftOver(value);
    for (const word of hints?.class?.split(' ') ?? []) {
      const template = this.example.find(word, { whole: fit, part: fit });
      if (template) return template;
    }
    return undefined;
  }

  private bySurroundings(
    { target, around, varies }: ElementDescriptor,
    ownPicked: boolean,
  ): Target | undefined {
    const signals: Target = {};
    const inList = target.row !== undefined || (varies && !ownPicked);
    const searches = [
      { whole: this.spare, part: () => false },
      { whole: (value: string) => inList && !ownPicked && this.trusted(value), part: () => false },
      { whole: this.spare, part: (value: string) => inList && !ownPicked && this.trusted(value) },
    ];
    for (const search of ownPicked && !inList ? [] : searches) {
      const parts = this.among(around.row, (text) => this.example.findShown(text, search));
      if (parts) Object.assign(signals, { row: parts.texts, text_in: parts.places });
      if (parts) break;
    }
    const shown = (texts: (string | undefined)[], needed: boolean) => {
      const fit = needed ? this.trusted : (value: string) => this.spare(value) && this.isLeftOver(value);
      for (const text of texts) {
        const template = text && this.example.findShown(text.replace(/ ?:$/, ''), { whole: fit, part: fit });
        if (template) return template;
      }
      return undefined;
    };
    const column = shown([target.column], true);
    const near = signals.row || ownPicked ? undefined : shown(around.near, target.near !== undefined);
    const within = shown(around.within, target.within !== undefined);
    Object.assign(signals, column && { column }, near && { near }, within && { within });
    return Object.keys(signals).length ? signals : undefined;
  }

  private isLeftOver(value: string): boolean {
    return this.example.unused().some((name) => this.example.valueOf(name) === value);
  }

  /** The parts in which values occur, the first for each. */
  private among(parts: Part[], find: (text: string) => string | undefined) {
    const found = new Map<string, { text: string; place: string }>();
    for (const part of parts) {
      const text = find(part.text);
      const key = text?.match(/\{\{\w+/)?.[0];
      if (text && key && !found.has(key)) found.set(key, { text, place: literal(part.in) });
    }
    const all = [...found.values()];
    return all.length
      ? { texts: all.map(({ text }) => text), places: all.map(({ place }) => place) }
      : undefined;
  }

  private lastingHints(recorded: Hints | undefined, picked: boolean): Hints | undefined {
    if (!recorded) return undefined;
    const hints = { ...recorded };
    for (const key of ['id', 'test_id', 'field', 'href', 'within'] as const) {
      const value = hints[key] ?? '';
      const particular = key === 'href' || this.example.echoes(value) || /\d/.test(value);
      if (picked ? particular : key === 'href' && this.example.echoes(value)) hints[key] = undefined;
    }
    return hints;
  }
}
