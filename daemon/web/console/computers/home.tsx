import { Plus } from 'lucide';
import type { ComputerSummary } from '../../../contract/console.ts';
import type { Status } from '../../../contract/status.ts';
import { plural } from '../format.ts';
import { href } from '../hooks/route.ts';
import { type Need, NeedsYou } from '../runs/attention.tsx';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { PowerButtons } from './actions.tsx';
import { NewComputer } from './new-computer.tsx';
import { SessionGrid } from './session-grid.tsx';
import { computerFacts, StateChip } from './status.tsx';

function needsOf({ name: computer, attention, sessions }: ComputerSummary): Need[] {
  const asking = sessions.flatMap(({ name: session, help_request }) =>
    help_request ? { title: `${session} asks for a person`, text: help_request.reason, session } : [],
  );
  const waiting = sessions.flatMap(({ name: session, approvals: [first] }) =>
    first ? { title: `${session} needs your approval`, text: first.summary, session } : [],
  );
  return [...waiting, ...asking, ...attention].map((need) => ({ ...need, computer }));
}

export function Home({ computers, status }: { computers: ComputerSummary[]; status?: Status }) {
  const create = (label: string) => (
    <Button label={label} icon={Plus} tone="primary" onPress={() => openDialog(<NewComputer />)} />
  );
  if (!computers.length) {
    return (
      <section class="notice">
        <div>
          <img src="assets/mark.svg" width="52" height="52" alt="" />
          <h1>Welcome to Conifer</h1>
          <p class="soft">
            A Computer is a desktop with one browser that stays signed in. You sign in once; your agents and
            programs work there, each in a session of its own.
          </p>
          {create('Create your first Computer')}
        </div>
      </section>
    );
  }

  const running = computers.filter(({ state }) => state === 'running').length;
  const sessions = computers.flatMap((computer) => computer.sessions).length;
  return (
    <div class="page">
      <PageHeader
        title="Overview"
        detail={`${running} of ${plural(computers.length, 'Computer')} running · ${plural(sessions, 'session')}`}
      >
        {create('New Computer')}
      </PageHeader>
      <NeedsYou needs={computers.flatMap(needsOf)} named />
      {computers.map((computer) => (
        <section key={computer.id} class="computer" aria-label={computer.name}>
          <header class="row">
            <h2 class="clip">
              <a href={href(computer.name)}>{computer.name}</a>
            </h2>
            <StateChip state={computer.state} />
            <span class="soft clip facts">{computerFacts(computer, status)}</span>
            <div class="row actions">
              <PowerButtons computer={computer} />
            </div>
          </header>
          {computer.state !== 'stopped' && <SessionGrid computer={computer} />}
        </section>
      ))}
    </div>
  );
}
