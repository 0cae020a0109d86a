import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';

/** What a caller is told when a sandbox can't be made. */
export function startFailure(cause: unknown): unknown {
  if (cause instanceof ConiferError || hasCode(cause, 'ENOSPC')) return cause;
  return new ConiferError(
    'runtime-unavailable',
    `A sandbox did not start (${messageOf(cause).trim()}). Run "conifer doctor" for the remedy.`,
    {},
    { cause },
  );
}

export function machineClosed(): ConiferError {
  return new ConiferError('computer-stopped', 'The Computer has stopped. Start it again.');
}
