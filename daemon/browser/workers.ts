import { once } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import type { CdpSession } from './cdp/connection.ts';
import { resumeAndDetach } from './cdp/detach.ts';

const STOP_ROUNDS = 60;
const STOP_WAIT_MS = 250;

/** Runs in a service worker before its own script does. */
const HIDE_TABS = `Object.assign(Clients.prototype, {
  async matchAll() { return []; },
  async get() {},
  async claim() {},
})`;

/**
 * Lets workers start. A service worker can list every tab of its site with its address, also one that
 * bypasses it, and automation can register one. So while a blind window is open, they find no tabs.
 */
export class Workers {
  private blindWindows = 0;
  private hidingTabs?: Promise<void>;
  private readonly patched = new Map<string, CdpSession>();

  constructor(private readonly root: CdpSession) {
    root.on(
      'Target.attachedToTarget',
      ({ sessionId, targetInfo: { type, targetId, url }, waitingForDebugger }) => {
        if (['tab', 'page', 'iframe'].includes(type)) return;
        if (type === 'other' && !waitingForDebugger && !url.startsWith('http')) return;
        if (type === 'service_worker' && this.blindWindows) this.patch(targetId, sessionId);
        else resumeAndDetach(root.connection, sessionId, root.id);
      },
    );
    root.on('Target.targetDestroyed', ({ targetId }) => {
      this.patched.get(targetId)?.dispose();
      this.patched.delete(targetId);
    });
  }

  /** Resolves once no service worker can find a tab. */
  blindWindowOpened(): Promise<void> {
    if (this.blindWindows++ === 0 || !this.hidingTabs) this.hidingTabs = this.stopUnpatched();
    return this.hidingTabs;
  }

  blindWindowClosed(): void {
    if (--this.blindWindows > 0) return;
    // Stopped workers start again, unpatched, when they are next needed.
    for (const [targetId, worker] of this.patched) {
      this.root.post('Target.closeTarget', { targetId });
      this.root.post('Target.detachFromTarget', { sessionId: worker.id });
      worker.dispose();
    }
    this.patched.clear();
  }

  private patch(targetId: string, sessionId: string): void {
    const worker = this.root.child(sessionId);
    this.patched.set(targetId, worker);
    const start = () => {
      worker.post('Runtime.evaluate', { expression: HIDE_TABS });
      worker.post('Runtime.runIfWaitingForDebugger');
    };
    // This is how Chromium tells of a stopped worker's next start.
    worker.on('Inspector.targetReloadedAfterCrash', start);
    start();
  }

  /** A worker that already runs must restart, because it may hold references to the real functions. */
  private async stopUnpatched(): Promise<void> {
    for (let round = 0; round < STOP_ROUNDS; round++) {
      const { targetInfos } = await this.root.send('Target.getTargets', {
        filter: [{ type: 'service_worker' }],
      });
      const unpatched = targetInfos.filter(
        ({ targetId, url }) => url.startsWith('http') && !this.patched.has(targetId),
      );
      if (!unpatched.length) return;
      for (const { targetId } of unpatched) this.root.post('Target.closeTarget', { targetId });
      const gone = once(this.root, 'Target.targetDestroyed', { signal: AbortSignal.timeout(STOP_WAIT_MS) });
      await gone.catch(() => {});
    }
    this.hidingTabs = undefined;
    throw new ConiferError(
      'sandbox-not-ready',
      "A site's service worker would not stop for the blind window. Try again.",
    );
  }
}
