import { z } from 'zod';
import { Change } from './changes.ts';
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
  'skipped',
]);
export type RunState = z.infer<typeof RunState>;

export const Run = z.object({
  id: z.string(),
  kind: z.enum(['skill', 'agent', 'mcp']),
  state: RunState.describe(
    '`unknown`: the site may or may not have taken it, and a person must look. `ended` makes no claim: an MCP client left, or a question is no longer open. `skipped`: an earlier run has done this row.',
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
  url: z.string().optional().describe('The page at which it ended: often the record that it made.'),
  done_by: z.string().optional().describe('The earlier run that did, or began, this row.'),
  dismissed: z.boolean().optional().describe('A person has seen how it ended.'),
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

export const RetryRun = z.strictObject({
  params: z
    .record(z.string(), ParamValue)
    .optional()
    .describe('Corrected values. An empty one is left out, and those not named stay.'),
  again: z.boolean().optional().describe('Run a row although an earlier run has done it.'),
  secrets,
});
export type RetryRun = z.output<typeof RetryRun>;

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
  changes: z.array(Change).optional().describe('What a tool call sent to sites, or was kept from sending.'),
  url: z.string().optional(),
  at: Time,
  duration_ms: z.int(),
  picture: z.boolean(),
});
export type TraceStep = z.infer<typeof TraceStep>;

export const RowsFormat = z.enum(['csv', 'jsonl', 'xlsx']);
export type RowsFormat = z.infer<typeof RowsFormat>;

const inArtifact = z.strictObject({
  artifact: z.string().max(255).describe('An id, or a file name: then the newest artifact of that name.'),
});
const onHost = z.strictObject({
  path: z.string().max(4096).describe("On the daemon's host, in one of the config's `runs.folders`."),
});
const fromSkill = z.strictObject({
  skill: SkillName,
  params: RunSkill.shape.params,
  output: z.string().optional().describe('Its table or download, if it has several.'),
});

export const FileSource = z.union([inArtifact, onHost], 'expected an `artifact` or a `path`');
export type FileSource = z.infer<typeof FileSource>;

const columnName = z.string().max(1000);
const hasRows = ({ content, source }: { content?: string; source?: object }) =>
  (content === undefined) !== (source === undefined);
const NO_ROWS = 'expected either `content` or `source`';

const BatchWork = z.strictObject({
  ...ofSkill,
  content: z.string().optional().describe('CSV with a header, JSON lines, or an .xlsx file.'),
  encoding: z.enum(['utf8', 'base64']).optional().describe('Of `content`.'),
  source: z
    .union([inArtifact, onHost, fromSkill], 'expected an `artifact`, a `path` or a `skill`')
    .optional()
    .describe('Where the rows are read from, in place of `content`. A schedule reads them anew each time.'),
  files: FileSource.optional().describe('The zip file or folder with the files that rows name to upload.'),
  sheet: z.string().max(255).optional().describe('Of a workbook in which several fit.'),
  columns: z
    .record(z.string(), columnName.nullable())
    .optional()
    .describe("A parameter's column, where that has another name. Null for none."),
  ignore: z.array(columnName).max(1000).optional().describe('Columns that are meant to go unused.'),
  allow_empty: z
    .array(z.string())
    .max(1000)
    .optional()
    .describe('Text parameters for which an empty cell is a value.'),
  date_order: z.enum(['dmy', 'mdy']).optional().describe('For dates that could be read either way.'),
  skip_invalid: z
    .boolean()
    .optional()
    .describe("A row with a bad cell stops, and the others run. The default for a schedule's `source`."),
  key: columnName.optional().describe('The column that says which record a row is.'),
  again: z.boolean().optional().describe('Also run the rows that the skill has done before.'),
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

export const StartBatch = BatchWork.extend({ secrets }).refine(hasRows, NO_ROWS);
export type StartBatch = z.output<typeof StartBatch>;

export const ResumeBatch = z.strictObject({
  retry: z
    .boolean()
    .optional()
    .describe('Also queue again the stopped and unknown rows. Each goes on after what the site has of it.'),
  canceled: z
    .boolean()
    .optional()
    .describe('Whether canceled rows run too. A retry of a batch that has some must say.'),
  secrets,
});
export type ResumeBatch = z.output<typeof ResumeBatch>;

export const Batch = BatchWork.omit({ content: true, encoding: true, version: true })
  .extend({
    id: z.string(),
    version: z.int(),
    state: z
      .enum(['running', 'paused', 'ended', 'canceled'])
      .describe('`ended`: no row is left. See `counts`.'),
    reason: z.string().optional().describe('Why it is paused, waits, or could not begin.'),
    waits_until: Time.optional().describe('The site is down or asked for a pause. It goes on by itself.'),
    notes: z.array(z.string()).optional().describe('What a person should know of its file.'),
    format: RowsFormat.optional(),
    dismissed: z.boolean().optional().describe('A person has seen how it ended.'),
    rows: z.int(),
    counts: z.partialRecord(RunState, z.int()),
    unconfirmed: z
      .int()
      .describe('Completed rows that changed the site, and whose record was not read back.'),
    schedule: z.string().optional(),
    created_at: Time,
    ended_at: Time.optional(),
  })
  .strip();
export type Batch = z.infer<typeof Batch>;

export const BatchPreview = z.object({
  header: z.array(z.string()).describe("The file's columns."),
  columns: z.record(z.string(), z.string().nullable()).describe('The column of each parameter.'),
  unused: z.array(z.string()).describe('Columns that are only carried to the results.'),
  rows: z.int(),
  done: z.int().describe('How many rows were done before, and would be skipped.'),
  first: z.array(z.object({ line: z.int(), params: z.record(z.string(), ParamValue) })),
  notes: z.array(z.string()),
  problems: z.array(z.string()).describe('Why it would be refused. The first ten.'),
});
export type BatchPreview = z.infer<typeof BatchPreview>;

export const ResultsQuery = z.object({
  format: z
    .enum([...RowsFormat.options, 'zip'])
    .default('csv')
    .describe("`zip`: the results in the format that came in, with the rows' downloads."),
});
export type ResultsFormat = z.output<typeof ResultsQuery>['format'];

const timing = {
  cron: z
    .string()
    .trim()
    .max(200)
    .describe('Words such as `weekdays at 7:30`, or a cron line of five fields, or six with seconds first.'),
  time_zone: TimeZone.default('UTC'),
  missed: z
    .enum(['run', 'skip'])
    .default('run')
    .describe('Whether a time that passed while the daemon was down is made up, once.'),
};

export const SetSchedule = z
  .strictObject({
    ...timing,
    run: z.union([SkillWork, GoalWork]).optional(),
    batch: BatchWork.refine(hasRows, NO_ROWS).optional(),
  })
  .refine(({ run, batch }) => !run !== !batch, 'expected either `run` or `batch`');
export type SetSchedule = z.output<typeof SetSchedule>;

export const EditSchedule = z.strictObject({
  cron: timing.cron.optional(),
  time_zone: TimeZone.optional(),
  missed: timing.missed.unwrap().optional(),
  paused: z.boolean().optional().describe('Times that pass meanwhile are not made up.'),
  run: z.union([SkillWork, GoalWork]).optional(),
  batch: BatchWork.extend({
    sessions: BatchWork.shape.sessions.unwrap(),
    interval_ms: BatchWork.shape.interval_ms.unwrap(),
    pause_after: BatchWork.shape.pause_after.unwrap(),
    key: BatchWork.shape.key.nullable(),
    files: BatchWork.shape.files.nullable(),
    sheet: BatchWork.shape.sheet.nullable(),
    columns: BatchWork.shape.columns.nullable(),
  })
    .partial()
    .optional()
    .describe('Only what changes. Null takes a setting away.'),
});
export type EditSchedule = z.output<typeof EditSchedule>;

export const Schedule = z.object({
  name: z.string(),
  ...timing,
  run: z.union([SkillWork, GoalWork]).optional(),
  batch: BatchWork.omit({ content: true }).optional(),
  when: z.string().optional().describe('The words that it was set with, if it was.'),
  in_words: z.string().describe('When it runs.'),
  paused: z.boolean().optional(),
  reason: z.string().optional().describe('Why it was paused, if no person did that.'),
  next_at: Time.nullable(),
  last: z.object({ at: Time, run_id: z.string().optional(), batch_id: z.string().optional() }).optional(),
  result: z
    .object({
      ok: z.boolean(),
      text: z.string(),
      run_id: z.string().optional(),
      batch_id: z.string().optional(),
    })
    .optional()
    .describe('How its latest time went, also if nothing could start.'),
});
export type Schedule = z.infer<typeof Schedule>;

export const Attention = z.object({
  title: z.string(),
  text: z.string().describe('What happened, and what to do.'),
  run_id: z.string().optional(),
  batch_id: z.string().optional(),
  sign_in: z.string().optional(),
  dismissible: z.boolean().optional(),
});
export type Attention = z.infer<typeof Attention>;

export const WebhookEvent = z.enum([
  'run.ended',
  'run.question',
  'batch.ended',
  'batch.paused',
  'sign_in.needed',
  'approval.needed',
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
  disabled: z.boolean().optional().describe('It answered 410 Gone, and gets no more messages.'),
});
export type Webhook = z.infer<typeof Webhook>;

export const AddedWebhook = Webhook.extend({
  secret: z.string().describe('It signs the messages. Shown once.'),
});
export type AddedWebhook = z.infer<typeof AddedWebhook>;
