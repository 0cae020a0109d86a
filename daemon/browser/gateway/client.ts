import { randomBytes } from 'node:crypto';
import { ConiferError, messageOf } from '../../contract/errors.ts';
import { CdpError, INVALID_REQUEST, METHOD_NOT_FOUND, SERVER_ERROR, sessionNotFound } from '../cdp/errors.ts';
import type { TargetInfo } from '../tab.ts';
import { drivesPage, needsCookieAccess, passesInBrowser, passesInTab } from './allowed.ts';
import { ANSWERS } from './answers.ts';
import { type Attachment, Attachments } from './attachments.ts';
import { BrowserContexts } from './browser-contexts.ts';
import { BrowserTargetSession } from './browser-target.ts';
import { CHECKS, type Checked } from './checks.ts';
import type { CommandContext, Params } from './command-context.ts';
import type { GatewayContext } from './context.ts';
import { notHeld, Takeover } from './takeover.ts';

/** The other end of a connection to the gateway. */
export interface Peer {
  send(message: Buffer | string): void;
  close(reason?: ConiferError): void;
  /** It is a part of the daemon, which may follow what a person does. */
  own?: boolean;
}

interface Request {
  id: number;
  method: string;
  params: Params;
  sessionId?: string;
}

/** Chromium closes its pipe, and with it every session, on a message of 100 MiB. */
const MAX_REQUEST_BYTES = 96 * 1024 * 1024;

function parse(text: string): Request {
  const { id, method, params, sessionId } = JSON.parse(text) ?? {};
  const wellFormed =
    Number.isInteger(id) &&
    id >= 0 &&
    id < 2 ** 31 &&
    typeof method === 'string' &&
    typeof (params ?? {}) === 'object' &&
    typeof (sessionId ?? '') === 'string';
  if (wellFormed) return { id, method, params: params ?? {}, sessionId: sessionId || undefined };
  throw new Error('A message needs an id from 0 to 2^31 - 1, a method, and params that are an object.');
}

/** One connection to the gateway: to its peer, a browser that holds only the session's tabs. */
export class GatewayClient {
  readonly contexts: BrowserContexts;
  readonly takeover?: Takeover;
  private readonly attachments: Attachments;
  private readonly browserSessions = new Map<string | undefined, BrowserTargetSession>();
  /** Set while a check is under way, which later commands must not overtake. */
  private waiting?: Promise<void>;
  private closed = false;

  constructor(
    private readonly context: GatewayContext,
    private readonly peer: Peer,
    private readonly onClosed: () => void,
  ) {
    this.contexts = new BrowserContexts(context.window);
    if (!peer.own) this.takeover = new Takeover(context, this);
    this.attachments = new Attachments(context, this);
  }

  /** Returns a promise when the peer should send no more until that resolves. */
  receive(text: string): Promise<void> | undefined {
    const work = this.waiting ? this.waiting.then(() => this.handle(text)) : this.handle(text);
    if (!work) return;
    const waiting = work.then(() => {
      if (this.waiting === waiting) this.waiting = undefined;
    });
    this.waiting = waiting;
    return waiting;
  }

  deliver(message: Buffer | string): void {
    if (!this.closed) this.peer.send(message);
  }

  emit(method: string, params: object, sessionId?: string): void {
    if (method === 'Target.detachedFromTarget' && 'sessionId' in params)
      this.dropBrowserSession(params.sessionId);
    const about = 'targetInfo' in params && {
      targetInfo: this.contexts.describe(params.targetInfo as TargetInfo),
    };
    this.deliver(JSON.stringify({ method, params: { ...params, ...about }, sessionId }));
  }

  emitDownloadEvent(method: string, params: object): void {
    if (this.takeover?.withholdsDownload(method, params)) return;
    for (const { id, downloadEventsEnabled } of this.browserSessions.values())
      if (downloadEventsEnabled) this.emit(method, params, id);
  }

  openBrowserSession(): string {
    const sessionId = randomBytes(16).toString('hex').toUpperCase();
    this.browserSession(sessionId);
    return sessionId;
  }

  closeBrowserSession(sessionId: string): boolean {
    if (!this.browserSessions.has(sessionId)) return false;
    this.attachments.detachAll(sessionId);
    return true;
  }

  closeAfterAnswer(): void {
    setImmediate(() => this.close());
  }

  close(reason?: ConiferError): void {
    if (this.closed) return;
    this.closed = true;
    this.attachments.close();
    this.contexts.close();
    this.takeover?.close();
    for (const session of this.browserSessions.values()) session.close();
    this.peer.close(reason);
    this.onClosed();
  }

