import type { RunSkill, Skill, SkillRun, SkillVersion } from '../contract/skills.ts';

/** What an agent can do with skills. It never sees a draft. */
export interface AgentSkills {
  list(): SkillVersion[];
  /** Throws skill-not-found or skill-not-active. */
  read(name: string): Skill;
  /** Secrets that the skill declares are taken from the session's, by name. */
  runInTurn(
    name: string,
    request: Pick<RunSkill, 'params' | 'from_step' | 'from_item' | 'dry_run'>,
    signal: AbortSignal,
  ): Promise<SkillRun>;
  /** Page actions from now to `endTurn` are what `learn` uses. `continues` is for the answer to a question. */
  beginTurn(turn: { goal: string; continues?: boolean }): void;
  /** If a skill stopped and the turn then did its work, resolves with the repair as a draft. Never rejects. */
  endTurn(outcome: { completed: boolean }): Promise<Skill | undefined>;
}
