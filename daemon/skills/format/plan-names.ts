// Where a plan uses its parameters and outputs: in placeholders, in expressions, and as a step's own key.
import type { Plan } from '../../contract/skill-steps.ts';
import { variablesIn } from './expressions.ts';
import { usesIn } from './template.ts';

type Holder = Record<string, unknown>;

export interface Text {
  holder: Holder;
  key: string;
  text: string;
  /** The keys above it. */
  path: string[];
}

/** Every string of a plan's steps and checks, where it can be changed. */
export function* textsIn(part: object, path: string[] = []): Generator<Text> {
  for (const [key, value] of Object.entries(part)) {
    if (typeof value === 'string') yield { holder: part as Holder, key, text: value, path };
    else if (
      value &&
      typeof value === 'object' &&
      !(!path.length && /^(params|secrets)$/.test(key) && 'format' in part)
    )
      yield* textsIn(value, [...path, key]);
  }
}

const isExpression = ({ holder, key }: Text) =>
  'action' in holder && (/^(when|in|times)$/.test(key) || (key === 'value' && holder.action === 'set'));

export function namesUsedBy(each: Text): string[] {
  if (isExpression(each)) return variablesIn(each.text).map(({ name }) => name);
  return each.key === 'each' && 'action' in each.holder
    ? [each.text]
    : usesIn(each.text).map(({ name }) => name);
}

/** It says what must be so afterwards, and does nothing itself. */
export const isInCheck = ({ path }: Text): boolean =>
  path.some((key) => /^(commit|expect|requests)$/.test(key));

export function rename(plan: Plan, from: string, to: string): void {
  for (const each of [...textsIn(plan)]) {
    const { holder, key, text } = each;
    if ('action' in holder && /^(each|as|download)$/.test(key)) holder[key] = text === from ? to : text;
    else if (!isExpression(each))
      holder[key] = text.replace(new RegExp(`(?<=\\{\\{\\s*)${from}\\b`, 'g'), to);
    else
      holder[key] = variablesIn(text)
        .filter(({ name }) => name === from)
        .sort((a, b) => b.start - a.start)
        .reduce((rest, { start }) => rest.slice(0, start) + to + rest.slice(start + from.length), text);
  }
  plan.params = Object.fromEntries(
    Object.entries(plan.params).map(([name, param]) => [name === from ? to : name, param]),
  );
}
