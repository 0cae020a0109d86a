import { Pencil } from 'lucide';
import { STATE_WORDS } from '../../../contract/run-words.ts';
import type { Run, RunState } from '../../../contract/runs.ts';
import { conifer } from '../account.ts';
import { ago } from '../format.ts';
import { href } from '../hooks/route.ts';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { withoutMarkup } from '../ui/markdown.tsx';
import { Chip, type Tone } from '../ui/states.tsx';
import { CorrectRun } from './dialogs.tsx';

export const TONES: Record<RunState, Tone> = {
  completed: 'green',
  dry_run: 'green',
  stopped: 'red',
  unknown: 'amber',
  needs_input: 'amber',
  waiting_for_sign_in: 'amber',
  running: 'plum',
  queued: 'grey',
  canceled: 'grey',
  ended: 'grey',
  skipped: 'grey',
};

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const RunChip = ({ state }: { state: RunState }) => (
  <Chip tone={TONES[state]} text={capital(STATE_WORDS[state])} />
);

export const titleOf = ({ skill, goal, row, session }: Run) =>
  skill ? `${skill}${row ? `, line ${row}` : ''}` : (goal ?? `An MCP client in ${session}`);

/** For a run of the queue that stopped. One that a caller waited for is that caller's to repeat. */
export function CorrectButton({ computer, run, square }: { computer: string; run: Run; square?: boolean }) {
  const { skill: name = '', version, state, row } = run;
  const open = async () =>
    openDialog(
      <CorrectRun
        computer={computer}
        run={run}
        skill={await conifer.computer(computer).skills.get(name, version)}
      />,
    );
  const isOffered =
    (run.batch_id || run.schedule) && version && (state === 'stopped' || (state === 'skipped' && !square));
  if (!isOffered) return null;
  return (
    <Button
      label={row && square ? `Correct line ${row}` : 'Correct and run again'}
      icon={Pencil}
      square={square}
      onPress={open}
    />
  );
}

export function RunRow({ computer, run }: { computer: string; run: Run }) {
  const values = Object.values(run.params ?? {}).join(' · ');
  const reason = run.kind === 'agent' ? withoutMarkup(run.reason ?? '') : run.reason;
  const isUnconfirmed = run.state === 'completed' && run.sent?.state === 'committed' && !run.confirmed;
  const failed = run.state === 'stopped' || run.state === 'unknown';
  return (
    <li>
      <a class="run" href={href(computer, 'runs', run.id)}>
        <b class="clip">{titleOf(run)}</b>
        <RunChip state={run.state} />
        <span class="soft clip">
          {[isUnconfirmed && 'Not confirmed', run.schedule, values, !failed && reason]
            .filter(Boolean)
            .join(' · ')}
        </span>
        <time class="soft">{ago(run.ended_at ?? run.started_at ?? run.created_at)}</time>
        {failed && reason && <span class="reason">{reason.slice(0, 1000)}</span>}
      </a>
      <CorrectButton computer={computer} run={run} square />
    </li>
  );
}
