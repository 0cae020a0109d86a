import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import type { Frame, Rect } from './frame.ts';
import { InputSession } from './input-session.ts';
import type { Keyboard } from './keyboard.ts';
import { type VncOptions, VncServer } from './vnc-server.ts';
import type { WindowManager } from './window-manager.ts';
import type { XConnection } from './x-connection.ts';

export type { Rect } from './frame.ts';

/** What the tiles of a desktop share. */
export interface TileParts {
  x: XConnection;
  windows: WindowManager;
  keyboard: Keyboard;
  vnc: VncOptions;
}

/** One session's rectangle of the desktop: its windows, its stream, and a person's way in. */
export class Tile extends EventEmitter<{ released: [] }> {
  private readonly frame: Frame;
  private readonly vnc: VncServer;
  private inputSession?: InputSession;

  constructor(
    readonly bounds: Rect,
    private readonly parts: TileParts,
  ) {
    super();
    this.frame = parts.windows.createFrame(bounds);
    this.vnc = new VncServer(this.frame.id, parts.vnc);
  }

  /**
   * Takes a window in. `ask` has Chromium request the ticket's bounds for that window, by which the
   * window manager knows it. It fills the tile. No other window shows anywhere.
   */
  adopt<T>(ask: (ticket: Rect) => Promise<T>): Promise<T> {
    return this.parts.windows.adopt(this.frame, ask);
  }

  /** A connection to the tile's VNC server, which takes no input. */
  openStream(signal: AbortSignal): Promise<Socket> {
    return this.vnc.connect(signal);
  }

  /** Gives the tile X's keyboard and pointer. The Seat sees to it that no other has them. */
  openInput(): InputSession {
    const { x, windows, keyboard } = this.parts;
    this.inputSession = new InputSession(x, windows, keyboard, this.frame);
    return this.inputSession;
  }

  release(): void {
    if (this.frame.destroyed) return;
    this.vnc.close();
    this.parts.windows.destroyFrame(this.frame);
    void this.inputSession?.end();
    this.emit('released');
  }
}
