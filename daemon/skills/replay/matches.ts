import type { AnyStep, Target } from '../../contract/skill-steps.ts';
import { targetSummary } from '../format/step-summary.ts';
import { ask } from '../frame-script.ts';
import { stopAtErrorPage } from '../outcome/error-page.ts';
import type { Item } from '../script-types.ts';
import type { PageSteps } from './page-steps.ts';
import { Stop } from './stop.ts';
import { MOST_SCREENS } from './target-revealer.ts';
import type { FoundItem } from './target-waiter.ts';

const MOST_MATCHES = 10_000;

const printsOf = (items: FoundItem[]) => items.map(({ print }) => print);

function movedUp(before: string[], now: string[]): boolean {
  const places = new Map(before.map((text, index) => [text, index] as const).reverse());
  return now.some((text, index) => (places.get(text) ?? 0) > index);
}

/** Those that stand where one that is done stood, and may be that one with other words. */
function changedInPlace(before: FoundItem[], now: FoundItem[]): FoundItem[] {
  const [old, present] = [before, now].map((items) => new Set(printsOf(items)));
  return now.filter(({ id, print }, index) => {
    const was = before[index];
    return was?.id === id && !old?.has(print) && !present?.has(was.print);
  });
}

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
  const ids = new Set<string>();
  let count = 0;
  /** Those of this page by their keys, and those of earlier pages by all that their rows said. */
  const [done, earlier, earlierPages] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const prints: string[] = [];
  let [hasTwins, hasMoved] = [false, false];
  /** This page's list before anything was done to it. */
  let listed: string[] | undefined;
  /** The last round's, all done, unless their page has been left. */
  let stayed: FoundItem[] = [];
  let hasGrown = false;
  await steps.untilDataHasCome(step);
  for (let turns = 0; turns < MOST_MATCHES; turns++) {
    const shown = await search(true);
    const { url } = await steps.activeTab();
    hasTwins ||= new Set(shown.map(({ print }) => print)).size < shown.length;
    if (hasTwins && shown.some(({ print }) => earlier.has(print)))
      throw new Stop('ambiguous', 'The rows are ambiguous: one on this page is just like one that was done.');
    const [first] = shown;
    if (nextPage && first) {
      const { rows } = await ask(first.frame, 'largestList');
      listed ??= rows;
      hasMoved ||= movedUp(listed, rows);
    }
    // It may be one that was done and has changed, or one that has come up from the next page.
    const moved = hasMoved && shown.find(({ key, print }) => done.has(key) && !prints.includes(print));
    const changed = hasMoved && !hasGrown ? [] : changedInPlace(stayed, shown);
    const isKnown = ({ id, key }: Item) => done.has(key) || (id && stayed.some((was) => was.key === key));
    const doubtful = moved || changed.find((item) => !isKnown(item));
    if (doubtful)
      throw new Stop(
        'ambiguous',
        `The rows are ambiguous: they have ${moved ? 'moved' : 'changed'}, and "${doubtful.row}" may or may not be one that was done.`,
      );
    for (const { key, print } of changed) if (!done.has(key)) earlier.add(print);
    [stayed, hasGrown] = [shown, false];
    prints.push(...printsOf(shown));
    const fresh = shown.filter(({ key, print }) => !done.has(key) && !earlier.has(print));
    for (const [index, { key, print }] of fresh.entries()) {
      const twins = fresh.filter((other) => other.key === key);
      const all = await search(false);
      hasMoved ||= movedUp(printsOf(shown), printsOf(all));
      const now = all.filter((other) => other.key === key);
      const found =
        (!hasTwins && now.find((other) => other.print === print)) ||
        now[twins.indexOf(fresh[index] as FoundItem) - Math.max(0, twins.length - now.length)];
      if (!found)
        throw new Stop(
          'not_found',
          `Target not found: ${targetSummary(target)} in the row "${fresh[index]?.row}" went away before its turn.`,
        );
      if (++count > MOST_MATCHES) throw new Stop('failed', `More than ${MOST_MATCHES} elements fit.`);
      yield found;
    }
    for (const { key, id } of fresh) {
      done.add(key);
      if (id) ids.add(id);
    }
    // Rows of the next page may have moved up.
    if (fresh.length && nextPage) continue;
    const next =
      nextPage &&
      (await steps.waiting(step, (waiter) => waiter.all(nextPage, false))).find(({ disabled }) => !disabled);
    if (!next) {
      const isLeft = ({ key, id, print }: Item) => !done.has(key) && !ids.has(id) && !earlier.has(print);
      return stopIfMore(steps, step, target, url, isLeft);
    }
    hasGrown = await turnPage(steps, step, next, earlierPages, listed?.length);
    if (!hasGrown) stayed = [];
    listed = undefined;
    for (const print of prints.splice(0)) earlier.add(print);
    done.clear();
  }
  throw new Stop('failed', 'The pages do not end.');
}

/** A list may draw only the rows in view, grow at its end, or fill up as it is worked. */
async function stopIfMore(
  steps: PageSteps,
  step: AnyStep,
  target: Target,
  url: string,
  isLeft: (item: Item) => boolean,
): Promise<void> {
  const tab = await steps.activeTab();
  if (tab.url !== url || tab.dialog) return;
  const inView = await steps.waiting(step, (waiter) =>
    waiter.until(async () => {
      for (const frame of await waiter.framesFor(tab, target))
        for (let screen = 0; screen < MOST_SCREENS; screen++) {
          const left = (await ask(frame, 'searchAll', target)).find(isLeft);
          if (left) return left;
          if (!(await ask(frame, 'scrollOn', screen === 0))) break;
          waiter.progress.extend();
        }
      return false;
    }),
  );
  if (!inView) await steps.untilDataHasCome(step);
  const left = inView || (await steps.waiting(step, (waiter) => waiter.all(target, true))).find(isLeft);
  if (left)
    throw new Stop(
      'check_failed',
      `The check failed: the list now shows more than the loop began with, such as "${left.row || left.name}". Loop over the rows of an extract step, which scrolls.`,
    );
}

/**
 * That no element fits is the list's end only if the list is there: an error page has none either.
 * Returns whether the list is longer now, as it is after a "Load more" in any words.
 */
async function turnPage(
  steps: PageSteps,
  step: AnyStep,
  next: FoundItem,
  earlier: Set<string>,
  rowsAtFirst = 0,
): Promise<boolean> {
  const before = await ask(next.frame, 'largestList');
  // As many rows have then moved up from the next page at the site, and neither page would show them.
  if (before.rows.length < rowsAtFirst)
    throw new Stop(
      'check_failed',
      'The check failed: rows have left this page and none took their place, so the next page may pass over some. Run it again for the rest.',
    );
  earlier.add(before.text);
  await steps.send({ action: 'click', ref: next.ref });
  await steps.untilDataHasCome(step, 'turn');
  let [isSame, hasGrown] = [false, false];
  const came = await steps.waiting(step, (waiter) =>
    waiter.until(async (tab) => {
      await stopAtErrorPage(tab);
      const { columns, rows, text } = await ask(
        tab.frames().includes(next.frame) ? next.frame : tab.main,
        'largestList',
      );
      const shared = before.columns.filter((name) => columns.includes(name));
      [isSame, hasGrown] = [earlier.has(text), rows.length > before.rows.length];
      return (!isSame && shared.length * 2 >= before.columns.length) || undefined;
    }),
  );
  if (came) return hasGrown;
  const instead = isSame ? 'shows the same rows again' : 'does not show the list';
  throw new Stop('check_failed', `The check failed: the next page ${instead}.`);
}
