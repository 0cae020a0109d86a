import type { PhoneState, ViewerMessage } from '../../contract/live.ts';

/** Of a phone's shorter side. */
const WIDEST = 700;
const SMALLEST = { width: 200, height: 40 };
const TAP_SLACK = 8;

interface PhoneHost {
  send(message: ViewerMessage): void;
  showKeyboard(): void;
  /** `fitted` or `state` has changed. */
  changed(): void;
}

/** On a phone, asks for pages of that size. A finger then scrolls them, and a tap on a field opens the keyboard. */
export class Phone {
  private enabled = false;
  private asked = '';
  private answer?: PhoneState;
  private hasMoved = false;
  private finger?: { x: number; y: number };

  constructor(
    private readonly screen: HTMLElement,
    private readonly host: PhoneHost,
  ) {
    new ResizeObserver(() => this.ask()).observe(screen);
    const begin = ({ touches }: TouchEvent) => {
      [this.finger, this.hasMoved] = [this.pointOf(touches[0]), false];
    };
    screen.addEventListener('touchstart', begin, { capture: true });
    screen.addEventListener('touchmove', (event) => this.scroll(event), { capture: true, passive: false });
    // A phone opens its keyboard only during the tap itself, so the fields' places must be known before.
    const end = () =>
      this.fitted && !this.hasMoved && this.finger && this.isOnField(this.finger) && host.showKeyboard();
    screen.addEventListener('touchend', end, { capture: true });
  }

  /** The pages have this screen's size, and lie in the picture's upper left corner. */
  get fitted(): boolean {
    return this.asked !== '' && this.answer?.dialog === false;
  }

  /** What the page needs of the phone now. */
  get state(): Partial<PhoneState> {
    return (this.enabled && this.asked && this.answer) || {};
  }

  /** While this viewer drives. */
  setEnabled(enabled: boolean): void {
    if (enabled === this.enabled) return;
    this.enabled = enabled;
    visualViewport?.[enabled ? 'addEventListener' : 'removeEventListener']('resize', this.ask);
    this.ask();
  }

  /** The connection has ended, and with it what was asked on it. */
  reset(): void {
    [this.asked, this.answer] = ['', undefined];
  }

  receive(answer: PhoneState): void {
    this.answer = answer;
    this.host.changed();
  }

  private readonly ask = (): void => {
    const width = this.screen.clientWidth;
    const height = Math.max(SMALLEST.height, this.heightInSight());
    const isSmall =
      width < WIDEST ||
      (Math.min(screen.width, screen.height) < WIDEST && matchMedia('(pointer: coarse)').matches);
    const isPhone = width >= SMALLEST.width && isSmall && matchMedia('(any-pointer: coarse)').matches;
    const size = isPhone ? { width, height } : undefined;
    const asked = size ? `${width}x${height}` : '';
    if (!this.enabled || asked === this.asked) return;
    this.asked = asked;
    this.host.send({ type: 'phone', size });
    this.host.changed();
  };

  /** Some keyboards lie over the page, and shrink only the visual viewport. */
  private heightInSight(): number {
    const { clientHeight } = this.screen;
    const { height = innerHeight, offsetTop = 0, scale = 1 } = visualViewport ?? {};
    if (scale > 1.01 || height > innerHeight - 1) return clientHeight;
    return Math.min(clientHeight, Math.floor(offsetTop + height - this.screen.getBoundingClientRect().top));
  }

  private scroll(event: TouchEvent): void {
    const [from, to] = [this.finger, this.pointOf(event.touches[0])];
    if (!this.fitted || !from || event.touches.length > 1) return;
    if (!this.hasMoved && Math.hypot(to.x - from.x, to.y - from.y) < TAP_SLACK) return;
    event.preventDefault();
    [this.finger, this.hasMoved] = [to, true];
    this.host.send({ type: 'scroll', ...to, dx: from.x - to.x, dy: from.y - to.y });
  }

  private pointOf({ clientX = 0, clientY = 0 }: { clientX?: number; clientY?: number } = {}): {
    x: number;
    y: number;
  } {
    const { left, top } = this.screen.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  private isOnField({ x, y }: { x: number; y: number }): boolean {
    const within = (at: number, from: number, length: number) =>
      at >= from - TAP_SLACK && at <= from + length + TAP_SLACK;
    return (
      this.answer?.boxes.some(
        ([left, top, width, height]) => within(x, left, width) && within(y, top, height),
      ) ?? false
    );
  }
}
