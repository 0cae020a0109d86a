import { addAbortListener } from 'node:events';
import type { WebSocket } from 'ws';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { type DaemonMessage, ViewerMessage } from '../contract/live.ts';
import { MAX_PASTE_LENGTH } from '../contract/paste.ts';
import type { ActiveViewer, InputSession } from '../desktop/input-session.ts';
import { type ClientInput, Relay } from '../desktop/relay.ts';
import { RfbError } from '../desktop/rfb-reader.ts';
import type { Tile } from '../desktop/tile.ts';
import type { Computer } from './computer.ts';
import type { Session } from './session.ts';
import { type FileRequest, WindowTools } from './window-tools.ts';

export interface LiveViewOptions {
  viewOnly: boolean;
  /** The viewer also speaks the JSON messages of contract/live.ts. */
  sideChannel: boolean;
  /** When it has left and no other viewer comes, the keyboard is free for other sessions. */
  releasesControl: boolean;
  computer: Pick<Computer, 'state' | 'on' | 'off'>;
  /** Any of them ends the connection. */
  signals: AbortSignal[];
  audit(action: 'viewer.connect' | 'viewer.refuse' | 'viewer.disconnect'): void;
  /** Makes the token with which the viewer uploads files. */
  ticketFor(request: FileRequest): string;
}

const HEARTBEAT_MS = 15_000;
const ALIVE_MS = 5000;
const RETURN_WAIT_MS = 10_000;
const ANSWER_WAIT_MS = 3000;
const MAX_FRAME_BYTES = 8 * MAX_PASTE_LENGTH;
const MAX_WAITING_INPUT = 20_000;
const SIDE_CHANNEL_BACKLOG_BYTES = 16 * 1024 * 1024;
const POLICY_VIOLATION = 1008;
const GOING_AWAY = 1001;

const blindViewers = new WeakMap<Session, WebSocket>();

/**
 * Drops a blind window's viewer if it no longer answers. A phone that sleeps or changes networks closes
 * nothing, and its own next connection would find the window taken.
 */
export async function dropSilentViewer(session: Session): Promise<void> {
  const socket = blindViewers.get(session);
  if (!socket) return;
  const timer = setTimeout(() => socket.terminate(), ANSWER_WAIT_MS);
  await new Promise<void>((resolve) => {
    const settle = () => {
      clearTimeout(timer);
      socket.off('pong', settle).off('close', settle);
      resolve();
    };
    socket.on('pong', settle).on('close', settle).ping();
  });
}

/** Throws unless the session can take another viewer now. */
export function assertWatchable(session: Session): Tile {
  if (blindViewers.has(session))
    throw new ConiferError(
      'viewer-present',
      'Somebody else has this blind window open. Close it there first.',
    );
  return session.browser.tile;
}

/** One viewer's connection to a session's window. */
export class LiveView implements ActiveViewer {
  private readonly ending = new AbortController();
  private readonly tools: WindowTools;
  private relay?: Relay;
  private waiting = 0;
  /** What this viewer pastes with Ctrl+V. X's own clipboard is never used. */
  private clipboard = '';

  private constructor(
    private readonly socket: WebSocket,
    private readonly session: Session,
    private readonly options: LiveViewOptions,
  ) {
    this.tools = new WindowTools(session, this.ending.signal);
  }

  /** Serves the viewer until it leaves. */
  static async serve(socket: WebSocket, session: Session, options: LiveViewOptions): Promise<void> {
    let view: LiveView | undefined;
    try {
      const tile = assertWatchable(session);
      view = new LiveView(socket, session, options);
      options.audit('viewer.connect');
      await view.run(tile);
    } catch (error) {
      if (options.sideChannel && error instanceof ConiferError) {
        const { slug, message: detail, retryable } = error;
        socket.send(JSON.stringify({ type: 'refusal', slug, detail, retryable } satisfies DaemonMessage));
      }
    } finally {
      view?.ending.abort();
      options.audit(view ? 'viewer.disconnect' : 'viewer.refuse');
      socket.close(GOING_AWAY);
    }
  }

  async copied(byShortcut: boolean): Promise<boolean> {
    const text = await this.tools.takeCopied();
    if (!text) return false;
    if (byShortcut) this.clipboard = text;
    this.send({ type: byShortcut ? 'copy' : 'copy-offer', text });
    return true;
  }

  cursorChanged: ActiveViewer['cursorChanged'] = ({ width, height, xhot: x, yhot: y, cursorImage }) =>
    this.send({ type: 'cursor', width, height, x, y, pixels: cursorImage.toString('base64') });

  private get inputSession(): InputSession | undefined {
    return this.options.viewOnly || this.ending.signal.aborted || this.options.computer.state === 'paused'
      ? undefined
      : this.session.control.inputSession;
  }

