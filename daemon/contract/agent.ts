import { z } from 'zod';
import { Change } from './changes.ts';

const MAX_MESSAGE_CHARACTERS = 200_000;

const Message = z
  .string()
  .max(MAX_MESSAGE_CHARACTERS, 'expected at most 200,000 characters; put more in a file and name the file');
const Words = Message.regex(/\S/, 'expected some text');

const SecretValue = z.string().regex(/^[^\r\n\0]+$/, 'expected one line of text');

const Origin = z
  .url({ protocol: /^https?$/, error: 'expected an origin such as https://example.com' })
  .refine((url) => !url.includes('*'), 'expected one origin; list each, without wildcards');

export const Secret = z.strictObject({
  value: SecretValue,
  origins: z.array(Origin).min(1).optional().describe('The only origins into whose pages it may be typed.'),
  shell: z.boolean().optional().describe('Also write it to the file that $SESSION_SECRETS names.'),
});
export type Secret = z.infer<typeof Secret>;

export const Secrets = z
  .record(z.string(), z.union([SecretValue, Secret]))
  .refine(
    (secrets) => Object.keys(secrets).every((name) => /^(?!PINE_|AGENT_BROWSER_)[A-Za-z_]\w*$/.test(name)),
    'expected names of letters, digits and _, that begin with no digit, PINE_ or AGENT_BROWSER_',
  )
  .describe(
    'By name. The model sees only {{secret:NAME}}. At most 64, and 32 KiB in all. They end with the session.',
  );
export type Secrets = z.infer<typeof Secrets>;

export const Constraints = z.object({
  max_tokens: z.int().min(1).optional().describe('The turn ends once it has used this many tokens.'),
  max_wall_ms: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe('The turn ends after this long.'),
  max_steps: z.int().min(1).optional().describe('The turn ends after this many answers of the model.'),
});
export type Constraints = z.infer<typeof Constraints>;

export const RunRequest = z.object({
  goal: Words,
  context: Message.optional().describe('Background that helps with the goal.'),
  skills: z.array(z.string()).max(64).optional().describe('Active skills that the agent should follow.'),
  constraints: Constraints.optional(),
  secrets: Secrets.optional(),
});
export type RunRequest = z.infer<typeof RunRequest>;

export const CancelRequest = z.object({ turn_id: z.string() });
export const SteerRequest = CancelRequest.extend({ text: Words, secrets: Secrets.optional() });
export type SteerRequest = z.infer<typeof SteerRequest>;
export const AnswerRequest = CancelRequest.extend({ answer: Words, secrets: Secrets.optional() });
export type AnswerRequest = z.infer<typeof AnswerRequest>;

export const Usage = z.object({
  llm: z.object({
    input_tokens: z.int().describe('Without those read from or written to the cache.'),
    output_tokens: z.int(),
    cache_read_tokens: z.int(),
    cache_write_tokens: z.int(),
    total_tokens: z.int(),
  }),
  duration: z.object({ total_ms: z.int() }),
  cost: z
    .object({
      currency: z.literal('USD'),
      total: z.number().nullable(),
      llm: z.number().nullable(),
      compute: z.number().nullable(),
      additional: z.number().nullable(),
      additional_details: z.array(z.object({ description: z.string(), amount: z.number() })),
    })
    .describe('Null unless the config has agent.prices.'),
  steps: z.int().describe('How many answers the model gave.'),
});
export type Usage = z.infer<typeof Usage>;

export const FileRef = z.object({
  root: z.literal('artifact_store'),
  computer_id: z.string(),
  id: z.string().describe("The artifact's id."),
  relative_path: z.string(),
  content_type: z.string(),
  size: z.int(),
  sha256: z.string(),
  modified_at: z.string(),
});
export type FileRef = z.infer<typeof FileRef>;

export const TerminalReason = z.enum([
  'completed',
  'needs_input',
  'canceled',
  'budget',
  'timeout',
  'incomplete',
  'unconfirmed',
  'failed',
  'error',
  'storage_exhausted',
  'coordinator_restarted',
]);
export type TerminalReason = z.infer<typeof TerminalReason>;

export const TurnResult = z.object({
  terminal_reason: TerminalReason,
  summary: z.string().describe('What the agent reports; for needs_input, its question.'),
  options: z.array(z.string()).optional().describe('Answers that the agent suggests to its question.'),
  artifacts: z.array(FileRef),
  usage: Usage,
  changes: z
    .array(Change)
    .optional()
    .describe('What was sent to sites or kept from them. The daemon writes this.'),
  repairs: z
    .array(z.object({ name: z.string(), version: z.int() }))
    .optional()
    .describe('Drafts that mend skills whose replay stopped in this turn.'),
});
export type TurnResult = z.infer<typeof TurnResult>;

