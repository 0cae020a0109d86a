import type { CdpConnection, CdpSession } from '../../browser/cdp/connection.ts';
import { browserGone, CdpError, tabClosed } from '../../browser/cdp/errors.ts';
import type { SessionBrowser } from '../../browser/session-browser.ts';
import { ConiferError } from '../../contract/errors.ts';
import { Progress, type Trigger } from '../../util/progress.ts';
import { Tab } from './tab.ts';

const REOPEN_MS = 20_000;

const noWindow = () =>
  new ConiferError(
    'browser-crashed',
    `The session's window closed, and no other opened within ${REOPEN_MS / 1000} s. Try again shortly.`,
  );

/** One connection to a session's browser, and the tabs that it has attached to. */
export class AttachedTabs {
  readonly root: CdpSession;
  private readonly attaching = new Map<string, Promise<Tab>>();
  private readonly attached = new Set<Tab>();

  private constructor(
    readonly browser: SessionBrowser,
    private readonly connection: CdpConnection,
    private readonly newPrefix: () => string,
  ) {
    this.root = connection.root;
    this.root.on('Target.detachedFromTarget', ({ sessionId }) => {
      const tab = [...this.attached].find(({ session }) => session.id === sessionId);
      if (!tab) return;
      this.attached.delete(tab);
      this.attaching.delete(tab.id);
      tab.end(tabClosed());
    });
    connection.once('close', () => {
      for (const tab of this.attached) tab.end(browserGone());
    });
  }

  static async open(browser: SessionBrowser, newPrefix: () => string): Promise<AttachedTabs> {
    browser.gate.openJournal();
    return new AttachedTabs(browser, browser.connect(), newPrefix);
  }

  get closed(): boolean {
    return this.connection.closed;
  }

  get(id: string): Promise<Tab> {
    const tab = this.attaching.get(id) ?? this.attach(id);
    this.attaching.set(id, tab);
    return tab;
  }

  /** The active tab. Just after one has closed, the browser may not yet have put another in its place. */
  async current(signal: AbortSignal, closed?: Tab): Promise<Tab> {
    const hasTab = () => this.closed || ![closed?.id, ''].includes(this.browser.activeTabId);
    const triggers: Trigger[] = [
      [this.browser, 'tabs'],
      [this.connection, 'close'],
    ];
    const options = { timeoutMs: REOPEN_MS, signal, timeoutError: noWindow };
    if (!hasTab() && !(await Progress.run(options, (progress) => progress.until(hasTab, triggers))))
      throw noWindow();
    if (this.closed) throw browserGone();
    return this.get(this.browser.activeTabId);
  }

  /** Calls `listener` once for each of the session's tabs, now and later. */
  async follow(listener: (tab: Tab) => void): Promise<void> {
    this.root.on('Target.targetCreated', ({ targetInfo }) => {
      if (targetInfo.type === 'page') this.get(targetInfo.targetId).then(listener, () => {});
    });
    await this.root.send('Target.setDiscoverTargets', { discover: true });
    await Promise.allSettled(this.attaching.values());
  }

  close(): void {
    this.connection.close();
  }

  private async attach(targetId: string): Promise<Tab> {
    try {
      const { sessionId } = await this.root.send('Target.attachToTarget', { targetId, flatten: true });
      const tab = new Tab(targetId, this.root.child(sessionId), this.browser.journal, this.newPrefix);
      this.attached.add(tab);
      return tab;
    } catch (error) {
      this.attaching.delete(targetId);
      throw error instanceof CdpError ? tabClosed() : error;
    }
  }
}
