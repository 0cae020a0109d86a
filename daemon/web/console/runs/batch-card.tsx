import { Download, Pause, Play, RotateCcw, X } from 'lucide';
import { useState } from 'preact/hooks';
import { describeCounts, isAllDone, STATE_WORDS } from '../../../contract/run-words.ts';
import type { Batch, RunState } from '../../../contract/runs.ts';
import { conifer } from '../account.ts';
import { ago, plural } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { goWhenLoaded, href } from '../hooks/route.ts';
import { ListPanel } from '../identity/list-panel.tsx';
import { save } from '../save.ts';
import { Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';
import { Loaded } from '../ui/states.tsx';
import { capital, RunRow, TONES } from './run-list.tsx';

const REFRESH_MS = 2000;
const SHOWN_ROWS = 200;
const STATES = Object.keys(STATE_WORDS) as RunState[];

export function BatchCard({ computer, batch }: { computer: string; batch: Batch }) {
  const { batches, runs } = conifer.computer(computer);
  const { id, skill, filename, state, counts, rows, reason, schedule, dry_run } = batch;
  const cancel = () =>
    confirmThen(
      'Cancel this batch?',
      'Rows under way go on to their end, and what was sent is not undone.',
      'Cancel the batch',
      () => batches.cancel(id),
    );
  const runCanceled = () =>
    confirmThen(
      `Run the ${plural(counts.canceled ?? 0, 'canceled row')}?`,
      'They will be sent to the site.',
      'Run them',
      () => batches.resume(id, { canceled: true }),
    );
  const runForReal = async () => goWhenLoaded(computer, 'runs', `batch-${(await batches.runForReal(id)).id}`);
  const download = async () => {
    const [row] = await runs.list({ batch: id, state: 'completed', limit: 1 });
    const format = row?.artifacts?.length ? 'zip' : (batch.format ?? 'csv');
    await save(`${skill}-results.${format}`, await batches.results(id, format));
  };
  const about = [dry_run && 'dry run', schedule, filename, plural(rows, 'row'), ago(batch.created_at)];
  return (
    <article class="batch" aria-label={`Batch of ${skill}`}>
      <div class="row">
        <a class="clip" href={href(computer, 'runs', `batch-${id}`)}>
          <b>{skill}</b> <span class="soft">{about.filter(Boolean).join(' · ')}</span>
        </a>
        <div class="row actions">
          {state === 'running' && (
            <Button label="Pause" icon={Pause} tone="quiet" onPress={() => batches.pause(id)} />
          )}
          {state === 'paused' && <Button label="Resume" icon={Play} onPress={() => batches.resume(id)} />}
          {isAllDone(batch) && Boolean(counts.dry_run) && (
            <Button label="Run for real" icon={Play} tone="primary" onPress={runForReal} />
          )}
          {state !== 'running' && Boolean(counts.stopped || counts.unknown) && (
            <Button
              label="Retry the rows that failed"
              icon={RotateCcw}
              square
              onPress={() => batches.resume(id, { retry: true, canceled: false })}
            />
          )}
          {batch.ended_at && Boolean(counts.canceled) && (
            <Button label="Run the canceled rows" icon={Play} square onPress={runCanceled} />
          )}
          <Button label="Download the results" icon={Download} square onPress={download} />
          {!batch.ended_at && <Button label="Cancel the batch" icon={X} square onPress={cancel} />}
        </div>
      </div>
      <div class="meter" aria-hidden="true">
        {STATES.map(
          (each) =>
            Boolean(counts[each]) && <i key={each} class={TONES[each]} style={{ flexGrow: counts[each] }} />,
        )}
      </div>
      <p class="soft">
        {state === 'running' && reason ? 'Waiting' : capital(state)}: {describeCounts(batch)}
      </p>
      {reason && (
        <p class="callout amber">
          {reason} {batch.waits_until && `Next try: ${new Date(batch.waits_until).toLocaleTimeString()}.`}
        </p>
      )}
      {batch.notes && <p class="soft">{batch.notes.join(' ')}</p>}
    </article>
  );
}

export function BatchPage({ computer, id }: { computer: string; id: string }) {
  const handle = conifer.computer(computer);
  const [state, setState] = useState<RunState>();
  const batch = useResource((signal) => handle.batches.get(id, { signal }), [id], REFRESH_MS);
  const rows = useResource(
    (signal) => handle.runs.list({ batch: id, state, limit: SHOWN_ROWS }, { signal }),
    [id, state],
    REFRESH_MS,
  );
  const filter = (
    <select
      aria-label="State"
      onChange={(event) => setState((event.currentTarget.value || undefined) as RunState)}
    >
      <option value="">Every state</option>
      {STATES.map((each) => (
        <option key={each} value={each}>
          {capital(STATE_WORDS[each])}
        </option>
      ))}
    </select>
  );
  return (
    <>
      <div class="panel">
        <Loaded from={batch}>{(loaded) => <BatchCard computer={computer} batch={loaded} />}</Loaded>
      </div>
      <ListPanel
        title={rows.value?.length === SHOWN_ROWS ? `The last ${SHOWN_ROWS} rows` : 'Rows'}
        action={filter}
        from={rows}
        none="No row is in that state."
      >
        {(run) => <RunRow key={run.id} computer={computer} run={run} />}
      </ListPanel>
    </>
  );
}
