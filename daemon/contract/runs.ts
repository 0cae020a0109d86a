import { z } from 'zod';
import { Name, Time } from './computers.ts';
import { TimeZone } from './settings.ts';
import { ParamValue } from './skill-steps.ts';
import { RunSkill, SkillName, SkillRun, StopReason } from './skills.ts';

export const MAX_BATCH_ROWS = 50_000;

export const RunState = z.enum([
  'queued',
  'running',
  'waiting_for_sign_in',
  'completed',
  'dry_run',
  'stopped',
  'unknown',
  'canceled',
  'needs_input',
  'ended',
]);
export type RunState = z.infer<typeof RunState>;

export const Run = z.object({
  id: z.string(),
  kind: z.enum(['skill', 'agent', 'mcp']),
  state: RunState.describe(
    '`unknown`: the site may or may not have taken it, and a person must look. `ended` makes no claim: an MCP client left, or a question is no longer open.',
  ),
  reason: z.string().optional().describe("Why it is in that state, or the agent's report."),
  skill: z.string().optional(),
  version: z.int().optional(),
  params: z.record(z.string(), ParamValue).optional().describe('Without secrets.'),
  dry_run: z.boolean().optional(),
  goal: z.string().optional(),
  session: z.string().optional(),
  turn_id: z.string().optional(),
  batch_id: z.string().optional(),
  row: z.int().optional().describe("Its line in the batch's file."),
  schedule: z.string().optional(),
  sign_in: z.string().optional().describe('The sign-in that it waits for.'),
  stop_reason: StopReason.optional(),
  outputs: z.record(z.string(), z.unknown()).optional(),
  sent: SkillRun.shape.sent.optional(),
  confirmed: z.boolean().optional(),
  artifacts: z.array(z.string()).optional().describe('The ids of the artifacts that hold its downloads.'),
  created_at: Time,
  started_at: Time.optional(),
  ended_at: Time.optional(),
});
export type Run = z.infer<typeof Run>;

const ofSkill = {
  skill: SkillName,
  ...RunSkill.pick({ version: true, trial: true, dry_run: true, timeout_ms: true }).shape,
};
const secrets = RunSkill.shape.secrets.describe('They are held in memory only, and so not over a restart.');
const session = Name.optional().describe('By default it gets a session of its own.');

const SkillWork = z.strictObject({ ...ofSkill, params: RunSkill.shape.params, session });
const GoalWork = z.strictObject({ goal: z.string().trim().min(1).max(200_000), session });

export const StartRun = z.union([SkillWork.extend({ secrets }), GoalWork], 'expected a `skill` or a `goal`');
export type StartRun = z.output<typeof StartRun>;

export const ResolveRun = z.strictObject({
  outcome: z.enum(['completed', 'not_sent']).describe('What a person found on the site.'),
});

const limit = z.coerce.number().int().min(1).max(1000).default(50);

export const RunsQuery = z.object({
  state: RunState.optional(),
  skill: z.string().optional(),
  batch: z.string().optional().describe("That batch's rows, which are otherwise listed only by `state`."),
  before: z.string().optional().describe('Only runs older than the one with this id.'),
  limit,
});
export type RunsQuery = z.output<typeof RunsQuery>;

export const WaitQuery = z.object({
  wait_seconds: z.coerce.number().int().min(0).max(25).default(0).describe('Holds the answer until it ends.'),
});

export const TraceStep = z.object({
  number: z.int(),
  summary: z.string(),
  target: z.string().optional(),
  failed: z.boolean(),
  result: z.string(),
  problems: z.array(z.string()).describe("The page's script errors and failed requests."),
  url: z.string().optional(),
  at: Time,
  duration_ms: z.int(),
  picture: z.boolean(),
});
export type TraceStep = z.infer<typeof TraceStep>;

const BatchWork = z.strictObject({
  ...ofSkill,
  content: z.string().describe('CSV with a header, or JSON lines.'),
  filename: z.string().max(255).optional(),
  sessions: z.int().min(1).max(16).default(1),
  interval_ms: z
    .int()
    .min(0)
    .max(86_400_000)
    .default(0)
    .describe('The least time between the starts of rows.'),
  pause_after: z.int().min(1).default(5).describe('It pauses when this many rows in a row fail.'),
});

export const StartBatch = BatchWork.extend({ secrets });
export type StartBatch = z.output<typeof StartBatch>;

export const ResumeBatch = z.strictObject({
  retry: z.boolean().optional().describe('Also queue again the stopped and canceled rows that sent nothing.'),
  secrets,
});
export type ResumeBatch = z.output<typeof ResumeBatch>;

export const Batch = BatchWork.omit({ content: true, version: true })
  .extend({
    id: z.string(),
    version: z.int(),
    state: z
      .enum(['running', 'paused', 'ended', 'canceled'])
      .describe('`ended`: no row is left. See `counts`.'),
    reason: z.string().optional(),
    rows: z.int(),
    counts: z.partialRecord(RunState, z.int()),
    schedule: z.string().optional(),
    created_at: Time,
    ended_at: Time.optional(),
  })
  .strip();
export type Batch = z.infer<typeof Batch>;

export const ResultsQuery = z.object({ format: z.enum(['csv', 'jsonl']).default('csv') });

const timing = {
  cron: z.string().trim().max(200).describe('Five fields, such as `0 2 * * *`, or six with seconds first.'),
  time_zone: TimeZone.default('UTC'),
  missed: z
    .enum(['run', 'skip'])
    .default('run')
    .describe('Whether a time that passed while the daemon was down is made up, once.'),
};

export const SetSchedule = z
  .strictObject({ ...timing, run: z.union([SkillWork, GoalWork]).optional(), batch: BatchWork.optional() })
  .refine(({ run, batch }) => !run !== !batch, 'expected either `run` or `batch`');
export type SetSchedule = z.output<typeof SetSchedule>;

export const Schedule = z.object({
  name: z.string(),
  ...timing,
  run: z.union([SkillWork, GoalWork]).optional(),
  batch: BatchWork.omit({ content: true }).optional(),
  next_at: Time.nullable(),
  last: z.object({ at: Time, run_id: z.string().optional(), batch_id: z.string().optional() }).optional(),
});
export type Schedule = z.infer<typeof Schedule>;

export const WebhookEvent = z.enum([
  'run.ended',
  'run.question',
  'batch.ended',
  'batch.paused',
  'sign_in.needed',
]);
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const AddWebhook = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'expected an address such as https://example.com/hook' })
    .max(4096)
    .regex(/^[^/]*\/\/[^/@]*(\/|$)/, 'expected an address with no password in it'),
  events: z.array(WebhookEvent).min(1).default(WebhookEvent.options),
});
export type AddWebhook = z.output<typeof AddWebhook>;

export const Webhook = z.object({
  id: z.string(),
  url: z.string(),
  events: z.array(WebhookEvent),
  pending: z.int().describe('Messages that are yet to be delivered.'),
  last_error: z.string().optional(),
});
export type Webhook = z.infer<typeof Webhook>;

export const AddedWebhook = Webhook.extend({
  secret: z.string().describe('It signs the messages. Shown once.'),
});
export type AddedWebhook = z.infer<typeof AddedWebhook>;
