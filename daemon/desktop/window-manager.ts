import { randomInt } from 'node:crypto';
import x11, { type Geometry, type XEvent } from 'x11';
import { ConiferError } from '../contract/errors.ts';
import { Menus } from './menus.ts';
import { BELOW_ALL_TILES, type Rect, TileWindow } from './tile-window.ts';
import type { XConnection } from './x-connection.ts';

interface ClientWindow {
  readonly id: number;
  /** What Chromium last asked for, in the root's coordinates. */
  readonly requested: Geometry;
  /** Chromium has asked to show it. */
  mapRequested: boolean;
  tile?: TileWindow;
}

const ADOPTION_MS = 10_000;
const NORMAL_STATE = 1;
const REVERT_TO_NONE = 0;
const CONFIGURE_BITS = { x: 1, y: 2, width: 4, height: 8 } as const;
/** Where a window is told that it is until it is adopted, so that its menus fall in no tile. */
const NOWHERE = { x: 0, y: BELOW_ALL_TILES };

/**
 * Keeps each window in its owner's tile, and X's focus with the person. Every child of the root is
 * redirected off the screen and never painted back, so a window shows only inside a tile.
 */
export class WindowManager {
  /** A window of our own. It has the focus while no person does. */
  readonly ownWindow: number;
  private readonly tiles = new Set<TileWindow>();
  private readonly menus: Menus;
  private readonly windows = new Map<number, ClientWindow>();
  /** What to do with each window that is about to open, by the position that marks it. */
  private readonly awaited = new Map<string, (window: ClientWindow) => void>();
  private active?: TileWindow;

  constructor(private readonly x: XConnection) {
    const { client, root, atoms, extensions } = x;
    this.ownWindow = client.AllocID();
    client.CreateWindow(this.ownWindow, root, -1, -1, 1, 1, 0, 0, x11.InputOnly, 0, {});
    client.MapWindow(this.ownWindow);
    extensions.composite.RedirectSubwindows(root, extensions.composite.Redirect.Manual);
    client.ChangeWindowAttributes(root, {
      eventMask: x11.eventMask.SubstructureRedirect | x11.eventMask.SubstructureNotify,
    });
    for (const window of [root, this.ownWindow])
      x.setProperty(window, '_NET_SUPPORTING_WM_CHECK', 'WINDOW', [this.ownWindow]);
    x.setProperty(this.ownWindow, '_NET_WM_NAME', 'UTF8_STRING', 'Conifer');
    // Chromium takes the focus by itself unless it can ask with _NET_ACTIVE_WINDOW, which is never granted.
    const supported = [atoms._NET_ACTIVE_WINDOW, atoms._NET_WM_STATE, atoms._NET_WM_STATE_FULLSCREEN];
    x.setProperty(root, '_NET_SUPPORTED', 'ATOM', supported);
    this.focus();
    this.menus = new Menus(x, this.tiles);
    client.on('event', (event) => this.handle(event));
  }

  createTileWindow(bounds: Rect): TileWindow {
    const tile = new TileWindow(this.x, bounds);
    this.tiles.add(tile);
    return tile;
  }

  destroyTileWindow(tile: TileWindow): void {
    this.deactivate(tile);
    // Destroying the tile would destroy windows that Chromium still counts on.
    this.menus.evict(tile);
    for (const window of this.windows.values()) {
      if (window.tile !== tile) continue;
      window.tile = undefined;
      this.x.client.UnmapWindow(window.id);
      this.x.client.ReparentWindow(window.id, this.x.root, NOWHERE.x, NOWHERE.y);
      this.place(window);
    }
    this.tiles.delete(tile);
    tile.destroy();
  }

  async adopt<T>(tile: TileWindow, open: (marker: Rect) => Promise<T>): Promise<T> {
    // The position marks the window. A page can't forge it, since it can ask only for places on the screen.
    const [left, top] = [randomInt(4096, 28_000), randomInt(4096, 28_000)];
    const key = `${left},${top}`;
    let timer: NodeJS.Timeout | undefined;
    const seen = new Promise<void>((resolve, reject) => {
      this.awaited.set(key, (window) => {
        if (!tile.destroyed) this.reparent(window, tile);
        resolve();
      });
      const late = () => new ConiferError('desktop-unavailable', 'The window did not open. Try again.');
      timer = setTimeout(() => reject(late()), ADOPTION_MS).unref();
    });
    try {
      const { width, height } = tile.bounds;
      return (await Promise.all([open({ left, top, width, height }), seen]))[0];
    } finally {
      clearTimeout(timer);
      this.awaited.delete(key);
    }
  }

