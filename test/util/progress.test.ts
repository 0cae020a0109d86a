import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { ConiferError } from '../../daemon/contract/errors.ts';
import { afterInput, Progress } from '../../daemon/util/progress.ts';

const never = new Promise(() => {});
const long = { timeoutMs: 60_000 };

test('a time-out says what was being waited for', async () => {
  const run = Progress.run({ timeoutMs: 10 }, (progress) => progress.race(never, 'the window to open'));
  await expect(run).rejects.toThrow('Timed out after 0.01 s waiting for the window to open.');
});

test("the caller's abort ends work that ignores the signal", async () => {
  const caller = new AbortController();
  const run = Progress.run({ ...long, signal: caller.signal }, () => never);
  caller.abort(new Error('canceled'));
  await expect(run).rejects.toThrow('canceled');
});

test('work that outlives its operation can send no input', async () => {
  const over = await Progress.run(long, async (progress) => progress);
  expect(() => over.markInputSent()).toThrow('over');
});

test('an attempt is repeated until it has sent input, and never after', async () => {
  const tried: number[] = [];
  const run = Progress.run(long, (progress) =>
    progress.retry(
      async (tries) => {
        tried.push(tries);
        if (tries === 2) progress.markInputSent();
        throw new Error('stale');
      },
      () => true,
    ),
  );
  await expect(run).rejects.toThrow('stale');
  expect(tried).toEqual([0, 1, 2]);
});

test('an attempt is not repeated if an operation inside it sent input', async () => {
  let tried = 0;
  const attempt = async () => {
    tried++;
    throw afterInput(new ConiferError('page-timeout', 'late'));
  };
  const run = Progress.run(long, (progress) => progress.retry(attempt, () => true));
  await expect(run).rejects.toMatchObject({ slug: 'page-timeout', retryable: false });
  expect(tried).toBe(1);
});

test('a condition is checked at each trigger, and its listeners are removed', async () => {
  const emitter = new EventEmitter();
  let open = false;
  const waiting = Progress.run(long, (progress) => progress.until(() => open, [[emitter, 'change']]));
  open = true;
  emitter.emit('change');
  expect(await waiting).toBe(true);
  expect(emitter.listenerCount('change')).toBe(0);
});

test('an optional wait gives undefined when it is late, and passes on a failure', async () => {
  expect(await Progress.atMost(1, never)).toBeUndefined();
  await expect(Progress.atMost(60_000, Promise.reject(new Error('broken')))).rejects.toThrow('broken');
});
