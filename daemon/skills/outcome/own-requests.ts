import type { WireRequest } from '../../browser/wire/entries.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import type { Lookup } from '../format/template.ts';
import { commitOf, isKind, nonCommits, writesOf } from './request-kinds.ts';

/**
 * What lets whoever finishes a stopped run send what the skill still had to, and each commit once. Undefined for a
 * skill that names no requests.
 */
export function requestsLeft(
  plan: Plan,
  fromStep: number,
  lookup: Lookup,
): ((request: WireRequest) => boolean) | undefined {
  const commits = plan.steps.flatMap((top, index) =>
    flatten([top])
      .filter(isPageStep)
      .flatMap((step) =>
        writesOf(commitOf(step)).map(({ request: kind = '' }) => ({
          kind,
          isDone: index + 1 < fromStep,
          repeats: step !== top || step.all || step.each !== undefined,
        })),
      ),
  );
  if (!commits.length && !plan.requests) return undefined;
  const others = nonCommits(plan.requests);
  return (request) => {
    const fits = (kind: string) => {
      try {
        return isKind(kind, request, lookup);
      } catch {
        // It needs a value that the run never read.
        return false;
      }
    };
    const commit = commits.find(({ kind, isDone }) => !isDone && fits(kind));
    if (commit) commit.isDone = !commit.repeats;
    return commit !== undefined || others.some(fits);
  };
}
