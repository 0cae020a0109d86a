import type { ElementDescriptor, RecordedAction, Rows } from '../../../contract/handoffs.ts';
import type { AnyStep, Step, Target } from '../../../contract/skill-steps.ts';
import type { Demonstration } from '../../recording/demonstration.ts';
import type { ExampleValues } from '../example-values.ts';
import type { UrlTemplates } from '../url-templates.ts';
import type { ValueFilters } from '../value-filters.ts';

export type Actions = Demonstration['actions'];

export interface Rule {
  name: string;
  /** What would go wrong in another run without it. */
  reason: string;
}

/** Cleans the recording before any step is written. */
export interface ActionRule extends Rule {
  apply(actions: Actions, givenValues: string[]): Actions;
}

/** The signals that the rules have chosen for one element so far, by what they say about it. */
export type Picks = Partial<Record<'element' | 'row' | 'column' | 'near' | 'within', Target>>;

/** Offers signals for a target. Of the rules for one part, the first that has an offer wins. */
export interface TargetRule extends Rule {
  part: keyof Picks;
  offer(element: ElementDescriptor, context: TargetContext): Target | undefined;
}

export interface TargetContext {
  example: ExampleValues;
  filters: ValueFilters;
  picks: Picks;
}

/** Offers a template for a text that was entered. The first offer wins. */
export interface EntryRule extends Rule {
  offer(text: string, context: EntryContext): string | undefined;
}

export interface EntryContext {
  example: ExampleValues;
  field?: ElementDescriptor;
  /** Where the page showed the text, unless an earlier step had entered it. */
  shownIn: ElementDescriptor[];
  targetOf(element: ElementDescriptor): { target: Target; picked: boolean };
  /** While rows are worked on: the placeholder of the cell that has this text. */
  cellOf(text: string): string | undefined;
  /** Adds a step that reads the text, and gives its placeholder. */
  read(target: Target, text: string): string;
}

/** A step, and what it was made from. */
export interface DraftStep {
  step: Step;
  /** What stands in the plan in its place, if that is no step on the page. */
  logic?: AnyStep;
  /** Absent for a step that was added by a rule, or taken from a replay. */
  action?: RecordedAction;
  /** A parameter chose its element. */
  picked?: boolean;
  /** It reads a list, at this address. The steps from here to one that `endsRows` work on its rows. */
  list?: { work: Rows; item: string; url(): string };
  endsRows?: boolean;
}

/** Adjusts a step as it is written, or the steps before it. */
export interface StepRule extends Rule {
  apply(current: Required<Pick<DraftStep, 'step' | 'action' | 'picked'>>, context: StepContext): void;
}

export interface StepContext {
  example: ExampleValues;
  urls: UrlTemplates;
  earlier: DraftStep[];
  later: Actions;
}

/** Works on runs of steps, once all are written. */
export interface PlanRule extends Rule {
  apply(steps: DraftStep[], example: ExampleValues): DraftStep[];
}

export interface Rules {
  actions: ActionRule[];
  targets: TargetRule[];
  entries: EntryRule[];
  steps: StepRule[];
  plans: PlanRule[];
}
