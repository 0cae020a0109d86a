import { randomInt } from 'node:crypto';
import x11, { type Geometry, type XEvent } from 'x11';
import type { DesktopConfig } from '../contract/config/desktop.ts';
import { ConiferError } from '../contract/errors.ts';
import { type AdoptOptions, type Rect, type Size, Tile, type TileHost } from './tile.ts';
import type { XConnection } from './x-connection.ts';

interface ClientWindow {
  readonly id: number;
  /** What Chromium last asked for, in the root's coordinates. */
  asked: Geometry;
  /** Chromium has asked to show it. */
  wanted: boolean;
  /** Menus and tooltips, which map and move themselves without asking. */
  readonly unmanaged: boolean;
  tile?: Tile;
  /** Absent for a window that fills its tile. */
  size?: Size;
}

const COLUMNS = 6;
const ADOPTION_MS = 10_000;
const NORMAL_STATE = 1;
const REVERT_TO_NONE = 0;
const CONFIGURE_BITS = { x: 1, y: 2, width: 4, height: 8 } as const;

const clamp = (value: number, most: number) => Math.max(0, Math.min(value, most));

/**
 * Keeps each window in its owner's tile, and X's focus with the person. Every child of the root is
 * redirected off the screen and never painted back, so a window shows only inside a tile's frame.
 */
export class WindowManager implements TileHost {
  /** Lies over the screen and holds the focus, so that only the seated tile, above it, gets input. */
  readonly shield: number;
  private readonly tiles: (Tile | undefined)[];
  /** From the bottom of the stack to its top. */
  private readonly windows = new Map<number, ClientWindow>();
  private readonly tickets = new Map<string, (window: ClientWindow) => void>();
  private seated?: Tile;

  constructor(
    private readonly x: XConnection,
    private readonly config: DesktopConfig,
  ) {
    const { client, root, atoms, extensions } = x;
    this.tiles = Array.from({ length: config.windows });
    this.shield = client.AllocID();
    client.CreateWindow(this.shield, root, 0, 0, config.width, config.height, 0, 0, x11.InputOnly, 0, {});
    client.MapWindow(this.shield);
    extensions.composite.RedirectSubwindows(root, extensions.composite.Redirect.Manual);
    client.ChangeWindowAttributes(root, {
      eventMask: x11.eventMask.SubstructureRedirect | x11.eventMask.SubstructureNotify,
    });
    for (const window of [root, this.shield])
      x.setProperty(window, '_NET_SUPPORTING_WM_CHECK', 'WINDOW', [this.shield]);
    x.setProperty(this.shield, '_NET_WM_NAME', 'UTF8_STRING', 'Conifer');
    // Chromium takes the focus by itself unless it can ask for it with _NET_ACTIVE_WINDOW.
    const supported = [atoms._NET_ACTIVE_WINDOW, atoms._NET_WM_STATE, atoms._NET_WM_STATE_FULLSCREEN];
    x.setProperty(root, '_NET_SUPPORTED', 'ATOM', supported);
    this.seat(undefined);
    client.on('event', (event) => this.handle(event));
  }

  claimTile(): Tile {
    const index = this.tiles.indexOf(undefined);
    if (index < 0) {
      const message = `All ${this.tiles.length} windows of this Computer are in use. Destroy a session, or create one with "browser": false.`;
      throw new ConiferError('session-limit', message);
    }
    const { width, height } = this.config;
    // The first cell of the grid is the screen.
    const [row, column] = [Math.floor((index + 1) / COLUMNS), (index + 1) % COLUMNS];
    const tile = new Tile(this.x, this, { left: column * width, top: row * height, width, height });
    tile.on('moved', () => {
      for (const window of this.windowsOf(tile)) this.place(window);
      this.seat(this.seated);
    });
    this.tiles[index] = tile;
    return tile;
  }

  async adopt<T>(tile: Tile, ask: (ticket: Rect) => Promise<T>, { popup }: AdoptOptions): Promise<T> {
    // A page can ask only for places on the screen, which these are far from.
    const [left, top] = [randomInt(4096, 28_000), randomInt(4096, 28_000)];
    const key = `${left},${top}`;
    let timer: NodeJS.Timeout | undefined;
    const seen = new Promise<void>((resolve, reject) => {
      this.tickets.set(key, (window) => {
        if (!tile.released) this.takeIn(window, tile, popup);
        resolve();
      });
      const late = () => new ConiferError('desktop-unavailable', 'The window did not open. Try again.');
      timer = setTimeout(() => reject(late()), ADOPTION_MS).unref();
    });
    try {
      const { width, height } = popup ?? tile.bounds;
      return (await Promise.all([ask({ left, top, width, height }), seen]))[0];
    } finally {
      clearTimeout(timer);
      this.tickets.delete(key);
    }
  }

