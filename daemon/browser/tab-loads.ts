import { EventEmitter } from 'node:events';
import type { CdpSession } from './cdp/connection.ts';

/** Whether a tab is loading a page, or waits for the answer to something that it sent. */
export class TabLoads extends EventEmitter<{ change: [] }> {
  loading = false;
  /** Known only in a tab whose rules turn the network's events on, as a blind one's do. */
  private readonly sending = new Set<string>();

  constructor(session: CdpSession, mainFrameId: string) {
    super();
    const setLoading =
      (loading: boolean) =>
      ({ frameId }: { frameId: string }) => {
        if (frameId !== mainFrameId) return;
        this.loading = loading;
        if (loading) this.sending.clear();
        this.emit('change');
      };
    session
      .on('Page.frameStartedLoading', setLoading(true))
      .on('Page.frameStoppedLoading', setLoading(false));
    this.watch(session);
  }

  get busy(): boolean {
    return this.loading || this.sending.size > 0;
  }

  /** Also for a cross-site frame, which often holds the sign-in form. */
  watch(session: CdpSession): void {
    const answered = ({ requestId }: { requestId: string }) =>
      void (this.sending.delete(requestId) && this.emit('change'));
    session.on('Network.requestWillBeSent', ({ requestId, request, type }) => {
      if (request.method !== 'GET' && type !== 'Ping') this.sending.add(requestId);
    });
    session.on('Network.responseReceived', answered).on('Network.loadingFailed', answered);
  }
}
