import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import { type Entry, mayWrite } from '../../browser/wire/entries.ts';
import type { Journal } from '../../browser/wire/journal.ts';
import { WORLD } from '../../browser/world.ts';
import type { RecordedAction } from '../../contract/handoffs.ts';
import type { AttachedTabs } from '../../page/tabs/attached-tabs.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { Progress } from '../../util/progress.ts';
import { framePath } from '../frame-script.ts';
import { askPage } from '../outcome/outcome-script.ts';
import type { TimedReport } from '../script-types.ts';
import type { ExamplePictures } from './example-pictures.ts';
import { ExampleWatch, labelsOf } from './example-watch.ts';
import type { HandoffTranscript } from './handoff-transcript.ts';

const SCRIPT = 'dist/skills/injected/recorder.entry.js';
/** A hung page must not hold up the start or the end of a hand-off. */
const PATIENCE_MS = 2000;
/** Only a draft waits for a picture. */
const PICTURE_MS = 5000;
const SECRET_PROMPT = /pass|pin\b|code|secret|token|key\b|card/i;

/** Follows every tab and frame of a session over a connection of its own, and fills a transcript. */
export class HandoffRecorder {
  private readonly watched = new Set<Tab>();
  private readonly pending = new Set<Promise<unknown>>();
  /** What pages have asked to have opened in a new tab. */
  private readonly opening = new Set<string>();
  private readonly binding = `report${randomBytes(8).toString('hex')}`;
  private readonly source = readFileSync(packageFile(SCRIPT), 'utf8');
  private prompts = 0;
  private readonly effects: ExampleWatch;
  private readonly journal: Journal;

  constructor(
    private readonly tabs: AttachedTabs,
    private readonly transcript: HandoffTranscript,
    private readonly pictures: ExamplePictures,
  ) {
    this.journal = tabs.browser.journal;
    this.effects = new ExampleWatch(tabs.browser.gate, (text) => transcript.enteredSince().includes(text));
  }

  get url(): string {
    return [...this.watched].find(({ id }) => id === this.tabs.browser.activeTabId)?.url ?? '';
  }

  async start(): Promise<void> {
    await this.effects.ready();
    this.journal.on('entry', this.noteRequest);
    await this.tabs.follow((tab) => this.follow(tab));
    await this.caughtUp();
  }

  /** Returns false if the browser went away in the meantime. */
  async stop(): Promise<boolean> {
    const whole = !this.tabs.closed;
    // Each answer also shows that the frame's last report has come.
    for (const tab of this.watched)
      if (!tab.ended && !tab.dialog)
        for (const frame of tab.frames()) this.track(frame.call(SCRIPT, 'end', this.binding));
    await this.caughtUp();
    this.journal.off('entry', this.noteRequest);
    if (whole) await this.effects.listenOn();
    await this.effects.describe().finally(() => this.effects.close());
    this.tabs.close();
    return whole;
  }

  private readonly noteRequest = (entry: Entry): void => {
    if (entry.kind === 'request' && /^(XHR|Fetch)$/.test(entry.type) && mayWrite(entry))
      this.transcript.addRequest(entry.method, entry.url);
  };

  /** Called after each report. */
  private watchEffects(tab: Tab, at?: number, frame = tab.main): void {
    const [action, previous] = [this.transcript.last, this.effects.last];
    const [before] = previous?.actions ?? [];
    if (
      !action ||
      action === before ||
      action.type === 'hover' ||
      (action.type === 'navigate' && action.by === 'page')
    )
      return;
    if (action.type !== 'navigate') this.photograph(action);
    const element = 'element' in action ? action.element : undefined;
    // Each key replaces the entry of its field, whose span began with the first.
    const goesOn =
      action.type === 'fill' &&
      before?.type === 'fill' &&
      JSON.stringify(before.element.target) === JSON.stringify(action.element.target);
    const mark = goesOn && previous ? previous : this.effects.mark(tab, at);
    mark.actions = [action];
    if (element && /^(click|check)$/.test(action.type)) this.effects.askRow(mark, { frame }, element);
    if (element && action.type !== 'fill')
      void this.effects.askIds({ frame }, labelsOf(element, action.type === 'select' ? action.values : []));
  }

  /** To blank a secret would change the page under the person's hands, so from then on there are no pictures. */
  private photograph(action: RecordedAction): void {
    if (this.transcript.knowsSecrets) return;
    const shot = Progress.atMost(
      PICTURE_MS,
      this.tabs.browser.thumbnail().catch(() => undefined),
    );
    this.pictures.keep(
      action,
      shot.then((jpeg) => (this.transcript.knowsSecrets ? undefined : jpeg)),
    );
  }

  private track(work: Promise<unknown>): void {
    // A document may go at any moment, and its successor is then watched afresh.
    const settled: Promise<unknown> = work.catch(() => {}).then(() => this.pending.delete(settled));
    this.pending.add(settled);
  }

