import type { Desktop } from '../desktop/desktop.ts';
import type { Tile } from '../desktop/tile.ts';
import type { NewWindow, TabTracker } from './tab-tracker.ts';

export type TiledWindow = NewWindow & { tile: Tile };

/** Opening the next window at once would slow the first steps of the session that took the last. */
const REFILL_DELAY_MS = 250;

/** Keeps one window open in a tile of its own, so that a new session waits for none. */
export class SpareWindow {
  private spare?: Promise<TiledWindow>;
  private timer?: NodeJS.Timeout;
  private closed = false;

  constructor(
    private readonly desktop: Desktop,
    private readonly tracker: TabTracker,
  ) {}

  async fill(): Promise<void> {
    this.spare ??= this.open();
    const { spare } = this;
    await spare.catch((error) => {
      if (this.spare === spare) this.spare = undefined;
      throw error;
    });
  }

  /** Throws `session-limit` when no tile is free. */
  async take(): Promise<TiledWindow> {
    const { spare } = this;
    this.spare = undefined;
    try {
      const window = await spare?.catch(() => undefined);
      if (window && !window.tab.closing) return window;
      window?.tile.release();
      return await this.open();
    } finally {
      this.refillSoon();
    }
  }

  refillSoon(): void {
    clearTimeout(this.timer);
    // With every tile taken there is no spare, until a session ends.
    if (!this.closed) this.timer = setTimeout(() => this.fill().catch(() => {}), REFILL_DELAY_MS);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  private async open(): Promise<TiledWindow> {
    const tile = this.desktop.claimTile();
    try {
      const window = await this.tracker.openWindow(tile);
      // It holds only a blank page, which may as well be ready.
      window.tab.release();
      window.tab.once('crashed', () => window.tab.hasRules || window.tab.close());
      return { ...window, tile };
    } catch (error) {
      tile.release();
      throw error;
    }
  }
}
