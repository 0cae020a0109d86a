import { tabClosed } from '../browser/connection.ts';
import type { View } from '../browser/view.ts';
import { browserGone, CdpError, CdpSession, Client } from './cdp.ts';
import { Tab } from './tab.ts';

/** One connection to a session's view, and the tabs that it has attached to. */
export class Tabs {
  readonly browser: CdpSession;
  private readonly attaching = new Map<string, Promise<Tab>>();
  private readonly attached = new Set<Tab>();

  private constructor(
    readonly view: View,
    private readonly client: Client,
    private readonly newPrefix: () => string,
  ) {
    this.browser = new CdpSession(client);
    this.browser.on('Target.detachedFromTarget', ({ sessionId }) => {
      const tab = [...this.attached].find(({ session }) => session.id === sessionId);
      if (!tab) return;
      this.attached.delete(tab);
      this.attaching.delete(tab.id);
      tab.end(tabClosed());
    });
    client.once('disconnect', () => {
      for (const tab of this.attached) tab.end(browserGone());
    });
  }

  static async open(view: View, newPrefix: () => string): Promise<Tabs> {
    return new Tabs(view, await Client.open(view.connect()), newPrefix);
  }

  get closed(): boolean {
    return this.client.closed;
  }

  get(id: string): Promise<Tab> {
    const tab = this.attaching.get(id) ?? this.attach(id);
    this.attaching.set(id, tab);
    return tab;
  }

  /** The active tab. Just after one has closed, the view may not yet have put another in its place. */
  async current(closed?: Tab): Promise<Tab> {
    while (!this.closed && [closed?.id, ''].includes(this.view.activeTabId)) {
      await new Promise<void>((resolve) => {
        const changed = () => {
          this.view.off('tabs', changed);
          this.client.off('disconnect', changed);
          resolve();
        };
        this.view.on('tabs', changed);
        this.client.on('disconnect', changed);
      });
    }
    if (this.closed) throw browserGone();
    return this.get(this.view.activeTabId);
  }

  /** Calls `listener` once for each of the session's tabs, now and later. */
  async follow(listener: (tab: Tab) => void): Promise<void> {
    this.browser.on('Target.targetCreated', ({ targetInfo }) => {
      if (targetInfo.type === 'page') this.get(targetInfo.targetId).then(listener, () => {});
    });
    await this.browser.send('Target.setDiscoverTargets', { discover: true });
    await Promise.allSettled(this.attaching.values());
  }

  close(): void {
    this.client.close();
  }

  private async attach(targetId: string): Promise<Tab> {
    try {
      const { sessionId } = await this.browser.send('Target.attachToTarget', { targetId, flatten: true });
      const tab = new Tab(targetId, this.browser.child(sessionId), this.newPrefix);
      this.attached.add(tab);
      return tab;
    } catch (error) {
      this.attaching.delete(targetId);
      throw error instanceof CdpError ? tabClosed() : error;
    }
  }
}
