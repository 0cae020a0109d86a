import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Logger } from 'pino';
import { PendingCommands } from './commands.ts';
import { browserGone, sessionNotFound } from './errors.ts';
import { idOf, methodOf, sessionOf } from './messages.ts';
import type { Transport } from './transport.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

const ROOT = '';

/** A CDP connection: to Chromium over its pipe, or to a session's gateway inside the daemon. */
export class CdpConnection extends EventEmitter<{ close: [reason: Error] }> {
  /** The session with the browser itself. */
  readonly root: CdpSession;
  private readonly commands: PendingCommands;
  private readonly receivers = new Map<string, (message: Buffer) => void>();
  private closeReason?: Error;

  constructor(
    private readonly transport: Transport,
    private readonly log: Logger,
  ) {
    super();
    this.setMaxListeners(0);
    this.commands = new PendingCommands(transport);
    this.root = new CdpSession(this, ROOT);
    transport.onMessage = (message) => this.guard(() => this.dispatch(message));
    transport.onClose = (reason) => this.close(reason);
  }

  get closed(): boolean {
    return this.closeReason !== undefined;
  }

  send(method: string, params: unknown, sessionId: string): Promise<unknown> {
    if (this.closeReason) return Promise.reject(this.closeReason);
    if (!this.receivers.has(sessionId)) return Promise.reject(sessionNotFound());
    return this.commands.add(method, params, sessionId);
  }

  /** Passes on a message of the gateway's client. Like `Transport.send`, it may ask the caller to wait. */
  forward(message: string): Promise<void> | undefined {
    if (!this.closed) return this.transport.send(message);
  }

  /** `receiver` gets the session's events, and the answers to what was forwarded there, all unparsed. */
  addSession(sessionId: string, receiver: (message: Buffer) => void): void {
    this.receivers.set(sessionId, receiver);
  }

  /** Rejects the session's commands too, because Chromium never answers them once it has ended. */
  removeSession(sessionId: string, reason: Error = sessionNotFound()): void {
    this.receivers.delete(sessionId);
    this.commands.reject(reason, sessionId);
  }

  /** Every command, sent already or later, fails with `reason`. */
  close(reason: Error = browserGone()): void {
    if (this.closeReason) return;
    this.closeReason = reason;
    this.receivers.clear();
    this.commands.reject(reason);
    this.transport.close();
    this.guard(() => this.emit('close', reason));
  }

  /** Runs a listener. If it throws, the other listeners and the messages behind this one are unaffected. */
  guard(listener: () => void): void {
    try {
      listener();
    } catch (error) {
      // The error's other fields could hold an address or text from a blind tab.
      this.log.error({ stack: (error as Error).stack }, 'a CDP listener failed');
    }
  }

  private dispatch(message: Buffer): void {
    const id = idOf(message);
    if (id !== undefined && this.commands.owns(id)) this.commands.answer(JSON.parse(message.toString()));
    else this.receivers.get(sessionOf(message) ?? ROOT)?.(message);
  }
}

/** The commands and events of one target. */
export class CdpSession extends EventEmitter<Events> {
  private endReason?: Error;

  constructor(
    readonly connection: CdpConnection,
    readonly id: string,
  ) {
    super();
    this.setMaxListeners(0);
    connection.addSession(id, (message) => this.receive(message));
  }

  /** The session of a target that was attached through this one. */
  child(id: string): CdpSession {
    return new CdpSession(this.connection, id);
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    if (this.endReason && !this.connection.closed) return Promise.reject(this.endReason);
    return this.connection.send(method, params, this.id) as Promise<Commands[Method]['returnType']>;
  }

  /** Sends a command whose answer doesn't matter: its target may be paused, hung or gone. */
  post<Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void {
    this.send(method, ...params).catch(() => {});
  }

  /** Like `on`, but returns a function that removes the listener. */
  subscribe<Event extends keyof Events>(
    event: Event,
    listener: (...params: Events[Event]) => void,
  ): () => void {
    this.on(event, listener as never);
    return () => void this.off(event, listener as never);
  }

  /** Call it when the target has gone. Every command, sent already or later, fails with `reason`. */
  dispose(reason: Error = sessionNotFound()): void {
    this.endReason ??= reason;
    this.connection.removeSession(this.id, reason);
  }

  private receive(message: Buffer): void {
    const method = methodOf(message) as keyof Events | undefined;
    // An event without a listener is never parsed, so what a blind tab sends never becomes a string here.
    if (!method || !this.listenerCount(method)) return;
    const { params } = JSON.parse(message.toString());
    for (const listener of this.rawListeners(method)) this.connection.guard(() => listener(params));
  }
}
