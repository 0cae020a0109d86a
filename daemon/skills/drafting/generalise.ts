import { SessionSecrets } from '../../access/secrets.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import type { Demonstration } from '../recording/demonstration.ts';
import { SHORTEST_SEARCHED, scrub } from '../recording/scrub.ts';
import { Example } from './example.ts';
import { SecretNames } from './secrets.ts';
import { StepWriter } from './steps.ts';
import { Targets } from './targets.ts';
import { tidy } from './tidy.ts';

/** Turns what was done into a plan that can be followed with other values. No model takes part. */
export function planFrom(
  demonstration: Demonstration,
  values: Record<string, ParamValue>,
  holdsSecret: (text: string) => boolean,
): { plan: Plan; warnings: string[] } {
  const replays = demonstration.actions.filter((action) => action.type === 'replayed');
  const example = new Example(Object.assign({}, ...replays.map((replay) => replay.values), values));
  const actions = tidy(scrubbed(demonstration));
  const recorded = actions.filter((action) => action.type !== 'replayed');
  const seen = JSON.stringify(recorded);
  const secrets = new SecretNames(example, {
    values: demonstration.secretValues,
    isSecret: (name, value) =>
      holdsSecret(value) ||
      (SecretNames.seemsSecret(name) && !seen.includes(JSON.stringify(value).slice(1, -1))),
  });
  const writer = new StepWriter(example, new Targets(example, recorded), secrets);
  for (const action of actions) writer.add(action);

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
    plan: { format: 1, params, secrets: declared, start: writer.start, steps: writer.steps },
    warnings,
  };
}

/** A page may have repeated a password in its URL or its text. */
function scrubbed({ actions, secretValues: values }: Demonstration): Demonstration['actions'] {
  const secrets = new SessionSecrets();
  for (const value of values) if (value.trim().length >= SHORTEST_SEARCHED) secrets.conceal(value);
  const known = { redact: secrets.redact, values, fields: new Set<string>() };
  return actions.map((action) => (action.type === 'replayed' ? action : scrub(action, known)));
}
