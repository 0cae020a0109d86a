// The script that reads what a page says of a form: before it is sent, and after.
import type { Field } from '../../contract/field.ts';
import type { PageMessage } from '../../contract/handoffs.ts';

export interface PageState {
  /** The texts that have appeared since the time asked about. */
  messages: PageMessage[];
  /** The fields that have been marked as invalid, each by its name. */
  invalid: string[];
  asksForSignIn: boolean;
  /** Those of the values asked about that the page shows, outside its fields. */
  shown: string[];
  /** Whether the element asked about is still to be seen. */
  stillThere: boolean;
  /** A form holds one of the values asked about. */
  holdsValues: boolean;
  /** That form is sent to the page's own address. */
  isFormAgain: boolean;
  /** The start of its text, for a page that is nothing but an error. */
  lead: string;
}

export interface FieldState {
  /** Absent if the field has gone, or its text is secret or only partly drawn. */
  text?: string;
  chosen?: string[];
  checked?: boolean | 'mixed';
  problem?: string;
  gone?: boolean;
}

/** The words by which addresses name a record's other pages. A link without one is not followed, since it may delete. */
export const VIEWS = ['edit', 'change', 'settings', 'history', 'revisions'];

/** The whole page, or one of its rows, as named values. */
export interface ShownRecord {
  fields: Field[];
  isRow: boolean;
  /** How many records lie round it. Each comes before those within it, and has their fields too. */
  depth: number;
  /** What the rows of one list share. A row of the page's navigation has none. */
  list?: string;
  /** For a row, each link's text and address. For the page, only those with a word of `VIEWS`. */
  links: [text: string, url: string][];
}

export interface RowId {
  /** Its control's or attribute's name, or the word before it in an address. */
  name: string;
  value: string;
  /** The list's other rows have it too. */
  isShared?: boolean;
  /** An example's word is taken for no id, but a run's row may have one where the example's had a digit. */
  isWord: boolean;
}

export interface HeldRow {
  ids: RowId[];
  texts: string[];
  /** The texts that its neighbours lack. */
  keys: string[];
  /** It may be no record, but a box of a form with its label. */
  isChoice?: boolean;
}

export interface OutcomeScript {
  /** From its first call on, the document's new texts and choices are noted. */
  pageState(since: number, values: string[], ref: string | null): Promise<PageState>;
  /** Whether the element submits a form, or only shows something. */
  purposeOf(ref: string): 'sends' | 'shows' | 'unknown';
  /** With `leave`, the focus first leaves the field, since pages rewrite a value then. */
  fieldStates(refs: string[], leave: boolean): Promise<FieldState[]>;
  /** Why the browser would refuse to send the form of this button or field. */
  formProblem(ref: string): string | undefined;
  /** Whether the element, or else the one with the focus, can hold a line break. */
  takesLines(ref: string | null): boolean;
  /** What the markup pairs with each of these labels. */
  idsOf(labels: string[]): string[][];
  /** The row of the element, or else of the one that was last pressed. */
  heldRow(ref: string | null, mayBeAlone: boolean): HeldRow | undefined;
  records(): { records: ShownRecord[]; hasMore: boolean; asksForSignIn: boolean };
  /** Where the page's links lead. */
  linked(): string[];
  /** Goes to a list's next page, unless its pager counts more pages than these. */
  turnPage(most: number): boolean;
  /** Whether a timer that the page set upon the last input is still to fire. */
  isCountingDown(): boolean;
}
