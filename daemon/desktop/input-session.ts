import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { CursorImage, XEvent } from 'x11';
import { Keysym, keysymOf } from '../contract/keysyms.ts';
import { Clipboard } from './clipboard.ts';
import type { Keyboard } from './keyboard.ts';
import type { TileWindow } from './tile-window.ts';
import type { WindowManager } from './window-manager.ts';
import type { XConnection } from './x-connection.ts';

/** The viewer whose input came last. */
export interface ActiveViewer {
  /** Some window has copied. Says whether theirs has. `byShortcut`: it followed their Ctrl+C or Ctrl+X, and not merely a click. */
  copied(byShortcut: boolean): Promise<boolean>;
  cursorChanged(cursor: CursorImage): void;
}

const BUTTONS = 7;
const DRAIN_MS = 2000;
const LEFT_BUTTON = 1;
const CURSOR_CHANGES = 1;
/** A page gets to the person's clipboard only this soon after their input. */
const COPY_WITHIN_MS = 2000;
const COPY_KEYS = [...'cCxX'].map(keysymOf).concat(Keysym.Insert);
/** With Ctrl and Shift, the one way to a screen of Chromium's own that its kiosk mode leaves. */
const DEV_TOOLS_KEYS = [...'iIjJcC'].map(keysymOf);
const BUTTON_KEYS = [Keysym.Enter, keysymOf(' ')];

/** A person's use of X's keyboard, pointer and clipboard in one tile. After `end` it does nothing. */
export class InputSession {
  activeViewer?: ActiveViewer;
  private buttons = 0;
  private copy = { before: 0, byShortcut: false };
  private ended = false;
  private readonly queue = pLimit(1);
  private readonly clipboard: Clipboard;

  constructor(
    private readonly x: XConnection,
    private readonly windows: WindowManager,
    private readonly keyboard: Keyboard,
    private readonly tile: TileWindow,
  ) {
    windows.activate(tile);
    this.clipboard = new Clipboard(x, windows.ownWindow, async () => {
      const { activeViewer, copy } = this;
      if (Date.now() > copy.before) return;
      if (await activeViewer?.copied(copy.byShortcut)) copy.before = 0;
    });
    x.extensions.fixes.SelectCursorInput(x.root, CURSOR_CHANGES);
    x.client.on('event', this.onEvent);
  }

  /** Input keeps its order, although some of it waits for Chromium or for X. */
  inOrder(input: () => void | Promise<void>): Promise<void> {
    return this.queue(async () => {
      if (this.x.stalled) await this.x.sync();
      if (!this.ended) await input();
    });
  }

  /** Whether this key, with those that are down, means "paste". */
  pastes(keysym: number): boolean {
    if (keysym === Keysym.Insert) return this.keyboard.shift;
    return this.keyboard.control && [...'vV'].map(keysymOf).includes(keysym);
  }

  async key(keysym: number, down: boolean): Promise<void> {
    if (down) await this.keyboard.prepare(keysym);
    if (this.ended) return;
    if (!down) return this.keyboard.release(keysym);
    const { control, shift } = this.keyboard;
    if (control && shift && DEV_TOOLS_KEYS.includes(keysym)) return;
    if ((control ? COPY_KEYS : BUTTON_KEYS).includes(keysym)) this.expectCopy(control);
    this.keyboard.press(keysym);
  }

  async type(line: string): Promise<void> {
    if (!this.ended) this.keyboard.releaseAll();
    for (const keysym of [...line].map(keysymOf)) {
      await this.key(keysym, true);
      await this.key(keysym, false);
    }
  }

  /** `buttons` has a bit for each, as in RFB. */
  async point(left: number, top: number, buttons: number): Promise<void> {
    if (buttons & ~this.buttons && !this.ended) await this.windows.freePointer();
    if (this.ended) return;
    const { xtest } = this.x.extensions;
    const at = this.tile.clamp({ x: left, y: top, width: 1, height: 1 });
    xtest.FakeInput(xtest.MotionNotify, 0, 0, this.x.root, at.x, at.y);
    if (~buttons & this.buttons & LEFT_BUTTON) this.expectCopy(false);
    this.setButtons(buttons);
  }

  /** Releases every key and button. */
  releaseAll(): void {
    if (this.ended) return;
    this.keyboard.releaseAll();
    this.setButtons(0);
  }

  /** Resolves once Chromium has read all input so far. */
  async settled(): Promise<void> {
    if (!this.ended) await this.windows.inputRead();
  }

  /** Input that has already come is still carried out, if it doesn't take long. */
  async end(): Promise<void> {
    if (!this.tile.destroyed)
      await Promise.race([this.queue(() => {}), delay(DRAIN_MS, undefined, { ref: false })]);
    if (this.ended) return;
    this.releaseAll();
    this.ended = true;
    this.x.client.off('event', this.onEvent);
    this.x.extensions.fixes.SelectCursorInput(this.x.root, 0);
    if (!this.tile.destroyed) await this.windows.inputRead();
    this.clipboard.close();
    this.windows.deactivate(this.tile);
  }

  private expectCopy(byShortcut: boolean): void {
    this.copy = { before: Date.now() + COPY_WITHIN_MS, byShortcut };
  }

  private setButtons(buttons: number): void {
    const { xtest } = this.x.extensions;
    for (let bit = 0; bit < BUTTONS; bit++) {
      if (!((buttons ^ this.buttons) & (1 << bit))) continue;
      xtest.FakeInput(buttons & (1 << bit) ? xtest.ButtonPress : xtest.ButtonRelease, bit + 1, 0, 0, 0, 0);
    }
    this.buttons = buttons;
  }

  private readonly onEvent = (event: XEvent): void => {
    if (event.name !== 'CursorNotify' || !this.activeViewer) return;
    this.x
      .reply<CursorImage>((done) => this.x.extensions.fixes.GetCursorImage(done))
      .then(
        (cursor) => this.ended || this.activeViewer?.cursorChanged(cursor),
        () => {},
      );
  };
}
