import { ConiferError } from '../../contract/errors.ts';

/** The protocol's error codes. */
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const SERVER_ERROR = -32000;
const SESSION_NOT_FOUND = -32001;

/** A command that Chromium or the gateway refused. */
export class CdpError extends Error {
  constructor(
    message: string,
    readonly code = SERVER_ERROR,
  ) {
    super(message);
  }
}

/** Chromium's own words for a session that has ended. */
export function sessionNotFound(): CdpError {
  return new CdpError('Session with given id not found.', SESSION_NOT_FOUND);
}

export function tabClosed(): ConiferError {
  return new ConiferError('tab-not-found', 'The tab has closed. List the tabs and pick another.');
}

export function browserGone(): ConiferError {
  return new ConiferError(
    'browser-crashed',
    'The browser went away during the call. If the session is still open it gets a new window shortly: navigate again.',
  );
}
