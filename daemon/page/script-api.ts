import type { TimerKind } from '../contract/page-events.ts';
import type { Purpose, Target } from '../contract/target.ts';
import type {
  Aim,
  AimOptions,
  Box,
  Delivery,
  Direction,
  Entered,
  FieldValue,
  Filling,
  Line,
  Obstacle,
  Point,
  Scrolled,
} from './script-types.ts';

export interface Inspection {
  line: Line;
  shown: boolean;
  /** Its document is still loading, so it may not have its listeners yet. */
  starting: boolean;
  checked?: boolean | 'mixed';
  fileInput?: { multiple: boolean };
  nativeList?: { seen: boolean };
}

export interface Viewport extends Box {
  scale: number;
  pageHeight: number;
  title: string;
}

/** The script that the daemon keeps in each frame. A null ref means the whole document. */
export interface PageScript {
  /** Offers a prefix for the document's refs. One that it already has stays. */
  start(prefix: string): { prefix: string; origin: string };
  /** Takes what only CDP can find: closed shadow roots, and elements that listen for clicks. */
  learn(...nodes: unknown[]): void;
  closedRootCount(): number;
  refOf(element: unknown): string | undefined;
  elementOf(ref: string): unknown;

  /**
   * A `FrameOutline` as JSON, which crosses CDP several times faster than the objects would.
   * A report gives `since`: the id of the last outline that it has, or 0.
   */
  outline(ref: string | null, limit: number, inFront: boolean, since?: number): string;
  prose(ref: string | null): string;
  /** Hidden matches count only if no match is shown. */
  search(
    target: Target,
    limit: number,
    purpose: Purpose,
  ): { lines: Line[]; count: number; shown: boolean } | 'bad-selector';
  inspect(ref: string): Inspection | Obstacle;
  checked(ref: string): Inspection['checked'];
  fieldValue(ref: string): FieldValue | undefined;
  focused(): Line | undefined;
  editorIn(ref: string): Line | undefined;

  viewport(): Viewport;

  aim(ref: string, options: AimOptions): Promise<Aim | Obstacle>;
  /** Carries a point out of the frame whose element this is, if nothing covers it here. */
  passThrough(ref: string, point: Point, guard: boolean): Point | Obstacle;
  outOfFrame(ref: string, point: Point): Point;
  disarm(): Delivery;
  boxOf(ref: string): Box;
  awaitFrames(count: number): Promise<void>;
  /** Lets the page react to input, and renews the ref. Returns the page's events since it was aimed at. */
  settle(ref: string | null, reporting: boolean): Promise<string[]>;
  /** Whether the page has set a timer, of at most a pause in typing, that is still to fire. */
  hasShortTimer(kind?: TimerKind): Promise<boolean>;
  /** Waits until the document is parsed, and a while longer for its images and frames. */
  loaded(withPictures?: boolean): Promise<void>;
  /** From then on, `loaded` waits for pictures only if it is asked to. */
  startWithoutPictures(): boolean;

  scrollTo(ref: string): void;
  /** Undefined if only the wheel can scroll there. */
  scroll(ref: string | null, direction: Direction, pixels: number | null): Scrolled | undefined;
  focus(ref: string): Obstacle | undefined;
  /** Stops keys unless this element has the focus, until `disarmKeys`. Null stops them all. */
  armKeys(ref: string | null): void;
  disarmKeys(): Delivery;
  /** Focuses the field, selects its text and arms the keys' guard. */
  beginFill(ref: string, text: string): Filling | Obstacle;
  /** Disarms the guard, and reads the field back. `entered` is absent if the field has gone. */
  endFill(text: string, selected: boolean): Promise<{ entered?: Entered; delivery: Delivery }>;
  /** Whether the focused editor took the text as a paste. */
  paste(text: string): Promise<boolean>;
  insertSecret(text: string): Obstacle | undefined;
  choose(ref: string, values: string[], labelsOnly: boolean): string[] | Obstacle;

  shownTexts(): string[];
  blank(indexes: number[]): void;
  unblank(): void;
}
