// After an edit, a plan's parameters and checks follow what its steps now do.
import type { Expected, Look } from '../../contract/skill-checks.ts';
import type { AnyStep, Plan } from '../../contract/skill-steps.ts';
import { isInCheck, namesUsedBy, textsIn } from './plan-names.ts';
import { flatten, isPageStep, outputsOfStep, ownPart } from './step-tree.ts';
import { usesIn } from './template.ts';

export const madeBy = (step: AnyStep) => [
  ...outputsOfStep(step),
  ...(step.action === 'for_each' ? [step.as] : []),
];
export const ownTexts = (step: AnyStep) => [...textsIn(ownPart(step))];

export function keepWhole(plan: Plan, before: ReturnType<typeof usesOf>): void {
  forgetUnused(plan, before);
  declareNew(plan, before);
  noteUnchecked(plan, before);
}

/** The names that the steps work with, and the texts that they enter. */
export function usesOf(plan: Plan) {
  const working = [...textsIn(plan)].filter((each) => !isInCheck(each));
  const waits = flatten(plan.steps).flatMap((step) => (step.action === 'wait' ? ownTexts(step) : []));
  const entries = flatten(plan.steps).flatMap((step) =>
    isPageStep(step) ? ['value', 'checked', 'files'].flatMap((key) => Reflect.get(step, key) ?? []) : [],
  );
  return {
    names: new Set([...working, ...waits].flatMap(namesUsedBy)),
    mentioned: new Set([...textsIn(plan)].flatMap(namesUsedBy)),
    entered: new Set<string>(entries.filter((entry) => typeof entry === 'string')),
  };
}

function forgetUnused(plan: Plan, before: ReturnType<typeof usesOf>): void {
  const now = usesOf(plan);
  const made = flatten(plan.steps).flatMap(madeBy);
  const unused = [...before.names].filter((name) => !now.names.has(name) && !made.includes(name));
  const namesOf = (texts: Iterable<string>) => [...texts].flatMap(usesIn).map(({ name }) => name);
  const unentered = namesOf(before.entered).filter((name) => !namesOf(now.entered).includes(name));
  for (const name of unused) for (const declared of [plan.params, plan.secrets]) delete declared[name];
  const isUnused = (part: unknown) =>
    namesOf([JSON.stringify(part ?? '')]).some((name) => unused.includes(name));
  const isGone = (template: string) =>
    namesOf([template]).some((name) => unused.includes(name) || unentered.includes(name)) ||
    (before.entered.has(template) && !now.entered.has(template));
  const isLost = (expected: Expected) =>
    isGone(typeof expected === 'string' ? expected : (expected.value ?? ''));
  const prune = (fields: Record<string, Expected> = {}) => {
    for (const [name, expected] of Object.entries(fields)) if (isLost(expected)) delete fields[name];
  };
  const anyText = (pattern?: string) =>
    pattern?.replace(/\{\{.*?\}\}/g, (use) => (isUnused(use) ? '*' : use));
  /** A read-back that found its record by that value can find none. */
  const pruneLook = <Kind extends Look>(look?: Kind) => {
    const [key] = Object.values(look?.fields ?? {});
    if (!look || isUnused([look.url, look.row, look.gone]) || (key && isLost(key))) return undefined;
    prune(look.fields);
    const unchecked = look.unchecked?.filter((template) => !isGone(template));
    return { ...look, unchecked: unchecked?.length ? unchecked : undefined };
  };
  for (const step of flatten(plan.steps)) {
    const { expect } = step;
    if (expect) expect.url = anyText(expect.url);
    for (const [key, part] of Object.entries(expect ?? {}))
      if (isUnused(part)) Reflect.deleteProperty(expect ?? {}, key);
    const commit = isPageStep(step) && typeof step.commit === 'object' ? step.commit : undefined;
    if (!commit) continue;
    for (const write of [commit, ...(commit.also ?? [])]) {
      for (const fields of [write.fields, write.answer]) prune(fields);
      Object.assign(write, { request: anyText(write.request), redirect: anyText(write.redirect) });
    }
    for (const key of ['sends', 'shows'] as const)
      commit[key] = commit[key]?.filter((template) => !isGone(template));
    commit.message = anyText(commit.message);
    commit.ignore = commit.ignore?.flatMap((pattern) => anyText(pattern) ?? []);
    const verify = pruneLook(commit.verify);
    const also = verify?.also?.flatMap((look) => pruneLook(look) ?? []);
    commit.verify = verify && {
      ...verify,
      else: pruneLook(verify.else),
      also: also?.length ? also : undefined,
    };
  }
}

/** What is sent and read back follows the entry. */
export function expectInstead(plan: Plan, was: string | undefined, is: string): void {
  if (!was || usesOf(plan).entered.has(was)) return;
  for (const each of textsIn(plan)) {
    const isValue =
      each.path.some((key) => /^(fields|sends|shows|unchecked)$/.test(key)) &&
      !/^(as|before|after)$/.test(each.key);
    if (isValue && each.text === was) each.holder[each.key] = is;
  }
}

/** A run is confirmed only if the read-back has every value, so it must know of one that it doesn't have. */
function noteUnchecked(plan: Plan, before: ReturnType<typeof usesOf>): void {
  const added = [...usesOf(plan).entered].filter((template) => !before.entered.has(template));
  for (const { commit } of flatten(plan.steps).filter(isPageStep)) {
    const verify = typeof commit === 'object' ? commit.verify : undefined;
    for (const look of [verify ?? [], verify?.else ?? []].flat()) {
      const compared = [...textsIn([look, ...(verify?.also ?? [])].map(({ fields }) => fields))].map(
        ({ text }) => text,
      );
      const unchecked = new Set([
        ...(look.unchecked ?? []),
        ...added.filter((template) => !compared.includes(template)),
      ]);
      if (unchecked.size) look.unchecked = [...unchecked];
    }
  }
}

/** A name that an edit brings in is a parameter. */
function declareNew(plan: Plan, before: ReturnType<typeof usesOf>): void {
  const known = [...before.mentioned, ...Object.keys(plan.secrets), ...flatten(plan.steps).flatMap(madeBy)];
  for (const each of textsIn(plan))
    for (const name of namesUsedBy(each).filter(
      (name) => !known.includes(name) && !Object.hasOwn(plan.params, name),
    )) {
      const types = { in: 'list', each: 'list', times: 'number', checked: 'boolean' } as const;
      const isNumber = each.key === 'when' && /[<>]/.test(each.text);
      plan.params[name] = { type: types[each.key as keyof typeof types] ?? (isNumber ? 'number' : 'string') };
    }
}
