import type { Protocol } from 'devtools-protocol';
import { ConiferError } from '../../contract/errors.ts';
import { canWait, leavesAlone } from './allowed.ts';
import type { Attachment, ClientOutput } from './attachments.ts';
import type { Params } from './command-context.ts';
import type { GatewayContext } from './context.ts';
import { asThrown, underGuard, verdictOn } from './page-scripts.ts';

const RUNS_A_SCRIPT = ['Runtime.evaluate', 'Runtime.callFunctionOn'];
const PERSONS_EVENTS = ['Page.fileChooserOpened', 'Page.downloadWillBegin', 'Page.downloadProgress'];

export const notHeld = () =>
  new ConiferError('control-not-held', 'A person has control of this session. Wait until they hand it back.');

const refusedScript = () => asThrown(`${notHeld().slug}: ${notHeld().message}`);

/** Keeps one outside client from what a person does, and from what they see, while they have control. */
export class Takeover {
  private readonly settings = new Map<string, () => void>();
  /** The attachments that have not been told of the dialog that is open. */
  private readonly untold = new Set<Attachment>();
  private readonly downloads = new Set<unknown>();

  constructor(
    private readonly context: GatewayContext,
    private readonly output: Pick<ClientOutput, 'emit'>,
  ) {
    context.window.on('released', this.onReleased);
  }

  get active(): boolean {
    return this.context.window.held;
  }

  /** The answer to a command that doesn't go on as usual. It throws for one that is refused. */
  answer(method: string, params: Params, attachment: Attachment | undefined): object | undefined {
    if (!this.active || leavesAlone(method)) return undefined;
    if (!attachment) throw notHeld();
    const { sessionId } = attachment;
    if (canWait(method)) {
      const key = `${sessionId} ${method}`;
      this.settings.delete(key);
      this.settings.set(key, () => this.post(method, params, sessionId));
      return {};
    }
    if (method === 'Page.captureScreenshot') return this.screenshot(params, sessionId);
    if (method === 'Page.addScriptToEvaluateOnNewDocument') {
      // A new frame gets the scripts that its page has had since before.
      if (attachment.target.type === 'iframe' || verdictOn(params) === 'run') return undefined;
    } else if (RUNS_A_SCRIPT.includes(method)) {
      return {
        run: () => undefined,
        skip: () => ({ result: { type: 'undefined' } }),
        refuse: refusedScript,
        guard: () => this.guarded(method, params, sessionId),
      }[verdictOn(params)]();
    }
    throw notHeld();
  }

  /** Whether an event of a tab is the person's. What would wait for the client is sent on its way. */
  withholds(from: Attachment, method: string | undefined, params: () => Params): boolean {
    if (method === 'Page.javascriptDialogClosed') return this.untold.delete(from);
    if (!this.active) return false;
    const goOn = (command: string, more = {}) =>
      this.post(command, { requestId: params().requestId, ...more }, from.sessionId);
    if (method === 'Page.javascriptDialogOpening') this.untold.add(from);
    else if (method === 'Fetch.requestPaused') goOn('Fetch.continueRequest');
    else if (method === 'Fetch.authRequired')
      goOn('Fetch.continueWithAuth', { authChallengeResponse: { response: 'Default' } });
    else if (method === 'Debugger.paused') goOn('Debugger.resume');
    else return PERSONS_EVENTS.includes(method ?? '');
    return true;
  }

  /** A download is the person's to its end. */
  withholdsDownload(method: string, { guid, state }: { guid?: string; state?: string }): boolean {
    if (this.active && method === 'Browser.downloadWillBegin') this.downloads.add(guid);
    return state && state !== 'inProgress' ? this.downloads.delete(guid) : this.downloads.has(guid);
  }

  close(): void {
    this.context.window.off('released', this.onReleased);
  }

  private readonly onReleased = (): void => {
    for (const apply of this.settings.values()) apply();
    for (const { tab, sessionId } of this.untold)
      if (tab.dialog) this.output.emit('Page.javascriptDialogOpening', tab.dialog, sessionId);
    this.settings.clear();
    this.untold.clear();
  };

  private async guarded(method: string, params: Params, sessionId: string): Promise<object> {
    const sent = this.send(method, underGuard(params), sessionId);
    const answer = (await sent) as Protocol.Runtime.EvaluateResponse;
    const thrown = answer.exceptionDetails?.exception?.description ?? '';
    return /^(EvalError: Possible side-effect|SyntaxError)/.test(thrown) ? refusedScript() : answer;
  }

  /** For any part but the one in sight, Chromium would resize the page. */
  private async screenshot({ clip, format, quality, captureBeyondViewport }: Params, sessionId: string) {
    const metrics = await this.send('Page.getLayoutMetrics', {}, sessionId);
    const view = (metrics as Protocol.Page.GetLayoutMetricsResponse).cssVisualViewport;
    const { x = view.pageX, y = view.pageY, width, height } = (clip ?? {}) as Partial<Protocol.Page.Viewport>;
    // A clip takes in the scroll bars, which the viewport leaves out.
    const fits = (asked: number | undefined, shown: number) => Math.abs((asked ?? shown) - shown) < 20;
    const isInSight =
      x === view.pageX &&
      y === view.pageY &&
      fits(width, view.clientWidth) &&
      fits(height, view.clientHeight);
    if (!isInSight || (captureBeyondViewport && !clip)) throw notHeld();
    return this.send('Page.captureScreenshot', { format, quality, fromSurface: true }, sessionId);
  }

  private send(method: string, params: Params, sessionId: string): Promise<unknown> {
    return this.context.root.connection.send(method, params, sessionId);
  }

  private post(method: string, params: Params, sessionId: string): void {
    this.send(method, params, sessionId).catch(() => {});
  }
}
