import type { TerminalReason, Turn } from '../contract/agent.ts';
import { describeChange, isInDoubt } from '../contract/change-words.ts';
import type { Change } from '../contract/changes.ts';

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

/** The model's word does not complete a turn in which a change was refused, kept back or left unknown. */
export function heldAgainst(outcome: Outcome, changes: Change[]): Outcome {
  const doubts = changes.filter(isInDoubt).map((change) => `- ${describeChange(change)}`);
  if (!doubts.length) return outcome;
  const summary = `${outcome.summary}\n\nConifer saw changes that may not have been made:\n${doubts.join('\n')}`;
  return { ...outcome, reason: outcome.reason === 'completed' ? 'unconfirmed' : outcome.reason, summary };
}

export function stateAfter(reason: TerminalReason): Turn['state'] {
  return reason === 'completed' || reason === 'needs_input' || reason === 'canceled' ? reason : 'failed';
}
