// Two examples of one skill: what both did stays, and what differs becomes a parameter or an optional step.
import { diffArrays } from 'diff';
import type { Commit } from '../../contract/skill-checks.ts';
import type { AnyStep, Plan, Step, Target } from '../../contract/skill-steps.ts';
import { stepSummary } from '../format/step-summary.ts';
import { isPageStep } from '../format/step-tree.ts';
import { placeholder, render, usesIn } from '../format/template.ts';
import { freshName } from './names.ts';
import { mergeRequests } from './request-lists.ts';

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const hasParams = (part: unknown) => usesIn(JSON.stringify(part ?? '')).length > 0;
const targetOf = (step: AnyStep) => ('target' in step ? step.target : undefined);

/** Whether two steps play the same part. Elements of one kind in one place may have other words. */
function isCounterpart(a: AnyStep, b: AnyStep): boolean {
  const [one, other] = [targetOf(a), targetOf(b)];
  if (a.action !== b.action || (a.action === 'press' && b.action === 'press' && a.key !== b.key))
    return false;
  if (!one || !other) return !one && !other;
  const sameWords = same([one.name, one.label, one.text], [other.name, other.label, other.text]);
  const isData =
    one.role !== 'button' && !one.label && !other.label && one.hints?.class === other.hints?.class;
  return one.role === other.role && (sameWords || isData);
}

export function mergePlans(first: Plan, second: Plan, warnings: string[]): Plan {
  const params = { ...second.params, ...first.params };
  const taken = (name: string) => Object.hasOwn(params, name) || Object.hasOwn(first.secrets, name);

  /** One template for two. Where both are fixed and differ, that is a parameter. */
  function either(a: string, b: string, label: string | undefined): string {
    if (a === b || hasParams(a)) return a;
    if (hasParams(b)) return b;
    const example = render(a, placeholder);
    const name =
      Object.keys(params).find((each) => params[each]?.example === example) ??
      freshName([label], 'value', taken);
    params[name] ??= { type: 'string', example };
    warnings.push(`The examples differ in "${a}" and "${b}", which is now the parameter ${name}.`);
    return placeholder({ name });
  }

  function mergeTargets(a: Target, b: Target): Target {
    const hints = Object.entries(a.hints ?? {}).filter(([key, value]) =>
      same(value, Reflect.get(b.hints ?? {}, key)),
    );
    const merged: Target = { ...a, hints: hints.length ? Object.fromEntries(hints) : undefined };
    const differing = (['name', 'text', 'row', 'near', 'within', 'position'] as const).filter(
      (key) => !same(a[key], b[key]) && !hasParams(a[key]),
    );
    for (const key of differing) Object.assign(merged, { [key]: hasParams(b[key]) ? b[key] : undefined });
    // What told the element from its neighbours must still do so.
    const key = differing.find((each) => a[each] && b[each] && each !== 'position');
    if (!key || hasParams(merged)) return { ...merged, text_in: differing.length ? undefined : a.text_in };
    const template = either(
      [a[key] ?? []].flat()[0] ?? '',
      [b[key] ?? []].flat()[0] ?? '',
      a.column ?? a.role,
    );
    return { ...merged, [key]: Array.isArray(a[key]) ? [template] : template, text_in: undefined };
  }

  /** A check that only one example bears out is chance. */
  const shared = <Checks extends object>(a: Checks, b: object) =>
    Object.fromEntries(
      Object.entries(a).filter(([key, value]) => key === 'ignore' || same(value, Reflect.get(b, key))),
    ) as Checks;

  /** What is compared with a parameter stays. A fixed value that differs is one now, which no record was searched for. */
  function mergeCommits(a: Commit, b: Commit): Commit {
    const lasting = ([name, expected]: [string, unknown]) =>
      hasParams(expected) || same(expected, b.fields?.[name]);
    const fields = Object.entries({ ...b.fields, ...a.fields }).filter(lasting);
    const lost = Object.entries(a.fields ?? {})
      .filter((entry) => !lasting(entry))
      .map(([name]) => name);
    const verify = a.verify ?? b.verify;
    const unchecked = [...(verify?.unchecked ?? []), ...lost];
    return {
      request: a.request,
      also: a.also,
      ...shared(a, b),
      fields: fields.length ? Object.fromEntries(fields) : undefined,
      verify: verify && { ...verify, unchecked: unchecked.length ? unchecked : undefined },
    };
  }

  function mergeSteps(a: Step, b: Step): Step {
    const [one, other] = [targetOf(a), targetOf(b)];
    const merged = { ...a, ...(one && other && { target: mergeTargets(one, other) }) } as Step;
    if (a.on !== b.on) merged.on = undefined;
    if (a.expect) merged.expect = b.expect && shared(a.expect, b.expect);
    merged.commit =
      typeof a.commit === 'object' && typeof b.commit === 'object'
        ? mergeCommits(a.commit, b.commit)
        : (a.commit ?? b.commit);
    const label = one?.label ?? one?.name;
    if ((merged.action === 'fill' || merged.action === 'type') && 'value' in b)
      merged.value = either(merged.value, String(b.value), label);
    if (merged.action === 'select' && b.action === 'select')
      merged.value = merged.value.map((value, index) => either(value, b.value[index] ?? value, label));
    if (merged.action === 'open' && b.action === 'open' && !hasParams(merged.url) && hasParams(b.url))
      merged.url = b.url;
    return merged;
  }

  const others = [...second.steps];
  const own = [...first.steps];
  const steps = diffArrays(first.steps, second.steps, { comparator: isCounterpart }).flatMap(
    ({ added, removed, count }) =>
      Array.from({ length: count }, (): AnyStep => {
        const [a, b] = [added ? undefined : own.shift(), removed ? undefined : others.shift()];
        if (a && b) return isPageStep(a) && isPageStep(b) ? mergeSteps(a, b) : a;
        const only = (a ?? b) as AnyStep;
        // To skip a commit in silence would be a false success.
        if (!isPageStep(only) || only.commit) {
          warnings.push(`Only one example had this step, and it is still required: ${stepSummary(only)}.`);
          return only;
        }
        const lone = usesIn(JSON.stringify(only)).filter(
          ({ name }) => params[name] && !(first.params[name] && second.params[name]),
        );
        for (const { name } of lone) params[name] = { type: 'string', ...params[name], optional: true };
        warnings.push(
          `Only one example had this step, so it is ${lone.length ? 'done when its value is given' : 'optional'}: ${stepSummary(only)}.`,
        );
        return lone.length ? only : { ...only, optional: true };
      }),
  );
  return {
    ...first,
    params,
    secrets: { ...second.secrets, ...first.secrets },
    steps,
    requests: mergeRequests([first.requests, second.requests]),
    unentered: first.unentered ?? second.unentered,
  };
}
