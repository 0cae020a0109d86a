import type { Purpose, Target } from '../contract/target.ts';
import type {
  Aim,
  AimOptions,
  Box,
  Direction,
  Filling,
  Line,
  Obstacle,
  Point,
  Scrolled,
} from './script-types.ts';

export interface Inspection {
  line: Line;
  shown: boolean;
  checked?: boolean | 'mixed';
  fileInput?: { multiple: boolean };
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

  /** A `FrameOutline` as JSON, which crosses CDP several times faster than the objects would. */
  outline(ref: string | null, limit: number): string;
  prose(ref: string | null): string;
  /** Hidden matches count only if no match is shown. */
  search(
    target: Target,
    limit: number,
    purpose: Purpose,
  ): { lines: Line[]; count: number; shown: boolean } | 'bad-selector';
  inspect(ref: string): Inspection | Obstacle;
  checked(ref: string): Inspection['checked'];
  focused(): Line | undefined;

  viewport(): Viewport;

  aim(ref: string, options: AimOptions): Promise<Aim | Obstacle>;
  /** Carries a point out of the frame whose element this is, if nothing covers it here. */
  passThrough(ref: string, point: Point, guard: boolean): Point | Obstacle;
  outOfFrame(ref: string, point: Point): Point;
  /** Whether the guard swallowed a click. */
  disarm(): boolean;
  boxOf(ref: string): Box;
  awaitFrames(count: number): Promise<void>;
  /** Lets the page react to input, and renews the ref. Returns its text if it is a field that is no secret. */
  settle(ref: string | null, reporting: boolean): Promise<string | undefined>;
  /** Whether the page has set a timer since `focus`, `beginFill` or `focused` readied it for text. */
  pageSetTimer(): boolean;
  /** Waits until the document is parsed, and a while longer for its images and frames. */
  loaded(): Promise<void>;

  scrollTo(ref: string): void;
  /** Undefined if only the wheel can scroll there. */
  scroll(ref: string | null, direction: Direction, pixels: number | null): Scrolled | undefined;
  focus(ref: string): Obstacle | undefined;
  beginFill(ref: string, text: string): Filling | Obstacle;
  /** Whether the focused editor took the text as a paste. */
  paste(text: string): boolean;
  insertSecret(text: string): Obstacle | undefined;
  choose(ref: string, values: string[]): string[] | Obstacle;

  shownTexts(): string[];
  blank(indexes: number[]): void;
  unblank(): void;
}
