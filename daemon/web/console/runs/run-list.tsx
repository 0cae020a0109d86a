import { STATE_WORDS } from '../../../contract/run-words.ts';
import type { Run, RunState } from '../../../contract/runs.ts';
import { ago } from '../format.ts';
import { href } from '../hooks/route.ts';
import { withoutMarkup } from '../ui/markdown.tsx';
import { Chip, type Tone } from '../ui/states.tsx';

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
};

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const RunChip = ({ state }: { state: RunState }) => (
  <Chip tone={TONES[state]} text={capital(STATE_WORDS[state])} />
);

export const titleOf = ({ skill, goal, row, session }: Run) =>
  skill ? `${skill}${row ? `, line ${row}` : ''}` : (goal ?? `An MCP client in ${session}`);

export function RunRow({ computer, run }: { computer: string; run: Run }) {
  const values = Object.values(run.params ?? {}).join(' · ');
  const reason = run.kind === 'agent' ? withoutMarkup(run.reason ?? '') : run.reason;
  return (
    <li>
      <a class="run" href={href(computer, 'runs', run.id)}>
        <b class="clip">{titleOf(run)}</b>
        <RunChip state={run.state} />
        <span class="soft clip">{[run.schedule, values, reason].filter(Boolean).join(' · ')}</span>
        <time class="soft">{ago(run.ended_at ?? run.started_at ?? run.created_at)}</time>
      </a>
    </li>
  );
}
