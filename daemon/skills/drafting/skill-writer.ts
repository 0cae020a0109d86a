import type { AuthorUsage } from '../../contract/skills.ts';

/** The parts of authoring that need a model. What it is shown came from pages, and holds no secret. */
export interface SkillWriter {
  /** Writes the prose of a recorded skill, and names the steps that were detours. */
  polish(request: PolishRequest, signal: AbortSignal): Promise<Polished>;
  /** Rewrites a skill's two files as the guidance asks. */
  refine(request: RewriteRequest, signal: AbortSignal): Promise<Rewritten>;
}

export interface PolishRequest {
  goal: string;
  /** Each step in words. The first is step 1. */
  steps: string[];
  params: string[];
  clarifications?: unknown;
  scaffold?: string;
}

export interface Polished {
  /** What the skill does and when to use it, in a sentence or two. */
  description: string;
  /** Markdown, without front matter. */
  instructions: string;
  /** The numbers of the steps that the goal does not need. */
  detours: number[];
  /** If there are any, no draft is made and the caller is asked. */
  questions?: string[];
  usage: AuthorUsage['llm'];
}

export interface RewriteRequest {
  skillMd: string;
  stepsYaml?: string;
  guidance: string;
  /** The JSON Schema of `steps.yaml`. */
  stepsSchema: string;
  /** What was wrong with the previous attempt, which is then what the two files hold. */
  mistake?: string;
}

export interface Rewritten {
  skillMd: string;
  stepsYaml?: string;
  usage: AuthorUsage['llm'];
}
