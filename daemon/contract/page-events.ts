// What a page does that its DOM doesn't show. The extension's script in the page's world raises these as DOM events.

export const PAGE_EVENT = 'conifer-event';

/** The page can forge one, so it is no more than the page's word. */
export interface PageEvent {
  kind: 'print' | 'print-frame' | 'copy' | 'error' | 'refused' | 'passkey';
  text: string;
}

/** Longer than most pages wait for another key. */
export const TYPING_PAUSE_MS = 400;

/** Longer than most pages offer an Undo before they save. */
export const UNDO_MS = 10_000;

/** Longer than most pages wait between an input and the search that it asks for. */
export const DEBOUNCE_MS = 1000;

/**
 * `short`: of at most a typing pause. `upon input`: of at most an Undo period, and set since the last input.
 * `debounce`: of at most that time, and set since the typing pause before the last input.
 */
export type TimerKind = 'short' | 'upon input' | 'debounce';

/** Asks the page's world for its timers. It cancels the event while one of that kind is still to fire. */
export const TIMERS_EVENT = 'conifer-timers';

/** Asks the page's world what it has just copied. If it has, it cancels the event, and answers once with the other. */
export const COPY_QUESTION = 'conifer-copy-question';
export const COPY_ANSWER = 'conifer-copy-answer';
