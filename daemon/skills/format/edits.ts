// A reviewer's changes to a plan.
import { ConiferError } from '../../contract/errors.ts';
import type { AnyStep, Plan } from '../../contract/skill-steps.ts';
import type { SkillEdit } from '../../contract/skills.ts';
import { isPageStep } from './step-tree.ts';
import { mapStrings, placeholder, render, usesIn } from './template.ts';

const refuse = (message: string) => new ConiferError('invalid-field', message);

export function applyEdits(original: Plan, edits: SkillEdit[]): Plan {
  let plan = structuredClone(original);
  const dropped = new Set<number>();
  for (const edit of edits) {
    if (edit.op === 'drop_step') dropped.add(plan.steps.indexOf(stepAt(plan, edit.step)));
    else if ('step' in edit) editStep(plan, edit);
    else if (!Object.hasOwn(plan.params, edit.param))
      throw refuse(`The skill has no parameter ${edit.param}.`);
    else if (edit.op === 'rename_param') plan = renamed(plan, edit.param, edit.name);
    else Object.assign(plan.params[edit.param] ?? {}, { optional: edit.on || undefined });
  }
  return { ...plan, steps: plan.steps.filter((_, index) => !dropped.has(index)) };
}

function stepAt({ steps }: Plan, number: number): AnyStep {
  const step = steps[number - 1];
  if (step) return step;
  throw refuse(`The skill has only ${steps.length} steps.`);
}

function editStep(
  plan: Plan,
  edit: Exclude<Extract<SkillEdit, { step: number }>, { op: 'drop_step' }>,
): void {
  const step = stepAt(plan, edit.step);
  if (edit.op === 'expect_text') step.expect = { ...step.expect, text: edit.text };
  else if (!isPageStep(step))
    throw refuse(`Step ${edit.step} does nothing on the page itself. Edit it in the YAML.`);
  else if (edit.op === 'optional_step') step.optional = edit.on || undefined;
  else if (edit.op === 'commit') step.commit = edit.on && (step.commit || true);
  else if (edit.op === 'name_value') {
    const [value, more] = 'value' in step ? [step.value ?? []].flat() : [];
    if (value === undefined || more !== undefined || usesIn(value).length)
      throw refuse(`Step ${edit.step} enters no fixed value that could become a parameter.`);
    plan.params[edit.name] ??= { type: 'string', example: render(value, placeholder) };
    const template = placeholder({ name: edit.name });
    Object.assign(step, { value: step.action === 'select' ? [template] : template });
  }
}

function renamed(plan: Plan, from: string, to: string): Plan {
  if (Object.hasOwn(plan.params, to)) throw refuse(`The skill has a parameter ${to} already.`);
  const rename = (text: string, path: (string | number)[]) => {
    const key = path.at(-1);
    if (key === 'each') return text === from ? to : text;
    const isExpression = key === 'when' || key === 'in' || key === 'times';
    return text.replace(
      new RegExp(`${isExpression ? '(?<![\\w."\'])' : '(?<=\\{\\{\\s*)'}${from}\\b`, 'g'),
      to,
    );
  };
  const params = Object.entries(plan.params).map(([name, param]) => [name === from ? to : name, param]);
  return { ...mapStrings(plan, rename), params: Object.fromEntries(params) };
}
