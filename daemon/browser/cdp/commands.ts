import Chrome from 'chrome-remote-interface/lib/chrome.js';
import { ConiferError, type ErrorSlug, errorTypes } from '../../contract/errors.ts';
import { CdpError } from './errors.ts';
import type { Transport } from './transport.ts';

/** Chromium's message ids are signed 32-bit numbers. */
const ID_COUNT = 2 ** 31 - 1;

/** The gateway's own refusals begin with their error type. */
function errorOf({ message, code }: { message: string; code: number }): Error {
  const [, slug = '', text = ''] = /^([a-z-]+): (.*)/s.exec(message) ?? [];
  return Object.hasOwn(errorTypes, slug)
    ? new ConiferError(slug as ErrorSlug, text)
    : new CdpError(message, code);
}

/**
 * Sends commands and matches them with their answers, through chrome-remote-interface. The library's public
 * interface can only dial a WebSocket, so this subclass gives it a transport in place of one.
 */
export class PendingCommands extends Chrome {
  private readonly sessionIds = new Map<number, string>();
  private count = 0;

  constructor(private readonly transport: Transport) {
    super();
    this._ws = {
      send(message, sent) {
        sent();
        void transport.send(message);
      },
    };
  }

  async add(method: string, params: unknown, sessionId: string): Promise<unknown> {
    this.count = (this.count % ID_COUNT) + 1;
    this._nextCommandId = this.count * this.transport.idSign;
    this.sessionIds.set(this._nextCommandId, sessionId);
    try {
      return await this.send(method, params, sessionId || undefined);
    } catch (error) {
      const { response } = error as { response: Error | { message: string; code: number } };
      throw response instanceof Error ? response : errorOf(response);
    }
  }

  /** Whether a message with this id answers one of these commands, now or after it was rejected. */
  owns(id: number): boolean {
    return Math.sign(id) === this.transport.idSign;
  }

  answer(message: { id: number; result?: unknown; error?: unknown }): void {
    this.sessionIds.delete(message.id);
    this._handleMessage(message);
  }

  /** Rejects the unanswered commands of one session, or of all. */
  reject(error: Error, sessionId?: string): void {
    for (const [id, sentOn] of this.sessionIds)
      if (sessionId === undefined || sentOn === sessionId) this.answer({ id, error });
  }

  protected override _start(): void {}
}
