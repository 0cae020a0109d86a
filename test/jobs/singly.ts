// A job with `values` runs one row at a time, so that it can prepare each, and the server can fail for some.
import { setTimeout as delay } from 'node:timers/promises';
import { FAULTS } from './front.ts';

/** An application may store a change a moment after its page has moved on. */
async function settledCount(job, values) {
  for (let tries = 0; ; tries++, await delay(200)) {
    const found = await job.found(values);
    if (found || tries === 5) return found;
  }
}

export async function runSingly(name, job, { title, computer, front, flags, tally }) {
  const rows = Array.from({ length: Math.min(flags.rows, 10) }, (_, n) => ({
    about: `row ${n + 1}`,
    cells: job.values(n + 1),
    taken: true,
  }));
  if (flags.faults && job.awkward)
    rows.push({ about: 'awkward values', cells: { ...job.values(11), ...job.awkward } });
  if (flags.faults)
    rows.push(
      ...FAULTS.map((fault, n) => ({
        about: `the server ${fault}`,
        fault,
        cells: job.values(12 + n),
        taken: fault === 'is slow',
      })),
    );
  for (const row of rows) {
    await job.prepare?.(row.cells);
    front.fault = row.fault;
    const run = await computer.runs.start({ skill: name, params: row.cells }).then(
      ({ id }) => computer.runs.wait(id),
      ({ message }) => ({ state: 'stopped', reason: message, sent: { state: 'nothing' } }),
    );
    front.fault = undefined;
    const found = run.state === 'completed' ? await settledCount(job, row.cells) : await job.found(row.cells);
    tally.add(title, { ...row, run, facts: { right: found, written: found } });
  }
}
