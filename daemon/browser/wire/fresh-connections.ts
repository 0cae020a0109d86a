import { EventEmitter } from 'node:events';
import { Progress } from '../../util/progress.ts';
import type { CdpSession } from '../cdp/connection.ts';
import type { WireRequest } from './entries.ts';
import type { Journal } from './journal.ts';
import { Resends } from './resends.ts';

/** Chromium's own page, which alone can close connections. No session can reach it. */
const SOCKETS_PAGE = 'chrome://net-internals';
const OPEN_MS = 10_000;
/** A request that is open for longer is taken for a long poll, which is unlikely to end just now. */
const QUIET_MS = 3000;
const CONNECT_MS = 2000;
const LOOK_EVERY_MS = 100;
/** Messages are handled in order, and the network service answers the second. */
const CLOSE_IDLE = `import('chrome://resources/js/cr.js').then(({ sendWithPromise }) => {
  chrome.send('closeIdleSockets');
  return sendWithPromise('hstsQuery', 'nowhere.invalid');
})`;

const originOf = (url: string) => URL.parse(url)?.origin ?? '';
const mayEndSoon = ({ at, done, isPoll }: WireRequest) => !done && !isPoll && Date.now() - at < QUIET_MS;

/**
 * Chromium sends a request again, unasked and untold, if a connection that it has used before drops without an
 * answer. On a new connection it doesn't. So a commit has its origin to itself until it has one.
 * What the gate doesn't hold, such as a picture, may still hand it a used one, and `resends` tells of that.
 */
export class FreshConnections {
  readonly resends: Resends;
  private page?: Promise<CdpSession>;
  private readonly recent = new Set<WireRequest>();
  private readonly turns = new Map<string, { of: WireRequest; over: Promise<unknown> }>();
  /** The requests that wait for a turn to end. */
  private readonly behind = new Set<{ url: string }>();
  private readonly news = new EventEmitter().setMaxListeners(0);

  constructor(private readonly root: CdpSession) {
    this.resends = new Resends(root);
  }

  /** Begins to open the page, so that the first request need not wait for that. */
  prepare(): Promise<CdpSession> {
    this.page ??= this.open();
    this.page.catch(() => (this.page = undefined));
    return this.page;
  }

  follow(journal: Journal): void {
    journal.on('change', () => this.news.emit('change'));
    journal.on('entry', (entry) => {
      if (entry.kind !== 'request') return;
      for (const other of this.recent) if (!mayEndSoon(other)) this.recent.delete(other);
      this.recent.add(entry);
    });
  }

  /** Calls `leave` once no other request to its origin is getting a connection. */
  async inTurn<Result>(request: { url: string }, leave: () => Result): Promise<Result> {
    const turn = () => this.turns.get(originOf(request.url));
    while (turn() && turn()?.of !== request) {
      this.behind.add(request);
      this.news.emit('change');
      await turn()?.over;
    }
    this.behind.delete(request);
    return leave();
  }

  /** Resolves when the request can't get a used connection: those that are idle are closed, and none is about to be idle. */
  async clearFor(request: WireRequest): Promise<void> {
    const page = await this.prepare();
    const origin = originOf(request.url);
    const isUnderWay = (other: WireRequest) =>
      mayEndSoon(other) &&
      other.verdict !== 'held' &&
      other.url.startsWith(`${origin}/`) &&
      ![...this.behind].some(({ url }) => url === other.url);
    const hasLeft = () => Boolean(request.hasLeft ?? request.status) || request.done;
    await this.inTurn(request, () => {
      const cleared = this.until(() => ![...this.recent].some(isUnderWay), QUIET_MS).then(async () => {
        // The hop before frees its connection a moment after it has been redirected.
        if (request.previous) await this.closeIdle(page);
        await this.closeIdle(page);
      });
      const over = cleared
        .then(() => this.until(hasLeft, CONNECT_MS))
        .catch(() => {})
        .then(() => this.turns.delete(origin));
      this.turns.set(origin, { of: request, over });
      return cleared;
    });
  }

  /** A request also stops counting by its age, of which no event tells. */
  private until(holds: () => boolean, timeoutMs: number): Promise<void> {
    return Progress.run({ timeoutMs, graceMs: OPEN_MS }, async (progress) => {
      while (!holds() && progress.remainingMs)
        await progress.until(holds, [[this.news, 'change']], LOOK_EVERY_MS);
    });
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
