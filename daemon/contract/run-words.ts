// Free of Zod, so that the CLI and the console can load it.
import type { SkillRun } from './skills.ts';

/** What a run changed on the site, in a sentence. */
export function describeSent({ sent, confirmed, stopped }: SkillRun): string {
  const taken = sent.commits
    ? `The site took ${sent.commits === 1 ? 'one change' : `${sent.commits} changes`}, up to step ${sent.through_step}.`
    : '';
  if (sent.state === 'unknown')
    return `${taken} It is not known whether the site took the last change: check there before you repeat it.`.trim();
  if (sent.state === 'nothing') return 'No change was seen to reach the site.';
  if (stopped) return taken;
  return confirmed ? 'The site confirmed it.' : `${taken} The skill has no check that confirms the result.`;
}
