import { addAbortListener } from 'node:events';
import pLimit from 'p-limit';
import type { SessionBrowser } from '../browser/session-browser.ts';
import type { ComputerUse, ComputerUseResult, Observation } from '../contract/drive.ts';
import {
  DEFAULT_TIMEOUT_MS,
  LONGEST_TIMEOUT_MS,
  NAVIGATION_TIMEOUT_MS,
  type PageAction,
  type PageResult,
} from '../contract/page.ts';
import { sendInput } from './actions/computer-use.ts';
import { navigation } from './actions/navigation.ts';
import type { PendingAction, RunOptions } from './hooks.ts';
import { Operation, type OperationSettings } from './operation.ts';
import { runAction, runInput } from './run-action.ts';
import { capture } from './snapshot/screenshot.ts';
import { AttachedTabs } from './tabs/attached-tabs.ts';
import { PendingEvents } from './tabs/pending-events.ts';
import type { Tab } from './tabs/tab.ts';

/** Awaited before input is sent. `done` settles with the action, so the listener must not await it. */
export type ActionListener = (step: PendingAction, done: Promise<PageResult | undefined>) => Promise<void>;

interface Link {
  browser: SessionBrowser;
  parts: Promise<{ tabs: AttachedTabs; events: PendingEvents }>;
}

/** e, f, … z, aa, ab, … */
function letters(index: number): string {
  return (index < 26 ? '' : letters(Math.floor(index / 26) - 1)) + String.fromCharCode(97 + (index % 26));
}

function timeoutOf(action: PageAction): number {
  if (action.action === 'download') return action.timeout_ms ?? LONGEST_TIMEOUT_MS;
  const usual = action.action in navigation ? NAVIGATION_TIMEOUT_MS : DEFAULT_TIMEOUT_MS;
  return (action.timeout_ms ?? usual) + (action.action === 'wait' ? (action.duration_ms ?? 0) : 0);
}

/** A session's page tools. They are one more client of its gateway, and connect when first used. */
export class Page {
  private link?: Link;
  private readonly queue = pLimit(1);
  private readonly listeners = new Set<ActionListener>();
  private prefixes = 'e'.charCodeAt(0) - 'a'.charCodeAt(0);
  private readonly newPrefix = () => letters(this.prefixes++);
  private observed = { seq: 0, epoch: 0, document: '' };

  constructor(private readonly session: { browser(): SessionBrowser }) {}

  /** Runs one page tool on the current tab. Calls take turns, except that tabs can be closed under one. */
  run(action: PageAction, signal: AbortSignal, options: RunOptions = {}): Promise<PageResult> {
    const work = async () => {
      const announce = this.announcer(action, options, () => [operation.tab.url, done]);
      const operation = await this.begin({ ...options, signal, timeoutMs: timeoutOf(action), announce });
      return runAction(operation, action);
    };
    const done: Promise<PageResult> = action.action === 'tabs' ? work() : this.inTurn(signal, work);
    return done;
  }

  async computerUse(
    input: ComputerUse,
    signal: AbortSignal,
    options: RunOptions = {},
  ): Promise<ComputerUseResult> {
    if (input.action === 'screenshot') return { screenshot: (await this.picture(signal, options))[0].data };
    const pause = input.action === 'wait' ? input.duration_ms : undefined;
    const done: Promise<undefined> = this.inTurn(signal, async () => {
      const announce = this.announcer({ action: 'computer_use' }, options, () => [operation.tab.url, done]);
      const operation = await this.begin({
        ...options,
        signal,
        timeoutMs: DEFAULT_TIMEOUT_MS + (pause ?? 0),
        announce,
      });
      if (pause === undefined) await runInput(operation, () => sendInput(operation, input));
      else await operation.run(() => operation.sleep(pause));
      return undefined;
    });
    await done;
    return { ok: true };
  }

  async observe(signal: AbortSignal, options: RunOptions = {}): Promise<Observation> {
    const [{ data, size, viewport }, { tab, redact }] = await this.picture(signal, options);
    const { seq, epoch, document } = this.observed;
    const { prefix } = tab.main;
    this.observed = { seq: seq + 1, epoch: epoch + Number(prefix !== document), document: prefix };
    return {
      schema_version: 1,
      observed_at: new Date().toISOString(),
      seq: this.observed.seq,
      page_epoch: this.observed.epoch,
      url: redact(tab.url),
      title: redact(viewport.title),
      screenshot: data,
      viewport: { width: viewport.width, height: viewport.height },
      screenshot_size: size,
      device_scale_factor: viewport.scale,
      scroll: { x: Math.round(viewport.x), y: Math.round(viewport.y) },
      elements: [],
    };
  }

  async activeTab(signal: AbortSignal = new AbortController().signal): Promise<Tab> {
    return (await this.linked()).tabs.current(signal);
  }

  async tab(id: string): Promise<Tab> {
    return (await this.linked()).tabs.get(id);
  }

  get browser(): SessionBrowser {
    return this.session.browser();
  }

  /** Hears each action that is not quiet, from any caller. Returns what stops it. */
  onAction(listener: ActionListener): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** A connection of the caller's own, which it closes. */
  connect(): Promise<AttachedTabs> {
    return AttachedTabs.open(this.session.browser(), this.newPrefix);
  }

  close(): void {
    this.link?.parts.then(
      ({ tabs, events }) => {
        events.close();
        tabs.close();
      },
      () => {},
    );
    this.link = undefined;
  }

  private async picture(signal: AbortSignal, options: RunOptions) {
    const operation = await this.begin({ ...options, signal, timeoutMs: DEFAULT_TIMEOUT_MS });
    const picture = await operation.run(async () => {
      await operation.ready();
      return capture(operation, 'png', 'viewport');
    });
    return [picture, operation] as const;
  }

  private announcer(
    action: PendingAction['action'],
    { quiet }: RunOptions,
    context: () => [url: string, done: Parameters<ActionListener>[1]],
  ): OperationSettings['announce'] {
    if (quiet || !this.listeners.size) return undefined;
    return async (targets) => {
      const [url, done] = context();
      for (const listener of this.listeners) await listener({ action, url, ...targets }, done);
    };
  }

  private async begin(settings: Omit<OperationSettings, 'events'>): Promise<Operation> {
    const { tabs, events } = await this.linked();
    return new Operation(tabs, await tabs.current(settings.signal), { ...settings, events });
  }

  private async linked(): Link['parts'] {
    const browser = this.session.browser();
    if (this.link?.browser !== browser) this.close();
    this.link ??= {
      browser,
      parts: this.connect().then((tabs) => ({ tabs, events: new PendingEvents(tabs) })),
    };
    const { link } = this;
    const { tabs, events } = await link.parts;
    if (tabs.closed && this.link === link) this.close();
    return { tabs, events };
  }

  private inTurn<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const waiting = addAbortListener(signal, () => reject(signal.reason));
      this.queue(() => {
        // From here the operation heeds the signal itself.
        waiting[Symbol.dispose]();
        signal.throwIfAborted();
        return work();
      }).then(resolve, reject);
    });
  }
}
