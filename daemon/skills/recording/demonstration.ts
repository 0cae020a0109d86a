import type { RecordedAction } from '../../contract/handoffs.ts';
import type { AnyStep, ParamValue, Plan } from '../../contract/skill-steps.ts';

/** Steps of a skill that were replayed in the middle of what was recorded. */
export interface Replayed {
  type: 'replayed';
  name: string;
  plan: Plan;
  steps: AnyStep[];
  /** Whether they were the first of the plan, and so began at its start page. */
  fromStart: boolean;
  /** They come after this step, which stopped. What was recorded before them stands for it. */
  after?: AnyStep;
  /** When the replay began. */
  began?: number;
  values: Record<string, ParamValue>;
  outputs: Record<string, string>;
}

export interface Demonstration {
  actions: (RecordedAction | Replayed)[];
  /** The values of its secrets by number, if they are still known. */
  secretValues: string[];
  warnings: string[];
}
