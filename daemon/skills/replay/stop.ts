import { ConiferError, type ErrorSlug, messageOf } from '../../contract/errors.ts';
import type { StopReason } from '../../contract/skills.ts';
import { clip } from '../../page/text-parts.ts';

const LONGEST_QUOTE = 500;

/** Why a replay does not go on. */
export class Stop extends Error {
  /** The site's own words. */
  said?: string;
  /** In seconds, if the site was down or asked for a pause. */
  retryAfter?: number;
  /** Where it happened, if not in the run's own tab. */
  url?: string;
  /** The page that the step belongs on, if the tab is on another. */
  belongsOn?: string;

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
    `The page opened a dialog that the skill does not expect: ${JSON.stringify(message)}.`,
  );

/** A stop's texts are whole until here, since a secret that was cut in two could no longer be found. */
export function wordsOf({ message, said }: Stop, redact: (text: string) => string): string {
  const whole = redact(message) + (said ? ` It says: ${JSON.stringify(redact(said))}` : '');
  return whole.replace(/"((?:[^"\\]|\\.)*)"/gs, (_, quote: string) => `"${clip(quote, LONGEST_QUOTE)}"`);
}
