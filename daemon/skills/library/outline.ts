import type { Plan } from '../../contract/skill-steps.ts';
import type { Skill } from '../../contract/skills.ts';
import { numberOf } from '../format/edits.ts';
import { textsIn } from '../format/plan-names.ts';
import { outcomeSummary, stepSummary } from '../format/step-summary.ts';
import { ownPart, walk } from '../format/step-tree.ts';
import { escapeRegExp } from '../format/template.ts';

/** What a step looks for, enters or expects, as against how the page is built. */
const WORDS = /^(name|label|text|no_text|row|near|within|value|url|files|message|cells)$/;

export function outlineOf({ steps, params }: Plan): Skill['outline'] {
  const examples = Object.values(params)
    .flatMap(({ example }) => (typeof example === 'boolean' ? [] : (example ?? [])))
    .map(String)
    .filter((value) => value.length > 2);
  return [...walk(steps)].map(([step, path]) => {
    const keys = { ...ownPart(step), note: step.note };
    const fixed = [...textsIn(keys)]
      .filter(({ key, path }) => [...path, key].some((each) => WORDS.test(each)))
      .map(({ text }) => text.replace(/\{\{.*?\}\}/g, ' '))
      .join('\n');
    const holds = examples.filter((value) =>
      new RegExp(`(?<![\\p{L}\\d])${escapeRegExp(value)}(?![\\p{L}\\d])`, 'u').test(fixed),
    );
    return { step: numberOf(path), summary: stepSummary(step), check: outcomeSummary(step), keys, holds };
  });
}
