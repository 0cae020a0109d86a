import type { Geometry, XEvent } from 'x11';
import type { Point, TileWindow } from './tile-window.ts';
import type { XConnection } from './x-connection.ts';

const AUTOMATED_WITHIN_MS = 2000;

/**
 * Brings select lists, pickers and tooltips into their tiles. They place and show themselves, and
 * Chromium names no owner for them, so a menu belongs to the tile where it begins. No other tile's
 * menu can begin on the screen. A page that emulates a tall viewport can put its menu in a tile
 * below the screen, so such a tile takes a menu only if it has just had input, and no other can have
 * reached it.
 */
export class Menus {
  private readonly menus = new Map<number, { geometry: Geometry; tile?: TileWindow; open?: boolean }>();

  constructor(
    private readonly x: XConnection,
    private readonly tiles: ReadonlySet<TileWindow>,
  ) {
    x.client.on('event', (event) => this.handle(event));
  }

  /** Closes the menus that are not on the screen, and says whether there were any. */
  closeOthers(): boolean {
    const others = [...this.menus].filter(([, menu]) => menu.open && !menu.tile?.onScreen);
    for (const [id, menu] of others) {
      menu.open = false;
      this.x.ask(id, 'WM_DELETE_WINDOW');
    }
    return others.length > 0;
  }

  /** Takes a tile's menus out of it, before it is destroyed. */
  evict(tile: TileWindow): void {
    for (const [id, menu] of this.menus) {
      if (menu.tile !== tile) continue;
      menu.tile = undefined;
      this.x.client.UnmapWindow(id);
      this.x.client.ReparentWindow(id, this.x.root, tile.bounds.left, tile.bounds.top);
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
        if (event.event === this.x.root) this.reparent(event.wid);
        break;
      case 'ConfigureNotify':
        this.follow(event.wid1, event, event.wid);
        break;
    }
  }

  private reparent(id: number): void {
    const menu = this.menus.get(id);
    if (!menu) return;
    menu.open = true;
    const tile = [...this.tiles].find((candidate) => candidate.contains(menu.geometry));
    if (!tile || (!tile.onScreen && this.isInDoubt(tile))) return;
    menu.tile = tile;
    menu.geometry = { ...menu.geometry, ...this.placeIn(tile, menu.geometry) };
    this.x.client.ReparentWindow(id, tile.id, menu.geometry.x, menu.geometry.y);
  }

  private isInDoubt(tile: TileWindow): boolean {
    return (
      Date.now() - tile.automatedAt > AUTOMATED_WITHIN_MS ||
      [...this.tiles].some((other) => other !== tile && other.overreaches)
    );
  }

  private follow(id: number, geometry: Geometry, parent: number): void {
    const menu = this.menus.get(id);
    if (!menu) return;
    menu.geometry = geometry;
    const { tile } = menu;
    if (tile?.id !== parent) return;
    const inside = tile.clamp(geometry, tile.inSight);
    if (inside.x === geometry.x && inside.y === geometry.y) return;
    // Chromium moves it in the root's coordinates, unaware of the tile.
    this.x.client.ConfigureWindow(id, tile.contains(geometry) ? this.placeIn(tile, geometry) : inside);
  }

  private placeIn(tile: TileWindow, { x, y, width, height }: Geometry): Point {
    return tile.clamp({ x: x - tile.origin.x, y: y - tile.origin.y, width, height }, tile.inSight);
  }
}
