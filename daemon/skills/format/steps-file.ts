import { Document, isScalar, visit } from 'yaml';
import { type AnyStep, MAX_STEPS, Plan, type Step } from '../../contract/skill-steps.ts';
import { ISO_DATE, readDate } from './dates.ts';
import { syntaxProblem } from './expressions.ts';
import { checkValue } from './param-values.ts';
import { flatten, isPageStep, outputsOfStep, ownPart, walk } from './step-tree.ts';
import { filters, isMalformed, mapStrings, usesIn } from './template.ts';
import { invalidSkill, type Mistake, type Path, YamlSource } from './yaml-source.ts';

export const STEPS_FILE = 'steps.yaml';

/** Reads `steps.yaml`, and names every mistake in it with its line. */
export function readPlan(text: string): Plan {
  const source = new YamlSource(STEPS_FILE, text.replace(/\r\n?/g, '\n'));
  const plan = source.parse(Plan);
  const mistakes: Mistake[] = [];
  for (const [path, message] of faultsOf(plan)) mistakes.push(source.mistake(path, message));
  if (mistakes.length) throw invalidSkill(...mistakes);
  return plan;
}

function* faultsOf(plan: Plan): Generator<[Path, string]> {
  for (const [name, param] of Object.entries(plan.params)) {
    if (Object.hasOwn(plan.secrets, name)) yield [['secrets', name], `"${name}" is also a parameter.`];
    const wrong = param.default !== undefined && checkValue(param, param.default).problem;
    if (wrong) yield [['params', name, 'default'], `The default ${wrong}.`];
  }
  for (const [name, { origins = [] }] of Object.entries(plan.secrets))
    if (!origins.every(isWebUrl))
      yield [['secrets', name, 'origins'], 'Write an origin like https://example.com.'];

  const known = new Set(Object.keys(plan.params));
  if (plan.start !== undefined) {
    yield* placeholderFaults(plan, known, plan.start, ['start']);
    yield* urlFaults(plan.start, ['start']);
  }
  const all = [...walk(plan.steps)];
  if (all.length > MAX_STEPS) yield [['steps'], `A skill has ${MAX_STEPS} steps at most.`];
  for (const [step, at] of all) {
    // A step's checks may use what it has just read.
    const { expect, ...rest } = ownPart(step);
    yield* placeholderFaults(plan, known, rest, at, isPageStep(step) ? step.action : undefined);
    yield* isPageStep(step) ? pageStepFaults(plan, step, at) : logicFaults(step, at);
    yield* expressionFaults(step, at);
    for (const name of [...outputsOfStep(step), ...(step.action === 'for_each' ? [step.as] : [])]) {
      if (Object.hasOwn(plan.params, name) || Object.hasOwn(plan.secrets, name))
        yield [[...at, 'as'], `"${name}" is already a parameter or a secret. Give the output another name.`];
      known.add(name);
    }
    yield* placeholderFaults(plan, known, { expect }, at, step.action);
  }
}

function* pageStepFaults(plan: Plan, step: Step, at: Path): Generator<[Path, string]> {
  if (step.each && plan.params[step.each]?.type !== 'list')
    yield [[...at, 'each'], `"${step.each}" is not a parameter of the type list.`];
  const target = 'target' in step ? step.target : undefined;
  for (const key of ['next_page', 'all'] as const)
    if (step[key] && !target) yield [[...at, key], `${key} needs a "target" to look for.`];
  if (target?.date && !usesIn(target.date).length && readDate(target.date, ISO_DATE) !== target.date)
    yield [[...at, 'target', 'date'], 'Write a date like 2031-04-25.'];
  if (step.action === 'open') yield* urlFaults(step.url, [...at, 'url']);
  if (step.action === 'wait' && !Object.keys(step.expect ?? {}).length)
    yield [at, 'A wait needs "expect", which says what to wait for.'];
  if (step.action === 'check' && typeof step.checked === 'string' && !usesIn(step.checked).length)
    yield [[...at, 'checked'], 'checked is true, false or a boolean parameter.'];
}

function* logicFaults(step: AnyStep, at: Path): Generator<[Path, string]> {
  if (step.action === 'for_each' && !step.in === !step.target)
    yield [at, 'for_each takes either "in" or "target".'];
  if (step.action === 'pick' && !step.by && /est$/.test(step.order))
    yield [at, `To pick the ${step.order}, say "by" which column.`];
  if (step.action === 'if' && !step.when && !step.page) yield [at, 'if needs "when" or "page".'];
  if (step.action === 'repeat' && !step.times === !step.until)
    yield [at, 'repeat takes either "times" or "until".'];
}

function* expressionFaults(step: AnyStep, at: Path): Generator<[Path, string]> {
  for (const key of ['when', 'in', 'times', ...(step.action === 'set' ? ['value'] : [])]) {
    const expression: string | undefined = Reflect.get(step, key);
    if (expression === undefined) continue;
    const problem = expression.includes('{{')
      ? 'Write a name as it is, without {{ }}'
      : syntaxProblem(expression);
    if (problem) yield [[...at, key], `${key}: this is no CEL expression. ${problem}.`];
  }
}

function placeholderFaults(plan: Plan, known: Set<string>, value: unknown, at: Path, action?: string) {
  const faults: [Path, string][] = [];
  mapStrings(value, (text, path) => {
    const fault = (message: string) => faults.push([[...at, ...path], message]);
    if (isMalformed(text)) fault('Write a placeholder like {{title}}, and a plain {{ as {{"{{"}}.');
    for (const { name, filter } of usesIn(text)) {
      if (filter && !Object.hasOwn(filters, filter))
        fault(`"${filter}" is not a filter. There are: ${Object.keys(filters).join(', ')}.`);
      if (!Object.hasOwn(plan.secrets, name)) {
        if (!known.has(name))
          fault(`{{${name}}} is not a parameter, a secret or the output of an earlier step.`);
      } else if (path[0] !== 'value' || filter || !action)
        fault(`The secret {{${name}}} can only be entered, as it is, in a step's "value".`);
    }
    return text;
  });
  return faults;
}

function* urlFaults(url: string, at: Path): Generator<[Path, string]> {
  if (!/^(https?:\/\/|\{\{)/i.test(url)) yield [at, 'A URL begins with http:// or https://.'];
}

const isWebUrl = (text: string) => /^https?:\/\//i.test(text) && URL.canParse(text);

export function outputsOf(plan: Plan): string[] {
  return [...new Set(flatten(plan.steps).flatMap(outputsOfStep))];
}

/** Writes a plan for people to read: a blank line between steps, and hints on one line. */
export function writePlan(plan: Plan): string {
  const filled = Object.entries({ ...plan, format: 3 }).filter(
    ([, part]) => part !== undefined && (typeof part !== 'object' || Object.keys(part).length),
  );
  const document = new Document(Object.fromEntries(filled), { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, pair) {
      const value = pair.value as { flow?: boolean; items?: { spaceBefore?: boolean }[] };
      if (!isScalar(pair.key) || !value.items) return;
      if (pair.key.value === 'steps') for (const step of value.items.slice(1)) step.spaceBefore = true;
      else if (value.items.length === 1 && isScalar(value.items[0])) pair.value = value.items[0];
      else if (
        /^(reads|statistics|extras|autosaves|fails)$/.test(String(pair.key.value)) &&
        value.items.length
      )
        return;
      else if (pair.key.value === 'hints' || isScalar(value.items[0])) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true });
}
