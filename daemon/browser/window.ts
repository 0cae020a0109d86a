import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import type { Logger } from 'pino';
import { ConiferError } from '../contract/errors.ts';
import type { TabInfo } from '../contract/tabs.ts';
import { maskPassword } from '../contract/web-address.ts';
import type { Tile } from '../desktop/tile.ts';
import { Progress } from '../util/progress.ts';
import type { SessionPasskeys } from '../vault/session-passkeys.ts';
import { HttpAuth, type StoredCredentials } from './http-auth.ts';
import { Notices } from './notices.ts';
import { PasskeyResponder } from './passkeys/responder.ts';
import type { Tab, TargetInfo } from './tab.ts';
import type { TabRules } from './tab-rules.ts';
import type { NewWindow, TabOwner, TabTracker } from './tab-tracker.ts';
import type { FreshConnections } from './wire/fresh-connections.ts';
import { Gate } from './wire/gate.ts';

const CLOSE_WAIT_MS = 10_000;
const REOPEN_RETRY_MS = 1000;
const MAX_TABS = 100;

/** Shared by all windows, so that a session's epoch rises also when Chromium is replaced. */
let lastEpoch = 0;

/**
 * A session's one window and the tabs in it. Pop-ups become its tabs too: a link in a pop-up window
 * would open in the ordinary window last used, which may be another session's.
 */
export class Window
  extends EventEmitter<{
    /** The tab is still paused, and a listener may hold it. */
    added: [Tab];
    removed: [Tab];
    changed: [TargetInfo];
    crashed: [Protocol.Target.TargetCrashedEvent];
    /** Anything that a list of the tabs shows has changed. */
    tabs: [];
    /** A person has handed it back. */
    released: [];
  }>
  implements TabOwner
{
  windowId = 0;
  epoch = 0;
  /** Whether a person has control of it. */
  held = false;
  /** Oldest first. */
  readonly tabs = new Map<string, Tab>();
  readonly notices = new Notices();
  readonly httpAuth: HttpAuth;
  readonly passkeys: PasskeyResponder;
  readonly gate: Gate;
  private reopening?: Promise<void>;
  private closed = false;

  constructor(
    readonly tile: Tile,
    readonly rules: TabRules,
    private readonly tracker: TabTracker,
    private readonly log: Logger,
    identity: { credentials: StoredCredentials; passkeys: SessionPasskeys },
    connections: FreshConnections,
  ) {
    super();
    this.gate = new Gate(this, connections);
    this.httpAuth = new HttpAuth(identity.credentials, this.notices);
    this.passkeys = new PasskeyResponder(identity.passkeys, (text) => this.notices.post(text));
    this.setMaxListeners(0);
    tracker.addOwner(this);
  }

  /** Whether a dialog of Chromium's own would be seen. */
  get hasPerson(): boolean {
    return this.held || (this.rules.blind && !this.rules.private);
  }

  get active(): Tab | undefined {
    let front: Tab | undefined;
    for (const tab of this.tabs.values()) if (!front || tab.activation > front.activation) front = tab;
    return front;
  }

  /** Another session's tab gives the same error as one that doesn't exist. */
  tab(id: string): Tab {
    const tab = this.tabs.get(id);
    if (tab) return tab;
    throw new ConiferError('tab-not-found', 'This session has no tab with that id. List its tabs.');
  }

  describeTabs(): TabInfo[] {
    const { active } = this;
    return [...this.tabs.values()].map((tab, index) => ({
      target_id: tab.id,
      url: maskPassword(tab.page.url) || 'about:blank',
      title: maskPassword(tab.page.title),
      label: tab.label,
      active: tab === active,
      primary: index === 0,
    }));
  }

  attach({ windowId, tab }: NewWindow): void {
    this.windowId = windowId;
    this.epoch = ++lastEpoch;
    this.tracker.assign(tab, this);
    this.add(tab);
  }

  async adopt(tab: Tab, from: number): Promise<void> {
    if (from !== this.windowId && !this.closed) {
      await this.reopening;
      await this.tracker.move(tab, this.windowId);
    }
    this.add(tab);
  }

  /** The tab may still be paused for a client. */
  async openTab(url = 'about:blank', active = true): Promise<Tab> {
    if (this.openTabs.length >= MAX_TABS)
      throw new ConiferError('session-limit', `A session can have ${MAX_TABS} tabs. Close one first.`);
    await this.reopening;
    return this.tracker.openTab(this.windowId, url, active);
  }

  activate(tab: Tab): Promise<void> {
    return this.tracker.activate(tab);
  }

  /** For a tab that is loaded or worked behind the others. */
  keepDrawing(tab: Tab): void {
    if (tab !== this.active) tab.drawing.keepUp();
  }

  /** A window closes with its last tab, so this opens a blank tab if that is the last. */
  async keepOpenWithout(tab: Tab): Promise<void> {
    if (this.openTabs.every((other) => other === tab)) await this.openTab();
  }

  async closeTab(tab: Tab): Promise<void> {
    tab.closing = true;
    await this.keepOpenWithout(tab).finally(() => Progress.atMost(CLOSE_WAIT_MS, tab.close()));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.tracker.removeOwner(this);
    this.tile.release();
    await Progress.atMost(CLOSE_WAIT_MS, Promise.all([...this.tabs.values()].map((tab) => tab.close())));
  }

  private get openTabs(): Tab[] {
    return [...this.tabs.values()].filter((tab) => !tab.closing);
  }

  private add(tab: Tab): void {
    if (this.closed || tab.closing || this.openTabs.length >= MAX_TABS) {
      void tab.close();
      return;
    }
    tab.applyRules(this.rules);
    this.gate.cover(tab);
    this.tabs.set(tab.id, tab);
    tab.on('activated', () => this.emit('tabs'));
    tab.on('crashed', (crash) => this.emit('crashed', crash));
    tab.on('changed', (info) => {
      this.emit('changed', info);
      if (info.targetId === tab.id) this.emit('tabs');
    });
    // Under focus emulation, Chromium doesn't give the keyboard back to the page by itself.
    tab.session.on('Page.javascriptDialogClosed', () => {
      if (tab === this.active) tab.session.post('Page.bringToFront');
    });
    tab.session.on('Page.domContentEventFired', () => this.keepDrawing(tab));
    void tab.closed.then(() => this.remove(tab));
    this.emit('added', tab);
    this.emit('tabs');
    tab.release();
  }

  private remove(tab: Tab): void {
    this.tabs.delete(tab.id);
    this.emit('removed', tab);
    this.emit('tabs');
    this.reopenIfEmpty();
  }

  /** A page or a person can close the last tab, and the window with it. */
  private reopenIfEmpty(): void {
    if (this.tabs.size || this.closed) return;
    this.reopening = this.tracker.openWindow(this.tile).then(
      (window) => this.attach(window),
      (err) => {
        this.log.warn({ err }, 'a window could not be opened again');
        setTimeout(() => this.reopenIfEmpty(), REOPEN_RETRY_MS).unref();
      },
    );
  }
}
