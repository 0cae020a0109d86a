import type { RecordedAction } from '../../contract/handoffs.ts';
import { flagIn } from '../format/param-values.ts';
import { type ExampleValues, resembles } from './example-values.ts';

/** Tests of whether one of the example's values, when it is seen on a page, is there by more than chance. */
export class ValueFilters {
  private readonly entered = new Set<string>();
  private readonly clicked = new Set<string>();
  /** The states that a form's boxes were set to. */
  private readonly ticks = new Set<boolean | undefined>();

  /** The labels of the fields that each value went into. */
  private readonly fields = new Map<string, (string | undefined)[]>();
  private readonly chosen = new Set<string>();

  constructor(
    private readonly example: ExampleValues,
    actions: RecordedAction[],
  ) {
    for (const action of actions) {
      if (action.type !== 'read' && 'value' in action) this.entered.add(action.value);
      if (action.type === 'fill' && 'value' in action)
        this.fields.set(action.value, [
          ...(this.fields.get(action.value) ?? []),
          action.element.target.label,
        ]);
      for (const value of 'values' in action ? action.values : []) {
        this.entered.add(value);
        this.chosen.add(value);
      }
      if (action.type === 'check' && action.element.target.role !== 'radio' && !action.element.target.row)
        this.ticks.add(action.checked);
      if (action.type === 'click' && action.element.repeated && !action.element.target.hints?.href)
        for (const { text } of action.element.around.own) this.chosen.add(text);
      if (action.type === 'click') for (const { text } of action.element.around.own) this.clicked.add(text);
    }
  }

  /** Any value but a short one that was typed: a quantity of 1 is not the 1 in some row or URL. */
  readonly distinctive = (value: string): boolean =>
    !this.entered.has(value) || !/^(\d{1,3}|.{1,2})$/.test(value);

  /** It was chosen from a list, or typed into a field of its name: that is what it was given for. */
  readonly hasItsField = (value: string): boolean =>
    this.chosen.has(value) ||
    this.example
      .namesOf(value)
      .some((name) => this.fields.get(value)?.some((label) => resembles(name, label)));

  readonly neverTyped = (value: string): boolean => !this.entered.has(value);

  /** It was neither typed, nor a box's state, nor the text of something clicked, so it must have been given for another reason. */
  readonly unexplained = (value: string): boolean =>
    !this.entered.has(value) && !this.clicked.has(value) && !this.ticks.has(flagIn(value));

  /** It is unexplained, and no step has used it yet. */
  readonly leftOver = (value: string): boolean =>
    this.unexplained(value) && this.example.unused().some((name) => this.example.valueOf(name) === value);

  /** It is unexplained, or an earlier step used it: once Ada's mail is open, "Delete Ada" is about her. */
  readonly inPlay = (value: string): boolean =>
    this.unexplained(value) || (value.length >= 3 && this.example.isUsed(value));
}
