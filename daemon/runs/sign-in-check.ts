import type { Computer } from '../computer/computer.ts';
import type { Plan } from '../contract/skill-steps.ts';
import type { SkillRun } from '../contract/skills.ts';

/**
 * Before a schedule's first row: the stop that it would deserve if the site's sign-in has lapsed. A site may
 * show a stranger the same form, or an empty list, and nobody is there to notice.
 */
export async function stopIfSignedOut(
  { identity }: Computer,
  { start = '' }: Plan,
  { skill = '', version = 0 }: { skill?: string; version?: number },
): Promise<SkillRun | undefined> {
  const url = start.includes('{{') ? URL.parse(start)?.origin : start;
  // Where the check can't be made, or has never seen the sign-in hold, the row decides.
  const check = url ? await identity.checkSignIn(url).catch(() => undefined) : undefined;
  if (!url || check?.state !== 'signed_out' || !check.held_at) return undefined;
  return {
    name: skill,
    version,
    status: 'stopped',
    outputs: {},
    data: {},
    sent: { state: 'nothing', commits: 0 },
    confirmed: false,
    steps_done: 0,
    steps_total: 0,
    url,
    duration_ms: 0,
    stopped: { step: 0, summary: '', reason: 'signed_out', message: check.message },
  };
}
