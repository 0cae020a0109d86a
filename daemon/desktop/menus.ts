import type { Geometry, XEvent } from 'x11';
import type { Frame, Point } from './frame.ts';
import type { XConnection } from './x-connection.ts';

const DRIVEN_WITHIN_MS = 2000;

/**
 * Brings select lists, pickers and tooltips into their tiles. They place and show themselves, and
 * Chromium names no owner for them, so a menu belongs to the frame where it begins. No other frame's
 * menu can begin on the screen. Below it one can, if its page emulates a tall viewport, so there
 * the frame must also have just had input.
 */
export class Menus {
  private readonly menus = new Map<number, { geometry: Geometry; frame?: Frame; open?: boolean }>();

  constructor(
    private readonly x: XConnection,
    private readonly frames: ReadonlySet<Frame>,
  ) {
    x.client.on('event', (event) => this.handle(event));
  }

  /** Closes the menus that are not on the screen, and says whether there were any. */
  closeOthers(): boolean {
    const others = [...this.menus].filter(([, menu]) => menu.open && !menu.frame?.onScreen);
    for (const [id, menu] of others) {
      menu.open = false;
      this.x.ask(id, 'WM_DELETE_WINDOW');
    }
    return others.length > 0;
  }

  /** Takes a frame's menus out of it, before it is destroyed. */
  evict(frame: Frame): void {
    for (const [id, menu] of this.menus) {
      if (menu.frame !== frame) continue;
      menu.frame = undefined;
      this.x.client.UnmapWindow(id);
      this.x.client.ReparentWindow(id, this.x.root, frame.bounds.left, frame.bounds.top);
    }
  }

  private handle(event: XEvent): void {
    switch (event.name) {
      case 'CreateNotify':
        if (event.overrideRedirect) this.menus.set(event.wid, { geometry: event });
        break;
      case 'DestroyNotify':
        this.menus.delete(event.wid);
        break;
      case 'MapNotify':
        if (event.event === this.x.root) this.takeIn(event.wid);
        break;
      case 'ConfigureNotify':
        this.follow(event.wid1, event, event.wid);
        break;
    }
  }

  private takeIn(id: number): void {
    const menu = this.menus.get(id);
    if (!menu) return;
    menu.open = true;
    const frame = [...this.frames].find((candidate) => candidate.holds(menu.geometry));
    if (!frame || (!frame.onScreen && Date.now() - frame.drivenAt > DRIVEN_WITHIN_MS)) return;
    menu.frame = frame;
    menu.geometry = { ...menu.geometry, ...this.placeIn(frame, menu.geometry) };
    this.x.client.ReparentWindow(id, frame.id, menu.geometry.x, menu.geometry.y);
  }

  private follow(id: number, geometry: Geometry, parent: number): void {
    const menu = this.menus.get(id);
    if (!menu) return;
    menu.geometry = geometry;
    const { frame } = menu;
    if (frame?.id !== parent) return;
    const inside = frame.fit(geometry);
    if (inside.x === geometry.x && inside.y === geometry.y) return;
    // Chromium moves it in the root's coordinates, unaware of the frame.
    this.x.client.ConfigureWindow(id, frame.holds(geometry) ? this.placeIn(frame, geometry) : inside);
  }

  private placeIn(frame: Frame, { x, y, width, height }: Geometry): Point {
    return frame.fit({ x: x - frame.origin.x, y: y - frame.origin.y, width, height });
  }
}
