import { Progress } from '../../util/progress.ts';
import type { CdpSession } from '../cdp/connection.ts';

/** Chromium's own page, which alone can close connections. No session can reach it. */
export const SOCKETS_PAGE = 'chrome://net-internals';
const OPEN_MS = 10_000;
/** Messages are handled in order, and the network's process answers the second. */
const CLOSE_IDLE = `import('chrome://resources/js/cr.js').then(({ sendWithPromise }) => {
  chrome.send('closeIdleSockets');
  return sendWithPromise('hstsQuery', 'nowhere.invalid');
})`;

/**
 * Chromium sends a request again, unasked and untold, if a connection that it has used before drops without an
 * answer. On a new connection it doesn't.
 */
export class FreshConnections {
  private page?: Promise<CdpSession>;

  constructor(private readonly root: CdpSession) {}

  /** Begins to open the page, so that the first request need not wait for that. */
  prepare(): Promise<CdpSession> {
    this.page ??= this.open();
    this.page.catch(() => (this.page = undefined));
    return this.page;
  }

  /** Resolves when the next request can't get an idle connection. */
  async closeIdle(): Promise<void> {
    const page = await this.prepare();
    const { exceptionDetails } = await Progress.run({ timeoutMs: OPEN_MS }, () =>
      page.send('Runtime.evaluate', { expression: CLOSE_IDLE, awaitPromise: true }),
    );
    if (exceptionDetails) throw new Error(`Idle connections could not be closed: ${exceptionDetails.text}`);
  }

  private open(): Promise<CdpSession> {
    return Progress.run({ timeoutMs: OPEN_MS }, async (progress) => {
      const { root } = this;
      const { targetId } = await root.send('Target.createTarget', {
        url: SOCKETS_PAGE,
        hidden: true,
        background: true,
      });
      const page = root.child(
        (await root.send('Target.attachToTarget', { targetId, flatten: true })).sessionId,
      );
      page.on('Inspector.targetCrashed', () => {
        this.page = undefined;
        root.post('Target.closeTarget', { targetId });
      });
      const isReady = { expression: "document.readyState === 'complete' && 'send' in chrome" };
      while (!(await page.send('Runtime.evaluate', isReady).catch(() => undefined))?.result.value)
        await progress.sleep(10);
      return page;
    });
  }
}
