import { ConiferError } from '../../contract/errors.ts';
import type { SkillRun } from '../../contract/skills.ts';
import type { Page } from '../../page/page.ts';
import type { Replayed } from './demonstration.ts';
import type { ExamplePictures } from './example-pictures.ts';
import { ToolRecorder } from './tool-recorder.ts';

export interface RecordedTurn {
  goal: string;
  recorder: ToolRecorder;
  /** The run that stopped in it, or that it was started to go on from. */
  stopped?: SkillRun;
}

interface Run {
  run: SkillRun;
  replayed: Replayed;
}

/** Records each turn of a session's agent, so that the last can become a skill or a skill's repair. */
export class TurnRecorder {
  constructor(private readonly pictures: ExamplePictures) {}

  current?: RecordedTurn;
  /** The stopped run that the next turn goes on from. */
  toRepair?: Run;
  private last?: RecordedTurn;

  /** A turn that `continues` is the answer to a question, and adds to the turn that asked. */
  begin(goal: string, continues: boolean, page?: Page): void {
    this.current = (continues && this.last) || { goal, recorder: new ToolRecorder(this.pictures) };
    if (this.toRepair) this.addRun(this.toRepair);
    this.toRepair = undefined;
    if (page) this.current.recorder.start(page);
  }

  addRun({ run, replayed }: Run): void {
    if (!this.current) return;
    this.current.recorder.addReplayed(replayed);
    if (run.stopped && run.stopped.reason !== 'interrupted') this.current.stopped = run;
  }

  async end(): Promise<RecordedTurn | undefined> {
    const turn = this.current;
    if (!turn) return undefined;
    turn.recorder.stop();
    [this.current, this.last] = [undefined, turn];
    return turn;
  }

  lastFinished(): RecordedTurn {
    if (this.current)
      throw new ConiferError('session-busy', 'A turn is running. Learn from it when it has ended.');
    if (this.last) return this.last;
    throw new ConiferError('task-not-found', "This session's agent has finished no turn to learn from.");
  }
}
