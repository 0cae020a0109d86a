// Says an example's values as the templates that a run will have for them.
import type { Carried } from '../../contract/handoffs.ts';
import type { Expected } from '../../contract/skill-checks.ts';
import { literal, placeholder, usesIn } from '../format/template.ts';
import type { ExampleValues } from './example-values.ts';
import type { DraftStep } from './rules/rule.ts';

const LONGEST_PATTERN = 120;

function enteredBy(
  { step, action }: DraftStep,
  { text, as }: Pick<Carried, 'text' | 'as'>,
): string | undefined {
  switch (step.action) {
    case 'fill':
    case 'type':
    case 'dialog':
      return step.value;
    case 'select':
      return action?.type === 'select' ? step.value[action.values.indexOf(text)] : undefined;
    case 'upload':
      return action?.type === 'upload' ? step.files[action.files.indexOf(text)] : undefined;
    case 'check':
      return as === 'flag' ? String(step.checked) : (step.target.label ?? step.target.name);
    case 'click':
      return step.target.date ?? step.target.name ?? step.target.text?.[0];
    default:
      return undefined;
  }
}

/** Undefined for a text that no step enters and no parameter picks, and for a secret. */
export function templateOf(
  value: Pick<Carried, 'text' | 'as' | 'of'>,
  steps: DraftStep[],
  example: ExampleValues,
): string | undefined {
  const isKnown = (template: string) =>
    usesIn(template).every(({ name, field }) => example.has(field ? `${name}.${field}` : name));
  if (value.of) {
    const template = steps
      .filter(({ action }) => action?.at === value.of)
      .map((step) => enteredBy(step, value))
      .find((each) => each !== undefined);
    return template !== undefined && isKnown(template) ? template : undefined;
  }
  const uses = usesIn(
    JSON.stringify(steps.map(({ step }) => ['target' in step && step.target, 'url' in step && step.url])),
  );
  const picked = uses.find(
    ({ name, field }) => example.valueOf(field ? `${name}.${field}` : name) === value.text,
  );
  if (picked) return placeholder({ ...picked, filter: undefined });
  // The start address is no step.
  const isEntered = (name: string) =>
    steps.some(({ step }) => 'value' in step && JSON.stringify(step.value ?? '').includes(`{{${name}`));
  const name = Object.keys(example.params).find(
    (each) => example.valueOf(each) === value.text && !isEntered(each),
  );
  return name && placeholder({ name });
}

export function expectedOf(
  found: Carried[],
  steps: DraftStep[],
  example: ExampleValues,
): Record<string, Expected> {
  const entries = found.flatMap((carried): [string, Expected][] => {
    const value = templateOf(carried, steps, example);
    return value === undefined ? [] : [[carried.field, carried.as ? { value, as: carried.as } : value]];
  });
  return Object.fromEntries(entries);
}

/** A message with a * for whatever another run will see differently. */
export function patternOf(
  message: string,
  example: ExampleValues,
  steps: DraftStep[] = [],
): string | undefined {
  // What stood round the last element is its record's data, such as the name in "Send this for Ada?".
  const { action } = steps.findLast((each) => each.action && 'element' in each.action) ?? {};
  const { row = [], within = [] } = (action && 'element' in action && action.element?.around) || {};
  const data = [...row.map((part) => part.text), ...within].filter(
    (each) => each.length > 2 && each.length < message.length - 3,
  );
  const text = data.reduce((rest, each) => rest.replaceAll(each, '*'), message);
  const isParam = (value: string) => value.length > 2 && example.isUsed(value);
  const template = example.find(text, { whole: isParam, part: isParam }) ?? literal(text);
  const varies = (word: string) => /[\d*]/.test(word) || example.sharesWord(word);
  const pattern = template
    .replace(/\s+/g, ' ')
    .replace(/\{\{.*?\}\}|(?:(?!\{\{)\S)+/g, (word) =>
      word.startsWith('{{"') || !(word.startsWith('{{') || varies(word)) ? word : '*',
    )
    .replace(/\*( ?\*)+/g, '*');
  const cut =
    pattern.length > LONGEST_PATTERN
      ? pattern.slice(0, LONGEST_PATTERN).replace(/\s*(\{\{[^}]*|\S*)$/, '*')
      : pattern;
  return /\p{L}{2}/u.test(cut) ? cut : undefined;
}
