import { setTimeout as delay } from 'node:timers/promises';
import type { WireRequest } from '../../browser/wire/entries.ts';
import type { Action, Effects } from '../../contract/handoffs.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { newMessages, stateOf, type TabState } from '../outcome/outcome-script.ts';
import { carries, changesAmong, isTelling } from '../outcome/requests.ts';

const LOOK_EVERY_MS = 200;
/** How long after an action, or after its request has ended, the page may still be answering it. */
const WATCH_MS = 3000;
/** A request that begins later than this is the page's own doing. */
const CAUSED_WITHIN_MS = 2500;
const LONGEST_WAIT_MS = 10_000;

/** Whether what was typed is done with. A request that comes with a tick or a choice may be only an early copy. */
export const sendsTheForm = ({ type }: Action, effects: Effects | undefined): boolean =>
  effects?.request !== undefined && type !== 'check' && type !== 'select';

const lastBefore = (tab: Tab, time = Infinity) => tab.requests.findLast(({ at }) => at < time)?.seq ?? 0;

interface Cause {
  element?: { frame: Frame; ref: string };
  /** When the action was, if that is not now. */
  at?: number;
}

/** Notes what follows one action, until the next. A message may be gone by then, so it looks again and again. */
export class EffectsWatch {
  private readonly began: number;
  private readonly after: number;
  private readonly pageUrl: string;
  private readonly messages = new Map<string, Effects['messages'][number]>();
  private requests?: WireRequest[];
  private last?: TabState;
  private downloaded = false;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly tab: Tab,
    private readonly before: TabState | undefined,
    private readonly entered: string[],
    private readonly cause: Cause,
  ) {
    this.began = cause.at ?? Date.now();
    this.after = lastBefore(tab, cause.at);
    this.pageUrl = tab.url;
    this.unsubscribe = tab.session.subscribe('Page.downloadWillBegin', () => {
      this.downloaded = true;
    });
    void this.keepLooking();
  }

  /** The page as it was last seen. */
  get state(): TabState | undefined {
    return this.last ?? this.before;
  }

  /** Waits for the action's request, and for the page to show its answer. */
  async settle(): Promise<void> {
    const isOpen = () => this.request?.done === false || (this.request && this.tab.loading.has(this.tab.id));
    const isFresh = () => Date.now() - (this.request?.at ?? 0) < 2 * LOOK_EVERY_MS;
    for (
      const until = Date.now() + LONGEST_WAIT_MS;
      (isOpen() || isFresh()) && !this.tab.ended && Date.now() < until;
    )
      await delay(20);
    await this.look();
  }

  /** What comes from that time on, or else from now on, is the next action's. */
  stop(at?: number): void {
    const last = lastBefore(this.tab, at);
    this.requests ??= this.tab.requests
      .filter(({ seq }) => seq > this.after)
      .filter(({ seq }) => seq <= last);
    this.unsubscribe();
  }

  effects(): Effects | undefined {
    const { request, last, cause, downloaded } = this;
    const messages = [...this.messages.values()];
    if (!request && !messages.length && !downloaded) return undefined;
    const sends = this.entered.filter((value) => request && isTelling(value) && carries(request, value));
    return {
      request: request && {
        method: request.method,
        url: request.url.replace(/[?#].*/s, ''),
        status: request.status,
        sends,
      },
      messages,
      shown: last?.shown ?? [],
      closed: (cause.element && last && !last.stillThere) || undefined,
      downloaded: downloaded || undefined,
    };
  }

  private get request(): WireRequest | undefined {
    const made = this.requests ?? this.tab.requests.filter(({ seq }) => seq > this.after);
    return changesAmong(
      made.filter(({ at }) => at - this.began < CAUSED_WITHIN_MS),
      this.pageUrl,
      this.entered,
    )[0];
  }

  private async keepLooking(): Promise<void> {
    const isOver = () =>
      Date.now() - (this.request ? (this.request.at ?? Date.now()) : this.began) > WATCH_MS;
    while (!this.requests && !this.tab.ended && !isOver() && Date.now() - this.began < 6 * LONGEST_WAIT_MS) {
      await delay(LOOK_EVERY_MS, undefined, { ref: false });
      await this.look();
    }
  }

  private async look(): Promise<void> {
    if (this.requests) return;
    const values = this.entered.filter(isTelling);
    const state = await stateOf(this.tab, values, this.cause.element, values).catch(() => undefined);
    if (!state || this.requests) return;
    this.last = state;
    for (const { text, kind } of newMessages(this.before, state)) this.messages.set(text, { text, kind });
  }
}
