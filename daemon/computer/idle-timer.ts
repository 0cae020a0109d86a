const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls `onIdle` once there has been no work for a while. Work only notes the time, so it costs no timer. */
export class IdleTimer {
  private lastWork = Date.now();
  private timeoutMs = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly isBusy: () => boolean,
    private readonly onIdle: () => void,
  ) {}

  /** When it fires if no more work comes. */
  get deadline(): Date | undefined {
    return this.timeoutMs ? new Date(this.lastWork + this.timeoutMs) : undefined;
  }

  /** Counts from now. 0 turns it off. */
  set(seconds: number): void {
    this.timeoutMs = seconds * 1000;
    this.renew();
    clearTimeout(this.timer);
    if (seconds) this.check();
  }

  renew(): void {
    this.lastWork = Date.now();
  }

  private check(): void {
    if (this.isBusy()) this.renew();
    const left = this.lastWork + this.timeoutMs - Date.now();
    if (left <= 0) this.onIdle();
    else this.timer = setTimeout(() => this.check(), Math.min(left, LONGEST_TIMER_MS));
  }
}
