import { z } from 'zod';
import { Constraints, RunRequest, SteerRequest } from './agent.ts';

const Id = z.string().min(1).max(128);
const Seconds = z.int().min(1).max(31_536_000);
const Labels = z
  .record(z.string(), z.string())
  .refine((labels) => JSON.stringify(labels).length <= 16_384, 'expected at most 16 KiB');

const persistence = {
  persistence_mode: z.enum(['persistent', 'ephemeral']).nullish(),
  location: z.object({ country: z.string().optional(), mode: z.literal('direct').optional() }).nullish(),
};

export const RegisterRequest = z.object({ computer_id: z.string(), ...persistence });

export const AttachRequest = z
  .object({
    sandbox_id: Id,
    pod_uid: Id,
    coord_boot_id: Id,
    expected_binding_revision: z.int().min(0),
    pk_computer: Id.nullish().describe('Not used: Conifer encrypts nothing to it'),
    key_generation: z.int().min(1).nullish(),
    ...persistence,
  })
  .refine(
    (body) => body.persistence_mode === 'ephemeral' || (body.pk_computer && body.key_generation),
    'expected pk_computer and key_generation, or persistence_mode "ephemeral"',
  );
export type AttachRequest = z.output<typeof AttachRequest>;

export const AttachCredentials = z.object({
  bind_token: z.string(),
  bind_token_expires_at: z.string(),
  broker_grant: z.string().describe('A placeholder that clients require'),
  broker_grant_expires_at: z.string(),
  key_assertion: z.string().optional().describe('A placeholder that clients require'),
  binding_revision: z.int(),
});
export type AttachCredentials = z.output<typeof AttachCredentials>;

export const BindRequest = z.object({
  pod_uid: Id,
  coord_boot_id: Id,
  bind_token: z.string(),
  ciphertext: z.string().describe('Never opened'),
});
export type BindRequest = z.output<typeof BindRequest>;

export const Binding = z.object({
  computer_token: z.string(),
  epoch: z.int(),
  persistence_mode: z.enum(['persistent', 'ephemeral']),
});
export type Binding = z.output<typeof Binding>;

export const CreateSandbox = z.object({
  create_id: Id.nullish().describe('A repeat names the same sandbox'),
  timeout: Seconds.default(300).describe('The idle time-out, in seconds'),
  metadata: Labels.nullish(),
});
export type CreateSandbox = z.output<typeof CreateSandbox>;

export const IdleTimeoutRequest = z.object({ seconds: Seconds });

export const SandboxInfo = z.object({
  id: z.string(),
  status: z.object({
    state: z.enum(['Pending', 'Running', 'Paused', 'Stopping', 'Failed']),
    message: z.string().optional(),
  }),
  metadata: z.record(z.string(), z.string()),
  createdAt: z.string(),
  expiresAt: z.string().optional(),
  lifecycle: z.object({
    idle_timeout_seconds: z.int(),
    min_idle_timeout_seconds: z.int(),
    max_idle_timeout_seconds: z.int(),
    stop_at: z.string().optional(),
  }),
});
export type SandboxInfo = z.output<typeof SandboxInfo>;
export const IDLE_BOUNDS = { min_idle_timeout_seconds: 1, max_idle_timeout_seconds: Seconds.maxValue ?? 0 };

export const Snapshot = z.object({
  snapshot_id: z.string(),
  computer_id: z.string(),
  envelope_version: z.literal(2).describe('As clients expect; the state is plain files'),
  component: z.literal('live'),
  size_bytes: z.int(),
  created_at: z.string(),
});
export type Snapshot = z.output<typeof Snapshot>;

const isObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);
const asText = (value: unknown) =>
  value == null ? undefined : typeof value === 'string' ? value : JSON.stringify(value);

export const RunRequestV1 = z.object({
  goal: RunRequest.shape.goal,
  context: z.preprocess(asText, RunRequest.shape.context).optional().describe('Any JSON'),
  skills: z.preprocess((value) => value ?? undefined, RunRequest.shape.skills).optional(),
  constraints: z.preprocess((value) => (isObject(value) ? value : {}), Constraints).optional(),
});

const expected = { expected_turn_id: z.string().nullish() };
export const SteerRequestV1 = z.object({
  text: SteerRequest.shape.text,
  turn_attempt: z.int().nullish(),
  ...expected,
});
export const AnswerRequestV1 = z.object({
  request_id: z.string(),
  answer: SteerRequest.shape.text,
  ...expected,
});
