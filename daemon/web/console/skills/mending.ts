import type { SkillRun } from '../../../contract/skills.ts';

/** By session: the stopped run whose step a person has set out to show. */
export const mending = new Map<string, SkillRun>();
