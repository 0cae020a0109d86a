import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import type { RecordedAction } from '../../contract/handoffs.ts';
import type { AttachedTabs } from '../../page/tabs/attached-tabs.ts';
import { type Frame, WORLD } from '../../page/tabs/frame.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { Progress } from '../../util/progress.ts';
import { framePath } from '../frame-script.ts';
import { stateOf, type TabState } from '../outcome/outcome-script.ts';
import type { TimedReport } from '../script-types.ts';
import { EffectsWatch, sendsTheForm } from './effects-watch.ts';

import type { ExamplePictures } from './example-pictures.ts';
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
  private release?: () => void;
  private readonly watches: { watch: EffectsWatch; action: RecordedAction }[] = [];
  private atStart?: TabState;

  constructor(
    private readonly tabs: AttachedTabs,
    private readonly transcript: HandoffTranscript,
    private readonly pictures: ExamplePictures,
  ) {}

  get url(): string {
    return [...this.watched].find(({ id }) => id === this.tabs.browser.activeTabId)?.url ?? '';
  }

  async start(): Promise<void> {
    this.release = await this.tabs.browser.gate.watch();
    await this.tabs.follow((tab) => this.follow(tab));
    const front = [...this.watched].find(({ id }) => id === this.tabs.browser.activeTabId);
    if (front) this.track(stateOf(front, []).then((state) => (this.atStart = state)));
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
    if (whole) await this.watches.at(-1)?.watch.settle();
    for (const { watch, action } of this.watches) {
      watch.stop();
      action.effects = watch.effects();
    }
    this.release?.();
    this.tabs.close();
    return whole;
  }

  /** Called after each report. A person doesn't wait, so the page as it was last seen stands for how it was before. */
  private watchEffects(tab: Tab, at?: number): void {
    const [action, previous] = [this.transcript.last, this.watches.at(-1)];
    if (!action || action === previous?.action || action.type === 'navigate' || action.type === 'hover')
      return;
    previous?.watch.stop(at);
    this.photograph(action);
    if (action.type === 'fill') return;
    const sent = this.watches.findLast((each) => sendsTheForm(each.action, each.watch.effects()))?.action;
    const before = previous?.watch.state ?? this.atStart;
    const watch = new EffectsWatch(tab, before, this.transcript.enteredSince(sent), { at });
    this.watches.push({ watch, action });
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
    this.followNavigation(tab);
    this.followDialogs(tab);
  }

  private async watch(frame: Frame): Promise<void> {
    await frame.contextId();
    await frame.session.send('Runtime.addBinding', { name: this.binding, executionContextName: WORLD });
    await frame.call(SCRIPT, 'connect', this.binding, frame.id);
    await frame.discover();
  }

  private listen(tab: Tab, session: CdpSession): void {
    session.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== this.binding) return;
      const { frameId, report, at }: TimedReport & { frameId: string } = JSON.parse(payload);
      const frame = tab.frames().find(({ id }) => id === frameId);
      if (frame && report.kind === 'unseen') this.track(frame.discover());
      const elements = this.transcript.take(report, { tab: tab.id, page_url: tab.url });
      this.watchEffects(tab, at);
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
    session.post('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 });
    session.on('Network.requestWillBeSent', ({ type, request: { method, url } }) => {
      if ((type === 'XHR' || type === 'Fetch') && !/^(GET|HEAD|OPTIONS)$/.test(method))
        this.transcript.addRequest(method, url);
    });
  }

  /** A page announces the navigations that it causes. Any other came from the address bar or its buttons. */
  private followNavigation(tab: Tab): void {
    let requested = false;
    // A pop-up's first navigation began before it was followed.
    let cause: { by: 'page' | 'address' | 'back'; url?: string } = { by: 'page' };
    const arrive = (url: string) => {
      if (/^https?:/.test(url))
        this.transcript.add(
          { type: 'navigate', by: cause.by, url: cause.url ?? url },
          { tab: tab.id, page_url: url },
        );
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
      if (navigationType.startsWith('history')) cause = { by: 'back' };
      else
        cause =
          requested || (this.opening.delete(url) && !/^https?:/.test(tab.url))
            ? { by: 'page' }
            : { by: 'address', url };
      requested = false;
    });
    tab.session.on('Page.frameNavigated', ({ frame }) => frame.id === tab.id && arrive(tab.url));
    tab.session.on('Page.navigatedWithinDocument', ({ frameId, url }) => frameId === tab.id && arrive(url));
  }

  private followDialogs(tab: Tab): void {
    let opened = { type: '', message: '' };
    tab.session.on('Page.javascriptDialogOpening', (dialog) => {
      opened = dialog;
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
          leaving: opened.type === 'beforeunload' || undefined,
        },
        place,
        secret ? `prompt${this.prompts}` : undefined,
      );
      this.watchEffects(tab);
    });
  }
}
