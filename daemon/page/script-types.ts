// What passes between the daemon and its script in a page.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** One line of an outline. Nothing in it is cut yet, since secrets must be redacted first. */
export interface Line {
  depth: number;
  /** `text` for plain text. */
  role: string;
  name: string;
  ref?: string;
  state?: string;
  value?: string;
  /** Why the browser refuses the value. It shows this in a bubble that is no part of the page. */
  problem?: string;
  url?: string;
  /** A dialog that keeps the pointer from the rest of the page. */
  modal?: true;
  options?: string[];
  /** An empty field's placeholder; or an id or class, for a control that has no name. */
  hint?: string;
  /** The first words of its row, for a line that is shown out of its place. */
  row?: string;
}

export interface FrameOutline {
  title: string;
  /** Of the response that brought the document. */
  status?: number;
  lines: Line[];
  /** It met elements that no outline before it had. */
  sawNew: boolean;
  splice?: Splice;
}

/** The outline has the first `head` and the last `tail` lines of the one before, and those given between them. */
export interface Splice {
  id: number;
  head: number;
  tail: number;
}

export interface Outline {
  title: string;
  status?: number;
  lines: Line[];
  /** The page goes on beyond these lines. */
  partial: boolean;
  /** Tells one document from the next. */
  prefix: string;
}

/** Why an element can't take an action. The first three may pass with time. */
export interface Obstacle {
  obstacle:
    | 'target-not-ready'
    | 'target-covered'
    | 'element-not-found'
    | 'stale-ref'
    | 'invalid-field'
    | 'ambiguous-target';
  /** Completes a sentence whose subject is the element. */
  reason: string;
  /** What covers it, or what it has become. */
  other?: Line;
}

export interface AimOptions {
  /** What the element must be able to take. */
  need: 'hover' | 'click' | 'keys' | 'text' | 'choice';
  /** Centre it even if it seems to be in view: a frame can't see what hides it. */
  centre?: boolean;
  /** Stop pointer presses that land elsewhere, until `disarm` is called. */
  guard?: boolean;
}

export interface Aim extends Point {
  scrolled: boolean;
}

/** What kind of field is being filled. One with a picker is `done` at once. A `segment` is a part of a date or a time. */
export type Filling = 'done' | 'line' | 'lines' | 'editor' | 'empty editor' | 'segment' | 'code';

/** What a control holds. */
export interface FieldValue {
  /** Of a text field or an editor. A secret field gives none. */
  text?: string;
  /** The labels that a list shows as chosen. */
  chosen?: string[];
  checked?: boolean | 'mixed';
  /** For one of several boxes with one name: that name, and the value that it adds. */
  member?: { name: string; value: string };
  secret: boolean;
  empty: boolean;
  /** `text` is only what a code editor draws: the lines in view, perhaps with their numbers. */
  partial: boolean;
  /** Why the browser or the page holds the value to be invalid. */
  problem?: string;
}

/** What a guard saw of the input. `blocked`: it went astray, and was stopped. `none`: the page got nothing. */
export type Delivery = 'delivered' | 'blocked' | 'partly' | 'none' | 'unknown';

/** How the text that a field holds compares with what was entered. */
export interface Entered {
  match: 'same' | 'reformatted' | 'different';
  /** What it holds, unless that is a secret. */
  text?: string;
  /** The page took typed text out of the field, as it does with a tag or a finished code. */
  emptied?: boolean;
  /** It was read from a field that the page has drawn in this one's place. */
  replaced?: boolean;
  /** Why the field's own limits rule the value out. */
  problem?: string;
}

export type Direction = 'up' | 'down' | 'left' | 'right';

export interface Scrolled {
  moved: number;
  remaining: number;
}

export function isObstacle(value: unknown): value is Obstacle {
  return typeof value === 'object' && value !== null && 'obstacle' in value;
}
