// A click that only prepares is a means. It is judged by what it leads to, and the run by its commit at the gate.
import { ConiferError } from '../../contract/errors.ts';
import type { PageAction, PageResult } from '../../contract/page.ts';
import type { Plan, Step, Target } from '../../contract/skill-steps.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import { afterInput } from '../../util/progress.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { render, usesIn } from '../format/template.ts';
import { ask } from '../frame-script.ts';
import { commitOf } from '../outcome/request-kinds.ts';
import type { RunContext } from './run-context.ts';
import type { Before } from './step-checks.ts';
import type { Found, TargetWaiter } from './target-waiter.ts';

type Click = Step & { action: 'click' };

interface Steps {
  send(action: PageAction): Promise<PageResult>;
  waiting<Result>(step: Step, work: (waiter: TargetWaiter) => Promise<Result>): Promise<Result>;
  find(target: Target, step: Step, waiter: TargetWaiter, mayBeReworded?: boolean): Promise<Found | undefined>;
}

/** It is a button that picks no record, whose result can be seen, on the way to a commit that the gate compares. */
export function onlyLeadsOn(step: Step, plan: Plan): boolean {
  if (step.action !== 'click' || step.commit || step.download || step.optional || !plan.requests)
    return false;
  const { role, name, row, rows, position } = step.target;
  if (role !== 'button' || !name || (row ?? rows ?? position) || !(step.expect?.url ?? step.reveals))
    return false;
  const all = flatten(plan.steps).filter(isPageStep);
  const isJudged = all.slice(all.indexOf(step)).some((later) => commitOf(later)?.fields);
  return isJudged && !usesIn(JSON.stringify(step.target)).length;
}

/** A site may remember a fold or a switch. The example's click then does nothing, or undoes what it was for. */
export async function click(
  { values, page }: RunContext,
  steps: Steps,
  step: Click,
  found: Found,
  before: Before,
  waiter: TargetWaiter,
): Promise<void> {
  const { button, count, modifiers } = step;
  const { frame, ref } = found;
  const { sets, reveals }: Partial<Click> = step.commit ? {} : step;
  const timeout_ms = Math.max(1, waiter.remainingMs);
  const press = (on = ref) => steps.send({ action: 'click', ref: on, timeout_ms, button, count, modifiers });
  const selectors = sets?.map((each) => render(each, values.text));
  const state = async () =>
    (selectors && (await ask(frame, 'hasState', ref, selectors).catch(ignoreGone))) || [];
  const isRevealed = async () =>
    reveals !== undefined && waiter.isThere(await page.activeTab(), values.target(reveals)).catch(ignoreGone);

  const had = await state();
  const [wasSet, wasRevealed] = [had.includes(true), await isRevealed()];
  if (step.expect?.change && !found.chosen && !wasSet && !wasRevealed) before.armed = frame;
  if (found.disabled) await ask(frame, 'readToTheEnd').catch(ignoreGone);
  if (before.armed || wasRevealed) await ask(frame, 'arm').catch(ignoreGone);
  const { dialog, navigated } = await press();
  if (dialog || navigated || !(wasSet || wasRevealed)) return;

  const has = await state();
  const turned = (to: boolean) => had.some((was, index) => was === !to && has[index] === to);
  if (turned(true)) return;
  try {
    if (turned(false)) return void (await press());
    if (!wasRevealed || has.includes(true)) return;
    await steps.waiting(step, (next) => next.untilSettled());
    // With no reaction, the click may also have come before the page listened.
    if ((await isRevealed()) && (await ask(frame, 'reacted').catch(() => true))) return;
    const again = await steps.waiting(step, (next) => steps.find(step.target, step, next, found.isReworded));
    if (again) await press(again.ref);
  } catch (error) {
    throw error instanceof ConiferError ? afterInput(error) : error;
  }
}
