import { z } from 'zod';
import { targetOf } from './target.ts';

export type { Hints } from './target.ts';

/** YAML reads `2024` as a number and `true` as a boolean; where text is wanted, that is what was meant. */
const text = z.union([z.string(), z.number().transform(String), z.boolean().transform(String)], {
  error: 'Expected text. Put quotes round a value that begins with {{.',
});
const texts = z.union([text.transform((one) => [one]), z.array(text)], {
  error: 'Expected text or a list of texts. Put quotes round a value that begins with {{.',
});

export const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w{0,63}$/, 'A name is letters, digits and _, and does not begin with a digit.');

/** A skill outlives every ref, and its file says `css` for a selector. */
export const Target = targetOf(text, texts)
  .omit({ ref: true, selector: true })
  .refine(
    (target) =>
      Object.keys(target).some((key) => !['any', 'position', 'frame', 'shadow', 'text_in'].includes(key)),
    'Say which element: give a role, name, label, text, row or css.',
  );
export type Target = z.output<typeof Target>;

export const Check = z.strictObject({
  url: text.optional().describe('The address, or its path; * stands for any text within one segment.'),
  text: text.optional().describe('Text that the page shows.'),
  no_text: text.optional().describe('Text that the page does not show.'),
  visible: Target.optional(),
  gone: Target.optional(),
  change: z.boolean().optional().describe('The page reacts to the step in some way.'),
});
export type Check = z.output<typeof Check>;

const step = <Action extends string, Shape extends z.ZodRawShape>(action: Action, shape: Shape) =>
  z.strictObject({
    action: z.literal(action),
    ...shape,
    each: VariableName.optional().describe('A list parameter. The step is done once for each of its items.'),
    next_page: Target.optional().describe('What to click, again and again, while the target is not there.'),
    expect: Check.optional(),
    optional: z.boolean().optional().describe('Go on if the target is not there.'),
    timeout_ms: z.int().min(1).max(600_000).optional(),
    note: text.optional(),
  });

export const Step = z.discriminatedUnion('action', [
  step('open', { url: text, new_tab: z.boolean().optional() }),
  step('back', {}),
  step('tab', { url: text }),
  step('click', {
    target: Target,
    button: z.enum(['left', 'middle', 'right']).optional(),
    count: z.int().min(1).max(3).optional(),
    modifiers: z.array(z.enum(['Alt', 'Control', 'Meta', 'Shift'])).optional(),
  }),
  step('hover', { target: Target }),
  step('fill', { target: Target, value: text }),
  step('type', { target: Target.optional(), value: text }),
  step('select', { target: Target, value: texts }),
  step('check', { target: Target, checked: z.union([z.boolean(), z.string()]).default(true) }),
  step('press', { target: Target.optional(), key: text }),
  step('drag', { target: Target, to: Target }),
  step('upload', { target: Target, files: texts }),
  step('dialog', { accept: z.boolean(), value: text.optional() }),
  step('read', { target: Target, as: VariableName }),
  step('wait', {}),
]);
export type Step = z.output<typeof Step>;

export const MAX_ITEMS = 500;

export const ParamValue = z.union([
  z.string().max(100_000),
  z.number(),
  z.boolean(),
  z.array(z.string().max(10_000)).max(MAX_ITEMS),
]);
export type ParamValue = z.output<typeof ParamValue>;

export const Param = z.strictObject({
  type: z.enum(['string', 'number', 'boolean', 'date', 'time', 'list']).default('string'),
  description: text.optional(),
  format: z
    .string()
    .regex(/^(?=.*YYYY)(?=.*M)(?=.*D)(YYYY|MM?|DD?|[-/. ])+$/, 'Write a format like MM/DD/YYYY or D.M.YYYY.')
    .optional()
    .describe('How a date is written. YYYY-MM-DD is always taken too.'),
  choices: texts.optional(),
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
  format: z.literal(1, 'This version of Conifer reads format 1, written without quotes.').default(1),
  params: z.record(VariableName, Param).default({}),
  secrets: z.record(VariableName, SecretParam).default({}),
  start: text.optional().describe('Opened first, unless the tab is already there.'),
  steps: z.array(Step).min(1).max(MAX_STEPS),
});
export type Plan = z.output<typeof Plan>;
