// Compares the fields of a request, an answer or a record with a run's values.
import type { WireRequest } from '../../browser/wire/entries.ts';
import type { Field } from '../../browser/wire/fields.ts';
import type { Commit, Expected } from '../../contract/skill-checks.ts';
import { escapeRegExp, type Lookup, render } from '../format/template.ts';
import { flagIn, holdsAs } from './same-value.ts';

export interface Known {
  lookup: Lookup;
  /** The template as its step has it now. */
  asEdited(template: string): string;
  idsOf(label: string): string[];
  /** Where the field is the list of a group of boxes: the values of those that were set as the template says. */
  membersOf(template: string, field: string): string[];
  /** The text that the value replaced in its field. */
  replacedBy(template: string): string | undefined;
  /** Whether the example's got an error too. */
  failsAnyway(request: WireRequest): boolean;
  /** Whether the run left that value's field as it was loaded. */
  isUntouched(template: string): boolean;
  /** Whether its field was seen to hold something else before. A text that a step finds an element by may only be a search. */
  isNew(template: string): boolean;
  /** Whether the run has no such value, or did not do its step. */
  isLeftOut(template: string): boolean;
}

export interface Difference {
  name: string;
  wanted: string;
  /** Absent if there is no such field. */
  held?: string;
}

export const spelledOut = (expected: Expected): Exclude<Expected, string> =>
  typeof expected === 'string' ? { value: expected } : expected;

/** A line's number in a list depends on the lines before it, and a field's name may have its record's id. */
export function valuesOf(name: string, fields: Field[]): string[] {
  const anyLine = (text: string) => text.replace(/(?<=[.[_-])\d+(?=[.\]_-]|$)/g, '#');
  const exact = fields.filter((field) => field.name === name);
  return (exact.length ? exact : fields.filter((field) => anyLine(field.name) === anyLine(name))).map(
    ({ value }) => value,
  );
}

function between(held: string, before = '', after = ''): string {
  const pattern = (text: string) => text.split('*').map(escapeRegExp).join('\\d+');
  return new RegExp(`^${pattern(before)}(.*)${pattern(after)}$`, 's').exec(held)?.[1] ?? held;
}

export function differenceIn(
  fields: Field[],
  name: string,
  expected: Expected,
  known: Known,
  isShown = false,
): Difference | undefined {
  const { value = '', as, before, after } = spelledOut(expected);
  const template = known.asEdited(value);
  if (as !== 'filled' && as !== 'state' && known.isLeftOut(template)) return undefined;
  const wanted = render(template, known.lookup);
  const held = valuesOf(name, fields).map((text) => between(text, before, after));
  if (as === 'flag' && (held.length || !known.isUntouched(template))) {
    const members = known.membersOf(template, name);
    const list = members.length ? valuesOf(name.replace(/\.\d+$/, '.#'), fields) : held;
    const isRight = (members.length ? members : [undefined]).every(
      (member) => flagIn(list, member) === (wanted === 'true'),
    );
    return isRight ? undefined : { name, wanted, held: String(wanted !== 'true') };
  }
  if (!held.length)
    return as !== 'filled' && (known.isUntouched(template) || !wanted.trim()) ? undefined : { name, wanted };
  const ids = as === 'id' ? known.idsOf(wanted) : [];
  // A page draws each paragraph of a text in an element of its own.
  const whole = isShown && /\n/.test(wanted) ? [held.join(' ')] : [];
  return [...held, ...whole].some((text) => holdsAs(as, wanted, text, { ids, isShown }))
    ? undefined
    : { name, wanted, held: held.at(-1) };
}

/** The starts of a name that end in a place in a list, such as `folders.9.` of `folders.9.label`. */
const placesIn = (name: string) =>
  [...name.matchAll(/\.\d+\./g)].map(({ index, 0: place }) => name.slice(0, index + place.length));

export function differencesIn(
  fields: Field[],
  expected: Record<string, Expected> = {},
  known: Known,
  isShown = false,
): Difference[] {
  const differ = (name: string, each: Expected) => differenceIn(fields, name, each, known, isShown);
  const all = Object.entries(expected);
  /** A page that saves a whole list has each record at a place of its own. There it must have all of its values. */
  const isElsewhere = (place: string) => {
    const own = all.filter(([name]) => name.startsWith(place));
    // A lone value may be another record's too.
    if (own.length < 2) return false;
    const list = place.replace(/\d+\.$/, '');
    const others = new Set(
      fields.flatMap(({ name }) => placesIn(name).filter((other) => other.replace(/\d+\.$/, '') === list)),
    );
    const isAt = (other: string) =>
      own.every(([name, each]) => {
        const moved = name.replace(place, other);
        return fields.some((field) => field.name === moved) && !differ(moved, each);
      });
    return [...others].some(isAt);
  };
  return all.flatMap(([name, each]) => {
    const difference = differ(name, each);
    return difference && !placesIn(name).some(isElsewhere) ? difference : [];
  });
}

/** The stop's text is cut only once secrets are out of it. */
export function describeDifference({ name, wanted, held }: Difference): string {
  if (!wanted && !held) return `${name} is empty`;
  return held === undefined
    ? `it lacks ${JSON.stringify(wanted)}`
    : `it has ${JSON.stringify(held)} in place of ${JSON.stringify(wanted)}`;
}

/** The labels whose ids a commit or its record must have. */
export function idTemplatesIn(commit: Commit | undefined): string[] {
  const { verify } = commit ?? {};
  const all = [commit, commit?.also, verify, verify?.else, verify?.also]
    .flat()
    .flatMap((part) => Object.values(part?.fields ?? {}));
  return all.map(spelledOut).flatMap(({ as, value = '' }) => (as === 'id' ? value : []));
}
