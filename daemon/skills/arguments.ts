import { ConiferError } from '../contract/errors.ts';
import { MAX_ITEMS, type Param, type ParamValue, type Plan, type Target } from '../contract/skill-steps.ts';
import { ISO_DATE, readDate, readTime, writeDate } from './dates.ts';
import { filters, mapStrings, placeholder, render, type Use, usesIn } from './template.ts';

/** A list may be written with commas, as a command line or a form's field has to. */
export const itemsOf = (given: ParamValue): string[] =>
  Array.isArray(given) ? given : `${given}`.split(',').flatMap((item) => item.trim() || []);

/** The value as text (a date as YYYY-MM-DD), or what is wrong with it. */
export function checkValue(param: Param, given: ParamValue): { value?: string; problem?: string } {
  const { type, choices } = param;
  if (Array.isArray(given) && type !== 'list') return { problem: 'must be one value, not a list' };
  const items = type === 'list' ? itemsOf(given) : [String(given)];
  if (choices && !items.every((item) => choices.includes(item)))
    return { problem: `must be one of ${choices.join(', ')}` };
  const value = items.join(', ');
  switch (type) {
    case 'list':
      return items.length > MAX_ITEMS ? { problem: `may have ${MAX_ITEMS} items at most` } : { value };
    case 'string':
      return { value };
    case 'number':
      return /^-?\d+(\.\d+)?$/.test(value) ? { value } : { problem: 'must be a number, like 12 or 0.5' };
    case 'boolean':
      return /^(true|false)$/i.test(value)
        ? { value: value.toLowerCase() }
        : { problem: 'must be true or false' };
    case 'time':
      return readTime(value) ? { value } : { problem: 'must be a time, like 21:37 or 9:37 PM' };
    case 'date': {
      const formats = [...new Set([param.format ?? ISO_DATE, ISO_DATE])];
      const iso = formats.map((format) => readDate(value, format)).find(Boolean);
      return iso ? { value: iso } : { problem: `must be a date written ${formats.join(' or ')}` };
    }
  }
}

/** The values of one run: its checked parameters, and what it has read from the page so far. */
export class Arguments {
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
