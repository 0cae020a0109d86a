import { EventEmitter } from 'node:events';
import { Progress } from '../../util/progress.ts';
import type { CdpSession } from '../cdp/connection.ts';
import type { WireRequest } from './entries.ts';
import type { Journal } from './journal.ts';

/** Chromium's own page, which alone can close connections. No session can reach it. */
const SOCKETS_PAGE = 'chrome://net-internals';
const OPEN_MS = 10_000;
/** A request that is open for longer is taken for a long poll, which is unlikely to end just now. */
const QUIET_MS = 1000;
/** A beacon is no long poll. */
const BEACON_MS = 3000;
const MOST_ROUNDS = 4;
const LOOK_EVERY_MS = 100;
/** Messages are handled in order, and the network's process answers the second. */
const CLOSE_IDLE = `import('chrome://resources/js/cr.js').then(({ sendWithPromise }) => {
  chrome.send('closeIdleSockets');
  return sendWithPromise('hstsQuery', 'nowhere.invalid');
})`;

const isRecent = ({ at, type }: WireRequest) => Date.now() - at < (type === 'Ping' ? BEACON_MS : QUIET_MS);

/**
 * Chromium sends a request again, unasked and untold, if a connection that it has used before drops without an
 * answer. On a new connection it doesn't.
 */
export class FreshConnections {
  private page?: Promise<CdpSession>;
  private recent: WireRequest[] = [];
  private readonly news = new EventEmitter().setMaxListeners(0);

  constructor(private readonly root: CdpSession) {}

  /** Begins to open the page, so that the first request need not wait for that. */
  prepare(): Promise<CdpSession> {
    this.page ??= this.open();
    this.page.catch(() => (this.page = undefined));
    return this.page;
  }

  follow(journal: Journal): void {
    journal.on('change', () => this.news.emit('change'));
    journal.on('entry', (entry) => {
      if (entry.kind === 'request') this.recent = [...this.recent.filter(isRecent), entry];
    });
  }

  /** Resolves when the request can't get a used connection: those that are idle are closed, and none is about to be idle. */
  async clearFor({ url }: WireRequest): Promise<void> {
    const page = await this.prepare();
    const start = `${URL.parse(url)?.origin}/`;
    const sent = () => this.recent.filter((other) => other.url.startsWith(start) && other.verdict !== 'held');
    const isQuiet = () => sent().every((other) => other.done || !isRecent(other));
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await Progress.run({ timeoutMs: BEACON_MS, graceMs: QUIET_MS }, async (progress) => {
        const limitMs = sent().some(({ type }) => type === 'Ping') ? BEACON_MS : QUIET_MS;
        const until = Date.now() + limitMs;
        while (!isQuiet() && Date.now() < until)
          await progress.until(isQuiet, [[this.news, 'change']], LOOK_EVERY_MS);
      });
      const before = new Set(sent());
      await this.closeIdle(page);
      // One that left meanwhile may have put its connection back.
      if (sent().every((other) => before.has(other))) return;
    }
  }

  private async closeIdle(page: CdpSession): Promise<void> {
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
