import type { SkillRun } from '../../contract/skills.ts';
import type { CommitRecord } from '../replay/run-observer.ts';

/** What a run has sent, by the records of its writes. */
export function sentOf(records: CommitRecord[], completed = false): NonNullable<SkillRun['sent']> {
  const taken = records.filter(({ state }) => state === 'taken');
  const commits = taken.filter(({ repeatable }) => !repeatable);
  // Writes on the way count only where they are all that was sent. A page that leaves for its save gives them up.
  const counted = commits.length ? commits : taken;
  const isPassed = ({ step, repeatable }: CommitRecord) =>
    repeatable && (completed || commits.some((commit) => commit.step >= step));
  const isOpen = records.some((record) => record.state === 'sending' && !isPassed(record));
  return {
    state: isOpen ? 'unknown' : counted.length ? 'committed' : 'nothing',
    commits: counted.length,
    through_step: counted.at(-1)?.step,
  };
}
