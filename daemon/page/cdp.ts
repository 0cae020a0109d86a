import { EventEmitter, once } from 'node:events';
import Chrome from 'chrome-remote-interface/lib/chrome.js';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Channel } from '../browser/session-browser.ts';
import { ConiferError, type ErrorSlug, errorTypes } from '../contract/errors.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

/** A call that Chromium refused. */
export class CdpError extends Error {}

/** chrome-remote-interface, on a channel of the gateway in place of a WebSocket. */
export class Client extends Chrome {
  closed = false;

  private constructor(
    private readonly channel: Channel,
    notifier: EventEmitter,
  ) {
    // No protocol description: the shorthand methods that it would generate are not used.
    super({ target: 'ws://gateway/', protocol: { domains: [] } }, notifier);
    this.setMaxListeners(0);
    channel.onMessage = (message) => this._handleMessage(JSON.parse(message));
    channel.onClose = () => this.end();
  }

  static async open(channel: Channel): Promise<Client> {
    const notifier = new EventEmitter();
    const client = new Client(channel, notifier);
    await once(notifier, 'connect');
    return client;
  }

  close(): void {
    this.end();
    this.channel.close();
  }

  protected override async _connectToWebSocket(): Promise<void> {
    this._ws = {
      send: (message, sent) => {
        // The library awaits a reply only from here on, and the gateway may answer at once.
        sent(this.closed ? new Error('closed') : undefined);
        if (!this.closed) this.channel.send(message);
      },
    };
  }

  private end(): void {
    if (this.closed) return;
    this.closed = true;
    this.emit('disconnect');
    this._handleConnectionClose();
  }
}

export function browserGone(): ConiferError {
  return new ConiferError(
    'browser-crashed',
    'The browser went away during the call. If the session is still open it gets a new window shortly: navigate again.',
  );
}

/** The calls and events of one target, or with no id, of the browser. */
export class CdpSession {
  private readonly disposers = new Set<() => void>();

  constructor(
    private readonly client: Client,
    readonly id?: string,
  ) {}

  child(id: string): CdpSession {
    return new CdpSession(this.client, id);
  }

  async send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    try {
      return (await this.client.send(method, params, this.id)) as Commands[Method]['returnType'];
    } catch (error) {
      const { response } = error as { response?: { message: string } };
      if (!response) throw browserGone();
      // The gateway's own refusals begin with their type.
      const [, slug = '', message = ''] = /^([a-z-]+): (.*)/s.exec(response.message) ?? [];
      if (Object.hasOwn(errorTypes, slug)) throw new ConiferError(slug as ErrorSlug, message);
      throw new CdpError(response.message);
    }
  }

  /** For a call whose failure only means that the target has gone. */
  post<Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void {
    this.send(method, ...params).catch(() => {});
  }

  /** Returns what stops the listening. */
  on<Event extends keyof Events>(event: Event, listener: (params: Events[Event][0]) => void): () => void {
    const name = `${event}.${this.id}`;
    this.client.on(name, listener);
    const stop = () => {
      this.client.off(name, listener);
      this.disposers.delete(stop);
    };
    this.disposers.add(stop);
    return stop;
  }

  dispose(): void {
    for (const stop of this.disposers) stop();
  }
}
