import { z } from 'zod';
import { TESTS, type Test } from './conditions.ts';
import { Commit, RequestKinds, Requests, Target, text, texts } from './skill-checks.ts';

export type { Hints } from './target.ts';

export const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w{0,63}$/, 'A name is letters, digits and _, and does not begin with a digit.');

export { Target };

export const Check = z.strictObject({
  url: text.optional().describe('The address, or its path; * stands for any text within one segment.'),
  text: text.optional().describe('Text that the page shows.'),
  no_text: text.optional().describe('Text that the page does not show.'),
  visible: Target.optional(),
  gone: Target.optional(),
  change: z.boolean().optional().describe('The page reacts to the step in some way.'),
});
export type Check = z.output<typeof Check>;

const Expression = text.describe('In CEL, over the parameters and the outputs so far.');

const common = {
  when: Expression.optional().describe('The step is done only if this CEL expression is true.'),
  expect: Check.optional(),
  timeout_ms: z.int().min(1).max(600_000).optional(),
  note: text.optional(),
};

const step = <Action extends string, Shape extends z.ZodRawShape>(action: Action, shape: Shape) =>
  z.strictObject({
    action: z.literal(action),
    ...shape,
    on: text.optional().describe('The step acts only at this address or path, or below it.'),
    each: VariableName.optional().describe('A list parameter. The step is done once for each of its items.'),
    all: z.boolean().optional().describe('The step is done to every element that fits the target.'),
    next_page: Target.optional().describe('What to click, again and again, while the target is not there.'),
    commit: z.union([z.boolean(), Commit]).optional().describe("The step changes the site's data."),
    awaits: RequestKinds.optional().describe('Reads that carry the value of the step, which waits for them.'),
    download: VariableName.optional().describe('The step starts a download, whose path is this output.'),
    optional: z.boolean().optional().describe('Go on if the target is not there.'),
    ...common,
  });

/** A step on the page. */
const pageSteps = [
  step('open', {
    url: text,
    new_tab: z.boolean().optional(),
    afresh: z.boolean().optional().describe('It is loaded anew, even if only its #fragment differs.'),
  }),
  step('back', {}),
  step('tab', { url: text }),
  step('click', {
    target: Target,
    button: z.enum(['left', 'middle', 'right']).optional(),
    count: z.int().min(1).max(3).optional(),
    modifiers: z.array(z.enum(['Alt', 'Control', 'Meta', 'Shift'])).optional(),
    sets: texts
      .optional()
      .describe('Selectors that its element then matches. A click that undoes that is made again.'),
    reveals: Target.optional().describe('What it brings into view. A click that hides that is made again.'),
  }),
  step('hover', { target: Target }),
  step('fill', {
    target: Target,
    value: text,
    reformats: z
      .boolean()
      .optional()
      .describe("The field may change the text's letter case and punctuation."),
  }),
  step('type', { target: Target.optional(), value: text }),
  step('select', { target: Target, value: texts }),
  step('check', { target: Target, checked: z.union([z.boolean(), z.string()]).default(true) }),
  step('press', { target: Target.optional(), key: text }),
  step('drag', { target: Target, to: Target }),
  step('upload', { target: Target, files: texts }),
  step('dialog', {
    accept: z.boolean(),
    value: text.optional(),
    message: text.optional().describe('What it must say; * stands for any text.'),
  }),
  step('read', { target: Target, as: VariableName }),
  step('wait', {}),
] as const;
export type Step = z.output<(typeof pageSteps)[number]>;

export const ColumnType = z
  .string()
  .regex(
    /^(string|number|number with a decimal comma|date|(?=.*YYYY)(?=.*M)(?=.*D)(YYYY|MM?|DD?|[-/. ])+)$/,
    'Write string, number, "number with a decimal comma", date, or a format of a date such as DD.MM.YYYY.',
  );

export const Condition = z.strictObject({
  column: text.optional().describe('Without it, the whole row.'),
  test: z.enum(Object.keys(TESTS) as [Test]),
  value: text,
});
export type Condition = z.output<typeof Condition>;

export const PickOrder = z.enum(['highest', 'lowest', 'first', 'only']);

const logic = <Action extends string, Shape extends z.ZodRawShape>(action: Action, shape: Shape) =>
  z.strictObject({ action: z.literal(action), ...shape, ...common });

