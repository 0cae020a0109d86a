import { KeyRound, Pause, Plus } from 'lucide';
import type { ComputerSummary, SessionSummary } from '../../../contract/console.ts';
import { ago } from '../format.ts';
import { href } from '../hooks/route.ts';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Chip } from '../ui/states.tsx';
import { KeptCards } from './kept-cards.tsx';
import { NewSession } from './new-session.tsx';
import { NewSignIn } from './sign-in-dialogs.tsx';
import { isUp, KIND_ICONS, sessionStatus } from './status.tsx';
import { Thumbnail } from './thumbnail.tsx';

export function SessionGrid({ computer }: { computer: ComputerSummary }) {
  const { name, sessions } = computer;
  return (
    <div class="cards">
      {sessions.map((session) => (
        <SessionCard key={session.name + session.created_at} computer={computer} session={session} />
      ))}
      {isUp(computer) && <KeptCards computer={name} names={computer.kept_sessions} />}
      {isUp(computer) && (
        <div class="card vacant">
          <Button
            label="New session"
            icon={Plus}
            onPress={() => openDialog(<NewSession computer={name} />)}
          />
          <Button
            label="Sign in to a site"
            icon={KeyRound}
            tone="quiet"
            onPress={() => openDialog(<NewSignIn computer={name} />)}
          />
        </div>
      )}
    </div>
  );
}

function SessionCard({ computer, session }: { computer: ComputerSummary; session: SessionSummary }) {
  const { name, kind, label, page, sign_in } = session;
  const status = sessionStatus(session);
  const paused = computer.state === 'paused';
  const caption = { browser: '', shell: 'Shell only', blind: 'Blind: no preview' }[kind];
  return (
    <a class="card" href={href(computer.name, 'sessions', name)}>
      <div class={`preview ${kind}`}>
        <Icon of={paused ? Pause : KIND_ICONS[kind]} size={24} />
        {caption}
        {kind === 'browser' && computer.state === 'running' && (
          <Thumbnail computer={computer.id} session={name} />
        )}
        {status && <Chip {...status} />}
      </div>
      <div class="caption">
        <b class="clip">{name}</b>
        <small class="soft">{ago(session.last_active_at)}</small>
        <span class="soft clip">{label || sign_in?.site || page?.title || 'No label'}</span>
      </div>
    </a>
  );
}
