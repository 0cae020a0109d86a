import type { Protocol } from 'devtools-protocol';
import { resumeAndDetach } from '../cdp/detach.ts';
import { methodOf } from '../cdp/messages.ts';
import type { Tab, TargetInfo } from '../tab.ts';
import type { BrowserContexts } from './browser-contexts.ts';
import type { GatewayContext } from './context.ts';

/** A client's own session with a tab, or with a frame or worker in it. */
export interface Attachment {
  readonly sessionId: string;
  readonly target: TargetInfo;
  readonly tab: Tab;
  /** The session on which it was announced to the client. */
  readonly parentSessionId: string | undefined;
  /** Chromium attached it automatically below another attachment, and announces its end itself. */
  readonly nested: boolean;
  /** It keeps its new tab paused until the client lets that run. */
  holding: boolean;
  /** The types of target below it that the client is told of. */
  childTypes?: string[];
}

export interface ClientOutput {
  readonly contexts: BrowserContexts;
  readonly takeover?: {
    readonly active: boolean;
    withholds(from: Attachment, method: string | undefined, params: () => Record<string, unknown>): boolean;
  };
  deliver(message: Buffer): void;
  emit(method: string, params: object, sessionId?: string): void;
}

/** The sessions that one client has in Chromium. It can neither use any other nor get its events. */
export class Attachments {
  private readonly all = new Map<string, Attachment>();
  private closed = false;

  constructor(
    private readonly context: GatewayContext,
    private readonly output: ClientOutput,
  ) {
    context.root.on('Target.detachedFromTarget', this.onDetached);
  }

  get(sessionId: string): Attachment | undefined {
    return this.all.get(sessionId);
  }

  /** With `hold`, a tab that is still paused stays so for this client. */
  async attach(
    tab: Tab,
    targetId: string,
    parentSessionId: string | undefined,
    hold = false,
  ): Promise<string> {
    const { root } = this.context;
    const holding = hold && tab.paused;
    if (holding) tab.hold();
    const [{ sessionId }, { targetInfo: target }] = await Promise.all([
      root.send('Target.attachToTarget', { targetId, flatten: true }),
      root.send('Target.getTargetInfo', { targetId }),
    ]).catch((error) => {
      if (holding) tab.release();
      throw error;
    });
    const attachment = { sessionId, target, tab, parentSessionId, nested: false, holding };
    this.add(attachment);
    const event = { sessionId, targetInfo: target, waitingForDebugger: holding };
    this.output.emit('Target.attachedToTarget', event, parentSessionId);
    if (this.closed || tab.closing) this.detach(attachment);
    return sessionId;
  }

  resume(attachment: Attachment): void {
    if (attachment.holding) attachment.tab.release();
    attachment.holding = false;
  }

  detach(attachment: Attachment): void {
    const { sessionId, parentSessionId, nested } = attachment;
    const { root } = this.context;
    const parent = nested && parentSessionId ? parentSessionId : root.id;
    root.connection.send('Target.detachFromTarget', { sessionId }, parent).catch(() => {});
    this.end(attachment);
  }

  detachAll(parentSessionId: string | undefined): void {
    for (const attachment of this.all.values())
      if (attachment.parentSessionId === parentSessionId) this.detach(attachment);
  }

  close(): void {
    this.closed = true;
    this.context.root.off('Target.detachedFromTarget', this.onDetached);
    for (const attachment of this.all.values()) if (!attachment.nested) this.detach(attachment);
  }

  private readonly onDetached = ({ sessionId }: Protocol.Target.DetachedFromTargetEvent): void => {
    const attachment = this.all.get(sessionId);
    if (attachment) this.end(attachment);
  };

  private add(attachment: Attachment): void {
    this.all.set(attachment.sessionId, attachment);
    this.context.root.connection.addSession(attachment.sessionId, (message) =>
      this.receive(attachment, message),
    );
  }

  private end(attachment: Attachment): void {
    const { sessionId, target, parentSessionId } = attachment;
    for (const other of this.all.values()) if (other.parentSessionId === sessionId) this.end(other);
    this.all.delete(sessionId);
    attachment.tab.clientsWithAuthenticators.delete(sessionId);
    this.context.root.connection.removeSession(sessionId);
    this.resume(attachment);
    this.output.emit('Target.detachedFromTarget', { sessionId, targetId: target.targetId }, parentSessionId);
  }

  private receive(from: Attachment, message: Buffer): void {
    const { connection } = this.context.root;
    const params = () => JSON.parse(message.toString()).params;
    const method = methodOf(message);
    switch (method) {
      case 'Target.attachedToTarget': {
        const { sessionId, targetInfo: target }: Protocol.Target.AttachedToTargetEvent = params();
        if (!from.childTypes?.includes(target.type)) {
          // Any session's word lets a worker run, and the gate has yet to get into this one.
          if (target.type === 'worker' && from.tab.workerGuard?.isOn())
            connection.send('Target.detachFromTarget', { sessionId }, from.sessionId).catch(() => {});
          else resumeAndDetach(connection, sessionId, from.sessionId);
          return;
        }
        this.add({
          sessionId,
          target,
          tab: from.tab,
          parentSessionId: from.sessionId,
          nested: true,
          holding: false,
        });
        if (!this.output.contexts.ids.length) break;
        this.output.emit('Target.attachedToTarget', params(), from.sessionId);
        return;
      }
      case 'Target.detachedFromTarget':
        this.onDetached(params());
        connection.removeSession(params().sessionId);
        return;
      case 'Target.targetInfoChanged':
        if (!from.childTypes?.includes(params().targetInfo.type)) return;
        break;
      case 'Fetch.requestPaused':
        if (this.context.window.rules.sites.restricted && this.blocks(from, params())) return;
        break;
    }
    if (this.output.takeover?.withholds(from, method, params)) return;
    this.output.deliver(this.context.credentials.mask(message));
  }

  /** A client intercepts ahead of the daemon, and could make up a page for a site off the list. */
  private blocks({ sessionId }: Attachment, paused: Protocol.Fetch.RequestPausedEvent): boolean {
    const { root, window } = this.context;
    if (paused.resourceType !== 'Document' || window.rules.sites.allows(paused.request.url)) return false;
    const failure = { requestId: paused.requestId, errorReason: 'BlockedByClient' };
    root.connection.send('Fetch.failRequest', failure, sessionId).catch(() => {});
    return true;
  }
}
