import { lastDocumentIn } from '../../browser/wire/entries.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { SkillRun } from '../../contract/skills.ts';
import { isPageStep } from '../format/step-tree.ts';
import { literal, usesIn } from '../format/template.ts';
import { pauseAsked } from '../outcome/answers.ts';
import { checksContent, stopAtErrorPage } from '../outcome/error-page.ts';
import { stateOf } from '../outcome/outcome-script.ts';
import { commitOf, describeRequest } from '../outcome/request-kinds.ts';
import { Verifier } from '../outcome/verifier.ts';
import { opensPage, resumePoint } from './resume.ts';
import type { RunContext } from './run-context.ts';
import { type Position, StepRunner } from './step-runner.ts';
import { Stop, stopFor, wordsOf } from './stop.ts';

const SCREENSHOT_MS = 3000;

export interface ReplayOptions extends RunContext {
  /** Counted from 1. With it, the start page is not opened. */
  fromStep?: number;
  fromItem?: number;
  /** The session is the run's own, so tabs that an earlier run left are closed. */
  fresh: boolean;
  planOf(skill: string): Plan;
}

export type Ending = Pick<SkillRun, 'steps_done' | 'url' | 'stopped'>;

/** One run of a plan, from its start page to its end or its stop. */
export async function replay(options: ReplayOptions): Promise<Ending> {
  const { plan, page, outcome, fromItem, secrets } = options;
  const position: Position = Object.assign(outcome.position, { summary: '', done: 0, fromItem });
  const url = () =>
    page.activeTab().then(
      ({ url }) => url,
      () => '',
    );
  try {
    await outcome.open(page, plan);
    await perform(options, position);
    await outcome.end();
    return { steps_done: plan.steps.length, url: await url() };
  } catch (error) {
    const stop = await explain(error, options);
    if (outcome.gate) outcome.gate.halt = stop;
    const screenshot = await picture(options);
    await outcome.end(stop);
    const { step, summary, item } = position;
    const stopped = {
      step,
      item,
      summary,
      reason: stop.reason,
      message: wordsOf(stop, secrets.redact),
      retry_after_seconds: stop.retryAfter,
      belongs_on: stop.belongsOn,
      screenshot,
    };
    return { steps_done: Math.max(0, step - 1), url: stop.url ?? (await url()), stopped };
  }
}

async function perform(options: ReplayOptions, position: Position): Promise<void> {
  const { plan, page, outcome, fromStep, fresh, signal } = options;
  const runner = new StepRunner(options, position, options.planOf);
  signal.throwIfAborted();
  const resumed = await resumePoint(options);
  const first = resumed?.step ?? (fromStep ?? 1) - 1;
  if (first === plan.steps.length) return;
  position.step = first;
  if (!outcome.dryRun) await countRecords(options, first);
  const start = resumed ? resumed.url && literal(resumed.url) : plan.start;
  if (!fromStep && start) await runner.load({ action: 'open', url: start }, fresh);
  for (const [index, step] of [...plan.steps.entries()].slice(first)) {
    position.step = index + 1;
    const isStart = index === first && !fromStep && !start && opensPage(step);
    const next = plan.steps[index + 1];
    await (isStart ? runner.load(step, fresh, next) : runner.perform(step, next));
    position.fromItem = undefined;
  }
  if (outcome.gate.halt) throw outcome.gate.halt;
  const last = plan.steps.at(-1);
  // A commit, a check of the page's content or a condition has had its own say.
  const isJudged = !last || !isPageStep(last) || outcome.sentInThisStep || checksContent(last.expect);
  if (!isJudged) await stopAtErrorPage(await page.activeTab(), plan);
}

/** It is done before the form is loaded, since another page of the site could change what that may send. */
async function countRecords(context: RunContext, first: number): Promise<void> {
  const { plan } = context;
  for (const step of plan.steps.slice(first).filter(isPageStep)) {
    const verify = commitOf(step)?.verify;
    const needsOnlyParams = usesIn(JSON.stringify(verify ?? '')).every(({ name }) =>
      Object.hasOwn(plan.params, name),
    );
    if (verify && needsOnlyParams) await new Verifier(context).countBefore(verify);
  }
}

async function explain(error: unknown, { signal, page, plan, outcome }: ReplayOptions): Promise<Stop> {
  if (signal.aborted) return new Stop('interrupted', stopFor(signal.reason).message);
  // What the gate refused is the cause of whatever the page then lacked.
  const stop =
    error instanceof Stop && error.reason !== 'not_found' && error.reason !== 'check_failed'
      ? error
      : (outcome.gate?.halt ?? stopFor(error));
  const [withheld] = outcome.gate?.withheld ?? [];
  if (withheld && stop.reason !== 'dry_run')
    stop.message += ` The dry run had refused ${describeRequest(withheld)}. If that only reads, mark its step as no commit, or add it to "reads".`;
  const document = lastDocumentIn(outcome.entries);
  if (stop.reason === 'navigation_failed' && document) stop.retryAfter ??= pauseAsked(document);
  if (!/^(not_found|check_failed|covered)$/.test(stop.reason) || Object.keys(plan.secrets).length)
    return stop;
  const tab = await page.activeTab().catch(() => undefined);
  const state = tab && (await stateOf(tab));
  return state?.asksForSignIn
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
