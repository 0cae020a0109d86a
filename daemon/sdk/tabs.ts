import type { Epoch, OpenTab, TabInfo, UpdateTab } from '../contract/tabs.ts';
import type { CallOptions } from './endpoint.ts';
import { SessionPart } from './route-client.ts';

/** A session's tabs. No other session's are among them. */
export class Tabs extends SessionPart {
  /** Oldest first. */
  async list(options?: CallOptions): Promise<TabInfo[]> {
    return (await this.routes.call('tabs.list', options)).tabs;
  }

  /**
   * Opens a tab in front, and resolves when its page can be read.
   * @example
   * const tab = await session.tabs.open('https://example.com/', { label: 'docs' });
   */
  async open(url: string, { label, ...options }: Omit<OpenTab, 'url'> & CallOptions = {}): Promise<TabInfo> {
    return (await this.routes.call('tabs.open', { ...options, body: { url, label } })).tab;
  }

  /**
   * Labels a tab, or brings it to the front.
   * @example
   * await session.tabs.update(tab.target_id, { active: true });
   */
  async update(id: string, changes: UpdateTab, options?: CallOptions): Promise<TabInfo> {
    return (await this.routes.call('tabs.update', { ...options, params: { tab: id }, body: changes })).tab;
  }

  /** Closes a tab without asking its page. A blank tab replaces the last. */
  close(id: string, options?: CallOptions): Promise<void> {
    return this.routes.call('tabs.close', { ...options, params: { tab: id } });
  }

  /** The epoch rises when the session gets a new window, as after a crash of Chromium. */
  epoch(options?: CallOptions): Promise<Epoch> {
    return this.routes.call('tabs.epoch', options);
  }
}
