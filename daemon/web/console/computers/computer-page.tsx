import { History, KeyRound, LayoutGrid, Package, Power, Settings, Workflow } from 'lucide';
import type { ComputerSummary } from '../../../contract/console.ts';
import { describeDamage } from '../../../contract/describe-damage.ts';
import type { Status } from '../../../contract/status.ts';
import { conifer } from '../account.ts';
import { ArtifactList } from '../artifacts.tsx';
import { go } from '../hooks/route.ts';
import { IdentitySection } from '../identity/identity-section.tsx';
import { PasskeyRequests } from '../identity/passkeys.tsx';
import { RunsSection } from '../runs/runs-section.tsx';
import { SkillsSection } from '../skills/skills-section.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Empty, Waiting } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { DeleteButton, PowerButtons } from './actions.tsx';
import { SessionGrid } from './session-grid.tsx';
import { SettingsSection } from './settings-section.tsx';
import { computerFacts, StateChip } from './status.tsx';

const SECTIONS = {
  sessions: LayoutGrid,
  runs: History,
  skills: Workflow,
  artifacts: Package,
  identity: KeyRound,
  settings: Settings,
};

interface Props {
  computer: ComputerSummary;
  section: string;
  item?: string;
  status?: Status;
}

export function ComputerPage({ computer, section, item, status }: Props) {
  const { name, state, last_error } = computer;
  const selected = Object.hasOwn(SECTIONS, section) ? (section as keyof typeof SECTIONS) : 'sessions';
  const damage =
    status?.damage.filter(({ computer_id }) => (computer_id ?? computer.id) === computer.id) ?? [];
  return (
    <div class="page">
      <PageHeader title={name} status={<StateChip state={state} />} detail={computerFacts(computer, status)}>
        <PowerButtons computer={computer} />
        <DeleteButton computer={computer} />
      </PageHeader>
      {last_error && <p class="callout amber">Its last failure: {last_error}</p>}
      {damage.slice(-3).map((found) => (
        <p key={found.file + found.found_at} class="callout amber">
          {describeDamage(found)} <code>conifer doctor --dismiss</code> removes this notice.
        </p>
      ))}
      <PasskeyRequests computer={conifer.computer(name)} />
      <Tabs label="Sections" tabs={SECTIONS} selected={selected} onSelect={(tab) => go(name, tab)} />
      {selected === 'sessions' && <Sessions computer={computer} />}
      {selected === 'runs' && <RunsSection computer={name} item={item} />}
      {selected === 'skills' && <SkillsSection computer={computer} name={item} />}
      {selected === 'identity' && <IdentitySection computer={computer} />}
      {selected === 'settings' && <SettingsSection computer={conifer.computer(name)} />}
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
