import { ConiferError, type ErrorSlug, messageOf } from '../../contract/errors.ts';
import type { StopReason } from '../../contract/skills.ts';

/** Why a replay does not go on. */
export class Stop extends Error {
  constructor(
    readonly reason: StopReason,
    message: string,
  ) {
    super(message);
  }
}

const REASONS: Partial<Record<ErrorSlug, StopReason>> = {
  'element-not-found': 'not_found',
  'stale-ref': 'not_found',
  'ambiguous-target': 'ambiguous',
  'target-covered': 'covered',
  'target-not-ready': 'not_ready',
  'page-timeout': 'not_ready',
  'dialog-open': 'dialog_open',
  'navigation-failed': 'navigation_failed',
  'site-not-allowed': 'navigation_failed',
  'control-not-held': 'interrupted',
  forbidden: 'secret_refused',
};

export function stopFor(error: unknown): Stop {
  if (error instanceof Stop) return error;
  const reason = (error instanceof ConiferError && REASONS[error.slug]) || 'failed';
  return new Stop(reason, `${reason === 'not_found' ? 'Target not found. ' : ''}${messageOf(error)}`);
}

export const unexpectedDialog = (message: string): Stop =>
  new Stop(
    'dialog_open',
    `The page opened a dialog that the skill does not expect: "${message.slice(0, 200)}".`,
  );
