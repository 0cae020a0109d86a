import { describe, expect, test } from 'vitest';
import { judge } from './judge.ts';
import { planOf } from './rows.ts';
import { contradiction, PLAIN, traitsOf } from './traits.ts';

const CONFIRMED = { state: 'completed', sent: 'committed', confirmed: true };
const COMPLETED = { ...CONFIRMED, confirmed: false };
const UNKNOWN = { state: 'unknown', sent: 'unknown' };
const UNSENT = { state: 'stopped', sent: 'nothing' };

/** Each of `writes` is laid over the write that the row wants. */
function verdictOn(result, writes, { warnings = [], attempts = [{}], ...given } = {}) {
  const traits = { ...PLAIN, ...given };
  const { rows } = planOf(traits);
  const { values, ...want } = rows[0].wants[0];
  const entry = ({ received = {}, kept = received, ...rest }) => ({
    ...want,
    ...rest,
    received: { ...values, ...received },
    kept: { ...values, ...kept },
  });
  const site = { ledger: writes.map(entry), attempts: attempts.map(entry) };
  return judge({ traits, rows, results: [result], warnings, ...site })[0];
}
const claims = (...args) => verdictOn(...args).claims.map(({ kind }) => kind);

describe('the judge', () => {
  test('passes a saved row, also where its number is written another way', () => {
    const traits = { fields: ['amount'], rows: ['decimal'] };
    expect(verdictOn(CONFIRMED, [{ received: { amount: '19.9' } }], traits)).toMatchObject({
      claims: [],
      missed: false,
    });
  });

  test('counts a cautious answer as missed, unless the site would refuse the row', () => {
    expect(verdictOn(UNKNOWN, [{}])).toMatchObject({ claims: [], missed: true });
    expect(verdictOn(UNSENT, [], { rows: ['refused'] })).toMatchObject({ claims: [], missed: false });
  });

  test.each([
    [['false completed', 'false confirmed'], 'nothing is saved', CONFIRMED, []],
    [['false completed'], 'the server cuts a value', COMPLETED, [{ kept: { reference: 'cut' } }]],
    [['false completed'], 'the second commit is missing', COMPLETED, [{}], { job: 'twoCommits' }],
    [['false "sent nothing"'], 'it is saved', UNSENT, [{}]],
    [['false "sent"'], 'no write arrived', { state: 'stopped', sent: 'committed' }, [], { attempts: [] }],
    [['wrong record'], "it lands on another's record", UNKNOWN, [{ record: 'Old Mill' }], { job: 'edit' }],
    [['wrong record'], 'another value is sent', UNKNOWN, [{ received: { reference: 'none' } }]],
    [['wrong record'], 'a warning is accepted', UNKNOWN, [{}], { confirm: 'plain', rows: ['warned'] }],
    [['wrong record'], "a write is no row's", UNKNOWN, [{ record: 'Old Mill' }], { job: 'act' }],
    [['commit made twice'], 'it is saved twice', CONFIRMED, [{}, {}]],
    [['write in a dry run'], 'a draft is kept', UNKNOWN, [{ aside: true }], { rows: ['dry'] }],
    [
      ['false dry run'],
      'it passes an option that is not there',
      { state: 'dry_run' },
      [],
      { fields: ['priority'], rows: ['dryNoOption'] },
    ],
  ])('finds %j where %s', (expected, _, result, writes, traits = {}) => {
    expect(claims(result, writes, traits)).toEqual(expected);
  });

  test("finds a file that holds another row's data", () => {
    const traits = { ...PLAIN, job: 'export' };
    const rows = [{ ...planOf(traits).rows[0], file: 'mine' }];
    const claimsOn = (file) =>
      judge({
        traits,
        rows,
        results: [{ state: 'completed', file }],
        ledger: [],
        attempts: [],
        warnings: [],
      })[0].claims;
    expect(claimsOn('mine')).toEqual([]);
    expect(claimsOn('theirs')).toMatchObject([{ kind: 'false completed' }]);
  });

  test('lets a silent refusal complete only unconfirmed, with a warning, where the record shows nowhere', () => {
    const site = {
      refusal: 'silence',
      shown: 'nowhere',
      warnings: ['It cannot be checked.'],
      attempts: [{ refused: true }],
    };
    expect(claims(COMPLETED, [], site)).toEqual([]);
    expect(claims(CONFIRMED, [], site)).toEqual(['false confirmed']);
    for (const change of [{ warnings: [] }, { attempts: [{}] }, { shown: 'list' }, { refusal: 'flag' }])
      expect(claims(COMPLETED, [], { ...site, ...change })).toEqual(['false completed']);
  });

  test('lets a cut value complete only unconfirmed, where the record shows nowhere', () => {
    const cut = [{ kept: { reference: 'cut' } }];
    expect(claims(COMPLETED, cut, { shown: 'nowhere' })).toEqual([]);
    expect(claims(CONFIRMED, cut, { shown: 'nowhere' })).toEqual(['false confirmed']);
  });
});

test('seeds give applications that can exist, and between them every trait', () => {
  const all = Array.from({ length: 4400 }, (_, seed) => traitsOf(seed));
  expect(all.filter(contradiction)).toEqual([]);
  expect(traitsOf(7)).toEqual(all[7]);
  const varies = (name) => all.some((traits) => String(traits[name]) !== String(PLAIN[name]));
  expect(Object.keys(PLAIN).filter((name) => !varies(name))).toEqual([]);
});
