import { z } from 'zod';
import { MAX_FOLDER_FILES } from './skill-limits.ts';
import { Param, ParamValue, SecretParam, VariableName } from './skill-steps.ts';

export const SkillName = z
  .string()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'A skill name is lower-case words joined by hyphens, like open-issue.')
  .refine((name) => !['drafts', 'versions'].includes(name), 'That name is reserved. Choose another.');

/** A path, a query and Pine's clients give a version as a string. */
export const VersionNumber = z.union(
  [
    z.int().min(1),
    z
      .string()
      .regex(/^[1-9]\d{0,8}$/)
      .transform(Number),
  ],
  'A version is a whole number from 1.',
);

export const SkillVersion = z.object({
  name: z.string(),
  version: z.int(),
  status: z.enum(['pending', 'active', 'inactive', 'deleted']).describe('A draft is `pending`.'),
  description: z.string(),
  created_at: z.string(),
  activated_at: z.string().optional(),
  reason: z.string().optional(),
  origin: z.string().describe('learn, teach, record, import, refine, repair, or what the caller gave.'),
  tainted: z.boolean().describe('It touches a sign-in, one-time-code or payment field.'),
  runnable: z.boolean().describe('It has steps, so it can run without a model.'),
  params: z.record(z.string(), Param),
  secrets: z.record(z.string(), SecretParam),
  outputs: z.array(z.string()),
  warnings: z.array(z.string()).describe('What a reviewer should look at.'),
});
export type SkillVersion = z.output<typeof SkillVersion>;

export const Skill = SkillVersion.extend({
  body: z.string().describe('SKILL.md'),
  steps_yaml: z.string().optional(),
  start: z.string().optional(),
  steps: z
    .array(
      z.object({
        action: z.string(),
        summary: z.string(),
        check: z.string().optional(),
        commit: z.boolean().optional(),
        optional: z.boolean().optional(),
        picture: z.boolean().optional().describe('A reviewer can see the page as the example had it.'),
        inner: z.array(z.string()).optional().describe('The steps in it, indented by depth.'),
      }),
    )
    .describe('Each step and its check, in words.'),
  outline: z
    .array(
      z.object({
        step: z.string().describe('Its number, as an edit takes it.'),
        summary: z.string(),
        check: z.string().optional(),
        keys: z.record(z.string(), z.unknown()).describe('As in steps.yaml, less the steps in it.'),
        holds: z.array(z.string()).describe("The example's values that it still holds as fixed text."),
      }),
    )
    .describe('Every step, also those in loops and conditions.'),
  reads: z
    .array(z.string())
    .describe('Requests that are taken to change nothing, so that a dry run may send them too.'),
  files: z.array(z.string()),
});
export type Skill = z.output<typeof Skill>;

export const SkillFile = z.object({
  path: z.string().min(1).max(255),
  content: z.string(),
  encoding: z.enum(['utf8', 'base64']).optional(),
  executable: z.boolean().optional(),
});
export type SkillFile = z.output<typeof SkillFile>;

export const SkillFolder = z.object({ files: z.array(SkillFile).min(1).max(MAX_FOLDER_FILES) });
export type SkillFolder = z.output<typeof SkillFolder>;

const reason = z.string().max(2000);

export const ImportSkill = SkillFolder.extend({ reason: reason.optional() });

export const RegisterSkill = z.object({
  name: SkillName,
  skill_md: z.string(),
  steps_yaml: z.string().optional(),
  reason: reason.optional(),
  origin: z.string().max(64).optional(),
  tainted: z.boolean().optional(),
});
export type RegisterSkill = z.input<typeof RegisterSkill>;

const stepNumber = z
  .union([z.int().min(1), z.string().regex(/^[1-9]\d*(\.(else\.)?[1-9]\d*)*$/)])
  .describe('Counted from 1, in the version that is edited. 3.1 is the first step in step 3.');

const keys = z.record(z.string(), z.unknown()).describe('Keys as in steps.yaml. Null removes one.');

