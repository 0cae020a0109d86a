import type { CdpSession } from './cdp/connection.ts';

const LASTS_MS = 5000;

/**
 * Chromium lets a tab that nobody sees draw only once a second, and a click or a read waits for frames. A screencast
 * counts as seeing. This one sends no picture, and soon ends, since an animation costs a core.
 */
export class BackgroundDrawing {
  private timer?: NodeJS.Timeout;

  constructor(private readonly session: CdpSession) {}

  keepUp(): void {
    if (!this.timer)
      this.session.post('Page.startScreencast', { maxWidth: 16, maxHeight: 16, everyNthFrame: 2 ** 30 });
    this.timer = this.timer?.refresh() ?? setTimeout(() => this.stop(), LASTS_MS).unref();
  }

  stop(): void {
    if (this.timer) this.session.post('Page.stopScreencast');
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
