import type { TerminalReason, Turn } from '../contract/agent.ts';

/** How a turn ended. */
export interface Outcome {
  reason: TerminalReason;
  summary: string;
  options?: string[];
}

/** Thrown, or given as an abort's reason, to end a turn from deep inside it. */
export class TurnEnded extends Error {
  readonly outcome: Outcome;

  constructor(reason: TerminalReason, summary: string) {
    super(summary);
    this.outcome = { reason, summary };
  }
}

export function stateAfter(reason: TerminalReason): Turn['state'] {
  return reason === 'completed' || reason === 'needs_input' || reason === 'canceled' ? reason : 'failed';
}
