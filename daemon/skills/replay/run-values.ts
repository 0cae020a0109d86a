import { ConiferError } from '../../contract/errors.ts';
import type { ParamValue, Plan, Target } from '../../contract/skill-steps.ts';
import { writeDate } from '../format/dates.ts';
import { checkValue, itemsOf } from '../format/param-values.ts';
import { filters, mapStrings, placeholder, render, type Use, usesIn } from '../format/template.ts';

/** The values of one run: its checked parameters, and what it has read from the page so far. */
export class RunValues {
  readonly outputs = new Map<string, string>();
  private readonly values = new Map<string, string>();
  private readonly lists = new Map<string, string[]>();

  constructor(
    private readonly plan: Plan,
    given: Record<string, ParamValue>,
  ) {
    const problems: string[] = [];
    for (const [name, param] of Object.entries(plan.params)) {
      const raw = Object.hasOwn(given, name) ? given[name] : param.default;
      const { value, problem } = raw === undefined ? { problem: 'is missing' } : checkValue(param, raw);
      if (value === undefined) problems.push(`"${name}" ${problem}.`);
      else this.values.set(name, value);
      if (param.type === 'list') this.lists.set(name, itemsOf(raw ?? ''));
    }
    for (const [name, value] of Object.entries(given)) {
      if (Object.hasOwn(plan.params, name) || Object.hasOwn(plan.secrets, name)) continue;
      // A run that begins part-way is given what the earlier steps read.
      if (plan.steps.some((step) => step.action === 'read' && step.as === name))
        this.outputs.set(name, `${value}`);
      else problems.push(`"${name}" is not a parameter.`);
    }
    if (!problems.length) return;
    const names = Object.keys(plan.params).join(', ') || 'no parameters';
    throw new ConiferError('invalid-field', `${problems.join(' ')} The skill takes ${names}.`);
  }

  readonly text = ({ name, filter }: Use): string => {
    const value = this.values.get(name) ?? this.outputs.get(name);
    if (value === undefined)
      throw new ConiferError('invalid-field', `"${name}" was not read in this run. Pass it in "params".`);
    const format = this.plan.params[name]?.type === 'date' && this.plan.params[name].format;
    if (format && filter !== 'iso') return writeDate(value, format);
    return filters[filter ?? '']?.(value) ?? value;
  };

  /** Does the work for each item of a list, with the list's name standing for that item. */
  async each(name: string, work: () => Promise<void>): Promise<void> {
    const [items = [], whole = ''] = [this.lists.get(name), this.values.get(name)];
    this.lists.delete(name);
    for (const item of items) {
      this.values.set(name, item);
      await work();
    }
    this.values.set(name, whole);
    this.lists.set(name, items);
  }

  /** The items, if the template is a list's placeholder and nothing else. */
  items(template: string): string[] | undefined {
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