  private async run(tile: Tile): Promise<void> {
    const { socket, session, ending } = this;
    const { control } = session;
    const atEnd = (dispose: () => unknown) => addAbortListener(ending.signal, dispose);
    const end = () => ending.abort();
    const ended = new Promise((resolve) => atEnd(() => resolve(undefined)));
    for (const signal of this.options.signals) {
      const link = addAbortListener(signal, end);
      atEnd(() => link[Symbol.dispose]());
    }
    socket.once('close', end);

    if (session.kind === 'blind') {
      blindViewers.set(session, socket);
      atEnd(() => blindViewers.delete(session));
    }
    atEnd(() => {
      const { inputSession } = control;
      inputSession
        ?.inOrder(() => (inputSession.activeViewer === this ? inputSession.releaseAll() : undefined))
        .catch(() => {});
    });
    atEnd(this.keepAlive());
    const releaseIfLeft = () => void (blindViewers.has(session) || control.release().catch(() => {}));
    if (this.options.releasesControl) atEnd(() => setTimeout(releaseIfLeft, RETURN_WAIT_MS).unref());

    const server = await tile.openStream(ending.signal);
    atEnd(() => server.destroy());
    server.on('error', end).on('close', end);
    this.relay = new Relay(socket, server);
    socket.on('message', (data: Buffer, isBinary) => this.receive(data, isBinary));

    const sendControl = () => this.send({ type: 'control', drivable: this.inputSession !== undefined });
    control.on('window', sendControl);
    atEnd(() => control.off('window', sendControl));
    sendControl();
    if (this.options.sideChannel) {
      const { computer } = this.options;
      const sendPause = () => {
        this.send({ type: 'paused', paused: computer.state === 'paused' });
        sendControl();
      };
      computer.on('state', sendPause);
      atEnd(() => computer.off('state', sendPause));
      this.tools.followTabs((tabs) => this.send({ type: 'tabs', tabs }));
      this.tools.followPasskeyRequests((asked) => {
        const request = asked && { id: asked.id, site: asked.rp_id, user: asked.user_name };
        if (!this.options.viewOnly) this.send({ type: 'passkey', request });
      });
      this.tools.followFileChoosers((request) => {
        if (this.inputSession?.activeViewer !== this) return;
        this.send({
          type: 'file-chooser',
          multiple: request.multiple,
          folder: request.folder,
          token: this.options.ticketFor(request),
        });
      });
    }
    await ended;
    session.signal.throwIfAborted();
  }

  /** A dead connection would otherwise keep its keys down, and a blind window to itself. */
  private keepAlive(): () => void {
    let heard = true;
    const hear = () => (heard = true);
    this.socket.on('pong', hear).on('message', hear);
    const timer = setInterval(() => {
      if (heard) this.socket.ping();
      else this.socket.terminate();
      heard = false;
    }, HEARTBEAT_MS);
    const alive = setInterval(() => this.send({ type: 'alive' }), ALIVE_MS);
    return () => [timer, alive].forEach(clearInterval);
  }

  private receive(data: Buffer, isBinary: boolean): void {
    if (this.ending.signal.aborted) return;
    try {
      if (data.length > MAX_FRAME_BYTES) throw new RfbError('The message is too long.');
      if (!isBinary) this.enqueue(ViewerMessage.parse(JSON.parse(data.toString())));
      else for (const input of this.relay?.receive(data) ?? []) this.enqueue(input);
    } catch (error) {
      // Nothing of it is logged or sent back: it may hold a password.
      this.socket.close(POLICY_VIOLATION, error instanceof RfbError ? error.message : 'Unknown message.');
      this.ending.abort();
    }
  }

  private enqueue(input: ClientInput | ViewerMessage): void {
    if (input.type === 'cut-text') this.clipboard = input.text;
    const { inputSession } = this;
    if (!inputSession || input.type === 'cut-text') return;
    if (++this.waiting > MAX_WAITING_INPUT) throw new RfbError('Input came faster than it could be typed.');
    this.session.control.noteInput();
    void inputSession
      .inOrder(() => this.apply(input, inputSession))
      .catch((error) => this.report(error))
      .finally(() => this.waiting--);
  }

  private async apply(
    input: Exclude<ClientInput, { type: 'cut-text' }> | ViewerMessage,
    inputSession: InputSession,
  ) {
    inputSession.activeViewer = this;
    const typed = input.type === 'paste' || (input.type === 'key' && input.down);
    if (typed || (input.type === 'pointer' && input.buttons)) this.tools.noteUse(typed);
    switch (input.type) {
      case 'pointer':
        return inputSession.point(input.x, input.y, input.buttons);
      case 'key':
        if (input.down && inputSession.pastes(input.keysym))
          return this.tools.paste(this.clipboard, inputSession);
        if (input.down) await this.tools.wakePrompt(inputSession);
        return inputSession.key(input.keysym, input.down);
      case 'paste':
        return this.tools.paste(input.text, inputSession);
      case 'phone':
        // The tap that opened the keyboard must reach its field first.
        await inputSession.settled();
        return this.tools.fitPhone(input.size, (state) => this.send({ type: 'fields', ...state }));
      default:
        // A page may take long to load, and keys must not wait for it.
        this.tools.run(input).catch((error) => this.report(error));
    }
  }

  private report(error: unknown): void {
    this.send({ type: 'notice', text: messageOf(error) });
  }

  private send(message: DaemonMessage): void {
    if (!this.options.sideChannel || this.ending.signal.aborted) return;
    if (this.socket.bufferedAmount > SIDE_CHANNEL_BACKLOG_BYTES) this.socket.terminate();
    else this.socket.send(JSON.stringify(message));
  }
}
