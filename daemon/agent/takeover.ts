import { EventEmitter, once } from 'node:events';
import type { AgentHost, ControlChange } from './host.ts';

/** Follows who has control of an agent's session. */
export class Takeover extends EventEmitter<{ taken: []; change: [ControlChange] }> {
  /** Counts the changes in this session. */
  epoch = 0;
  /** A person has had control since the model last looked. */
  unseen: boolean;
  readonly close: () => void;

  constructor(private readonly host: AgentHost) {
    super();
    this.unseen = host.held();
    this.close = host.onControl((change) => {
      this.epoch++;
      this.unseen = true;
      this.emit('change', change);
      if (host.held()) this.emit('taken');
    });
  }

  async released(signal: AbortSignal): Promise<void> {
    while (this.host.held()) await once(this, 'change', { signal });
  }
}
