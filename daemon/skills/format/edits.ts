// A reviewer's changes to a plan. Each leaves it whole: nothing is asked for or checked that no step uses.
import type { ZodType } from 'zod';
import { ConiferError } from '../../contract/errors.ts';
import { AnyStep, Param, type Plan } from '../../contract/skill-steps.ts';
import type { SkillEdit } from '../../contract/skills.ts';
import { expectInstead, keepWhole, madeBy, ownTexts, usesOf } from './keep-whole.ts';
import { namesUsedBy, rename } from './plan-names.ts';
import { stepSummary } from './step-summary.ts';
import { flatten, isBlock, isPageStep, outputsOfStep, walk } from './step-tree.ts';
import { placeholder, render, usesIn } from './template.ts';
import type { Path } from './yaml-source.ts';

const refuse = (message: string) => new ConiferError('invalid-field', message);

/** Such as 3.1, or 3.else.1. */
export const numberOf = (path: Path): string =>
  path.flatMap((part) => (part === 'steps' ? [] : typeof part === 'number' ? part + 1 : part)).join('.');

export function applyEdits(original: Plan, edits: SkillEdit[]): Plan {
  const plan = structuredClone(original);
  const numbered = new Map([...walk(plan.steps)].map(([step, path]) => [numberOf(path), step]));
  const stepAt = (number: number | string) => {
    const step = numbered.get(String(number));
    if (step) return step;
    throw refuse(
      typeof number === 'number'
        ? `The skill has only ${original.steps.length} steps.`
        : `The skill has no step ${number}.`,
    );
  };
  for (const edit of edits) {
    if (!('step' in edit)) {
      editName(plan, edit);
      continue;
    }
    const before = usesOf(plan);
    editStep(plan, edit, stepAt);
    dropEmptyBlocks(plan.steps);
    keepWhole(plan, before);
  }
  if (!plan.steps.length)
    throw refuse('A skill needs at least one step. To be rid of it, delete this version.');
  refuseLostOutputs(original, plan);
  return plan;
}

function siblingsOf(plan: Plan, step: AnyStep): AnyStep[] {
  const inner = flatten(plan.steps).flatMap((each) =>
    isBlock(each) ? [each.steps, (each.action === 'if' && each.else) || []] : [],
  );
  return [plan.steps, ...inner].find((steps) => steps.includes(step)) ?? [];
}

function checked<Result>(schema: ZodType<Result>, keys: object): Result {
  const { data, error } = schema.safeParse(
    Object.fromEntries(Object.entries(keys).filter(([, value]) => value != null)),
  );
  if (data) return data;
  throw refuse(error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join(' ') ?? '');
}

function editStep(
  plan: Plan,
  edit: Extract<SkillEdit, { step: unknown }>,
  stepAt: (number: number | string) => AnyStep,
): void {
  const step = stepAt(edit.step);
  const siblings = siblingsOf(plan, step);
  const at = siblings.indexOf(step);
  if (at < 0) return;
  switch (edit.op) {
    case 'drop_step': {
      // The dialog that a step opens goes with it.
      siblings.splice(at, step.action === 'click' && siblings[at + 1]?.action === 'dialog' ? 2 : 1);
      return;
    }
    case 'expect_text':
      step.expect = { ...step.expect, text: edit.text };
      return;
    case 'change_step': {
      const changed = checked(AnyStep, { ...step, ...edit.set });
      const [was, is] = [step, changed].map((each) =>
        'value' in each && isPageStep(each) ? String(each.value) : '',
      );
      const [old, name] = [step, changed].map((each) => madeBy(each)[0]);
      for (const key of Object.keys(step)) if (!/^(steps|else)$/.test(key)) Reflect.deleteProperty(step, key);
      Object.assign(
        step,
        changed,
        isBlock(step) && { steps: step.steps },
        'else' in step && { else: step.else },
      );
      if (old && name && old !== name) rename(plan, old, name);
      if (is) expectInstead(plan, was, is);
      return;
    }
    case 'add_step':
      return void siblings.splice(at + 1, 0, checked(AnyStep, edit.set));
    case 'wrap_steps': {
      const end = siblings.indexOf(stepAt(edit.through ?? edit.step));
      if (end < at)
        throw refuse(
          `Step ${edit.through} must come after step ${edit.step}, in the same loop or condition.`,
        );
      const steps = siblings.slice(at, end + 1);
      return void siblings.splice(
        at,
        steps.length,
        Object.assign(checked(AnyStep, { ...edit.set, steps }), { steps }),
      );
    }
    case 'unwrap_step':
      if (!isBlock(step)) throw refuse(`Step ${edit.step} is no loop or condition.`);
      return void siblings.splice(at, 1, ...step.steps);
    case 'otherwise': {
      const condition = siblings[at - 1];
      if (condition?.action !== 'if') throw refuse(`The step before step ${edit.step} is no condition.`);
      condition.else = [...(condition.else ?? []), ...siblings.splice(at, 1)];
      return;
    }
  }
  if (!isPageStep(step)) throw refuse(`Step ${edit.step} does nothing on the page itself.`);
  if (edit.op === 'optional_step') step.optional = edit.on || undefined;
  else if (edit.op === 'commit') step.commit = edit.on && (step.commit || true);
  else if (edit.op === 'name_value') {
    const [value, more] = 'value' in step ? [step.value ?? []].flat() : [];
    if (value === undefined || more !== undefined || usesIn(value).length)
      throw refuse(`Step ${edit.step} enters no fixed value that could become a parameter.`);
    plan.params[edit.name] ??= { type: 'string', example: render(value, placeholder) };
    const template = placeholder({ name: edit.name });
    Object.assign(step, { value: step.action === 'select' ? [template] : template });
    expectInstead(plan, value, template);
  }
}

