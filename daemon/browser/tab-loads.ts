import { EventEmitter } from 'node:events';
import type { CdpSession } from './cdp/connection.ts';
import { SOON_MS } from './timers.ts';

/** What a page waits for before it goes on, unlike a picture or a stream of events. */
const AWAITED = ['Document', 'XHR', 'Fetch', 'Script'];

/** Whether a tab is loading a page or about to, or waits for an answer. It knows a request by its id alone. */
export class TabLoads extends EventEmitter<{ change: [] }> {
  loading = false;
  private isScheduled = false;
  /** These are known only in a tab whose rules turn the network's events on, as a blind one's do. */
  private readonly sending = new Set<string>();
  private readonly reading = new Map<string, number>();

  constructor(session: CdpSession, mainFrameId: string) {
    super();
    const setLoading =
      (loading: boolean) =>
      ({ frameId }: { frameId: string }) => {
        if (frameId !== mainFrameId) return;
        this.loading = loading;
        if (loading) {
          this.isScheduled = false;
          this.sending.clear();
          this.reading.clear();
        }
        this.emit('change');
      };
    session
      .on('Page.frameStartedLoading', setLoading(true))
      .on('Page.frameStoppedLoading', setLoading(false))
      .on('Page.frameScheduledNavigation', ({ frameId, delay }) => {
        if (frameId === mainFrameId) this.isScheduled = delay * 1000 <= SOON_MS;
      })
      .on('Page.frameClearedScheduledNavigation', ({ frameId }) => {
        if (frameId === mainFrameId) this.isScheduled = false;
      });
    this.watch(session);
  }

  get busy(): boolean {
    return this.loading || this.isScheduled || this.sending.size > 0;
  }

  /** When the latest read that is still unanswered began, or 0. */
  get lastOpenRead(): number {
    return [...this.reading.values()].at(-1) ?? 0;
  }

  /** Also for a cross-site frame, which often holds the sign-in form. */
  watch(session: CdpSession): void {
    const answered = ({ requestId }: { requestId: string }) => {
      this.sending.delete(requestId);
      this.reading.delete(requestId);
    };
    session.on('Network.requestWillBeSent', ({ requestId, request, type = '' }) => {
      if (request.method !== 'GET' && type !== 'Ping') this.sending.add(requestId);
      else if (AWAITED.includes(type)) this.reading.set(requestId, Date.now());
    });
    session.on('Network.responseReceived', answered).on('Network.loadingFailed', answered);
  }
}
