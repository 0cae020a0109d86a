import {
  type Entry,
  hasFailed,
  isAnswered,
  isFetch,
  isUnderWay,
  lackingAmong,
  pathOf,
  requestsIn,
  type WireRequest,
  wasDenied,
  wasGivenBefore,
} from '../../browser/wire/entries.ts';
import { fieldsOf } from '../../browser/wire/fields.ts';
import { asksSite } from '../../browser/wire/own-requests.ts';
import { siteOf } from '../../browser/wire/site-of.ts';
import { DEBOUNCE_MS, TYPING_PAUSE_MS } from '../../contract/page-events.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import { doubtOfStatus } from '../outcome/answers.ts';
import { catchUp } from '../outcome/catch-up.ts';
import { canAnswer } from '../outcome/outcome-script.ts';
import { describeRequest, isKind } from '../outcome/request-kinds.ts';
import { hasCommit } from '../outcome/run-gate.ts';
import { carries } from '../outcome/same-value.ts';
import { type AwaitedFrame, awaitedFrames, patienceFor } from './late-frames.ts';
import type { RunContext } from './run-context.ts';
import { Stop } from './stop.ts';
import type { TargetWaiter } from './target-waiter.ts';

const TIMER_POLL_MS = 20;
const MOST_ROUNDS = 3;

/** What the page is asked for: a `read`, a `click` on what it shows, or the rows after a page `turn`. */
export type Need = 'read' | 'click' | 'turn';

/** A long poll begins as the page loads, and so one of its kind is open at every input. */
function followsInput(request: WireRequest, entries: Entry[]): boolean {
  const input = entries.findLast(({ kind, seq }) => kind === 'input' && seq < request.seq);
  if (!input) return false;
  const wasOpen = ({ seq, isArriving, answeredAt = Infinity }: WireRequest) =>
    seq < input.seq && (isArriving || answeredAt > input.at);
  return !requestsIn(entries).some((other) => pathOf(other) === pathOf(request) && wasOpen(other));
}

/** The requests for data of a tab's present page. */
class PageData {
  constructor(
    private readonly context: RunContext,
    private readonly tab: Tab,
  ) {}

  get entries(): Entry[] {
    const own = this.context.outcome.entries.filter(({ tab }) => tab === this.tab.id);
    return own.slice(own.findLastIndex((entry) => entry.kind === 'navigation' && entry.loaderId) + 1);
  }

  get lastInput(): Entry | undefined {
    return this.entries.findLast(({ kind }) => kind === 'input');
  }

  get sinceInput(): WireRequest[] {
    const { seq: input = Infinity } = this.lastInput ?? {};
    return requestsIn(this.entries).filter(
      (request) => request.seq > input && isFetch(request) && this.mayBringData(request),
    );
  }

  get open(): WireRequest[] {
    return lackingAmong(this.entries).filter((request) => this.mayBringData(request));
  }

  /** A commit has been waited for by its step, and the example has shown which frames bring no data. */
  get frames(): AwaitedFrame[] {
    const { outcome, plan, values } = this.context;
    return awaitedFrames(this.entries, (frame) => this.carriesEntry(frame)).filter(
      ({ frame }) =>
        !(hasCommit(plan) && outcome.recordOf(frame)) &&
        !plan.requests?.statistics?.some((kind) => isKind(kind, frame, values.text)),
    );
  }

  /** A page that was denied its data shows what it had before. `awaited` were open as the wait began. */
  failure(awaited: WireRequest[], need: Need): WireRequest | undefined {
    const { outcome } = this.context;
    const { failsAnyway } = outcome.known(this.context);
    // Statistics and adverts fail too, so a request must show that it is for data.
    const siteHasAnswered = () =>
      this.sinceInput.some(
        (other) => this.isOfSite(other) && other.status === 200 && this.carriesEntry(other),
      );
    const isForData = (request: WireRequest) =>
      (this.isOfSite(request) || !siteHasAnswered()) &&
      (wasGivenBefore(request, outcome.entries) ||
        (need === 'turn' && this.isOfSite(request)) ||
        (this.carriesEntry(request) && (request.method === 'GET' || request.status !== undefined)));
    // A page may ask again after an error.
    const latest = new Map(this.sinceInput.map((request) => [pathOf(request), request]));
    return [
      ...awaited.filter((request) => hasFailed(request) && this.isOfSite(request)),
      // A write has been judged by its step.
      ...[...awaited, ...latest.values()].filter(
        (request) => wasDenied(request) && !outcome.recordOf(request) && isForData(request),
      ),
    ].find((request) => !request.isPoll && request.verdict !== 'refuse' && !failsAnyway(request));
  }

