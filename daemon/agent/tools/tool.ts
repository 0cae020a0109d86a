import type { z } from 'zod';
import type { SessionSecrets } from '../../access/secrets.ts';
import type { Activity, ActivityFacts } from '../../contract/agent.ts';
import { describeChange, isInDoubt } from '../../contract/change-words.ts';
import type { Change } from '../../contract/changes.ts';
import { ConiferError, type ErrorSlug } from '../../contract/errors.ts';
import type { Artifact } from '../../contract/files.ts';
import { describeIssues } from '../../contract/issues.ts';
import type { Batch, StartBatch } from '../../contract/runs.ts';
import type { ExecResult } from '../../contract/shell.ts';
import type { FinishRecording, RunSkill, Skill, SkillRun } from '../../contract/skills.ts';
import type { VaultEntry, VaultSignIn } from '../../contract/vault.ts';
import type { NewArtifact } from '../../files/artifacts.ts';
import type { Workdir } from '../../files/workdir.ts';
import type { RunOptions } from '../../page/hooks.ts';
import type { Page } from '../../page/page.ts';
import { clip } from '../../page/text-parts.ts';
import type { AgentSkills } from '../../skills/agent-skills.ts';
import { Progress } from '../../util/progress.ts';
import type { Ending } from '../changes/approvals.ts';
import type { SessionChanges } from '../changes/session-changes.ts';

/** What the tools need of a session. */
export interface ToolHost {
  readonly hasWindow: boolean;
  readonly secrets: SessionSecrets;
  readonly files: Workdir;
  readonly skills: Pick<AgentSkills, 'list' | 'read'> & {
    /** A dry run takes this session's own draft of that name, if there is one. */
    run(
      name: string,
      request: Pick<RunSkill, 'params' | 'from_step' | 'from_item' | 'dry_run'>,
      call: ToolCall,
    ): Promise<SkillRun>;
    startRecording(): void;
    finishRecording(request: FinishRecording, signal: AbortSignal): Promise<Skill>;
    requestActivation(name: string, call: ToolCall): Promise<Ending>;
  };
  readonly batches: {
    /** `content` is in base64. */
    start(
      request: Pick<StartBatch, 'skill' | 'filename' | 'dry_run'> & { content: string },
      call: ToolCall,
    ): Promise<Batch>;
    /** Waits until it has ended or paused, or for the caller's patience. */
    follow(id: string, call: ToolCall): Promise<Batch>;
    /** Lists it among the session's changes. Returns whether a row of it has not gone well. */
    note(batch: Batch): boolean;
    results(id: string): Promise<AsyncIterable<Uint8Array | string>>;
  };
  readonly changes: SessionChanges;
  /** The passwords that this session may sign in with. */
  passwords(): VaultEntry[];
  signIn(name: string, signal: AbortSignal): Promise<VaultSignIn>;
  page(): Page;
  pageOptions(): RunOptions;
  exec(command: string, timeoutMs: number, signal: AbortSignal): Promise<ExecResult>;
  publish(artifact: Omit<NewArtifact, 'session' | 'createdBy'>): Promise<Artifact>;
  noteUse(use: ToolUse): void;
}

/** One finished call. Its result is redacted, and its input is not. */
export interface ToolUse {
  tool: Tool;
  input: Record<string, unknown>;
  call: ToolCall;
  result: ToolResult;
  began: number;
}

export interface ToolCall {
  signal: AbortSignal;
  turnId?: string;
  /** Tells one MCP client from another. */
  client?: string;
  /** How much longer the caller can wait for a person or a batch. A turn waits for as long as it takes. */
  patienceMs?: number;
}

export const withPatience = <T>(work: Promise<T>, { patienceMs }: ToolCall): Promise<T | undefined> =>
  patienceMs ? Progress.atMost(patienceMs, work) : work;

