import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import { ConiferError } from '../contract/errors.ts';
import { Progress } from '../util/progress.ts';
import { BackgroundDrawing } from './background-drawing.ts';
import type { CdpSession } from './cdp/connection.ts';
import { resumeAndDetach } from './cdp/detach.ts';
import { CdpError, tabClosed } from './cdp/errors.ts';
import { FrameArrivals } from './frame-arrivals.ts';
import { adviceFor } from './load-errors.ts';
import { TabLoads } from './tab-loads.ts';
import { enforce, type TabRules } from './tab-rules.ts';
import { captureThumbnail } from './thumbnail.ts';
import { WORLD } from './world.ts';

export type TargetInfo = Protocol.Target.TargetInfo;

/** A Chromium that has lost X aborts its loads, a moment before the daemon hears of that. */
export const ABORTED = { errorText: 'net::ERR_ABORTED', crashNoticeMs: 1000 };
const LOAD_WAIT_MS = 10_000;
/** This is longer than Chromium waits for a hung page, since each request to close restarts that wait. */
const CLOSE_AGAIN_MS = 750;
/** A frame that started a download may be gone by the time that Chromium reports it. */
const REMEMBERED_FRAMES = 64;

/** The policy blocks an address such as `mailto:` too, but it would replace the page with an error page. */
const IGNORE_OTHER_SCHEMES = `navigation.addEventListener('navigate', (event) => {
  if (!/^(https?|data|blob|about):/.test(event.destination.url)) event.preventDefault();
})`;

/** An error status with an empty body is still the site's answer, and so is its request for a password. */
const HTTP_ERRORS = ['net::ERR_HTTP_RESPONSE_CODE_FAILURE', 'net::ERR_INVALID_AUTH_CREDENTIALS'];

function loadFailure(reason: string): ConiferError {
  if (reason === 'net::ERR_BLOCKED_BY_CLIENT') {
    const message = "The page redirects to a site that is not among this session's allowed_sites.";
    return new ConiferError('site-not-allowed', `${message} Use a session whose list has it.`);
  }
  return new ConiferError('navigation-failed', `The page did not load (${reason}). ${adviceFor(reason)}`);
}

function deferred(): [Promise<void>, () => void] {
  let settle = () => {};
  const promise = new Promise<void>((resolve) => {
    settle = resolve;
  });
  return [promise, settle];
}

