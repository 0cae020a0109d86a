import { LayoutGrid, Package, Power, Workflow } from 'lucide';
import type { ComputerSummary } from '../../../contract/console.ts';
import type { Status } from '../../../contract/status.ts';
import { ArtifactList } from '../artifacts.tsx';
import { go } from '../hooks/route.ts';
import { SkillsSection } from '../skills/skills-section.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Empty, Waiting } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { DeleteButton, PowerButtons } from './actions.tsx';
import { SessionGrid } from './session-grid.tsx';
import { computerFacts, StateChip } from './status.tsx';

const SECTIONS = { sessions: LayoutGrid, skills: Workflow, artifacts: Package };

interface Props {
  computer: ComputerSummary;
  section: string;
  item?: string;
  status?: Status;
}

export function ComputerPage({ computer, section, item, status }: Props) {
  const { name, state, last_error } = computer;
  const selected = section === 'skills' || section === 'artifacts' ? section : 'sessions';
  return (
    <div class="page">
      <PageHeader title={name} status={<StateChip state={state} />} detail={computerFacts(computer, status)}>
        <PowerButtons computer={computer} />
        <DeleteButton computer={computer} />
      </PageHeader>
      {last_error && <p class="callout amber">Its last failure: {last_error}</p>}
      <Tabs label="Sections" tabs={SECTIONS} selected={selected} onSelect={(tab) => go(name, tab)} />
      {selected === 'sessions' && <Sessions computer={computer} />}
      {selected === 'skills' && <SkillsSection computer={computer} name={item} />}
      {selected === 'artifacts' && (
        <div class="panel">
          <ArtifactList computer={name} />
        </div>
      )}
    </div>
  );
}

function Sessions({ computer }: { computer: ComputerSummary }) {
  if (computer.state === 'starting') return <Waiting text="Starting" />;
  if (computer.state !== 'stopped') return <SessionGrid computer={computer} />;
  const kept = computer.persistent ? ' Its sign-ins, skills and artifacts are kept.' : '';
  return (
    <div class="panel">
      <Empty
        icon={Power}
        tone="grey"
        title={`${computer.name} is stopped`}
        text={`Start it to open sessions.${kept}`}
      />
    </div>
  );
}
