import type { Plan } from '../../contract/skill-steps.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { usesIn } from '../format/template.ts';

const namesIn = (template: string) => usesIn(template).map(({ name }) => name);

/** A reviewer may change `{{name}}` to `Dr {{name}}` in a step, and leave its checks as they were. They then mean the new text. */
export function asEdited({ steps, start }: Plan): (template: string) => string {
  const own = flatten(steps).map((step) => ({
    ...step,
    commit: undefined,
    expect: undefined,
    steps: undefined,
    else: undefined,
  }));
  const values = flatten(steps)
    .filter(isPageStep)
    .flatMap((step) => ('value' in step ? (step.value ?? []) : []));
  const elsewhere = namesIn(JSON.stringify([start, own.map((step) => ({ ...step, value: undefined }))]));
  return (template) => {
    const names = namesIn(template);
    if (!names.length || values.includes(template) || names.some((name) => elsewhere.includes(name)))
      return template;
    const [edited, other] = values.filter((value) => names.every((name) => namesIn(value).includes(name)));
    return edited !== undefined && other === undefined ? edited : template;
  };
}
