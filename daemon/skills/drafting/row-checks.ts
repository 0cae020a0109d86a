// Which of a commit's fields name the rows that its steps click in or tick.
import type { RecordedRequest } from '../../contract/handoffs.ts';
import type { Write } from '../../contract/skill-checks.ts';
import { type RowRole, rowRoleOf } from '../outcome/worked-rows.ts';
import type { DraftStep } from './rules/rule.ts';

/** `steps` end with the one that sent the request. */
export function rowChecksOf({ rows = [] }: RecordedRequest, steps: DraftStep[]): Pick<Write, RowRole> {
  const last = steps.at(-1);
  const since = steps.slice(steps.findLastIndex((each) => each !== last && each.step.commit) + 1);
  const roleOf = (each: DraftStep) => rowRoleOf(each === last ? { ...each.step, commit: true } : each.step);
  const [clicks = [], ticks = []] = ['clicked', 'ticked'].map((role) =>
    since.filter((each) => roleOf(each) === role),
  );
  // A loop has one step for all the ticks of the example.
  const isLoop = ticks.some(({ step }) => 'target' in step && step.target?.cells);
  const areTicks = (of: string[]) =>
    ticks.length > 0 &&
    (isLoop || ticks.length === of.length) &&
    ticks.every(({ action }) => action && of.includes(action.at));
  const isClick = ([at, other]: string[]) =>
    !other && clicks.some(({ action, step }) => action?.at === at && !step.optional);
  const ticked = rows.find(({ of }) => areTicks(of))?.field;
  return { clicked: rows.findLast(({ of, field }) => field !== ticked && isClick(of))?.field, ticked };
}