  private handle(text: string): Promise<void> | undefined {
    if (this.closed) return;
    let request: Request;
    try {
      request = parse(text);
    } catch (error) {
      this.deliver(JSON.stringify({ error: { code: INVALID_REQUEST, message: messageOf(error) } }));
      return;
    }
    try {
      return this.route(request)?.catch((error) => this.refuse(request, error));
    } catch (error) {
      this.refuse(request, error);
    }
  }

  private route(request: Request): Promise<void> | undefined {
    const { method, params, sessionId } = request;
    const attachment = sessionId ? this.attachments.get(sessionId) : undefined;
    if (sessionId && !attachment && !this.browserSessions.has(sessionId)) throw sessionNotFound();
    this.assertPermitted(method);
    if (method.startsWith('Input.')) this.context.window.gate.emit('touched');
    if (attachment) this.context.window.keepDrawing(attachment.tab);
    const isKnown = passesInTab(method) || passesInBrowser(method) || Object.hasOwn(CHECKS, method);
    const inItsPlace = isKnown && this.takeover?.answer(method, params, attachment);
    if (inItsPlace) return void this.answer(request, inItsPlace);
    if (method.startsWith('Storage.') && this.contexts.has(params.browserContextId)) {
      if (method === 'Storage.clearCookies')
        throw new ConiferError(
          'forbidden',
          "A new context has the Computer's cookies, and clearing them would sign every session out.",
        );
      params.browserContextId = undefined;
    }

    if (attachment && Object.hasOwn(CHECKS, method)) {
      const checked = CHECKS[method]?.(params, { ...this.contextFor(sessionId, attachment), attachment });
      if (checked instanceof Promise) return checked.then((result) => this.forward(request, result));
      return this.forward(request, checked);
    }
    if (attachment && method === 'Input.dispatchMouseEvent') this.contexts.noteClick(attachment.tab, params);
    if (attachment && passesInTab(method)) return this.forward(request);
    if (Object.hasOwn(ANSWERS, method)) {
      this.answer(request, ANSWERS[method]?.(params, this.contextFor(sessionId, attachment)));
    } else if (passesInBrowser(method)) {
      const { root } = this.context;
      this.answer(request, root.connection.send(method, params, root.id));
    } else {
      const where = passesInTab(method) ? 'outside a tab: attach to one first' : 'to a Conifer session';
      const advice = /^(Browser\.\w*Permission|Security\.)/.test(method)
        ? " It would reach every session: use the Computer's settings."
        : '';
      throw new CdpError(`'${method.slice(0, 100)}' is not allowed ${where}.${advice}`, METHOD_NOT_FOUND);
    }
  }

  private assertPermitted(method: string): void {
    if (this.context.window.held && drivesPage(method)) throw notHeld();
    if (!this.context.cookieAccess && needsCookieAccess(method)) {
      const message = `${method} reaches the cookies of every session. Create the session with "cookie_access": true.`;
      throw new ConiferError('forbidden', message);
    }
  }

  /** The checked command is serialised again, so Chromium can't read the client's bytes in another way. */
  private forward(request: Request, checked?: Checked): Promise<void> | undefined {
    const { connection } = this.context.root;
    const message = JSON.stringify({ ...request, ...checked });
    if (message.length * 3 > MAX_REQUEST_BYTES && Buffer.byteLength(message) > MAX_REQUEST_BYTES)
      throw new CdpError('Chromium takes no message of over 96 MiB. Send less at a time.');
    return connection.forward(message);
  }

  private answer(request: Request, result: unknown): void {
    const { id, sessionId } = request;
    Promise.resolve(result).then(
      (value) => this.deliver(JSON.stringify({ id, result: value ?? {}, sessionId })),
      (error) => this.refuse(request, error),
    );
  }

  private refuse({ id, sessionId }: Request, cause: unknown): void {
    const code = cause instanceof CdpError ? cause.code : SERVER_ERROR;
    // Libraries pass on only the message, so that carries the error's type.
    const message = cause instanceof ConiferError ? `${cause.slug}: ${cause.message}` : messageOf(cause);
    this.deliver(JSON.stringify({ id, error: { code, message }, sessionId }));
  }

  private contextFor(sessionId: string | undefined, attachment: Attachment | undefined): CommandContext {
    const { context, attachments, contexts } = this;
    return {
      ...context,
      attachment,
      attachments,
      contexts,
      browser: this.browserSession(sessionId),
      client: this,
    };
  }

  private browserSession(id: string | undefined): BrowserTargetSession {
    const session =
      this.browserSessions.get(id) ??
      new BrowserTargetSession(id, this.context.window, this.attachments, this);
    this.browserSessions.set(id, session);
    return session;
  }

  private dropBrowserSession(id: unknown): void {
    this.browserSessions.get(String(id))?.close();
    this.browserSessions.delete(String(id));
  }
}
