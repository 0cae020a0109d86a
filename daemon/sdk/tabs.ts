import type { Epoch, OpenTab, TabInfo, UpdateTab } from '../contract/tabs.ts';
import { type CallOptions, SessionPart, segments } from './endpoint.ts';

/** A session's tabs. No other session's are among them. */
export class Tabs extends SessionPart {
  private readonly api = this.computer.below(`/sessions/${this.session}`);

  /** Oldest first. */
  async list(options?: CallOptions): Promise<TabInfo[]> {
    return (await this.api.call<{ tabs: TabInfo[] }>('GET', '/tabs', options)).tabs;
  }

  /**
   * Opens a tab in front, and resolves when its page can be read.
   * @example
   * const tab = await session.tabs.open('https://example.com/', { label: 'docs' });
   */
  async open(url: string, { label, ...options }: Omit<OpenTab, 'url'> & CallOptions = {}): Promise<TabInfo> {
    return (await this.api.call<{ tab: TabInfo }>('POST', '/tabs', { ...options, json: { url, label } })).tab;
  }

  /**
   * Labels a tab, or brings it to the front.
   * @example
   * await session.tabs.update(tab.target_id, { active: true });
   */
  async update(id: string, changes: UpdateTab, options?: CallOptions): Promise<TabInfo> {
    const request = { ...options, json: changes };
    return (await this.api.call<{ tab: TabInfo }>('PATCH', segments`/tabs/${id}`, request)).tab;
  }

  /** Closes a tab without asking its page. A blank tab replaces the last. */
  close(id: string, options?: CallOptions): Promise<void> {
    return this.api.call('DELETE', segments`/tabs/${id}`, options);
  }

  /** The epoch rises when the session gets a new window, as after a crash of Chromium. */
  epoch(options?: CallOptions): Promise<Epoch> {
    return this.api.call('GET', '/epoch', options);
  }
}
