import pLimit from 'p-limit';
import type { DesktopConfig } from '../contract/config/desktop.ts';
import { Control, type SharedSeat } from './control.ts';

/** A Computer's one keyboard and pointer. A person has them in at most one session at a time. */
export class Seat implements SharedSeat {
  epoch = 0;
  holder: Control | undefined;
  readonly idleMs: number;
  readonly inTurn = pLimit(1);

  constructor(config: DesktopConfig) {
    this.idleMs = config.control_idle_seconds * 1000;
  }

  createControl(sessionName: string): Control {
    return new Control(sessionName, this);
  }
}
