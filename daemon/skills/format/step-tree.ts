import type { AnyStep, BlockStep, Plan, Step } from '../../contract/skill-steps.ts';
import { usesIn } from './template.ts';
import type { Path } from './yaml-source.ts';

const LOGIC = new Set(['extract', 'set', 'pick', 'call', 'for_each', 'if', 'repeat']);

export const isPageStep = (step: AnyStep): step is Step => !LOGIC.has(step.action);
export const isBlock = (step: AnyStep): step is BlockStep => 'steps' in step;

/** Every step with its place in the file, each before those in it. */
export function* walk(steps: AnyStep[], at: Path = ['steps']): Generator<[AnyStep, Path]> {
  for (const [index, step] of steps.entries()) {
    yield [step, [...at, index]];
    if (isBlock(step)) yield* walk(step.steps, [...at, index, 'steps']);
    if (step.action === 'if') yield* walk(step.else ?? [], [...at, index, 'else']);
  }
}

export const flatten = (steps: AnyStep[]): AnyStep[] => [...walk(steps)].map(([step]) => step);

/** A step less the steps in it. */
export const ownPart = (step: AnyStep) => ({ ...step, steps: undefined, else: undefined, note: undefined });

/** The names that a step's placeholders use. */
export const namesIn = (step: AnyStep): string[] =>
  usesIn(JSON.stringify(ownPart(step))).map(({ name }) => name);

/** The outputs that a step itself gives. */
export function outputsOfStep(step: AnyStep): string[] {
  return [step.action !== 'for_each' && 'as' in step && step.as, 'download' in step && step.download].filter(
    (name) => typeof name === 'string',
  );
}

const INCIDENTAL = ['on', 'hints', 'expect', 'commit', 'awaits', 'download', 'sets', 'reveals'];

/** A step as text, without what differs from one use of it to the next, and without the keys named. */
export const essenceOf = (step: Step, ...without: string[]): string =>
  JSON.stringify(step, (key, value) =>
    INCIDENTAL.includes(key) || without.includes(key) ? undefined : value,
  );

/** The address that a run loads first, if it doesn't begin on whatever page is open. */
export const startOf = ({ start, steps: [first] }: Plan): string | undefined =>
  start ?? (first?.action === 'open' ? first.url : undefined);
