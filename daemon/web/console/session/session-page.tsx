import { Maximize2, Minimize2, Pause, Play, Trash2 } from 'lucide';
import { useMemo, useState } from 'preact/hooks';
import type { ComputerSummary, SessionSummary } from '../../../contract/console.ts';
import type { Status } from '../../../contract/status.ts';
import { conifer } from '../account.ts';
import { Approvals } from '../agent/approvals.tsx';
import { Conversation } from '../agent/conversation.tsx';
import { isUp, KIND_ICONS, sessionStatus } from '../computers/status.tsx';
import { go } from '../hooks/route.ts';
import { TeachingPanel } from '../skills/teaching-panel.tsx';
import { Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Chip, Empty } from '../ui/states.tsx';
import { BlindCurtain, BlindWindow, CancelButton, DoneButton } from './blind.tsx';
import { ControlButton, TeachButton } from './control.tsx';
import { Dock } from './dock.tsx';
import { Screen } from './screen.tsx';

interface Props {
  computer: ComputerSummary;
  session: SessionSummary;
  /** The person has asked to see a blind window. */
  opened: boolean;
  asker?: string;
  status?: Status;
}

export function SessionPage({ computer, session, opened, asker, status }: Props) {
  const { name, kind, label, held, sign_in, help_request } = session;
  const handle = useMemo(() => conifer.computer(computer.id).session(name), [computer.id, name]);
  const place = { computer: computer.name, session, handle };
  const [wide, setWide] = useState(false);
  const news = sessionStatus(session);
  const end = () =>
    confirmThen(
      `End ${name}?`,
      "Its window, processes, files and its agent's history go. Sign-ins and artifacts stay.",
      'End session',
      () => handle.destroy({ clean: true }).then(() => go(computer.name)),
    );

  return (
    <div class={`workspace ${kind}${wide ? ' wide' : ''}`}>
      <PageHeader
        title={name}
        within={computer.name}
        detail={label || sign_in?.reason || sign_in?.site}
        status={
          <>
            {kind === 'blind' && <Chip tone="plum" icon={KIND_ICONS.blind} text="Blind" />}
            {news && <Chip {...news} />}
          </>
        }
      >
        {isUp(computer) && (
          <>
            {kind === 'browser' && <TeachButton {...place} />}
            {(kind === 'browser' || (opened && !(sign_in && held))) && (
              <ControlButton held={held} handle={handle} />
            )}
            {sign_in && <CancelButton computer={computer.name} name={name} />}
            {opened && sign_in && <DoneButton computer={computer.name} name={name} asker={asker} />}
            {kind === 'browser' && (
              <Button
                label={wide ? 'Show the panels' : 'Enlarge the window'}
                icon={wide ? Minimize2 : Maximize2}
                square
                onPress={() => setWide(!wide)}
              />
            )}
            <Button label="End session" icon={Trash2} square onPress={end} />
          </>
        )}
      </PageHeader>
      {isUp(computer) ? (
        <>
          <div class="stage">
            <Approvals computer={computer.name} waiting={session.approvals} />
            {help_request && (
              <p class="callout amber">It asks for a person: {help_request.detail ?? help_request.reason}</p>
            )}
            {kind === 'browser' && <Screen control={handle.control} held={held} />}
            {kind === 'blind' && (opened ? <BlindWindow {...place} /> : <BlindCurtain {...place} />)}
            {!sign_in && <Dock computer={computer.name} session={handle} alone={kind === 'shell'} />}
          </div>
          {kind === 'browser' && held && !help_request && !session.turn?.match(/running|needs_input/) && (
            <TeachingPanel session={handle} />
          )}
          {kind !== 'blind' && <Conversation {...place} model={status?.agent.model} />}
        </>
      ) : (
        <div class="panel halted">
          <Empty icon={Pause} tone="amber" title={`${computer.name} is ${computer.state}`}>
            {computer.state === 'paused' && (
              <Button label="Resume" icon={Play} onPress={() => conifer.computer(computer.id).resume()} />
            )}
          </Empty>
        </div>
      )}
    </div>
  );
}
