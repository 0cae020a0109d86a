import { addAbortListener } from 'node:events';
import type { SessionBrowser } from '../browser/session-browser.ts';
import type { ComputerUse, ComputerUseResult, Observation } from '../contract/drive.ts';
import {
  DEFAULT_TIMEOUT_MS,
  NAVIGATION_TIMEOUT_MS,
  type PageAction,
  type PageResult,
} from '../contract/page.ts';
import { navigation } from './actions/navigation.ts';
import { Call, type CallSettings } from './call.ts';
import { sendInput } from './computer-use.ts';
import type { RunOptions, Step } from './hooks.ts';
import { News } from './news.ts';
import { perform, runInput } from './perform.ts';
import { capture } from './screenshot.ts';
import type { Tab } from './tab.ts';
import { Tabs } from './tabs.ts';

/** Awaited before input is sent. `done` settles with the action, so the listener must not await it. */
export type StepListener = (step: Step, done: Promise<PageResult | undefined>) => Promise<void>;

interface Link {
  browser: SessionBrowser;
  parts: Promise<{ tabs: Tabs; news: News }>;
}

/** e, f, … z, aa, ab, … */
function letters(index: number): string {
  return (index < 26 ? '' : letters(Math.floor(index / 26) - 1)) + String.fromCharCode(97 + (index % 26));
}

function timeoutOf(action: PageAction): number {
  const usual = action.action in navigation ? NAVIGATION_TIMEOUT_MS : DEFAULT_TIMEOUT_MS;
  return (action.timeout_ms ?? usual) + (action.action === 'wait' ? (action.duration_ms ?? 0) : 0);
}

/** A session's page tools. They are one more client of its gateway, and connect when first used. */
export class Page {
  private link?: Link;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly listeners = new Set<StepListener>();
  private prefixes = 'e'.charCodeAt(0) - 'a'.charCodeAt(0);
  private readonly newPrefix = () => letters(this.prefixes++);
  private observed = { seq: 0, epoch: 0, document: '' };

  constructor(private readonly session: { browser(): SessionBrowser }) {}

  /** Runs one page tool on the current tab. Calls take turns, except that tabs can be closed under one. */
  run(action: PageAction, signal: AbortSignal, options: RunOptions = {}): Promise<PageResult> {
    const work = async () => {
      const announce = this.announcer(action, options, () => [call.tab.url, done]);
      const call = await this.begin({ ...options, signal, timeoutMs: timeoutOf(action), announce });
      return perform(call, action);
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
      const announce = this.announcer({ action: 'computer_use' }, options, () => [call.tab.url, done]);
      const call = await this.begin({
        ...options,
        signal,
        timeoutMs: DEFAULT_TIMEOUT_MS + (pause ?? 0),
        announce,
      });
      if (pause === undefined) await runInput(call, () => sendInput(call, input));
      else await call.run(() => call.pause(pause));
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

  async activeTab(): Promise<Tab> {
    return (await this.linked()).tabs.current();
  }

  /** Hears each action that is not quiet, from any caller. Returns what stops it. */
  onStep(listener: StepListener): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** A connection of the caller's own, which it closes. */
  connect(): Promise<Tabs> {
    return Tabs.open(this.session.browser(), this.newPrefix);
  }

  close(): void {
    this.link?.parts.then(
      ({ tabs, news }) => {
        news.close();
        tabs.close();
      },
      () => {},
    );
    this.link = undefined;
  }

  private async picture(signal: AbortSignal, options: RunOptions) {
    const call = await this.begin({ ...options, signal, timeoutMs: DEFAULT_TIMEOUT_MS });
    const picture = await call.run(async () => {
      await call.ready();
      return capture(call, 'png', 'viewport');
    });
    return [picture, call] as const;
  }

  private announcer(
    action: Step['action'],
    { quiet }: RunOptions,
    context: () => [url: string, done: Parameters<StepListener>[1]],
  ): CallSettings['announce'] {
    if (quiet || !this.listeners.size) return undefined;
    return async (targets) => {
      const [url, done] = context();
      for (const listener of this.listeners) await listener({ action, url, ...targets }, done);
    };
  }

  private async begin(settings: Omit<CallSettings, 'news'>): Promise<Call> {
    const { tabs, news } = await this.linked();
    return new Call(tabs, await tabs.current(), { ...settings, news });
  }

  private async linked(): Link['parts'] {
    const browser = this.session.browser();
    if (this.link?.browser !== browser) this.close();
    this.link ??= { browser, parts: this.connect().then((tabs) => ({ tabs, news: new News(tabs) })) };
    const { link } = this;
    const { tabs, news } = await link.parts;
    if (tabs.closed && this.link === link) this.close();
    return { tabs, news };
  }

  private inTurn<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const waiting = addAbortListener(signal, () => reject(signal.reason));
      this.queue = this.queue
        .then(() => {
          signal.throwIfAborted();
          return work();
        })
        .then(resolve, reject)
        .finally(() => waiting[Symbol.dispose]());
    });
  }
}
