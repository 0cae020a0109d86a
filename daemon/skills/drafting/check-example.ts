// The part of drafting that looks at the site: it reads the example's record back, and says what a run can't check.
import { mayBeOfLoad } from '../../browser/wire/entries.ts';
import type { Page } from '../../page/page.ts';
import { stepSummary } from '../format/step-summary.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { withFreshLoads } from '../outcome/fresh-load.ts';
import { commitOf } from '../outcome/request-kinds.ts';
import { showsNoWork } from '../outcome/run-gate.ts';
import type { Drafted } from './build-plan.ts';
import { NoDraft } from './draft-jobs.ts';
import { VerifyWriter } from './verify-writer.ts';

export async function checkExample(drafted: Drafted, page: Page, signal: AbortSignal): Promise<void> {
  const { plan, sources, warnings } = drafted;
  const commits = sources.some(({ step, action }) => action && typeof step.commit === 'object');
  if (!commits && !(plan.requests && showsNoWork(plan))) return;
  let tab = '';
  try {
    const release = await page.browser.gate.judge((request) =>
      request.tab !== tab || mayBeOfLoad(request) ? 'pass' : 'refuse',
    );
    await withFreshLoads(
      page,
      signal,
      (id) => (tab = id),
      (load) => new VerifyWriter(drafted, load).write(),
    ).finally(release);
  } catch (error) {
    if (error instanceof NoDraft || signal.aborted) throw error;
    warnings.push(`The site could not be looked at: ${(error as Error).message}`);
  }
  const last = flatten(plan.steps).filter(isPageStep).findLast(commitOf);
  const { verify, answer, redirect, message, shows, closes } = (last && commitOf(last)) ?? {};
  if (!last || (verify && !verify.unchecked)) return;
  const goesBy =
    answer || redirect || message || shows || closes
      ? "the site's answer and the page's signs"
      : "the server's status alone";
  warnings.push(
    verify
      ? `The saved record does not show ${verify.unchecked?.join(', ')}, so a run is completed but not confirmed.`
      : `No page was found that shows the result of this when it is loaded anew: ${stepSummary(last)}. A run goes by ${goesBy}, and is never confirmed. If the site has such a page, show the job again and open it after saving.`,
  );
}
