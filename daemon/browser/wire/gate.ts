import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { Progress } from '../../util/progress.ts';
import type { CdpSession } from '../cdp/connection.ts';
import type { Tab } from '../tab.ts';
import type { TabRules } from '../tab-rules.ts';
import { ABANDONED, mayWrite, type WireRequest } from './entries.ts';
import type { FreshConnections } from './fresh-connections.ts';
import { Journal } from './journal.ts';
import { HOLD_FRAMES, SocketFeed } from './socket-feed.ts';
import { answerOf, headerOf, LONGEST_ANSWER, TabFeed, textOfBody } from './tab-feed.ts';
import { UNSHARED_WORKERS } from './unshared-workers.ts';

export type Verdict = 'pass' | 'refuse';

/** Decides whether a request may leave. One that throws has refused. */
export type Judge = (request: WireRequest) => Verdict | Promise<Verdict>;

export interface JudgeOptions {
  /** It is asked about these requests too, though their method only reads. */
  also?(request: Pick<WireRequest, 'method' | 'url' | 'previous'>): boolean;
  /** It is asked after every other judge, so what it passes does leave. */
  last?: boolean;
}

type Mode = 'off' | 'watching' | 'judging';

interface Covered {
  tab: Tab;
  feed: TabFeed;
  sockets: SocketFeed;
  isFed: boolean;
  mode: Mode;
  script?: Promise<string | undefined>;
  applied?: Promise<unknown>;
  /** The loader of the last document whose request came by since the mode changed. */
  lastLoad?: string;
  /** By CDP's id, the requests whose answers are to stop here. */
  awaited: Map<string, WireRequest>;
}

const GATED = ['Document', 'XHR', 'Fetch', 'Ping', 'Other'] as const;
/** A hung page doesn't answer, and sends nothing either. */
const ENABLE_MS = 3000;
const SILENCE_MS = 1000;
/** A batch's next row would only turn it on again. */
const STAYS_ON_MS = 2000;
/** To wait for the end of these would keep them from the page. */
const STREAMS = /event-stream|ndjson|jsonl|grpc|connect\+|octet-stream|multipart|^(audio|video|image)/;
/** What service workers send belongs to no tab, and these other sockets can't be held. */
const IN_PAGES = `${UNSHARED_WORKERS};
for (const name of ['WebSocketStream', 'WebTransport', 'fetchLater']) delete globalThis[name];
if (globalThis.ServiceWorkerContainer) {
  ServiceWorkerContainer.prototype.register = async () => { throw new DOMException('Not allowed.', 'SecurityError'); };
  ServiceWorker.prototype.postMessage = () => {};
}
${HOLD_FRAMES}`;

/** The one place where a window's requests stop before they leave. It also keeps the window's journal. */
export class Gate extends EventEmitter<{ touched: [] }> {
  readonly journal = new Journal();
  private readonly judges = new Map<Judge, JudgeOptions>();
  private readonly intercepted = new WeakSet<CdpSession>();
  private readonly covered = new Map<CdpSession, Covered>();
  /** What refuses each request that waits for a judge. */
  private readonly held = new Map<WireRequest, () => Promise<unknown>>();
  private watchers = 0;
  private isJournalOn = false;
  private offTimer?: NodeJS.Timeout;

  constructor(
    private readonly window: { readonly rules: TabRules; readonly hasPerson: boolean },
    readonly connections: FreshConnections,
  ) {
    super();
    connections.follow(this.journal);
  }

  /** Call it before the tab runs. */
  cover(tab: Tab): void {
    const feed = new TabFeed(tab.id, this.journal);
    const sockets = new SocketFeed(tab.id, this.journal, {
      isOn: () => this.mode !== 'off',
      decide: (request) => this.decide(request),
    });
    const add = (session: CdpSession) => {
      const covered: Covered = { tab, feed, sockets, isFed: false, mode: 'off', awaited: new Map() };
      this.covered.set(session, covered);
      session.on('Fetch.requestPaused', (paused) => {
        // An import of localStorage intercepts on this session too.
        if (this.intercepted.has(session)) void this.paused(session, covered, paused);
      });
      session.on('Page.frameNavigated', ({ frame }) => {
        if (covered.mode !== 'off' && frame.loaderId !== covered.lastLoad)
          void this.interceptAgain(session, covered);
      });
      if (this.window.rules.sites.restricted) void this.intercept(session, 'off');
      this.apply(session, covered);
    };
    tab.beforeClose = () => (this.isJudging ? this.silence(tab) : undefined);
    tab.workerGuard = {
      isOn: () => this.isJudging,
      guard(worker, isWaiting) {
        sockets.watch(worker);
        sockets.bind(worker);
        worker.post('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1 });
        // A worker has no WebSocket until its first script is about to run.
        worker.once('Debugger.paused', () => {
          worker.post('Runtime.evaluate', { expression: IN_PAGES });
          worker.post('Debugger.disable');
        });
        if (isWaiting) {
          worker.post('Debugger.enable', {});
          worker.post('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' });
        } else worker.post('Runtime.evaluate', { expression: IN_PAGES });
      },
    };
    for (const session of tab.sessions) add(session);
    tab.on('frame', add).on('frameGone', (session) => this.covered.delete(session));
    void tab.closed.then(() => tab.sessions.map((session) => this.covered.delete(session)));
  }

