import type { TraceStep } from '../../contract/runs.ts';
import type { ParamValue } from '../../contract/skill-steps.ts';

/** It holds no secret. */
export type DoneStep = Omit<TraceStep, 'number' | 'picture'>;

/** Whoever keeps the record of a run. */
export interface RunObserver {
  /** The request is in order, and the page is about to be touched. */
  began(run: { version: number; params: Record<string, ParamValue> }): void;
  /** Called before input that may change the site's data. If it throws, the input is not sent. */
  committing(): void;
  /** `picture` is absent for a window that nobody may see. It must be called at once, if at all. */
  stepped(step: DoneStep, picture?: () => Promise<Buffer | undefined>): void;
}