/** A tab, with the daemon's own sessions on it. It starts paused, and runs once nothing holds it. */
export class Tab extends EventEmitter<{
  changed: [TargetInfo];
  activated: [];
  crashed: [Protocol.Target.TargetCrashedEvent];
  /** A cross-site frame has brought a session of its own, and is still paused. */
  frame: [CdpSession];
  frameGone: [CdpSession];
  fileChooser: [Protocol.Page.FileChooserOpenedEvent, CdpSession];
}> {
  readonly id: string;
  readonly closed: Promise<void>;
  readonly loads: TabLoads;
  readonly drawing: BackgroundDrawing;
  label?: string;
  /** Rises at each activation, so the tab of a window that has the highest is in front. */
  activation = 0;
  dialog?: Protocol.Page.JavascriptDialogOpeningEvent;
  closing = false;
  beforeClose?: () => Promise<void> | undefined;
  /** While it is on, a worker is guarded before it runs. */
  workerGuard?: { isOn(): boolean; guard(worker: CdpSession, isWaiting: boolean): void };
  /** The sessions of CDP clients that have added an authenticator of their own. */
  readonly clientsWithAuthenticators = new Set<string>();

  /** The sessions on its cross-site frames, by target id. */
  private readonly remoteFrames = new Map<string, CdpSession>();
  /** Its own and its cross-site frames', by target id. */
  private readonly arrivals = new Map<string, FrameArrivals>();
  /** By session id. They stay attached, since to be told of them again could strand a frame. */
  private readonly unguardedWorkers = new Map<string, CdpSession>();
  private readonly frames = new Set<string>();
  private readonly formerFrames: string[] = [];
  private holds = 1;
  private rules?: TabRules;
  private interceptsFiles = false;
  private pendingThumbnail?: Promise<Buffer>;
  private readonly running: Promise<void>;
  private readonly markRunning: () => void;
  private readonly markClosed: () => void;

  constructor(
    readonly session: CdpSession,
    public page: TargetInfo,
    /** The target of type `tab` around the page, which Puppeteer attaches to. */
    public tabTarget: TargetInfo | undefined,
  ) {
    super();
    this.id = page.targetId;
    this.loads = new TabLoads(session, this.id);
    this.drawing = new BackgroundDrawing(session);
    this.on('activated', () => this.drawing.stop());
    [this.running, this.markRunning] = deferred();
    [this.closed, this.markClosed] = deferred();
    session.on('Page.javascriptDialogOpening', (dialog) => {
      this.dialog = dialog;
    });
    session.on('Page.javascriptDialogClosed', () => {
      this.dialog = undefined;
    });
    session.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    session.post('Page.addScriptToEvaluateOnNewDocument', {
      source: IGNORE_OTHER_SCHEMES,
      worldName: WORLD,
    });
    this.arrivals.set(this.id, new FrameArrivals(session, this.id));
    this.watch(session);
  }

  get paused(): boolean {
    return this.holds > 0;
  }

  get hasRules(): boolean {
    return this.rules !== undefined;
  }

  /** Its own, and those on its cross-site frames. */
  get sessions(): CdpSession[] {
    return [this.session, ...this.remoteFrames.values()];
  }

  get targets(): TargetInfo[] {
    return this.tabTarget ? [this.tabTarget, this.page] : [this.page];
  }

  hasTarget(targetId: string): boolean {
    return targetId === this.id || targetId === this.tabTarget?.targetId || this.remoteFrames.has(targetId);
  }

  hadFrame(frameId: string): boolean {
    return frameId === this.id || this.frames.has(frameId) || this.formerFrames.includes(frameId);
  }

  /** Puts the tab under its owner's rules. This comes before any page loads in it. */
  applyRules(rules: TabRules): void {
    this.rules = rules;
    enforce(this.session, rules);
    // Chromium's own request for a security key would block the page.
    this.session.post('WebAuthn.enable', { enableUI: false });
  }

  /** What a `Target.setAutoAttach` on that target has to wait for. */
  framesArrived(targetId: string): Promise<unknown> | undefined {
    return this.arrivals.get(targetId)?.done();
  }

  /** Guards those that started while the guard was off. */
  guardWorkers(): void {
    for (const worker of this.unguardedWorkers.values()) this.guardWorker(worker, false);
    this.unguardedWorkers.clear();
  }

  /** Keeps a paused tab so until a matching `release`. */
  hold(): void {
    this.holds++;
  }

  release(): void {
    if (!this.paused || --this.holds > 0) return;
    this.session.post('Runtime.runIfWaitingForDebugger');
    this.markRunning();
  }

  /** Readies a new, blank tab, and loads a page. Resolves when that can be read, or is still loading after a while. */
  async load(url: string): Promise<void> {
    if (url === 'about:blank' && this.paused) return;
    const [parsed, markParsed] = deferred();
    const [crashed, markCrashed] = deferred();
    // The page's events may come in one read with the answer, so these listen from before the command.
    const committed = ({ frame }: Protocol.Page.FrameNavigatedEvent) => {
      if (!frame.parentId && frame.url !== 'about:blank')
        this.session.once('Page.domContentEventFired', markParsed);
    };
    this.session.on('Page.frameNavigated', committed);
    this.on('crashed', markCrashed);
    const loading = async () => {
      await this.running;
      // A navigation that overtakes the commands which set a tab up loses their effect, or crashes the page.
      await this.session.send('Runtime.runIfWaitingForDebugger');
      if (url === 'about:blank') return;
      const { errorText, isDownload, loaderId } = await this.session.send('Page.navigate', { url });
      if (isDownload || !loaderId) return;
      if (errorText === ABORTED.errorText) await delay(ABORTED.crashNoticeMs);
      if (errorText && !HTTP_ERRORS.includes(errorText)) throw loadFailure(errorText);
      await Promise.race([parsed, this.closed]);
      await this.refresh();
    };
    const crash = crashed.then(() => {
      throw new ConiferError('page-crashed', 'The page crashed as it loaded. Try again.');
    });
    try {
      await Progress.atMost(LOAD_WAIT_MS, Promise.race([loading(), crash]));
    } catch (error) {
      if (error instanceof CdpError) throw this.closing ? tabClosed() : loadFailure(error.message);
      throw error;
    } finally {
      this.session.off('Page.frameNavigated', committed).off('Page.domContentEventFired', markParsed);
      this.off('crashed', markCrashed);
    }
  }

  /** One at a time, so that commands don't pile up on a hung page. */
  thumbnail(): Promise<Buffer> {
    this.pendingThumbnail ??= captureThumbnail(this.session).finally(() => {
      this.pendingThumbnail = undefined;
    });
    return this.pendingThumbnail;
  }

  interceptFiles(enabled: boolean): void {
    if (enabled === this.interceptsFiles) return;
    this.interceptsFiles = enabled;
    for (const session of this.sessions) session.post('Page.setInterceptFileChooserDialog', { enabled });
  }

  update(info: TargetInfo): void {
    if (info.targetId === this.id) this.page = info;
    else this.tabTarget = info;
    this.emit('changed', info);
  }

  /** Closes it without asking its page, also when that hangs. */
  async close(): Promise<void> {
    this.closing = true;
    const before = this.beforeClose?.();
    if (before) await before;
    const ask = () => this.session.connection.root.post('Target.closeTarget', { targetId: this.id });
    ask();
    // Chromium forgets the request if a navigation commits meanwhile.
    const again = setInterval(ask, CLOSE_AGAIN_MS);
    return this.closed.finally(() => clearInterval(again));
  }

  dispose(): void {
    this.closing = true;
    this.drawing.stop();
    for (const session of [...this.sessions, ...this.unguardedWorkers.values()]) session.dispose(tabClosed());
    this.markRunning();
    this.markClosed();
  }

  /** CDP has no event for a new title. */
  async refresh(): Promise<void> {
    const { targetInfo } = await this.session.connection.root.send('Target.getTargetInfo', {
      targetId: this.id,
    });
    if (targetInfo.title !== this.page.title || targetInfo.url !== this.page.url) this.update(targetInfo);
  }

  private guardWorker(worker: CdpSession, isWaiting: boolean): void {
    this.workerGuard?.guard(worker, isWaiting);
    // It may start workers of its own.
    this.watch(worker);
  }

  // A paused target answers some commands only once it runs, so nothing here waits. Chromium takes them in order.
  private watch(session: CdpSession): void {
    session.on('Page.frameAttached', ({ frameId }) => this.frames.add(frameId));
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason !== 'remove' || !this.frames.delete(frameId)) return;
      if (this.formerFrames.push(frameId) > REMEMBERED_FRAMES) this.formerFrames.shift();
    });
    session.on('Page.fileChooserOpened', (event) => this.emit('fileChooser', event, session));
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo, waitingForDebugger }) => {
      if (targetInfo.type === 'worker') {
        const worker = session.child(sessionId);
        if (this.workerGuard?.isOn()) this.guardWorker(worker, waitingForDebugger);
        else this.unguardedWorkers.set(sessionId, worker);
        return worker.post('Runtime.runIfWaitingForDebugger');
      }
      if (targetInfo.type !== 'iframe') return resumeAndDetach(session.connection, sessionId, session.id);
      const frame = session.child(sessionId);
      this.remoteFrames.set(targetInfo.targetId, frame);
      this.arrivals.set(targetInfo.targetId, new FrameArrivals(frame, targetInfo.targetId));
      this.watch(frame);
      this.loads.watch(frame);
      if (this.rules) enforce(frame, this.rules);
      this.emit('frame', frame);
      if (this.interceptsFiles) frame.post('Page.setInterceptFileChooserDialog', { enabled: true });
      frame.post('Runtime.runIfWaitingForDebugger');
    });
    session.on('Target.detachedFromTarget', ({ sessionId }) => {
      session.connection.removeSession(sessionId);
      this.unguardedWorkers.delete(sessionId);
      for (const [targetId, frame] of this.remoteFrames) {
        if (frame.id !== sessionId) continue;
        frame.dispose(tabClosed());
        this.remoteFrames.delete(targetId);
        this.arrivals.delete(targetId);
        this.emit('frameGone', frame);
      }
    });
    session.post('Page.enable', {});
    session.post('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  }
}