  private async caughtUp(): Promise<void> {
    const done = new AbortController();
    const late = sleep(PATIENCE_MS, 'late', done).catch(() => {});
    while (this.pending.size && (await Promise.race([Promise.all(this.pending), late])) !== 'late');
    done.abort();
  }

  private follow(tab: Tab): void {
    this.watched.add(tab);
    for (const session of tab.sessions) this.listen(tab, session);
    tab.on('session', (session) => this.listen(tab, session));
    tab.on('document', (frame) => this.track(this.watch(frame)));
    this.track(tab.ready.then(() => Promise.all(tab.frames().map((frame) => this.watch(frame)))));
    this.track(tab.ready.then(() => this.effects.glance(tab)));
    this.followNavigation(tab);
    this.followDialogs(tab);
  }

  private async watch(frame: Frame): Promise<void> {
    await frame.contextId();
    await frame.session.send('Runtime.addBinding', { name: this.binding, executionContextName: WORLD });
    await frame.call(SCRIPT, 'connect', this.binding, frame.id);
    await Promise.all([frame.discover(), askPage(frame, 'pageState', Number.MAX_SAFE_INTEGER, [], null)]);
  }

  private listen(tab: Tab, session: CdpSession): void {
    session.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== this.binding) return;
      const { frameId, report, at }: TimedReport & { frameId: string } = JSON.parse(payload);
      const frame = tab.frames().find(({ id }) => id === frameId);
      if (frame && report.kind === 'unseen') this.track(frame.discover());
      const elements = this.transcript.take(report, { tab: tab.id, page_url: tab.url });
      this.watchEffects(tab, at, frame);
      if (!frame?.parent || !elements.length) return;
      this.track(
        framePath(frame).then((path) => {
          for (const { target } of elements) target.frame = path;
        }),
      );
    });
    // A quick hand is at a new page before a call could be.
    const source = `(() => {${this.source}; injected.begin('${this.binding}') })()`;
    this.track(session.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD }));
    session.on('Page.domContentEventFired', () => this.track(tab.main.discover()));
  }

  /** A page announces the navigations that it causes. Any other came from the address bar or its buttons. */
  private followNavigation(tab: Tab): void {
    let requested = false;
    // A pop-up's first navigation began before it was followed.
    let cause: { by: 'page' | 'address' | 'back'; url?: string; at?: number } = { by: 'page' };
    const arrive = (url: string) => {
      if (/^https?:/.test(url))
        this.transcript.add(
          { type: 'navigate', by: cause.by, url: cause.url ?? url },
          { tab: tab.id, page_url: url },
        );
      this.watchEffects(tab, cause.at);
      if (cause.url && cause.url !== url)
        this.transcript.add({ type: 'navigate', by: 'page', url }, { tab: tab.id, page_url: url });
      cause = { by: 'page' };
      requested = false;
    };
    tab.session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (disposition !== 'currentTab') this.opening.add(url);
      requested ||= frameId === tab.id && disposition === 'currentTab';
    });
    tab.session.on('Page.windowOpen', ({ url }) => this.opening.add(url));
    tab.session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      if (frameId !== tab.id) return;
      if (navigationType.startsWith('history')) cause = { by: 'back', at: Date.now() };
      else
        cause =
          requested || (this.opening.delete(url) && !/^https?:/.test(tab.url))
            ? { by: 'page' }
            : { by: 'address', url, at: Date.now() };
      requested = false;
    });
    tab.session.on('Page.frameNavigated', ({ frame }) => frame.id === tab.id && arrive(tab.url));
    tab.session.on('Page.navigatedWithinDocument', ({ frameId, url }) => frameId === tab.id && arrive(url));
  }

  private followDialogs(tab: Tab): void {
    let opened = { type: '', message: '', at: 0 };
    tab.session.on('Page.javascriptDialogOpening', (dialog) => {
      opened = { ...dialog, at: Date.now() };
    });
    tab.session.on('Page.javascriptDialogClosed', ({ result: accept, userInput: value }) => {
      const place = { tab: tab.id, page_url: tab.url };
      const answered = opened.type === 'prompt' && accept;
      const secret = answered && SECRET_PROMPT.test(opened.message);
      if (secret)
        this.transcript.take({ kind: 'sensitive', id: `prompt${++this.prompts}`, value, field: '' }, place);
      this.transcript.add(
        {
          type: 'dialog',
          accept,
          entry: answered ? { value } : undefined,
          ...(opened.type === 'beforeunload' ? { leaving: true } : { message: opened.message }),
        },
        place,
        secret ? `prompt${this.prompts}` : undefined,
      );
      // The page goes on, and may send, before the daemon hears that its dialog has closed.
      this.watchEffects(tab, opened.at);
    });
  }
}
