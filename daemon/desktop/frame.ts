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
const LARGEST_COORDINATE = 32_767;
const ROW_GAP = 512;

/**
 * The place of a tile. The screen is one tile large, and the tiles lie in rows to its right. Gaps
 * keep a menu that overhangs its own tile from reaching the next.
 */
export function boundsAt(index: number, { width, height }: Size): Rect {
  const columns = Math.floor(LARGEST_COORDINATE / (2 * width)) - 1;
  const [row, column] = [Math.floor(index / columns), (index % columns) + 1];
  return { left: column * 2 * width, top: row * (height + ROW_GAP), width, height };
}

/**
 * The X window that holds a tile's windows. The Composite extension gives it pixels of its own,
 * also off the screen: nothing outside it can draw there, and they end with it.
 */
export class Frame {
  readonly id: number;
  /** Where it is now. The pointer can't leave the screen, so a person's frame moves there. */
  origin: Point;
  destroyed = false;

  constructor(
    private readonly x: XConnection,
    readonly bounds: Rect,
  ) {
    const { left, top, width, height } = bounds;
    this.id = x.client.AllocID();
    this.origin = { x: left, y: top };
    x.client.CreateWindow(this.id, x.root, left, top, width, height, 0, 0, x11.InputOutput, 0, {
      backgroundPixel: BACKGROUND,
      eventMask: x11.eventMask.SubstructureRedirect | x11.eventMask.SubstructureNotify,
    });
    x.client.MapWindow(this.id);
  }

  setOnScreen(onScreen: boolean): void {
    this.origin = onScreen ? { x: 0, y: 0 } : { x: this.bounds.left, y: this.bounds.top };
    this.x.client.ConfigureWindow(this.id, { ...this.origin, stackMode: 0 });
  }

  /** Whether a rectangle, in the root's coordinates, overlaps it or lies against it. */
  touches({ x, y, width, height }: Geometry): boolean {
    const [left, top] = [x - this.origin.x, y - this.origin.y];
    return left <= this.bounds.width && left + width >= 0 && top <= this.bounds.height && top + height >= 0;
  }

  /** The nearest place inside it for a rectangle in its own coordinates. */
  fit({ x, y, width, height }: Geometry): Point {
    return {
      x: Math.max(0, Math.min(x, this.bounds.width - width)),
      y: Math.max(0, Math.min(y, this.bounds.height - height)),
    };
  }

  destroy(): void {
    this.destroyed = true;
    this.x.client.DestroyWindow(this.id);
  }
}
