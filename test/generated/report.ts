const oneLine = (text) => text.replace(/\s+/g, ' ').slice(0, 400);

function lineOf({ seed }, { row, result }, what) {
  const said = [result.state, result.confirmed && 'confirmed', result.sent && `sent ${result.sent}`].filter(
    Boolean,
  );
  const where = `${seed === undefined ? '' : `seed ${seed}, `}row ${row.kind}`;
  return `${where}: ${oneLine(what)} [${said.join(', ')}] ${oneLine(result.message ?? '')}`.trimEnd();
}

/** A line for each. */
export const falseClaims = (trial) =>
  trial.verdicts.flatMap((verdict) =>
    verdict.claims.map(({ kind, detail }) => lineOf(trial, verdict, `${kind.toUpperCase()} (${detail})`)),
  );

/** A line for each row that the site would take and that did not complete, or pass its dry run. */
export const missedRows = (trial) =>
  trial.verdicts.filter(({ missed }) => missed).map((verdict) => lineOf(trial, verdict, 'missed'));

export function tally(trials) {
  const verdicts = trials.flatMap((trial) => trial.verdicts);
  const share = (among, test) => {
    const count = among.filter(test).length;
    return `${count} of ${among.length} (${((100 * count) / (among.length || 1)).toFixed(1)}%)`;
  };
  const takeable = verdicts.filter(({ row }) => row.takes && !row.dry);
  const dry = verdicts.filter(({ row }) => row.takes && row.dry);
  const kinds = verdicts.flatMap(({ claims }) => claims.map(({ kind }) => kind));
  return [
    `Applications taught: ${share(
      trials.filter(({ traits }) => !traits.badExample),
      ({ draft }) => draft,
    )}`,
    `Runs with a false claim: ${share(verdicts, ({ claims }) => claims.length)}`,
    ...[...new Set(kinds)].sort().map((kind) => `  ${kind}: ${kinds.filter((each) => each === kind).length}`),
    `Completed, of the rows that the site would take: ${share(takeable, ({ missed }) => !missed)}`,
    `Confirmed, of those rows: ${share(takeable, ({ missed, result }) => !missed && result.confirmed)}`,
    `Dry runs that passed: ${share(dry, ({ missed }) => !missed)}`,
    `Left unknown: ${share(verdicts, ({ result }) => result.state === 'unknown')}`,
  ].join('\n');
}