/** Steps that work on values. */
const valueSteps = [
  logic('extract', {
    target: Target.optional(),
    as: VariableName,
    pages: z.int().min(1).max(1000).optional().describe('By default all of them.'),
    columns: z
      .record(z.string(), ColumnType)
      .optional()
      .describe('Columns that must be there, with their types.'),
    rows: text.optional().describe('A selector of the table, or of the items of the list.'),
    next_page: Target.optional().describe('What turns its pages, if that is not found.'),
    not_next: text.optional().describe('The words of a control below the list that adds no rows.'),
    one_page: z.boolean().optional().describe('A list of several pages is a stop.'),
    where: z.array(Condition).max(20).optional().describe('Only the rows that meet all of these.'),
    key: texts.optional().describe('Columns that tell a row from every other. A twin is a stop.'),
    keep: z
      .record(z.string(), text)
      .optional()
      .describe('The only columns to give: each name, and its column.'),
  }),
  logic('set', { as: VariableName, value: Expression }),
  logic('pick', { in: Expression, by: text.optional(), order: PickOrder, as: VariableName }),
  logic('call', {
    skill: text,
    params: z.record(VariableName, text).optional(),
    as: VariableName.optional(),
  }),
] as const;

const steps: z.ZodType<AnyStep[]> = z.lazy(() => z.array(AnyStep).min(1).max(MAX_STEPS));

const ForEach = logic('for_each', {
  in: Expression.optional(),
  target: Target.optional(),
  next_page: Target.optional(),
  as: VariableName,
});
const If = logic('if', { page: Check.optional().describe('What must hold on the page.') });
const Repeat = logic('repeat', {
  times: Expression.optional(),
  until: Check.optional(),
  max: z.int().min(1).max(10_000).optional().describe('More rounds than this are a stop. 100 by default.'),
});

export type ValueStep = z.output<(typeof valueSteps)[number]>;
export type BlockStep = { steps: AnyStep[] } & (
  | z.output<typeof ForEach>
  | (z.output<typeof If> & { else?: AnyStep[] })
  | z.output<typeof Repeat>
);
export type AnyStep = Step | ValueStep | BlockStep;

export const AnyStep: z.ZodType<AnyStep> = z.discriminatedUnion('action', [
  ...pageSteps,
  ...valueSteps,
  ForEach.extend({ steps }),
  If.extend({ steps, else: steps.optional() }),
  Repeat.extend({ steps }),
]);

export const MAX_ITEMS = 500;

export const ParamValue = z.union([
  z.string().max(100_000),
  z.number(),
  z.boolean(),
  z.array(z.string().max(10_000)).max(MAX_ITEMS),
]);
export type ParamValue = z.output<typeof ParamValue>;

export const Param = z.strictObject({
  type: z.enum(['string', 'number', 'boolean', 'date', 'time', 'list', 'file']).default('string'),
  description: text.optional(),
  format: z
    .string()
    .regex(/^(?=.*YYYY)(?=.*M)(?=.*D)(YYYY|MM?|DD?|[-/. ])+$/, 'Write a format like MM/DD/YYYY or D.M.YYYY.')
    .optional()
    .describe('How a date is written. YYYY-MM-DD is always taken too.'),
  choices: texts.optional(),
  options: texts.optional().describe("What the example's list offered. Other values are allowed."),
  optional: z.boolean().optional().describe('Without a value, the steps that use it are left out.'),
  default: ParamValue.optional(),
  example: ParamValue.optional(),
});
export type Param = z.output<typeof Param>;

export const SecretParam = z.strictObject({
  description: text.optional(),
  origins: texts.optional().describe('The only origins whose pages it may be typed into.'),
  vault: VariableName.optional().describe("The vault's entry that serves when the run is given no value."),
});
export type SecretParam = z.output<typeof SecretParam>;

export const MAX_STEPS = 500;

/** What `steps.yaml` holds. */
export const Plan = z.strictObject({
  format: z
    .literal([1, 2, 3], 'This version of Conifer reads formats 1 to 3, written without quotes.')
    .default(1),
  params: z.record(VariableName, Param).default({}),
  secrets: z.record(VariableName, SecretParam).default({}),
  start: text.optional().describe('Loaded first.'),
  steps: z.array(AnyStep).min(1).max(MAX_STEPS),
  requests: Requests.optional(),
  unentered: texts
    .optional()
    .describe('Values of the example that no step enters. A batch must ignore such a column by name.'),
});
export type Plan = z.output<typeof Plan>;
