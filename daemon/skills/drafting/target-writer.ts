import type { ElementDescriptor } from '../../contract/handoffs.ts';
import { type Hints, Target } from '../../contract/skill-steps.ts';
import { literal, mapStrings, usesIn } from '../format/template.ts';
import type { ExampleValues } from './example-values.ts';
import type { Picks, TargetRule } from './rules/rule.ts';
import type { ValueFilters } from './value-filters.ts';

/** Turns elements as they were recorded into targets, with a parameter wherever its value picked one out. */
export class TargetWriter {
  /** While rows are worked on: the target of an element in the row at hand. */
  inRow?: (element: ElementDescriptor) => Target | undefined;

  constructor(
    private readonly example: ExampleValues,
    private readonly filters: ValueFilters,
    private readonly rules: TargetRule[],
  ) {}

  readonly targetOf = (element: ElementDescriptor): { target: Target; picked: boolean } => {
    const recorded = mapStrings(element.target, literal);
    const inRow = this.inRow?.(element);
    if (inRow) return { target: { ...inRow, frame: recorded.frame }, picked: true };
    const picks: Picks = {};
    for (const { part, offer } of this.rules) {
      const signals = !picks[part] && offer(element, { example: this.example, filters: this.filters, picks });
      if (!signals) continue;
      const { date } = signals;
      if (date) return { target: { date, frame: recorded.frame }, picked: usesIn(date).length > 0 };
      picks[part] = signals;
    }
    const picked = Object.keys(picks).length > 0;
    const general = { ...recorded, hints: recorded.hints && this.lastingHints(recorded.hints, picked) };
    return { target: picked ? combine(element, general, picks) : general, picked };
  };

  /** Leaves out the hints that belong to the example's values. */
  private lastingHints(hints: Hints, picked: boolean): Hints {
    const isParticular = (key: string, value: string) =>
      picked
        ? key === 'href' || this.example.echoes(value) || /\d/.test(value)
        : key === 'href' && this.example.echoes(value);
    const lasting = Object.entries(hints).filter(
      ([key, value]) => !/^(id|test_id|field|href|within)$/.test(key) || !isParticular(key, `${value ?? ''}`),
    );
    return Object.fromEntries(lasting);
  }
}

/** Whether the element's own words are data, which differs in the element that another value picks. */
function wordsVary({ target, around, varies }: ElementDescriptor, picks: Picks): boolean {
  const isLabelledValue = picks.near && around.near[0]?.endsWith(':') && target.role !== 'button';
  // A cell says its row's data, also where the next row happens to say the same.
  const isCell = around.column !== undefined && /^(cell|gridcell|)$/.test(target.role ?? '');
  return Boolean(picks.element || isLabelledValue || (picks.row && (varies || isCell)));
}

/** The picked signals, with those of the recording that also hold for the element that another value picks. */
function combine(element: ElementDescriptor, recorded: Target, picks: Picks): Target {
  const { name, label, text, row, text_in = [], position, css, near, hints, ...lasting } = recorded;
  const keepsWords = !wordsVary(element, picks);
  // These told the example's element from its look-alikes, of which another value's has others.
  const keepsPlace = element.hasTwins && !picks.element && !picks.near && (!picks.row || row !== undefined);
  const keepsRow = !picks.element && !picks.row;
  const recordedPlaces = keepsRow ? text_in : text_in.slice(0, keepsWords && text ? 1 : 0);
  const places = [recordedPlaces, picks.element?.text_in ?? [], picks.row?.text_in ?? []].flat();
  // Parsing puts the signals in their usual order.
  return Target.parse({
    ...lasting,
    ...(keepsWords ? { name, label, text } : !picks.element && { column: element.around.column }),
    ...(keepsRow && { row }),
    ...(keepsPlace && { position: row && position, near, css: css?.startsWith('[href') ? undefined : css }),
    ...Object.assign({}, ...Object.values(picks)),
    text_in: places.length ? places : undefined,
    hints: hints && {
      ...hints,
      ...(!keepsWords && { icon: undefined }),
      ...(picks.element && { only: undefined }),
      ...(picks.row && { row_depth: element.around.row_depth }),
    },
  });
}