export interface ToolResult {
  text: string;
  /** In base64. */
  image?: { data: string; mediaType: string };
  failed?: boolean;
  /** The type of the error that made it fail. */
  error?: ErrorSlug;
  /** Why it failed, for a person. It holds no typed text. */
  reason?: string;
  /** The page's script errors and failed requests. */
  problems?: string[];
  /** What was sent to sites, or kept from them, since the last call. */
  changes?: Change[];
  facts?: ActivityFacts;
  artifact?: Artifact;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** What a model is shown, where that is simpler than `input`. */
  schema?: object;
  readOnly?: boolean;
  /** It only adds, and so destroys nothing. */
  additive?: boolean;
  /** It reaches no site. */
  local?: boolean;
  kind: Activity['kind'];
  /** What a person who follows along reads. It holds nothing of the input. */
  title: string;
  run(input: z.output<Input>, call: ToolCall): Promise<ToolResult> | ToolResult;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool;

const MOST_BACKGROUND = 3;

/** Models often write null for a field that they mean to leave out. */
const withoutNulls = (input: object): unknown =>
  JSON.parse(JSON.stringify(input, (_, value) => value ?? undefined));

function describeChanges(changes: Change[]): string {
  const others = changes.filter(({ background }) => background);
  const shown = [...changes.filter(({ background }) => !background), ...others.slice(0, MOST_BACKGROUND)];
  const more =
    shown.length < changes.length ? `\n- and ${changes.length - shown.length} more in the background` : '';
  return `\nRequests that may change a site:\n${shown.map((change) => `- ${describeChange(change)}`).join('\n')}${more}`;
}

/**
 * Makes a tool safe to hand to a model: its input is checked, a refusal is a result, secrets are redacted, and
 * the result lists what was sent.
 */
export function guarded(tool: Tool, host: Pick<ToolHost, 'secrets' | 'noteUse' | 'changes'>): Tool {
  const { secrets, noteUse } = host;
  async function attempt(given: Record<string, unknown>, call: ToolCall): Promise<ToolResult> {
    const input = tool.input.safeParse(withoutNulls(given));
    if (!input.success)
      return { text: `Invalid input. ${describeIssues(input.error)}`, failed: true, reason: 'invalid input' };
    try {
      return await tool.run(input.data, call);
    } catch (error) {
      if (!(error instanceof ConiferError)) throw error;
      const { slug, message, extensions } = error;
      const reason = String(extensions.reason ?? message.split('\n')[0]);
      return { text: `${slug}: ${message}`, failed: true, error: slug, reason };
    }
  }
  async function withChanges(given: Record<string, unknown>, call: ToolCall): Promise<ToolResult> {
    if (tool.kind === 'browser' || tool.kind === 'skill') await host.changes.list();
    const { holds } = host.changes;
    const result = await attempt(given, call);
    if (call.turnId || host.changes.holds !== holds) await host.changes.awaitPerson(call);
    await host.changes.awaitAnswers(call.signal);
    const changes = host.changes.log.takeNews();
    if (!changes.length) return result;
    const kept = changes.find((change) => isInDoubt(change) && change.outcome === 'blocked');
    const failure = kept &&
      !tool.readOnly &&
      !result.failed && { failed: true, error: 'change-not-made' as const, reason: kept.detail };
    return { ...result, ...failure, changes, text: result.text + describeChanges(changes) };
  }
  return {
    ...tool,
    async run(input, call) {
      const began = Date.now();
      const note = (result: ToolResult) => noteUse({ tool, input, call, result, began });
      const { text, facts, reason, problems, changes, ...rest } = await withChanges(input, call).catch(
        (error) => {
          note({ text: 'The call was cut short. It may have taken effect.', failed: true });
          throw error;
        },
      );
      const result = {
        ...rest,
        ...secrets.redactAll({ facts, problems, changes }),
        text: secrets.redact(text).toWellFormed(),
        reason: reason && clip(secrets.redact(reason), 300),
      };
      note(result);
      return result;
    },
  };
}
