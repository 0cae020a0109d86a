// Where another attempt of a run goes on, given what the earlier ones sent.
import { setTimeout as delay } from 'node:timers/promises';
import type { AnyStep, Step } from '../../contract/skill-steps.ts';
import type { Value } from '../format/expressions.ts';
import { isPageStep } from '../format/step-tree.ts';
import { commitOf } from '../outcome/request-kinds.ts';
import { Verifier } from '../outcome/verifier.ts';
import type { RunContext } from './run-context.ts';
import type { CommitRecord } from './run-observer.ts';
import { Stop } from './stop.ts';

const LONGEST_WAIT_MS = 15_000;

export const opensPage = (step: AnyStep): step is Step & { action: 'open' } =>
  step.action === 'open' && !step.new_tab && !step.each;

function restore({ values }: RunContext, outputs: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(outputs)) values.keep(name, value as Value);
}

/** Looks at the site for a commit of which nothing more was heard. */
async function settleOpen(context: RunContext, record: CommitRecord): Promise<void> {
  const { plan, outcome } = context;
  const step = plan.steps[record.step - 1];
  const commit = step && isPageStep(step) && record.item === undefined ? commitOf(step) : undefined;
  const { context: was } = record;
  const unknown = new Stop(
    'unconfirmed',
    `It is not known whether the site took ${record.request}, so nothing was done. Look at the site.`,
  );
  if (!commit?.verify || commit.also || !was) throw unknown;
  restore(context, was.outputs);
  const { verify } = commit;
  const look = () => new Verifier(context, was).find(verify, { form: was.url }, 'lost');
  let { finding, seen, isWhole, effect } = await look();
  const remainingMs = (was.awaitedUntil ?? Infinity) - Date.now();
  if (finding === 'absent' && remainingMs > LONGEST_WAIT_MS) throw unknown;
  if (finding === 'absent' && remainingMs > 0)
    ({ finding, seen, isWhole, effect } = await delay(remainingMs, undefined, {
      signal: context.signal,
    }).then(look));
  if (finding === 'absent') return outcome.settle(record, 'refused');
  if (seen?.asksForSignIn)
    throw Object.assign(new Stop('signed_out', `The site asks for a sign-in, at ${seen.url}.`), {
      url: seen.url,
    });
  if (finding !== 'there') throw unknown;
  outcome.isConfirmed = isWhole === true;
  record.effect = effect;
  outcome.settle(record, 'taken', {
    url: seen?.url ?? was.url,
    outputs: was.outputs,
    hasUnverified: !isWhole,
  });
}

/** The last step that is done and the page that the next one needs, or undefined to begin anew. */
export async function resumePoint(context: RunContext): Promise<{ step: number; url?: string } | undefined> {
  const { outcome, plan } = context;
  const commits = outcome.records.filter(({ repeatable }) => !repeatable);
  for (const record of outcome.records) {
    if (record.state !== 'sending') continue;
    outcome.position.step = record.step;
    if (record.repeatable) outcome.settle(record, 'taken');
    else await settleOpen(context, record);
  }
  const last = commits.findLast(({ state }) => state === 'taken');
  if (!last) return undefined;
  outcome.position.step = last.step;
  const [step, next] = plan.steps.slice(last.step - 1);
  const needsPage = next !== undefined && !opensPage(next);
  if (
    !last.resume ||
    (needsPage && !last.resume.url) ||
    last.item !== undefined ||
    !step ||
    !isPageStep(step)
  )
    throw new Stop(
      'failed',
      `The site took ${last.request} before, and the run can't go on from there by itself. Finish it by hand, or with from_step.`,
    );
  restore(context, last.resume.outputs);
  outcome.hasUnverified = commits.some(({ resume }) => resume?.hasUnverified);
  return { step: last.step, url: needsPage ? last.resume.url : undefined };
}