function editName(plan: Plan, edit: Extract<SkillEdit, { param: string }>): void {
  const outputs = flatten(plan.steps).flatMap(madeBy);
  const param = Object.hasOwn(plan.params, edit.param) ? plan.params[edit.param] : undefined;
  if (!param && !(edit.op === 'rename_param' && outputs.includes(edit.param)))
    throw refuse(`The skill has no parameter ${edit.param}.`);
  if (edit.op !== 'rename_param')
    plan.params[edit.param] = checked(Param, {
      ...param,
      ...(edit.op === 'change_param' ? edit.set : { optional: edit.on || null }),
    });
  else if ([...Object.keys(plan.params), ...Object.keys(plan.secrets), ...outputs].includes(edit.name))
    throw refuse(`The skill has a parameter ${edit.name} already.`);
  else rename(plan, edit.param, edit.name);
}

function dropEmptyBlocks(steps: AnyStep[]): void {
  for (const step of steps.filter(isBlock)) {
    dropEmptyBlocks(step.steps);
    const otherwise = (step.action === 'if' && step.else) || [];
    dropEmptyBlocks(otherwise);
    if (step.action === 'if' && !otherwise.length) step.else = undefined;
    if (step.steps.length) continue;
    if (otherwise.length)
      throw refuse('That would leave a condition with only its "otherwise". Drop those steps first.');
    steps.splice(steps.indexOf(step), 1);
  }
}

function refuseLostOutputs(original: Plan, plan: Plan): void {
  const steps = flatten(plan.steps);
  const known = [...Object.keys(plan.params), ...steps.flatMap(madeBy)];
  const lost = flatten(original.steps)
    .flatMap(madeBy)
    .filter((name) => !known.includes(name));
  for (const step of steps) {
    const name = ownTexts(step)
      .flatMap(namesUsedBy)
      .find((each) => lost.includes(each));
    if (name)
      throw refuse(`Another step needs ${name}, so change or drop that one first: ${stepSummary(step)}`);
  }
}

/** SKILL.md after these edits: names in code marks follow, and the lists of parameters and outputs say what there is. */
export function editedProse(prose: string, edits: SkillEdit[], plan: Plan): string {
  const renamed = edits.reduce(
    (text, edit) =>
      edit.op === 'rename_param'
        ? text.replace(new RegExp(`(?<=\`|\\{\\{)${edit.param}(?=\`|\\}\\})`, 'g'), edit.name)
        : text,
    prose,
  );
  const lists = {
    Parameters: [
      ...Object.entries(plan.params).map(([name, { type }]) => `- \`${name}\` (${type})`),
      ...Object.keys(plan.secrets).map((name) => `- \`${name}\` (secret)`),
    ],
    Outputs: [...new Set(flatten(plan.steps).flatMap(outputsOfStep))].map((name) => `- \`${name}\``),
  };
  return renamed.replace(
    /^## (Parameters|Outputs)\n\n((?:- `\w+`.*\n)+)\n?/gm,
    (_, title: keyof typeof lists, old: string) => {
      // A line that someone has written more on stays as it is.
      const lines = lists[title].map(
        (line) =>
          old
            .split('\n')
            .find((each) => each.startsWith(line.replace(/ \(\w+\)$/, '')) && !/`( \(\w+\))?$/.test(each)) ??
          line,
      );
      return lines.length ? `## ${title}\n\n${lines.join('\n')}\n\n` : '';
    },
  );
}
