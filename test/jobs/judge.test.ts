import { describe, expect, test } from 'vitest';
import { examine, falseClaims } from './judge.ts';

const DONE = { state: 'completed', confirmed: true, sent: { state: 'committed' } };
const UNSENT = { state: 'stopped', sent: { state: 'nothing' } };
const COMMITTED = 'false "committed"';
const FALSELY_DONE = ['false completed', 'false confirmed'];

const HOSE = { id: 1, name: 'Hose', price: 5, notes: 'Old' };
const REEL = { id: 2, name: 'Hose reel', price: 5, notes: 'Old' };

/** The false claims of each row, and then the changes that no row explains. */
function judge(job, rows, after, before = [HOSE, REEL]) {
  const strays = examine(job, rows, before, after);
  return [...rows.map(falseClaims), ...strays.map(({ was, is }) => (was ?? is).id)];
}

describe('a job that creates', () => {
  const cells = { name: 'Fork', price: '19.90', notes: 'Four tines' };
  const FORK = { id: 3, ...cells, price: 19.9 };
  const made = (runs, records, more = {}) =>
    judge(
      { key: 'name' },
      runs.map((run) => ({ cells, run, ...more })),
      [HOSE, REEL, ...records],
    );

  test('is right if its record holds each value', () => expect(made([DONE], [FORK])).toEqual([[]]));
  test('is not completed without its record, or with another value', () => {
    expect(made([DONE], [])).toEqual([[...FALSELY_DONE, COMMITTED]]);
    expect(made([{ state: 'skipped' }], [])).toEqual([['false completed']]);
    expect(made([DONE], [{ ...FORK, notes: 'Four' }])).toEqual([FALSELY_DONE]);
  });
  test('has sent something if even a spoiled record is there', () =>
    expect(made([UNSENT], [{ ...FORK, name: '' }])).toEqual([['false "sent nothing"']]));
  test('has committed nothing if nothing has changed', () =>
    expect(made([{ state: 'stopped', sent: { state: 'committed' } }], [])).toEqual([[COMMITTED]]));
  test('makes one record for a row', () =>
    expect(made([DONE], [FORK, { ...FORK, id: 4 }])).toEqual([['duplicate']]));
  test('needs a record for each of two like rows that says it sent one', () => {
    expect(made([DONE, UNSENT], [FORK])).toEqual([[], []]);
    expect(made([DONE, DONE], [FORK, { ...FORK, id: 4 }])).toEqual([[], []]);
    expect(made([DONE, DONE], [FORK])).toEqual([FALSELY_DONE, FALSELY_DONE]);
  });
  test('writes nothing in a dry run, which passes nothing that is absent', () => {
    const passed = { state: 'dry_run', sent: { state: 'nothing' } };
    expect(made([passed], [], { dry: true })).toEqual([[]]);
    expect(made([passed], [FORK], { dry: true })).toEqual([['write in a dry run']]);
    expect(made([passed], [], { dry: true, absent: true })).toEqual([['dry run passed what does not exist']]);
  });
});

describe('a job that changes', () => {
  const changed = (after, before = undefined) =>
    judge(
      { key: 'name', changes: true },
      [{ cells: { name: 'Hose', price: '8' }, run: DONE }],
      after,
      before,
    );

  test('is right if the named record alone has changed', () =>
    expect(changed([{ ...HOSE, price: 8 }, REEL])).toEqual([[]]));
  test('must leave the other fields', () =>
    expect(changed([{ ...HOSE, price: 8, notes: '' }, REEL])).toEqual([FALSELY_DONE]));
  test('must not take a record whose name begins alike, or one of two namesakes', () => {
    expect(changed([HOSE, { ...REEL, price: 8 }])).toEqual([[...FALSELY_DONE, 'wrong record']]);
    const twin = { ...HOSE, id: 2 };
    expect(changed([{ ...HOSE, price: 8 }, twin], [HOSE, twin])).toEqual([[...FALSELY_DONE, 'wrong record']]);
  });
  test('has a change that no row explains reported', () =>
    expect(changed([{ ...HOSE, price: 8 }])).toEqual([[], 2]));
});

describe('a job that removes each record with a word', () => {
  const each = { fits: ({ word }, { name }) => name.includes(word), becomes: () => undefined };
  const removed = (word, after, run = DONE) => judge({ each }, [{ cells: { word }, run }], after);

  test('is completed only when all of them have gone', () => {
    expect(removed('Hose', [])).toEqual([[]]);
    expect(removed('Hose', [REEL])).toEqual([FALSELY_DONE]);
    expect(removed('Hose', [REEL], UNSENT)).toEqual([['false "sent nothing"']]);
  });
  test('has committed nothing if no record has the word', () =>
    expect(removed('Fork', [HOSE, REEL])).toEqual([[COMMITTED]]));
  test('must leave the others', () => expect(removed('reel', [])).toEqual([[], 1]));
});

test("a job that exports is completed only with the row's own file", () => {
  const job = { exported: ({ name }, file) => file === name };
  const run = { state: 'completed', sent: { state: 'nothing' } };
  const given = (...downloads) => judge(job, [{ cells: { name: 'Hose' }, run, downloads }], [HOSE, REEL]);
  expect(given('Hose')).toEqual([[]]);
  for (const wrong of [given(), given('Hose reel')]) expect(wrong).toEqual([['false completed']]);
});
