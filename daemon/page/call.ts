import { addAbortListener, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConiferError } from '../contract/errors.ts';
import { Activity } from './activity.ts';
import type { Located, RunOptions, Step } from './hooks.ts';
import type { News } from './news.ts';
import { clip } from './parts.ts';
import type { Style } from './render.ts';
import { originOf, type Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';
import { isGone } from './world.ts';

/** Past its deadline a call stops waiting for conditions. This much later it stops waiting for the page. */
const ANSWER_GRACE_MS = 3000;

export interface CallSettings extends RunOptions {
  signal: AbortSignal;
  timeoutMs: number;
  news: News;
  announce?(targets: Pick<Step, 'target' | 'to'>): Promise<void>;
}

/** One operation on one tab: its deadline, its abort, and what it has done so far. */
export class Call {
  readonly activity: Activity;
  readonly documentsBefore: number;
  /** Set once input may have reached the page, after which the call must not be repeated blindly. */
  summary?: string;
  target?: Located;
  /** What was written into the target, and what it holds once the page has settled. */
  filled?: string;
  fieldText?: string;
  /** The caller will hear what changed, so the page gets time to show it. */
  reporting = false;

  private announced = false;
  private deadline = 0;
  private readonly abort = new AbortController();
  private readonly timer: NodeJS.Timeout;
  private readonly link: Disposable;

  constructor(
    readonly tabs: Tabs,
    readonly tab: Tab,
    readonly settings: CallSettings,
  ) {
    const { signal, timeoutMs } = settings;
    setMaxListeners(0, this.abort.signal);
    this.activity = new Activity(tab);
    this.documentsBefore = tab.documents;
    this.link = addAbortListener(signal, () => this.abort.abort(signal.reason));
    this.timer = setTimeout(() => {
      tab.main.stalled = true;
      this.abort.abort(pageTimeout(timeoutMs));
    }, timeoutMs + ANSWER_GRACE_MS);
    this.extend();
  }

  get signal(): AbortSignal {
    return this.abort.signal;
  }

  get remainingMs(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  get style(): Style {
    return { redact: this.redact, origin: originOf(this.tab.url) };
  }

  /** Starts the clock again, for long work that is making progress. */
  extend(): void {
    this.deadline = Date.now() + this.settings.timeoutMs;
    this.timer.refresh();
  }

  readonly redact = (text: string): string => this.settings.redact?.(text) ?? text;

  /** Runs work that the page could leave unanswered. A dialog, crash or closing that comes up ends it. */
  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    const { tab, signal } = this;
    let [dialog, crashed] = [tab.dialog, tab.crashed];
    const check = () => {
      const fresh = tab.ended || (tab.dialog && tab.dialog !== dialog) || (tab.crashed && !crashed);
      [dialog, crashed] = [tab.dialog, tab.crashed];
      if (fresh) this.abort.abort(this.obstruction());
    };
    tab.on('change', check);
    try {
      return await new Promise<Result>((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener('abort', () => reject(signal.reason));
        work().then(resolve, (error) => reject(isGone(error) ? changedUnder(error) : error));
      });
    } finally {
      tab.off('change', check);
      clearTimeout(this.timer);
      this.link[Symbol.dispose]();
      this.activity.dispose();
      // Work that outlives its call finds this, and sends no more input.
      this.abort.abort(OVER);
    }
  }

  /** What keeps the page from answering, if anything does. */
  obstruction(): ConiferError | undefined {
    const { ended, dialog, crashed } = this.tab;
    if (ended) return ended;
    if (crashed)
      return new ConiferError('page-crashed', 'The page crashed. Reload it, or navigate elsewhere.');
    if (!dialog) return undefined;
    const message = clip(this.redact(dialog.message), 500);
    const asks =
      dialog.type === 'beforeunload'
        ? 'the page has not been left yet, and asks whether to drop its unsaved changes'
        : `${dialog.type} ${JSON.stringify(message)}`;
    return new ConiferError('dialog-open', `A dialog is open: ${asks}. Answer it with the dialog tool.`, {
      dialog: { type: dialog.type, message },
    });
  }

  async ready(): Promise<void> {
    const obstruction = this.obstruction();
    if (obstruction) throw obstruction;
    await this.tab.ready;
  }

  /** The last step before input is sent. */
  async commit(summary: string, target?: Located, to?: Located): Promise<void> {
    this.signal.throwIfAborted();
    if (!this.announced) await this.settings.announce?.({ target, to });
    this.announced = true;
    this.signal.throwIfAborted();
    this.summary = summary;
    this.target = target;
    this.activity.begin();
    if (!this.tab.dialog) this.tab.loading.clear();
  }

  /** The input was stopped before the page saw it. */
  retract(): void {
    this.summary = undefined;
  }

  async pause(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  /** Waits for a condition on the tab or on the list of tabs, for `ms` at most. Returns whether it holds. */
  until(condition: () => boolean, ms = this.remainingMs): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      const { news } = this.settings;
      const finish = () => {
        clearTimeout(timer);
        link[Symbol.dispose]();
        this.tab.off('change', check);
        news.off('change', check);
        if (this.signal.aborted) reject(this.signal.reason);
        else resolve(condition());
      };
      const check = () => condition() && finish();
      const timer = setTimeout(finish, ms);
      const link = addAbortListener(this.signal, finish);
      this.tab.on('change', check);
      news.on('change', check);
    });
  }
}

const OVER = new Error('The call is over.');

function changedUnder(cause: unknown): ConiferError {
  const message = 'The page changed in the middle of the call. Take a snapshot to see where it stands.';
  return new ConiferError('stale-ref', message, {}, { cause });
}

export function pageTimeout(timeoutMs: number): ConiferError {
  return new ConiferError(
    'page-timeout',
    `The page did not answer within ${timeoutMs / 1000} s. It may be busy, still loading or hung: try again, reload it or close its tab.`,
  );
}
