import { Pause, Play, Power, Trash2 } from 'lucide';
import type { ComputerSummary } from '../../../contract/console.ts';
import { conifer } from '../account.ts';
import { plural } from '../format.ts';
import { go } from '../hooks/route.ts';
import { Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';

export function PowerButtons({ computer }: { computer: ComputerSummary }) {
  const { id, name, state, sessions, kept_sessions, persistent } = computer;
  const handle = conifer.computer(id);
  if (state === 'stopped') return <Button label="Start" icon={Play} onPress={() => handle.start()} />;

  const stop = () => {
    if (persistent && !sessions.length && !kept_sessions.length) return handle.stop();
    const kept = persistent
      ? 'Sign-ins, skills and artifacts stay.'
      : 'It is ephemeral, so its sign-ins, skills and artifacts go too.';
    const losses = [
      sessions.length > 0 &&
        `This ends ${plural(sessions.length, 'session')}, with all session files and the agents' history.`,
      kept_sessions.length > 0 &&
        `It deletes the kept files and history of ${kept_sessions.slice(0, 10).join(', ')}${kept_sessions.length > 10 ? ' and others' : ''}.`,
    ];
    const intro = [...losses, kept].filter(Boolean).join(' ');
    confirmThen(`Stop ${name}?`, intro, 'Stop', () => handle.stop());
  };
  const changing = state === 'starting' || state === 'stopping';
  return (
    <>
      {state === 'paused' ? (
        <Button label="Resume" icon={Play} onPress={() => handle.resume()} />
      ) : (
        <Button label="Pause" icon={Pause} tone="quiet" disabled={changing} onPress={() => handle.pause()} />
      )}
      <Button label="Stop" icon={Power} tone="quiet" disabled={changing} onPress={stop} />
    </>
  );
}

export function DeleteButton({ computer: { id, name } }: { computer: ComputerSummary }) {
  const intro =
    'Its sessions, sign-ins, vault, passkeys, skills, runs, schedules and artifacts are removed for good.';
  const remove = () =>
    conifer
      .computer(id)
      .delete()
      .then(() => go());
  return (
    <Button
      label="Delete Computer"
      icon={Trash2}
      square
      onPress={() => confirmThen(`Delete ${name}?`, intro, 'Delete', remove)}
    />
  );
}