export const SkillEdit = z.discriminatedUnion('op', [
  z.strictObject({ op: z.literal('drop_step'), step: stepNumber }),
  z.strictObject({ op: z.literal(['optional_step', 'commit']), step: stepNumber, on: z.boolean() }),
  z.strictObject({ op: z.literal('expect_text'), step: stepNumber, text: z.string().min(1).max(2000) }),
  z.strictObject({ op: z.literal('name_value'), step: stepNumber, name: VariableName }),
  z.strictObject({ op: z.literal('change_step'), step: stepNumber, set: keys }),
  z.strictObject({ op: z.literal('add_step'), step: stepNumber.describe('It comes after this.'), set: keys }),
  z.strictObject({
    op: z.literal('wrap_steps'),
    step: stepNumber,
    through: stepNumber.optional(),
    set: keys.describe('The loop or the condition that they go into.'),
  }),
  z.strictObject({ op: z.literal(['unwrap_step', 'otherwise']), step: stepNumber }),
  z.strictObject({ op: z.literal('change_param'), param: VariableName, set: keys }),
  z.strictObject({ op: z.literal('rename_param'), param: VariableName, name: VariableName }),
  z.strictObject({ op: z.literal('optional_param'), param: VariableName, on: z.boolean() }),
]);
export type SkillEdit = z.output<typeof SkillEdit>;

export const EditSkill = z.strictObject({
  steps_yaml: z.string().optional().describe('In place of its steps.'),
  edits: z.array(SkillEdit).max(1000).optional(),
});
export type EditSkill = z.output<typeof EditSkill>;

export const SkillDiff = z.object({
  name: z.string(),
  from: z.int().nullable().describe('Null when there is no earlier version.'),
  to: z.int(),
  diff: z.string().describe('A unified diff of the two folders; empty if they are the same.'),
});
export type SkillDiff = z.output<typeof SkillDiff>;

const example = {
  name: SkillName.optional().describe('By default it is made from the goal.'),
  description: z.string().trim().min(1).max(1024).optional(),
  params: z
    .record(VariableName, ParamValue)
    .optional()
    .describe("The example's values by name. Each becomes a parameter wherever it was used."),
  optional: z.array(VariableName).max(200).optional().describe('The parameters that a run may leave blank.'),
  scaffold: z.string().max(100_000).optional().describe('A SKILL.md to start from.'),
  merge: z
    .boolean()
    .optional()
    .describe(
      'This is a second example of the skill `name`: what differs from its newest version becomes a parameter or optional.',
    ),
};

const clarifications = z.unknown().optional().describe('Answers to the questions of an earlier attempt.');

export const LearnRequest = z.object({ ...example, clarifications });
export type LearnRequest = z.output<typeof LearnRequest>;

export const TeachRequest = z.object({
  goal: z.string().trim().min(1).max(10_000),
  handoff_id: z.string().optional().describe('By default the latest hand-off.'),
  clarifications,
  mend: z
    .boolean()
    .optional()
    .describe("The hand-off shows the step at which the session's last run stopped."),
  ...example,
});
export type TeachRequest = z.output<typeof TeachRequest>;

export const RefineRequest = z.object({
  name: SkillName,
  version: VersionNumber,
  guidance: z.string().trim().min(1).max(10_000),
});
export type RefineRequest = z.output<typeof RefineRequest>;

export const FinishRecording = z.object({ ...example, clarifications, name: SkillName });
export type FinishRecording = z.output<typeof FinishRecording>;

export const Recording = z.object({ recording: z.boolean(), actions: z.int() });
export type Recording = z.output<typeof Recording>;

export const AuthorStarted = z.object({
  author_id: z.string(),
  task_id: z.string(),
  handoff_id: z.string().optional(),
});
export type AuthorStarted = z.output<typeof AuthorStarted>;

export interface AuthorUsage {
  llm: {
    input_tokens: number;
    output_tokens: number;
    cache_read_tokens: number;
    cache_write_tokens: number;
    total_tokens: number;
  };
  duration: { total_ms: number };
}

