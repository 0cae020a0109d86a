import type { ElementDescriptor, Part } from '../../../contract/handoffs.ts';
import type { Target } from '../../../contract/skill-steps.ts';
import { flagIn } from '../../format/param-values.ts';
import { literal } from '../../format/template.ts';
import { resembles, type Search } from '../example-values.ts';
import type { TargetContext, TargetRule } from './rule.ts';

/** The element itself, or emphasis, which may mark any piece of a longer name. */
const NO_PLACE_OF_ITS_OWN = /^(self|b|strong|em|i|u|mark)\b/;

const never = () => false;

/** The parts in which values occur, the first for each value. */
function findParts(parts: Part[], search: Search, { example }: TargetContext) {
  const found = new Map<string, { text: string; place: string }>();
  for (const part of parts) {
    const text = example.findShown(part.text, search);
    const key = text?.match(/\{\{\w+/)?.[0];
    if (text && key && !found.has(key)) found.set(key, { text, place: literal(part.in) });
  }
  const all = [...found.values()];
  if (!all.length) return undefined;
  return { texts: all.map(({ text }) => text), places: all.map(({ place }) => place) };
}

function byOwnText(element: ElementDescriptor, search: Search, context: TargetContext): Target | undefined {
  const { target, around, repeated } = element;
  const name = target.name && context.example.findShown(target.name, search);
  // Where the name has a place of its own in a list's item, other items may say more beside it.
  const slot =
    repeated && around.own.find((own) => own.text === target.name && !NO_PLACE_OF_ITS_OWN.test(own.in));
  if (name) return slot ? { text: [name], text_in: [literal(slot.in)] } : { name };
  const parts = findParts(around.own, search, context);
  return parts && { text: parts.texts, text_in: parts.places };
}

/** What a button or a lone element says is what it does, wherever it stands and whatever its markup. */
const isKnownByWords = ({ target: { role, name, text, label }, repeated }: ElementDescriptor) =>
  (name ?? text ?? label) !== undefined && (role === 'button' || !repeated);

function byRow({ around }: ElementDescriptor, search: Search, context: TargetContext): Target | undefined {
  // What a row's form holds is being edited, so at most one of its fields says which record it is.
  const isField = (part: Part) => /\b(input|textarea)$/.test(part.in);
  const others = around.row.filter((part) => !isField(part));
  for (const some of [others, ...around.row.filter(isField).map((part) => [part])]) {
    const parts = findParts(some, search, context);
    if (parts) return { row: parts.texts, text_in: parts.places };
  }
  return undefined;
}

/** Nothing but its row tells the element from others of its list. */
const needsRow = ({ target, varies }: ElementDescriptor, { picks }: TargetContext) =>
  !picks.element && (target.row !== undefined || varies);

/** A signal that the recording `needed` may hold any value. One that it did not need takes only a left-over. */
function firstShown(texts: (string | undefined)[], needed: boolean, { example, filters }: TargetContext) {
  const fits = needed ? filters.distinctive : filters.leftOver;
  for (const text of texts) {
    const template = text && example.findShown(text.replace(/ ?:$/, ''), { whole: fits, part: fits });
    if (template) return template;
  }
  return undefined;
}

export const TARGET_RULES: TargetRule[] = [
  {
    name: 'a day in a calendar by a date value',
    reason: "The day's number says nothing of its month, so the run must turn the calendar to the date.",
    part: 'element',
    offer({ around }, { example }) {
      const date = around.date && example.findDate(around.date);
      return date ? { date } : undefined;
    },
  },
  {
    name: 'a field by a value in its label',
    reason: 'The checkbox "bug" stands for the label that the run is given.',
    part: 'element',
    offer({ target }, { example, filters }) {
      const search = { whole: filters.neverTyped, part: filters.inPlay };
      const label = target.label && example.findShown(target.label, search);
      return label ? { label } : undefined;
    },
  },
  {
    name: 'an element by a value that is one of its texts',
    reason: 'A whole text is better evidence than a part of one, so it is tried first.',
    part: 'element',
    offer: (element, context) =>
      byOwnText(element, { whole: context.filters.distinctive, part: never }, context),
  },
  {
    name: 'an element by a value inside its text',
    reason: '"Delete Ada" is about Ada. But a title "Issue" that is yet to be typed is not in "New Issue".',
    part: 'element',
    offer(element, context) {
      const { distinctive, inPlay } = context.filters;
      const inList = element.repeated && element.target.role !== 'button';
      const part = (value: string) => inPlay(value) || (inList && value.length >= 4);
      return byOwnText(element, { whole: distinctive, part }, context);
    },
  },
  {
    name: 'an element by its place in a list',
    reason: 'A value such as "3rd" is shown nowhere, and means the third of its kind.',
    part: 'element',
    offer(element, { example }) {
      const { rank } = element.around;
      const position = rank && !isKnownByWords(element) && example.findPlace(rank.index);
      return position ? { css: rank.css, position } : undefined;
    },
  },
  {
    name: 'an element by an attribute',
    reason: 'A colour swatch or a seat has no words, but its markup holds the value.',
    part: 'element',
    offer(element, { example, filters }) {
      const { attributes, row } = element.around;
      const whole = (value: string) => filters.leftOver(value) && !row.some(({ text }) => text === value);
      for (const { name, value } of isKnownByWords(element) ? [] : attributes) {
        // Markup is full of switches that say true or false, whatever the job's values.
        const isSwitch =
          flagIn(value) !== undefined &&
          !['value', ...example.namesOf(value)].some((each) => resembles(each, name));
        if (isSwitch) continue;
        const template = example.find(value, { whole, part: never });
        if (template) return { css: `[${name}="${template}"]` };
      }
      return undefined;
    },
  },
  {
    name: 'a fixed day in a calendar',
    reason: 'Next month the calendar opens elsewhere, and the same number is another day.',
    part: 'element',
    offer: ({ around: { date } }) => (date ? { date } : undefined),
  },
  {
    name: 'a row by a value that nothing else explains',
    reason: 'A value that was neither typed nor clicked was given to say which row is meant.',
    part: 'row',
    offer(element, context) {
      if (context.picks.element && element.target.row === undefined) return undefined;
      return byRow(element, { whole: context.filters.unexplained, part: never }, context);
    },
  },
  {
    name: 'a row by a value that was also typed or clicked',
    reason: 'After a search for Cedar, the row to open is that of the name searched for.',
    part: 'row',
    offer(element, context) {
      const search = { whole: context.filters.distinctive, part: never };
      return needsRow(element, context) ? byRow(element, search, context) : undefined;
    },
  },
  {
    name: 'a row by a value inside its text',
    reason: 'The row "Order 1042" is meant by the value 1042.',
    part: 'row',
    offer(element, context) {
      const search = { whole: context.filters.unexplained, part: context.filters.distinctive };
      return needsRow(element, context) ? byRow(element, search, context) : undefined;
    },
  },
  {
    name: 'a column by a value',
    reason: "A value that is a column's header says which cell of the row is meant.",
    part: 'column',
    offer({ target }, context) {
      const column = firstShown([target.column], true, context);
      return column ? { column } : undefined;
    },
  },
  {
    name: 'keep an element that a value picked to its place in the row',
    reason: 'A run for the code B-7 must not take a row whose title is B-7.',
    part: 'column',
    offer({ around: { column }, slot }, { picks: { element } }) {
      if (!element?.name && !element?.text) return undefined;
      // A header may count its rows.
      const isLasting = column && /\p{L}/u.test(column) && !(slot && /\d/.test(column));
      return isLasting ? { column: literal(column) } : slot ? { css: slot } : undefined;
    },
  },
  {
    name: 'an element by a value just before it',
    reason: 'In a list of "Name: value" lines, the value says which line is meant.',
    part: 'near',
    offer({ target, around }, context) {
      if (context.picks.row || context.picks.element) return undefined;
      const near = firstShown(around.near, target.near !== undefined, context);
      return near ? { near } : undefined;
    },
  },
  {
    name: 'a section by a value in its title',
    reason: 'Each section has the same controls, and the value says which section is meant.',
    part: 'within',
    offer({ target, around }, context) {
      // An outer title with a value may hold several sections, of which only the recorded title tells one.
      const within = firstShown([target.within], true, context) ?? firstShown(around.within, false, context);
      return within ? { within } : undefined;
    },
  },
];
