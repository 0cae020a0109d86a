// After a stop at a button that was renamed or moved: tries its likely successors in dry runs.
import { ConiferError } from '../../contract/errors.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { Skill } from '../../contract/skills.ts';
import type { Page } from '../../page/page.ts';
import { SKILL_FILE, textOf, withTexts } from '../format/skill-folder.ts';
import { targetSummary } from '../format/step-summary.ts';
import { isPageStep, startOf } from '../format/step-tree.ts';
import { writePlan } from '../format/steps-file.ts';
import { literal, mapStrings, usesIn } from '../format/template.ts';
import { ask } from '../frame-script.ts';
import type { SkillLibrary } from '../library/library.ts';
import { commitOf } from '../outcome/request-kinds.ts';
import type { Runner } from '../replay/runner.ts';

const none = (why: string) =>
  new ConiferError('element-not-found', `No mend can be proposed: ${why}. Take control, and show the step.`);

/** The draft has the one button with which the page would send just the example's request. */
export async function proposeMend(
  runner: Runner,
  library: SkillLibrary,
  page: Page,
  signal: AbortSignal,
): Promise<Skill> {
  const { run, replayed } = runner.last ?? {};
  if (!run?.stopped || !replayed)
    throw new ConiferError(
      'task-not-found',
      "This session's last run of a skill did not stop, so there is nothing to mend.",
    );
  const { plan, values: params } = replayed;
  const { name, version, stopped } = run;
  const at = stopped.step - 1;
  const step = plan.steps[at];
  if (stopped.reason !== 'not_found' || step?.action !== 'click' || step.target.role !== 'button')
    throw none('the run did not stop at a missing button');
  const { target } = step;
  if (target.row || target.rows || target.frame || usesIn(JSON.stringify(target)).length)
    throw none("the button is a row's or a frame's, or a value picks it");
  const commitAt = plan.steps.findIndex((each) => isPageStep(each) && each.commit);
  const committing = plan.steps[commitAt];
  if (
    commitAt < at ||
    !committing ||
    !isPageStep(committing) ||
    !commitOf(committing)?.request ||
    !startOf(plan)
  )
    throw none("a dry run can't compare the request that this step leads to");

  const dryRun = (tried: Plan) =>
    runner.run(
      name,
      { params, version, trial: true, dry_run: true },
      { operator: true, signal, plan: tried },
    );
  const passed: { mended: Plan; found: string }[] = [];
  const successors = await ask((await page.activeTab()).main, 'successorsOf', target);
  for (const successor of successors) {
    const mended = {
      ...plan,
      steps: plan.steps.with(at, { ...step, target: mapStrings(successor, literal) }),
    };
    if ((await dryRun(mended)).wasReady) passed.push({ mended, found: targetSummary(successor) });
  }
  const [only, other] = passed;
  if (!only || other) {
    // Whoever shows the step needs the page as the stop left it.
    if (successors.length) await dryRun(plan);
    throw none(
      other
        ? "several buttons would send a request like the example's"
        : "no button would send the example's request",
    );
  }
  const files = library.files(library.find(name, version));
  return library.add({
    files: withTexts(files, textOf(files, SKILL_FILE) ?? '', writePlan(only.mended)),
    origin: 'repair',
    reason: `Version ${version} stopped at step ${stopped.step}. ${stopped.message}`,
    warnings: [
      `Step ${stopped.step} now clicks ${only.found} in place of ${targetSummary(target)}. In a dry run, the request was like the example's. Check that the button means the same.`,
    ],
  });
}
