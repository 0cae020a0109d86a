import { judgeTraits } from './index.ts';
import { contradiction, PLAIN, unusual } from './traits.ts';

const faultsOf = ({ verdicts }) => {
  const claims = verdicts.flatMap(({ row, claims }) => claims.map(({ kind }) => ({ kind, row: row.kind })));
  return [
    ...claims,
    ...verdicts.filter(({ missed }) => missed).map(({ row }) => ({ kind: 'missed', row: row.kind })),
  ];
};

/** The trial of the plainest traits found that still show this one's first false claim, or else its first missed row. */
export async function shrink(stage, trial) {
  const [fault] = faultsOf(trial);
  let smallest = trial;
  async function attempt(change) {
    const traits = { ...smallest.traits, ...change };
    if (
      contradiction(traits) ||
      traits.rows.slice(traits.rows.length - traits.batch).some((kind) => kind.startsWith('dry'))
    )
      return false;
    const tried = await judgeTraits(stage, traits);
    const same = faultsOf(tried).some(({ kind, row }) => kind === fault.kind && row === fault.row);
    if (same && Boolean(tried.draft) === Boolean(trial.draft)) smallest = tried;
    return smallest === tried;
  }
  if (!(await attempt({ rows: [fault.row], batch: 0, sessions: 1 })))
    await attempt({ rows: [fault.row], batch: 1, sessions: 1 });
  // Later traits rest on earlier ones, so they go first.
  for (const name of Object.keys(unusual(smallest.traits)).reverse())
    if (name !== 'rows') await attempt({ [name]: PLAIN[name] });
  return smallest;
}
