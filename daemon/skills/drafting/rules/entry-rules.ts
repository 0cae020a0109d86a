import type { ElementDescriptor } from '../../../contract/handoffs.ts';
import type { EntryRule } from './rule.ts';

/** A field, a definition, the value of a two-column table, or the text after "Label:". */
const holdsValue = ({ target, around }: ElementDescriptor) =>
  target.role === 'textbox' ||
  target.hints?.tag === 'dd' ||
  (around.column !== undefined && around.row.length === 1) ||
  around.near[0]?.endsWith(':');

export const ENTRY_RULES: EntryRule[] = [
  {
    name: 'a date in a date field',
    reason: 'The field holds YYYY-MM-DD, however the value was written.',
    offer: (text, { field, example }) =>
      field?.target.hints?.type === 'date' ? example.findDate(text) : undefined,
  },
  {
    name: 'a time in a time field',
    reason: 'The field holds HH:MM, however the value was written.',
    offer: (text, { field, example }) =>
      field?.target.hints?.type === 'time' ? example.findTime(text) : undefined,
  },
  {
    name: 'a value that is the whole text',
    reason: 'It is the parameter, even if the page happens to show the same text.',
    offer: (text, { field, example }) =>
      example.find(text, { label: field?.target.label, part: () => false }),
  },
  {
    name: 'a text that was copied from the page',
    reason: 'The page will show another text next time, so each run must read it.',
    offer(text, { shownIn, targetOf, read, example }) {
      const places = shownIn.map((place) => ({ ...targetOf(place), plain: holdsValue(place) }));
      const source = places.find(({ picked }) => picked) ?? places.find(({ plain }) => plain);
      if (source) return read(source.target, text);
      if (places.length)
        example.warnings.add(
          `The page also showed "${text}". Every run enters that same text; to copy it, add a read step.`,
        );
      return undefined;
    },
  },
  {
    name: 'values inside the text',
    reason: 'In "Dear Ada", only the name changes.',
    offer: (text, { field, example }) => example.find(text, { label: field?.target.label }),
  },
];