  private isOfSite({ url }: WireRequest): boolean {
    return siteOf(url) === siteOf(this.tab.url);
  }

  private carriesEntry(request: WireRequest): boolean {
    return this.context.outcome.fields.texts.some((text) => carries(fieldsOf(request), text));
  }

  /** A site's API may be on another domain, and this may be the first request to it. */
  private mayBringData(request: WireRequest): boolean {
    if (!isFetch(request)) return this.isOfSite(request);
    const { entries } = this.context.outcome;
    return request.method === 'GET' || asksSite(request, this.tab.url, entries) || this.carriesEntry(request);
  }
}

/** A page may ask only once the input has paused. Returns whether it had such a timer. */
async function untilAsked(data: PageData, tab: Tab, progress: Progress): Promise<boolean> {
  const until = (data.lastInput?.at ?? 0) + DEBOUNCE_MS + TYPING_PAUSE_MS;
  const mayAsk = () =>
    Date.now() < until && progress.remainingMs > 0 && canAnswer(tab) && !data.sinceInput.length;
  const hasTimer = () => tab.main.ask('hasShortTimer', 'debounce').catch(() => false);
  let waited = false;
  for (; mayAsk() && (await Progress.atMost(DEBOUNCE_MS, hasTimer())); waited = true)
    await progress.sleep(TIMER_POLL_MS);
  return waited;
}

const notAnswered = (request: WireRequest) =>
  new Stop(
    'not_ready',
    `The site has not answered ${describeRequest(request)}, so the page may show old data.`,
  );

/** Returns whether any of the frames that were open has been answered. */
async function untilFramesAnswered(data: PageData, tab: Tab, progress: Progress): Promise<boolean> {
  const open = data.frames.map(({ frame }) => frame);
  if (!open.length) return false;
  // A page that keeps sending would never be read.
  const awaited = () => data.frames.filter(({ frame }) => open.includes(frame));
  for (
    let until = patienceFor(awaited());
    until > Date.now() && progress.remainingMs;
    until = patienceFor(awaited())
  )
    await progress.until(
      () => patienceFor(awaited()) !== until,
      [[tab.journal, 'change']],
      Math.min(until - Date.now(), progress.remainingMs),
    );
  const late = awaited().find(({ until }) => until === Infinity);
  if (late) throw notAnswered(late.frame);
  progress.extend();
  return open.some(({ status }) => status);
}

/** A page that waits for its data holds still, and shows what it had before, or nothing. Returns whether any came. */
export async function untilDataHasCome(
  context: RunContext,
  waiter: TargetWaiter,
  need: Need,
  round = 1,
): Promise<boolean> {
  const { progress } = waiter;
  const tab = await context.page.activeTab();
  const data = new PageData(context, tab);
  const hasPaused = await untilAsked(data, tab, progress);
  if (hasPaused) progress.extend();
  const hasFrame = await untilFramesAnswered(data, tab, progress);
  const isOwed = (request: WireRequest) => followsInput(request, data.entries);
  const open = data.open.filter((request) => need === 'read' || isOwed(request));
  const awaited = () => open.filter(isUnderWay);
  // One that may be a long poll costs its time once, and not at each step that reads.
  const since = open.some(isOwed) ? Date.now() : Math.max(0, ...open.map(({ at }) => at));
  const patience = Math.max(0, since + progress.timeoutMs - Date.now());
  if (open.length) await progress.until(() => !awaited().length, [[tab.journal, 'change']], patience);
  const late = awaited().find((request) => (!isAnswered(request) || request.isArriving) && isOwed(request));
  if (late) throw notAnswered(late);
  progress.extend();
  const hasCome = hasFrame || open.some(isAnswered) || (hasPaused && data.sinceInput.length > 0);
  if (hasCome) await catchUp(tab, () => data.entries, progress);
  progress.extend();
  const failed = data.failure(open, need);
  if (failed)
    throw new Stop(
      'check_failed',
      doubtOfStatus(failed)?.stop.message ?? `${describeRequest(failed)} failed.`,
    );
  // An answer may have led to a request that is slow too.
  if (
    hasCome &&
    round < MOST_ROUNDS &&
    ((hasFrame && patienceFor(data.frames) > Date.now()) ||
      data.open.some((request) => !open.includes(request) && isOwed(request)))
  )
    await untilDataHasCome(context, waiter, need, round + 1);
  return hasCome;
}
