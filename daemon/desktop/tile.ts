import { EventEmitter } from 'node:events';
import x11, { type Geometry } from 'x11';
import type { XConnection } from './x-connection.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  left: number;
  top: number;
}

export interface AdoptOptions {
  /** Centres the window at this size, over the others, where it would otherwise fill the tile. */
  popup?: Size;
}

/** What a tile needs of the window manager. */
export interface TileHost {
  adopt<T>(tile: Tile, ask: (ticket: Rect) => Promise<T>, options: AdoptOptions): Promise<T>;
  release(tile: Tile): void;
}

const BACKGROUND = 0xffffff;

/**
 * One session's rectangle of the desktop. It is an X window, the frame, that holds the session's
 * windows and has pixels of its own: nothing outside it can draw there, and they end with it.
 */
export class Tile extends EventEmitter<{ moved: []; released: [] }> {
  readonly frame: number;
  private onScreen = false;
  private isReleased = false;

  constructor(
    private readonly x: XConnection,
    private readonly host: TileHost,
    readonly bounds: Rect,
  ) {
    super();
    const { left, top, width, height } = bounds;
    this.frame = x.client.AllocID();
    x.client.CreateWindow(this.frame, x.root, left, top, width, height, 0, 0, x11.InputOutput, 0, {
      backgroundPixel: BACKGROUND,
      eventMask: x11.eventMask.SubstructureRedirect | x11.eventMask.SubstructureNotify,
    });
    x.client.MapWindow(this.frame);
  }

  get released(): boolean {
    return this.isReleased;
  }

  /** Where the frame is now. */
  get origin(): Pick<Geometry, 'x' | 'y'> {
    return this.onScreen ? { x: 0, y: 0 } : { x: this.bounds.left, y: this.bounds.top };
  }

  /**
   * Takes a window in. `ask` has Chromium request the ticket's bounds for that window, by which
   * the window manager knows it. No tile shows a window that was not adopted, or is no child of one.
   */
  adopt<T>(ask: (ticket: Rect) => Promise<T>, options: AdoptOptions = {}): Promise<T> {
    return this.host.adopt(this, ask, options);
  }

  /** The pointer can't leave the screen, and Chromium keeps menus on it, so a tile in view moves there. */
  setOnScreen(onScreen: boolean): void {
    if (this.isReleased) return;
    this.onScreen = onScreen;
    this.x.client.ConfigureWindow(this.frame, this.origin);
    this.emit('moved');
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.emit('released');
    this.host.release(this);
    this.x.client.DestroyWindow(this.frame);
  }
}
