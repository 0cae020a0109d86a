import type { Agent } from '../agent/agent.ts';
import { skillWriter } from '../agent/skill-writer.ts';
import type { AgentConfig } from '../contract/config/agent.ts';
import { ConiferError } from '../contract/errors.ts';
import type { SessionKind } from '../contract/sessions.ts';
import type {
  AuthorStarted,
  FinishRecording,
  LearnRequest,
  Recording,
  RefineRequest,
  RunSkill,
  Skill,
  SkillRun,
  SkillVersion,
  TeachRequest,
} from '../contract/skills.ts';
import type { AgentSkills } from '../skills/agent-skills.ts';
import { DraftJobs } from '../skills/drafting/draft-jobs.ts';
import {
  draftFromHandoff,
  draftFromMending,
  draftFromRecording,
  draftFromTurn,
} from '../skills/drafting/draft-requests.ts';
import { Drafter } from '../skills/drafting/drafter.ts';
import { proposeMend } from '../skills/drafting/propose-mend.ts';
import { ExamplePictures } from '../skills/recording/example-pictures.ts';

import { ExplicitRecording } from '../skills/recording/explicit-recording.ts';
import { type HandoffSession, Handoffs } from '../skills/recording/handoffs.ts';
import { TurnRecorder } from '../skills/recording/turn-recorder.ts';
import type { RunObserver } from '../skills/replay/run-observer.ts';
import { type Caller, type FinishedRun, Runner, type RunnerServices } from '../skills/replay/runner.ts';
import { SkillRepairs } from './skill-repairs.ts';

export interface SkillSession extends HandoffSession {
  readonly kind: SessionKind;
  readonly agent: Agent;
  readonly signal: AbortSignal;
  assertDrivable(): void;
  picture(redact?: (text: string) => string): Promise<Buffer | undefined>;
}

/** Gives a replay its stored record. */
export type RunRecorder = (
  name: string,
  request: RunSkill,
  caller: { session: string; signal: AbortSignal; redactAll<Value>(value: Value): Value },
  replay: (signal: AbortSignal, observer: RunObserver) => Promise<FinishedRun>,
) => Promise<FinishedRun>;

export interface SkillServices extends RunnerServices {
  recorder(): RunRecorder | undefined;
  computerId: string;
  config: { agent: AgentConfig };
}

/** Connects a Computer's skills to one session. It checks who may ask for what, and its parts do the work. */
export class SessionSkills implements AgentSkills {
  readonly handoffs: Handoffs;
  readonly draftJobs: DraftJobs;
  private readonly runner: Runner;
  private readonly drafter: Drafter;
  private readonly repairs: SkillRepairs;
  private readonly explicit: ExplicitRecording;
  private readonly turns: TurnRecorder;
  private lastRunEndedAt = '';

  constructor(
    private readonly session: SkillSession,
    private readonly services: SkillServices,
  ) {
    const { library, computerId, config } = services;
    const pictures = new ExamplePictures(session);
    this.explicit = new ExplicitRecording(pictures);
    this.turns = new TurnRecorder(pictures);
    this.handoffs = new Handoffs(session, pictures);
    this.draftJobs = new DraftJobs({ session: session.name, computer_id: computerId }, session.signal);
    this.runner = new Runner(services, session);
    this.drafter = new Drafter(
      library,
      session.secrets,
      () => skillWriter(config.agent),
      pictures,
      () => session.page,
    );
    this.repairs = new SkillRepairs(session, this.turns, this.drafter);
    if (session.kind !== 'browser') return;
    this.handoffs.record();
    session.control.on('change', ({ held }) => {
      if (held)
        this.noteUnrecorded(
          'A person had control meanwhile. What they did is not among the steps: teach it from their hand-off.',
        );
    });
  }

  /** The name of the skill that has the window. */
  get running(): string | undefined {
    return this.runner.running;
  }

  list(): SkillVersion[] {
    return this.services.library.active();
  }

  read(name: string): Skill {
    const { library } = this.services;
    return library.open(library.findActive(name));
  }

