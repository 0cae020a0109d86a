import {
  type Entry,
  hasFailed,
  isAnswered,
  openAmong,
  requestsIn,
  type WireRequest,
} from '../../browser/wire/entries.ts';
import { siteOf } from '../../browser/wire/site-of.ts';
import { doubtOfStatus } from '../outcome/answers.ts';
import { catchUp } from '../outcome/catch-up.ts';
import { describeRequest } from '../outcome/request-kinds.ts';
import type { RunContext } from './run-context.ts';
import { Stop } from './stop.ts';
import type { TargetWaiter } from './target-waiter.ts';

const pathOf = ({ url }: WireRequest) => url.replace(/\?.*/s, '');

/** A long poll begins as the page loads, and so one of its kind is open at every input. */
function followsInput(request: WireRequest, entries: Entry[]): boolean {
  const input = entries.findLast(({ kind, seq }) => kind === 'input' && seq < request.seq);
  if (!input) return false;
  return !requestsIn(entries).some(
    (other) =>
      other.seq < input.seq && pathOf(other) === pathOf(request) && (other.answeredAt ?? Infinity) > input.at,
  );
}

/** A page that waits for its data holds still, and shows what it had before, or nothing. Returns whether any came. */
export async function untilDataHasCome(context: RunContext, { progress }: TargetWaiter): Promise<boolean> {
  const { outcome, page } = context;
  const tab = await page.activeTab();
  const entries = () => {
    const loaded = outcome.entries.findLastIndex(
      (entry) => entry.tab === tab.id && entry.kind === 'navigation' && entry.loaderId,
    );
    return outcome.entries.slice(loaded + 1).filter((entry) => entry.tab === tab.id);
  };
  const open = openAmong(entries()).filter(
    (request) => !isAnswered(request) && siteOf(request.url) === siteOf(tab.url),
  );
  if (!open.length) return false;
  const awaited = () => open.filter(({ done, isPoll }) => !done && !isPoll);
  const isOwed = (request: WireRequest) => followsInput(request, entries());
  // One that may be a long poll costs its time once, and not at each step that reads.
  const since = open.some(isOwed) ? Date.now() : Math.max(...open.map(({ at }) => at));
  const patience = Math.max(0, since + progress.timeoutMs - Date.now());
  await progress.until(() => !awaited().length, [[tab.journal, 'change']], patience);
  const late = awaited().find((request) => !isAnswered(request) && isOwed(request));
  if (late)
    throw new Stop(
      'not_ready',
      `The site has not answered ${describeRequest(late)}, so the page may show old data.`,
    );
  const { failsAnyway } = outcome.known(context);
  const failed = open.find(
    (request) =>
      hasFailed(request) && !request.isPoll && request.verdict !== 'refuse' && !failsAnyway(request),
  );
  if (failed)
    throw new Stop(
      'check_failed',
      doubtOfStatus(failed)?.stop.message ?? `${describeRequest(failed)} failed.`,
    );
  progress.extend();
  if (!open.some(isAnswered)) return false;
  await catchUp(tab, entries, progress);
  return true;
}
