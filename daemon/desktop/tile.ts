import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { InputSession } from './input-session.ts';
import type { Keyboard } from './keyboard.ts';
import type { Rect, Size, TileWindow } from './tile-window.ts';
import { type VncOptions, VncServer } from './vnc-server.ts';
import type { WindowManager } from './window-manager.ts';
import type { XConnection } from './x-connection.ts';

export type { Rect } from './tile-window.ts';

/** What the tiles of a desktop share. */
export interface TileParts {
  x: XConnection;
  windows: WindowManager;
  keyboard: Keyboard;
  vnc: VncOptions;
}

/** One session's rectangle of the desktop: its windows, its VNC stream, and a person's input. */
export class Tile extends EventEmitter<{ released: [] }> {
  private readonly window: TileWindow;
  private readonly vnc: VncServer;
  private inputSession?: InputSession;

  constructor(
    readonly bounds: Rect,
    private readonly parts: TileParts,
  ) {
    super();
    this.window = parts.windows.createTileWindow(bounds);
    this.vnc = new VncServer(this.window.id, parts.vnc);
  }

  /**
   * Adopts a new window of Chromium, which then fills the tile. `open` must create it with the given
   * bounds, by which the window manager recognises it. A window that is not adopted shows nowhere.
   */
  adopt<T>(open: (marker: Rect) => Promise<T>): Promise<T> {
    return this.parts.windows.adopt(this.window, open);
  }

  /** A connection to the tile's VNC server, which takes no input. */
  openStream(signal: AbortSignal): Promise<Socket> {
    return this.vnc.connect(signal);
  }

  /** Gives the tile X's keyboard and pointer. The Seat sees to it that no other has them. */
  openInput(): InputSession {
    const { x, windows, keyboard } = this.parts;
    this.inputSession = new InputSession(x, windows, keyboard, this.window);
    return this.inputSession;
  }

  /** For a viewer who sees only that much of the upper left corner. Without a size, they see all of it. */
  keepMenusWithin(size: Size | undefined): void {
    this.window.inSight = size ?? this.bounds;
  }

  /** Call it before a page is given this viewport. */
  noteViewport({ width, height }: Size): void {
    this.window.overreaches ||= width > this.bounds.width || height > this.bounds.height;
  }

  release(): void {
    if (this.window.destroyed) return;
    this.vnc.close();
    this.parts.windows.destroyTileWindow(this.window);
    void this.inputSession?.end();
    this.emit('released');
  }
}
