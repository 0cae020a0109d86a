import type { Logger } from 'pino';
import type { SessionSecrets } from '../access/secrets.ts';
import type { Agent } from '../agent/agent.ts';
import { MENDABLE } from '../agent/tools/skills.ts';
import type { Skill } from '../contract/skills.ts';
import type { Drafter } from '../skills/drafting/drafter.ts';
import { requestsLeft } from '../skills/outcome/own-requests.ts';
import type { RecordedTurn, TurnRecorder } from '../skills/recording/turn-recorder.ts';
import { RunValues } from '../skills/replay/run-values.ts';
import type { FinishedRun } from '../skills/replay/runner.ts';

/** Has a session's agent go on from a stopped run, and keeps what it did as a draft. */
export class SkillRepairs {
  constructor(
    private readonly session: {
      readonly agent: Agent;
      readonly secrets: SessionSecrets;
      readonly log: Logger;
    },
    private readonly turns: TurnRecorder,
    private readonly drafter: Drafter,
  ) {}

  /** Returns the id of the turn, if one was started. */
  start(finished: FinishedRun): string | undefined {
    const { run, replayed, secrets } = finished;
    const isSafe = run.sent.state !== 'unknown' && !finished.stoppedAfterSending;
    if (!run.stopped || !MENDABLE.test(run.stopped.reason) || !isSafe) return undefined;
    try {
      this.session.secrets.add(secrets);
      this.turns.toRepair = finished;
      const { plan, values, outputs } = replayed;
      const known = new RunValues(plan, values);
      for (const [name, value] of Object.entries(outputs)) known.outputs.set(name, value);
      return this.session.agent.repair(run, values, requestsLeft(plan, run.stopped.step, known.text));
    } catch (err) {
      this.turns.toRepair = undefined;
      this.session.log.warn({ err }, 'the agent could not go on from a stopped skill');
      return undefined;
    }
  }

  /** The draft that a completed turn gives, if a run stopped in it or before it. */
  async draft({ recorder, stopped }: RecordedTurn): Promise<Skill | undefined> {
    try {
      return stopped && this.drafter.repair(await recorder.read(), stopped);
    } catch (err) {
      this.session.log.warn({ err }, "a skill's repair could not be kept");
      return undefined;
    }
  }
}