  release(tile: Tile): void {
    if (this.seated === tile) this.seat(undefined);
    // Destroying the frame would destroy windows that Chromium still counts on.
    for (const window of this.windowsOf(tile)) {
      window.tile = undefined;
      this.x.client.UnmapWindow(window.id);
      this.x.client.ReparentWindow(window.id, this.x.root, 0, 0);
    }
    this.tiles[this.tiles.indexOf(tile)] = undefined;
  }

  /** Gives X's pointer and keyboard to one tile, or to none. */
  seat(tile: Tile | undefined): void {
    this.seated = tile;
    const { client, root } = this.x;
    if (tile) client.RaiseWindow(tile.frame);
    else client.RaiseWindow(this.shield);
    const top = tile && this.windowsOf(tile).findLast((window) => window.wanted && !window.unmanaged);
    client.SetInputFocus(top?.id ?? this.shield, REVERT_TO_NONE);
    this.x.setProperty(root, '_NET_ACTIVE_WINDOW', 'WINDOW', [top?.id ?? 0]);
  }

  private handle(event: XEvent): void {
    if (event.name === 'CreateNotify') {
      const { wid: id, x, y, width, height, overrideRedirect: unmanaged } = event;
      if (this.tiles.some((tile) => tile?.frame === id)) return;
      const window = { id, asked: { x, y, width, height }, wanted: false, unmanaged };
      this.windows.set(id, window);
      this.tickets.get(`${x},${y}`)?.(window);
      return;
    }
    const window = 'wid' in event && this.windows.get(event.wid);
    if (!window) return;
    switch (event.name) {
      case 'ConfigureRequest':
        for (const key of ['x', 'y', 'width', 'height'] as const)
          if (event.mask & CONFIGURE_BITS[key]) window.asked[key] = event[key];
        this.tickets.get(`${window.asked.x},${window.asked.y}`)?.(window);
        this.place(window);
        break;
      case 'MapRequest':
        window.wanted = true;
        if (window.tile) this.show(window);
        break;
      case 'ClientMessage':
        if (event.message_type === this.x.atoms._NET_ACTIVE_WINDOW && window.tile) this.show(window);
        if (event.message_type === this.x.atoms._NET_WM_STATE) this.changeState(window, event.data);
        break;
      case 'DestroyNotify':
        this.windows.delete(window.id);
        if (window.tile && window.tile === this.seated) this.seat(window.tile);
        break;
    }
  }

  /** Full screen is granted, and means the place that the window has. Nothing else is. */
  private changeState(window: ClientWindow, [add, ...states]: number[]): void {
    const fullScreen = this.x.atoms._NET_WM_STATE_FULLSCREEN;
    if (states.slice(0, 2).includes(fullScreen))
      this.x.setProperty(window.id, '_NET_WM_STATE', 'ATOM', add ? [fullScreen] : []);
    this.place(window);
  }

  private takeIn(window: ClientWindow, tile: Tile, size: Size | undefined): void {
    window.size = size;
    if (window.tile !== tile) this.x.client.ReparentWindow(window.id, tile.frame, 0, 0);
    window.tile = tile;
    this.place(window);
    this.show(window);
  }

  private show(window: ClientWindow): void {
    if (!window.wanted) return;
    this.windows.delete(window.id);
    this.windows.set(window.id, window);
    this.x.client.RaiseWindow(window.id);
    this.x.setProperty(window.id, 'WM_STATE', 'WM_STATE', [NORMAL_STATE, 0]);
    this.x.client.MapWindow(window.id);
    if (window.tile === this.seated) this.seat(window.tile);
  }

  /** Puts a window where it belongs, whatever it asked for, and tells Chromium where that is. */
  private place({ id, tile, size }: ClientWindow): void {
    if (!tile) return;
    const width = clamp(size?.width ?? Infinity, tile.bounds.width);
    const height = clamp(size?.height ?? Infinity, tile.bounds.height);
    const [x, y] = [(tile.bounds.width - width) >> 1, (tile.bounds.height - height) >> 1];
    this.x.client.ConfigureWindow(id, { x, y, width, height });
    const inRoot = { x: tile.origin.x + x, y: tile.origin.y + y, width, height };
    const notice = { name: 'ConfigureNotify', wid: id, wid1: id, ...inRoot };
    this.x.client.SendEvent(id, 0, x11.eventMask.StructureNotify, notice);
  }

  private windowsOf(tile: Tile): ClientWindow[] {
    return [...this.windows.values()].filter((window) => window.tile === tile);
  }
}
