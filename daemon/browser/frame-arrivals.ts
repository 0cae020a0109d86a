import { EventEmitter, once } from 'node:events';
import type { CdpSession } from './cdp/connection.ts';

/** A frame that takes longer is unlikely to get its answer in the very moment that follows. */
const WAIT_MS = 500;

/**
 * The frames of one target that are on their way to a document. Anyone's `Target.setAutoAttach` there makes Chromium
 * drop every session on a cross-site frame that has its answer and no document yet. One that was paused then never loads.
 */
export class FrameArrivals extends EventEmitter<{ done: [] }> {
  private readonly underWay = new Set<string>();

  constructor(session: CdpSession, targetId: string) {
    super();
    this.setMaxListeners(0);
    const over = ({ frameId }: { frameId: string }) => {
      this.underWay.delete(frameId);
      if (!this.underWay.size) this.emit('done');
    };
    session
      .on(
        'Page.frameStartedLoading',
        ({ frameId }) => void (frameId !== targetId && this.underWay.add(frameId)),
      )
      .on('Page.frameNavigated', ({ frame }) => {
        if (frame.id === targetId) this.underWay.clear();
        over({ frameId: frame.id });
      })
      .on('Page.frameStoppedLoading', over)
      .on('Page.frameDetached', over);
  }

  /** Undefined if there is none to wait for. */
  done(): Promise<unknown> | undefined {
    if (!this.underWay.size) return;
    return once(this, 'done', { signal: AbortSignal.timeout(WAIT_MS) }).catch(() => {});
  }
}
