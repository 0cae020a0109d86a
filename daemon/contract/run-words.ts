// Free of Zod, so that the CLI and the console can load it.
import type { Batch, RunState } from './runs.ts';
import type { SkillRun } from './skills.ts';

export const STATE_WORDS: Record<RunState, string> = {
  completed: 'completed',
  dry_run: 'passed the dry run',
  skipped: 'skipped as done before',
  stopped: 'stopped',
  unknown: 'unknown',
  canceled: 'canceled',
  needs_input: 'asks a question',
  ended: 'ended',
  waiting_for_sign_in: 'waiting for a sign-in',
  running: 'running',
  queued: 'queued',
};

export const isLive = (state: RunState): boolean =>
  state === 'queued' || state === 'running' || state === 'waiting_for_sign_in';

export const wentWell = (state: RunState): boolean => state === 'completed' || state === 'dry_run';

/** Whether a batch has ended with nothing left to mend. */
export const isAllDone = ({ state, reason, rows, counts }: Batch): boolean =>
  state === 'ended' &&
  !reason &&
  (counts.completed ?? 0) + (counts.dry_run ?? 0) + (counts.skipped ?? 0) === rows;

/** Such as "98 completed (3 not confirmed), 2 stopped". */
export function describeCounts({ counts, unconfirmed }: Batch): string {
  const states = Object.entries(STATE_WORDS) as [RunState, string][];
  const doubt = (state: RunState) =>
    state === 'completed' && unconfirmed ? ` (${unconfirmed} not confirmed)` : '';
  return (
    states
      .flatMap(([state, words]) => (counts[state] ? `${counts[state]} ${words}${doubt(state)}` : []))
      .join(', ') || 'no rows'
  );
}

/** What a run changed on the site, in a sentence. */
export function describeSent({
  sent,
  confirmed,
  stopped,
}: Pick<SkillRun, 'sent' | 'confirmed'> & { stopped?: unknown }): string {
  const taken = sent.commits
    ? `The site took ${sent.commits === 1 ? 'one change' : `${sent.commits} changes`}${sent.through_step ? `, up to step ${sent.through_step}` : ''}.`
    : '';
  if (sent.state === 'unknown')
    return `${taken} It is not known whether the site took the last change: check there before you repeat it.`.trim();
  if (sent.state === 'nothing')
    return confirmed ? 'Nothing needed changing: the site has it already.' : 'No change reached the site.';
  if (stopped) return taken;
  return confirmed
    ? 'Its record was read back from the site.'
    : `${taken} Its record was not read back, so this is not confirmed.`;
}
