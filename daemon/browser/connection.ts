import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { ConiferError } from '../contract/errors.ts';
import { atMost } from './deadline.ts';
import { idOf, MessageSplitter, methodOf, sessionOf } from './messages.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

export const SERVER_ERROR = -32000;

/** An error as the protocol carries it. */
export class ProtocolError extends Error {
  constructor(
    message: string,
    readonly code = SERVER_ERROR,
  ) {
    super(message);
  }
}

interface PendingCall {
  sessionId: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

const ROOT = '';
const RESUME_WAIT_MS = 30_000;
const BACKLOG_BYTES = 1024 * 1024;

/**
 * Chromium's debugging pipe. The daemon's own calls have negative ids and those of clients don't, so
 * a client's messages pass through with neither a new id nor a parse.
 */
export class Connection {
  readonly root: CdpSession;
  private readonly receivers = new Map<string, (message: Buffer) => void>();
  private readonly pending = new Map<number, PendingCall>();
  private lastId = 0;
  private ended?: Error;

  constructor(
    private readonly input: Writable,
    output: Readable,
    messageLimit: number,
  ) {
    const splitter = new MessageSplitter(messageLimit, (message) => this.dispatch(message));
    output.on('data', (chunk: Buffer) => splitter.push(chunk));
    const crashed = () =>
      this.end(
        new ConiferError('browser-crashed', 'Chromium ended. Sessions get new windows shortly; try again.'),
      );
    output.on('error', crashed).on('close', crashed);
    input.on('error', crashed);
    this.root = new CdpSession(this, ROOT);
  }

  call(method: string, params: unknown, sessionId: string): Promise<unknown> {
    if (this.ended) return Promise.reject(this.ended);
    if (!this.receivers.has(sessionId)) return Promise.reject(tabClosed());
    // Chromium's ids have 32 bits.
    const id = (this.lastId - 1) | (1 << 31);
    this.lastId = id;
    void this.write(JSON.stringify({ id, method, params, sessionId: sessionId || undefined }));
    return new Promise((resolve, reject) => this.pending.set(id, { sessionId, resolve, reject }));
  }

  /** Returns a promise when Chromium is behind with reading, which resolves once it has this message. */
  write(message: string): Promise<void> | undefined {
    if (this.ended) return;
    if (this.input.writableLength < BACKLOG_BYTES) this.input.write(`${message}\0`);
    else return new Promise((resolve) => this.input.write(`${message}\0`, () => resolve()));
  }

  /** `receiver` gets the session's events, and the answers to what `write` sent there. */
  listen(sessionId: string, receiver: (message: Buffer) => void): void {
    this.receivers.set(sessionId, receiver);
  }

  /**
   * Lets go of a target that was attached automatically. A filter is no way to avoid one: Chromium
   * pauses the workers that it leaves out too, and then nobody can resume them.
   */
  dismiss(sessionId: string, parentId: string): void {
    this.listen(sessionId, () => {});
    atMost(RESUME_WAIT_MS, this.call('Runtime.runIfWaitingForDebugger', {}, sessionId))
      .finally(() => this.call('Target.detachFromTarget', { sessionId }, parentId))
      .catch(() => {})
      .finally(() => this.forget(sessionId));
  }

  /** Chromium never answers the calls of a session that has ended. */
  forget(sessionId: string): void {
    this.receivers.delete(sessionId);
    for (const [id, call] of this.pending) {
      if (call.sessionId !== sessionId) continue;
      this.pending.delete(id);
      call.reject(tabClosed());
    }
  }

  end(reason: Error): void {
    this.ended ??= reason;
    this.receivers.clear();
    for (const call of this.pending.values()) call.reject(reason);
    this.pending.clear();
  }

  private dispatch(message: Buffer): void {
    const id = idOf(message);
    if (id === undefined || id >= 0) {
      this.receivers.get(sessionOf(message) ?? ROOT)?.(message);
      return;
    }
    const call = this.pending.get(id);
    this.pending.delete(id);
    const { result, error } = JSON.parse(message.toString());
    if (error) call?.reject(new ProtocolError(error.message, error.code));
    else call?.resolve(result);
  }
}

export function tabClosed(): ConiferError {
  return new ConiferError('tab-not-found', 'The tab has closed. List the tabs and pick another.');
}

/** The daemon's own session with a target. */
export class CdpSession extends EventEmitter<Events> {
  constructor(
    readonly connection: Connection,
    readonly id: string,
  ) {
    super();
    this.setMaxListeners(0);
    connection.listen(id, (message) => {
      const method = methodOf(message) as keyof Events | undefined;
      // Unheard events are never parsed, so what a blind tab sends never becomes a string here.
      if (method && this.listenerCount(method)) this.emit(method, JSON.parse(message.toString()).params);
    });
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    return this.connection.call(method, params, this.id) as Promise<Commands[Method]['returnType']>;
  }

  /** Sends a call whose answer doesn't matter: its target may be paused, hung or gone. */
  post<Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void {
    this.send(method, ...params).catch(() => {});
  }

  dispose(): void {
    this.connection.forget(this.id);
  }
}
