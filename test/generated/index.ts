import { judge } from './judge.ts';
import { planOf } from './rows.ts';
import { notRun, runAsBatch, runInSession } from './run-rows.ts';
import { ACCOUNT } from './site/server.ts';
import { teach } from './teach.ts';
import { contradiction, PLAIN, traitsOf } from './traits.ts';

export { falseClaims, missedRows } from './report.ts';
export { openStage } from './stage.ts';

async function runAndJudge(computer, session, site, traits, rows, draft) {
  const { ledger, attempts } = site.store;
  ledger.length = attempts.length = 0;
  async function verdictsOn(results) {
    await site.quiet();
    return judge({ traits, rows, results, ledger, attempts, warnings: draft.warnings });
  }
  const alone = [];
  const split = Math.max(0, rows.length - traits.batch);
  for (const row of rows.slice(0, split))
    alone.push(
      row.dry && traits.dryBatch
        ? (await runAsBatch(computer, draft.name, [row], 1)).results[0]
        : await runInSession(session, draft.name, row),
    );
  if (split === rows.length) return verdictsOn(alone);

  const { results, retry } = await runAsBatch(computer, draft.name, rows.slice(split), traits.sessions);
  const first = await verdictsOn([...alone, ...results]);
  if (!retry || !(traits.fault || traits.job === 'twoCommits')) return first;
  // A retry may add false claims, but takes back none, and makes up for no missed row.
  const second = await verdictsOn([...alone, ...(await retry())]);
  for (const [index, { claims }] of first.entries()) {
    const added = second[index].claims.filter(({ kind }) => !claims.some((claim) => claim.kind === kind));
    claims.push(
      ...added.map(({ kind, detail }) => ({
        kind,
        detail: `${second[index].result.state} after a retry, ${detail}`,
      })),
    );
  }
  return first;
}

/**
 * Teaches the application with these traits once, runs its rows, and holds each claim against its ledger.
 * @example
 * const stage = await openStage();
 * const trial = await judgeTraits(stage, { transport: 'fetch', refusal: 'flag', rows: ['refused', 'plain'] });
 * expect([...falseClaims(trial), ...missedRows(trial)]).toEqual([]);
 */
export async function judgeTraits(stage, given) {
  const traits = { ...PLAIN, ...given };
  const unknown = Object.keys(given).find((name) => !(name in PLAIN));
  if (unknown) throw new Error(`There is no trait named ${unknown}.`);
  if (contradiction(traits)) throw new Error(`These traits don't go together: ${contradiction(traits)}.`);
  const { computer } = stage;
  const { example, rows, data } = planOf(traits);
  const site = stage.serve(traits, data);
  const session = await computer.sessions.create();
  const secret = traits.fault === 'expires' && `site${site.number}`;
  try {
    for (const row of [example, ...rows]) {
      for (const [path, content] of Object.entries(row.files)) await session.files.write(path, content);
      if (traits.job === 'export') row.file = site.store.csv(row.name);
    }
    const entry = {
      type: 'password',
      username: ACCOUNT.user,
      value: ACCOUNT.password,
      origins: [site.origin],
    };
    if (secret) await computer.vault.set(secret, entry);
    const draft = await teach(traits, site, session, example, `job-${site.number}`).catch((error) => error);
    if (site.errors.length) throw site.errors[0];
    if (draft instanceof Error) {
      const result = notRun({ message: `not taught: ${draft.message}` });
      return { traits, verdicts: rows.map((row) => ({ row, result, claims: [], missed: row.takes })) };
    }
    await computer.skills.activate(draft.name, draft.version);
    const verdicts = await runAndJudge(computer, session, site, traits, rows, draft);
    if (site.errors.length) throw site.errors[0];
    return { traits, draft, verdicts };
  } finally {
    await session.destroy();
    if (secret) await computer.vault.delete(secret);
    site.close();
  }
}

export const judgeSeed = async (stage, seed) => ({ seed, ...(await judgeTraits(stage, traitsOf(seed))) });
