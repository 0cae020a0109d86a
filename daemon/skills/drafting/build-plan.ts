import { SessionSecrets } from '../../access/secrets.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import { itemsOf } from '../format/param-values.ts';
import type { HoldsSecret } from '../library/secret-scan.ts';
import type { Demonstration } from '../recording/demonstration.ts';
import { redactRecording, SHORTEST_SEARCHED } from '../recording/redact.ts';
import { withoutAutosaves } from './autosaves.ts';
import { NoDraft } from './draft-jobs.ts';
import { ExampleValues } from './example-values.ts';
import { gather, spread } from './list-params.ts';
import { mergeRequests, RequestLists } from './request-lists.ts';
import { RULES } from './rules/index.ts';
import type { DraftStep, Rules } from './rules/rule.ts';
import { SecretNames } from './secret-names.ts';
import { StepWriter } from './step-writer.ts';
import { ValueFilters } from './value-filters.ts';

type Values = Record<string, ParamValue>;

export interface Drafted {
  plan: Plan;
  example: ExampleValues;
  warnings: string[];
  /** What each step was made from. */
  sources: DraftStep[];
}

/** Turns what was done into a plan that can be followed with other values. No model takes part. */
export function planFrom(
  demonstration: Demonstration,
  values: Values,
  holdsSecret: HoldsSecret,
  rules = RULES,
  knownReads: (origin: string) => string[] = () => [],
): Drafted {
  const draftWith = (given: Values) => draft(demonstration, given, holdsSecret, rules, knownReads);
  let drafted = withLists(values, draftWith);
  if (typeof drafted === 'string') {
    const advice = 'Give each item a name of its own.';
    throw new NoDraft(
      'not_reusable',
      `The items of "${drafted}" were not used in one like step each. ${advice}`,
    );
  }
  // "bug, docs" is a list if it was never used whole and its items were.
  let taken = values;
  for (const [name, value] of Object.entries(values)) {
    const { params, secrets } = drafted.plan;
    if (typeof value !== 'string' || !value.includes(',') || name in params || name in secrets) continue;
    const asList = { ...taken, [name]: itemsOf(value) };
    const other = withLists(asList, draftWith);
    if (typeof other !== 'string') [drafted, taken] = [other, asList];
  }
  return drafted;
}

/** The draft, or the name of a list that does not fit it. */
function withLists(values: Values, draftWith: (values: Values) => Drafted): Drafted | string {
  const drafted = draftWith(spread(values));
  for (const [name, items] of Object.entries(values)) {
    const plan = Array.isArray(items) && items.length ? gather(drafted.plan, name, items) : drafted.plan;
    if (!plan) return name;
    drafted.plan = plan;
  }
  return drafted;
}

function draft(
  demonstration: Demonstration,
  values: Values,
  holdsSecret: HoldsSecret,
  rules: Rules,
  knownReads: (origin: string) => string[],
): Drafted {
  const replays = demonstration.actions.filter((action) => action.type === 'replayed');
  const example = new ExampleValues(Object.assign({}, ...replays.map((replay) => replay.values), values));
  const given = Object.values(values).map(String);
  const all = withoutAutosaves(redacted(demonstration));
  const lists = new RequestLists(all, example, knownReads);
  const actions = lists.forSteps(rules.actions.reduce((kept, rule) => rule.apply(kept, given), all));
  const recorded = actions.filter((action) => action.type !== 'replayed');
  const seen = JSON.stringify(recorded);
  const secrets = new SecretNames(example, {
    values: demonstration.secretValues,
    isSecret: (name, value) =>
      holdsSecret(value) ||
      demonstration.secretValues.some(
        (secret) => secret.length >= SHORTEST_SEARCHED && value.includes(secret),
      ) ||
      (SecretNames.seemsSecret(name) && !seen.includes(JSON.stringify(value).slice(1, -1))),
  });
  const { sources, ...written } = new StepWriter(
    example,
    new ValueFilters(example, recorded),
    secrets,
    rules,
  ).write(actions);

  const params = Object.assign({}, example.params, ...replays.map(({ plan }) => plan.params));
  const unused = example.unused().filter((name) => !Object.hasOwn(params, name));
  const warnings = [
    ...demonstration.warnings,
    ...example.warnings,
    ...unused.map(
      (name) => `The value of "${name}" was not typed and picked nothing out, so it is not a parameter.`,
    ),
  ];
  const declared = Object.assign({}, secrets.declared, ...replays.map(({ plan }) => plan.secrets));
  return {
    plan: {
      format: 3,
      params,
      secrets: declared,
      ...written,
      requests: mergeRequests([lists.lists(), ...replays.map(({ plan }) => plan.requests)]),
      unentered: unused.length ? unused : undefined,
    },
    example,
    sources,
    warnings,
  };
}

/** A page may have repeated a password in its URL or its text. */
function redacted({ actions, secretValues: values }: Demonstration): Demonstration['actions'] {
  const secrets = new SessionSecrets();
  for (const value of values) if (value.trim().length >= SHORTEST_SEARCHED) secrets.conceal(value);
  const known = { redact: secrets.redact, values, fields: new Set<string>() };
  return actions.map((action) => (action.type === 'replayed' ? action : redactRecording(action, known)));
}
