import { ConiferError } from '../../contract/errors.ts';
import type { AnyStep, ParamValue, Plan, Target } from '../../contract/skill-steps.ts';
import { writeDate } from '../format/dates.ts';
import { evaluate, type Value } from '../format/expressions.ts';
import { checkValue, itemsOf } from '../format/param-values.ts';
import { flatten, namesIn, outputsOfStep } from '../format/step-tree.ts';
import { outputsOf } from '../format/steps-file.ts';
import { filters, mapStrings, placeholder, render, type Use, usesIn } from '../format/template.ts';

export function asText(value: Value): string {
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value.join('\n');
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** The values of one run: its checked parameters, and what it has read from the page so far. */
export class RunValues {
  readonly outputs = new Map<string, Value>();
  private readonly values = new Map<string, string>();
  private readonly lists = new Map<string, string[]>();
  /** Optional parameters that were given no value. */
  private readonly absent = new Set<string>();
  /** The current item of each loop. */
  private readonly items = new Map<string, Value>();
  /** In a loop, every value that each output has had. */
  private collected?: Map<string, Value[]>;

  constructor(
    private readonly plan: Plan,
    given: Record<string, ParamValue>,
  ) {
    const problems: string[] = [];
    for (const [name, param] of Object.entries(plan.params)) {
      const raw = Object.hasOwn(given, name) ? given[name] : param.default;
      if (param.optional && (raw === undefined || raw === '')) {
        this.absent.add(name);
        this.values.set(name, '');
        continue;
      }
      const { value, problem } = raw === undefined ? { problem: 'is missing' } : checkValue(param, raw);
      if (value === undefined) problems.push(`"${name}" ${problem}.`);
      else this.values.set(name, value);
      if (param.type === 'list') this.lists.set(name, itemsOf(raw ?? ''));
    }
    for (const [name, value] of Object.entries(given)) {
      if (Object.hasOwn(plan.params, name) || Object.hasOwn(plan.secrets, name)) continue;
      // A run that begins part-way is given what the earlier steps read.
      if (outputsOf(plan).includes(name)) this.outputs.set(name, `${value}`);
      else problems.push(`"${name}" is not a parameter.`);
    }
    if (!problems.length) return;
    const names = Object.keys(plan.params).join(', ') || 'no parameters';
    throw new ConiferError('invalid-field', `${problems.join(' ')} The skill takes ${names}.`);
  }

  readonly text = ({ name, field, filter }: Use): string => {
    const whole = this.values.get(name) ?? this.items.get(name) ?? this.outputs.get(name);
    if (whole === undefined)
      throw new ConiferError('invalid-field', `"${name}" was not read in this run. Pass it in "params".`);
    const hasField =
      field !== undefined && typeof whole === 'object' && whole !== null && Object.hasOwn(whole, field);
    if (field !== undefined && !hasField)
      throw new ConiferError('invalid-field', `"${name}" has no column "${field}".`);
    const value = asText(field === undefined ? whole : Reflect.get(whole as object, field));
    const format = this.plan.params[name]?.type === 'date' && value && this.plan.params[name].format;
    if (format && filter !== 'iso') return writeDate(value, format);
    return filters[filter ?? '']?.(value) ?? value;
  };

  /** Whether the step enters or looks for a value that was left out. What it checks afterwards doesn't count. */
  lacksValueFor(step: AnyStep): boolean {
    const own = { ...step, commit: undefined, expect: undefined, message: undefined } as AnyStep;
    return (
      this.absent.size > 0 &&
      [...namesIn(own), 'each' in step ? (step.each ?? '') : ''].some((name) => this.absent.has(name))
    );
  }

  /** A date is its YYYY-MM-DD, which compares rightly. An optional value that was left out is null. */
  evaluate(expression: string): Value {
    const typed = ([name, { type }]: [string, Plan['params'][string]]): [string, Value] => {
      const text = this.values.get(name) ?? '';
      if (this.absent.has(name)) return [name, null];
      return [
        name,
        this.lists.get(name) ??
          (type === 'number' ? Number(text) : type === 'boolean' ? text === 'true' : text),
      ];
    };
    return evaluate(
      expression,
      Object.fromEntries([...Object.entries(this.plan.params).map(typed), ...this.outputs, ...this.items]),
    );
  }

  /** Keeps what a step has read. In a loop, its output becomes the list of all of them when the loop ends. */
  keep(name: string, value: Value): void {
    this.outputs.set(name, value);
    this.collected?.get(name)?.push(value);
  }

  async loop(steps: AnyStep[], work: () => Promise<void>): Promise<void> {
    if (this.collected) return work();
    // A value that is set is a running total or the like, of which the last counts.
    const names = flatten(steps).flatMap((step) => (step.action === 'set' ? [] : outputsOfStep(step)));
    const collected = new Map(names.map((name): [string, Value[]] => [name, []]));
    this.collected = collected;
    try {
      await work();
    } finally {
      this.collected = undefined;
      for (const [name, values] of collected) this.outputs.set(name, values.flat());
    }
  }

  async withItem(name: string, item: Value, work: () => Promise<void>): Promise<void> {
    this.items.set(name, item);
    await work().finally(() => this.items.delete(name));
  }

  listOf(name: string): string[] {
    return this.lists.get(name) ?? [];
  }

  /** Does the work with a list parameter's name standing for one of its items. */
  async withListItem(name: string, item: string, work: () => Promise<void>): Promise<void> {
    const [items, whole = ''] = [this.listOf(name), this.values.get(name)];
    this.lists.delete(name);
    this.values.set(name, item);
    await work().finally(() => {
      this.values.set(name, whole);
      this.lists.set(name, items);
    });
  }

  /** The items, if the template is a list's placeholder and nothing else. */
  itemsIn(template: string): string[] | undefined {
    const [{ name = '' } = {}] = usesIn(template);
    return template.replaceAll(' ', '') === placeholder({ name }) ? this.lists.get(name) : undefined;
  }

  /** In a selector too, a value stays text. */
  target(target: Target): Target {
    const escaped = (use: Use) =>
      this.text(use).replace(/[^A-Za-z]/gu, (each) => `\\${each.codePointAt(0)?.toString(16)} `);
    const iso = (use: Use) => this.text({ ...use, filter: 'iso' });
    return mapStrings(target, (template, [key]) =>
      render(template, key === 'css' ? escaped : key === 'date' ? iso : this.text),
    );
  }

  /** A value cannot add a segment, a query or a fragment that the skill did not allow for. */
  readonly inUrl = (use: Use): string => {
    const value = this.text(use);
    if (use.filter === 'raw') return value;
    const parts = use.filter === 'path' ? value.split('/') : [value];
    if (parts.some((part) => /^\.\.?$/.test(part)))
      throw new ConiferError('invalid-field', `"${use.name}" goes into a URL, so it cannot be . or ..`);
    return parts.map((part) => encodeURIComponent(part)).join('/');
  };
}
