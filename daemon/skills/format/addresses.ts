import type { Plan } from '../../contract/skill-steps.ts';
import { flatten } from './step-tree.ts';

/** The origins that a skill opens, with those of the skills that it calls. Undefined is one that only a run knows. */
export function addressesOf(
  plan: Plan,
  planOf: (skill: string) => Plan,
  seen = new Set<string>(),
): (string | undefined)[] {
  const originOf = (url: string) =>
    URL.parse(/^https?:\/\/[^/?#{]+(?=[/?#]|$)/i.exec(url)?.[0] ?? '')?.origin;
  const opened = flatten(plan.steps).flatMap((step) => {
    if (step.action === 'open') return [originOf(step.url)];
    if (step.action !== 'call' || seen.has(step.skill)) return [];
    return addressesOf(planOf(step.skill), planOf, seen.add(step.skill));
  });
  return [...new Set([...(plan.start ? [originOf(plan.start)] : []), ...opened])];
}
