// The script that reads what a page says of a form: before it is sent, and after.
import type { PageMessage } from '../../contract/handoffs.ts';

export interface ShownMessage extends PageMessage {
  /** Tells a message that is shown anew from one with the same words that was there before. */
  id: number;
  /** Only a class marks it, and that could be a label in the page's data. */
  doubtful: boolean;
}

export interface PageState {
  messages: ShownMessage[];
  asksForPassword: boolean;
  /** Those of the values asked about that the page shows, outside its fields. */
  shown: string[];
  /** Whether the element asked about is still to be seen, or its form has come back with a value that it sent. */
  stillThere: boolean;
  /** The start of its text, for a page that is nothing but an error. */
  lead: string;
}

export interface FieldState {
  /** Absent if the field has gone, or its text is secret or only partly drawn. */
  text?: string;
  chosen?: string[];
  checked?: boolean | 'mixed';
  problem?: string;
}

export interface OutcomeScript {
  pageState(values: string[], ref: string | null, sent: string[]): PageState;
  /** Whether the element looks as if it sends something, and whether it looks as if it only shows something. */
  purposeOf(ref: string): 'sends' | 'shows' | 'unknown';
  /** With `leave`, the focus first leaves the field, since pages rewrite a value then. */
  fieldStates(refs: string[], leave: boolean): Promise<FieldState[]>;
  /** Why the browser would refuse to send the form of this button or field. */
  formProblem(ref: string): string | undefined;
}
