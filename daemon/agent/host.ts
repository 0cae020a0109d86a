import type { Turn } from '../contract/agent.ts';
import type { AgentSkills } from '../skills/agent-skills.ts';
import type { DamageReporter } from '../store/damage.ts';
import type { Approvals } from './changes/approvals.ts';
import type { ToolHost } from './tools/tool.ts';

export interface ControlChange {
  /** Counts changes across the Computer. */
  epoch: number;
  trigger: string;
}

export interface SignIn {
  /** The name of the blind session. */
  session: string;
  ended: Promise<'done' | 'canceled' | 'expired'>;
}

/** What an agent needs of its session. */
export interface AgentHost extends ToolHost {
  readonly computerId: string;
  readonly sessionName: string;
  /** Out of the shell's reach. It outlasts the session as the working directory does. */
  readonly stateDir: string;
  readonly damage: DamageReporter;
  readonly allowedSites: readonly string[] | undefined;
  readonly skills: ToolHost['skills'] & Pick<AgentSkills, 'beginTurn' | 'endTurn'>;
  readonly approvals: Approvals;
  /** The origins that a skill opens. */
  addressesOf(skill: string): (string | undefined)[];
  runningSkill(): string | undefined;
  /** At a turn's start, and again when it has its result. */
  noteTurn(turn: Turn, goal: string): void;
  /** Whether a person has control. */
  held(): boolean;
  /** Returns the function that stops listening. */
  onControl(listener: (change: ControlChange) => void): () => void;
  /** Whether the Computer is paused. */
  paused(): boolean;
  resumed(signal: AbortSignal): Promise<void>;
  /** Opens a blind session for a person. `signal` withdraws the request. */
  beginSignIn(request: { url: string; reason?: string }, signal: AbortSignal): Promise<SignIn>;
  /** Brings the shell's file up to date with the secrets that are meant for it. */
  syncShellSecrets(): Promise<void>;
  /** Keeps the Computer from stopping as idle, until the returned function is called. */
  work(): () => void;
}
