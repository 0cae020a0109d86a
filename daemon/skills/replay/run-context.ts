import type { Plan } from '../../contract/skill-steps.ts';
import type { Page } from '../../page/page.ts';
import type { RunOutcome } from '../outcome/run-outcome.ts';
import type { RunObserver } from './run-observer.ts';
import type { RunSecrets } from './run-secrets.ts';
import type { RunValues } from './run-values.ts';

export interface RunContext {
  page: Page;
  plan: Plan;
  values: RunValues;
  secrets: RunSecrets;
  outcome: RunOutcome;
  timeoutMs?: number;
  signal: AbortSignal;
  observer?: RunObserver;
  picture?(): Promise<Buffer | undefined>;
}
