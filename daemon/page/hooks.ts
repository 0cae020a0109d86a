import type { PageAction, PageElement } from '../contract/page.ts';
import type { Frame } from './tabs/frame.ts';

/** An element, and the frame that holds it. */
export interface Located extends PageElement {
  frame: Frame;
  /** It is a password field. */
  password?: boolean;
}

/** An action that is about to be carried out. Its text is as the caller wrote it, before `reveal`. */
export interface PendingAction {
  action: PageAction | { action: 'computer_use' };
  /** The URL of the tab before the action. */
  url: string;
  /** For `type` and `press` without a target, the element that has the focus. */
  target?: Located;
  /** Where a drag ends. */
  to?: Located;
}

export interface RunOptions {
  /**
   * Turns text into what is really entered, given the origin of the frame that gets it; it may throw to
   * refuse. Text that it changes is a secret: it goes to that very document, and the field is masked.
   */
  reveal?(text: string, origin: string, field?: { password: boolean }): string;
  /** Applied to the page's text before it is cut to size. What it would change is blanked in screenshots. */
  redact?(text: string): string;
  /** Tells no step listener, and leaves out the report of what changed, which costs an outline. */
  quiet?: boolean;
  /** The result names its page only if that is another than before. */
  brief?: boolean;
  /** Gives the finished downloads even when `quiet`. */
  takesDownloads?: boolean;
  /** Waits for a field's suggestions, as a call with a report does. */
  awaitSuggestions?: boolean;
  /** A fill succeeds though the page changes the text. The caller checks the result in its own way. */
  mayRewrite?: boolean;
  /** A native list's options count only by their labels. */
  labelsOnly?: boolean;
  /** Hears the labels that were chosen in a native list, whatever the page then does with it. */
  onChosen?(labels: string[]): void;
  /** How long to wait for the requests that the action began. */
  patienceMs?: number;
}