  /** Only an operator may try a draft, use the session's secrets or start the agent. */
  async run(name: string, request: RunSkill, caller: Caller): Promise<SkillRun> {
    const { operator } = caller;
    if (!operator && (request.trial || request.repair))
      throw new ConiferError(
        'forbidden',
        "A trial run or a repair needs the Computer's token or a project key.",
      );
    // The runner has its own answer for a second run.
    if (!this.running) this.session.assertDrivable();
    const finished = await this.replay(name, request, caller);
    this.lastRunEndedAt = new Date().toISOString();
    if (!finished.wasPrivate) this.explicit.recorder?.addReplayed(finished.replayed);
    const wanted =
      finished.run.stopped &&
      !finished.wasPrivate &&
      !request.dry_run &&
      (request.repair ?? (operator && !request.trial));
    if (!wanted || !skillWriter(this.services.config.agent)) return finished.run;
    return { ...finished.run, repair_turn_id: this.repairs.start(finished) };
  }

  async runInTurn(name: string, request: RunSkill, signal: AbortSignal): Promise<SkillRun> {
    const { params, from_step, from_item, dry_run, trial, version } = request;
    const finished = await this.replay(
      name,
      { params, from_step, from_item, dry_run, trial, version },
      { operator: true, signal },
    );
    this.lastRunEndedAt = new Date().toISOString();
    if (!finished.wasPrivate && !dry_run) this.turns.addRun(finished);
    return finished.run;
  }

  beginTurn({ goal, continues = false }: { goal: string; continues?: boolean }): void {
    this.turns.begin(goal, continues, this.session.kind === 'browser' ? this.session.page : undefined);
  }

  async endTurn({ completed }: { completed: boolean }): Promise<Skill | undefined> {
    const turn = await this.turns.end();
    return turn && completed ? this.repairs.draft(turn) : undefined;
  }

  /** Warns the reviewer of whatever is drafted from the work that is under way. */
  noteUnrecorded(warning: string): void {
    for (const recorder of [this.turns.current?.recorder, this.explicit.recorder]) recorder?.warn(warning);
  }

  learn(request: LearnRequest): AuthorStarted {
    this.assertHasPage();
    return this.draftJobs.start(draftFromTurn(this.drafter, this.turns.lastFinished(), request));
  }

  async teach(request: TeachRequest): Promise<AuthorStarted> {
    this.assertHasPage();
    const handoff = await this.handoffs.get(request.handoff_id);
    const work = request.mend
      ? draftFromMending(this.drafter, handoff, this.runner.last, this.lastRunEndedAt)
      : draftFromHandoff(this.drafter, handoff, request);
    return this.draftJobs.start(work, handoff.handoff_id);
  }

  proposeMend(signal: AbortSignal): Promise<Skill> {
    this.session.assertDrivable();
    return proposeMend(this.runner, this.services.library, this.session.page, signal);
  }

  refine(request: RefineRequest): AuthorStarted {
    return this.draftJobs.start(this.drafter.refinement(request));
  }

  recording(): Recording {
    return this.explicit.describe();
  }

  startRecording(): Recording {
    return this.explicit.start(this.session.page);
  }

  finishRecording(request: FinishRecording, signal = this.session.signal): Promise<Skill> {
    return this.explicit.finish((recorded) => draftFromRecording(this.drafter, recorded, request, signal));
  }

  discardRecording(): void {
    this.explicit.discard();
  }

  close(): Promise<void> {
    this.explicit.discard();
    return this.handoffs.close();
  }

  /** The queue brings its own observer, since its runs are stored before they begin. */
  private replay(name: string, request: RunSkill, caller: Caller): Promise<FinishedRun> {
    const record = this.services.recorder();
    if (caller.observer || !record) return this.runner.run(name, request, caller);
    const { name: session, secrets } = this.session;
    return record(
      name,
      request,
      { session, signal: caller.signal, redactAll: (value) => secrets.redactAll(value) },
      (signal, observer) => this.runner.run(name, request, { ...caller, signal, observer }),
    );
  }

  /** The getter refuses for a blind or shell-only session. */
  private assertHasPage(): void {
    void this.session.page;
  }
}
