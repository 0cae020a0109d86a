import type { Protocol } from 'devtools-protocol';
import { methodOf } from '../messages.ts';
import type { Tab, TargetInfo } from '../tab.ts';
import type { GatewayContext } from './context.ts';

/** A client's own session with a tab, or with a frame or worker in it. */
export interface Attachment {
  readonly sessionId: string;
  readonly target: TargetInfo;
  readonly tab: Tab;
  /** The session on which the client heard of it. */
  readonly announcedOn: string | undefined;
  /** Chromium attached it below another, and announces its end itself. */
  readonly nested: boolean;
  /** It keeps its new tab paused until the client lets that run. */
  holding: boolean;
  /** The types of target below it that the client is told of. */
  childTypes?: string[];
}

export interface Listener {
  deliver(message: Buffer): void;
  emit(method: string, params: object, sessionId?: string): void;
}

/** The sessions that one client has in Chromium. It can name no others, and hears no others. */
export class Attachments {
  private readonly all = new Map<string, Attachment>();
  private closed = false;

  constructor(
    private readonly context: GatewayContext,
    private readonly listener: Listener,
  ) {
    context.root.on('Target.detachedFromTarget', this.onDetached);
  }

  get(sessionId: string): Attachment | undefined {
    return this.all.get(sessionId);
  }

  /** With `hold`, a tab that is still paused stays so for this client. */
  async attach(tab: Tab, targetId: string, announcedOn: string | undefined, hold = false): Promise<string> {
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
    const attachment = { sessionId, target, tab, announcedOn, nested: false, holding };
    this.add(attachment);
    const event = { sessionId, targetInfo: target, waitingForDebugger: holding };
    this.listener.emit('Target.attachedToTarget', event, announcedOn);
    if (this.closed || tab.closing) this.detach(attachment);
    return sessionId;
  }

  letRun(attachment: Attachment): void {
    if (attachment.holding) attachment.tab.release();
    attachment.holding = false;
  }

  detach(attachment: Attachment): void {
    const { sessionId, announcedOn, nested } = attachment;
    const { root } = this.context;
    const parent = nested && announcedOn ? announcedOn : root.id;
    root.connection.call('Target.detachFromTarget', { sessionId }, parent).catch(() => {});
    this.end(attachment);
  }

  detachAll(announcedOn: string | undefined): void {
    for (const attachment of this.all.values())
      if (attachment.announcedOn === announcedOn) this.detach(attachment);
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
    this.context.root.connection.listen(attachment.sessionId, (message) => this.receive(attachment, message));
  }

  private end(attachment: Attachment): void {
    const { sessionId, target, announcedOn } = attachment;
    for (const other of this.all.values()) if (other.announcedOn === sessionId) this.end(other);
    this.all.delete(sessionId);
    this.context.root.connection.forget(sessionId);
    this.letRun(attachment);
    this.listener.emit('Target.detachedFromTarget', { sessionId, targetId: target.targetId }, announcedOn);
  }

  private receive(from: Attachment, message: Buffer): void {
    const { connection } = this.context.root;
    const params = () => JSON.parse(message.toString()).params;
    switch (methodOf(message)) {
      case 'Target.attachedToTarget': {
        const { sessionId, targetInfo: target }: Protocol.Target.AttachedToTargetEvent = params();
        if (!from.childTypes?.includes(target.type)) {
          connection.dismiss(sessionId, from.sessionId);
          return;
        }
        this.add({
          sessionId,
          target,
          tab: from.tab,
          announcedOn: from.sessionId,
          nested: true,
          holding: false,
        });
        break;
      }
      case 'Target.detachedFromTarget':
        this.onDetached(params());
        connection.forget(params().sessionId);
        return;
      case 'Target.targetInfoChanged':
        if (!from.childTypes?.includes(params().targetInfo.type)) return;
        break;
      case 'Fetch.requestPaused':
        if (this.context.window.rules.sites.restricted && this.blocks(from, params())) return;
        break;
    }
    this.listener.deliver(message);
  }

  /** A client intercepts ahead of the daemon, and could make up a page for a site off the list. */
  private blocks({ sessionId }: Attachment, paused: Protocol.Fetch.RequestPausedEvent): boolean {
    const { root, window } = this.context;
    if (paused.resourceType !== 'Document' || window.rules.sites.allows(paused.request.url)) return false;
    const failure = { requestId: paused.requestId, errorReason: 'BlockedByClient' };
    root.connection.call('Fetch.failRequest', failure, sessionId).catch(() => {});
    return true;
  }
}
