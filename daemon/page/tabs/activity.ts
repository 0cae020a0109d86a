import { type Entry, openAmong, requestsIn, type WireRequest } from '../../browser/wire/entries.ts';
import type { Span } from '../../browser/wire/journal.ts';
import type { Tab } from './tab.ts';

/** What an action set going, read from its span of the journal. */
export class Activity {
  /** The tab that the page asked for has come, though it may have closed since. */
  popupOpened = false;
  /** The action gave the page the file that it asked for. */
  gaveFile = false;
  private span?: Span;

  constructor(private readonly tab: Tab) {}

  get made(): WireRequest[] {
    return requestsIn(this.entries);
  }

  /** Those that are still open, and worth waiting for. */
  get requests(): WireRequest[] {
    return openAmong(this.entries);
  }

  /** A tab that the page asked for, and whether that will become the current one. */
  get popup(): { url: string; inFront: boolean } | undefined {
    const asked = this.entries.filter((entry) => entry.kind === 'popup');
    return asked.findLast(({ inFront }) => inFront) ?? asked[0];
  }

  get downloading(): boolean {
    return this.entries.some(({ kind }) => kind === 'download');
  }

  get wantsFile(): boolean {
    return !this.gaveFile && this.entries.some(({ kind }) => kind === 'file-chooser');
  }

  /** From here on, what happens is the action's doing. */
  begin(): void {
    this.span ??= this.tab.journal.span(this.tab.id);
  }

  dispose(): void {
    this.span?.close();
  }

  private get entries(): Entry[] {
    return this.span?.entries ?? [];
  }
}
