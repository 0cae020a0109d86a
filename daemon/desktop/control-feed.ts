import { EventEmitter, once } from 'node:events';
import type { ControlEvent, ControlEventData } from '../contract/control.ts';

const KEPT = 256;

/** A session's recent control events. */
export class ControlFeed {
  lastId = 0;
  private readonly kept: ControlEvent[] = [];
  private readonly emitter = new EventEmitter().setMaxListeners(0);

  constructor(private readonly sessionName: string) {}

  add<Type extends keyof ControlEventData>(type: Type, data: ControlEventData[Type]): void {
    this.kept.push({ id: ++this.lastId, type, session_name: this.sessionName, ...data } as ControlEvent);
    if (this.kept.length > KEPT) this.kept.shift();
    this.emitter.emit('event');
  }

  /** Never ends, but throws when the signal aborts. */
  async *after(id: number, signal: AbortSignal): AsyncGenerator<ControlEvent> {
    // An id from the future belongs to an earlier session of this name.
    let seen = id > this.lastId ? 0 : id;
    for (;;) {
      const next = this.kept.find((event) => event.id > seen);
      if (next) {
        seen = next.id;
        yield next;
      } else await once(this.emitter, 'event', { signal });
    }
  }
}