  /** The journal is empty until this is called. */
  openJournal(): void {
    this.isJournalOn = true;
    void this.applyAll();
  }

  /** Resolves once every request that may write waits for the judge, with what ends that. */
  async judge(judge: Judge, options: JudgeOptions = {}): Promise<() => void> {
    this.judges.set(judge, options);
    await this.applyAll();
    return () => void (this.judges.delete(judge) && this.relaxSoon());
  }

  /** Has the journal keep bodies and answers, and holds nothing. */
  async watch(): Promise<() => void> {
    let isOver = false;
    this.watchers++;
    await this.applyAll();
    return () => {
      if (!isOver) this.watchers--;
      isOver = true;
      this.relaxSoon();
    };
  }

  /** Where a shared worker runs, which sends past the gate and the journal. */
  async originsWithSharedWorker(): Promise<string[]> {
    const [session] = this.covered.keys();
    const found = await session?.send('Target.getTargets', { filter: [{ type: 'shared_worker' }] });
    return found?.targetInfos.flatMap(({ url }) => URL.parse(url)?.origin ?? []) ?? [];
  }

  get isJudging(): boolean {
    return this.judges.size > 0;
  }

  /** Keeps a judge whose work is over until someone acts in the window, or another is kept so. */
  linger(release: () => void): void {
    this.emit('touched');
    this.once('touched', release);
  }

  private get mode(): Mode {
    return this.judges.size ? 'judging' : this.watchers ? 'watching' : 'off';
  }

  /** Once a tab has gone, Chromium lets out what was held, and what its page sends as it is hidden. */
  private async silence(tab: Tab): Promise<void> {
    const refusals = [...this.held]
      .filter(([request]) => request.tab === tab.id)
      .map(([, refuse]) => refuse());
    const stops = tab.sessions.map((session) =>
      session.send('Emulation.setScriptExecutionDisabled', { value: true }),
    );
    await Progress.atMost(SILENCE_MS, Promise.allSettled([...refusals, ...stops]));
  }

  private relaxSoon(): void {
    clearTimeout(this.offTimer);
    this.offTimer = setTimeout(() => void this.applyAll(), STAYS_ON_MS).unref();
  }

  private async applyAll(): Promise<void> {
    for (const [session, covered] of this.covered) this.apply(session, covered);
    await Promise.all([...this.covered.values()].map(({ applied }) => applied));
  }

  // A paused target answers only once it runs, so every command is sent before any is waited for.
  private apply(session: CdpSession, covered: Covered): void {
    const { mode } = this;
    const { feed, sockets, isFed, mode: before } = covered;
    if ((mode === 'off' && !this.isJournalOn && !isFed) || (isFed && mode === before)) return;
    if (!isFed) for (const each of [feed, sockets]) each.watch(session);
    Object.assign(covered, { isFed: true, mode });
    feed.keepsBodies = mode !== 'off';
    feed.enable(session);
    if (mode === before) return;
    covered.lastLoad = undefined;
    const { blind, sites } = this.window.rules;
    // A service worker's requests belong to no tab either.
    session.post('Network.setBypassServiceWorker', {
      bypass: mode === 'judging' || blind || sites.restricted,
    });
    void covered.script?.then(
      (identifier) => identifier && session.post('Page.removeScriptToEvaluateOnNewDocument', { identifier }),
    );
    covered.script = undefined;
    if (mode === 'judging') {
      covered.script = session
        .send('Page.addScriptToEvaluateOnNewDocument', { source: IN_PAGES, runImmediately: true })
        .then(
          ({ identifier }) => identifier,
          () => undefined,
        );
      sockets.bind(session);
      covered.tab.guardWorkers();
    }
    const sent = Promise.all([
      this.intercept(session, mode),
      covered.script,
      before === 'off' && this.interceptAgain(session, covered),
    ]);
    covered.applied = Progress.atMost(ENABLE_MS, sent);
  }

