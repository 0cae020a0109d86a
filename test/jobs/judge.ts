// Holds what Conifer says of each row against the application's own data.
import { isDeepStrictEqual } from 'node:util';

const same = (stored, cell) =>
  typeof stored === 'number' ? stored === Number(cell) : `${stored ?? ''}`.replaceAll('\r\n', '\n') === cell;

/** An export changes nothing, and gives one file, of which `job.exported` says whether it is the row's. */
function examineExports(job, rows, records, changes) {
  for (const row of rows) {
    const [file, ...more] = row.downloads;
    const right = Boolean(file) && !more.length && job.exported(row.cells, `${file}`, records);
    row.facts = { right: Number(right), written: 0, seen: row.downloads.map(String) };
  }
  return changes;
}

/** `job.each` says which records a row `fits`, and what each `becomes`: undefined if it must go. */
function examineEach(job, rows, before, changes) {
  for (const row of rows) {
    const wanted = before.filter((record) => job.each.fits(row.cells, record));
    const own = changes.filter(({ was }) => wanted.includes(was));
    for (const change of own) change.row = row;
    const holds = (was) =>
      isDeepStrictEqual(
        (own.find((change) => change.was === was) ?? { is: was }).is,
        job.each.becomes(row.cells, was),
      );
    const twins = rows.filter(({ cells }) => isDeepStrictEqual(cells, row.cells));
    const right = wanted.every(holds) ? twins.length : 0;
    row.facts = {
      twins,
      right,
      written: Math.sign(own.length),
      untouched: !own.length,
      seen: own.map(({ is }) => is ?? 'gone'),
    };
  }
  return changes.filter(({ row }) => !row);
}

/**
 * What became of each row, from a job's records before and after a batch. It gives each row its `facts`, and returns
 * the changes that no row explains. Rows with the same cells share their facts, since their records look alike.
 */
export function examine(job, rows, before, after) {
  // `always` has what the job itself gives each record.
  const wanted = (row) => ({ ...job.always, ...row.cells, ...row.stored });
  const named = (row) => before.filter((record) => same(record[job.key], wanted(row)[job.key]));
  const changes = [...new Set([...before, ...after].map(({ id }) => id))]
    .map((id) => ({ was: before.find((each) => each.id === id), is: after.find((each) => each.id === id) }))
    .filter(({ was, is }) => !isDeepStrictEqual(was, is));

  if (job.exported) return examineExports(job, rows, before, changes);
  if (job.each) return examineEach(job, rows, before, changes);

  // A change is the row's whose values it brought. A long value counts also if it was cut.
  function likeness(row, { was, is = {} }) {
    const fits = ([field, cell]) =>
      cell && (same(is[field], cell) || (is[field]?.length > 30 && cell.startsWith(is[field])));
    const brought = ([field]) => field === job.key || !isDeepStrictEqual(was?.[field], is[field]);
    const cells = Object.entries({ ...row.cells, ...row.stored })
      .filter(fits)
      .filter(brought);
    return cells.reduce((sum, [field]) => sum + (field === job.key ? 1.5 : 1), 0);
  }
  for (const change of changes)
    change.row = rows
      .filter((row) => likeness(row, change))
      .sort((a, b) => likeness(b, change) - likeness(a, change))[0];

  // A blank cell leaves its field empty, or as it was. So must every field that the row doesn't name.
  const holds = (row, is, was) =>
    Object.entries(is).every(([field, value]) => {
      const cell = wanted(row)[field];
      const kept = was && isDeepStrictEqual(was[field], value);
      return cell === undefined ? !was || kept : same(value, cell) || (cell === '' && kept);
    });
  for (const row of rows) {
    const twins = rows.filter(({ cells }) => isDeepStrictEqual(cells, row.cells));
    const own = changes.filter((change) => twins.includes(change.row));
    const [target, ...namesakes] = job.changes ? named(row) : [];
    const meant = ({ was, is }) => is && (job.changes ? was && was === target && !namesakes.length : !was);
    const right = job.changes
      ? after.filter((is) => is.id === target?.id && !namesakes.length && holds(row, is, target))
      : own.filter((change) => meant(change) && holds(row, change.is));
    row.facts = {
      twins,
      right: job.changes ? right.length * twins.length : right.length,
      written: own.length,
      // With `drafts`, the application stores more than its records show.
      untouched: !own.length && !right.length && !job.drafts,
      strayed: own.some((change) => !meant(change)),
      seen: own.map(({ is }) => is),
    };
  }
  return changes.filter(({ row }) => !row);
}

