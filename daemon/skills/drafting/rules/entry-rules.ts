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
    name: 'a date in a text field',
    reason: 'Whoever runs the skill gives a date, and the run writes it as the site does.',
    offer: (text, { example }) => example.findWrittenDate(text),
  },
  {
    name: 'a value that is the whole text',
    reason: 'It is the parameter, even if the page happens to show the same text.',
    offer: (text, { field, example }) =>
      example.find(text, { label: field?.target.label, part: () => false }),
  },
  {
    name: 'a cell of the row at hand',
    reason: 'Each row has its own.',
    offer: (text, { cellOf }) => cellOf(text),
  },
  {
    name: 'the number in a text that was read',
    reason: 'Whoever reads "Total: $1,234.50" types 1234.50, and the next total is another.',
    offer(text, { example }) {
      const [number, around] = [example.findNumberRead(text), example.readAround(text)];
      if (!number && around)
        example.warnings.add(
          `"${text}" is only a part of what was read as ${around}, so every run enters that same text.`,
        );
      return number;
    },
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