  private async intercept(session: CdpSession, mode: Mode): Promise<void> {
    const types = mode !== 'off' ? GATED : this.window.rules.sites.restricted ? GATED.slice(0, 1) : [];
    const patterns = types.map((resourceType) => ({ resourceType }));
    if (patterns.length) this.intercepted.add(session);
    await (patterns.length
      ? session.send('Fetch.enable', { patterns })
      : session.send('Fetch.disable')
    ).catch(() => {});
  }

  /**
   * Interception misses a document that is arriving as it comes on, and for good. The page tells of its document before
   * the browser knows of it, so this first has the page answer.
   */
  private async interceptAgain(session: CdpSession, covered: Covered): Promise<void> {
    await session.send('Page.getFrameTree').catch(() => {});
    if (covered.mode !== 'off') await this.intercept(session, covered.mode);
  }

  private async paused(session: CdpSession, covered: Covered, paused: Protocol.Fetch.RequestPausedEvent) {
    const { requestId, request: told, resourceType } = paused;
    // A worker's request has no id but the gate's own, which is that of the first hop and a number.
    const networkId = paused.networkId ?? requestId.replace(/\.\d+$/, '');
    if (paused.responseStatusCode !== undefined || paused.responseErrorReason)
      return this.answered(session, covered, paused);
    if (resourceType === 'Document' && !this.window.rules.sites.allows(told.url))
      return session.post('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    if (resourceType === 'Document') covered.lastLoad = networkId;
    const hop = { method: told.method, url: told.url, previous: covered.feed.lastAtGate(networkId) };
    const isAsked = mayWrite(hop) || [...this.judges.values()].some(({ also }) => also?.(hop));
    if (!isAsked || covered.mode === 'off')
      return this.connections.inTurn(hop, () => session.post('Fetch.continueRequest', { requestId }));
    const request = covered.feed.hop('gate', networkId, told, resourceType);
    request.origin = headerOf(told.headers, 'origin');
    request.hasAuthorization = headerOf(told.headers, 'authorization') !== undefined;
    request.frame = resourceType === 'Document' ? paused.frameId : undefined;
    request.isTopLevel = request.frame === request.tab;
    request.isOfWorker = paused.networkId === undefined;
    this.held.set(request, () => {
      this.journal.update(request, { failure: ABANDONED, done: true });
      return session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    });
    if (await this.decide(request).finally(() => this.held.delete(request))) {
      covered.awaited.set(requestId, request);
      return this.connections.inTurn(request, () =>
        session.post('Fetch.continueRequest', { requestId, interceptResponse: true }),
      );
    }
    // A form that is aborted leaves its page as it was.
    session.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }

  private async decide(request: WireRequest): Promise<boolean> {
    this.journal.update(request, { verdict: 'held' });
    const inOrder = [...this.judges].sort(([, a], [, b]) => Number(a.last ?? 0) - Number(b.last ?? 0));
    for (const [judge, { also }] of this.window.hasPerson ? [] : inOrder) {
      if (!this.judges.has(judge) || !(mayWrite(request) || also?.(request))) continue;
      if ((await (async () => judge(request))().catch(() => 'refuse')) === 'pass') continue;
      this.journal.update(request, { verdict: 'refuse', failure: ABANDONED, done: true });
      return false;
    }
    this.journal.update(request, { verdict: 'pass' });
    return true;
  }

  /** The answer is read before the page has it, since the page may leave at once. */
  private async answered(
    session: CdpSession,
    { feed, awaited }: Covered,
    paused: Protocol.Fetch.RequestPausedEvent,
  ) {
    const {
      requestId,
      responseStatusCode: status,
      responseErrorReason: failure,
      responseHeaders = [],
    } = paused;
    const request = awaited.get(requestId);
    awaited.delete(requestId);
    const headers = Object.fromEntries(responseHeaders.map(({ name, value }) => [name, value]));
    const isReadable =
      paused.resourceType !== 'Document' &&
      Math.floor((status ?? 0) / 100) !== 3 &&
      !STREAMS.test(headerOf(headers, 'content-type') ?? '') &&
      !(Number(headerOf(headers, 'content-length')) > LONGEST_ANSWER);
    if (request && status === undefined) this.journal.update(request, { failure, done: true });
    else if (request && status !== undefined) {
      const answer = isReadable
        ? await session.send('Fetch.getResponseBody', { requestId }).then(textOfBody, () => undefined)
        : undefined;
      feed.answered(request, { ...answerOf(status, headers, request.url), answer, failure: undefined });
    }
    session.post('Fetch.continueRequest', { requestId });
  }
}
