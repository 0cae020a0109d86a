import { ConiferError } from '../../contract/errors.ts';
import type { HandoffDetail } from '../../contract/handoffs.ts';
import type { FinishRecording, LearnRequest, Skill, TeachRequest } from '../../contract/skills.ts';
import type { Demonstration } from '../recording/demonstration.ts';
import type { RecordedTurn } from '../recording/turn-recorder.ts';
import type { FinishedRun } from '../replay/runner.ts';
import { type DraftProgress, NoDraft } from './draft-jobs.ts';
import type { Drafter } from './drafter.ts';

type Work = (progress: DraftProgress) => Promise<Skill>;

export function draftFromTurn(
  drafter: Drafter,
  { goal, recorder }: RecordedTurn,
  request: LearnRequest,
): Work {
  return async (progress) =>
    drafter.fromDemonstration(await recorder.read(), { ...request, goal, origin: 'learn' }, progress);
}

export function draftFromHandoff(drafter: Drafter, handoff: HandoffDetail, request: TeachRequest): Work {
  const warnings = handoff.partial ? ['Only part of the hand-off was recorded.'] : [];
  const demonstration = { actions: handoff.actions, secretValues: [], warnings };
  const conditions = handoff.actions.flatMap((action) => (action.type === 'rows' && action.where) || []);
  const named = conditions.flatMap(({ name, value }) => (name ? [[name, value]] : []));
  const params = { ...Object.fromEntries(named), ...request.params };
  return (progress) =>
    drafter.fromDemonstration(demonstration, { ...request, params, origin: 'teach' }, progress);
}

/** Its caller waits for the draft, so there is no job to follow, and a refusal is an error. */
export async function draftFromRecording(
  drafter: Drafter,
  demonstration: Demonstration,
  request: FinishRecording,
  signal: AbortSignal,
): Promise<Skill> {
  const goal = request.description ?? request.name.replaceAll('-', ' ');
  try {
    const unfollowed = { signal, say() {}, spend() {} };
    return await drafter.fromDemonstration(demonstration, { ...request, goal, origin: 'record' }, unfollowed);
  } catch (error) {
    throw error instanceof NoDraft ? new ConiferError('invalid-skill', error.message) : error;
  }
}

/** The version that stopped, with what a person then did in place of that step. */
export function draftFromMending(
  drafter: Drafter,
  handoff: HandoffDetail,
  finished: FinishedRun | undefined,
  endedAt: string,
): Work {
  const { run, replayed } = finished ?? {};
  if (!run?.stopped || !replayed)
    throw new ConiferError(
      'task-not-found',
      "This session's last run of a skill did not stop, so there is nothing to mend.",
    );
  if (handoff.ended_at < endedAt)
    throw new ConiferError(
      'handoff-not-found',
      'That hand-off was before the stop. Take control, do the step by hand, and release it.',
    );
  const { steps } = replayed.plan;
  const after = steps[run.stopped.step - 1];
  if (after && 'steps' in after)
    throw new ConiferError(
      'invalid-field',
      `Step ${run.stopped.step} has steps in it, and a mend would replace them all. Change them in review, or teach the skill again.`,
    );
  const rest = { ...replayed, fromStart: false, steps: steps.slice(run.stopped.step), after };
  const demonstration = { actions: [replayed, ...handoff.actions, rest], secretValues: [], warnings: [] };
  return async () => {
    const draft = drafter.repair(demonstration, run, 'teach');
    if (draft) return draft;
    throw new NoDraft('not_reusable', 'Nothing was done on the page in that hand-off.');
  };
}
