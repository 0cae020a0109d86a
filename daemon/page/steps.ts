// Several page tools in one call.
import { ConiferError } from '../contract/errors.ts';
import type { PageAction, PageResult, PageStep, StepsResult } from '../contract/page.ts';
import type { RunOptions } from './hooks.ts';

/** Their answer is what was asked for, so it stays in the report. */
export const READING = /^(snapshot|find|read|extract|console|requests|pdf|download)$/;

/** `isStep` is false for the look at the page after a failure. */
export type RunStep = (action: PageAction, options: RunOptions, isStep: boolean) => Promise<PageResult>;

const stepsFrom = (first: number, last: number) =>
  first === last ? `Step ${first} was` : `Steps ${first} to ${last} were`;

/** Runs them in order. Only the last says what changed, since the first. A failure is thrown with what came before it. */
export async function runSteps(steps: PageStep[], run: RunStep): Promise<StepsResult> {
  const results: PageResult[] = [];
  const lines = () =>
    results.map(({ text }, index) => {
      // The page is named once, where the next step names it too.
      const [heading] = /\nPage ".*$/.exec(text) ?? [];
      const isRepeated = heading && `\n${results[index + 1]?.text}\n`.includes(`${heading}\n`);
      return (
        (steps.length > 1 ? `${index + 1}. ` : '') + (isRepeated ? text.slice(0, -heading.length) : text)
      );
    });
  for (const [index, step] of steps.entries()) {
    const next = steps[index + 1];
    const action = next && !READING.test(step.action) ? { ...step, report: false } : step;
    try {
      // A key names no element to wait for, and may be meant for a field's suggestions.
      results.push(
        await run(
          action as PageAction,
          { awaitSuggestions: next?.action === 'press', brief: next !== undefined },
          true,
        ),
      );
    } catch (error) {
      if (!(error instanceof ConiferError)) throw error;
      const extensions = { ...error.extensions, steps_done: index };
      if (steps.length === 1) throw new ConiferError(error.slug, error.message, extensions);
      const page = index
        ? await run({ action: 'snapshot', diff: true, timeout_ms: 2000 }, {}, false).catch(() => {})
        : undefined;
      const report = [
        `Step ${index + 1} (${step.action}) failed: ${error.message}`,
        next && `${stepsFrom(index + 2, steps.length)} not run.`,
        index && `${stepsFrom(1, index)} done:`,
        ...lines(),
        page?.text,
      ];
      throw new ConiferError(error.slug, report.filter(Boolean).join('\n'), extensions);
    }
  }
  const downloads = results.flatMap(({ downloads = [] }) => downloads);
  const problems = results.flatMap(({ problems = [] }) => problems);
  return {
    ...(results.at(-1) as PageResult),
    text: lines().join('\n'),
    navigated: results.some(({ navigated }) => navigated) || undefined,
    downloads: downloads.length ? downloads : undefined,
    problems: problems.length ? problems : undefined,
    steps_done: results.length,
  };
}
