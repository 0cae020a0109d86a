// Finds which field has which of an example's values, and in what form. It is a guess, made where a reviewer sees it.
import { unescape as percentDecoded } from 'node:querystring';
import type { Field } from '../../browser/wire/fields.ts';
import type { Carried, RecordedAction } from '../../contract/handoffs.ts';
import type { Form } from '../../contract/skill-checks.ts';
import { fold } from '../../page/same-text.ts';
import { flagIn, holdsAs, isTelling, sameValue } from './same-value.ts';

export interface ExampleValue {
  /** A `pick` only says which record is meant. */
  kind: 'text' | 'choice' | 'flag' | 'file' | 'pick';
  text: string;
  /** The time of its action. */
  of?: string;
  /** What its field is called, in the markup and for people. */
  name?: string;
  label?: string;
  /** For a box of a group: the value that it adds to their list. */
  member?: string;
}

const MOST_PICKS = 12;
const FORMS: Record<ExampleValue['kind'], (Form | undefined)[]> = {
  text: [undefined, 'cents', 'loosely', 'part'],
  choice: [undefined, 'id', 'loosely'],
  flag: ['flag'],
  file: ['file'],
  pick: [undefined, 'id'],
};

/** `issue[due_date]` and `data.dueDate` are both `duedate`. */
export const keyOf = (name = ''): string =>
  fold(
    name
      .match(/[^.[\]?]*[^.[\]?\d][^.[\]?]*/g)
      ?.at(-1)
      ?.replace(/^field /, '') ?? '',
  );

export function valuesOf(action: RecordedAction): ExampleValue[] {
  const element = 'element' in action ? action.element : undefined;
  const { role = '', label = element?.target.name, hints } = element?.target ?? {};
  const entered = (kind: ExampleValue['kind'], text: string): ExampleValue => ({
    kind,
    text,
    of: action.at,
    name: hints?.field,
    label,
  });
  const picks = (texts: string[]) =>
    texts.slice(0, MOST_PICKS).map((text): ExampleValue => ({ kind: 'pick', text }));
  const { own = [], row = [], date } = element?.around ?? {};
  const around = picks([...own, ...row].map(({ text }) => text));
  switch (action.type) {
    case 'fill':
    case 'type':
      return 'value' in action && !action.value.includes('{{secret:')
        ? [entered('text', action.value), ...picks(row.map(({ text }) => text))]
        : [];
    case 'dialog':
      return action.entry && 'value' in action.entry ? [entered('text', action.entry.value)] : [];
    case 'select':
      return action.values.map((value) => entered('choice', value));
    case 'check':
      return role === 'radio'
        ? [entered('choice', label ?? '')]
        : [
            { ...entered('flag', String(action.checked)), member: element?.member },
            ...picks([label ?? '']),
            ...around,
          ];
    case 'upload':
      return action.files.map((file) => entered('file', file));
    case 'click':
      if (date) return [entered('text', date)];
      return /^(option|radio|menuitemradio)$/.test(role)
        ? [{ ...entered('choice', label ?? own[0]?.text ?? ''), label: undefined }]
        : around;
    default:
      return [];
  }
}

