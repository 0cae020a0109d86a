import { Workflow } from 'lucide';
import type { ComputerSummary } from '../../../contract/console.ts';
import type { SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { useResource } from '../hooks/resource.ts';
import { href } from '../hooks/route.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { SkillDetail, StatusChip } from './skill-detail.tsx';

const REFRESH_MS = 5000;

export function SkillsSection({ computer, name }: { computer: ComputerSummary; name?: string }) {
  const versions = useResource(
    () => conifer.computer(computer.id).skills.versions(),
    [computer.id],
    REFRESH_MS,
  );
  return <Loaded from={versions}>{(all) => <Library computer={computer} all={all} name={name} />}</Loaded>;
}

function Library({ computer, all, name }: { computer: ComputerSummary; all: SkillVersion[]; name?: string }) {
  const kept = all.filter(({ status }) => status !== 'deleted').toSorted((a, b) => b.version - a.version);
  const names = [...new Set(kept.map((version) => version.name))].sort();
  const versionsOf = (skill: string) => kept.filter((version) => version.name === skill);
  const chosen = names.find((one) => one === name) ?? names[0];
  if (!chosen) {
    return (
      <div class="panel">
        <Empty
          icon={Workflow}
          title="No skills yet"
          text="A skill repeats a task without a model. Take control of a session, do the task once, release control, and choose Teach a skill."
        />
      </div>
    );
  }
  return (
    <div class="library">
      <nav aria-label="Skills">
        {names.map((skill) => {
          const versions = versionsOf(skill);
          const active = versions.find(({ status }) => status === 'active');
          const newest = versions[0];
          return (
            <a key={skill} href={href(computer.name, 'skills', skill)} aria-current={skill === chosen}>
              <b class="clip">{skill}</b>
              <small class="soft clip">{(active ?? newest)?.description}</small>
              <span class="row">
                {active && <StatusChip version={active} />}
                {newest && (!active || newest.status === 'pending') && <StatusChip version={newest} />}
              </span>
            </a>
          );
        })}
      </nav>
      <SkillDetail key={chosen} computer={computer} versions={versionsOf(chosen)} />
    </div>
  );
}
