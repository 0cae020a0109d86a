import type { Plan } from '../../contract/skill-steps.ts';
import type { SkillRun } from '../../contract/skills.ts';
import { isPageStep } from '../format/step-tree.ts';
import { checksContent, stopAtErrorPage } from '../outcome/error-page.ts';
import { stateOf } from '../outcome/outcome-script.ts';
import type { RunContext } from './run-context.ts';
import { type Position, StepRunner } from './step-runner.ts';
import { Stop, stopFor } from './stop.ts';

const SCREENSHOT_MS = 3000;

export interface ReplayOptions extends RunContext {
  /** Counted from 1. With it, the start page is not opened. */
  fromStep?: number;
  fromItem?: number;
  /** An earlier run may have left the start page half filled. */
  fresh: boolean;
  planOf(skill: string): Plan;
}

export type Outcome = Pick<SkillRun, 'steps_done' | 'url' | 'stopped'>;

/** One run of a plan, from its start page to its end or its stop. */
export async function replay(options: ReplayOptions): Promise<Outcome> {
  const { plan, page, outcome, fromStep, fromItem } = options;
  const position: Position = { summary: '', fromItem };
  const runner = new StepRunner(options, position, options.planOf);
  const url = () =>
    page.activeTab().then(
      ({ url }) => url,
      () => '',
    );
  const release = await page.browser.gate.watch();
  try {
    if (!fromStep) await runner.openStart(options.fresh);
    for (const [index, step] of [...plan.steps.entries()].slice((fromStep ?? 1) - 1)) {
      outcome.step = index + 1;
      await runner.perform(step, plan.steps[index + 1]);
      position.fromItem = undefined;
    }
    const last = plan.steps.at(-1);
    // A commit, a check of the page's content or a condition has had its own say.
    const isJudged = !last || !isPageStep(last) || outcome.sentInThisStep || checksContent(last.expect);
    if (!isJudged) await stopAtErrorPage(await page.activeTab());
    return { steps_done: plan.steps.length, url: await url() };
  } catch (error) {
    const { reason, message } = await explain(error, options);
    const { summary, item } = position;
    const stopped = {
      step: outcome.step,
      item,
      summary,
      reason,
      message,
      screenshot: await picture(options),
    };
    return { steps_done: Math.max(0, outcome.step - 1), url: await url(), stopped };
  } finally {
    release();
  }
}

async function explain(error: unknown, { signal, page, plan }: ReplayOptions): Promise<Stop> {
  if (signal.aborted) return new Stop('interrupted', stopFor(signal.reason).message);
  const stop = stopFor(error);
  if (!/^(not_found|check_failed|covered)$/.test(stop.reason) || Object.keys(plan.secrets).length)
    return stop;
  const tab = await page.activeTab().catch(() => undefined);
  const state = tab && (await stateOf(tab, []));
  return state?.asksForPassword
    ? new Stop('signed_out', `The site asks for a sign-in, at ${tab?.url}. ${stop.message}`)
    : stop;
}

/** After an interruption the window may be a person's, and the aborted signal then keeps it from being taken. */
async function picture({ page, signal, secrets }: ReplayOptions): Promise<string | undefined> {
  const shot = page.run({ action: 'screenshot', timeout_ms: SCREENSHOT_MS }, signal, {
    quiet: true,
    redact: secrets.redact,
  });
  return (await shot.catch(() => undefined))?.screenshot;
}
