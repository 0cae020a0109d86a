import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openAmong } from '../../daemon/browser/wire/entries.ts';
import { Journal } from '../../daemon/browser/wire/journal.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Whether each of two requests that follow an answered one is waited for. The site holds the first for five seconds. */
function waitedFor(first, second, between = () => {}) {
  const journal = new Journal();
  const ask = (query) =>
    journal.add('tab', {
      kind: 'request',
      type: 'XHR',
      method: 'GET',
      url: `http://a/events?${query}`,
      done: false,
    });
  journal.update(ask('limit=1'), { status: 200, done: true });
  between(journal);
  const held = ask(first);
  const wasAwaited = openAmong([held]).length === 1;
  vi.advanceTimersByTime(5000);
  journal.update(held, { status: 200, done: true });
  return [wasAwaited, openAmong([ask(second)]).length === 1];
}

test('a request that the page repeats by itself, and the site once held, is not waited for again', () => {
  expect(waitedFor('since=7', 'since=12')).toEqual([true, false]);
});

test('a slow answer to an input, or to another question, makes no long poll', () => {
  expect(waitedFor('since=7', 'since=12', (journal) => journal.add('tab', { kind: 'input' }))).toEqual([
    true,
    true,
  ]);
  expect(waitedFor('do=report', 'do=list')).toEqual([true, true]);
});
