import type { View } from '../browser/view.ts';
import { clip } from './parts.ts';

const MOST_DOWNLOADS = 50;

/** What has happened in the window since a caller last heard: downloads, and tabs that opened. */
export class News {
  private downloads: { path?: string; error?: string }[] = [];
  /** A download has ended since the last action that could have begun one. */
  private downloaded = false;
  private knownTabs = new Set<string>();
  private readonly onDownload = (download: { path?: string; error?: string }) => {
    this.downloads = [...this.downloads.slice(1 - MOST_DOWNLOADS), download];
    this.downloaded = true;
  };

  constructor(private readonly view: View) {
    this.takeTabs();
    view.on('download', this.onDownload);
  }

  get downloadsDone(): boolean {
    return this.downloaded && !this.view.pendingDownloads;
  }

  get hasNewTab(): boolean {
    return this.view.listTabs().some(({ target_id }) => !this.knownTabs.has(target_id));
  }

  expectDownload(): void {
    this.downloaded = this.downloads.length > 0;
  }

  takeTabs(): ReturnType<View['listTabs']> {
    const tabs = this.view.listTabs();
    const opened = tabs.filter(({ target_id }) => !this.knownTabs.has(target_id));
    this.knownTabs = new Set(tabs.map(({ target_id }) => target_id));
    return opened;
  }

  take(redact: (text: string) => string): { notes: string[]; downloads?: string[] } {
    const quote = (text: string) => JSON.stringify(clip(redact(text), 300));
    const opened = this.takeTabs();
    const ended = this.downloads.splice(0);
    const notes = [
      ...opened.map(
        ({ target_id, url, active }) =>
          `A new tab is open${active ? ' and current' : ''}: ${target_id} ${quote(url)}`,
      ),
      ...ended.map(({ path, error = '' }) =>
        path ? `Downloaded ${quote(path)}.` : `A download failed: ${error}`,
      ),
    ];
    if (this.view.pendingDownloads) notes.push('A download is under way. Call wait with download: true.');
    const paths = ended.flatMap(({ path }) => path ?? []);
    return { notes, downloads: paths.length ? paths : undefined };
  }

  close(): void {
    this.view.off('download', this.onDownload);
  }
}
