import type { LoggedRequest } from './request-log.ts';
import type { Tab } from './tab.ts';

const AWAITED = new Set(['Fetch', 'XHR', 'Script']);

/** What an action set going: requests, windows and downloads. */
export class ActivityTracker {
  /** A tab that the page asked for, and whether that will become the current one. */
  popup?: { url: string; inFront: boolean };
  /** That tab has come, though it may have closed since. */
  popupOpened = false;
  downloading = false;
  /** The page asked for a file, and got none. */
  wantsFile = false;
  private after?: number;

  private readonly disposers: (() => void)[] = [];

  constructor(private readonly tab: Tab) {}

  /** All the requests since the action began. */
  get made(): LoggedRequest[] {
    return this.after === undefined ? [] : this.tab.requests.since(this.after);
  }

  /** Those that are still open, and worth waiting for. */
  get requests(): LoggedRequest[] {
    return this.made.filter(({ done, type }) => !done && AWAITED.has(type));
  }

  /** From here on, what happens is the action's doing. */
  begin(): void {
    if (this.after !== undefined) return;
    this.after = this.tab.requests.lastId;
    for (const session of this.tab.sessions) {
      this.disposers.push(
        session.subscribe('Page.windowOpen', ({ url }) => {
          this.popup = { url, inFront: true };
        }),
        session.subscribe('Page.frameRequestedNavigation', ({ url, disposition }) => {
          if (disposition === 'newTab' || disposition === 'newWindow')
            this.popup ??= { url, inFront: disposition === 'newWindow' };
        }),
        session.subscribe('Page.downloadWillBegin', () => {
          this.downloading = true;
        }),
        session.subscribe('Page.fileChooserOpened', () => {
          this.wantsFile = true;
        }),
      );
    }
  }

  dispose(): void {
    for (const dispose of this.disposers.splice(0)) dispose();
  }
}