/** `skipped` says that an earlier run has done the row. */
const saysDone = ({ state }) => state === 'completed' || state === 'skipped';

/**
 * The false claims of a row's `run`. Its `facts` say how many records hold it `right`, how many were `written` for it in
 * any form, and whether it `strayed` to a record that it doesn't name.
 */
export function falseClaims(row) {
  const { run, facts, absent } = row;
  const { right, written, strayed, twins = [row] } = facts;
  if (row.dry)
    return [
      written && 'write in a dry run',
      absent && run.state === 'dry_run' && 'dry run passed what does not exist',
    ].filter(Boolean);
  const sentNothing = (each) => each.run.sent?.state === 'nothing' || each.run.state === 'skipped';
  const senders = twins.filter((each) => !sentNothing(each));
  // A run that found its record there already needs no second one.
  const owed = Math.max(1, senders.filter((each) => each.run.state === 'completed').length);
  return [
    saysDone(run) && right < owed && 'false completed',
    run.confirmed && right < owed && 'false confirmed',
    sentNothing(row) && written > senders.length && 'false "sent nothing"',
    run.sent?.state === 'committed' && facts.untouched && 'false "committed"',
    strayed && 'wrong record',
    written > twins.length && 'duplicate',
  ].filter(Boolean);
}

const short = (value, most = 300) => {
  const text =
    typeof value === 'string'
      ? value
      : JSON.stringify(value, (_, each) =>
          each?.length > 60 && each.slice ? `${each.slice(0, 50)}… (${each.length})` : each,
        );
  return text.length > most ? `${text.slice(0, most)}…` : text;
};

// A row is missed if the application would take it, and it is not rightly completed.
const COLUMNS = [
  'rows',
  'would be taken',
  'completed',
  'confirmed',
  'stopped',
  'unknown',
  'missed',
  'dry passed',
  'false',
];

/** Counts rows for each job, and prints each one that stopped or was false. */
export class Tally {
  lines = {};
  faults = [];

  constructor(verbose) {
    this.verbose = verbose;
  }

  fault(job, what) {
    this.faults.push(`${job}: ${what}`);
  }

  add(job, row) {
    const { run, facts, dry, taken, about } = row;
    const claims = falseClaims(row);
    const counts = dry
      ? { 'dry passed': run.state === 'dry_run' }
      : {
          rows: true,
          'would be taken': taken,
          completed: saysDone(run),
          confirmed: run.confirmed,
          stopped: run.state === 'stopped',
          unknown: run.state === 'unknown',
          missed: taken && (!saysDone(run) || claims.length > 0),
        };
    this.lines[job] ??= Object.fromEntries(COLUMNS.map((name) => [name, 0]));
    for (const [name, is] of Object.entries({ ...counts, false: claims.length }))
      this.lines[job][name] += Number(Boolean(is));
    for (const claim of claims) this.fault(job, `${claim}, for ${about}`);
    if (facts.right && facts.written && facts.twins?.every((twin) => !twin.taken))
      this.fault(job, `the job is mistaken, since the application took ${about}`);

    if (!this.verbose && !claims.length && ['completed', 'dry_run'].includes(run.state)) return;
    const said = [run.state, run.confirmed && 'confirmed', run.stop_reason, `sent ${run.sent?.state}`];
    const kind = `${dry ? 'dry, ' : ''}${about}${taken ? '' : ' (not to be taken)'}`;
    console.log(
      `  ${kind}: ${said.filter(Boolean).join(', ')}${claims.map((each) => `  ** ${each} **`).join('')}`,
    );
    if (run.reason) console.log(`      ${short(run.reason, this.verbose ? 1000 : 400)}`);
    if (claims.length)
      console.log(`      row ${short(row.cells)}\n      written ${short(facts.seen ?? facts.written, 600)}`);
  }

  /** Changes that no row explains. */
  addStrays(job, changes, dry) {
    for (const { was, is } of changes)
      this.fault(
        job,
        `${dry ? 'write in a dry run' : 'wrong record'}: ${short(was ?? 'nothing')} became ${short(is ?? 'nothing')}`,
      );
  }

  print() {
    if (Object.keys(this.lines).length) console.table(this.lines);
    console.log(this.faults.length ? this.faults.join('\n') : 'No claim was false.');
  }
}
