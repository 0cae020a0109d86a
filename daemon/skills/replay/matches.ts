import type { AnyStep, Target } from '../../contract/skill-steps.ts';
import { targetSummary } from '../format/step-summary.ts';
import { ask } from '../frame-script.ts';
import { stopAtErrorPage } from '../outcome/error-page.ts';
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
  /** Those of this page by their keys, and those of earlier pages by all that their rows said. */
  const [done, earlier, earlierPages] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const prints: string[] = [];
  let hasTwins = false;
  for (let turns = 0; turns < MOST_MATCHES; turns++) {
    const shown = await search(true);
    hasTwins ||= new Set(shown.map(({ print }) => print)).size < shown.length;
    if (hasTwins && shown.some(({ print }) => earlier.has(print)))
      throw new Stop('ambiguous', 'The rows are ambiguous: one on this page is just like one that was done.');
    prints.push(...shown.map(({ print }) => print));
    const fresh = shown.filter(({ key, print }) => !done.has(key) && !earlier.has(print));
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
    await turnPage(steps, step, next, earlierPages);
    for (const print of prints.splice(0)) earlier.add(print);
    done.clear();
  }
  throw new Stop('failed', 'The pages do not end.');
}

/** That no element fits is the list's end only if the list is there: an error page has none either. */
async function turnPage(
  steps: PageSteps,
  step: AnyStep,
  next: FoundItem,
  earlier: Set<string>,
): Promise<void> {
  const before = await ask(next.frame, 'largestList');
  earlier.add(before.text);
  await steps.send({ action: 'click', ref: next.ref });
  let isSame = false;
  const came = await steps.waiting(step, (waiter) =>
    waiter.until(async (tab) => {
      await stopAtErrorPage(tab);
      const { columns, text } = await ask(
        tab.frames().includes(next.frame) ? next.frame : tab.main,
        'largestList',
      );
      const shared = before.columns.filter((name) => columns.includes(name));
      isSame = earlier.has(text);
      return (!isSame && shared.length * 2 >= before.columns.length) || undefined;
    }),
  );
  if (came) return;
  const instead = isSame ? 'shows the same rows again' : 'does not show the list';
  throw new Stop('check_failed', `The check failed: the next page ${instead}.`);
}
