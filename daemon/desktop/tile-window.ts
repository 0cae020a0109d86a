import x11, { type Geometry } from 'x11';
import type { XConnection } from './x-connection.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  left: number;
  top: number;
}

const BACKGROUND = 0xffffff;
/** X's coordinates end at 32,767. */
export const BELOW_ALL_TILES = 32_000;
const GAP = 128;

/**
 * The place of a tile. The screen is one tile large, and the tiles lie in a column below it: a page
 * can push its menus sideways, but Chromium lets none start above the page's own window.
 */
export function boundsAt(index: number, { width, height }: Size): Rect {
  const rows = Math.floor(BELOW_ALL_TILES / (height + GAP)) - 1;
  const [column, row] = [Math.floor(index / rows), (index % rows) + 1];
  return { left: column * 3 * width, top: row * (height + GAP), width, height };
}

/**
 * The X window that holds a tile's windows. The Composite extension gives it pixels of its own,
 * also off the screen: nothing outside it can draw there, and they end with it.
 */
export class TileWindow {
  readonly id: number;
  /** Where it is now. The pointer can't leave the screen, so the tile that a person controls moves there. */
  origin: Point;
  onScreen = false;
  destroyed = false;
  /** When Chromium last asked to activate its window, as it does at automation's clicks and keys. */
  automatedAt = 0;
  /** One of its pages has emulated a viewport that reaches beyond it, and may open menus there. */
  overreaches = false;
  /** How much of it a person sees, from its upper left corner. */
  inSight: Size;

  constructor(
    private readonly x: XConnection,
    readonly bounds: Rect,
  ) {
    const { left, top, width, height } = bounds;
    this.id = x.client.AllocID();
    this.origin = { x: left, y: top };
    this.inSight = bounds;
    x.client.CreateWindow(this.id, x.root, left, top, width, height, 0, 0, x11.InputOutput, 0, {
      backgroundPixel: BACKGROUND,
      eventMask: x11.eventMask.SubstructureRedirect | x11.eventMask.SubstructureNotify,
    });
    x.client.MapWindow(this.id);
  }

  setOnScreen(onScreen: boolean): void {
    this.onScreen = onScreen;
    this.origin = onScreen ? { x: 0, y: 0 } : { x: this.bounds.left, y: this.bounds.top };
    this.x.client.ConfigureWindow(this.id, { ...this.origin, stackMode: 0 });
  }

  /** Whether the top edge of a rectangle, in the root's coordinates, touches the tile. */
  contains({ x, y, width }: Geometry): boolean {
    const [left, top] = [x - this.origin.x, y - this.origin.y];
    return top >= 0 && top <= this.bounds.height && left <= this.bounds.width && left + width >= 0;
  }

  /** The nearest place inside it for a rectangle in its own coordinates. */
  clamp({ x, y, width, height }: Geometry, within: Size = this.bounds): Point {
    return {
      x: Math.max(0, Math.min(x, within.width - width)),
      y: Math.max(0, Math.min(y, within.height - height)),
    };
  }

  destroy(): void {
    this.destroyed = true;
    this.x.client.DestroyWindow(this.id);
  }
}
