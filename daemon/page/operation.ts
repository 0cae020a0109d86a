import { ConiferError } from '../contract/errors.ts';
import type { PageEvent } from '../contract/page-events.ts';
import { maskPassword } from '../contract/web-address.ts';
import { afterInput, Progress } from '../util/progress.ts';
import type { Located, PendingAction, RunOptions } from './hooks.ts';
import type { Style } from './snapshot/render.ts';
import { Activity } from './tabs/activity.ts';
import type { AttachedTabs } from './tabs/attached-tabs.ts';
import { isGone } from './tabs/isolated-world.ts';
import type { PendingEvents } from './tabs/pending-events.ts';
import { originOf, type Tab } from './tabs/tab.ts';
import { clip } from './text-parts.ts';

/** Past its deadline an operation stops waiting for conditions. This much later it stops waiting for the page. */
const ANSWER_GRACE_MS = 3000;

export interface OperationSettings extends RunOptions {
  signal: AbortSignal;
  timeoutMs: number;
  events: PendingEvents;
  announce?(targets: Pick<PendingAction, 'target' | 'to'>): Promise<void>;
}

/** The progress of one tool call on one tab, and what it has done so far. */
export class Operation extends Progress {
  readonly activity: Activity;
  readonly documentsBefore: number;
  /** What was done so far, as the first line of the result. A dialog can end the action at any point. */
  summary?: string;
  target?: Located;
  /** Further lines of the result. */
  readonly notes: string[] = [];
  /** What the page did meanwhile that its DOM doesn't show. */
  readonly events: PageEvent[] = [];
  /** Files that it saved itself. */
  readonly saved: string[] = [];
  /** Checks the action's effect once more, when the page has had its say. */
  afterSettling?: () => Promise<void>;
  /** The caller will hear what changed, so the page gets time to show it. */
  reporting = false;
  private announced = false;

  constructor(
    readonly tabs: AttachedTabs,
    readonly tab: Tab,
    readonly settings: OperationSettings,
  ) {
    super({
      signal: settings.signal,
      timeoutMs: settings.timeoutMs,
      graceMs: ANSWER_GRACE_MS,
      timeoutError(progress) {
        tab.main.stalled = true;
        return pageTimeout(progress);
      },
    });
    this.activity = new Activity(tab);
    this.documentsBefore = tab.documents;
  }

  get style(): Style {
    return { redact: this.redact, origin: originOf(this.tab.url) };
  }

  readonly redact = (text: string): string => {
    const redacted = this.settings.redact?.(text) ?? text;
    return redacted.includes('@') ? maskPassword(redacted) : redacted;
  };

  /** Runs work that the page could leave unanswered. A dialog, crash or closing that comes up ends it. */
  override async run<Result>(work: (operation: this) => Promise<Result>): Promise<Result> {
    const { tab } = this;
    let [dialog, crashed] = [tab.dialog, tab.crashed];
    const check = () => {
      const fresh = tab.ended || (tab.dialog && tab.dialog !== dialog) || (tab.crashed && !crashed);
      [dialog, crashed] = [tab.dialog, tab.crashed];
      if (fresh) this.abort(this.obstruction());
    };
    tab.on('change', check);
    try {
      return await super.run(work);
    } catch (cause) {
      const error = isGone(cause) ? pageChanged(cause, this.inputSent) : cause;
      throw this.inputSent && error instanceof ConiferError ? afterInput(error) : error;
    } finally {
      tab.off('change', check);
      this.activity.dispose();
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
    await this.race(this.tab.ready, 'its list of frames');
  }

  /** Tells the listeners of the action, once. */
  async announce(targets: Pick<PendingAction, 'target' | 'to'>): Promise<void> {
    if (!this.announced) await this.settings.announce?.(targets);
    this.announced = true;
  }

  /** Announces the action, and sets what the result will say. */
  async describe(summary: string, target?: Located, to?: Located): Promise<void> {
    this.signal.throwIfAborted();
    await this.announce({ target, to });
    this.signal.throwIfAborted();
    this.summary = summary;
    this.target = target;
    this.activity.begin();
    if (!this.tab.dialog) this.tab.loading.clear();
  }

  /** The last step before input is sent. Nothing is retried after it. */
  async beginInput(summary: string, target?: Located, to?: Located): Promise<void> {
    await this.describe(summary, target, to);
    this.markInputSent();
    if (target) this.tabs.browser.gate.emit('touched');
    this.tab.journal.add(this.tab.id, { kind: 'input' });
    this.waitingFor('it to take the input');
  }

  override markInputBlocked(): void {
    super.markInputBlocked();
    this.summary = undefined;
  }

  /** Waits for a condition on the tab or on the list of tabs, for `ms` at most. Returns whether it holds. */
  untilTab(condition: () => boolean, ms?: number): Promise<boolean> {
    const triggers = [this.tab, this.tab.journal, this.settings.events].map(
      (emitter) => [emitter, 'change'] as const,
    );
    return this.until(condition, triggers, ms);
  }
}

function pageChanged(cause: unknown, inputSent: boolean): ConiferError {
  const when = inputSent
    ? 'after the input was sent, which may have had its effect'
    : 'in the middle of the call';
  const message = `The page changed ${when}. Take a snapshot to see where it stands.`;
  return new ConiferError('stale-ref', message, {}, { cause });
}

export function pageTimeout({ timeoutMs, log }: Progress): ConiferError {
  const awaited = log.length ? `, while waiting for ${log.at(-1)}` : '';
  return new ConiferError(
    'page-timeout',
    `The page did not answer within ${timeoutMs / 1000} s${awaited}. It may be busy, still loading or hung: try again, reload it or close its tab.`,
  );
}
