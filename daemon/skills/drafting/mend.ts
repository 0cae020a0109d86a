// Fits what a person did after a stop into the skill that stopped.
import type { AnyStep, Step } from '../../contract/skill-steps.ts';
import { stepSummary } from '../format/step-summary.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import type { DraftStep } from './rules/rule.ts';

const requestOf = ({ commit }: Step) => (typeof commit === 'object' ? commit.request : undefined);

function isSameAct(a: Step, b: AnyStep): boolean {
  const wordsOf = (step: AnyStep) => {
    const { role, name, label, text } = ('target' in step && step.target) || {};
    return JSON.stringify([step.action, role, name, label, text, 'key' in step && step.key]);
  };
  return 'target' in a && wordsOf(a) === wordsOf(b);
}

interface Parts {
  /** The steps that the run did. The one that stopped is the last of them, if only its check failed. */
  done: AnyStep[];
  stopped: AnyStep;
  shown: DraftStep[];
  rest: AnyStep[];
}

/** What stands in place of the step that stopped, and the steps after it. A person may have finished the whole job. */
export function mended(
  { done, stopped, shown, rest }: Parts,
  warnings: Set<string>,
): Pick<Parts, 'shown' | 'rest'> {
  const last = done.at(-1);
  const wasDone = last !== undefined && isPageStep(last) && isSameAct(last, stopped);
  const later = flatten(rest);
  const goesOnAt = shown.findIndex(
    ({ step }) => !(!wasDone && isSameAct(step, stopped)) && later.some((each) => isSameAct(step, each)),
  );
  // The skill's own steps have their parameters and their checks, so they stay wherever they still fit.
  const own = (goesOnAt < 0 ? shown : shown.slice(0, goesOnAt)).filter(
    ({ step }) => !(wasDone && step.commit && isSameAct(step, stopped)),
  );
  let [left, replaced] = [rest, wasDone ? [] : [stopped]];
  for (const { step } of own.filter((each) => each.step.commit)) {
    const isSameSave = (each: AnyStep) =>
      isPageStep(each) && each.commit && [undefined, requestOf(step)].includes(requestOf(each));
    const at = replaced.some(isSameSave) ? -1 : left.findIndex(isSameSave);
    [left, replaced] = [left.slice(at + 1), [...replaced, ...left.slice(0, at + 1)]];
  }
  for (const old of replaced.filter(isPageStep)) {
    const fitting = own.filter(({ step }) => (old.commit ? step.commit : step.action === old.action));
    const heir = (fitting.at(-1) ?? (old.commit ? own.at(-1) : undefined))?.step;
    if (!heir)
      warnings.add(`Nothing that was shown stands for this step, so it is gone: ${stepSummary(old)}.`);
    if (!heir || (old !== stopped && !old.commit)) continue;
    if (old.expect) heir.expect = { ...heir.expect, ...old.expect };
    if (old.commit)
      heir.commit =
        typeof heir.commit === 'object' && old.commit !== true
          ? { ...heir.commit, ...old.commit, request: heir.commit.request }
          : heir.commit || old.commit;
    for (const key of ['when', 'download', 'each', 'all'] as const)
      if (old[key]) Object.assign(heir, { [key]: old[key] });
  }
  return { shown: own, rest: left };
}