/** A value in an address picks a record out too. */
export function picksInAddress(address: string): ExampleValue[] {
  const { pathname = '', searchParams = [], hash = '' } = URL.parse(address) ?? {};
  const segments = `${pathname}/${hash}`.split(/[/#?&=;]/).map((part) => percentDecoded(part));
  return [...segments, ...[...searchParams].map(([, value]) => value)]
    .filter(Boolean)
    .map((text) => ({ kind: 'pick', text }));
}

function affinity({ name, label }: ExampleValue, field: Field): number {
  const key = keyOf(field.name);
  if (name && (field.name === name || key === keyOf(name))) return 2;
  const isLike = (other = '') =>
    other.length > 2 && key.length > 2 && (key.includes(other) || other.includes(key));
  return Number(isLike(keyOf(name)) || isLike(fold(label ?? '')));
}

const namesARecord = ({ name }: Field) => /^\/\d+$/.test(name) || /^(ids?|pk|uuid)$/.test(keyOf(name));

const itemOf = ({ name }: Field) => /^.*?(^|\.)\d+\./.exec(name)?.[0];

/** A page may send all of its records. The example's is the item that has most of its values. */
function ownItemAmong(fields: Field[], values: ExampleValue[]): string | undefined {
  const items = new Map<string, Set<string>>();
  for (const { text } of values.filter(({ kind }) => kind !== 'flag'))
    for (const field of fields) {
      const item = itemOf(field);
      if (item && sameValue(text, field.value)) items.set(item, (items.get(item) ?? new Set()).add(text));
    }
  const [best, next] = [...items].sort(([, a], [, b]) => b.size - a.size);
  return best && best[1].size > Math.max(1, next?.[1].size ?? 0) ? best[0] : undefined;
}

function bestFor(
  value: ExampleValue,
  as: Form | undefined,
  fields: Field[],
  ids: string[],
  isShown: boolean,
): Field | undefined {
  const { kind, text } = value;
  const isInPath = ({ name }: Field) => /^\/\d+$/.test(name);
  if (as === 'id' && !ids.length) return undefined;
  const fitting = fields.filter(
    (field) =>
      holdsAs(as, text, field.value, { ids, isShown }) &&
      (kind === 'pick' || !isInPath(field) || isTelling(text)),
  );
  if (kind === 'pick' && as !== 'id' && isTelling(text)) return fitting[0];
  if (kind === 'pick') {
    // Two things may have the same number, as the first issue and the first milestone do.
    const keys = new Set(fitting.map(({ name }) => keyOf(name)).filter((key) => /ids?$/.test(key)));
    return fitting.findLast(isInPath) ?? (keys.size > 1 ? undefined : fitting.findLast(namesARecord));
  }
  if (kind === 'flag') {
    const named = fields.filter((field) => affinity(value, field) === 2);
    const { member, label = '' } = value;
    const held = named.map((field) => field.value);
    if (named.length) return flagIn(held, member) === (text === 'true') ? named[0] : undefined;
    if (member !== undefined) return fitting.find(({ name }) => name === `field ${label}`);
    const flags = fields.filter(({ type }) => type === 'boolean');
    return (
      fitting.find((field) => affinity(value, field) && /^(|0|1|true|false|on|off)$/i.test(field.value)) ??
      (flags.length === 1 && !value.name && !isShown
        ? fitting.find((field) => field === flags[0])
        : undefined)
    );
  }
  const [best] = fitting.toSorted((a, b) => affinity(value, b) - affinity(value, a));
  if (!best || affinity(value, best)) return best;
  if (as === 'id') return fitting.length === 1 && !namesARecord(best) ? best : undefined;
  if (as && as !== 'file') return isTelling(text) && as !== 'cents' ? best : undefined;
  return isTelling(text) ||
    (fitting.length === 1 && !namesARecord(best) && (text.length > 1 || !isShown) && text !== '')
    ? best
    : undefined;
}

export type Binding = Carried & { value: ExampleValue; held: string };

/** Each field has one value at most, and a value goes first to the field of its name. */
export function findFields(
  values: ExampleValue[],
  fields: Field[],
  idsOf: (label: string) => string[],
  isShown = false,
): Binding[] {
  const found = new Map<ExampleValue, Binding>();
  const taken = new Set<string>();
  const isFree = ({ name }: Field) => !taken.has(name);
  const item = ownItemAmong(fields, values);
  const inItem = item ? fields.filter((field) => itemOf(field) === item) : [];
  const rounds = [
    (value: ExampleValue, field: Field) => affinity(value, field) === 2,
    (value: ExampleValue) => value.kind !== 'pick',
    () => true,
  ];
  for (const fits of rounds)
    for (const value of values)
      for (const as of FORMS[value.kind]) {
        if (found.has(value) || (value.kind === 'pick' && fits !== rounds[2])) break;
        const ids = as === 'id' ? idsOf(value.text) : [];
        const free = as === 'part' || !found.size ? fields : fields.filter(isFree);
        const anywhere = bestFor(value, as, free, ids, isShown);
        const mayBeOthers = value.kind !== 'flag' && (!anywhere || itemOf(anywhere));
        const field = (mayBeOthers && bestFor(value, as, inItem.filter(isFree), ids, isShown)) || anywhere;
        if (!field || !isFree(field) || !fits(value, field)) continue;
        taken.add(field.name);
        found.set(value, {
          field: field.name,
          text: value.text,
          // A row or an option is found whatever its letter case.
          as: as ?? (/^(pick|choice)$/.test(value.kind) ? 'loosely' : undefined),
          id: as === 'id' ? field.value : undefined,
          of: value.of,
          value,
          held: field.value,
        });
      }
  return values.flatMap((value) => found.get(value) ?? []);
}
