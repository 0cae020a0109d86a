import type { Computer } from '../computer/computer.ts';
import type { Activity } from './activity.ts';
import type { BatchStore } from './batch-store.ts';
import type { DoneRows } from './done-rows.ts';
import type { Executor } from './executor.ts';
import type { RunStore } from './run-store.ts';
import type { SignInGate } from './sign-in-gate.ts';

/** What the queue, batches and schedules of one Computer share. */
export interface RunParts {
  computer: Computer;
  store: RunStore;
  batches: BatchStore;
  doneRows: DoneRows;
  executor: Executor;
  gate: SignInGate;
  activity: Activity;
}
