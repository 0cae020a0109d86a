import type { Computer } from '../computer/computer.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Plan } from '../contract/skill-steps.ts';
import type { SkillVersion } from '../contract/skills.ts';

/** The version that a request means. One that gets a session of its own begins on a blank page. */
export function chooseSkill(
  { skills }: Computer,
  { skill, trial, version: number }: { skill: string; trial?: boolean; version?: number },
  inNewSession: boolean,
): { version: SkillVersion; plan: Plan } {
  const version = trial
    ? skills.find(skill, number ?? skills.versions(skill).at(-1)?.version)
    : skills.findActive(skill, number);
  const plan = skills.plan(version);
  if (
    inNewSession &&
    !plan.start &&
    !/^(open|call|set|for_each|if|repeat)$/.test(plan.steps[0]?.action ?? '')
  )
    throw new ConiferError(
      'invalid-field',
      `${skill} begins on whatever page is open. Give it a start address.`,
    );
  return { version, plan };
}

/** The plan of a run or a batch that was accepted earlier. It keeps its version when another is activated. */
export function acceptedPlan(
  { skills }: Computer,
  { skill = '', version, trial }: { skill?: string; version?: number; trial?: boolean },
): Plan {
  if (!trial && skills.find(skill).status !== 'active')
    throw new ConiferError('skill-not-active', `${skill} has been deactivated. Activate it to go on.`);
  return skills.plan(skills.find(skill, version));
}

/** The plan that a run had, unless its version is gone. */
export function planOf(computer: Computer, run: { skill?: string; version?: number }): Plan | undefined {
  try {
    return acceptedPlan(computer, { ...run, trial: true });
  } catch {
    return undefined;
  }
}
