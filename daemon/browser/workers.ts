import { once } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import { CdpSession } from './connection.ts';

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
  private blinding?: Promise<void>;
  private readonly blinded = new Map<string, CdpSession>();

  constructor(private readonly root: CdpSession) {
    root.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, targetId } }) => {
      if (['tab', 'page', 'iframe'].includes(type)) return;
      if (type === 'service_worker' && this.blindWindows) this.blind(targetId, sessionId);
      else root.connection.dismiss(sessionId, root.id);
    });
    root.on('Target.targetDestroyed', ({ targetId }) => {
      this.blinded.get(targetId)?.dispose();
      this.blinded.delete(targetId);
    });
  }

  /** Resolves once no service worker can find a tab. */
  blindWindowOpened(): Promise<void> {
    if (this.blindWindows++ === 0 || !this.blinding) this.blinding = this.stopSighted();
    return this.blinding;
  }

  blindWindowClosed(): void {
    if (--this.blindWindows > 0) return;
    // They start again, as they were, when next needed.
    for (const [targetId, worker] of this.blinded) {
      this.root.post('Target.closeTarget', { targetId });
      this.root.post('Target.detachFromTarget', { sessionId: worker.id });
      worker.dispose();
    }
    this.blinded.clear();
  }

  private blind(targetId: string, sessionId: string): void {
    const worker = new CdpSession(this.root.connection, sessionId);
    this.blinded.set(targetId, worker);
    const start = () => {
      worker.post('Runtime.evaluate', { expression: HIDE_TABS });
      worker.post('Runtime.runIfWaitingForDebugger');
    };
    // This is how Chromium tells of a stopped worker's next start.
    worker.on('Inspector.targetReloadedAfterCrash', start);
    start();
  }

  /** One that already runs may have kept the real functions. */
  private async stopSighted(): Promise<void> {
    for (let round = 0; round < STOP_ROUNDS; round++) {
      const { targetInfos } = await this.root.send('Target.getTargets', {
        filter: [{ type: 'service_worker' }],
      });
      const sighted = targetInfos.filter(
        ({ targetId, url }) => url.startsWith('http') && !this.blinded.has(targetId),
      );
      if (!sighted.length) return;
      for (const { targetId } of sighted) this.root.post('Target.closeTarget', { targetId });
      const gone = once(this.root, 'Target.targetDestroyed', { signal: AbortSignal.timeout(STOP_WAIT_MS) });
      await gone.catch(() => {});
    }
    this.blinding = undefined;
    throw new ConiferError(
      'sandbox-not-ready',
      "A site's service worker would not stop for the blind window. Try again.",
    );
  }
}
