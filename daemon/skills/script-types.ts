import type { Action, ElementDescriptor, HandoffDetail } from '../contract/handoffs.ts';
import type { Target } from '../contract/skill-steps.ts';
import type { Purpose } from '../contract/target.ts';
import type { Box } from '../contract/teaching.ts';

export type { Purpose };

export interface Match {
  /** It is out of reach until the pointer is on this element. */
  shownBy?: string;
  ref: string;
  /** Only a looser reading of the target fits, so an exact one may yet appear. */
  loose: boolean;
  /** It is already the chosen one of its kind, so a click may change nothing. */
  chosen: boolean;
  text: string;
  disabled: boolean;
  /** It is a field that offers suggestions. */
  suggests: boolean;
  /** It stood for a whole list, and that now goes on to another page. */
  partial?: boolean;
}

/** One of several matches. */
export interface Item extends Match {
  /** The numbers in its row's markup, if that has any. */
  id: string;
  name: string;
  /** The first words of its row. */
  row: string;
  /** What it is known by after the page has been drawn anew. */
  key: string;
  /** All that its row says, by which it is known on another page. */
  print: string;
}

export interface ShownList {
  selector: string;
  key: string[];
  rows: { cells: Record<string, string>; boxes: Box[] }[];
  /** The one at the point. */
  column?: string;
  cell?: string;
  isTable: boolean;
  next?: Box;
  follower?: string;
}

export interface Search {
  /** Present if the target means exactly one element. */
  match?: Match;
  count: number;
}

export interface Described {
  element: ElementDescriptor;
  sensitive: boolean;
  /** Where the page shows the text that is about to be entered. */
  shown_in: ElementDescriptor[];
}

/** What a watched page tells. A secret's value travels only so that it can be kept out of all else. */
export type Report =
  | { kind: 'action'; action: Action; id?: string }
  | {
      kind: 'entry';
      id: string;
      value: string;
      element: ElementDescriptor;
      sensitive: boolean;
      shown_in: ElementDescriptor[];
    }
  | { kind: 'sensitive'; id: string; value: string; field: string }
  | { kind: 'reaction'; id: string }
  | { kind: 'state'; id: string; sets: string[] }
  | { kind: 'submit'; form: Omit<HandoffDetail['form_submit'][number], 'at'> }
  | { kind: 'double' }
  | { kind: 'unseen' };

/** The script that skills keep in a frame. */
export interface SkillScript {
  describe(ref: string, purpose: Purpose, entering: string): Described;
  /** The names by which a frame's element is known, with the best that is its alone first. */
  frameNames(ref: string): string[];
  search(target: Target, purpose: Purpose): Search | 'bad-selector';
  searchAll(target: Target): Item[];
  /** Moves on through the panes that draw their rows as they come into view. Returns whether any moved. */
  scrollOn(restart: boolean): Promise<boolean>;
  /** Scrolls each pane to its end, as terms must be before a button works. */
  readToTheEnd(): void;
  /** What may bring the target into view. To do one `key` twice would lead nowhere. */
  opener(target: Target, mayClick: boolean): { action: 'click' | 'hover'; ref: string; key: string } | null;
  /** A field's value, or an element's text. */
  contentOf(ref: string): string;
  /** Whether the field took this text, allowing for a page that formats it, or null if it has gone. A null text is a secret. */
  took(ref: string, text: string | null): boolean | null;
  shows(text: string): boolean;
  /** The buttons that may be what a target meant before the site changed, each as a target of its own. */
  successorsOf(target: Target): Target[];
  /** The name that the target's button has on this page, if it has only gained or lost words. */
  rewordingOf(target: Target): string | undefined;
  /** What turns the page of this list. `key` tells one page from another. */
  pagerOf(rows: string): { ref?: string; key: string } | undefined;
  /** The page's largest list: its columns, and what it says. */
  largestList(): { columns: string[]; rows: string[]; text: string };
  /** Points and boxes are in the screen's pixels, from the frame's corner. */
  frameAt(x: number, y: number): { ref: string; x: number; y: number } | undefined;
  valueAt(
    x: number,
    y: number,
    wider: number,
  ): { element: ElementDescriptor; text: string; box: Box } | undefined;
  listAt(x: number, y: number, wider: number): ShownList | undefined;
  controlAt(x: number, y: number): { target: Target; box: Box } | undefined;
  /** Starts to look out for the page's reaction to the next click. */
  arm(): void;
  reacted(): boolean;
  /** The selectors that the element which was last described has come to match. */
  stateSince(): string[] | undefined;
  /** Whether the element matches each. Null once it has gone. */
  hasState(ref: string, selectors: string[]): (boolean | null)[];
  /** Resolves at the next change to the document, with true, or else after this long. */
  nextChange(ms: number): Promise<boolean>;
}

/** A new document's first reports may reach the daemon after the requests that they led to. */
export interface TimedReport {
  report: Report;
  at: number;
}
