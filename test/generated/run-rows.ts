// Runs rows through the public API, and gives what each run claimed in one form.

const STEP_MS = 3000;
/** A batch that moves no further in this time waits for a person, or hangs. */
const STALLED_MS = 30_000;

export const notRun = (error) => ({ state: 'not run', message: error.message });

export async function runInSession(session, skill, row) {
  const options = { dry_run: row.dry, timeout_ms: STEP_MS, repair: false };
  const run = await session.skills.run(skill, row.params, options).catch((error) => error);
  if (run instanceof Error) return notRun(run);
  const download = Object.values(run.outputs).find((output) => output.startsWith('downloads/'));
  const stop =
    run.stopped?.reason === 'dry_run' ? 'dry_run' : run.sent.state === 'unknown' ? 'unknown' : 'stopped';
  return {
    state: run.stopped ? stop : run.status,
    sent: run.sent.state,
    confirmed: run.confirmed,
    message: run.stopped && `step ${run.stopped.step}, ${run.stopped.reason}: ${run.stopped.message}`,
    file: download && (await session.files.readText(download)),
  };
}

async function endOf(computer, id) {
  let [seen, since] = ['', Date.now()];
  function onProgress({ counts }) {
    if (JSON.stringify(counts) !== seen) [seen, since] = [JSON.stringify(counts), Date.now()];
    if (Date.now() - since > STALLED_MS) computer.batches.cancel(id).catch(() => {});
  }
  await computer.batches.wait(id, { onProgress });
}

async function resultsOf(computer, id) {
  await endOf(computer, id);
  const runs = (await computer.runs.list({ batch: id })).sort((a, b) => a.row - b.row);
  const textOf = async (artifact) => new TextDecoder().decode(await computer.artifacts.read(artifact));
  return Promise.all(
    runs.map(async (run) => ({
      state: run.state,
      // A canceled run says by its state that it sent nothing.
      sent: run.sent?.state ?? (run.state === 'canceled' ? 'nothing' : undefined),
      confirmed: run.confirmed,
      message: run.reason && `in a batch, ${run.stop_reason ?? run.state}: ${run.reason}`,
      file: run.artifacts?.[0] && (await textOf(run.artifacts[0])),
    })),
  );
}

/** `retry` does what `batch resume --retry` does, and gives the results anew. */
export async function runAsBatch(computer, skill, rows, sessions) {
  const content = rows.map(({ params }) => JSON.stringify(params)).join('\n');
  const request = {
    skill,
    content,
    sessions,
    dry_run: rows[0].dry,
    timeout_ms: STEP_MS,
    pause_after: rows.length + 1,
  };
  const batch = await computer.batches.start(request).catch((error) => error);
  if (batch instanceof Error) return { results: rows.map(() => notRun(batch)) };
  return {
    results: await resultsOf(computer, batch.id),
    async retry() {
      // It is refused where no row can be tried again.
      await computer.batches.resume(batch.id, { retry: true }).catch(() => {});
      return resultsOf(computer, batch.id);
    },
  };
}