  /** Puts a tile under X's pointer and gives it the keyboard. */
  activate(tile: TileWindow): void {
    if (this.active) this.deactivate(this.active);
    this.active = tile;
    this.move(tile, true);
  }

  deactivate(tile: TileWindow): void {
    if (this.active !== tile) return;
    this.active = undefined;
    this.move(tile, false);
  }

  /** An open menu holds the pointer, so another window's would swallow the person's click. */
  async freePointer(): Promise<void> {
    if (!this.menus.closeOthers()) return;
    // Chromium closes the menu in a task that follows the first answer.
    await this.inputRead();
    await this.inputRead();
  }

  /** Resolves once Chromium has read the person's input so far. */
  async inputRead(): Promise<void> {
    if (this.focused) await this.x.ping(this.focused);
  }

  /** The window that a person's keys go to. */
  get focused(): number | undefined {
    return this.shownIn(this.active).at(-1)?.id;
  }

  private handle(event: XEvent): void {
    if (event.name === 'CreateNotify') {
      const { wid: id, x, y, width, height } = event;
      if (event.overrideRedirect || this.x.owns(id)) return;
      const window = { id, requested: { x, y, width, height }, mapRequested: false };
      this.windows.set(id, window);
      this.awaited.get(`${x},${y}`)?.(window);
      return;
    }
    const window = 'wid' in event && this.windows.get(event.wid);
    if (!window) return;
    switch (event.name) {
      case 'ConfigureRequest':
        for (const key of ['x', 'y', 'width', 'height'] as const)
          if (event.mask & CONFIGURE_BITS[key]) window.requested[key] = event[key];
        this.awaited.get(`${window.requested.x},${window.requested.y}`)?.(window);
        this.place(window);
        break;
      case 'MapRequest':
        window.mapRequested = true;
        this.place(window);
        this.show(window);
        break;
      case 'ClientMessage':
        if (event.message_type === this.x.atoms._NET_ACTIVE_WINDOW && window.tile)
          window.tile.automatedAt = Date.now();
        if (event.message_type === this.x.atoms._NET_WM_STATE) this.changeState(window, event.data);
        break;
      case 'DestroyNotify':
        this.windows.delete(window.id);
        if (window.tile && window.tile === this.active) this.focus();
        break;
    }
  }

  /** Full screen is granted, and means the place that the window has. No other state is. */
  private changeState(window: ClientWindow, [add, ...states]: number[]): void {
    const fullScreen = this.x.atoms._NET_WM_STATE_FULLSCREEN;
    if (states.slice(0, 2).includes(fullScreen))
      this.x.setProperty(window.id, '_NET_WM_STATE', 'ATOM', add ? [fullScreen] : []);
    this.place(window);
  }

  private reparent(window: ClientWindow, tile: TileWindow): void {
    if (window.tile !== tile) this.x.client.ReparentWindow(window.id, tile.id, 0, 0);
    window.tile = tile;
    this.place(window);
    this.show(window);
  }

  private show({ id, mapRequested, tile }: ClientWindow): void {
    if (!mapRequested || !tile) return;
    this.x.setProperty(id, 'WM_STATE', 'WM_STATE', [NORMAL_STATE, 0]);
    this.x.client.MapWindow(id);
    if (tile === this.active) this.focus();
  }

  private move(tile: TileWindow, onScreen: boolean): void {
    tile.setOnScreen(onScreen);
    for (const window of this.shownIn(tile)) this.place(window);
    this.focus();
  }

  private focus(): void {
    const { focused } = this;
    this.x.client.SetInputFocus(focused ?? this.ownWindow, REVERT_TO_NONE);
    this.x.setProperty(this.x.root, '_NET_ACTIVE_WINDOW', 'WINDOW', [focused ?? 0]);
  }

  /** Puts a window where it belongs, whatever it asked for, and tells Chromium where that is. */
  private place({ id, tile, requested }: ClientWindow): void {
    const { width, height } = tile?.bounds ?? requested;
    if (tile) this.x.client.ConfigureWindow(id, { x: 0, y: 0, width, height });
    const notice = {
      name: 'ConfigureNotify',
      wid: id,
      wid1: id,
      ...(tile?.origin ?? NOWHERE),
      width,
      height,
    };
    this.x.client.SendEvent(id, 0, x11.eventMask.StructureNotify, notice);
  }

  private shownIn(tile: TileWindow | undefined): ClientWindow[] {
    return tile
      ? [...this.windows.values()].filter((window) => window.tile === tile && window.mapRequested)
      : [];
  }
}
