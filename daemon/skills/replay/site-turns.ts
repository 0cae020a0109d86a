import { addAbortListener } from 'node:events';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import { flatten, isPageStep, namesIn } from '../format/step-tree.ts';
import { usesIn } from '../format/template.ts';
import { commitOf, writesOf } from '../outcome/request-kinds.ts';

/** What a run needs to itself: a whole site, or one record there. */
export interface Claim {
  origin: string;
  /** Absent for the whole site. Empty for a run that needs nothing but that nobody has the whole. */
  record?: string;
}

const namesOf = (part: unknown) => usesIn(JSON.stringify(part ?? '')).map(({ name }) => name);

/** Sessions share cookies, and so the server's idea of "the current customer". Only a commit that says everything is free of that. */
export function claimOf(plan: Plan, origin: string, params: Record<string, ParamValue>): Claim {
  const steps = flatten(plan.steps);
  const commits = steps.filter(isPageStep).flatMap((step) => commitOf(step) ?? []);
  const isParam = (name: string) => Object.hasOwn(plan.params, name);
  const picks = [
    plan.start,
    ...steps.map((step) => ['target' in step && step.target, 'url' in step && step.url]),
  ]
    .flatMap(namesOf)
    .filter(isParam);
  const used = [
    ...picks,
    ...steps.flatMap((step) =>
      namesIn(isPageStep(step) ? { ...step, commit: undefined, expect: undefined } : step),
    ),
  ].filter(isParam);
  const onlyReads = steps.every((step) => /^(read|extract|wait|set|pick)$/.test(step.action));
  const saysEverything = (commit: (typeof commits)[number]) => {
    const carried = namesOf([commit.sends, writesOf(commit).map(({ fields }) => fields)]);
    return used.every((name) => carried.includes(name));
  };
  const isFree =
    steps.every(({ action }) => action !== 'call') &&
    (onlyReads || !used.length || (commits.length > 0 && commits.every(saysEverything)));
  if (!isFree) return { origin };
  const naming = picks.length
    ? picks
    : namesOf(commits.map(({ verify }) => verify?.adds && Object.values(verify.fields)[0]));
  return {
    origin,
    record:
      commits.length && naming.length ? JSON.stringify([...new Set(naming)].map((name) => params[name])) : '',
  };
}

const clash = (a: Claim, b: Claim) =>
  a.origin === b.origin &&
  (a.record === undefined || b.record === undefined || (a.record !== '' && a.record === b.record));

/** A Computer's runs take turns where they could disturb each other, in the order in which they came. */
export class SiteTurns {
  private readonly queue = new Map<Claim, Promise<void>>();

  async during<Result>(claim: Claim, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const ahead = [...this.queue].flatMap(([other, over]) => (clash(claim, other) ? over : []));
    let end = () => {};
    this.queue.set(claim, new Promise((resolve) => (end = resolve)));
    let link: Disposable | undefined;
    try {
      await Promise.race([
        Promise.all(ahead),
        new Promise((resolve) => (link = addAbortListener(signal, resolve))),
      ]);
      return await work();
    } finally {
      link?.[Symbol.dispose]();
      this.queue.delete(claim);
      end();
    }
  }
}
