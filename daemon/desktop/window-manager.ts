import { randomInt } from 'node:crypto';
import x11, { type Geometry, type XEvent } from 'x11';
import { ConiferError } from '../contract/errors.ts';
import { BELOW_ALL_TILES, Frame, type Rect } from './frame.ts';
import { Menus } from './menus.ts';
import type { XConnection } from './x-connection.ts';

interface ClientWindow {
  readonly id: number;
  /** What Chromium last asked for, in the root's coordinates. */
  readonly asked: Geometry;
  /** Chromium has asked to show it. */
  wanted: boolean;
  frame?: Frame;
}

const ADOPTION_MS = 10_000;
const NORMAL_STATE = 1;
const REVERT_TO_NONE = 0;
const CONFIGURE_BITS = { x: 1, y: 2, width: 4, height: 8 } as const;
/** Where a window is told that it is until it is adopted, so that its menus fall in no frame. */
const NOWHERE = { x: 0, y: BELOW_ALL_TILES };

/**
 * Keeps each window in its owner's frame, and X's focus with the person. Every child of the root is
 * redirected off the screen and never painted back, so a window shows only inside a frame.
 */
export class WindowManager {
  /** A window of our own. It has the focus while no person does. */
  readonly ownWindow: number;
  private readonly frames = new Set<Frame>();
  private readonly menus: Menus;
  private readonly windows = new Map<number, ClientWindow>();
  private readonly tickets = new Map<string, (window: ClientWindow) => void>();
  private seated?: Frame;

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
    this.menus = new Menus(x, this.frames);
    client.on('event', (event) => this.handle(event));
  }

  createFrame(bounds: Rect): Frame {
    const frame = new Frame(this.x, bounds);
    this.frames.add(frame);
    return frame;
  }

  destroyFrame(frame: Frame): void {
    this.unseat(frame);
    // Destroying the frame would destroy windows that Chromium still counts on.
    this.menus.evict(frame);
    for (const window of this.windows.values()) {
      if (window.frame !== frame) continue;
      window.frame = undefined;
      this.x.client.UnmapWindow(window.id);
      this.x.client.ReparentWindow(window.id, this.x.root, NOWHERE.x, NOWHERE.y);
      this.place(window);
    }
    this.frames.delete(frame);
    frame.destroy();
  }

  async adopt<T>(frame: Frame, ask: (ticket: Rect) => Promise<T>): Promise<T> {
    // A page can ask only for places on the screen, which these are far from.
    const [left, top] = [randomInt(4096, 28_000), randomInt(4096, 28_000)];
    const key = `${left},${top}`;
    let timer: NodeJS.Timeout | undefined;
    const seen = new Promise<void>((resolve, reject) => {
      this.tickets.set(key, (window) => {
        if (!frame.destroyed) this.takeIn(window, frame);
        resolve();
      });
      const late = () => new ConiferError('desktop-unavailable', 'The window did not open. Try again.');
      timer = setTimeout(() => reject(late()), ADOPTION_MS).unref();
    });
    try {
      const { width, height } = frame.bounds;
      return (await Promise.all([ask({ left, top, width, height }), seen]))[0];
    } finally {
      clearTimeout(timer);
      this.tickets.delete(key);
    }
  }

  /** Puts a frame under X's pointer and gives it the keyboard. */
  seat(frame: Frame): void {
    if (this.seated) this.unseat(this.seated);
    this.seated = frame;
    this.move(frame, true);
  }

  unseat(frame: Frame): void {
    if (this.seated !== frame) return;
    this.seated = undefined;
    this.move(frame, false);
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
    return this.shownIn(this.seated).at(-1)?.id;
  }

  private handle(event: XEvent): void {
    if (event.name === 'CreateNotify') {
      const { wid: id, x, y, width, height } = event;
      if (event.overrideRedirect || this.x.owns(id)) return;
      const window = { id, asked: { x, y, width, height }, wanted: false };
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
        this.place(window);
        this.show(window);
        break;
      case 'ClientMessage':
        if (event.message_type === this.x.atoms._NET_ACTIVE_WINDOW && window.frame)
          window.frame.drivenAt = Date.now();
        if (event.message_type === this.x.atoms._NET_WM_STATE) this.changeState(window, event.data);
        break;
      case 'DestroyNotify':
        this.windows.delete(window.id);
        if (window.frame && window.frame === this.seated) this.focus();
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

  private takeIn(window: ClientWindow, frame: Frame): void {
    if (window.frame !== frame) this.x.client.ReparentWindow(window.id, frame.id, 0, 0);
    window.frame = frame;
    this.place(window);
    this.show(window);
  }

  private show({ id, wanted, frame }: ClientWindow): void {
    if (!wanted || !frame) return;
    this.x.setProperty(id, 'WM_STATE', 'WM_STATE', [NORMAL_STATE, 0]);
    this.x.client.MapWindow(id);
    if (frame === this.seated) this.focus();
  }

  private move(frame: Frame, onScreen: boolean): void {
    frame.setOnScreen(onScreen);
    for (const window of this.shownIn(frame)) this.place(window);
    this.focus();
  }

  private focus(): void {
    const { focused } = this;
    this.x.client.SetInputFocus(focused ?? this.ownWindow, REVERT_TO_NONE);
    this.x.setProperty(this.x.root, '_NET_ACTIVE_WINDOW', 'WINDOW', [focused ?? 0]);
  }

  /** Puts a window where it belongs, whatever it asked for, and tells Chromium where that is. */
  private place({ id, frame, asked }: ClientWindow): void {
    const { width, height } = frame?.bounds ?? asked;
    if (frame) this.x.client.ConfigureWindow(id, { x: 0, y: 0, width, height });
    const notice = {
      name: 'ConfigureNotify',
      wid: id,
      wid1: id,
      ...(frame?.origin ?? NOWHERE),
      width,
      height,
    };
    this.x.client.SendEvent(id, 0, x11.eventMask.StructureNotify, notice);
  }

  private shownIn(frame: Frame | undefined): ClientWindow[] {
    return frame
      ? [...this.windows.values()].filter((window) => window.frame === frame && window.wanted)
      : [];
  }
}
