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
import { DraftJobs, NoDraft } from '../skills/drafting/draft-jobs.ts';
import { Drafter } from '../skills/drafting/drafter.ts';
import type { SkillLibrary } from '../skills/library/library.ts';
import { type HandoffSession, Handoffs } from '../skills/recording/handoffs.ts';
import { ToolRecorder } from '../skills/recording/tool-recorder.ts';
import { type Ran, Runner } from '../skills/replay/runner.ts';

export interface SkillSession extends HandoffSession {
  readonly kind: SessionKind;
  readonly agent: Agent;
  readonly signal: AbortSignal;
  assertDrivable(): void;
}

export interface SkillServices {
  library: SkillLibrary;
  computerId: string;
  config: { agent: AgentConfig };
}

interface Turn {
  goal: string;
  recorder: ToolRecorder;
  /** The replay that stopped in it, or that it was started to go on from. */
  stopped?: SkillRun;
}

/** Joins a Computer's skills to one session: its runs, its recordings and its agent's turns. */
export class SessionSkills implements AgentSkills {
  readonly handoffs: Handoffs;
  readonly draftJobs: DraftJobs;
  private readonly library: SkillLibrary;
  private readonly runner: Runner;
  private readonly drafter: Drafter;
  private recorder?: ToolRecorder;
  private turn?: Turn;
  private lastTurn?: Turn;
  private toRepair?: Ran;

  constructor(
    private readonly session: SkillSession,
    private readonly services: SkillServices,
  ) {
    const { library, computerId, config } = services;
    this.library = library;
    this.handoffs = new Handoffs(session);
    this.draftJobs = new DraftJobs({ session: session.name, computer_id: computerId }, session.signal);
    this.runner = new Runner(library, session);
    this.drafter = new Drafter(library, session.secrets, () => skillWriter(config.agent));
    if (session.kind === 'browser') this.handoffs.record();
  }

  list(): SkillVersion[] {
    return this.library.active();
  }

  read(name: string): Skill {
    return this.library.open(this.library.findActive(name));
  }

  /** Only an operator may try a draft, use the session's secrets or start the agent. */
  async run(
    name: string,
    request: RunSkill,
    { operator, signal }: { operator: boolean; signal: AbortSignal },
  ): Promise<SkillRun> {
    if (!operator && (request.trial || request.repair))
      throw new ConiferError(
        'forbidden',
        "A trial run or a repair needs the Computer's token or a project key.",
      );
    this.session.assertDrivable();
    const ran = await this.runner.run(name, request, { lendSecrets: operator, signal });
    const { run, replayed } = ran;
    this.recorder?.addReplayed(replayed);
    const wanted = request.repair ?? (operator && !request.trial);
    if (!wanted || !run.stopped || /interrupted|secret_refused/.test(run.stopped.reason)) return run;
    if (!skillWriter(this.services.config.agent)) return run;
    try {
      this.session.secrets.add(ran.secrets);
      this.toRepair = ran;
      return { ...run, repair_turn_id: this.session.agent.repair(run, replayed.values) };
    } catch (err) {
      this.toRepair = undefined;
      this.session.log.warn({ err }, 'the agent could not go on from a stopped skill');
      return run;
    }
  }

  async runInTurn(name: string, request: RunSkill, signal: AbortSignal): Promise<SkillRun> {
    const { params, from_step } = request;
    const ran = await this.runner.run(name, { params, from_step }, { lendSecrets: true, signal });
    if (this.turn) noteRun(this.turn, ran);
    return ran.run;
  }

  beginTurn({ goal, continues }: { goal: string; continues?: boolean }): void {
    this.turn = (continues && this.lastTurn) || { goal, recorder: new ToolRecorder() };
    if (this.toRepair) noteRun(this.turn, this.toRepair);
    this.toRepair = undefined;
    if (this.session.kind === 'browser') this.turn.recorder.start(this.session.page);
  }

  async endTurn({ completed }: { completed: boolean }): Promise<Skill | undefined> {
    const { turn } = this;
    if (!turn) return undefined;
    const demonstration = await turn.recorder.stop();
    [this.turn, this.lastTurn] = [undefined, turn];
    try {
      return completed && turn.stopped ? this.drafter.repair(demonstration, turn.stopped) : undefined;
    } catch (err) {
      this.session.log.warn({ err }, "a skill's repair could not be kept");
      return undefined;
    }
  }

  learn(request: LearnRequest): AuthorStarted {
    this.assertHasPage();
    if (this.turn)
      throw new ConiferError('session-busy', 'A turn is running. Learn from it when it has ended.');
    const { lastTurn } = this;
    if (!lastTurn)
      throw new ConiferError('task-not-found', "This session's agent has finished no turn to learn from.");
    const brief = { ...request, goal: lastTurn.goal, origin: 'learn' };
    return this.draftJobs.start(async (job) =>
      this.drafter.fromDemonstration(await lastTurn.recorder.read(), brief, job),
    );
  }

  async teach(request: TeachRequest): Promise<AuthorStarted> {
    this.assertHasPage();
    const { handoff_id, actions, partial } = await this.handoffs.get(request.handoff_id);
    const warnings = partial ? ['Only part of the hand-off was recorded.'] : [];
    const demonstration = { actions, secretValues: [], warnings };
    const brief = { ...request, origin: 'teach' };
    return this.draftJobs.start(
      (job) => this.drafter.fromDemonstration(demonstration, brief, job),
      handoff_id,
    );
  }

  refine(request: RefineRequest): AuthorStarted {
    return this.draftJobs.start(this.drafter.refinement(request));
  }

  recording(): Recording {
    return { recording: this.recorder !== undefined, actions: this.recorder?.length ?? 0 };
  }

  /** One that is under way is dropped. */
  startRecording(): Recording {
    const { page } = this.session;
    this.discardRecording();
    this.recorder = new ToolRecorder();
    this.recorder.start(page);
    return this.recording();
  }

  /** The recording is kept if no draft comes of it, so that the request can be mended. */
  async finishRecording(request: FinishRecording, signal = this.session.signal): Promise<Skill> {
    const { recorder } = this;
    if (!recorder)
      throw new ConiferError('no-active-task', 'Nothing is being recorded. Start a recording first.');
    const brief = {
      ...request,
      goal: request.description ?? request.name.replaceAll('-', ' '),
      origin: 'record',
    };
    try {
      const draft = await this.drafter.fromDemonstration(await recorder.read(), brief, {
        signal,
        say() {},
        spend() {},
      });
      if (this.recorder === recorder) this.discardRecording();
      return draft;
    } catch (error) {
      throw error instanceof NoDraft ? new ConiferError('invalid-skill', error.message) : error;
    }
  }

  discardRecording(): void {
    void this.recorder?.stop();
    this.recorder = undefined;
  }

  close(): Promise<void> {
    this.discardRecording();
    return this.handoffs.close();
  }

  /** The getter refuses for a blind or shell-only session. */
  private assertHasPage(): void {
    void this.session.page;
  }
}

function noteRun(turn: Turn, { run, replayed }: Ran): void {
  turn.recorder.addReplayed(replayed);
  if (run.stopped && run.stopped.reason !== 'interrupted') turn.stopped = run;
}
