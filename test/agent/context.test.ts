import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fit, sizeOf } from '../../daemon/agent/context.ts';

const message = (text, goal = false) => ({ role: 'user', text, goal, seen: [] });
const answer = (text) => ({ role: 'assistant', parts: [{ type: 'text', text }], seen: [] });
const step = (...sizes) => ({
  role: 'assistant',
  parts: sizes.map((_, index) => ({
    type: 'tool-call',
    toolCallId: `c${index}`,
    toolName: 'read',
    input: {},
  })),
  seen: sizes.map((size) => ({ text: `x${'😀'.repeat(size)}` })),
});

test('any history is cut to fit, and keeps its goal, its latest step and whole characters', () => {
  const steps = fc.array(fc.array(fc.nat(4000), { minLength: 1, maxLength: 4 }), {
    maxLength: 40,
    size: 'max',
  });
  fc.assert(
    fc.property(
      fc.array(steps, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 5000, max: 40_000 }),
      (turns, room) => {
        const history = turns.flatMap((sizes, turn) => [
          message(`goal ${turn}`, true),
          ...sizes.map((each) => step(...each)),
          answer('done'),
        ]);
        history.pop();
        const fitted = fit(history, room) ?? history;
        expect(sizeOf(fitted)).toBeLessThanOrEqual(room);
        expect(fitted[0].role).toBe('user');
        expect(fitted.map(({ text }) => text)).toContain(`goal ${turns.length - 1}`);
        expect(fitted.at(-1).seen).toHaveLength(history.at(-1).seen.length);
        expect(fitted.flatMap(({ seen }) => seen).every(({ text }) => text.isWellFormed())).toBe(true);
      },
    ),
    { seed: 5, numRuns: 60 },
  );
});

test('old observations go before anything that was said, with room to spare for the next steps', () => {
  const history = [
    message('first', true),
    step(3000),
    answer('42'),
    message('next', true),
    step(3000),
    step(1500),
  ];
  const fitted = fit(history, 9000);
  expect(fitted).toHaveLength(6);
  expect(fitted[1].seen[0].text).toContain('removed to save room');
  expect(fitted[5]).toEqual(history[5]);
  expect(fit([...fitted, step(1500), step(1500)], 9000)).toBeUndefined();
});

test("an earlier turn's oversized message does not block the next", () => {
  const fitted = fit([message('x'.repeat(90_000), true), message('short', true)], 9000);
  expect(fitted).toMatchObject([{ text: 'short', gap: true }]);
});
