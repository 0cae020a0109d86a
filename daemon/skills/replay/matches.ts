import type { AnyStep, Target } from '../../contract/skill-steps.ts';
import { targetSummary } from '../format/step-summary.ts';
import type { PageSteps } from './page-steps.ts';
import { Stop } from './stop.ts';
import type { FoundItem } from './target-waiter.ts';

const MOST_MATCHES = 10_000;

/**
 * Gives each element that fits a target once, across pages. What is done to one may remove it, or make the page
 * draw them all anew, so each is known by its words and its row, and found again when its turn comes.
 */
export async function* everyMatch(
  steps: PageSteps,
  step: AnyStep,
  target: Target,
  nextPage?: Target,
): AsyncGenerator<FoundItem> {
  const search = (patient: boolean) => steps.waiting(step, (waiter) => waiter.all(target, patient));
  let count = 0;
  const [done, earlierPages] = [new Set<string>(), new Set<string>()];
  for (let turns = 0; turns < MOST_MATCHES; turns++) {
    const fresh = (await search(true)).filter(({ key }) => !done.has(key));
    for (const [index, { key }] of fresh.entries()) {
      const twins = fresh.filter((other) => other.key === key);
      const now = (await search(false)).filter((other) => other.key === key);
      const found = now[twins.indexOf(fresh[index] as FoundItem) - Math.max(0, twins.length - now.length)];
      if (!found)
        throw new Stop(
          'not_found',
          `Target not found: ${targetSummary(target)} in the row "${fresh[index]?.row}" went away before its turn.`,
        );
      if (++count > MOST_MATCHES) throw new Stop('failed', `More than ${MOST_MATCHES} elements fit.`);
      yield found;
    }
    for (const { key } of fresh) done.add(key);
    // Rows of the next page may have moved up.
    if (fresh.length && nextPage) continue;
    const next =
      nextPage &&
      (await steps.waiting(step, (waiter) => waiter.all(nextPage, false))).find(({ disabled }) => !disabled);
    if (!next) return;
    const page = (await search(false)).map(({ key }) => key).join('\n');
    if (page && earlierPages.has(page))
      throw new Stop('check_failed', 'The check failed: the next page shows the same rows again.');
    earlierPages.add(page);
    await steps.send({ action: 'click', ref: next.ref });
    done.clear();
  }
  throw new Stop('failed', 'The pages do not end.');
}
