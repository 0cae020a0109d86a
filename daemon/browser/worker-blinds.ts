import { CdpSession } from './connection.ts';

/** Runs in a service worker before its own script does. */
const HIDE_WINDOWS = `Object.assign(Clients.prototype, {
  async matchAll() { return []; },
  async get() {},
  async claim() {},
})`;

/**
 * A service worker can list every tab of its site with its address, also one that bypasses it, and
 * automation can register one. So while a blind window is open, service workers find no tabs.
 */
export class WorkerBlinds {
  private users = 0;
  private browser?: CdpSession;
  private readonly workers = new Map<string, CdpSession>();
  private changing: Promise<void> = Promise.resolve();

  constructor(private readonly root: CdpSession) {}

  lower(): Promise<void> {
    this.users++;
    return this.change(async () => {
      if (this.browser) return;
      const { sessionId } = await this.root.send('Target.attachToBrowserTarget');
      this.browser = new CdpSession(this.root.connection, sessionId);
      await this.cover(this.browser);
    });
  }

  raise(): Promise<void> {
    this.users--;
    return this.change(async () => {
      const { browser } = this;
      if (this.users || !browser) return;
      this.browser = undefined;
      // They start again, uncovered, when next needed.
      for (const [targetId, worker] of this.workers) {
        browser.post('Target.closeTarget', { targetId });
        worker.dispose();
      }
      this.workers.clear();
      this.root.post('Target.detachFromTarget', { sessionId: browser.id });
      browser.dispose();
    });
  }

  private change(step: () => Promise<void>): Promise<void> {
    const changed = this.changing.then(step);
    this.changing = changed.catch(() => {});
    return changed;
  }

  private async cover(browser: CdpSession): Promise<void> {
    browser.on('Target.attachedToTarget', ({ sessionId, targetInfo, waitingForDebugger }) => {
      const { targetId, url } = targetInfo;
      if (url.startsWith('chrome-extension:')) return;
      const worker = new CdpSession(browser.connection, sessionId);
      this.workers.set(targetId, worker);
      const start = () => {
        worker.post('Runtime.evaluate', { expression: HIDE_WINDOWS });
        worker.post('Runtime.runIfWaitingForDebugger');
      };
      worker.on('Inspector.targetReloadedAfterCrash', start);
      worker.post('Inspector.enable');
      // One that already runs may have kept the real functions.
      if (waitingForDebugger) start();
      else browser.post('Target.closeTarget', { targetId });
    });
    await browser.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'service_worker' }],
    });
  }
}
