import {
  AppWindow,
  EyeOff,
  Hand,
  type IconNode,
  KeyRound,
  MessageCircleQuestion,
  ShieldQuestion,
  Sparkles,
  SquareTerminal,
} from 'lucide';
import type { ComputerState } from '../../../contract/computers.ts';
import type { ComputerSummary, SessionSummary } from '../../../contract/console.ts';
import type { SessionKind } from '../../../contract/sessions.ts';
import type { Status } from '../../../contract/status.ts';
import { bytes, plural } from '../format.ts';
import { Chip, type Tone } from '../ui/states.tsx';

export const KIND_ICONS: Record<SessionKind, IconNode> = {
  browser: AppWindow,
  shell: SquareTerminal,
  blind: EyeOff,
};

export const STATE_TONES: Record<ComputerState, Tone> = {
  running: 'green',
  starting: 'amber',
  recovering: 'amber',
  stopping: 'amber',
  paused: 'amber',
  stopped: 'grey',
};

export function StateChip({ state }: { state: ComputerState }) {
  return <Chip tone={STATE_TONES[state]} text={state.charAt(0).toUpperCase() + state.slice(1)} />;
}

/** Whether its sessions answer. While Chromium is being restarted, shells and files do. */
export function isUp({ state }: ComputerSummary): boolean {
  return state === 'running' || state === 'recovering';
}

export function computerFacts(computer: ComputerSummary, status?: Status): string {
  const load = status?.computers.find(({ id }) => id === computer.id);
  return [
    computer.persistent ? 'Persistent' : 'Ephemeral',
    computer.state !== 'stopped' && plural(computer.sessions.length, 'session'),
    isUp(computer) && load?.memory_bytes && `${bytes(load.memory_bytes)} memory`,
    load?.disk_bytes && `${bytes(load.disk_bytes)} on disk`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** What a person should know of a session at a glance, if anything. */
export function sessionStatus({ held, turn, sign_in, help_request, approvals }: SessionSummary) {
  const status = (tone: Tone, icon: IconNode, text: string) => ({ tone, icon, text });
  if (sign_in)
    return status('amber', KeyRound, sign_in.state === 'opened' ? 'Signing in' : 'Needs a sign-in');
  if (approvals.length) return status('amber', ShieldQuestion, 'Needs your approval');
  if (held) return status('amber', Hand, 'A person has control');
  if (help_request) return status('amber', Hand, 'Needs a person');
  if (turn === 'needs_input') return status('amber', MessageCircleQuestion, 'Has a question');
  if (turn === 'running' || turn === 'canceling') return status('green', Sparkles, 'Agent at work');
}
