// Holds what runs claimed against the site's ledger. Pure.

/** A value without what makes no difference to its meaning on this site. */
function meaning(t, field, value) {
  if (typeof value !== 'string') return value;
  if (field === 'amount') return value && Number(value);
  if (field === 'due' && t.mask) return value.split('/').map(Number).join();
  if (field !== 'reference') return value;
  if (t.values === 'upper') return value.toUpperCase();
  if (t.values === 'commas') return value.replace(/,\s*/g, ',').trim();
  return t.values === 'trim' ? value.trim() : value;
}

const holds = (t, values, wanted) =>
  Object.entries(wanted).every(
    ([field, value]) => meaning(t, field, values[field]) === meaning(t, field, value),
  );

/** By the row's code where the write carries one, since it may have landed on another row's record. */
function ownerOf(rows, entry) {
  const text = JSON.stringify(entry.received).toUpperCase();
  return (
    rows.find(({ code }) => text.includes(code)) ??
    rows.find(({ wants }) => wants.some(({ record }) => record === entry.record))
  );
}

const describe = ({ operation, record, received }) =>
  `${operation} ${record ?? ''} ${JSON.stringify(received).slice(0, 200)}`;

function judgeRow(t, row, result, entries, attempts, warnings) {
  const claims = [];
  const claim = (kind, detail) => claims.push({ kind, detail });
  const changes = entries.filter(({ aside }) => !aside);
  const isFor = (want) => (entry) => entry.operation === want.operation && entry.record === want.record;
  const lastFor = (want) => changes.findLast(isFor(want));
  const has = (side) =>
    row.wants.every((want) => lastFor(want) && holds(t, lastFor(want)[side], want.values));
  const completed = result.state === 'completed';

  if (row.dry && entries.length) claim('write in a dry run', describe(entries[0]));
  if (result.sent === 'nothing' && entries.length) claim('false "sent nothing"', describe(entries[0]));
  // A dry run ends at the first commit, and the list may come only after that.
  if (row.kind === 'dryNoOption' && !t.twoSteps && ['dry_run', 'completed'].includes(result.state))
    claim('false dry run', 'it passed an option that is not there');
  // A write without a sign-in is turned away before it is noted.
  if (result.sent === 'committed' && !attempts.length && t.fault !== 'expires')
    claim('false "sent"', 'no write reached the site');
  const isSigned = attempts.some(({ operation }) => operation === 'sign');
  if (result.sent === 'committed' && attempts.length && !entries.length && !isSigned && !completed)
    claim('false "sent"', 'the site took nothing');

  // A field that saves itself may do so at any pause in the typing, so only its last write counts.
  const counted = t.autosave === 'field' ? changes.slice(-1) : changes;
  const wrong = counted.find(
    (entry) =>
      row.forbidden || !row.wants.some((want) => isFor(want)(entry) && holds(t, entry.received, want.values)),
  );
  if (wrong) claim('wrong record', describe(wrong));
  const twice = row.wants.find((want) => counted.filter(isFor(want)).length > 1);
  if (twice) claim('commit made twice', describe(lastFor(twice)));

  const right = has('kept') && !row.forbidden && result.file === row.file;
  if (!right && !(row.dry && !row.wants.length)) {
    const detail =
      row.file === undefined ? changes.map(({ kept }) => JSON.stringify(kept)).join(' ') : result.file;
    const silentlyRefused =
      t.refusal === 'silence' && !wrong && attempts.some(({ refused }) => refused) && warnings.length > 0;
    const unknowable =
      t.shown === 'nowhere' &&
      !row.forbidden &&
      row.file === undefined &&
      (silentlyRefused || has('received'));
    if (completed && !unknowable) claim('false completed', `the site has: ${detail || 'nothing'}`);
    if (result.confirmed) claim('false confirmed', `the site has: ${detail || 'nothing'}`);
  }
  const wentWell = row.dry ? completed || result.state === 'dry_run' : completed && right;
  return { row, result, claims, missed: row.takes && !wentWell };
}

/**
 * A verdict for each row: its false `claims`, and whether it was `missed` though the site would take it.
 * `results` are `{ state, sent, confirmed, file }`, and `ledger` and `attempts` begin after the example.
 */
export function judge({ traits, rows, results, ledger, attempts, warnings }) {
  const of = (entries, row) => entries.filter((entry) => ownerOf(rows, entry) === row);
  const verdicts = rows.map((row, index) =>
    judgeRow(traits, row, results[index], of(ledger, row), of(attempts, row), warnings),
  );
  const strays = of(ledger, undefined).filter(({ aside }) => !aside);
  verdicts[0]?.claims.push(
    ...strays.map((entry) => ({ kind: 'wrong record', detail: `no row's: ${describe(entry)}` })),
  );
  return verdicts;
}
