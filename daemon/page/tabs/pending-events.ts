import { EventEmitter } from 'node:events';
import type { TabInfo } from '../../contract/tabs.ts';
import { clip } from '../text-parts.ts';
import type { AttachedTabs } from './attached-tabs.ts';

const MOST_DOWNLOADS = 50;

/** What has happened in the window since a caller last heard: downloads, and tabs that opened. */
export class PendingEvents extends EventEmitter<{ change: [] }> {
  /** File names, by guid. */
  private readonly running = new Map<string, string>();
  private ended: { name: string; path?: string }[] = [];
  /** A download has ended since the last action that could have begun one. */
  private downloaded = false;
  private began = false;
  private knownTabs = new Set<string>();
  private readonly changed = () => this.emit('change');

  constructor(private readonly tabs: AttachedTabs) {
    super();
    this.setMaxListeners(0);
    this.takeTabs();
    tabs.browser.on('tabs', this.changed);
    tabs.root.on('Browser.downloadWillBegin', ({ guid, suggestedFilename }) => {
      this.running.set(guid, suggestedFilename);
      this.began = true;
      this.changed();
    });
    tabs.root.on('Browser.downloadProgress', ({ guid, state, filePath }) => {
      if (state === 'inProgress') return;
      const download = { name: this.running.get(guid) ?? '', path: filePath?.replace(/^\/work\//, '') };
      this.ended = [...this.ended.slice(1 - MOST_DOWNLOADS), download];
      this.running.delete(guid);
      this.downloaded = true;
      this.changed();
    });
    tabs.root.post('Browser.setDownloadBehavior', { behavior: 'default', eventsEnabled: true });
  }

  get downloadsDone(): boolean {
    return this.downloaded && !this.running.size;
  }

  get downloadBegan(): boolean {
    return this.began;
  }

  get hasNewTab(): boolean {
    return this.tabs.browser.listTabs().some(({ target_id }) => !this.knownTabs.has(target_id));
  }

  expectDownload(): void {
    this.downloaded = this.began = false;
  }

  takeTabs(): TabInfo[] {
    const tabs = this.tabs.browser.listTabs();
    const opened = tabs.filter(({ target_id }) => !this.knownTabs.has(target_id));
    this.knownTabs = new Set(tabs.map(({ target_id }) => target_id));
    return opened;
  }

  take(redact: (text: string) => string): { notes: string[]; downloads?: string[] } {
    const quote = (text: string) => JSON.stringify(clip(redact(text), 300));
    const ended = this.ended.splice(0);
    const notes = [
      ...this.tabs.browser.notices.take().map(redact),
      ...this.takeTabs().map(
        ({ target_id, url, active }) =>
          `A new tab is open${active ? ' and current' : ''}: ${target_id} ${quote(url)}`,
      ),
      ...ended.map(({ name, path }) =>
        path ? `Downloaded ${quote(path)}.` : `The download of ${quote(name)} failed.`,
      ),
    ];
    if (this.running.size) notes.push('A download is under way. Call wait with download: true.');
    const paths = ended.flatMap(({ path }) => path ?? []);
    return { notes, downloads: paths.length ? paths : undefined };
  }

  close(): void {
    this.tabs.browser.off('tabs', this.changed);
  }
}
