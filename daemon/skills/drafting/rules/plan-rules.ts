import type { Step } from '../../../contract/skill-steps.ts';
import { essenceOf } from '../../format/step-tree.ts';
import { usesIn } from '../../format/template.ts';
import type { DraftStep, PlanRule } from './rule.ts';

const elementOf = ({ action }: DraftStep) => (action && 'element' in action ? action.element : undefined);

/** Where a text sits in its row may differ between rows that are built alike. */
const essence = (step: Step, ...without: string[]) => essenceOf(step, 'text_in', ...without);

/** Replaces each run of two or more like steps with what `merge` makes of it, if anything. */
function mergeRuns(
  steps: DraftStep[],
  keyOf: (step: Step) => string,
  merge: (run: [DraftStep, ...DraftStep[]]) => DraftStep | undefined,
): DraftStep[] {
  const runs: [DraftStep, ...DraftStep[]][] = [];
  for (const current of steps) {
    const last = runs.at(-1);
    const joins =
      last?.[0].action &&
      current.action &&
      !current.logic &&
      !last[0].logic &&
      keyOf(last[0].step) === keyOf(current.step);
    if (joins) last.push(current);
    else runs.push([current]);
  }
  return runs.flatMap((run) => (run.length > 1 && merge(run)) || run);
}

/** Unless the example turned pages, its list had one, and a run must not take one page of several for all. */
function toAll(step: Step): Step {
  if (!('target' in step) || !step.target || step.next_page) return { ...step, all: true };
  return { ...step, target: { ...step.target, hints: { ...step.target.hints, whole: true } }, all: true };
}

const areDistinct = (run: DraftStep[]) =>
  new Set(run.map((each) => JSON.stringify(elementOf(each)?.target))).size === run.length;

export const PLAN_RULES: PlanRule[] = [
  {
    name: 'do to every match what was done to each that a value picked',
    reason: 'Another value matches another number of elements.',
    apply: (steps) =>
      mergeRuns(steps, essence, (run) => {
        const [first] = run;
        const applies = first.picked && areDistinct(run) && /^(click|check)$/.test(first.step.action);
        return applies ? { ...first, step: toAll(first.step) } : undefined;
      }),
  },
  {
    name: 'do to every like element what was done to all of them',
    reason: 'The list will hold other rows next time.',
    apply: (steps) =>
      mergeRuns(
        steps,
        (step) => essence(step, 'row'),
        (run) => {
          const [first] = run;
          const { step } = first;
          const counts = run.map((each) => elementOf(each)?.alike ?? 1);
          const coversAll = counts[0] === run.length && areDistinct(run) && !run.some(({ picked }) => picked);
          if (!coversAll || (step.action !== 'click' && step.action !== 'check')) return undefined;
          const { role, name, label, column, frame, shadow } = step.target;
          return {
            ...first,
            step: toAll({ ...step, target: { role, name, label, column, frame, shadow } }),
          };
        },
      ),
  },
  {
    name: "warn of steps that are tied to the example's rows",
    reason: 'Whoever ticks three rows mostly means those that have something in common.',
    apply: (steps, example) =>
      mergeRuns(
        steps,
        (step) => essence(step, 'row', 'label', 'position'),
        (run) => {
          const inList = run.every(
            (each) => !each.picked && elementOf(each)?.target.row && /^(click|check)$/.test(each.step.action),
          );
          if (inList && areDistinct(run))
            example.warnings.add(
              `${run.length} steps are tied to the example's own rows. If other rows should be taken, teach it with "For each of these".`,
            );
          return undefined;
        },
      ),
  },
  {
    name: 'repeat a step as many times as a value says',
    reason: 'Three clicks on + for a quantity of 3 must be five for 5.',
    apply: (steps, example) =>
      mergeRuns(steps, essence, (run) => {
        const [first] = run;
        const isRepeated = /^(click|press)$/.test(first.step.action) && !first.step.all;
        const times = isRepeated && example.findCount(run.length);
        return times
          ? {
              ...first,
              logic: {
                action: 'repeat',
                times,
                steps: [{ ...first.step, on: undefined, sets: undefined, reveals: undefined } as Step],
              },
            }
          : undefined;
      }),
  },
  {
    name: 'make a sign-in before the work optional',
    reason: 'The example happened to be signed out, and a run is mostly not.',
    apply(steps, example) {
      const secret = steps.findIndex(
        ({ step }) => step.action === 'fill' && step.target.hints?.type === 'password',
      );
      const end = steps.findIndex(
        ({ step }, index) => secret >= 0 && index > secret && (step.commit || step.expect?.url),
      );
      const leading = steps.slice(0, end + 1);
      const usesOthers = ({ step }: DraftStep) =>
        step.action !== 'fill' && usesIn(JSON.stringify('target' in step && step.target)).length > 0;
      const isWork = ({ step }: DraftStep) => step.commit || step.action === 'read' || step.download;
      if (
        end < 0 ||
        end > 5 ||
        leading.slice(0, -1).some(isWork) ||
        leading.some(usesOthers) ||
        !steps.slice(end + 1).some(isWork)
      )
        return steps;
      const passwords = leading.filter(
        ({ step }) => step.action === 'fill' && step.target.hints?.type === 'password',
      );
      if (passwords.length > 1) return steps;
      for (const { step } of leading)
        if (step.action !== 'open') Object.assign(step, { optional: true, commit: step.commit && false });
      example.warnings.add(
        'The example began with a sign-in. Its steps are optional, and their secret is needed only when they are done.',
      );
      return steps;
    },
  },
];
