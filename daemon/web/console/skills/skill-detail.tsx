import {
  Check,
  CircleOff,
  FileCode,
  FlaskConical,
  GitCompareArrows,
  ListOrdered,
  Play,
  Trash2,
} from 'lucide';
import { useState } from 'preact/hooks';
import type { ComputerSummary } from '../../../contract/console.ts';
import type { SkillVersion } from '../../../contract/skills.ts';
import { conifer } from '../account.ts';
import { ago } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { Button } from '../ui/button.tsx';
import { confirmThen, openDialog } from '../ui/dialog.tsx';
import { Chip, Loaded } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { Changes } from './changes.tsx';
import { RunSkill } from './run-dialog.tsx';
import type { Edit } from './step-editor.tsx';
import { Source, Steps } from './steps.tsx';

const VIEWS = { steps: ListOrdered, changes: GitCompareArrows, source: FileCode };
const STATUSES = {
  active: { tone: 'green', text: 'Active' },
  pending: { tone: 'amber', text: 'Draft' },
  inactive: { tone: 'grey', text: 'Inactive' },
  deleted: { tone: 'grey', text: 'Deleted' },
} as const;

export function StatusChip({ version: { status, version } }: { version: SkillVersion }) {
  return <Chip tone={STATUSES[status].tone} text={`${STATUSES[status].text} v${version}`} />;
}

/** `versions` are one skill's, newest first. */
export function SkillDetail({ computer, versions }: { computer: ComputerSummary; versions: SkillVersion[] }) {
  const [picked, pick] = useState<number>();
  // After a rollback the newest version is not the one that matters.
  const shown =
    versions.find(({ version }) => version === picked) ??
    versions.find(({ status }) => status === 'active' || status === 'pending') ??
    versions[0];
  if (!shown) return null;
  return (
    <article class="panel skill">
      <header>
        <div class="row">
          <h2 class="clip">{shown.name}</h2>
          <StatusChip version={shown} />
          <Actions computer={computer} shown={shown} isOnly={versions.length === 1} />
        </div>
        <p>{shown.description}</p>
        <div class="row soft">
          <select
            aria-label="Version"
            value={shown.version}
            onChange={(event) => pick(Number(event.currentTarget.value))}
          >
            {versions.map(({ version, status }) => (
              <option key={version} value={version}>
                Version {version} · {STATUSES[status].text}
              </option>
            ))}
          </select>
          <span class="clip">
            {[`Source: ${shown.origin}`, ago(shown.created_at), shown.reason].filter(Boolean).join(' · ')}
          </span>
        </div>
        {shown.status === 'pending' && shown.runnable && (
          <p class="row soft">
            Try it before you trust it.
            <Button
              label="Dry run with other values"
              icon={FlaskConical}
              onPress={() => openDialog(<RunSkill computer={computer} skill={shown} dry />)}
            />
          </p>
        )}
        {shown.tainted && <p class="callout plum">It fills in a sign-in, one-time-code or payment field.</p>}
        {shown.warnings.map((warning) => (
          <p key={warning} class="callout amber">
            {warning}
          </p>
        ))}
      </header>
      <Contents computer={computer.id} shown={shown} versions={versions} onDraft={pick} />
    </article>
  );
}

function Actions({
  computer,
  shown,
  isOnly,
}: {
  computer: ComputerSummary;
  shown: SkillVersion;
  isOnly: boolean;
}) {
  const { skills } = conifer.computer(computer.id);
  const { name, version, status, runnable } = shown;
  const loss = isOnly
    ? 'It is the only version, so the whole skill goes.'
    : status === 'active'
      ? 'It is the active version. The skill will not run until you activate another.'
      : 'Its other versions stay.';
  const remove = () =>
    confirmThen(`Delete version ${version} of ${name}?`, loss, 'Delete', () => skills.delete(name, version));
  const run = () => openDialog(<RunSkill computer={computer} skill={shown} />);
  return (
    <div class="row actions">
      {status === 'active' ? (
        <>
          <Button label="Deactivate" icon={CircleOff} tone="quiet" onPress={() => skills.deactivate(name)} />
          {runnable && <Button label="Run" icon={Play} tone="primary" onPress={run} />}
        </>
      ) : (
        <>
          {runnable && <Button label="Trial run" icon={Play} onPress={run} />}
          <Button
            label="Activate"
            icon={Check}
            tone="primary"
            onPress={() => skills.activate(name, version)}
          />
        </>
      )}
      <Button label="Delete this version" icon={Trash2} square onPress={remove} />
    </div>
  );
}

function Contents({
  computer,
  shown,
  versions,
  onDraft,
}: {
  computer: string;
  shown: SkillVersion;
  versions: SkillVersion[];
  onDraft(version: number): void;
}) {
  const { name, version } = shown;
  const [view, setView] = useState<keyof typeof VIEWS>('steps');
  const skill = useResource(() => conifer.computer(computer).skills.get(name, version), [name, version]);
  const edit: Edit = async (changes) =>
    onDraft((await conifer.computer(computer).skills.edit(name, version, changes)).version);
  return (
    <>
      <Tabs label="Views" tabs={VIEWS} selected={view} onSelect={setView} />
      {view === 'changes' ? (
        <Changes key={version} computer={computer} shown={shown} versions={versions} />
      ) : (
        <Loaded from={skill}>
          {(loaded) =>
            view === 'steps' ? (
              <Steps computer={computer} skill={loaded} edit={edit} />
            ) : (
              <Source skill={loaded} edit={edit} />
            )
          }
        </Loaded>
      )}
    </>
  );
}
