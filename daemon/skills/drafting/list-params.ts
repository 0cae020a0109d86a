// A list in the example is drafted as one value an item. The steps that came of its items then become one.

import type { ParamValue, Plan, Step } from '../../contract/skill-steps.ts';
import { essenceOf, isPageStep } from '../format/step-tree.ts';
import { mapStrings, placeholder, usesIn } from '../format/template.ts';

const itemName = (name: string, index: number) => `${name}__${index + 1}`;

export function spread(values: Record<string, ParamValue>): Record<string, ParamValue> {
  const entries = Object.entries(values).flatMap(([name, value]) =>
    Array.isArray(value) && value.length
      ? value.map((item, index) => [itemName(name, index), item])
      : [[name, value]],
  );
  return Object.fromEntries(entries);
}

/** The plan with the list as a parameter. Undefined unless its items were used alike, one after another. */
export function gather(plan: Plan, name: string, items: string[]): Plan | undefined {
  const names = items.map((_, index) => itemName(name, index));
  const itemsIn = (part: unknown) =>
    new Set(usesIn(JSON.stringify(part ?? '')).flatMap((use) => (names.includes(use.name) ? use.name : [])));
  const general = (step: Step) =>
    mapStrings(step, (text) => text.replace(/(?<=\{\{)\w+/g, (used) => (names.includes(used) ? name : used)));
  // What a commit expects of single items can't be said of another list.
  for (const step of plan.steps.filter(isPageStep)) {
    const { commit } = step;
    if (typeof commit !== 'object' || itemsIn({ ...step, commit: undefined }).size) continue;
    const kept = commit.shows?.filter((template) => !itemsIn(template).size);
    commit.shows = kept?.length ? kept : undefined;
    for (const { fields = {}, answer = {} } of [commit, ...(commit.also ?? [])])
      for (const part of [fields, answer])
        for (const [key, expected] of Object.entries(part)) if (itemsIn(expected).size) delete part[key];
  }
  const using = plan.steps.filter(isPageStep).filter((step) => itemsIn(step).size);
  const [first] = using;
  if (!first || itemsIn(plan.start).size || itemsIn(using).size < items.length) return undefined;
  const start = plan.steps.indexOf(first);

  let merged: Step | undefined;
  if (first.action === 'select' && using.length === 1 && first.value.length === items.length)
    merged = { ...first, value: [placeholder({ name })] };
  else if (using.length === items.length && plan.steps[start + items.length - 1] === using.at(-1)) {
    const essence = (step: Step) => essenceOf(general(step));
    if (using.every((step) => essence(step) === essence(first))) merged = { ...general(first), each: name };
  }
  if (!merged) return undefined;
  const others = Object.entries(plan.params).filter(([other]) => !names.includes(other));
  return {
    ...plan,
    params: { ...Object.fromEntries(others), [name]: { type: 'list', example: items } },
    steps: plan.steps.toSpliced(start, using.length, merged),
  };
}
