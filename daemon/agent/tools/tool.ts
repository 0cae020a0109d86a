import type { z } from 'zod';
import type { SessionSecrets } from '../../access/secrets.ts';
import type { Activity, ActivityFacts } from '../../contract/agent.ts';
import { ConiferError, type ErrorSlug } from '../../contract/errors.ts';
import type { Artifact } from '../../contract/files.ts';
import { describeIssues } from '../../contract/issues.ts';
import type { ExecResult } from '../../contract/shell.ts';
import type { VaultEntry, VaultSignIn } from '../../contract/vault.ts';
import type { NewArtifact } from '../../files/artifacts.ts';
import type { Workdir } from '../../files/workdir.ts';
import type { RunOptions } from '../../page/hooks.ts';
import type { Page } from '../../page/page.ts';
import type { AgentSkills } from '../../skills/agent-skills.ts';

/** What the tools need of a session. */
export interface ToolHost {
  readonly hasWindow: boolean;
  readonly secrets: SessionSecrets;
  readonly files: Workdir;
  readonly skills: Pick<AgentSkills, 'list' | 'read'> & { run: AgentSkills['runInTurn'] };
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
}

export interface ToolResult {
  text: string;
  /** In base64. */
  image?: { data: string; mediaType: string };
  failed?: boolean;
  /** The type of the error that made it fail. */
  error?: ErrorSlug;
  facts?: ActivityFacts;
  artifact?: Artifact;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  readOnly?: boolean;
  kind: Activity['kind'];
  /** What a person who follows along reads. It holds nothing of the input. */
  title: string;
  run(input: z.output<Input>, call: ToolCall): Promise<ToolResult> | ToolResult;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool;

/** Makes a tool safe to hand to a model: its input is checked, a refusal is a result, and secrets are redacted. */
export function guarded(tool: Tool, { secrets, noteUse }: Pick<ToolHost, 'secrets' | 'noteUse'>): Tool {
  async function attempt(given: Record<string, unknown>, call: ToolCall): Promise<ToolResult> {
    // Models often write null for a field that they mean to leave out.
    const fields = Object.entries(given).filter(([, value]) => value !== null);
    const input = tool.input.safeParse(Object.fromEntries(fields));
    if (!input.success) return { text: `Invalid input. ${describeIssues(input.error)}`, failed: true };
    try {
      return await tool.run(input.data, call);
    } catch (error) {
      if (!(error instanceof ConiferError)) throw error;
      return { text: `${error.slug}: ${error.message}`, failed: true, error: error.slug };
    }
  }
  return {
    ...tool,
    async run(input, call) {
      const began = Date.now();
      const note = (result: ToolResult) => noteUse({ tool, input, call, result, began });
      const { text, facts, ...rest } = await attempt(input, call).catch((error) => {
        note({ text: 'The call was cut short. It may have taken effect.', failed: true });
        throw error;
      });
      const result = { ...rest, text: secrets.redact(text).toWellFormed(), facts: secrets.redactAll(facts) };
      note(result);
      return result;
    },
  };
}
