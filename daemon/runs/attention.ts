import { describeCounts } from '../contract/run-words.ts';
import type { Attention, Batch, Run } from '../contract/runs.ts';
import type { ComputerRuns } from './computer-runs.ts';

const MOST_OF_A_KIND = 20;

const nameOf = ({ skill, goal, schedule }: Run) => schedule ?? skill ?? goal?.slice(0, 80) ?? 'A run';
const batchName = ({ schedule, skill, filename }: Batch) =>
  schedule ?? `${skill}${filename ? ` for ${filename}` : ''}`;

/**
 * A later run of the same file tells how its rows stand now. That it skipped some shows that it is the same file, and not
 * another day's under the same name.
 */
function replaces(later: Batch, batch: Batch): boolean {
  const isSame = batchName(later) === batchName(batch) && later.state === 'ended' && !later.reason;
  if (!isSame || later.rows < batch.rows) return false;
  return batch.dry_run || !batch.rows || (!later.dry_run && Boolean(later.counts.skipped));
}

/** What among a Computer's runs needs a person, and what to do about each. */
export function attentionOf({ store, batches, schedules, webhooks }: ComputerRuns): Attention[] {
  const waiting = store.inState('waiting_for_sign_in');
  const signIns = [...new Set(waiting.flatMap(({ sign_in }) => sign_in ?? []))].map((sign_in) => ({
    title: 'A site needs a sign-in',
    text: `Runs that wait for it: ${waiting.filter((run) => run.sign_in === sign_in).length}. They go on by themselves afterwards.`,
    sign_in,
  }));
  const singles = (state: 'needs_input' | 'unknown') => store.inState(state, null).slice(-MOST_OF_A_KIND);
  const questions = singles('needs_input').map((run) => ({
    title: `${nameOf(run)} asks a question`,
    text: run.reason ?? '',
    run_id: run.id,
  }));
  const unknown = singles('unknown').map((run) => ({
    title: `${nameOf(run)} may or may not have reached the site`,
    text: `${run.reason ?? ''} Look there, and say what you found.`.trim(),
    run_id: run.id,
  }));

  const all = batches.unsettled();
  const ofBatches = all.flatMap((batch, index): Attention | [] => {
    const { id: batch_id, state, reason, counts, dismissed, waits_until } = batch;
    const name = batchName(batch);
    if (state === 'paused' && reason) return { title: `${name} is paused`, text: reason, batch_id };
    if (state === 'running' && reason && (waits_until || reason.startsWith('It waits, since')))
      return { title: `${name} is waiting`, text: reason, batch_id };
    if (counts.unknown)
      return {
        title: `${name}: ${describeCounts(batch)}`,
        text: 'Look for the unknown rows on the site, and say what you found.',
        batch_id,
      };
    if (state !== 'ended' || dismissed || all.slice(0, index).some((later) => replaces(later, batch)))
      return [];
    if (reason) return { title: `${name} could not begin`, text: reason, batch_id, dismissible: true };
    if (!counts.stopped) return [];
    const [last] = store.list({ batch: batch_id, state: 'stopped', limit: 1 });
    const text = `Line ${last?.row}: ${last?.reason ?? ''} Correct the stopped rows, and run them again.`;
    return { title: `${name}: ${describeCounts(batch)}`, text, batch_id, dismissible: true };
  });

  const ofSchedules = schedules.list().flatMap(({ name, paused, reason, result }): Attention | [] => {
    if (paused && reason) return { title: `The schedule ${name} is paused`, text: reason };
    const run = result?.run_id && !result.ok ? store.get(result.run_id) : undefined;
    if (!run || run.dismissed || !/^(stopped|canceled)$/.test(run.state)) return [];
    return {
      title: `The schedule ${name} did not ${run.started_at ? 'complete' : 'start'}`,
      text: run.reason ?? 'It was canceled.',
      run_id: run.id,
      dismissible: true,
    };
  });
  const ofWebhooks = webhooks
    .list()
    .filter(({ disabled }) => disabled)
    .map(({ url }) => ({
      title: 'A webhook gets no more messages',
      text: `${new URL(url).origin} answered that it is gone. Delete it, or add it again.`,
    }));
  return [
    ...signIns,
    ...questions,
    ...unknown,
    ...ofBatches.slice(0, MOST_OF_A_KIND),
    ...ofSchedules,
    ...ofWebhooks,
  ];
}
