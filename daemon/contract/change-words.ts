// Free of Zod, so that the CLI and the console can load it.
import type { Change } from './changes.ts';

const OUTCOMES: Record<Change['outcome'], string> = {
  answered: 'the site answered',
  refused: 'the site refused it',
  unknown: 'it is not known whether the site took it',
  sent: 'sent, and no answer can be seen',
  blocked: 'not sent',
  waiting: 'not sent yet, as it waits for a person',
};

/** Whether it is a change that was meant, and may not have been made. */
export const isInDoubt = ({ outcome, background }: Change): boolean =>
  !background && outcome !== 'answered' && outcome !== 'sent';

export function describeOutcome({ method, outcome, status, detail }: Change): string {
  if (method === 'SKILL' && detail) return detail;
  const answer = status ? (outcome === 'answered' ? ` ${status}` : ` (${status})`) : '';
  return `${OUTCOMES[outcome]}${answer}${detail ? `. ${detail}` : ''}`;
}

export function describeChange(change: Change): string {
  const { method, url, operation, count, background } = change;
  const what = [method, url, operation && JSON.stringify(operation), count && `×${count}`];
  return `${what.filter(Boolean).join(' ')}${background ? ' (in the background)' : ''}: ${describeOutcome(change)}`;
}
