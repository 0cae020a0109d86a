import { ACTION_RULES } from './action-rules.ts';
import { ENTRY_RULES } from './entry-rules.ts';
import { OUTCOME_RULES } from './outcome-rules.ts';
import { PLAN_RULES } from './plan-rules.ts';
import { ROW_RULES } from './row-rules.ts';
import type { Rules } from './rule.ts';
import { STEP_RULES } from './step-rules.ts';
import { TARGET_RULES } from './target-rules.ts';

/** Every drafting rule, in the order in which they are applied. */
export const RULES: Rules = {
  actions: [...ACTION_RULES, ...ROW_RULES],
  targets: TARGET_RULES,
  entries: ENTRY_RULES,
  steps: [...STEP_RULES, ...OUTCOME_RULES],
  plans: PLAN_RULES,
};
