import type { RecordedAction } from '../../contract/handoffs.ts';
import type { ExampleValues } from './example-values.ts';

/** Tests of whether one of the example's values, when it is seen on a page, is there by more than chance. */
export class ValueFilters {
  private readonly entered = new Set<string>();
  private readonly clicked = new Set<string>();

  constructor(
    private readonly example: ExampleValues,
    actions: RecordedAction[],
  ) {
    for (const action of actions) {
      if (action.type !== 'read' && 'value' in action) this.entered.add(action.value);
      if ('values' in action) for (const value of action.values) this.entered.add(value);
      if (action.type === 'click') for (const { text } of action.element.around.own) this.clicked.add(text);
    }
  }

  /** Any value but a short one that was typed: a quantity of 1 is not the 1 in some row or URL. */
  readonly distinctive = (value: string): boolean =>
    !this.entered.has(value) || !/^(\d{1,3}|.{1,2})$/.test(value);

  readonly neverTyped = (value: string): boolean => !this.entered.has(value);

  /** It was neither typed nor the text of something clicked, so it must have been given for another reason. */
  readonly unexplained = (value: string): boolean => !this.entered.has(value) && !this.clicked.has(value);

  /** It is unexplained, and no step has used it yet. */
  readonly leftOver = (value: string): boolean =>
    this.unexplained(value) && this.example.unused().some((name) => this.example.valueOf(name) === value);

  /** It is unexplained, or an earlier step used it: once Ada's mail is open, "Delete Ada" is about her. */
  readonly inPlay = (value: string): boolean =>
    this.unexplained(value) || (value.length >= 3 && this.example.isUsed(value));
}