export interface AuthorResult {
  terminal_reason:
    | 'draft_registered'
    | 'clarification_requested'
    | 'not_reusable'
    | 'registration_failed'
    | 'canceled'
    | 'error';
  summary: string;
  artifacts: [];
  usage: AuthorUsage;
  author: { draft?: Skill; questions?: string[]; handoff_id?: string };
}

export type AuthorEvent = {
  schema_version: 2;
  event_id: number;
  ts: string;
  task_id: string;
  session: string;
  computer_id: string;
  turn_id: string;
  controller: 'agent';
  mode_epoch: number;
} & ({ type: 'progress'; payload: { text: string } } | { type: 'result'; payload: AuthorResult });

export const RunSkill = z.object({
  params: z.record(z.string(), ParamValue).optional().describe("Values for the skill's parameters."),
  secrets: z.record(z.string(), z.string()).optional().describe('They may also be given among `params`.'),
  version: VersionNumber.optional().describe('Any but the active version needs `trial`.'),
  trial: z.boolean().optional().describe("An operator's run of a draft: by default the newest version."),
  from_step: z.int().min(1).optional().describe('Begin at this step, on the page as it is.'),
  from_item: z
    .int()
    .min(1)
    .optional()
    .describe(
      'With a `from_step` that loops: the item to begin at. After a stop, by default the one that stopped.',
    ),
  dry_run: z.boolean().optional().describe('Stop before the first step that commits.'),
  timeout_ms: z
    .int()
    .min(1)
    .max(600_000)
    .optional()
    .describe('How long each step may wait; 10 s by default.'),
  repair: z
    .boolean()
    .optional()
    .describe(
      "Whether the agent goes on after a stop. By default it does, for an operator, if there's a model.",
    ),
});
export type RunSkill = z.output<typeof RunSkill>;

export const StopReason = z.enum([
  'not_found',
  'ambiguous',
  'covered',
  'not_ready',
  'check_failed',
  'dialog_open',
  'navigation_failed',
  'secret_refused',
  'interrupted',
  'value_changed',
  'refused',
  'unconfirmed',
  'signed_out',
  'dry_run',
  'failed',
]);
export type StopReason = z.output<typeof StopReason>;

export const SkillRun = z.object({
  name: z.string(),
  version: z.int(),
  status: z.enum(['completed', 'stopped']),
  outputs: z
    .record(z.string(), z.string())
    .describe('As text: a list of texts has one on each line, and a table is JSON.'),
  data: z.record(z.string(), z.unknown()).describe('The same outputs with their types.'),
  sent: z
    .object({
      state: z
        .enum(['nothing', 'committed', 'unknown'])
        .describe('`unknown`: the last commit may or may not have been taken.'),
      commits: z.int().describe('How many the site took.'),
      through_step: z.int().optional().describe('The step of the last that it took.'),
    })
    .describe('What the run changed on the site.'),
  confirmed: z.boolean().describe('It completed, and its record was loaded anew and has every value.'),
  steps_done: z.int(),
  steps_total: z.int(),
  url: z.string(),
  duration_ms: z.int(),
  stopped: z
    .object({
      step: z.int().describe('Counted from 1; 0 is opening the start page.'),
      item: z.int().optional().describe('In a loop, the item that stopped, from 1.'),
      summary: z.string(),
      reason: StopReason,
      message: z.string(),
      retry_after_seconds: z
        .int()
        .optional()
        .describe('The site was down or asked for a pause: of this length, or 0 if it named none.'),
      belongs_on: z.string().optional().describe("The step's page, if the tab was on another."),
      screenshot: z.string().optional().describe('A base64 PNG, if the page could give one.'),
    })
    .optional(),
  run_id: z.string().optional().describe('Its stored record, which has its trace.'),
  repair_turn_id: z.string().optional().describe('The agent turn that goes on from the stop.'),
});
export type SkillRun = z.output<typeof SkillRun>;
