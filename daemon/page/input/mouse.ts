import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import type { Direction, Point } from '../script-types.ts';

export type Button = 'left' | 'right' | 'middle';

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const DRAG_STEPS = 6;

type MouseEvent = Omit<Protocol.Input.DispatchMouseEventRequest, 'x' | 'y'>;

/** A tab's pointer. It is CDP's, not the desktop's, so it never disturbs a person. */
export class Mouse {
  private at: Point = { x: 0, y: 0 };
  private held = false;
  /** What the page put in a native drag. Chromium hands it to us in place of starting the desktop's. */
  private dragged?: Protocol.Input.DragData;

  constructor(private readonly session: CdpSession) {
    session.on('Input.dragIntercepted', ({ data }) => {
      if (this.held) this.dragged = data;
    });
  }

  async move(to: Point, dragSteps = DRAG_STEPS): Promise<void> {
    if (this.held) return this.drag(to, dragSteps);
    this.at = to;
    await this.send({ type: 'mouseMoved' });
  }

  /** Brings a pointer that was left elsewhere to the field. A picker that opened under it would preview its day. */
  follow(to: Point): void {
    const { x, y } = this.at;
    if (this.held || (!x && !y) || (x === to.x && y === to.y)) return;
    this.move(to).catch(() => {});
  }

  /** Sent all at once: a move alone waits for the next frame, but a press behind it flushes it. */
  async click(at: Point, { button = 'left' as Button, count = 1, modifiers = 0 } = {}): Promise<void> {
    if (this.held) await this.up();
    this.at = at;
    const sent = [this.send({ type: 'mouseMoved', modifiers })];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      const press = { button, clickCount, modifiers };
      sent.push(this.send({ type: 'mousePressed', buttons: BUTTON_BITS[button], force: 0.5, ...press }));
      sent.push(this.send({ type: 'mouseReleased', buttons: 0, ...press }));
    }
    await Promise.all(sent);
  }

  async down(at: Point): Promise<void> {
    if (this.held) await this.up();
    this.at = at;
    this.held = true;
    await Promise.all([
      this.session.send('Input.setInterceptDrags', { enabled: true }),
      this.send({ type: 'mouseMoved' }),
      this.send({ type: 'mousePressed', button: 'left', buttons: 1, force: 0.5, clickCount: 1 }),
    ]);
  }

  /** Moves just far enough for the page to take a held button as the start of a drag. */
  nudge(): Promise<void> {
    return this.drag({ x: this.at.x + 6, y: this.at.y + 6 }, 2);
  }

  async up(outcome: 'drop' | 'dragCancel' = 'drop'): Promise<void> {
    const data = this.dragged;
    this.held = false;
    this.dragged = undefined;
    this.session.post('Input.setInterceptDrags', { enabled: false });
    if (!data) return this.send({ type: 'mouseReleased', button: 'left', buttons: 0, clickCount: 1 });
    for (const type of ['dragEnter', 'dragOver', outcome] as const)
      await this.session.send('Input.dispatchDragEvent', { type, data, ...this.at });
  }

  async wheel(at: Point, way: Direction, pixels: number): Promise<void> {
    const along = (more: Direction, less: Direction) =>
      pixels * (Number(way === more) - Number(way === less));
    await this.move(at);
    await this.send({ type: 'mouseWheel', deltaX: along('right', 'left'), deltaY: along('down', 'up') });
  }

  private async drag(to: Point, steps: number): Promise<void> {
    const from = this.at;
    for (let step = 1; step <= steps; step++) {
      const part = step / steps;
      this.at = { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
      if (!this.dragged) await this.send({ type: 'mouseMoved', button: 'left', buttons: 1, force: 0.5 });
    }
  }

  private async send(event: MouseEvent): Promise<void> {
    await this.session.send('Input.dispatchMouseEvent', { ...event, x: this.at.x, y: this.at.y });
  }
}
