import type { CdpSession } from '../../browser/cdp/connection.ts';
import type { Tab } from './tab.ts';

const AWAITED = new Set(['Fetch', 'XHR', 'Script']);
/** A body that the page never reads never finishes loading. */
const BODY_GRACE_MS = 200;

/** Sessions whose network events are on, and how many actions are listening. */
const listeners = new WeakMap<CdpSession, number>();

/** Switching costs each action, and staying on costs each request. So it stays on until a request that nobody awaits. */
function claim(session: CdpSession): void {
  const count = listeners.get(session);
  listeners.set(session, (count ?? 0) + 1);
  if (count !== undefined) return;
  session.post('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 });
  const stop = session.subscribe('Network.requestWillBeSent', () => {
    if (listeners.get(session)) return;
    stop();
    listeners.delete(session);
    session.post('Network.disable');
  });
}

function release(session: CdpSession): void {
  listeners.set(session, (listeners.get(session) ?? 1) - 1);
}

/** What an action set going: requests, windows and downloads. */
export class ActivityTracker {
  readonly requests = new Set<string>();
  /** The URL of a window that the page asked for. */
  popup?: string;
  downloading = false;
  /** The page asked for a file, and got none. */
  wantsFile = false;
  private counting = false;
  private readonly watched = new Set<CdpSession>();
  private readonly disposers: (() => void)[] = [];

  constructor(private readonly tab: Tab) {}

  /** Call it a round trip ahead of the input, which could otherwise overtake it. */
  watch(session: CdpSession): void {
    if (this.watched.has(session)) return;
    this.watched.add(session);
    const ended = ({ requestId }: { requestId: string }) =>
      this.requests.delete(requestId) && this.tab.emit('change');
    this.disposers.push(
      session.subscribe('Network.requestWillBeSent', ({ requestId, loaderId, type = 'Other' }) => {
        // A worker's script has no loader, and its end is told to the worker.
        if (!this.counting || !loaderId || !AWAITED.has(type)) return;
        this.requests.add(requestId);
        this.tab.emit('change');
      }),
      session.subscribe('Network.responseReceived', (event) => {
        if (!this.requests.has(event.requestId)) return;
        const timer = setTimeout(ended, BODY_GRACE_MS, event);
        this.disposers.push(() => clearTimeout(timer));
      }),
      session.subscribe('Network.loadingFinished', ended),
      session.subscribe('Network.loadingFailed', ended),
      session.subscribe(
        'Page.frameNavigated',
        ({ frame }) => frame.id === this.tab.id && this.requests.clear(),
      ),
      session.subscribe('Page.windowOpen', ({ url }) => {
        this.popup = url;
      }),
      session.subscribe('Page.frameRequestedNavigation', ({ url, disposition }) => {
        if (disposition === 'newTab' || disposition === 'newWindow') this.popup = url;
      }),
      session.subscribe('Page.downloadWillBegin', () => {
        this.downloading = true;
      }),
      session.subscribe('Page.fileChooserOpened', () => {
        this.wantsFile = true;
      }),
      () => release(session),
    );
    claim(session);
  }

  /** From here on, requests are the action's doing. */
  begin(): void {
    this.counting = true;
  }

  dispose(): void {
    for (const dispose of this.disposers.splice(0)) dispose();
  }
}