export const Turn = z.object({
  turn_id: z.string(),
  state: z.enum(['running', 'canceling', 'needs_input', 'answered', 'completed', 'failed', 'canceled']),
  next_turn_id: z.string().optional().describe('The turn that the answer started.'),
  result: TurnResult.nullable(),
  started_at: z.string(),
  ended_at: z.string().nullable(),
  first_event_id: z.int(),
  last_event_id: z.int(),
});
export type Turn = z.infer<typeof Turn>;

export const Task = z.object({
  task_id: z.string(),
  session: z.string(),
  computer_id: z.string(),
  turn: Turn.nullable().describe('The latest.'),
  created_at: z.string(),
  updated_at: z.string(),
});
export type Task = z.infer<typeof Task>;

export const ActivityFacts = z.object({
  page: z.object({ title: z.string(), url: z.string() }).optional(),
  target: z.object({ role: z.string(), name: z.string() }).optional(),
  files: z.array(z.object({ path: z.string(), change: z.string() })).optional(),
  skill: z.object({ name: z.string() }).optional(),
  steps: z.array(z.string()).optional(),
});
export type ActivityFacts = z.infer<typeof ActivityFacts>;

export const Activity = z.object({
  activity_id: z.string(),
  state: z.enum(['running', 'completed', 'failed', 'declined', 'interrupted']),
  kind: z.enum(['browser', 'command', 'file', 'skill', 'tool']),
  title: z.string(),
  facts: ActivityFacts.optional(),
  error: z.string().optional().describe('The type of the error that made it fail.'),
  reason: z.string().optional().describe('Why it failed, for a person.'),
  changes: z.array(Change).optional(),
});
export type Activity = z.infer<typeof Activity>;

export const AgentStatus = z.object({
  state: z.enum(['running', 'waiting', 'canceling', 'canceled']),
  reason: z
    .enum(['model', 'person', 'sign_in', 'paused', 'approval'])
    .optional()
    .describe('What the turn waits for.'),
  text: z.string().describe('The same, for a person to read.'),
  approval: z.string().optional().describe('The id of the approval that it waits for.'),
  retry_at: z.string().optional(),
  sign_in: z
    .object({ session: z.string(), url: z.string() })
    .optional()
    .describe('The blind session in which a person is asked to sign in. An operator gets a link to it.'),
});
export type AgentStatus = z.infer<typeof AgentStatus>;

const Envelope = z.object({
  schema_version: z.literal(2),
  event_id: z.int(),
  ts: z.string(),
  task_id: z.string(),
  session: z.string(),
  computer_id: z.string(),
  turn_id: z.string(),
  controller: z.enum(['agent', 'human']),
  mode_epoch: z.int(),
});

const event = <Type extends string, Payload extends z.ZodType>(type: Type, payload: Payload) =>
  Envelope.extend({ type: z.literal(type), payload });

export const AgentEvent = z.discriminatedUnion('type', [
  event(
    'input',
    z.object({ kind: z.enum(['run', 'answer', 'steer']), text: z.string(), context: z.string().optional() }),
  ),
  event('progress', z.object({ text: z.string() })),
  event('activity', Activity),
  event(
    'frame',
    z.object({
      media_type: z.literal('image/webp'),
      width: z.int(),
      height: z.int(),
      data: z.string(),
      observed_at: z.string(),
      activity: z.string().describe('The id of the activity that it follows.'),
    }),
  ),
  event('result', TurnResult),
  event(
    'controller_changed',
    z.object({ computer_epoch: z.int(), trigger: z.string(), changed_at: z.string() }),
  ),
  event('status', AgentStatus),
  event('usage', Usage),
]);
export type AgentEvent = z.infer<typeof AgentEvent>;

export const EventPage = z.object({
  events: z.array(AgentEvent),
  next_after: z.int(),
  latest_event_id: z.int(),
});
export type EventPage = z.infer<typeof EventPage>;

const whole = z.coerce.number().int().min(0);

export const TaskQuery = z.object({
  expected_task_id: z.string().optional().describe('Fail with stale-task if the agent was reset since.'),
});
export const TurnListQuery = TaskQuery.extend({
  limit: whole.min(1).optional().describe('Only the latest this many'),
  before: z.string().optional().describe('Only turns older than the one with this id'),
});
export const TurnQuery = TaskQuery.extend({ wait_seconds: whole.max(25).default(0) });
export const FeedQuery = TaskQuery.extend({ frames: z.literal('none').optional() });
export const EventPageQuery = FeedQuery.extend({
  after: whole.optional(),
  limit: whole.min(1).max(500).default(200).describe('How many events to examine.'),
});
